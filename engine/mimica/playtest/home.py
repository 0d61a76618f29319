"""Making a playtest, and finding those that were made."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from mimica.data.wording import listing
from mimica.playtest.file import SUFFIX, PlaytestFile
from mimica.playtest.games import GAMES
from mimica.playtest.plan import Plan
from mimica.session import Session
from mimica.session.locations import make_data_folder
from mimica.util.data_folder import data_folder
from mimica.util.errors import MimicError
from mimica.util.files import file_stem


def folder() -> Path:
    return data_folder() / "playtests"


def saved_playtests() -> list[Path]:
    """The playtest files in the data folder, the latest first."""
    return sorted(filter(Path.is_file, folder().glob(f"*{SUFFIX}")), key=lambda path: -path.stat().st_mtime)


def create(plan: Plan, actions: Collection[str] = ()) -> PlaytestFile:
    """Make a playtest with its own copy of each session, so that all meet the same one. `actions` are the game's."""
    plan.check()
    sources = {variant.session: variant.name for variant in plan.variants if variant.session and not variant.baseline}
    sessions = {source: _copy_of(Path(source), name, plan, actions) for source, name in sources.items()}
    make_data_folder(folder(), "Playtests")
    stem = file_stem(plan.title) or "playtest"
    return PlaytestFile.create(folder() / f"{stem}{SUFFIX}", plan, sessions)


def _copy_of(source: Path, variant: str, plan: Plan, actions: Collection[str]) -> bytes:
    try:
        with Session.open(source) as session, tempfile.TemporaryDirectory() as scratch:
            known = session.companion.recorded.actions
            if not session.history.pair_count:
                raise MimicError(f"{source.name} has no play in it. Choose another session.")
            if actions and not set(known) & set(actions):
                raise MimicError(
                    f"{source.name} is of another game: its actions are {listing(list(known), most=4)}. "
                    f"Choose a session of the {GAMES[plan.game].title.lower()} game."
                )
            session.save_copy(copy := Path(scratch, "copy.mimic"))
            return copy.read_bytes()
    except MimicError as error:
        raise MimicError(f"The variant “{variant}” cannot be used. {error}") from None
