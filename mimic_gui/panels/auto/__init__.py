"""The Auto panel."""
