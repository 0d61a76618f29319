"""The Origin panel."""
