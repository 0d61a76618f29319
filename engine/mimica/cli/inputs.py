"""The arguments that commands share, and what they mean."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from mimica.cli.printing import SKIPPED_SHOWN
from mimica.companion import Companion
from mimica.data.action_layout import ActionLayout
from mimica.data.action_shape import PartKind, is_word
from mimica.data.events import SkippedLine
from mimica.data.lenient_json import parse_json
from mimica.data.settings import MAX_REACTION, MAX_SEED, Preset
from mimica.data.values import State, flatten
from mimica.data.wording import count
from mimica.flags import flag_group
from mimica.learners import LEARNERS, require_learner
from mimica.readers.column_choices import ColumnChoices
from mimica.session import Session
from mimica.session.drafts import actions_by_given_name
from mimica.session.importing.sources import read_tables
from mimica.session.summary import Summary
from mimica.storage import is_session_file
from mimica.teaching.parts import require_known_parts, settings_given
from mimica.util.errors import MimicError, suggest


def _known_learner(name: str) -> str:
    require_learner(name)
    return name


Source = Annotated[Path, typer.Argument(metavar="SOURCE", help="A log, a folder of logs, or a .mimic session.")]
SessionFile = Annotated[Path, typer.Argument(metavar="SESSION", help="A .mimic session.")]
LearnerName = Annotated[
    str, typer.Option("--learner", metavar="NAME", help=f"One of: {', '.join(LEARNERS)}.", callback=_known_learner)
]
PresetName = Annotated[Preset | None, typer.Option("--preset", help="paper computes what the thesis describes.")]
NEW_ACTION = "To teach an action that was never recorded, add --new-action."

PartName = Annotated[str | None, typer.Option(metavar="NAME", help="Just one part of the action.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def _setting(name: str, metavar: str, help_: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help_, rich_help_panel="How to learn", **limits)


def _settings(
    preset: PresetName = None,
    derive: Annotated[
        list[str] | None,
        _setting("--derive", "NAME", "A feature to work out: 'previous action', 'a minus b', 'a + 8 * b', or none."),
    ] = None,
    sums: Annotated[
        bool | None,
        _setting("--sums/--no-sums", "", "Whether to look for weighted sums of numbers.", show_default=False),
    ] = None,
    reaction: Annotated[
        int | None, _setting("--reaction", "STEPS", "The player's reaction time.", min=0, max=MAX_REACTION)
    ] = None,
    pruning: Annotated[
        float | None,
        _setting("--pruning", "0.1..10", "Over 1 gives a smaller tree, and under 1 a finer one.", min=0.1, max=10),
    ] = None,
    equalise: Annotated[
        float | None, _setting("--equalise", "0..1", "How much more rare actions count.", min=0, max=1)
    ] = None,
    variety: Annotated[
        float | None, _setting("--variety", "0..1", "1 draws each action as often as its share.", min=0, max=1)
    ] = None,
    seed: Annotated[int | None, _setting("--seed", "N", "For draws and networks.", min=0, max=MAX_SEED)] = None,
) -> dict[str, Any]:
    derived = tuple(name for name in derive if name != "none") if derive else None
    given = {"preset": preset, "derive": derived, "equalise": equalise, "variety": variety, "seed": seed}
    given |= {"sums": sums, "reaction": reaction, "pruning": pruning}
    return {name: value for name, value in given.items() if value is not None}


with_learning_flags = flag_group("settings", _settings)
"""Decorator that gives a command the learning flags, and passes those that were set as `settings`."""


def warn(messages: Sequence[str]) -> None:
    for message in messages:
        print(f"mimica: {message}", file=sys.stderr)


def warn_of_skipped(skipped: Sequence[SkippedLine], words: Callable[[SkippedLine], str]) -> None:
    warn([words(entry) for entry in skipped[:SKIPPED_SHOWN]])
    if rest := sum(entry.lines for entry in skipped[SKIPPED_SHOWN:]):
        warn([f"{count(rest, 'more line')} skipped; `mimica inspect` lists them."])


def open_source(
    source: Path, choices: ColumnChoices, settings: dict[str, Any], quiet: bool = False
) -> tuple[Session, Companion]:
    """Open a session or a log without writing to it. Unless `quiet`, print the warnings from reading a log."""
    if is_session_file(source):
        session = Session.open(source)
        warn(session.notices)
        return session, session.view(choices, **settings)
    session = Session()
    session.add_tables(read_tables([source], choices), choices)
    companion = session.view(**settings)
    if not quiet:
        summary = Summary.of(companion, session.history)
        skipped = f"{count(summary.skipped_count, 'line')} of {source.name} skipped; `mimica inspect` lists them."
        warn([*summary.warnings, *([skipped] if summary.skipped else [])])
    return session, companion


def open_session(path: Path, create: bool = False) -> Session:
    if create or path.is_file():
        require_session_name(path)
    session = Session.open(path, create=create)
    warn(session.notices)
    return session


def require_session_name(path: Path) -> None:
    if not is_session_file(path):
        raise MimicError(
            f"{path.name} is not a session, and a log is never written to. A session's name ends in .mimic; "
            "make one with: mimica import LOG SESSION.mimic"
        )


def parse_state(text: str, companion: Companion) -> State:
    """The state that `--state` gives as JSON. Warns of features that the companion does not know."""
    try:
        given = companion.config.mapping.named(flatten(parse_json(text)))
    except MimicError as error:
        raise MimicError(f"""--state cannot be used: {error}. Write it as '{{"health": 80}}'.""") from None
    known = [*companion.recorded.by_name, *(each.name for each in companion.derived_among(given))]
    unknown = [f"There is no feature called “{n}”. {suggest(n, known)}" for n in given if n not in known]
    if known and unknown and len(unknown) == len(given):
        raise MimicError(f"--state names no known feature. {unknown[0]}")
    warn(unknown)
    return companion.parse_state(given)


def parse_part(name: str | None, companion: Companion) -> str | None:
    """The recorded name of a part of the action."""
    if name is not None and name not in companion.layout.by_name:
        titles = [part.title for part in companion.layout.parts]
        raise MimicError(f"The action has no part called “{name}”. {suggest(name, titles)}")
    return name and companion.layout.by_name[name].name


def parse_action(text: str, companion: Companion, is_new: bool = False) -> str:
    """The action that `text` names: by its text however a number is spelled, as JSON, or as one part's setting.

    Unless it `is_new`, its choices must be known.
    """
    layout, feature = companion.layout, companion.for_part("").pairs.action.feature
    if not layout.is_plain and text not in feature.values and text.lstrip()[:1] in ("{", "["):
        require_known_parts(given := parse_json(text), layout, layout.shape)
        shape, own = layout.shape.read(given)
        if unknown := [field.name for field in shape.fields[len(layout.shape.fields) :] if not layout.is_key_set]:
            parse_part(unknown[0], companion)
        text = own or text
    text = companion.config.mapping.merged_action(text)
    if setting := layout.setting(text):
        part, known = setting.part, setting.part.kind is not PartKind.CHOICE or setting.value in setting.part.values
        if known or is_new:
            return text
        raise MimicError(
            f"“{part.title}” was never “{setting.value}”. {suggest(setting.value, part.values)} {NEW_ACTION}"
        )
    if not layout.is_plain and (name := next((text.split(s)[0] for s in "=<>" if s in text), None)) and not is_new:
        parse_part(name.strip(), companion)
    if is_new or settings_given(text, layout) or (layout.axes and not is_word(text)):
        return text
    own = text if layout.is_plain else layout.output().action_of(text)
    if (action := actions_by_given_name(companion).get(text) or feature.coerce(own)) not in feature.values:
        advice = _advice_on_parts(text, layout) or suggest(text, feature.values)
        raise MimicError(f"“{text}” is not an action in this session. {advice} {NEW_ACTION}")
    return str(action)


def _advice_on_parts(text: str, layout: ActionLayout) -> str | None:
    """How to name one part, where a text is just a part's name or a choice's value, or the action has axes."""
    chosen = (part.setting(text) for part in layout.parts if part.kind is PartKind.CHOICE and text in part.values)
    if layout.is_plain or not ((setting := next(chosen, None)) or text in layout.by_name or layout.axes):
        return None
    part = layout.by_name.get(text, layout.parts[0])
    example = setting or part.setting(0.5 if part.axis else True if part.kind is PartKind.BUTTON else part.values[0])
    return f"Give the whole action as JSON, or one part with its value, such as “{example}”."
