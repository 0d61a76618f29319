"""The process that a game talks to. It stores, trains and answers, and windows only follow it."""
