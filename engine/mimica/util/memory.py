"""Keeping a long-lived process from holding on to memory that it has finished with."""

import contextlib
import ctypes
import os
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
LARGE, KEPT_SPARE = 3_500_000, 24_000_000


def give_back_large_arrays() -> None:
    """Left alone, glibc keeps freed arrays of up to 32 MB, for each thread apart. Other allocators do not."""
    # Arrow's own pool would keep all that a table took to read.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    _tell_glibc("mallopt", _MMAP_THRESHOLD, LARGE)
    _tell_glibc("mallopt", _TRIM_THRESHOLD, KEPT_SPARE)


def give_back_the_rest() -> None:
    """For after long work, whose small arrays leave gaps among those that stay."""
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):
            getattr(ctypes.CDLL(None), function)(*arguments)
