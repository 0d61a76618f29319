"""Widgets that read the workspace, and that several panels or pages share."""
