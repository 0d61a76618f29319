"""The learners. Each declares itself as a `Learner`, and is listed here."""

from mimica.learners import auto, bayes, knn, network, tree
from mimica.learners.base import Learner
from mimica.util.errors import MimicError, suggest

LEARNERS = {
    learner.name: learner
    for learner in (
        tree.LEARNER,
        knn.LEARNER,
        bayes.LEARNER,
        network.LEARNER,
        network.RECURRENT_LEARNER,
        auto.LEARNER,
    )
}
"""By name, in the order that menus and tables show them."""
TITLES = {name: learner.title for name, learner in LEARNERS.items()}
ALWAYS_TRAINED = tuple(name for name, learner in LEARNERS.items() if learner.always_trained)
DEFAULT_LEARNER, AUTO, RECURRENT = tree.LEARNER.name, auto.LEARNER.name, network.RECURRENT_LEARNER.name


def require_learner(name: str) -> Learner:
    """The learner with this name, or an error that suggests one."""
    if name not in LEARNERS:
        raise MimicError(f"There is no learner called “{name}”. {suggest(name, LEARNERS)}")
    return LEARNERS[name]
