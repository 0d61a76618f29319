"""Verdicts, rules and mutes: how far each reaches, and what it does to an answer."""
