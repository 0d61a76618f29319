"""The shooter's own window."""
