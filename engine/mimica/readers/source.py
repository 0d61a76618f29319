"""A log's bytes, unpacked if it is gzipped."""

import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mimica.readers import limits
from mimica.util.errors import MimicError, Progress, silent

PIECE = 1 << 20
HEAD = 4 * PIECE
"""How many bytes are kept as `Source.head`: enough to tell the format, even from the longest lines."""
GZIP_SUFFIXES = (".gz", ".gzip")
ZIP = b"PK\3\4"
_GZIP = b"\x1f\x8b"


def format_suffix(path: Path) -> str:
    """`.csv` for both `run.csv` and `run.CSV.gz`."""
    return (Path(path.stem) if path.suffix.lower() in GZIP_SUFFIXES else path).suffix.lower()


class Source:
    """An open log, which can be gone through more than once."""

    def __init__(self, file: BinaryIO, path: Path, table: str | None = None) -> None:
        self.file, self.path, self.name = file, path, path.name
        self.table = table
        """The one to read, if the file may have several."""
        self.is_packed = file.read(len(_GZIP)) == _GZIP
        self.stored_size = file.seek(0, io.SEEK_END)
        self.size = None if self.is_packed else self.stored_size
        self.fault = ""
        """A warning, once an archive has been found to end too soon."""
        self.head = self._up_to(HEAD)

    def pieces(self, progress: Progress = silent, stage: str = "Reading the log") -> Iterator[bytes]:
        self.file.seek(0)
        for piece in self._unpacked() if self.is_packed else iter(lambda: self.file.read(PIECE), b""):
            progress(stage, min(1, self.file.tell() / max(1, self.stored_size)))
            yield piece

    def unpacked_file(self, progress: Progress = silent) -> BinaryIO:
        """A file to seek in, for a library that reads only the parts that it needs."""
        self.file.seek(0)
        return io.BytesIO(self.whole_if_within_limit(progress)) if self.is_packed else self.file

    def whole_if_within_limit(self, progress: Progress = silent) -> bytes:
        """As `whole`, but measures it first, so that none of a log past the limit is held."""
        sizes = [self.stored_size] if not self.is_packed else itertools.accumulate(map(len, self.pieces(progress)))
        if any(size > limits.MAX_BYTES for size in sizes):
            raise limits.too_many_bytes(self.name, self.size, can_sample=False)
        return self.whole(progress)

    def whole(self, progress: Progress = silent) -> bytes:
        self.file.seek(0)
        is_plain = not self.is_packed and self.stored_size <= limits.MAX_BYTES
        if len(data := self.file.read() if is_plain else self._up_to(limits.MAX_BYTES, progress)) > limits.MAX_BYTES:
            raise limits.too_many_bytes(self.name, self.size, can_sample=False)
        return data

    def _up_to(self, size: int, progress: Progress = silent) -> bytes:
        """The log's bytes, stopping at the first piece that takes them past `size`."""
        gathered = io.BytesIO()
        for piece in self.pieces(progress):
            gathered.write(piece)
            if gathered.tell() > size:
                break
        return gathered.getvalue()

    def _unpacked(self) -> Iterator[bytes]:
        has_given = False
        try:
            with gzip.GzipFile(fileobj=self.file, mode="rb") as archive:
                # Unlike `read`, this hands over all that comes before a fault.
                while piece := archive.read1(PIECE):
                    has_given = True
                    yield piece
        except EOFError:
            self.fault = f"{self.name} is a gzip archive that was cut off, so only its start was read."
        except (gzip.BadGzipFile, zlib.error):
            self.fault = f"{self.name} is a damaged gzip archive, so rows may be missing or hold wrong values."
        else:
            return
        if not has_given:
            raise MimicError(f"{self.name} is a gzip archive that is cut off or damaged at its start. Copy it again.")
        self.fault += " Copy it again if you can."


@contextmanager
def opened(path: Path, table: str | None = None) -> Iterator[Source]:
    if path.is_dir():
        raise MimicError(f"{path} is a folder. Pick one log inside it.")
    try:
        with path.open("rb") as file:
            yield Source(file if file.seekable() else io.BytesIO(file.read()), path, table)
    except FileNotFoundError:
        raise MimicError(f"There is no file at {path}. Check the name and the folder.") from None
    except OSError as error:
        raise MimicError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
