"""The recurrent network: the same network, given its previous action as one more feature."""

from mimica.data.derived import PREVIOUS
from mimica.data.settings import Settings
from mimica.learners import network
from mimica.learners.base import Learner


def _with_previous_action(settings: Settings) -> Settings:
    """Adds the previous action as a feature, and draws the action at random unless the designer set a variety."""
    variety = 1 if settings.variety is None else settings.variety
    return settings.changed({"derive": (*settings.derive, PREVIOUS), "variety": variety})


LEARNER = Learner(
    name="mlp-recurrent",
    title="Recurrent network",
    fit=network.fit,
    settings=network.LEARNER.settings,
    method="with a small neural network that also recalls its own last actions",
    adjust_settings=_with_previous_action,
)
