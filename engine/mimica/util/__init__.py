"""Errors, files and other plumbing that knows nothing of companions."""
