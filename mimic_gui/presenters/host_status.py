"""What the window says of a host, and the lines that it offers a game's programmer."""

import re
from pathlib import Path
from typing import NamedTuple

from mimic_gui.presenters.cells import Cell, Sheet, Tone
from mimica.client import DEFAULT_PORT
from mimica.data.play_events import RefusedLine
from mimica.data.wording import count, listing, punctuated
from mimica.export.kit import Engine
from mimica.protocol.status import Status
from mimica.samples import clients_folder


class StatusText(NamedTuple):
    """A host's status, in words."""

    headline: str
    tone: Tone
    detail: str


NOT_ANSWERING = StatusText(
    "The host is not answering",
    "bad",
    "It is the process that talks to the game. Everything that it confirmed to the game is saved.",
)


def status_words(status: Status | None, is_bundled: bool = False) -> StatusText:
    """`is_bundled` says that the window itself starts and stops the game."""
    if status is None:
        return NOT_ANSWERING
    if is_bundled and status.way == "port" and status.lost and not status.games:
        return StatusText("The game is stopped", "muted", "All its play is kept. Show game (F4) starts it again.")
    if status.way == "follow" and status.waiting_for:
        why = status.waiting_for
        return StatusText(
            f"Waiting for {Path(status.target).name}", "warn", f"{status.target}: {why}. Mimic keeps looking."
        )
    if not status.games:
        return _waiting(status)
    names, companions = [game.name for game in status.games], sum(game.companions for game in status.games)
    who = names[0] if len(names) == 1 else count(len(names), "game")
    parts = [who, *([count(companions, "companion")] if companions else [])]
    rates = f"{_rate(status.pairs_per_second, 'pair')} and {_rate(status.asks_per_second, 'decision')} a second."
    if status.way == "follow" and len(names) == 1:
        headline = f"Following {who} · {_rate(status.pairs_per_second, 'pair')}/s"
        return StatusText(headline, "good", f"Each line that is added to {status.target} appears here.")
    detail = f"Connected to {listing(names, most=6)}, on {status.target}. {rates}"
    if status.paused:
        mute = [game.name for game in status.games if not game.can_pause]
        detail += f" {listing(mute, most=3)} sent no hello, and cannot be paused." if mute else ""
        ignored = not status.stepping and status.asks_per_second + status.pairs_per_second > 0
        detail += " A game that does not look at its client's “paused” carries on." if ignored else ""
        return StatusText(
            " · ".join(["Running to the next decision" if status.stepping else "Paused", *parts]), "warn", detail
        )
    return StatusText(" · ".join(["Live", *parts, f"{_rate(status.pairs_per_second, 'pair')}/s"]), "good", detail)


def _rate(rate: float, noun: str) -> str:
    return f"{rate:.1f} {noun}s" if 0.05 <= rate < 0.95 else count(round(rate), noun)


def _waiting(status: Status) -> StatusText:
    kept = "Everything that it sent is kept."
    if status.way == "connect":
        why = status.waiting_for or "connecting"
        if status.lost:
            return StatusText(
                f"Lost {status.lost} · retrying", "warn", f"{kept} Mimic keeps trying {status.target}: {why}."
            )
        return StatusText(f"Looking for a game at {status.target}", "accent", f"Mimic keeps trying: {why}.")
    if status.lost:
        detail = f"{kept} Start the game again, and it carries on here."
        name = "The game" if re.fullmatch(r"[\d.:]+", status.lost) else status.lost
        return StatusText(f"{name} has gone · waiting on port {status.port}", "accent", detail)
    return StatusText(
        f"Waiting for a game on port {status.port}", "accent", f"Have your game connect to {status.target}."
    )


class Snippet(NamedTuple):
    """The lines to paste for one engine."""

    title: str
    engine: Engine | None
    """Whose files to add to the game."""
    code: str


_BARE = """\
{"state": {"health": 20, "gold": 140}, "action": "Heal"}
{"state": {"health": 82, "gold": 140}, "action": "Repair"}
{"type": "sync", "id": 1}
{"type": "ask", "id": 2, "state": {"health": 25, "gold": 90}}"""


def snippets(port: int) -> list[Snippet]:
    shipped: tuple[tuple[str, Engine, str], ...] = (
        ("Godot 4", "godot", "godot4.gd"),
        ("Unity", "unity", "unity.cs"),
        ("C#", "dotnet", "csharp.cs"),
        ("Godot 3", "godot3", "godot3.gd"),
        ("Python", "python", "python.py"),
    )

    def code(name: str) -> str:
        return (clients_folder() / "snippets" / name).read_text("utf-8").replace(str(DEFAULT_PORT), str(port)).strip()

    return [
        *(Snippet(title, engine, code(name)) for title, engine, name in shipped),
        Snippet("Any engine", None, _BARE),
    ]


def refused_sheet(refused: list[RefusedLine]) -> Sheet:
    """The newest first."""

    def cell(row: int, column: int) -> Cell:
        each = refused[-1 - row]
        reason = punctuated(each.message[:1].upper() + each.message[1:])
        return (
            Cell(each.source, "muted"),
            Cell(f"{each.line:,}", "muted", right=True),
            Cell(
                f"Kept, with a warning: {punctuated(each.message)}" if each.kept else reason,
                "warn" if each.kept else "text",
            ),
            Cell(each.excerpt, "muted"),
        )[column]

    return Sheet((Cell("From"), Cell("Line", right=True), Cell("Why"), Cell("It began")), len(refused), cell)
