"""Cutting a recording into a few blocks of play, so that each can be answered by a companion trained on the rest."""

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Ints, Mask

BLOCKS = 5
LARGEST_SHARE = 2 / 3
"""The most of a recording that one block should hold. Holding out more would leave too little to learn from."""


def cut_into_blocks(pairs: PairTable) -> Ints:
    """Each pair's block, numbered from 0 in recorded order. There are at most `BLOCKS`, of about equal size.

    An episode stays whole unless it spans most of the recording, and a stretch always does. Where agents play at the
    same time, a block's edge is therefore ragged. Muting moves no block, unless one would hold most of what is left.
    """
    if not len(pairs):
        return np.zeros(0, np.int8)
    blocks, teaches = _cut(pairs, ~pairs.marked(Mark.COMPANION)), pairs.teaches()
    is_lopsided = np.bincount(blocks, teaches).max() > LARGEST_SHARE * teaches.sum()
    return _cut(pairs, teaches) if is_lopsided else blocks


def _cut(pairs: PairTable, counted: Mask) -> Ints:
    """Each pair's block, such that the blocks have about equal numbers of the `counted` pairs."""
    total, so_far, episode = max(int(counted.sum()), 1), counted.cumsum(), pairs.episode_start()
    at_end = np.zeros(len(pairs), so_far.dtype)
    np.maximum.at(at_end, episode, so_far)
    spanned = at_end - so_far + counted
    # A piece is an episode or a stretch, and goes by its first row.
    piece = np.where(spanned[episode] <= LARGEST_SHARE * total, episode, pairs.stretch_start)
    sizes = np.bincount(piece, counted)
    middles = sizes.cumsum() - sizes / 2
    block = np.minimum(middles * BLOCKS // total, BLOCKS - 1).astype(np.int8)[piece]
    is_used = np.bincount(block, counted, BLOCKS) > 0
    blocks: Ints = np.maximum(is_used.cumsum() - 1, 0).astype(np.int8)[block]
    return blocks
