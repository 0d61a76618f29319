"""What a session holds, for people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from mimica.companion.companion import Companion
from mimica.data.action_kinds import counts_in_ranges, unread_numbers
from mimica.data.action_layout import Part
from mimica.data.action_ranges import RANGES_NOTE, ranges_note
from mimica.data.actions import NO_ACTION
from mimica.data.events import LogImported, SkippedLine
from mimica.data.pair_table import Mark
from mimica.data.schema import Feature
from mimica.data.wording import count, punctuated, quoted_listing
from mimica.readers.merge_choices import LikelyMerge
from mimica.readers.non_inputs import Suspect
from mimica.readers.non_inputs.bookkeeping import RISING
from mimica.readers.suspects import CONSTANT, ignored_note, suspects, warnings_of
from mimica.readers.table import ASSUMED
from mimica.session import default_ignores
from mimica.session.history import History
from mimica.session.importing.sources import LEFT_OUT

HOW_TO_RESTORE = "Undo, or choosing the earlier action columns and ranges, brings them back."
MIN_PAIRS_TO_WARN = 30
"""Every game begins with only one action, so that is not warned of before this many pairs."""


@dataclass(frozen=True)
class Summary:
    """A session's counts, features, skipped lines and warnings."""

    pairs: int
    reinforcement_pairs: int
    features: tuple[Feature, ...]
    ignored: tuple[str, ...]
    actions: dict[str, int]
    """How many pairs have each action, with an axis in its ranges."""
    skipped: tuple[tuple[str, SkippedLine], ...]
    """The skipped lines, each with the name of its log or game."""
    warnings: tuple[str, ...]
    decisions: int = 0
    logs: dict[str, int] = field(default_factory=dict)
    """How many pairs came from each log."""
    suspects: Sequence[Suspect] = ()
    """The features in use that may be no input, less those that never change or that the designer brought back."""
    ignored_by_default: Sequence[Suspect] = ()
    informational_warnings: Sequence[str] = ()
    """The `warnings` that call for nothing: of columns that are ignored by default, brought back or constant."""
    unlisted: int = 0
    """How many more lines a host refused than `skipped` lists."""
    parts: tuple[Part, ...] = ()
    characters: dict[str, int] = field(default_factory=dict)
    """As `History.characters`."""
    likely_merges: Sequence[LikelyMerge] = ()

    @property
    def skipped_count(self) -> int:
        """How many lines gave no pair, whether they are listed or not."""
        return sum(entry.lines for _, entry in self.skipped) + self.unlisted

    @staticmethod
    def of(
        companion: Companion,
        history: History,
        suspected: Sequence[Suspect] | None = None,
        merges: Sequence[LikelyMerge] = (),
    ) -> "Summary":
        pairs, ignored, imports = companion.whole, companion.settings.ignore, history.imports
        outgrown = {imported.grew_from for imported in imports}
        current = [imported for imported in imports if imported.sha256 not in outgrown]
        warnings = _still_true(_warnings_of_imports(current, history), companion)
        actions, features = counts_in_ranges(pairs, companion.layout), pairs.without(ignored).features
        suspected = suspects_in(companion, history) if suspected is None else suspected
        brought_back = _brought_back(suspected, companion, history)
        constant = [each for each in suspected if each.reason == CONSTANT and each not in brought_back]
        suspected = [each for each in suspected if each not in (*brought_back, *constant)]
        notes = list(warnings_of([*constant, *brought_back]))
        mapping = companion.config.mapping
        for verb, flags in (("ends", mapping.ends), ("starts", mapping.starts)):
            names = quoted_listing(map(mapping.name_of, flags), "or")
            notes += [f"An episode {verb} where {names} is true. To change that, use --episode."] * bool(flags)
        pending = [] if ignored == history.change_log.config().settings.ignore else default_ignores.pending(history)
        if by_default := default_ignores.ignored_by_default(history.change_log, companion.config, pending):
            notes.append(ignored_note(by_default))
        warnings += [*warnings_of(suspected), *notes, *(each.warning for each in merges)]
        if companion.config.set_aside:
            warnings.insert(0, f"{set_aside_words(len(companion.config.set_aside))} {HOW_TO_RESTORE}")
        if companion.config.mapping.action and (blank := actions.get(NO_ACTION)):
            warnings.append(f"Shown but not learned from: {count(blank, 'pair')} with no action in the chosen columns.")
        warnings += _unread_number_warnings(companion, history)
        if len(actions) == 1 and (imports or len(pairs) >= MIN_PAIRS_TO_WARN):
            warnings.append(
                f"There is only one action, “{next(iter(actions))}”, so the companion will always choose it. "
                "Record more varied play, or check which column is the action."
            )
        if len(pairs) and not features:
            warnings.append("There are no features to learn from, so the companion will do the commonest action.")
        # Counted in the recording, so as to leave out the designer's own mutes, which need no warning.
        for mark, why in ((Mark.COMPANION, "a companion's own acts"), (Mark.MUTED, "from discarded episodes")):
            marked, own = companion.session_pairs.marked(mark), companion.rows.rows
            if n := int((marked if own is None else marked[own]).sum()):
                warnings.append(f"Shown but not learned from: {count(n, 'pair')}, {why}.")
        skipped = [(imported.name, line) for imported in current for line in imported.skipped]
        for each in history.refused:
            if each.kept:
                where = each.source + f", line {each.line}" * bool(each.line)
                warnings.append(f"{where}: {punctuated(each.message)}")
            else:
                skipped.append((each.source, SkippedLine(each.line, each.message)))
        logs = Counter[str]()
        for span in history.imported_spans():
            logs[span.name] += span.end - span.first
        return Summary(
            pairs=len(pairs),
            reinforcement_pairs=len(companion.config.reinforcing),
            features=features,
            ignored=ignored,
            actions=actions,
            skipped=tuple(skipped),
            warnings=tuple(warnings),
            decisions=len(history.decisions),
            logs=dict(logs),
            suspects=suspected,
            ignored_by_default=by_default,
            informational_warnings=notes,
            unlisted=history.unlisted.total(),
            parts=companion.layout.parts,
            characters=history.characters(companion.config.mapping),
            likely_merges=merges,
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "pairs": self.pairs,
            "features": [{"name": feature.name, "kind": feature.kind.value} for feature in self.features],
            "ignored": list(self.ignored),
            "ignored_by_default": {each.column: each.reason for each in self.ignored_by_default},
            "actions": self.actions,
            "parts": [{"name": part.title, "kind": part.kind.value} for part in self.parts],
            "skipped": [
                {"line": entry.line, "reason": entry.reason} | ({"log": name} if len(self.logs) > 1 else {})
                for name, entry in self.skipped
            ],
            "skipped_count": self.skipped_count,
            "logs": self.logs,
            "warnings": list(self.warnings),
        } | ({"characters": {name: n for name, n in self.characters.items() if name}} if self.characters else {})


