"""The Pairs panel."""
