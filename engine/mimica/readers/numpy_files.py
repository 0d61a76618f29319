"""NumPy's `.npy` and `.npz`. An array's header is read before its values are, and nothing is ever unpickled."""

import functools
import math
import tokenize
import zipfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from mimica.readers.arrays import Array, Key, table_of_arrays, with_fields
from mimica.readers.reader import BinaryReader
from mimica.readers.source import ZIP, Source
from mimica.readers.table import Table
from mimica.util.errors import MimicError, Progress

_MAX_HEADER = 2**19
"""In bytes. NumPy's own limit is too low for a record with a few hundred fields."""
_FAULTS = ValueError, EOFError, OSError, RuntimeError, SyntaxError, tokenize.TokenError, zipfile.BadZipFile, zlib.error


def recognises(head: bytes) -> bool:
    """Whether it is an array, or a zip archive whose first member is one."""
    first_member = head[30 : 30 + int.from_bytes(head[26:28], "little")]
    return head.startswith(npy.MAGIC_PREFIX) or (head.startswith(ZIP) and first_member.endswith(b".npy"))


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    file = source.unpacked_file(progress)
    try:
        if not source.head.startswith(ZIP):
            array = _array(lambda: nullcontext(file))
            return table_of_arrays(with_fields((), array), source, progress, most_columns)
        with zipfile.ZipFile(file) as archive:
            arrays: dict[Key, Array] = {}
            for member in archive.namelist():
                if member.endswith(".npy"):
                    array = _array(functools.partial(archive.open, member))
                    arrays |= with_fields(tuple(member.removesuffix(".npy").split("/")), array)
            return table_of_arrays(arrays, source, progress, most_columns)
    except _FAULTS:
        raise MimicError(f"{source.name} is a NumPy file that is cut off or damaged. Save or copy it again.") from None


READER = BinaryReader((".npz", ".npy"), recognises, read)


def _array(opened: Callable[[], AbstractContextManager[IO[bytes]]]) -> Array:
    with opened() as file:
        file.seek(0)
        version = npy.read_magic(file)
        length = int.from_bytes(file.read(2 if version == (1, 0) else 4), "little")
        if length > _MAX_HEADER:
            raise ValueError("its header is too long")
        file.seek(npy.MAGIC_LEN)
        read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file, max_header_size=_MAX_HEADER)
    if min(shape, default=0) < 0:
        raise ValueError("it has a negative length")
    if version == (3, 0):
        # It differs from version 2 only in having its fields' names in UTF-8, and has no public reader of its own.
        dtype = npy.descr_to_dtype(_in_utf8(dtype.descr))

    def values() -> Any:
        with opened() as file:
            file.seek(0)
            return npy.read_array(file, allow_pickle=False, max_header_size=_MAX_HEADER)

    # A record with one field of objects is pickled whole.
    return Array(shape, np.dtype(object) if dtype.hasobject else dtype, values, math.prod(shape) * dtype.itemsize)


def _in_utf8(description: Any) -> Any:
    if isinstance(description, list | tuple):
        return type(description)(map(_in_utf8, description))
    return description.encode("latin-1").decode() if isinstance(description, str) else description
