"""Turning a game's messages into events. Sockets, followed logs and files all come in this way."""
