"""The few rules of the tree that say most about the companion."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mimica.companion import Companion
from mimica.data.rows import subsample
from mimica.data.schema import Floats, Ints
from mimica.data.wording import condition_words, rounded
from mimica.learners.tree import Tree
from mimica.learners.tree.axis import AxisTree
from mimica.teaching.bulk_answers import answers_in_bulk

MOST_CHECKED = 20_000


class LearnedRule(NamedTuple):
    """One leaf of the tree, or for an axis one branch, as conditions in words."""

    action: str
    """For an axis: the middle one of the branch's answers."""
    conditions: list[str]
    examples: int
    agreeing: int
    overruled: float
    """The share of its examples in which corrections give another answer."""
    spreads: tuple[str, str] | None = None
    """For an axis: where all of its answers lie, and where the middle half of the player's numbers do."""
    example: int | None = None
    """One of the companion's pairs in which the player did so."""


def main_rules(companion: Companion, learner: str, most: int) -> tuple[list[LearnedRule], int]:
    """At most so many rules that say most about the tree, and how many leaves it has."""
    components = companion.components(learner)
    tree = components.tree()
    prepared, pairs = components.prepare_table(components.recorded), tree.training.pairs

    def rule(node: int, here: Ints) -> LearnedRule:
        checked = subsample(here, MOST_CHECKED)
        answers = answers_in_bulk(prepared.take_view(tree.training.row[checked]), tree, components.directives)
        conditions = [
            condition_words(each, pairs.by_name[each.feature].has_missing, switches=tree.switches)
            for each in tree.shown_rule(node)
        ]
        alike = here[pairs.action.at(here) == tree.first[node]]
        agreeing, example = len(alike), int(tree.training.row[alike[len(alike) // 2]]) if len(alike) else None
        action = pairs.actions[tree.first[node]]
        if not isinstance(tree, AxisTree):
            overruled = float(np.mean(answers.data != answers.feature.code(action)))
            return LearnedRule(action, conditions, len(here), agreeing, overruled, example=example)
        own = tree.amounts[tree.final_node[here]]
        answer = str(companion.output.answer(action, float(np.quantile(own, 0.5, method="lower"))))
        overruled = float(np.mean(answers.numbers != tree.amounts[tree.final_node[checked]]))
        spreads = _between(own, 0, 1), _between(pairs.action.numbers[here], 0.25, 0.75)
        return LearnedRule(answer, conditions, len(here), agreeing, overruled, spreads, example)

    nodes = _main_branches(tree, most) if isinstance(tree, AxisTree) else _main_leaves(tree, most)
    played = ((node, (rows := tree.rows_at(node))[~tree.training.reinforcement[rows]]) for node in nodes)
    return [rule(node, here) for node, here in played if len(here)], len(tree.leaves)


def _main_leaves(tree: Tree, most: int) -> list[int]:
    """The biggest leaf of each action and then the biggest of the others, in order of size."""
    sizes = np.bincount(tree.final_node[~tree.training.reinforcement], minlength=len(tree))
    leaves = [leaf for leaf in tree.leaves[np.argsort(-sizes[tree.leaves], kind="stable")].tolist() if sizes[leaf]]
    firsts = {int(tree.first[leaf]): leaf for leaf in reversed(leaves)}
    chosen = sorted(leaves, key=lambda leaf: firsts[int(tree.first[leaf])] != leaf)[:most]
    return sorted(chosen, key=lambda leaf: -sizes[leaf])


def _main_branches(tree: AxisTree, most: int) -> list[int]:
    """Branches that cover the tree between them, the lowest answers first. An axis's leaves are too many and small."""

    @cache
    def answers(node: int) -> Floats:
        return tree.amounts[tree.final_node[tree.rows_at(node)]]

    branches = [0]
    while fitting := [n for n in branches if 0 < len(tree.children[n]) <= most + 1 - len(branches)]:
        widest = max(fitting, key=lambda node: float(answers(node).var()) * len(answers(node)))
        branches.remove(widest)
        branches += [child for child in tree.children[widest] if len(answers(child))]
    return sorted(branches, key=lambda node: float(np.median(answers(node)))) if len(tree.training) else []


def _between(numbers: Floats, low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(map(rounded, np.quantile(numbers, [low, high], method="nearest"))))
