"""HDF5, as Minari, d3rlpy and D4RL lay it out. Only what is in the file itself is read."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mimica.data.wording import listing
from mimica.readers.arrays import Array, Key, table_of_arrays, with_fields
from mimica.readers.reader import BinaryReader
from mimica.readers.source import Source
from mimica.readers.table import Table
from mimica.util.errors import MimicError, Progress

MAGIC = b"\x89HDF\r\n\x1a\n"
_D3RLPY = re.compile(r"(observations|actions)_(\d+)(?:_(\d+))?")
"""What it holds, the episode, and its place in a tuple."""


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    import h5py  # Slow to import.

    links: list[str] = []
    try:
        with h5py.File(source.unpacked_file(progress), "r") as file:
            arrays: dict[Key, Array] = {}
            for key, dataset in _datasets(file, (), {file["/"].id}, links):
                progress("Listing its contents", 0)
                arrays |= with_fields(key, _array(dataset, functools.partial(_values, file, key)))
            frames = {key[:at] for key in arrays for at in range(1, len(key)) if key[at] in ("axis0", "table")}
            if any("pandas_type" in file["/".join(frame)].attrs for frame in frames):
                raise MimicError(f"{source.name} is in pandas' own layout. Save it with to_parquet or to_csv.")
            if ("num_episodes",) in arrays and ("columns",) in arrays:
                arrays = _by_episode(arrays)
            left_out = f"Links are not followed, so these were left out: {listing(links, most=5)}." if links else ""
            try:
                table = table_of_arrays(arrays, source, progress, most_columns)
            except MimicError as error:
                error.args = (f"{error} {left_out}".strip(),)
                raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError):
        raise MimicError(
            f"{source.name} is an HDF5 file that is cut off, damaged, still being written, or compressed by a plug-in. "
            "Save or copy it again, with gzip compression or none."
        ) from None
    table.warnings += [left_out] if links else []
    return table


READER = BinaryReader((".hdf5", ".h5"), lambda head: head.startswith(MAGIC), read)


def _datasets(group: Any, path: Key, seen: set[Any], links: list[str]) -> Iterator[tuple[Key, Any]]:
    """Every data set under a group. What may lead to another file is named in `links`, and never read."""
    import h5py

    for name in group:
        item = group[name] if isinstance(group.get(name, getlink=True), h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.is_virtual or item.external)):
            links.append(f"“{'/'.join((*path, name))}”")
        elif isinstance(item, h5py.Dataset):
            yield (*path, name), item
        elif isinstance(item, h5py.Group) and item.id not in seen:
            seen.add(item.id)
            yield from _datasets(item, (*path, name), seen, links)


def _array(dataset: Any, values: Callable[[], Any]) -> Array:
    import h5py

    shape, dtype = dataset.shape or (), dataset.dtype
    # A chunk is unpacked whole, however little of it is used.
    size = max(math.prod(shape), math.prod(dataset.chunks or ())) * dtype.itemsize
    return Array(shape, np.dtype(bytes) if h5py.check_string_dtype(dtype) else dtype, values, size)


def _values(file: Any, key: Key) -> Any:
    """Opens the data set again, since thousands of open ones take much memory."""
    return file["/".join(key)][()]


def _by_episode(arrays: dict[Key, Array]) -> dict[Key, Array]:
    """d3rlpy's `observations_3` as `episode_3/observations`, which is how Minari has it."""
    matches = ((_D3RLPY.fullmatch(key[0]), array) for key, array in arrays.items())
    return {(f"episode_{m[2]}", m[1], *filter(None, [m[3]])): array for m, array in matches if m}
