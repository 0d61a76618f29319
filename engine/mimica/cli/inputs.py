"""The arguments that commands share, and what they mean."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mimica.cli.printing import SKIPPED_SHOWN
from mimica.companion import Companion
from mimica.data.action_layout import ActionLayout
from mimica.data.action_shape import PartKind, is_word
from mimica.data.characters import SHARED
from mimica.data.column_mapping import ColumnMapping
from mimica.data.events import SkippedLine
from mimica.data.lenient_json import parse_json
from mimica.data.lists import state_with_lists
from mimica.data.settings import MAX_REACTION, MAX_SEED, Preset
from mimica.data.values import State, action_text, flatten, stems_of
from mimica.data.wording import count, listing
from mimica.flags import flag_group
from mimica.learners import LEARNERS, require_learner
from mimica.readers.column_choices import ColumnChoices
from mimica.session import Session
from mimica.session.drafts import actions_by_given_name
from mimica.session.importing.sources import read_tables
from mimica.session.summary import Summary
from mimica.storage import is_session_file
from mimica.teaching.parts import require_known_parts, settings_given
from mimica.util.errors import MimicError, near_miss, suggest


def _known_learner(name: str) -> str:
    require_learner(name)
    return name


Source = Annotated[
    Path,
    typer.Argument(
        metavar="SOURCE",
        help="A log, a folder of logs, or a .mimic session. A log is read without any verdicts given on it in the "
        "window. Flags hold for this command only.",
    ),
]
SessionFile = Annotated[Path, typer.Argument(metavar="SESSION", help="A .mimic session, as `mimica import` makes.")]
LearnerName = Annotated[
    str,
    typer.Option(
        "--learner", metavar="NAME", help=f"The way of learning: {', '.join(LEARNERS)}.", callback=_known_learner
    ),
]
PresetName = Annotated[
    Preset | None,
    typer.Option("--preset", help="paper uses the learners as they were published, without Mimic's additions."),
]
NEW_ACTION = "To teach an action that was never recorded, add --new-action."

PartName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Just one part of an action that has several, such as steer.")
]
CharacterName = Annotated[
    str | None,
    typer.Option(
        "--character", metavar="NAME", help="Which kind of companion, such as healer, where a game has several."
    ),
]
Purpose = Literal["ask", "look", "teach", "list"]
"""What a command does with a companion, which settles whose it gets with no --character. See `choose_character`."""
OnlyPreview = Annotated[bool, typer.Option("--preview", help="Say what would change, and store nothing.")]
AsJson = Annotated[
    bool,
    typer.Option(
        "--json", help="Print one JSON value in place of text. Warnings that are not part of it go to standard error."
    ),
]


def _setting(name: str, metavar: str, help_: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help_, rich_help_panel="How to learn", **limits)


def _settings(
    preset: PresetName = None,
    derive: Annotated[
        list[str] | None,
        _setting(
            "--derive",
            "NAME",
            "An extra feature to work out, such as 'previous action', 'a minus b' or 'a + 8 * b'. Repeat it for more, "
            "or give none to clear them.",
        ),
    ] = None,
    sums: Annotated[
        bool | None,
        _setting(
            "--sums/--no-sums",
            "",
            "Whether to look for helpful sums of features, such as height + 8 × rise. It does by default.",
            show_default=False,
        ),
    ] = None,
    reaction: Annotated[
        int | None,
        _setting(
            "--reaction",
            "STEPS",
            "The player's reaction time: each state is matched with the action this many steps later. The default is "
            "0.",
            min=0,
            max=MAX_REACTION,
        ),
    ] = None,
    pruning: Annotated[
        float | None,
        _setting(
            "--pruning",
            "0.1..10",
            "Over 1 gives a tree with fewer rules, and under 1 one with more. By default Mimic chooses.",
            min=0.1,
            max=10,
        ),
    ] = None,
    equalise: Annotated[
        float | None,
        _setting(
            "--equalise",
            "0..1",
            "How much to favour rare actions, from 0 (not at all) to 1 (fully). The default is 0, or 1 for the paper "
            "preset's networks.",
            min=0,
            max=1,
        ),
    ] = None,
    variety: Annotated[
        float | None,
        _setting(
            "--variety",
            "0..1",
            "0 always takes the first choice, and 1 picks at random by the learner's scores. The default is 0, or 1 "
            "for mlp-recurrent.",
            min=0,
            max=1,
        ),
    ] = None,
    seed: Annotated[
        int | None,
        _setting(
            "--seed",
            "N",
            "The same seed gives the same random picks, and the same networks. The default is 0.",
            min=0,
            max=MAX_SEED,
        ),
    ] = None,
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


def choose_character(
    session: Session, name: str | None, to: Purpose, mapping: ColumnMapping | None = None, state: str | None = None
) -> None:
    """Set whom a session asks and teaches. A `--state` that has the characters' column names one too.

    With no name, a list has every character, and a default or lone character is chosen. Otherwise teaching is for all,
    and the shared pairs answer. With none, asking is refused, and a look is at the character with the most pairs.
    """
    known = session.history.characters(mapping)
    mapping = mapping or session.history.change_log.config().mapping
    if state is not None and mapping.character and not name:
        name = action_text(_read_state(state)[1].get(mapping.character))
    names, has_shared = list(filter(None, known)), not known or bool(known.get(SHARED))
    choose = f"Choose with --character: {listing(names, 'or', most=20)}."
    if name := (name or "").strip():
        if name not in names:
            if near_miss(name, names) or not has_shared:
                raise MimicError(f"There is no character called “{name}”. {suggest(name, names)}")
            warn([f"“{name}” has no pairs of its own, so it learns from those that name no character."])
        session.character = name
    elif names and to == "list":
        session.character = None
    elif default := mapping.default_character:
        session.character = default
        warn([f"This is “{default}”, the default character. {choose}"] * (len(names) > 1))
    elif len(names) == 1 and not has_shared:
        session.character = names[0]
    elif names and to == "teach":
        warn([f"This is for every character. {choose}"])
    elif names and has_shared:
        warn([f"This is the companion of the pairs that name no character. {choose}"])
    elif names and to == "look":
        session.character = max(names, key=known.__getitem__)
        warn([f"This is “{session.character}”, the character with the most pairs. {choose}"])
    elif names:
        raise MimicError(f"There are several characters, and each has its own companion. {choose}")


def open_source(
    source: Path,
    choices: ColumnChoices,
    settings: dict[str, Any],
    character: str | None,
    to: Purpose,
    quiet: bool = False,
    state: str | None = None,
) -> tuple[Session, Companion]:
    """Open a session or a log without writing to it. Unless `quiet`, print the warnings from reading a log."""
    if is_session_file(source):
        session = Session.open(source)
        warn(session.notices)
        is_as_stored = choices.character_column is None and choices.default_character is None
        mapping = None if is_as_stored else session.view(choices).config.mapping
        choose_character(session, character, to, mapping, state)
        return session, session.view(choices, **settings)
    session = Session()
    session.add_tables(read_tables([source], choices), choices)
    choose_character(session, character, to, state=state)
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


def open_to_teach(path: Path, character: str | None, state: str | None = None) -> Session:
    choose_character(session := open_session(path), character, "teach", state=state)
    return session


def require_session_name(path: Path) -> None:
    if not is_session_file(path):
        raise MimicError(
            f"{path.name} is not a session, and a log is never written to. A session's name ends in .mimic; "
            "make one with: mimica import LOG SESSION.mimic"
        )


def _read_state(text: str) -> tuple[dict[str, Any], State]:
    """The JSON of `--state`, as it was written and made flat."""
    try:
        return (written := parse_json(text)), flatten(written)
    except MimicError as error:
        raise MimicError(f"""--state cannot be used: {error}. Write it as '{{"health": 80}}'.""") from None


def parse_state(text: str, companion: Companion) -> State:
    """The state that `--state` gives as JSON. Warns of features that the companion does not know."""
    mapping, (written, flat) = companion.config.mapping, _read_state(text)
    lists = [name for name in companion.lists if name in stems_of(flat)]
    given = mapping.named(state_with_lists(flat, lists))
    known = [*companion.recorded.by_name, *(each.name for each in companion.derived_among(given))]
    unknown = [f"There is no feature called “{n}”. {suggest(n, known)}" for n in given if n not in known]
    if known and unknown and len(unknown) == len(given):
        raise MimicError(f"--state names no known feature. {unknown[0]}")
    warn(unknown)
    return companion.parse_state(written)


def parse_part(name: str | None, companion: Companion) -> str | None:
    """The recorded name of a part of the action."""
    if name is not None and name not in companion.layout.by_name:
        titles = [part.title for part in companion.layout.parts]
        raise MimicError(f"The action has no part called “{name}”. {suggest(name, titles)}")
    return name and companion.layout.by_name[name].name


def json_action(text: str) -> object:
    """The object or the list that an action is typed as, if it is one."""
    try:
        return parse_json(text) if text.lstrip()[:1] in ("{", "[") else None
    except MimicError as error:
        raise MimicError(f"The action {text} cannot be used: {error}. Check its quotation marks.") from None


def parse_action(text: str, companion: Companion, is_new: bool = False) -> str:
    """The action that `text` names: by its text however a number is spelled, as JSON, or as one part's setting.

    Unless it `is_new`, its choices must be known.
    """
    layout, feature = companion.layout, companion.for_part("").pairs.action.feature
    has_parts = layout.shape.is_nested or not layout.is_plain
    if has_parts and text not in feature.values and (given := json_action(text)) is not None:
        require_known_parts(given, layout, layout.shape)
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
        whose = f"of “{companion.config.character}”" if companion.config.character else "in this session"
        raise MimicError(f"“{text}” is not an action {whose}. {advice} {NEW_ACTION}")
    return str(action)


def _advice_on_parts(text: str, layout: ActionLayout) -> str | None:
    """How to name one part, where a text is just a part's name or a choice's value, or the action has axes."""
    chosen = (part.setting(text) for part in layout.parts if part.kind is PartKind.CHOICE and text in part.values)
    if layout.is_plain or not ((setting := next(chosen, None)) or text in layout.by_name or layout.axes):
        return None
    part = layout.by_name.get(text, layout.parts[0])
    example = setting or part.setting(0.5 if part.axis else True if part.kind is PartKind.BUTTON else part.values[0])
    return f"Give the whole action as JSON, or one part with its value, such as “{example}”."
