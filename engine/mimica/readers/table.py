"""A file that has been parsed, and the log it becomes once its action is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mimica.core.cases import Cases
from mimica.core.errors import MimicError, suggest
from mimica.core.events import Skipped
from mimica.core.play import Scene
from mimica.core.schema import Column, Feature, Ints, Kind
from mimica.core.values import MAX_ACTIONS, MAX_FEATURES
from mimica.core.wording import count, listing

BLOCK = 8192
"""Rows parsed between two looks at Cancel."""

CUT_OFF = "the file ends in the middle of it"


@dataclass(frozen=True, eq=False)
class Log:
    name: str
    data: bytes
    cases: Cases
    """With the ignored features still in, so that they can be brought back."""
    lines: Ints
    action: tuple[str, ...]
    ignore: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    scenes: Sequence[tuple[int, Scene]] = ()
    """Each with its line."""


@dataclass(eq=False)
class Table:
    cases: Cases
    """Every column as a feature. The action is missing unless the format has a place for it."""
    lines: Ints
    written: Callable[[Column], Column] = Column.coded
    """Gives a column's cells as they were written, for when it is the action."""
    has_own_action: bool = False
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    column_warnings: dict[str, str] = field(default_factory=dict)
    """These apply only while the column is a feature in use."""
    ambiguous: dict[str, str] = field(default_factory=dict)
    """Columns that cannot be features, and why."""
    scenes: list[tuple[int, Scene]] = field(default_factory=list)
    action_columns: tuple[str, ...] = ()
    """Those that the format itself says are the action."""
    sampled_runs: Sequence[int] = ()
    """If it is a sample, the row where each unbroken run of rows begins."""
    name: str = ""
    data: bytes = b""

    @property
    def names(self) -> list[str]:
        return list(self.cases.by_name)

    @property
    def action_is_named(self) -> bool:
        return self.has_own_action or any(_folded(name) == "action" for name in self.names)

    def to_log(self, action: Sequence[str] = (), ignore: Sequence[str] = ()) -> Log:
        self._require(len(self.lines))
        ignored = find_columns(ignore, self.names, self.name)
        warnings = list(self.warnings)
        chosen: tuple[str, ...]
        if self.has_own_action and [_folded(name) for name in action] in ([], ["action"]):
            chosen, column = (), self.cases.action
        else:
            if len(self.names) < 2 and not self.has_own_action:
                raise MimicError(
                    f"{self.name} has no columns that Mimic can tell apart. A table needs features and an action, "
                    "separated by commas, semicolons, tabs or spaces."
                )
            chosen = find_columns(action, self.names, self.name) or self._assumed_action(ignored, warnings)
            if both := [name for name in chosen if name in ignored]:
                raise MimicError(f"“{both[0]}” cannot be both the action and ignored. Leave it out of one.")
            column = _joined([self.written(self.cases.by_name[name]) for name in chosen])
        acted = ~column.missing()
        skipped = self.skipped + [Skipped(line, "it has no action") for line in self.lines[~acted].tolist()]
        self._require(acted.sum(), skipped)
        cases = replace(self.cases.without(chosen), action=column.trimmed())
        cases = cases if acted.all() else cases.take(acted)
        if len(cases.actions) > MAX_ACTIONS:
            raise MimicError(
                f"“{column.name}” in {self.name} has {len(cases.actions):,} different values, and the limit "
                f"is {MAX_ACTIONS:,} actions. It looks like a measurement: name another column as the action."
            )
        warnings += self.check([name for name in cases.by_name if name not in ignored])
        return Log(
            self.name,
            self.data,
            cases,
            self.lines[acted],
            chosen or ("action",),
            ignored,
            tuple(sorted(skipped, key=lambda entry: entry.line)),
            tuple(warnings),
            self.scenes,
        )

    def to_states(self, features: Sequence[Feature]) -> tuple[Cases, list[str]]:
        """Every row's state under the given features' names, with warnings. No action is read.

        A category keeps its cells as written, even if here they all look like numbers.
        """
        self._require(len(self.lines))
        categories = {f.name for f in features if f.kind is Kind.CATEGORY}
        names = [f.name for f in features]
        by_folded = {_folded(name): column for name, column in self.cases.by_name.items()}
        found = {name: self.cases.by_name.get(name, by_folded.get(_folded(name))) for name in names}
        present = {name: column for name, column in found.items() if column is not None}
        absent = [name for name in names if name not in present]
        if features and not present:
            raise MimicError(
                f"{self.name} has none of the features that were learned from ({listing(absent, most=5)}). "
                "Use a log of the same game."
            )
        warnings = self.check([column.name for name, column in present.items() if name not in categories])
        present |= {name: self.written(present[name]) for name in categories & present.keys()}
        if absent:
            warnings.append(f"{self.name} has no {listing(absent, 'or', most=5)}, which will count as missing.")
        renamed = [Column(replace(c.feature, name=name), c.data) for name, c in present.items()]
        others = [column for column in self.cases.columns if column.name not in present]
        return Cases.of(renamed + others, no_action(len(self.lines))), warnings

    def check(self, features: Sequence[str]) -> list[str]:
        """Refuse columns that cannot be features, and give the warnings about the rest."""
        if len(features) > MAX_FEATURES:
            raise MimicError(
                f"{self.name} has {len(features):,} features, and the limit is {MAX_FEATURES:,}. Ignore some."
            )
        for name in features:
            if name in self.ambiguous:
                raise MimicError(f"{self.name}, {self.ambiguous[name]}")
        return [self.column_warnings[name] for name in features if name in self.column_warnings]

    def _assumed_action(self, ignored: Sequence[str], warnings: list[str]) -> tuple[str, ...]:
        if named := [name for name in self.names if _folded(name) == "action"]:
            return (named[0],)
        if not (kept := [name for name in self.names if name not in ignored]):
            raise MimicError(f"Every column of {self.name} is ignored, so none is left to be the action.")
        warnings.append(
            f"No column is named “action”, so the last one, “{kept[-1]}”, was taken as the action. "
            "If that is wrong, name the right one with --action."
        )
        return (kept[-1],)

    def _require(self, rows: int, skipped: Sequence[Skipped] = ()) -> None:
        if rows:
            return
        if not (skipped := skipped or self.skipped):
            raise MimicError(f"{self.name} is empty of pairs: it has no rows of play. Record some first.")
        first = min(skipped, key=lambda entry: entry.line)
        raise MimicError(
            f"{self.name} holds no pairs: {count(len(skipped), 'line')} could not be used. "
            f"Line {first.line}: {first.reason}. Mend the file, or open another log."
        )


