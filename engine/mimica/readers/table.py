"""A file that has been parsed, and the log it becomes once its action is known."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mimica.data.action_columns import fill_missing, infer_kind, join_action, no_action, split_action
from mimica.data.action_forms import with_assumed_forms, with_columns_shape
from mimica.data.action_kinds import OFTEN_BLANK, require_few_actions
from mimica.data.action_ranges import MAX_DISCRETE_FRACTIONS, bin_into_ranges, cuts_among, cuts_for, ranges_note
from mimica.data.action_shape import NO_SHAPE, ActionShape, PartKind, is_word
from mimica.data.actions import NO_KEY, ActionSchema, max_part_count
from mimica.data.characters import MAX_CHARACTERS
from mimica.data.column_mapping import ColumnMapping, Cuts
from mimica.data.column_names import find_columns, folded, uncommented
from mimica.data.episode_flags import ends_and_starts, evident_flags, with_episodes
from mimica.data.events import SkippedLine
from mimica.data.inference import BLANKS
from mimica.data.pair_table import Mark, PairTable
from mimica.data.play_events import Outcome, Scene
from mimica.data.schema import Column, Feature, Ints, Kind, Mask
from mimica.data.values import MAX_FEATURES
from mimica.data.wording import count, listing
from mimica.readers.limits import limit_columns
from mimica.readers.list_columns import as_one_action, is_whole_list, stem_of, with_its_list
from mimica.readers.packed_text import key_order_warnings, packed_action_warnings
from mimica.util.errors import MimicError

BLOCK = 8192
"""How many rows are parsed between two checks for a cancellation or a limit."""

MIN_BLANKS = 3

ASSUMED = "No column is named “action”"
CUT_OFF = "the file ends in the middle of it"


@dataclass(frozen=True, eq=False)
class Log:
    name: str
    data: bytes
    sha256: str
    pairs: PairTable
    """With the ignored features still in, so that they can be brought back."""
    lines: Ints
    action: tuple[str, ...]
    ignore: tuple[str, ...]
    skipped: tuple[SkippedLine, ...]
    warnings: tuple[str, ...]
    scenes: Sequence[tuple[int, Scene]] = ()
    """Each scene with its line number."""
    cuts: Cuts = ()
    is_sample: bool = False
    outcomes: Sequence[tuple[int, Outcome]] = ()
    """Each result in play with its line number. A sample has none, since its episodes are not whole."""
    character_column: str | None = None
    """The column that by its name says whose each pair is."""
    sensors: tuple[str, ...] = ()
    folder: str | None = None


@dataclass(eq=False)
class Table:
    pairs: PairTable
    """Every column as a feature. The action is missing unless the format has a place for it."""
    lines: Ints
    written: Callable[[Column], Column] = Column.spelled
    """Gives a column's cells as they were written, for when it is the action."""
    has_own_action: bool = False
    action_is_final: bool = False
    """An export said that its actions are names, so their numbers are no axes."""
    skipped: list[SkippedLine] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    column_warnings: dict[str, str] = field(default_factory=dict)
    """Warnings by column, which apply only while it is a feature in use."""
    ambiguous: dict[str, str] = field(default_factory=dict)
    """Columns that cannot be features, and why."""
    scenes: list[tuple[int, Scene]] = field(default_factory=list)
    outcomes: list[tuple[int, Outcome]] = field(default_factory=list)
    action_columns: tuple[str, ...] = ()
    """The columns that the format itself says are the action."""
    unused: tuple[str, ...] = ()
    """The columns that the format itself says are no features. They start out ignored."""
    likely_action: tuple[str, ...] = ()
    """Where no column is named as the action, the one to take in place of the last."""
    shapes: dict[str, ActionShape] = field(default_factory=dict)
    """For a column that came as lists or objects: its shape as an action."""
    beside: tuple[str, ...] = ()
    """The keys beside a JSON log's states that are no columns yet. See `with_keys`."""
    read_keys: Callable[[Sequence[str], Ints], Iterable[tuple[Column, ActionShape]]] = lambda keys, lines: ()
    sensors: tuple[str, ...] = ()
    """As in `LogImported`."""
    sensor_names: dict[str, str] = field(default_factory=dict)
    """What a recording calls its numbered observations. A new session shows them under these names."""
    sampled_runs: Sequence[int] = ()
    """If it is a sample, the row where each unbroken run of rows begins."""
    name: str = ""
    data: bytes = b""
    modified: float | None = None
    """When its file was last written."""
    folder: str | None = None
    names_features: bool = False
    """The file says which columns are the state, so one called "character" is a feature like any other."""

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def names(self) -> list[str]:
        return list(self.pairs.by_name)

    @property
    def action_is_named(self) -> bool:
        return self.has_own_action or bool(self.action_columns) or any(folded(name) == "action" for name in self.names)

    def find(self, wanted: Sequence[str]) -> tuple[str, ...]:
        return ("action",) if self._is_own_action(wanted) else self._find_columns(wanted)

    def _find_columns(self, wanted: Sequence[str]) -> tuple[str, ...]:
        meant = (_named_or_within(entry, self.sensor_names) or [entry] for entry in wanted)
        return find_columns([name for names in meant for name in names], self.names, self.name)

    def columns_of(self, headings: Sequence[str]) -> tuple[str, ...]:
        """The columns that were made from those under these headings: a vector's are its components."""
        stems = tuple(f"{heading}." for heading in headings if heading not in self.pairs.by_name)
        return tuple(name for name in self.names if name in headings or name.startswith(stems))

    def with_keys(self, wanted: Iterable[str]) -> "Table":
        """The table with those of the keys beside its states that are wanted, as columns that start out ignored."""
        names = set(map(folded, wanted))
        if not (keys := [key for key in self.beside if folded(key) in names and key not in self.pairs.by_name]):
            return self
        read = list(self.read_keys(keys, self.lines))
        return replace(
            self,
            pairs=replace(self.pairs, columns=(*self.pairs.columns, *(column for column, _ in read))),
            unused=(*self.unused, *(column.name for column, _ in read)),
            shapes=self.shapes | {column.name: shape for column, shape in read if shape.is_nested},
        )

    def by_stem(self, action: Sequence[str]) -> tuple[str, ...]:
        """The action's columns, or if they are a whole list, its name: the next log's may be longer or shorter."""
        columns = [self.pairs.by_name[name] for name in self.names if name in action]
        is_list = len(columns) == len(action) and is_whole_list(columns, self.names)
        return (stem_of(action[0]),) if is_list else tuple(action)

    def _with_list(self, items: Sequence[Column]) -> "Table":
        """The table with one column in place of those that were made from a list."""
        whole, shape = as_one_action(items)
        others = (column for column in self.pairs.columns if column not in items[1:])
        return replace(
            self,
            pairs=replace(self.pairs, columns=tuple(whole if column is items[0] else column for column in others)),
            written=lambda column: column if column is whole else self.written(column),
            action_columns=(whole.name,) if items[0].name in self.action_columns else self.action_columns,
            shapes=self.shapes | {whole.name: shape},
        )

    def _is_own_action(self, wanted: Sequence[str]) -> bool:
        """Whether the names mean the format's own action, which in an export also goes by its source columns."""
        return self.has_own_action and folded(ActionSchema(tuple(wanted)).column_name) in (
            "action",
            folded(self.pairs.action.name),
        )

    def has_columns(self, wanted: Sequence[str]) -> bool:
        try:
            return bool(self.find(wanted))
        except MimicError:
            return False

    def to_log(self, action: Sequence[str] = (), ignore: Sequence[str] = (), ranges: int | Cuts | None = None) -> Log:
        """Splits the table into states and actions.

        `ranges` is how many to put a measurement in, or the very cuts that an earlier log was given. With none it is
        an axis, and with 0 each of its numbers is an action.
        """
        self._require_rows(len(self.lines))
        if (wider := self.with_keys(action)) is not self:
            return wider.to_log(action, ignore, ranges)
        ignored, warnings = self._find_columns(ignore), list(self.warnings)
        chosen, written, measured = self._action_parts(action, ignored, warnings, splits_own=bool(ranges))
        # A session that began with a list's items as separate parts names them, and keeps them so.
        if chosen and set(chosen).isdisjoint(action) and is_whole_list(measured, self.names):
            return self._with_list(measured).to_log(action, ignore, ranges)
        is_final = self.action_is_final and not chosen
        ranges = 0 if is_final and not ranges else () if ranges is None else ranges
        cuts = cuts_among(ranges, measured) if isinstance(ranges, tuple) else cuts_for(measured, ranges)
        # The numbers themselves are kept, though not learned from, so that the ranges can be changed.
        kept = [column for column in measured if column.name in dict(cuts) and (column.is_number or not is_final)]
        ranged = {c.name: fill_missing(bin_into_ranges(c, dict(cuts)[c.name]), _words(written(c))) for c in kept}
        column = (
            join_action([ranged.get(c.name) or _as_part(c, written(c), is_axis=ranges != 0) for c in measured])
            if chosen or kept
            else self.pairs.action
        )
        column = _with_no_key(column) if len(chosen) == 1 and not measured[0].is_number else column
        unused = (name for name in self.unused if name not in (*chosen, *ignored))
        acted, ignored = ~column.missing(), (*ignored, *unused, *ranged)
        skipped = self.skipped + [SkippedLine(line, "it has no action") for line in self.lines[~acted].tolist()]
        self._require_rows(acted.sum(), skipped)
        features = (*self.pairs.without([*chosen, *ranged]).columns, *kept)
        pairs, lines = replace(self.pairs, columns=features, action=column.trimmed()), self.lines[acted]
        shape = self._shape(pairs.action, chosen, has_axes=ranges != 0 and not kept)
        pairs = with_columns_shape(pairs, shape) if chosen else with_assumed_forms(replace(pairs, shape=shape))
        pairs = pairs if acted.all() else _with_ends_in(pairs, ~acted).take(acted)
        require_few_actions(pairs, ColumnMapping(), self.name, has_columns=bool(chosen))
        if len(self.sampled_runs):
            pairs, whole = _trim_to_whole_stretches(
                pairs, np.searchsorted(self.sampled_runs, np.flatnonzero(acted), "right")
            )
            pairs, lines = pairs.take(whole), lines[whole]
        warnings += [ranges_note(cuts)] if kept else []
        warnings += packed_action_warnings(pairs.action) + key_order_warnings(pairs)
        warnings += self.check([name for name in pairs.by_name if name not in ignored])
        skipped.sort(key=lambda entry: entry.line)
        named = chosen or ("action",)
        outcomes, unacted = [] if len(self.sampled_runs) else self.outcomes, np.flatnonzero(~acted)
        return Log(
            self.name,
            self.data,
            self.sha256,
            pairs,
            lines,
            named,
            ignored,
            tuple(skipped),
            tuple(warnings),
            self.scenes,
            cuts,
            bool(len(self.sampled_runs)),
            [(line, each.with_rows(lambda row: row - int(unacted.searchsorted(row)))) for line, each in outcomes],
            self.character_column([*chosen, *ignored]),
            sensors=self.sensors,
            folder=self.folder,
        )

    def character_column(self, taken: Sequence[str] = ()) -> str | None:
        """The column called "character", unless it is `taken` for something else or has too many values."""
        named = (c for c in self.pairs.columns if folded(c.name) == "character" and c.name not in taken)
        if self.names_features or self.pairs.character or (column := next(named, None)) is None:
            return None
        return column.name if 0 < len(column.coded().seen) <= MAX_CHARACTERS else None

    def _shape(self, action: Column, chosen: Sequence[str], has_axes: bool) -> ActionShape:
        """The shape of its own actions, or of the columns that make them. Without `has_axes`, each part is a choice."""
        shape, names = NO_SHAPE if chosen else self.pairs.shape, ActionSchema.parse(action.name).names
        shape = self.shapes.get(chosen[0], shape) if len(chosen) == 1 else shape
        if not shape.fields and not all(is_word(text) or text == NO_KEY for text in action.feature.values):
            shape = ActionShape.of_columns(names)
        if has_axes:
            return shape
        numbers = (infer_kind(part).is_number and len(part.feature.values) > 2 for part in split_action(action))
        measured = (
            field.name or action.name for field, is_number in zip(shape.fields, numbers, strict=False) if is_number
        )
        return shape.declaring(tuple((name, PartKind.CHOICE) for name in measured))

    def action_parts(self, action: Sequence[str] = (), ignore: Sequence[str] = ()) -> list[Column]:
        """The columns that `to_log` would make the action of, in their own kinds."""
        return self._action_parts(action, self._find_columns(ignore), [])[2]

    def _action_parts(
        self, action: Sequence[str], ignored: Sequence[str], warnings: list[str], splits_own: bool = True
    ) -> tuple[tuple[str, ...], Callable[[Column], Column], list[Column]]:
        """The columns that were chosen, what gives a part as it was written, and the parts in their own kinds.

        Without `splits_own`, the format's own action has no parts listed, since only ranges need them.
        """
        if self._is_own_action(action or ["action"]):
            limit_columns(self.name, max_part_count(self.pairs.actions) - 1)
            parts = {part.name: part for part in split_action(self.pairs.action)} if splits_own else {}
            return (), lambda part: parts[part.name], list(map(infer_kind, parts.values()))
        if len(self.names) < 2 and not self.has_own_action:
            raise MimicError(
                f"{self.name} has no columns that Mimic can tell apart. A table needs features and an action, "
                "separated by commas, semicolons, tabs or spaces. If the states and the actions are in two files, "
                "open both together."
            )
        chosen = self._find_columns(action) or self._assumed_action(ignored, warnings)
        if both := [name for name in chosen if name in ignored]:
            raise MimicError(f"“{both[0]}” cannot be both the action and ignored. Leave it out of one.")
        return chosen, self.written, [self.pairs.by_name[name] for name in chosen]

    def to_states(self, features: Sequence[Feature]) -> tuple[PairTable, list[str]]:
        """Every row's state under the given features' names, with warnings. No action is read.

        A category keeps its cells as written, even if here they all look like numbers.
        """
        self._require_rows(len(self.lines))
        categories = {f.name for f in features if f.kind is Kind.CATEGORY}
        names = [f.name for f in features]
        by_folded = {folded(uncommented(name)): column for name, column in self.pairs.by_name.items()}
        found = {name: self.pairs.by_name.get(name, by_folded.get(folded(uncommented(name)))) for name in names}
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
        renamed = [column.renamed(name) for name, column in present.items()]
        others = [column for column in self.pairs.columns if column.name not in present]
        return replace(self.pairs, columns=(*renamed, *others), action=no_action(len(self.lines))), warnings

    def check(self, features: Sequence[str]) -> list[str]:
        """Refuse columns that cannot be features, and give the warnings about the rest."""
        if len(features) > MAX_FEATURES:
            raise MimicError(
                f"{self.name} has {len(features):,} features, and the limit is {MAX_FEATURES:,}. "
                "Leave the rest out with --ignore."
            )
        for name in features:
            if name in self.ambiguous:
                raise MimicError(f"{self.name}, {self.ambiguous[name]}")
        return [self.column_warnings[name] for name in features if name in self.column_warnings]

    def _assumed_action(self, ignored: Sequence[str], warnings: list[str]) -> tuple[str, ...]:
        if own := tuple(name for name in self.action_columns if name not in ignored):
            return own
        if named := [name for name in self.names if folded(name) == "action"]:
            return (named[0],)
        names = [*(name for name in self.names if name not in self.unused), *self.likely_action]
        if not (kept := [name for name in names if name not in ignored]):
            raise MimicError(f"Every column of {self.name} is ignored, so none is left to be the action.")
        looks_ahead = " Its name says that it is about the next row." * kept[-1].casefold().startswith("next")
        last = with_its_list(kept[-1], dict.fromkeys(kept))
        called = kept[-1] if len(last) == 1 else stem_of(kept[-1])
        which = "likeliest" if kept[-1] in self.likely_action else "last"
        warnings.append(
            f"{ASSUMED}, so the {which} one, “{called}”, was taken as the action.{looks_ahead} "
            "If that is wrong, name the right one with --action."
        )
        return last

    def _require_rows(self, rows: int, skipped: Sequence[SkippedLine] = ()) -> None:
        if rows:
            return
        if not (skipped := skipped or self.skipped):
            raise MimicError(f"{self.name} is empty of pairs: it has no rows of play. Record some first.")
        first = min(skipped, key=lambda entry: entry.line)
        raise MimicError(
            f"{self.name} holds no pairs: {count(len(skipped), 'line')} could not be used. "
            f"Line {first.line}: {first.reason}. Mend the file, or open another log."
        )


