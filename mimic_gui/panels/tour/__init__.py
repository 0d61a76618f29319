"""The Tour panel."""
