"""The learners. Listing one here puts it under the contract tests and on the command line."""

from mimica.core.errors import MimicError, suggest
from mimica.learners import bayes, knn, tree
from mimica.learners.base import Learner

LEARNERS = {
    "tree": Learner("Decision tree", tree.fit, reads=("depth",)),
    "knn": Learner("Nearest neighbours", knn.fit, reads=("k", "by_stretch")),
    "bayes": Learner("Naive Bayes", bayes.fit, reads=("smoothing",)),
}
DEFAULT_LEARNER = "tree"


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise MimicError(f"There is no learner called “{name}”. {suggest(name, LEARNERS)}")
    return LEARNERS[name]
