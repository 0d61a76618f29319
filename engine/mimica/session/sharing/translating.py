"""Putting another session's verdicts and rules in this one's names, and saying what this one lacks for them."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.companion.naming import Naming, with_actions
from mimica.data.action_shape import PartKind
from mimica.data.actions import NO_KEY, Action
from mimica.data.conditions import OneOf, can_hold
from mimica.data.events import DRAFT, Directive, Rule, Verdict, actions_named, features_tested
from mimica.data.labels import Labels
from mimica.data.schema import Kind
from mimica.data.wording import noun_of, quoted_listing
from mimica.readers.teaching_file import TeachingFile
from mimica.session.drafts import actions_by_given_name
from mimica.teaching.parts import require_sound
from mimica.util.errors import MimicError, suggest

_Directive = TypeVar("_Directive", bound=Directive)


class Translator:
    """Translates from the names of a file to those of a companion."""

    def __init__(self, file: TeachingFile, companion: Companion) -> None:
        ours, recorded = companion.config.mapping, companion.recorded.by_name
        # A session that was made from an export has the new names as its recorded ones.
        columns = set(map(ours.column_of, recorded))
        names = tuple(each for each in file.names.names if each[0] in columns or each[1] not in columns)
        labels = Labels(file.names.action_names, companion.label.columns, companion.layout)
        self._theirs = Naming(replace(file.names, names=names))
        self._ours = Naming(ours, labels.changed_to(ours.action_names, recorded))
        self._default_character = ours.default_character
        self._layout, self._parts = companion.layout, file.parts
        # An action that only verdicts or rules name stands for itself too, whatever has since been given its name.
        taught = set(actions_named(companion.config.directives))
        self._meant = {name: own for name, own in actions_by_given_name(companion).items() if name not in taught}

    def action(self, text: str) -> str:
        """With its cells in this session's order."""
        text, layout, theirs = self._meant.get(text, text), self._layout, self._parts
        if theirs == layout.cell_names or not theirs or not set(theirs) <= set(layout.cell_names):
            return text
        if text == NO_KEY or layout.setting(text) or layout.is_word(text):
            return text
        cells = dict(zip(theirs, Action.parse(text).values, strict=False))
        return layout.text([cells.get(name, "") for name in layout.cell_names])

    def directive(self, given: _Directive) -> _Directive:
        own = replace(self._ours.shown(self._theirs.recorded(given)), id=DRAFT, replaces=None)
        own = replace(with_actions(own, self.action), character=own.character or self._default_character)
        return replace(own, row=None, decision=None, provisional=False) if isinstance(own, Verdict) else own


def mismatch_warnings(taught: Sequence[Directive], companion: Companion, name: str) -> list[str]:
    """Warnings of features and actions that the session lacks. One with no pairs yet gives none."""
    pairs = companion.recorded
    in_states = [feature for each in taught if isinstance(each, Verdict) for feature in each.state]
    if not len(pairs):
        return []
    if in_states and pairs.columns and pairs.by_name.keys().isdisjoint(in_states):
        raise MimicError(
            f"The verdicts in {name} are about other features, such as “{in_states[0]}”, than this session has. "
            "Import them into a session of the same game."
        )
    known = {*pairs.by_name, *(each.name for each in companion.derived_among(features_tested(taught)))}
    warnings = []
    if features := [each for each in features_tested(taught) if each not in known]:
        warnings.append(
            f"This session has no {quoted_listing(features, 'or', most=5)}, which will count as missing, so some "
            "verdicts or rules will reach other states than they did. If it has another name here, rename it and "
            "merge again."
        )
    if actions := [each for each in dict.fromkeys(actions_named(taught)) if not _is_known(each, companion)]:
        warnings.append(
            f"{name} names {quoted_listing(actions, most=5)}, which no pair here has. Check that the action is the "
            "same column."
        )
    slips = dict.fromkeys((noun_of(each), slip) for each in taught for slip in _slips(each, companion))
    return warnings + [f"A {noun} in {name} may not act as it reads. {slip}" for noun, slip in list(slips)[:5]]


def _slips(taught: Directive, companion: Companion) -> Iterator[str]:
    """What would have been refused had it been typed here. A file may have been edited by hand."""
    try:
        for action in taught.actions_named:
            require_sound(action, companion.layout, may_limit=isinstance(taught, Rule) and taught.kind != "always")
    except MimicError as error:
        yield str(error)
    if not can_hold(conditions := taught.condition_lists[0]):
        yield "Its conditions can never all be true. Check their signs and numbers."
    state = taught.state if isinstance(taught, Verdict) else {}
    for each in conditions:
        column = companion.recorded.by_name.get(each.feature)
        if column is None or column.is_number or not (seen := column.feature.values):
            continue
        if isinstance(each, OneOf):
            known = {*seen, state.get(each.feature), *("0", "1") * (column.feature.kind is Kind.BOOLEAN)}
            for value in (value for value in each.values if value not in known):
                yield f"“{each.feature}” is never “{value}”. {suggest(value, seen)}"
        elif not (each.missing or column.feature.kind is Kind.BOOLEAN or each.mask(column).any()):
            yield f"“{each.feature}” is not a number, so test it with “is” or “is_not”."


def _is_known(action: str, companion: Companion) -> bool:
    """Whether some pair has an action's choices and buttons, or the value that it gives to one of the parts."""
    if setting := companion.layout.setting(action):
        return setting.part.kind is not PartKind.CHOICE or setting.value in setting.part.values
    own = companion.for_part("")
    return own.output.action_of(action) in own.recorded.actions
