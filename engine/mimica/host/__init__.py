"""The process that a game talks to. It stores, trains and answers, and windows only follow it.

One event loop answers. One thread commits, another works out slow answers, and one low-priority process trains. A step
is stored in the same turn of the loop as it takes effect, so the file's order is the order of what happened.

No session file is held open: each commit opens it by name, and checks that it ends where the last one left it. Readers
and the trainer use the host's recovery copy, which nobody else moves. The host leaves each model that it fits in the
data folder, where the window's `FitCache` finds it.
"""
