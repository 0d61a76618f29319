"""A file of teaching: JSON Lines with one verdict, rule, mute or choice on each. docs/files.md describes it.

Exported verdicts are read into the same value, as a file that holds nothing else.

The lines come in this order: the version, `parts`, the choices of `CHOICE_TYPES`, mutes, rules and verdicts. A field at
its default is left out. Choices go by the recorded names, and verdicts and rules by the names that are shown.
"""

import functools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from mimica.data.column_mapping import ColumnMapping
from mimica.data.conditions import Condition, Conditions, OneOf, Range, exactly
from mimica.data.events import DRAFT, Rule, RuleKind, Verdict
from mimica.data.lenient_json import parse_json_line
from mimica.data.reach import Branch
from mimica.data.settings import Settings
from mimica.data.values import State, as_text
from mimica.data.wording import is_strictly_over, one_line, punctuated
from mimica.readers import verdict_file
from mimica.readers.headings import OWN
from mimica.readers.source import opened
from mimica.readers.text import Text, lines_of
from mimica.util.errors import MimicError, suggest
from mimica.util.shell import quoted

VERSION = 1
MARK = f"{OWN}teaching"
"""The type of the first line."""
ROLES = ("time", "agent", "episode", "character")
_CONFLICT_MARKER = re.compile(r"([<=>|])\1{6}")


_convert = functools.partial(msgspec.convert, strict=False)
"""Takes 3.0 or "3" for 3, as other programs may write it."""


