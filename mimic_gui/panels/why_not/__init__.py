"""The Why not panel."""
