"""Keeping a long-lived process from holding on to memory that it has finished with."""

import contextlib
import ctypes
import os
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
MMAP_ABOVE_BYTES, TRIM_ABOVE_BYTES = 3_500_000, 24_000_000


def limit_malloc_caching() -> None:
    """Have glibc return freed arrays to the system. By default it keeps those of up to 32 MB, for each thread."""
    # Arrow's own pool would keep all that a table took to read.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    _call_glibc("mallopt", _MMAP_THRESHOLD, MMAP_ABOVE_BYTES)
    _call_glibc("mallopt", _TRIM_THRESHOLD, TRIM_ABOVE_BYTES)


def trim_heap() -> None:
    """Return free heap pages to the system. Call it after long work, whose small arrays leave gaps."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):
            getattr(ctypes.CDLL(None), function)(*arguments)
