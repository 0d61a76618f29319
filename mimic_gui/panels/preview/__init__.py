"""The Preview panel."""