def _named_or_within(wanted: str, names: dict[str, str]) -> list[str]:
    """The columns that have this name, or a name with this stem."""
    return [column for column, name in names.items() if f"{folded(name)}.".startswith(f"{folded(wanted)}.")]


def _with_ends_in(pairs: PairTable, dropped: Mask) -> PairTable:
    """Keep the ends of episodes that are flagged in rows about to be dropped: a last state often has no action."""
    ends, marks = ends_and_starts(evident_flags(pairs), pairs)[0], pairs.marks.copy()
    starts = with_episodes(pairs, pairs.by_name, ends).marked(Mark.STARTS_EPISODE)
    marks[starts & dropped[pairs.previous] & (pairs.previous >= 0)] |= Mark.STARTS_EPISODE.value
    return replace(pairs, marks=marks)


def _as_part(column: Column, written: Column, is_axis: bool) -> Column:
    """A column as a part of the action: as written, but with a measurement's decimal commas made points."""
    has_commas = is_axis and column.is_number and any("," in text for text in written.feature.values)
    return column.spelled() if has_commas and len(written.feature.values) > MAX_DISCRETE_FRACTIONS else written


def _with_no_key(keys: Column) -> Column:
    """Read the blanks of a column of keys as no key, if it is often blank."""
    blanks = int(keys.missing().sum())
    if not keys.feature.values or blanks < max(MIN_BLANKS, OFTEN_BLANK * len(keys)):
        return keys
    return keys.overwritten([(np.flatnonzero(keys.missing()), NO_KEY)])


