"""Putting another session's verdicts and rules in this one's names, and saying what this one lacks for them."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.companion.naming import Naming, with_actions
from mimica.data.actions import NO_KEY, Action
from mimica.data.events import DRAFT, Directive, Verdict, actions_named, features_tested
from mimica.data.labels import Labels
from mimica.data.wording import quoted_listing
from mimica.readers.teaching_file import TeachingFile
from mimica.session.drafts import actions_by_given_name
from mimica.util.errors import MimicError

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
        self._meant, self._layout, self._parts = actions_by_given_name(companion), companion.layout, file.parts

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
    return warnings


def _is_known(action: str, companion: Companion) -> bool:
    """Whether some pair has an action's choices and buttons, or it sets one of the action's parts."""
    own = companion.for_part("")
    return bool(companion.layout.setting(action)) or own.output.action_of(action) in own.recorded.actions
