"""Turning a game's messages into events. Sockets, followed logs and files all come in this way.

A socket, a followed log and a file all come this way. `Stream` finds resends, `AgentRegistry` sets episodes, and
`data/kinds.py` gives a feature its kind from all of its values. For speed, a file's pairs are flattened a column at a
time, and `tests/ingest` sends random streams all three ways to hold them alike.
"""
