"""Blind playtests: their plan, their file, serving a round, and what the answers show."""
