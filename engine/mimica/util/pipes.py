"""Passing data between processes."""

import io
import os
import pickle
import sys
from collections.abc import Mapping
from typing import IO, Any

import numpy as np


def detach_stdin() -> int:
    """Move standard input to a descriptor that no library knows, for a thread to wait on.

    On Windows, a library that looks at standard input as it loads, as OpenBLAS does, hangs behind a waiting read.
    """
    pipe = os.dup(sys.stdin.fileno())
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def send_object(value: object, file: IO[bytes], known: Mapping[str, object] = {}) -> None:
    """Write a pickle, with its arrays beside it so that they need no copying. `known` objects go by name alone."""
    names, arrays, rest = {id(obj): name for name, obj in known.items()}, list[pickle.PickleBuffer](), io.BytesIO()

    class Naming(pickle.Pickler):
        def persistent_id(self, obj: object) -> str | None:
            return names.get(id(obj))

    (Naming if known else pickle.Pickler)(rest, pickle.HIGHEST_PROTOCOL, buffer_callback=arrays.append).dump(value)
    pickle.dump((rest.getvalue(), [array.raw().nbytes for array in arrays]), file)
    for array in arrays:
        file.write(array.raw())
    file.flush()


def receive_object(file: Any, known: Mapping[str, object] = {}) -> Any:
    """Read what `send_object` wrote. Only ever from Mimic's own processes, since a pickle can run code."""
    rest, sizes = pickle.load(file)
    arrays = [np.empty(size, np.uint8) for size in sizes]
    if any(file.readinto(array.data) != len(array) for array in arrays):
        raise EOFError
    unpickler = _Unpickler(io.BytesIO(rest), buffers=arrays)
    unpickler.known = known
    return unpickler.load()


class _Unpickler(pickle.Unpickler):
    known: Mapping[str, object]

    def persistent_load(self, name: str) -> object:
        return self.known[name]
