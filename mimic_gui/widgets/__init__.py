"""Reusable widgets and painting. Nothing here knows of the window's state.

Users' text stays text: labels are painted or set to plain text, and tooltips go through `paint.tooltip`.
"""
