"""The few rules of the tree that say most about the companion."""

from typing import NamedTuple

import numpy as np

from mimica.companion import Companion
from mimica.data.rows import subsample
from mimica.data.wording import condition_words, rounded
from mimica.learners.tree.axis import AxisTree
from mimica.teaching.bulk_answers import answers_in_bulk

MOST_CHECKED = 20_000


class LearnedRule(NamedTuple):
    """One leaf of the tree, as conditions in words."""

    action: str
    conditions: list[str]
    examples: int
    agreeing: int
    """For an axis: how many of the player's numbers are within its tolerance of the answer."""
    overruled: float
    """The share of its examples in which corrections give another answer."""
    spread: str = ""
    """For an axis: where the middle half of the player's numbers lie."""


def main_rules(companion: Companion, learner: str, most: int) -> tuple[list[LearnedRule], int]:
    """The biggest rule of each action and then the biggest of the others, and how many rules there are in all."""
    components = companion.components(learner)
    tree = components.tree()
    played = np.flatnonzero(~tree.training.reinforcement)
    sizes = np.bincount(tree.final_node[played], minlength=len(tree))
    leaves = [leaf for leaf in tree.leaves[np.argsort(-sizes[tree.leaves], kind="stable")].tolist() if sizes[leaf]]
    firsts = {int(tree.first[leaf]): leaf for leaf in reversed(leaves)}
    chosen = sorted(leaves, key=lambda leaf: firsts[int(tree.first[leaf])] != leaf)[:most]
    prepared, pairs = components.prepare_table(components.recorded), tree.training.pairs

    def rule(leaf: int) -> LearnedRule:
        here, action = played[tree.final_node[played] == leaf], pairs.actions[tree.first[leaf]]
        asked = prepared.take_view(tree.training.row[subsample(here, MOST_CHECKED)])
        answers = answers_in_bulk(asked, tree, components.directives)
        conditions = [
            condition_words(tree.simplified(each), pairs.by_name[each.feature].has_missing) for each in tree.rule(leaf)
        ]
        if isinstance(tree, AxisTree) and pairs.axis:
            amount, numbers = tree.average(leaf).amount, pairs.action.numbers[here]
            near = int(np.count_nonzero(np.abs(numbers - amount) <= pairs.axis.tolerance))
            spread = " to ".join(dict.fromkeys(map(rounded, np.quantile(numbers, [0.25, 0.75], method="nearest"))))
            answer, overruled = str(companion.output.answer(action, amount)), float(np.mean(answers.numbers != amount))
            return LearnedRule(answer, conditions, len(here), near, overruled, spread)
        agreeing = int(np.count_nonzero(pairs.action.at(here) == tree.first[leaf]))
        return LearnedRule(
            action, conditions, len(here), agreeing, float(np.mean(answers.data != answers.feature.code(action)))
        )

    return [rule(leaf) for leaf in sorted(chosen, key=lambda leaf: -sizes[leaf])], len(tree.leaves)
