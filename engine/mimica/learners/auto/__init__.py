"""Choosing the learner, its settings and its derived features by test. docs/methods.md gives the outline.

`search` has the order of the trials and their margins, `validation` scores each, and `axis` chooses for an axis.
"""

from mimica.learners.auto.choice import Choice, Recipe
from mimica.learners.auto.search import choose
from mimica.learners.base import Learner

__all__ = ["LEARNER", "Choice", "Recipe", "choose"]

LEARNER = Learner(name="auto", title="Auto", fit=None, habits_from="tree", stand_in="tree")
