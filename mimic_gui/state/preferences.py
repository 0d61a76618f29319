"""What the window remembers between runs. None of it is the designer's work, so losing it is harmless."""

import contextlib
from pathlib import Path
from typing import Literal

import msgspec

from mimic_gui.state.opening import Request
from mimica.client import DEFAULT_PORT
from mimica.protocol.status import ConnectionMode
from mimica.readers.column_choices import ColumnChoices
from mimica.util.data_folder import data_folder
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write

VERSION = 1
MOST_RECENT, MOST_SELECTIONS = 8, 100

Appearance = Literal["system", "light", "dark"]


class Recent(msgspec.Struct, frozen=True):
    """A recently opened file, and how it was read."""

    path: str
    action: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    sample: int | None = None
    others: tuple[str, ...] = ()
    table: str | None = None

    @staticmethod
    def of(request: Request) -> "Recent":
        path, *others = (str(path.resolve()) for path in (request.path, *request.others))
        # What was chosen in the dialog is remembered by its columns, with all the rest that was chosen there.
        flags = request.choices if request.ask == "if unsure" else ColumnChoices()
        return Recent(path, flags.action, flags.ignore, request.choices.sample, tuple(others), request.choices.table)

    def request(self) -> Request:
        choices = ColumnChoices(self.action, self.ignore, sample=self.sample, table=self.table)
        return Request(Path(self.path), choices, tuple(map(Path, self.others)), is_recent=True)


class LastSelection(msgspec.Struct, frozen=True):
    """Where the designer was in a recording when it was closed."""

    pair: int | None = None
    """Its stored number, which removing a log does not change."""
    decision: int | None = None
    character: str | None = None
    part: str = ""


class AttachSettings(msgspec.Struct, frozen=True):
    """What was last chosen in the Attach dialog."""

    way: ConnectionMode = "port"
    port: int = DEFAULT_PORT
    address: str = f"127.0.0.1:{DEFAULT_PORT}"
    log: str = ""


class Preferences(msgspec.Struct):
    """The contents of `window.json`."""

    version: int = VERSION
    recent: list[Recent] = []
    appearance: Appearance = "system"
    geometry: bytes = b""
    docks: bytes = b""
    attaching: AttachSettings = AttachSettings()
    attached: str = ""
    """The session that a game of the designer's own last played into."""
    positions: list[tuple[str, str]] = []
    columns: dict[str, ColumnChoices] = {}
    """The choices last made for logs with some set of columns."""
    selections: dict[str, LastSelection] = {}
    """By the recording's first log, or its path if it has none. The latest comes last."""

    @staticmethod
    def load() -> "Preferences":
        try:
            return msgspec.json.decode(_path().read_bytes(), type=Preferences)
        except (OSError, ValueError, MimicError):
            return Preferences()

    def save(self) -> None:
        if self.version > VERSION:
            return
        for oldest in list(self.selections)[:-MOST_SELECTIONS]:
            del self.selections[oldest]
        with contextlib.suppress(OSError, MimicError, UnicodeError):
            _path().parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(_path()) as partial:
                partial.write_bytes(msgspec.json.encode(self))

    def remember(self, entry: Recent) -> None:
        self.recent = [entry, *(other for other in self.recent if other.path != entry.path)][:MOST_RECENT]

    def forget(self, path: Path) -> None:
        self.recent = [entry for entry in self.recent if entry.path != str(path)]


def _path() -> Path:
    return data_folder() / "window.json"
