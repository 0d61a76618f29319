"""The wire protocol: bytes in, messages out, and no input or output of its own."""

VERSION = 1
