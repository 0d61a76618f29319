"""Answering each recorded pair with a companion that did not learn from that part of the recording."""

from dataclasses import replace

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion.blocks import BLOCKS
from mimica.companion.companion import Companion
from mimica.data.decision import Decision
from mimica.data.rows import group_rows
from mimica.data.schema import Column, Ints, join_columns
from mimica.data.values import State
from mimica.learners.base import Model
from mimica.learners.knn import Neighbours
from mimica.util.errors import Progress, silent

RECUT_AT = 1.25
"""A live recording is cut into blocks again once it is this many times as long."""
AFTER_BLOCKS, NOT_A_PAIR = -1, -2
"""In place of a block: a pair that came after the blocks were cut, and a live decision or reinforcement pair."""
LARGE = 4_000_000
"""The number of values above which only one block of a recording at a time is kept ready to be explained."""


class HeldOutCompanions:
    """A companion together with its held-out companions: one for each block of the recording, trained on the rest.

    It costs nothing to make. The models are kept by the companion, and each is fitted when it is first asked.
    """

    def __init__(self, companion: Companion, cut_from: Companion | None = None) -> None:
        """In a live game, `cut_from` is the same companion at an earlier training. See `updated_to`."""
        self.companion, self.cut_from = companion, cut_from or companion
        self._ready: dict[tuple[int, str, str], Companion] = {}
        """By block, learner and output: those that have been trained for the panels."""
        self._others: dict[str, HeldOutCompanions] = {}

    def for_part(self, name: str) -> "HeldOutCompanions":
        """The same for the output that answers for a part."""
        if (companion := self.companion.for_part(name)) is self.companion:
            return self
        if (other := self._others.get(companion.output.name)) is None:
            other = HeldOutCompanions(companion, self.cut_from.for_part(name))
            other._ready = self._ready
        return self._others.setdefault(companion.output.name, other)

    def updated_to(self, companion: Companion) -> "HeldOutCompanions":
        """Move on to a later companion of the session, keeping the blocks and models until there is much more play."""
        earlier = self.cut_from
        then, now = earlier.config.trained, companion.config.trained
        has_only_grown = (then.discards, then.removed) == (now.discards, now.removed)
        has_only_grown &= earlier.config.chosen_at == companion.config.chosen_at
        has_only_grown &= _outputs_and_ranges(earlier) == _outputs_and_ranges(companion)
        # To keep up is to keep the earlier companion's models, which on a large recording must be worth their room.
        is_in_use = self.size <= LARGE or bool(self._ready)
        if not (has_only_grown and is_in_use and then.pairs < now.pairs < RECUT_AT * then.pairs):
            return HeldOutCompanions(companion)
        if (config := replace(companion.config, trained=then)) != earlier.config:
            return HeldOutCompanions(companion, earlier.with_config(config))
        later = HeldOutCompanions(companion, earlier)
        later._ready = self._ready
        return later

    @property
    def size(self) -> int:
        """The number of values in the recording."""
        return self.cut_from.pair_count * len(self.cut_from.features)

    @property
    def blocks(self) -> Ints:
        """The block of each pair, as far as the recording went when they were cut."""
        return self.cut_from.blocks

    @property
    def every_block(self) -> list[int]:
        return [*range(int(self.blocks.max(initial=-1)) + 1), AFTER_BLOCKS]

    def blocks_at(self, timeline: Timeline, rows: Ints) -> Ints:
        """The block of each of these rows of `timeline`, or `AFTER_BLOCKS` or `NOT_A_PAIR`."""
        pairs, blocks = np.searchsorted(timeline.pair_rows, rows), self.blocks
        found, is_cut = np.full(len(rows), AFTER_BLOCKS, np.int8), pairs < len(blocks)
        found[is_cut] = blocks[pairs[is_cut]]
        found[timeline.is_decision[rows] | (rows >= len(timeline))] = NOT_A_PAIR
        return found

    def block_at(self, timeline: Timeline, row: int) -> int:
        return int(self.blocks_at(timeline, np.array([row]))[0])

    def of_block(self, block: int) -> Companion:
        """The companion that answers a block."""
        if block == NOT_A_PAIR:
            return self.companion
        return self.cut_from if block == AFTER_BLOCKS else self.cut_from.holding_out(block)

    def at(self, timeline: Timeline, row: int) -> Companion:
        """The companion that answers a row. At a live decision it is the whole one, which never learned that row."""
        return self.of_block(self.block_at(timeline, row))

    def train(self, block: int, learner: str, progress: Progress = silent, part: str | None = None) -> None:
        """Fit all that the panels will ask of a block's companion, about the output that answers for a part."""
        self.release(but=block, kind=Neighbours)
        companion = self.of_block(block)
        companion.for_part(part).train_own(progress, [learner])
        self._ready[self._key(block, learner, part)] = companion

    def _key(self, block: int, learner: str, part: str | None) -> tuple[int, str, str]:
        return block, learner, self.companion.layout.output(part).name

    def release(self, but: int, kind: type = Model) -> None:
        """Free the other blocks' models if the recording is large. The neighbours are by far the largest."""
        if self.size > LARGE:
            for key in [key for key in list(self._ready) if key[0] != but]:
                self._ready.pop(key, None)
            self._release_unready(but, kind)

    def _release_unready(self, but: int, kind: type) -> None:
        for block in set(range(BLOCKS)) - {but, *(block for block, *_ in list(self._ready))}:
            for each in (self, *list(self._others.values())):
                each.cut_from.release(block, kind)

    def is_ready(self, block: int, learner: str, part: str | None = None) -> bool:
        return self._key(block, learner, part) in self._ready

    def ready_at(self, timeline: Timeline, row: int, learner: str, part: str | None = None) -> Companion | None:
        """As `at` for a recorded pair, but None where that would have to be trained first."""
        if not self.cut_from.has_blocks:
            return None
        return self._ready.get(self._key(self.block_at(timeline, row), learner, part))

    def decide(self, timeline: Timeline, learner: str, row: int, edits: State | None = None) -> Decision:
        return timeline.decide(self.at(timeline, row), learner, row, edits)

    def split(self, timeline: Timeline, rows: Ints) -> list[tuple[int, Ints]]:
        """Each block that has some of these rows, with the places of those among `rows`."""
        blocks = self.blocks_at(timeline, rows)
        return [(int(blocks[places[0]]), places) for places in group_rows(np.arange(len(rows)), blocks)]

    def answers(self, timeline: Timeline, learner: str, rows: Ints, progress: Progress = silent) -> Column:
        """As `Timeline.answers_with_progress`, with each row answered by the companion that has not seen it."""
        if not len(rows):
            return Column.of_texts("action", [])
        parts, answers = self.split(timeline, rows), []
        for block, places in parts:
            if self.size > LARGE:
                self._release_unready(block, Neighbours)
            answers.append(timeline.answers_with_progress(self.of_block(block), learner, rows[places], progress))
        return join_columns(answers).take(np.argsort(np.concatenate([places for _, places in parts]), kind="stable"))


def _outputs_and_ranges(companion: Companion) -> object:
    return companion.layout.output_names, [part.ranges for part in companion.layout.axes]
