"""Bringing logs and exported verdicts into a session."""
