"""The Neighbours panel."""
