"""The learners that are fitted. The recurrent network and `auto` are made of these."""

from collections.abc import Callable
from typing import NamedTuple

from mimica.data.settings import Settings
from mimica.learners import bayes, knn, network, tree
from mimica.learners.base import Model, TrainingSet
from mimica.util.errors import Progress


class Fit(NamedTuple):
    fit: Callable[[TrainingSet, Settings, Progress], Model]
    reads: tuple[str, ...]
    """The settings its model depends on, besides the preset and the features."""


FITS = {
    "tree": Fit(tree.fit, reads=("depth", "equalise")),
    "knn": Fit(knn.fit, reads=("k", "by_stretch", "equalise")),
    "bayes": Fit(bayes.fit, reads=("smoothing", "equalise")),
    "mlp": Fit(network.fit, reads=("equalise", "seed")),
}
