"""What a session learned from: each log and each live run.

After a removal, verdicts, mutes, bookmarks and live decisions stay on their own rows. Bookmarks and mutes on the
removed rows go and come back with them. Choices of columns stay, and a live decision is still explained by the model
that made it.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.data.action_kinds import counts_in_ranges
from mimica.data.events import DRAFT, Mute, SourceChange
from mimica.data.pair_table import Mark
from mimica.data.play_events import RefusedLine
from mimica.data.removed import run_key
from mimica.data.spans import Spans, in_order, spans_as_shown
from mimica.data.values import Label
from mimica.data.wording import count, percent
from mimica.session.history import History
from mimica.util.errors import MimicError, suggest

MOST_ACTIONS = 3


class Source(NamedTuple):
    """An imported log, or all that came while one host ran."""

    name: str
    key: str
    spans: Spans
    """Its rows."""
    decisions: int
    date: float | None
    """When its file was last written, or when the run began. Older sessions do not say."""
    skipped: int
    logs: tuple[str, ...] = ()
    """The `sha256` of a log, and of each longer one that it grew into."""
    stored: tuple[Spans, Spans] = (), ()
    """A live run's rows and decisions, counted as they are stored."""
    actions: dict[str, int] = {}  # noqa: RUF012 - a named tuple's default.
    muted: int = 0
    """How many of its pairs are muted."""
    muted_by: tuple[int, ...] = ()
    """The ids of the mutes that are of this and nothing else."""

    @property
    def pairs(self) -> int:
        return sum(end - first for first, end in self.spans)

    @property
    def size_words(self) -> str:
        return count(self.pairs, "pair") + f", {count(self.decisions, 'decision')}" * bool(self.decisions)

    @property
    def date_words(self) -> str:
        return "–" if self.date is None else f"{datetime.fromtimestamp(self.date):%Y-%m-%d %H:%M}"

    @property
    def title(self) -> str:
        """Its name, and whether it is muted."""
        muted = "muted" if self.muted == self.pairs else f"{self.muted:,} muted"
        return f"{self.name} ({muted})" if self.muted else self.name

    def mix_words(self, label: Label = str, most: int = MOST_ACTIONS) -> str:
        """Its commonest actions, such as "Wait 80%, Heal 15% and 2 more"."""
        shares = [f"{label(action)} {percent(n / self.pairs)}" for action, n in list(self.actions.items())[:most]]
        return ", ".join(shares) + f" and {len(self.actions) - most:,} more" * (len(self.actions) > most)

    def mute(self) -> Mute:
        return Mute(DRAFT, self.name, self.spans, logs=self.logs)

    def as_json(self) -> dict[str, Any]:
        date = self.date and datetime.fromtimestamp(self.date).astimezone().isoformat(timespec="seconds")
        own = {name: getattr(self, name) for name in ("pairs", "decisions", "actions", "skipped", "muted")}
        return {"name": self.name, "kind": "log" if self.logs else "live", "date": date} | own


def sources_of(history: History, companion: Companion | None = None) -> list[Source]:
    """The logs and live runs in the order that they came. With a companion, each has its actions and muted pairs."""
    found = sorted([*_logs(history), *_runs(history)], key=lambda each: each[0])
    if companion and companion.rows.is_subset:
        companion = companion.with_config(companion.config.for_character(None))
    return [_described(source, companion) if companion else source for _, source in found]


def _logs(history: History) -> Iterator[tuple[int, Source]]:
    log, imports, by_name = history.change_log, {each.sha256: each for each in history.imports}, defaultdict(list)
    for span in history.imported_spans():
        by_name[span.name].append(span)
    for name, own in by_name.items():
        digests, spans = tuple(span.sha256 for span in own), in_order((span.first, span.end) for span in own)
        latest, first = imports[digests[-1]], digests[0]
        skipped = sum(entry.lines for entry in latest.skipped)
        yield log.log_rows[first][0], Source(name, log.log_keys[first], spans, 0, latest.time, skipped, digests)


def _runs(history: History) -> Iterator[tuple[int, Source]]:
    """All that lies between the logs, cut wherever a host started."""
    decisions, logs = history.stored.decisions, dict(in_order(history.change_log.log_rows.values()))
    edges = {(0, 0), (history.recording.whole.count, len(decisions)), *history.runs}
    for first, end in logs.items():
        asked = bisect.bisect_right(decisions.pairs_before, first)
        edges |= {(first, asked), (end, asked)}
    runs = [each for each in itertools.pairwise(sorted(edges)) if logs.get(each[0][0]) != each[1][0]]
    for number, ((first, asked), (end, asked_by_end)) in enumerate(runs, 1):
        if (key := run_key(first, asked)) not in history.removed.keys:
            refusals = (each for run, each in history.stored.refusals if run == key)
            skipped = sum(not each.kept if isinstance(each, RefusedLine) else each.lines for each in refusals)
            stored, began = (((first, end),), ((asked, asked_by_end),)), history.runs.get((first, asked))
            spans = spans_as_shown(stored[0], history.removed.rows)
            yield first, Source(f"live run {number}", key, spans, asked_by_end - asked, began, skipped, (), stored)


def _described(source: Source, companion: Companion) -> Source:
    rows = np.concatenate([np.arange(0), *(np.arange(*span) for span in source.spans)])
    pairs = companion.whole.without(companion.whole.by_name).take(rows)
    actions = counts_in_ranges(pairs, companion.layout) if len(rows) else {}
    # A log's name changes when an earlier one of the same name is removed.
    own = (e for e in companion.config.mutes if (e.logs[0] in source.logs if e.logs else e.title == source.name))
    mutes = tuple(each.id for each in own if each.spans and each.spans[0][0] == rows[:1].sum())
    return source._replace(actions=actions, muted=int(pairs.marked(Mark.MUTED).sum()), muted_by=mutes)


def source_named(name: str, sources: Sequence[Source]) -> Source:
    if (found := next((each for each in sources if each.name == name), None)) is None:
        names = [each.name for each in sources]
        raise MimicError(f"No log called “{name}” was imported, and no live run has that name. {suggest(name, names)}")
    return found


def removal_of(source: Source, history: History, is_served: bool) -> SourceChange:
    """The change that takes a log or a live run out."""
    if is_served and source.key == history.run:
        raise MimicError(f"The host is still recording {source.name}. Stop it first, or mute the run so far.")
    change = SourceChange(DRAFT, source.name, source.key, *source.stored)
    after = history.copy()
    after.apply([change])
    had, has = ({name for part in each.recording.parts for name in part.by_name} for each in (history, after))
    return replace(change, columns=tuple(sorted(had - has)))
