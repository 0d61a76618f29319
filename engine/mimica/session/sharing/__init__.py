"""Saving a session's teaching as a file, and merging such a file into another session."""
