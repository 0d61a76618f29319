"""Verdicts and rules: how far one reaches, and what it does to an answer."""
