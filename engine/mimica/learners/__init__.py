"""The learners that can act."""

from mimica.util.errors import MimicError, suggest

AUTO, RECURRENT = "auto", "mlp-recurrent"
LEARNERS = {
    "tree": "Decision tree",
    "knn": "Nearest neighbours",
    "bayes": "Naive Bayes",
    "mlp": "Network",
    RECURRENT: "Recurrent network",
    AUTO: "Auto",
}
"""Each with its title."""
DEFAULT_LEARNER = "tree"
ALWAYS_TRAINED = ("tree", "knn", "bayes")
"""The others take longer, so each is trained once it is asked for."""


def require_learner(name: str) -> None:
    if name not in LEARNERS:
        raise MimicError(f"There is no learner called “{name}”. {suggest(name, LEARNERS)}")
