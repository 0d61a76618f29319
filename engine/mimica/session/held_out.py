"""Answering each recorded pair with a companion that did not learn from that part of the recording."""

from dataclasses import replace

import numpy as np

from mimica.core.decision import Decision
from mimica.core.errors import Progress, silent
from mimica.core.events import Teaching
from mimica.core.rows import grouped
from mimica.core.schema import Column, Ints, join_columns
from mimica.core.values import State
from mimica.session.companion import Companion
from mimica.session.moments import Moments
from mimica.session.standing import Standing

RECUT_AT = 1.25
"""A live recording is cut into blocks again once it is this many times as long."""
AFTER_BLOCKS, NOT_A_PAIR = -1, -2
"""In place of a block: a pair that came after the blocks were cut, and a live decision or reinforcement pair."""


class HeldOut:
    """A companion together with its held-out companions: one for each block of the recording, trained on the rest.

    It costs nothing to make. The models are kept by the companion, and each is fitted when it is first asked.
    """

    def __init__(self, companion: Companion, cut_from: Companion | None = None) -> None:
        """In a live game, `cut_from` is the same companion at an earlier training. See `keeping_up`."""
        self.companion, self._cut_from = companion, cut_from or companion

    def under(self, standing: Standing) -> "HeldOut":
        """As `Companion.under`. Models are shared wherever their training sets stay the same."""
        return self.keeping_up(self.companion.under(standing))

    def after(self, change: Teaching) -> "HeldOut":
        return self.under(self.companion.standing.after(change))

    def keeping_up(self, companion: Companion) -> "HeldOut":
        """For a later companion of the same session. The blocks and their models stay until there is much more play."""
        earlier = self._cut_from
        then, now = earlier.standing.trained, companion.standing.trained
        if then == now or then.discards != now.discards or not then.pairs <= now.pairs < RECUT_AT * then.pairs:
            return HeldOut(companion)
        standing = replace(companion.standing, trained=then, chosen_at=earlier.standing.chosen_at)
        return HeldOut(companion, earlier if standing == earlier.standing else earlier.under(standing))

    @property
    def blocks(self) -> Ints:
        """The block of each pair, as far as the recording went when they were cut."""
        return self._cut_from.blocks

    @property
    def is_cut(self) -> bool:
        """Whether `blocks` is at hand. Cutting a large recording takes a moment."""
        return self._cut_from.has_blocks

    def blocks_at(self, moments: Moments, rows: Ints) -> Ints:
        """The block of each of these rows of `moments`, or `AFTER_BLOCKS` or `NOT_A_PAIR`."""
        pairs, blocks = np.searchsorted(moments.pair_rows, rows), self.blocks
        found, is_cut = np.full(len(rows), AFTER_BLOCKS, np.int8), pairs < len(blocks)
        found[is_cut] = blocks[pairs[is_cut]]
        found[moments.is_decision[rows] | (rows >= len(moments))] = NOT_A_PAIR
        return found

    def block_at(self, moments: Moments, row: int) -> int:
        return int(self.blocks_at(moments, np.array([row]))[0])

    def of_block(self, block: int) -> Companion:
        """The companion that answers a block."""
        if block == NOT_A_PAIR:
            return self.companion
        return self._cut_from if block == AFTER_BLOCKS else self._cut_from.holding_out(block)

    def at(self, moments: Moments, row: int) -> Companion:
        """The companion that answers a row. At a live decision it is the whole one, which never learned that row."""
        return self.of_block(self.block_at(moments, row))

    def decide(self, moments: Moments, learner: str, row: int, edits: State | None = None) -> Decision:
        return moments.decide(self.at(moments, row), learner, row, edits)

    def split(self, moments: Moments, rows: Ints) -> list[tuple[Companion, Ints]]:
        """Each companion that answers some of these rows, with the places of those among `rows`."""
        blocks = self.blocks_at(moments, rows)
        return [(self.of_block(int(blocks[places[0]])), places) for places in grouped(np.arange(len(rows)), blocks)]

    def answers(self, moments: Moments, learner: str, rows: Ints, progress: Progress = silent) -> Column:
        """As `Moments.answers_in_turn`, with each row answered by the companion that has not seen it."""
        if not (parts := self.split(moments, rows)):
            return Column.of_texts("action", [])
        answers = [moments.answers_in_turn(companion, learner, rows[places], progress) for companion, places in parts]
        return join_columns(answers).take(np.argsort(np.concatenate([places for _, places in parts]), kind="stable"))
