"""Turning a game's messages into events. Sockets, followed logs and files all come in this way.

`Stream` finds resends, `AgentRegistry` sets episodes, and `data/kinds.py` gives a feature its kind from all of its
values. For speed, a file's pairs are flattened a column at a time. `tests/ingest` sends random streams all three ways,
to check that they give the same pairs.
"""
