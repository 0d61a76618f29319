"""Saving a session's teaching as a file, and merging such a file into another session.

A merge is one change, a `Merge` that holds ordinary ones. Code that looks through a session's steps needs `parts_of`.
"""
