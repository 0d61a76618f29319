"""Reusable widgets and painting. Nothing here knows of the window's state."""
