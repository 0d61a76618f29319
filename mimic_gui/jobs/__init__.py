"""Work that runs in the background.

The window shows snapshots. One queue makes every change, stores it, and hands back a trained `Companion`, and the GUI
thread only asks questions of that. A `Job` runs again when its inputs change. The window fits only the held-out and
past models, and a learner that is picked before the host has it.

No background call may keep Python's lock for long, and the slow jobs wait while the panels paint. What a panel needs
of every row is worked out in a `warm_up`, before the window gets it.
"""