def no_action(length: int) -> Column:
    return Column.empty(Feature("action", Kind.CATEGORY), length)


def find_columns(wanted: Sequence[str], names: Sequence[str], source: str) -> tuple[str, ...]:
    """The columns meant by names in any letter case, by numbers from 1, or by a nested feature's stem."""
    found: list[str] = []
    for entry in wanted:
        folded = _folded(entry)
        matches = (
            [name for name in names if name == entry]
            or [name for name in names if _folded(name) == folded][:1]
            or [name for name in names if name == f"column {folded}"]
            or [name for name in names if _folded(name).startswith(folded + ".")]
            or (
                [names[int(folded) - 1]]
                if folded.isdecimal() and len(folded) < 9 and 0 < int(folded) <= len(names)
                else []
            )
        )
        if not matches:
            raise MimicError(f"{source} has no column called “{entry}”. {suggest(entry, names)}")
        found += matches
    return tuple(dict.fromkeys(found))


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _joined(parts: Sequence[Column]) -> Column:
    feature = Feature("|".join(part.name for part in parts), Kind.CATEGORY)
    if len(parts) == 1:
        return Column(replace(feature, values=parts[0].feature.values), parts[0].data)
    combinations, codes = np.unique(np.stack([part.data for part in parts], axis=1), axis=0, return_inverse=True)
    texts = [
        "|".join(part.feature.values[code] if code >= 0 else "" for part, code in zip(parts, row, strict=True))
        if max(row) >= 0
        else None
        for row in combinations.tolist()
    ]
    return Column(feature, codes.ravel().astype(np.int32)).recoded(feature, texts)


def stray_warning(column: Column, strays: Sequence[int], lines: Ints) -> str:
    """About the text that was found among a column's numbers."""
    rows = np.flatnonzero(np.isin(column.data, strays))
    more = f", as did {count(len(rows) - 1, 'other cell')}" if len(rows) > 1 else ""
    return (
        f"“{column.name}” holds numbers, but line {lines[rows[0]]} has “{column.value(rows[0])}”. "
        f"That counted as missing{more}. Put a number there to use it."
    )
