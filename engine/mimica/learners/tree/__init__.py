"""The decision tree."""

from mimica.core.errors import Progress, silent
from mimica.core.settings import Settings
from mimica.learners.base import Lessons
from mimica.learners.equalising import boosts
from mimica.learners.tree.corrections import grow_with_corrections
from mimica.learners.tree.model import Tree, TreeEvidence
from mimica.learners.tree.paper import grow_paper

__all__ = ["Tree", "TreeEvidence", "fit"]


def fit(lessons: Lessons, settings: Settings, progress: Progress = silent) -> Tree:
    cases, boost = lessons.cases, boosts(lessons, settings.equalise or 0)
    if settings.paper:
        return Tree.of(lessons, grow_paper(cases, settings.depth, progress), boost)
    return Tree.of(lessons, grow_with_corrections(cases, settings.depth, boost, progress), boost, settings.depth)
