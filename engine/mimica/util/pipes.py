"""The pipe from the process that started this one."""

import os
import sys


def take_standard_input() -> int:
    """Moves it to a descriptor that no library knows, for a thread to wait on.

    On Windows, a library that looks at standard input as it loads, as OpenBLAS does, hangs behind a waiting read.
    """
    pipe = os.dup(sys.stdin.fileno())
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe
