"""The Before and after view."""
