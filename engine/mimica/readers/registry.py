"""The list of formats, and which of them reads a file."""

from pathlib import Path

from mimica.readers import (
    arff,
    delimited,
    godot,
    hdf5,
    json_array,
    jsonl,
    numpy_files,
    parquet,
    sqlite,
    unity,
    workbook,
)
from mimica.readers.reader import BinaryReader, TextReader
from mimica.readers.source import HEAD, format_suffix
from mimica.readers.text import Text

READERS: tuple[BinaryReader | TextReader, ...] = tuple(
    module.READER
    for module in (parquet, hdf5, numpy_files, sqlite, workbook, unity, godot, json_array, arff, jsonl, delimited)
)
"""The first that recognises a file's content reads it. The last recognises any text."""
EXTENSIONS = tuple(dict.fromkeys(extension for reader in READERS[::-1] for extension in reader.extensions))
"""Each may be followed by `.gz`."""


def binary_reader(head: bytes) -> BinaryReader | None:
    return next((each for each in READERS if isinstance(each, BinaryReader) and each.recognises(head)), None)


def is_binary(path: Path, head: bytes) -> bool:
    """Whether a file's name or its first bytes are those of a binary format."""
    suffixes = (suffix for each in READERS if isinstance(each, BinaryReader) for suffix in each.extensions)
    return format_suffix(path) in suffixes or bool(binary_reader(head))


def text_reader(text: Text, path: Path) -> TextReader:
    seen, suffix = text.start(HEAD), format_suffix(path)
    seen = text.whole() if seen.lstrip().startswith("[") else seen  # A JSON list is told by its end too.
    return next(each for each in READERS if not isinstance(each, BinaryReader) and each.recognises(suffix, seen))