class _Line(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A line, or a part of one. A misspelt field is refused, since to skip it would change the meaning."""


class _Test(_Line, frozen=True):
    feature: str
    equals: float | None = None
    at_least: float | None = None
    over: float | None = None
    at_most: float | None = None
    under: float | None = None
    one_of: tuple[str, ...] | None = msgspec.field(default=None, name="is")
    is_not: tuple[str, ...] | None = None
    or_missing: bool = False


class _Branch(_Line, frozen=True):
    when: tuple[_Test, ...]
    action: str
    named: bool = False


class _Verdict(_Line, frozen=True, kw_only=True):
    verdict: Literal["approve", "reject"]
    action: str
    instead: str | None = None
    character: str = ""
    note: str = ""
    when: tuple[_Test, ...] | Literal["this state"]
    unless: tuple[tuple[_Test, ...], ...] = ()
    state: State
    stand_in: tuple[_Branch, ...] = ()
    within: str | None = None
    learner: str | None = None
    learns: bool = False
    is_close: bool = False
    repeats: bool = False


class _Rule(_Line, frozen=True):
    rule: RuleKind
    action: str | None = None
    character: str = ""
    note: str = ""
    when: tuple[_Test, ...] = ()
    on: bool = True


class Run(_Line, frozen=True):
    """Some pairs in a row, known by their values."""

    pairs: int
    checksum: str
    action: str = ""
    """The first one's, for people."""
    skip: int = 0
    """How many runs with the same values begin earlier in its log."""


class MutedPlay(_Line, frozen=True):
    """A muted player, a whole log, or some runs of one log or of live play."""

    mute: Literal["player", "log", "stretches"]
    name: str | None = None
    """The player's or the log's."""
    character: str = ""
    begins: str = ""
    """A checksum of the log's first pairs, by which it is known under any name."""
    runs: tuple[Run, ...] = ()


class _Choice(_Line, frozen=True, kw_only=True):
    of: str = ""
    value: Any = msgspec.field(name="is")


class ActionChoice(_Line, frozen=True):
    """The columns that are the action. Only their `ranges` can make its texts differ."""

    columns: tuple[str, ...]
    ranges: dict[str, tuple[float, ...]] = {}
    axes: bool = False
    after_import: bool = False
    """The logs were read with another action, so these columns' cells are spelled as a feature's are."""


class Topic(NamedTuple):
    """What one choice is about, such as the setting "k" or the name of the feature "hp"."""

    about: str
    of: str = ""


Choices = dict[Topic, Any]
CHOICE_TYPES: dict[str, Any] = {
    "action": ActionChoice,
    "role": str,
    "default character": str,
    "kind": str,
    "merged feature": str,
    "merged action": str,
    "feature name": str,
    "action name": str,
    "ignored": bool,
    "derived": bool,
    "setting": Any,
}
"""The type of each kind of choice's value, in the order of the file."""


@dataclass
class TeachingFile:
    """What a file holds. Verdicts and rules go by the names that features have in `names`."""

    name: str = ""
    choices: Choices = field(default_factory=dict)
    mutes: list[MutedPlay] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """The oldest first."""
    trained: int = 0
    """How many of the first verdicts had been trained on."""
    names: ColumnMapping = field(default_factory=ColumnMapping)
    parts: tuple[str, ...] = ()
    """The order of a whole action's cells, if it has several."""
    warnings: list[str] = field(default_factory=list)


def holds_teaching(path: Path) -> bool:
    if not path.is_file():
        return False
    with opened(path) as source:
        return _holds_teaching(source.head)


def _holds_teaching(head: bytes) -> bool:
    return any(verdict_file.is_marked(head, mark) for mark in (MARK, verdict_file.MARK))


def refuse_as_log(head: bytes, path: Path) -> None:
    if _holds_teaching(head):
        what = "saved teaching" if verdict_file.is_marked(head, MARK) else "exported verdicts"
        raise MimicError(
            f"{path.name} holds {what}, not play. Open the play first, and then drop this file on the window. Or run: "
            f"mimica import {quoted(path)} SESSION.mimic"
        )


def read_teaching(path: Path) -> TeachingFile:
    """All of it or none, since each item's effect depends on the others."""
    with opened(path) as source:
        if not _holds_teaching(source.head):
            raise MimicError(f"{path.name} holds no teaching. Make such a file with `mimica export --teaching`.")
        is_whole, data = verdict_file.is_marked(source.head, MARK), source.whole_if_within_limit()
        if source.fault:
            raise MimicError(source.fault)
    text = Text(data, path.name)
    lines = lines_of(text.whole())
    for number, line in enumerate(lines, 1):
        if _CONFLICT_MARKER.match(line):
            raise MimicError(
                f"{path.name}, line {number}: this is one of git's conflict markers. Nothing was merged. Delete the "
                "markers and the lines that you do not want, or merge each side's own file into the session."
            )
    file = _from_lines(lines, path.name) if is_whole else _from_exported_verdicts(text, path.name)
    file.warnings += filter(None, [text.warning])
    return file


def _from_exported_verdicts(text: Text, name: str) -> TeachingFile:
    records, warnings = verdict_file.read_records(text, name)
    trained = max((place for place, record in enumerate(records, 1) if record.trained), default=0)
    last = records[-1]
    names = ColumnMapping(names=last.names, action_names=last.action_names)
    verdicts = [record.given for record in records]
    return TeachingFile(name, verdicts=verdicts, trained=trained, names=names, parts=last.parts, warnings=warnings)


def _from_lines(lines: Sequence[str], name: str) -> TeachingFile:
    file, chosen_on = TeachingFile(name), dict[Topic, int]()
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith(("#", "//")):
            continue
        try:
            _add_line(file, parse_json_line(line), number, chosen_on)
        except (MimicError, msgspec.ValidationError) as error:
            reason = punctuated(str(error).rstrip("."))
            way_out = "" if isinstance(error, _TooNew) else " Mend or delete that line, or save the teaching again."
            raise MimicError(f"{name}, line {number}: {reason} Nothing was merged.{way_out}") from None
    names, action_names = (
        tuple((topic.of, value) for topic, value in file.choices.items() if topic.about == about)
        for about in ("feature name", "action name")
    )
    file.names = ColumnMapping(names=names, action_names=action_names)
    return file


class _TooNew(MimicError):
    """The file is of a later format."""


def _add_line(file: TeachingFile, fields: Any, number: int, chosen_on: dict[Topic, int]) -> None:
    if not isinstance(fields, dict) or not isinstance(kind := fields.pop("type", None), str):
        raise MimicError("it is not a JSON object with a “type”")
    if kind == MARK:
        if (version := _convert(fields.get("version"), int)) > VERSION:
            raise _TooNew(f"a newer version of Mimic wrote this, in format {version}. Upgrade Mimic to merge it")
    elif kind == "parts":
        file.parts = _convert(fields.get("order"), tuple[str, ...])
    elif kind == "retrained":
        file.trained = len(file.verdicts)
    elif kind == "verdict":
        file.verdicts.append(_verdict(_convert(fields, _Verdict)))
    elif kind == "rule":
        file.rules.append(_rule(_convert(fields, _Rule)))
    elif kind == "mute":
        file.mutes.append(mute := _convert(fields, MutedPlay))
        if mute.mute != "player" and not (mute.runs and all(run.pairs > 0 and run.skip >= 0 for run in mute.runs)):
            raise MimicError("the mute names no pairs")
    elif kind in CHOICE_TYPES:
        choice = _convert(fields, _Choice)
        topic, value = Topic(kind, choice.of), _convert(choice.value, CHOICE_TYPES[kind])
        value = _checked(topic, value)
        if file.choices.setdefault(topic, value) != value:
            raise MimicError(f"it contradicts line {chosen_on[topic]}")
        chosen_on.setdefault(topic, number)
    else:
        advice = suggest(kind, ["verdict", "rule", "mute", *CHOICE_TYPES])
        raise MimicError(f"“{kind}” is no kind of teaching. {advice}")


def _checked(topic: Topic, value: Any) -> Any:
    if topic.about == "setting":
        if topic.of in ("ignore", "derive"):
            raise MimicError("each feature that is “ignored” or “derived” has a line of that type")
        return getattr(_convert({topic.of: value}, Settings), topic.of)
    if topic.about == "role" and topic.of not in ROLES:
        raise MimicError(f"“{topic.of}” is no role. {suggest(topic.of, ROLES)}")
    return value


def _condition(test: _Test) -> Condition:
    lows, highs = (test.equals, test.at_least, test.over), (test.equals, test.at_most, test.under)
    lists = test.one_of, test.is_not
    if any(sum(each is not None for each in (*side, *lists)) > 1 for side in (lows, highs)):
        raise MimicError(f"the condition on “{test.feature}” has tests that do not go together")
    if lists != (None, None):
        return OneOf(test.feature, test.one_of or test.is_not or (), test.one_of is None, test.or_missing)
    low, high = (next((n for n in side if n is not None), end) for side, end in ((lows, -math.inf), (highs, math.inf)))
    if math.isnan(low) or math.isnan(high):
        raise MimicError(f"the condition on “{test.feature}” needs a number")
    low = low if test.over is None else math.nextafter(low, math.inf)
    return Range(test.feature, low, high, test.under is None, test.or_missing)


def _conditions(tests: Sequence[_Test]) -> Conditions:
    return tuple(map(_condition, tests))


def _test(each: Condition) -> _Test:
    test = _Test(each.feature, or_missing=each.missing)
    fields: dict[str, Any] = {}
    if isinstance(each, OneOf):
        fields["is_not" if each.negated else "one_of"] = each.values
    elif each.low == each.high and each.closed:
        fields["equals"] = each.low
    else:
        if each.low > -math.inf:
            fields = {"over": math.nextafter(each.low, -math.inf)} if is_strictly_over(each) else {"at_least": each.low}
        if each.high < math.inf or not each.closed:
            fields["at_most" if each.closed else "under"] = each.high
    return msgspec.structs.replace(test, **fields)


def _tests(conditions: Conditions) -> tuple[_Test, ...]:
    return tuple(map(_test, conditions))


def _own_state(state: State) -> Conditions:
    return tuple(exactly(name, value) for name, value in state.items())


def _verdict(line: _Verdict) -> Verdict:
    fields = msgspec.structs.asdict(line)
    del fields["when"]
    fields["note"] = one_line(line.note)
    fields["unless"] = tuple(map(_conditions, line.unless))
    fields["stand_in"] = tuple(Branch(_conditions(each.when), each.action, each.named) for each in line.stand_in)
    if isinstance(line.when, str) and not line.state:
        raise MimicError("the verdict is for “this state”, but its state is empty")
    scope = _own_state(line.state) if isinstance(line.when, str) else _conditions(line.when)
    if not verdict_file.is_sound(verdict := Verdict(DRAFT, scope=scope, ignored=(), **fields)):
        raise MimicError("that verdict cannot be given")
    return verdict


def _verdict_line(verdict: Verdict) -> _Verdict:
    fields = {name: getattr(verdict, name) for name in _Verdict.__struct_fields__ if name != "when"}
    fields["state"] = dict(sorted(verdict.state.items()))
    fields["unless"] = tuple(map(_tests, verdict.unless))
    fields["stand_in"] = tuple(_Branch(_tests(each.when), each.action, each.named) for each in verdict.stand_in)
    is_own = verdict.scope and set(verdict.scope) == set(_own_state(verdict.state))
    return _Verdict(when="this state" if is_own else _tests(verdict.scope), **fields)


def _rule(line: _Rule) -> Rule:
    if not ((line.action or "").strip() or (line.rule == "pause" and line.action is None and line.when)):
        raise MimicError("the rule names no action")
    when, note = _conditions(line.when), one_line(line.note)
    return Rule(DRAFT, line.rule, line.action, when, line.on, note=note, character=line.character)


def teaching_text(file: TeachingFile) -> str:
    """The file's text. Rules and verdicts are in their own order, which matters, and the rest is sorted."""
    return "".join(f"{_json({'type': kind} | msgspec.to_builtins(fields))}\n" for kind, fields in _lines(file))


def _lines(file: TeachingFile) -> Iterator[tuple[str, object]]:
    yield MARK, {"version": VERSION}
    if len(file.parts) > 1:
        yield "parts", {"order": file.parts}
    for about in CHOICE_TYPES:
        topics = [topic for topic in file.choices if topic.about == about]
        # Merges of actions apply in turn, and a learner breaks ties by the order of its derived features.
        for topic in topics if about in ("merged action", "derived") else sorted(topics):
            yield about, _Choice(of=topic.of, value=file.choices[topic])
    yield from (("mute", mute) for mute in sorted(set(file.mutes), key=msgspec.json.encode))
    for rule in file.rules:
        yield "rule", _Rule(rule.kind, rule.action, rule.character, rule.note, _tests(rule.when), rule.on)
    for place, verdict in enumerate(file.verdicts, 1):
        yield "verdict", _verdict_line(verdict)
        if place == file.trained:
            yield "retrained", {}


def _json(value: object) -> str:
    """Strict JSON, with whole numbers as they are typed. Parsers read 1e999 as infinity."""
    if isinstance(value, float):
        return as_text(value + 0.0).replace("inf", "1e999")
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_json(key)}: {_json(its)}" for key, its in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_json, value)) + "]"
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
