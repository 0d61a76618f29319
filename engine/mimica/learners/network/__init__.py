"""Soni's network."""

import numpy as np

from mimica.data.settings import Settings
from mimica.learners.base import Learner, TrainingSet, repeats_of_corrections
from mimica.learners.equalising import class_weights, oversample
from mimica.learners.network.inputs import InputEncoder
from mimica.learners.network.model import Network, NetworkEvidence, sample_rows
from mimica.learners.network.training import train_in_batches, train_one_by_one
from mimica.util.errors import Progress, silent

__all__ = ["LEARNER", "Network", "NetworkEvidence", "fit"]

MAX_CELLS = 10_000_000
"""With more input values than this in all, it trains on a sample of the pairs."""


def fit(training: TrainingSet, settings: Settings, progress: Progress = silent) -> Network:
    progress("Training the network", 0)
    inputs, known = InputEncoder.fit(training.pairs, settings.paper), np.flatnonzero(training.pairs.action_totals)
    sample = training.pairs.take(sample_rows(training.pairs, MAX_CELLS // max(inputs.width, 50)))
    boost = class_weights(training, float(settings.paper) if settings.equalise is None else settings.equalise)
    examples, targets = inputs.encode(sample), np.searchsorted(known, sample.action.data)
    train = train_one_by_one if settings.paper else train_in_batches
    epoch_rows, rng = oversample(sample.action.data, boost), np.random.default_rng(settings.seed)
    epoch_rows = epoch_rows if settings.paper else np.concatenate([epoch_rows, repeats_of_corrections(sample)])
    layers, curve = train(examples, targets, len(known), epoch_rows, rng, progress)
    mean_input = examples.sum(axis=0) / max(len(examples), 1)
    return Network(training, inputs, layers, known, mean_input, boost, curve, learns_corrections=not settings.paper)


LEARNER = Learner(
    name="mlp",
    title="Network",
    fit=fit,
    settings=("equalise", "seed"),
    method="with a small neural network",
    short_title="Network",
    in_a_sentence="the network",
)
