"""The State panel."""
