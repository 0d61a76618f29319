"""The window's state, in small objects with typed signals. Nothing here imports Qt."""
