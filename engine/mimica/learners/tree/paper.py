"""The thesis's tree: one branch per value, and each feature once per path.

Where the thesis is silent, missing is a value like any other, equal gains go to the earlier feature, and a state with
no branch gets the ranking of the node where it stops.
"""

import numpy as np

from mimica.data.bins import bin_indices
from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Column, Floats
from mimica.learners.statistics import mean_and_std, total_bits
from mimica.learners.tree.split import PLACES, Node, Split
from mimica.util.errors import Progress

# The thesis leaves these open.
BIN_WIDTH = 1.0
OUTERMOST_Z = 4.0
ENTROPY_THRESHOLD = 0.1


def z_score_cuts(column: Column) -> Floats | None:
    if not column.is_number:
        return None
    centre, spread = mean_and_std(column.data)
    z_scores = np.arange(-OUTERMOST_Z, OUTERMOST_Z + BIN_WIDTH / 2, BIN_WIDTH).tolist()
    return np.unique([centre + z * spread for z in z_scores]) if spread else np.array([])


def grow_paper(pairs: PairTable, depth: int, progress: Progress) -> Node:
    action, n_actions = pairs.action.data, len(pairs.actions)
    cuts = [z_score_cuts(column) for column in pairs.columns]
    by_row = np.empty((len(pairs), len(cuts)), np.int32)
    for place, column in enumerate(pairs.columns):
        by_row[:, place] = bin_indices(column, cuts[place]) - MISSING
    width = int(by_row.max(initial=0)) + 1
    finished = 0

    def best_feature(node: Node, unused: list[int]) -> int | None:
        keys = (np.arange(len(unused)) * width + by_row[node.rows][:, unused]) * n_actions
        cells, counts = np.unique(keys + action[node.rows, None], return_counts=True)
        branches, branch_of_cell = np.unique(cells // n_actions, return_inverse=True)
        sizes = np.bincount(branch_of_cell, counts)
        bits = sizes * np.log2(sizes) - np.bincount(branch_of_cell, counts * np.log2(counts))
        left_over = np.bincount(branches // width, bits)
        left_over[np.bincount(branches // width) < 2] = np.inf
        best = int(left_over.round(PLACES).argmin())
        return unused[best] if np.isfinite(left_over[best]) else None

    root = Node(np.arange(len(pairs)), pairs.action_totals)
    stack = [(root, list(range(len(cuts))), depth)]
    while stack:
        node, unused, levels = stack.pop()
        mixed = total_bits(node.counts) >= ENTROPY_THRESHOLD * max(len(node.rows), 1)
        best = best_feature(node, unused) if mixed and levels and unused else None
        if best is None:
            finished += len(node.rows)
            progress("Growing the decision tree", finished / max(len(pairs), 1))
            continue
        slot = by_row[node.rows, best]
        order = np.argsort(slot, kind="stable")
        seen, starts = np.unique(slot[order], return_index=True)
        best_cuts = cuts[best]
        branches = {int(value) + MISSING: branch for branch, value in enumerate(seen)}
        node.split = Split(best, None if best_cuts is None else tuple(best_cuts.tolist()), branches)
        rest = [place for place in unused if place != best]
        for rows in np.split(node.rows[order], starts[1:]):
            node.children.append(Node(rows, np.bincount(action[rows], minlength=n_actions)))
        stack += [(child, rest, levels - 1) for child in node.children]
    return root