def set_aside_words(taught: int, verb: str = "") -> str:
    verb = verb or ("is" if taught == 1 else "are")
    return f"{taught:,} of your verdicts and rules {verb} set aside, since the actions are no longer the same."


def _unread_number_warnings(companion: Companion, history: History) -> Iterator[str]:
    for part, rows, text in unread_numbers(companion.whole, companion.layout):
        row = companion.rows.in_session(int(rows[0]))
        log = next((f", from {span.name}" for span in history.imported_spans() if span.first <= row < span.end), "")
        yield (
            f"“{part.title}” is not learned from {count(len(rows), 'pair')} where it is not a number, such as "
            f"“{text[:40]}” in pair {row:,}{log}. Write its numbers as 0.5 or -0.5."
        )


def _warnings_of_imports(imports: Sequence[LogImported], history: History) -> list[str]:
    """The imports' warnings, less any that a log was left out if it came in later, or is unlike a removed one."""
    warnings: list[str] = []
    for imported in imports:
        warnings = [each for each in warnings if not each.startswith(f"{imported.name} {LEFT_OUT}")]
        is_stale = history.change_log.came_beside_removed
        warnings += (each for each in imported.warnings if not ("earlier pairs" in each and is_stale(imported)))
    return warnings


def _still_true(warnings: Sequence[str], companion: Companion) -> list[str]:
    """The warnings given at import that still apply. The columns may have been chosen otherwise since."""
    mapping = companion.config.mapping
    dealt_with = (*map(mapping.column_of, companion.settings.ignore), *dict(mapping.kinds))
    stale = [f"“{name}” {verb}" for name in dealt_with for verb in ("holds", "was read")]
    stale += (RANGES_NOTE, ASSUMED) if mapping.action else ()
    kept = [warning for warning in dict.fromkeys(warnings) if not warning.startswith(tuple(stale))]
    return [*kept, ranges_note(mapping.cuts)] if mapping.cuts else kept


def _brought_back(suspected: Sequence[Suspect], companion: Companion, history: History) -> list[Suspect]:
    by_column = {companion.config.mapping.column_of(each.column): each for each in suspected}
    chosen = default_ignores.chosen_columns(history.change_log, by_column) if suspected else set()
    return [each for column, each in by_column.items() if column in chosen]


def suspects_in(companion: Companion, history: History) -> list[Suspect]:
    """The features that may be no input. Constant and rising ones count only in logs, as many start so in live play."""
    learned, pairs = companion.trained_count, companion.whole
    pairs = pairs if learned == len(pairs) else pairs.take(slice(learned))
    keys = default_ignores.action_keys(history.recording)
    found = suspects(pairs, companion.settings.ignore, keys, companion.config.mapping.names)
    return [each for each in found if history.imports or each.reason not in (CONSTANT, RISING)]
