"""From what was dropped or named to an open document, or to the question of which column is which."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from mimic_gui.state.column_preview import columns_key
from mimic_gui.state.document import Document
from mimica.data.spans import covers
from mimica.pictures.linking import video_changes
from mimica.readers.column_choices import ColumnChoices
from mimica.samples import is_sample
from mimica.session import Session, locations
from mimica.session.importing.log_events import removed_keys
from mimica.session.importing.sources import Tables, read_tables
from mimica.session.mapping_changes import mapping_change_for
from mimica.session.sources import sources_of
from mimica.storage import is_session_file
from mimica.util.errors import MimicError, Progress

REMEMBERED = "It was read with the choices that you made for these columns before. Change them in the File menu."


@dataclass(frozen=True)
class Request:
    """What to open, and how to read it."""

    path: Path
    choices: ColumnChoices = field(default_factory=ColumnChoices)
    others: tuple[Path, ...] = ()
    """More logs for the same session."""
    ask: Literal["if unsure", "never"] = "if unsure"
    """Whether to ask which column is the action."""
    row: int | None = None
    only_looking: bool = False
    """Nothing may be stored."""
    to_serve: bool = False
    """A host is about to serve it, so it may be empty."""
    is_recent: bool = False
    """Its choices were made long ago, and those in its session may be newer."""
    afresh: bool = False
    """For a sample: as it was shipped, in a new copy."""
    character: str | None = None
    videos: tuple[Path, ...] = ()
    """To go with its logs."""
    teaching: tuple[Path, ...] = ()
    """To be merged once it is open."""


def open_document(
    request: Request, remembered: Mapping[str, ColumnChoices], progress: Progress, tables: Tables | None = None
) -> Document | Tables:
    """Open a log or a session, or return the parsed logs if the designer must first say which column is the action."""
    if sessions := [path for path in (request.path, *request.others) if is_session_file(path)]:
        if request.others:
            raise MimicError(f"{sessions[0].name} is a session. Open it alone, and use File > Add logs for the rest.")
        progress("Opening the session", 0)
        is_shipped = is_sample(request.path) and request.path.is_file() and not request.only_looking
        return _resumed(
            request,
            Session.open(locations.copy_of_sample(request.path, request.afresh) if is_shipped else request.path),
        )
    choices, notes = request.choices, []
    if not (tables or request.others) and choices == ColumnChoices():
        progress("Looking for its session", 0)
        if known := locations.session_of_exact_log(request.path):
            return Document(request.path, known.detached() if request.only_looking else known)
    tables = tables or read_tables([request.path, *request.others], choices, progress)
    if known := locations.session_of(tables):
        return _resumed(request, known, tables)
    table, session = tables.largest, Session()
    is_unsaid = choices == choices.rows_only and request.ask == "if unsure"
    if is_unsaid and (earlier := remembered.get(columns_key(table.names))) and _try_choices(session, tables, earlier):
        notes.append(REMEMBERED)
    elif not (choices.action or table.action_is_named) and request.ask == "if unsure" and len(table.lines):
        return tables
    else:
        notes += session.add_tables(tables, choices)
    document = Document(request.path, session)
    session.store_at(locations.new_session_path(tables))
    if others := locations.existing_session_paths(tables):
        notes.append(
            f"{table.name} begins like a log that you gave verdicts on, but does not read as that log or a longer "
            f"copy of it. Those verdicts stay in {others[0]}."
        )
    document.notes = notes
    return document


def add_videos(request: Request, document: Document) -> None:
    """Give the logs their videos. If one cannot be used the logs still open, with a note."""
    if request.only_looking:
        document.session = document.session.detached()
    session, row = document.session, request.row or 0
    selected = next((each.key for each in sources_of(session.history) if covers(each.spans, row)), None)
    try:
        changes = video_changes(request.videos, session.history, selected)
        if changes and request.only_looking:
            session.apply_all(changes)
        elif changes:
            document.change(lambda own: own.apply_all(changes))
    except MimicError as error:
        if request.only_looking:
            raise
        document.notes.insert(0, str(error))


def _try_choices(session: Session, tables: Tables, choices: ColumnChoices) -> bool:
    """Add the tables with another log's choices, and say whether those fitted."""
    try:
        actions = tables.largest.to_log(choices.action, choices.ignore, choices.ranges).pairs.actions
        named = tuple(each for each in choices.action_names if each[0] in actions)
        session.add_tables(tables, msgspec.structs.replace(choices, action_names=named))
    except MimicError:
        return False
    return True


def _resumed(request: Request, session: Session, tables: Tables | None = None) -> Document:
    choices = ColumnChoices() if request.is_recent else request.choices
    would_write = request.only_looking and bool(tables or choices != ColumnChoices())
    document = Document(request.path, session.detached() if would_write else session)
    session, imports = document.session, session.history.imports
    known = {imported.sha256 for imported in imports}
    # To open a session again is not to ask for what was removed from it, unless that was all that it had.
    if tables and session.history.pair_count and (request.is_recent or len(tables.read) > 1):
        left = [table for table in tables.read if not removed_keys(table, session.history)]
        tables = tables._replace(read=left) if left else None
    if tables and (new := [table for table in tables.read if table.sha256 not in known]):
        largest = tables.largest
        held = [table for table in tables.read if table is largest and table not in new]
        notes = session.add_tables(Tables([*held, *new], []), ColumnChoices())
        document.notes += [note for note in notes if not (held and note.startswith(held[0].name))]
    elif tables and session.history.pair_count > sum(len(table.lines) for table in tables.read):
        document.notes.append(f"The session of {request.path.name} has had more pairs added, and they are shown too.")
    if tables and choices.action and tables.largest.has_columns(choices.action):
        choices = msgspec.structs.replace(choices, action=tables.largest.find(choices.action))
    # Flags that the log was first opened with must not override what the designer chose since.
    first = {name.casefold() for imported in imports for name in imported.ignore}
    ignore = tuple(name for name in choices.ignore if name.casefold() not in first)
    if change := mapping_change_for(msgspec.structs.replace(choices, ignore=ignore), session.history):
        session.apply(change)
    return document
