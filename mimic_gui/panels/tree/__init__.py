"""The Tree panel."""
