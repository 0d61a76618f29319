"""Choosing the learner, its settings and its derived features by test. docs/methods.md gives the method."""

from mimica.learners.auto.choice import Choice, Recipe
from mimica.learners.auto.search import choose

__all__ = ["Choice", "Recipe", "choose"]
