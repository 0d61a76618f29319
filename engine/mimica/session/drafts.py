"""Checking a requested verdict, rule or mute, and drafting it as a change that can be previewed or applied."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.companion.verdicts import draft_edit, draft_verdict, propose_reach
from mimica.data.action_layout import ActionLayout
from mimica.data.column_names import find_columns
from mimica.data.derived import require_derived
from mimica.data.events import DRAFT, Directive, Mute, Rule, RuleKind, Teaching, Verdict
from mimica.data.labels import recorded_by_name
from mimica.data.pair_table import Mark
from mimica.data.values import action_text
from mimica.data.wording import count, moment, one_line
from mimica.session.sources import Source, source_named
from mimica.teaching.condition_parser import parse_conditions
from mimica.teaching.muting import spans_of
from mimica.teaching.parts import about_parts, outputs_concerned, require_sound, settings_given
from mimica.util.errors import MimicError, Progress, suggest

LONGEST_NOTE = 500
_Directive = TypeVar("_Directive", bound=Directive)
_Draft = TypeVar("_Draft", bound=Teaching)


def for_character(draft: _Draft, character: str | None, whole: CompanionConfig) -> _Draft:
    """A draft as it is stored, where it was made on one character's companion. An edit stays whose it was."""
    fields: dict[str, Any] = {}
    if character and isinstance(draft, Verdict | Rule) and not (draft.character or draft.replaces):
        fields["character"] = character
    if isinstance(draft, Rule) and draft.place is not None and whole.characters:
        later = whole.for_character(character).recorded_rules[draft.place :]
        fields["place"] = whole.recorded_rules.index(later[0]) if later else len(whole.recorded_rules)
    return replace(draft, **fields) if fields else draft


def actions_by_given_name(companion: Companion) -> dict[str, str]:
    """The recorded action that each name which the designer gave stands for."""
    names = companion.config.mapping.action_names
    return recorded_by_name(names, companion.for_part("").recorded.actions) if names else {}


def action_named(action: object, meant: Mapping[str, str]) -> str:
    if (text := action_text(action)) is None:
        raise MimicError(f"{action!r} is not an action. Give its name, such as “Repair”, or its number.")
    return meant.get(text, text)


def verdict(
    companion: Companion,
    kind: Literal["approve", "reject"],
    state: Mapping[str, Any],
    action: object,
    instead: object,
    reach: str,
    where: dict[str, Any],
    progress: Progress,
) -> Verdict:
    meant = actions_by_given_name(companion)
    judged, better = action_named(action, meant), None if instead is None else action_named(instead, meant)
    judged, better = companion.action_meant(judged), better and companion.action_meant(better)
    flat, layout = companion.parse_state(state), companion.layout
    judged, better, within = about_parts(judged, better, lambda: companion.decide_whole(flat).action, layout)
    concerned = outputs_concerned(Verdict(DRAFT, kind, flat, judged, (), better), layout)
    companion = companion.for_part(concerned[0])
    if where["decision"] is None:
        where = where | {"row": companion.row_of(flat) if where["row"] is None else int(where["row"])}
    draft = draft_verdict(companion, kind, flat, judged, better, within=within, **where)
    return _with_reach(draft, reach, companion, progress)


def _with_reach(draft: Verdict, reach: str, companion: Companion, progress: Progress) -> Verdict:
    if reach == "state":
        return draft
    if reach == "proposed":
        return draft.with_reach(propose_reach(companion, draft, progress).reach)
    if not reach.strip():
        raise MimicError("The reach is empty. Give proposed, state, everywhere, or conditions such as “gold < 50”.")
    scope = (
        () if reach == "everywhere" else parse_conditions(reach, companion.described, companion.config.mapping.names)
    )
    if draft.wanted is not None or len(outputs_concerned(draft, companion.layout)) > 1:
        return replace(draft, scope=scope, is_close=False)
    return draft.with_reach(propose_reach(companion, draft, progress).standing_in(scope, (), progress))


def rule(companion: Companion, kind: RuleKind, action: object, when: str) -> Rule:
    if kind not in get_args(RuleKind):
        raise MimicError(f"“{kind}” is no kind of rule. {suggest(kind, get_args(RuleKind))}")
    named = None if action is None else action_named(action, actions_by_given_name(companion))
    named = named and _rule_action(kind, companion.layout.as_written(named), companion.layout)
    setting = companion.layout.setting(named or "")
    described = companion.for_part(setting.part.name if setting else "").described
    conditions = parse_conditions(when, described, companion.config.mapping.names)
    if action is None and not (kind == "pause" and conditions):
        raise MimicError("The rule names no action. Give one" + (", or a condition." if kind == "pause" else "."))
    return Rule(DRAFT, kind, named, conditions)


def _rule_action(kind: RuleKind, text: str, layout: ActionLayout) -> str:
    """A rule's action: one part's setting, or a whole action."""
    require_sound(text, layout, may_limit=kind != "always")
    if len(settings := settings_given(text, layout)) == 1:
        return settings[0].text
    if settings or (kind == "never" and len(layout.output_names) > 1 and not layout.is_word(text)):
        example = layout.parts[0].setting(0 if layout.parts[0].axis else layout.parts[0].values[-1])
        raise MimicError(f"This rule names several parts of the action. Make a rule for each, such as “{example}”.")
    return text


