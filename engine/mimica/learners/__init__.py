"""The learners. Each declares itself as a `Learner`, and is listed here.

A fitted model never changes. A fast path must give the plain way's answer, which a `test_fast_…` file holds.
`training.pairs` has the player's pairs in order and then the reinforcement pairs. For an axis, the actions are its
ranges. `tests/learners/test_contract.py` checks every learner; add one that should play well to its `FULL_LEARNERS`.
"""

from importlib import import_module

from mimica.learners.base import Learner
from mimica.util.errors import MimicError, suggest

MODULES = ("tree", "knn", "bayes", "network", "network.recurrent", "auto")
"""Each has a `LEARNER`. Menus and tables show them in this order."""

_DECLARED: list[Learner] = [import_module(f"{__name__}.{module}").LEARNER for module in MODULES]
LEARNERS = {learner.name: learner for learner in _DECLARED}
TITLES = {name: learner.title for name, learner in LEARNERS.items()}
ALWAYS_TRAINED = tuple(name for name, learner in LEARNERS.items() if learner.always_trained)
DEFAULT_LEARNER, AUTO, RECURRENT = "tree", "auto", "mlp-recurrent"


def require_learner(name: str) -> Learner:
    """The learner with this name, or an error that suggests one."""
    if name not in LEARNERS:
        raise MimicError(f"There is no learner called “{name}”. {suggest(name, LEARNERS)}")
    return LEARNERS[name]
