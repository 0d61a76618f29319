"""The decision tree."""

from mimica.data.settings import Settings
from mimica.learners.base import Learner, TrainingSet
from mimica.learners.equalising import class_weights
from mimica.learners.tree.axis import AxisTree, AxisTreeEvidence
from mimica.learners.tree.corrections import Growth, grow_with_corrections
from mimica.learners.tree.model import Tree, TreeEvidence
from mimica.learners.tree.paper import grow_paper
from mimica.util.errors import Progress, silent

__all__ = ["LEARNER", "AxisTree", "AxisTreeEvidence", "Tree", "TreeEvidence", "fit"]


def fit(training: TrainingSet, settings: Settings, progress: Progress = silent) -> Tree:
    pairs, boost = training.pairs, class_weights(training, settings.equalise or 0)
    if settings.paper:
        return Tree.of(training, grow_paper(pairs, settings.depth, progress), boost)
    kind, boost = (AxisTree, class_weights(training, 0)) if pairs.axis else (Tree, boost)
    growth = Growth(settings.depth, settings.pruning)
    return kind.of(training, grow_with_corrections(pairs, growth, boost, progress), boost, growth)


LEARNER = Learner(
    name="tree",
    title="Decision tree",
    fit=fit,
    settings=("depth", "pruning", "equalise"),
    method="by a list of rules, which it worked out from the examples",
    always_trained=True,
    short_title="Tree",
    in_a_sentence="the tree",
)