def edited_rule(companion: Companion, number: int, on: bool | None, place: int | None) -> Rule:
    rules = companion.config.rules
    if (earlier := next((each for each in rules if each.id == number), None)) is None:
        raise MimicError(f"There is no rule {number} in force. A rule gets a new id each time that it is changed.")
    place = None if place is None else min(max(int(place), 0), len(rules) - 1)
    return replace(earlier, id=DRAFT, on=earlier.on if on is None else bool(on), replaces=earlier.id, place=place)


def edited(companion: Companion, number: int, reach: str | None, note: str | None, progress: Progress) -> Directive:
    """A verdict or rule with another reach or note. A rule's reach is its conditions."""
    if (earlier := next((each for each in companion.config.directives if each.id == number), None)) is None:
        raise MimicError(f"No verdict or rule {number} is in force. It may have been undone, changed or removed.")
    if reach is None and note is None:
        raise MimicError("There is nothing to change. Give another reach, or a note.")
    earlier = earlier if note is None else noted(earlier, note)
    if isinstance(earlier, Rule):
        if reach is not None:
            when = rule(companion, earlier.kind, earlier.action, "" if reach == "everywhere" else reach).when
            earlier = replace(earlier, when=when)
        return replace(earlier, id=DRAFT, replaces=number, place=None)
    if reach is None:
        return replace(earlier, id=DRAFT, replaces=number)
    companion = companion.for_part(next(iter(outputs_concerned(earlier, companion.layout)), None))
    return _with_reach(draft_edit(companion, earlier), reach, companion, progress)


def tidy_note(note: str) -> str:
    """A note on one line."""
    if len(note := one_line(note)) > LONGEST_NOTE:
        raise MimicError(f"The note has {len(note):,} characters. Shorten it to {LONGEST_NOTE}.")
    if note.encode(errors="ignore").decode() != note:
        raise MimicError("The note holds a broken character. Type it again.")
    return note


def noted(directive: _Directive, note: str) -> _Directive:
    return replace(directive, note=tidy_note(note))


def settings(companion: Companion, given: dict[str, Any]) -> dict[str, Any]:
    """The given settings that differ from the current ones, with names as the session spells them."""
    current, wanted, pairs = companion.settings, companion.settings.changed(given), companion.recorded
    derive = (name if name in current.derive else require_derived(name, pairs.by_name) for name in wanted.derive)
    names = [*pairs.by_name, *(each.name for each in companion.derived_among(wanted.ignore))]
    ignore = find_columns(wanted.ignore, names, "This session") if "ignore" in given else wanted.ignore
    wanted = wanted.changed(
        {"ignore": ignore, "derive": tuple(dict.fromkeys(map(companion.config.mapping.respelled, derive)))}
    )
    if wanted.idle not in (None, current.idle, *(actions := companion.for_part("").recorded.actions)):
        advice = suggest(str(wanted.idle), actions)
        raise MimicError(f"“{wanted.idle}” is not an action in this session. {advice}")
    return {name: getattr(wanted, name) for name in given if getattr(wanted, name) != getattr(current, name)}


def mute(
    companion: Companion, logs: Sequence[Source], rows: Iterable[int], log: str | None, player: str | None
) -> Mute:
    rows = [companion.require_row(int(row)) for row in rows]
    if [bool(rows), log is not None, player is not None].count(True) != 1:
        raise MimicError("Say what to mute: the play at some rows, or one log, or one player.")
    if rows and all(companion.recorded.has_mark(row, Mark.MUTED | Mark.COMPANION) for row in rows):
        raise MimicError(f"The pair at row {rows[0]} teaches nothing as it is: it is muted, or a companion's own act.")
    if rows:
        return mute_stretches(companion, rows)
    if log is not None:
        if not (source := source_named(log, logs)).pairs:
            raise MimicError(f"There is nothing to mute: {log} has no pairs.")
        return source.mute()
    if player not in (known := players(companion)):
        raise MimicError(f"There is no player called “{player}”. {suggest(str(player), filter(None, known))}")
    return mute_player(player)


def mute_stretches(companion: Companion, rows: Sequence[int]) -> Mute:
    pairs = companion.recorded
    starts = np.unique(pairs.stretch_start[rows])
    title = count(len(starts), "stretch", "stretches")
    if len(starts) == 1:
        title = f"{companion.label(pairs.action_at(starts[0]))} at {moment(pairs, int(starts[0]))}"
    muted = companion.rows.all_in_session(np.flatnonzero(np.isin(pairs.stretch_start, starts)))
    return Mute(DRAFT, title, spans_of(muted))


def mute_player(name: str | None) -> Mute:
    return Mute(DRAFT, "the unnamed player" if name is None else f"the player {name}", players=(name,))


def players(companion: Companion) -> list[str | None]:
    pairs = companion.recorded
    codes = np.unique(pairs.agent.data[~pairs.marked(Mark.COMPANION)]).tolist()
    return [pairs.agent.feature.values[code] if code >= 0 else None for code in codes]
