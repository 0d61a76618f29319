"""The Answer panel."""