def _words(written: Column) -> Column:
    """Only the words among a measurement's numbers, such as Brake, which are actions of their own."""
    words = [None if text.lower() in BLANKS or text[-1].isdigit() else text for text in written.feature.values]
    return written.recoded(Feature(written.name, Kind.CATEGORY), words)


def _trim_to_whole_stretches(pairs: PairTable, runs: Ints) -> tuple[PairTable, Mask]:
    """Starts an episode at each run of a sample, and masks out the stretches that a run's two ends cut short."""
    lane_in_run = runs * (pairs.actor.max() + 1) + pairs.actor
    marks = pairs.marks.copy()
    firsts = np.unique(lane_in_run, return_index=True)[1]
    lasts = len(pairs) - 1 - np.unique(lane_in_run[::-1], return_index=True)[1]
    marks[firsts] |= Mark.STARTS_EPISODE.value
    starts = replace(pairs, marks=marks).stretch_start
    whole = ~np.isin(starts, starts[np.concatenate([firsts, lasts])])
    # Where the player held one action for longer than a run, a part of that stretch is all that there is.
    whole |= ~np.isin(lane_in_run, lane_in_run[whole])
    marks[np.flatnonzero(whole)[np.unique(lane_in_run[whole], return_index=True)[1]]] |= Mark.STARTS_EPISODE.value
    return replace(pairs, marks=marks), whole


def non_number_warning(column: Column, codes: Sequence[int], lines: Ints) -> str:
    """A warning about the text, given by its `codes`, that was found among a column's numbers."""
    rows = np.flatnonzero(np.isin(column.data, codes))
    more = f", as did {count(len(rows) - 1, 'other cell')}" if len(rows) > 1 else ""
    return (
        f"“{column.name}” holds numbers, but line {lines[rows[0]]} has “{column.value(rows[0])}”. "
        f"That counted as missing{more}. Put a number there to use it."
    )
