"""The decision tree."""

from mimica.core.errors import Progress, silent
from mimica.core.settings import Settings
from mimica.learners.base import Lessons
from mimica.learners.tree.binary import grow_binary
from mimica.learners.tree.model import Tree, TreeEvidence
from mimica.learners.tree.paper import grow_paper

__all__ = ["Tree", "TreeEvidence", "fit"]


def fit(lessons: Lessons, settings: Settings, progress: Progress = silent) -> Tree:
    grow = grow_paper if settings.paper else grow_binary
    return Tree.of(lessons, grow(lessons.cases, settings.depth, progress))
