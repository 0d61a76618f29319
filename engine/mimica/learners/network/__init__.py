"""Soni's network. The recurrent one is the same, given the previous action as one more feature."""

import numpy as np

from mimica.data.settings import Settings
from mimica.learners.base import TrainingSet, repeats_of_corrections
from mimica.learners.equalising import boosts, repeated
from mimica.learners.network.inputs import Inputs
from mimica.learners.network.model import Network, NetworkEvidence, sample_rows
from mimica.learners.network.training import train_in_batches, train_one_by_one
from mimica.util.errors import Progress, silent

__all__ = ["Network", "NetworkEvidence", "fit"]

MOST_CELLS = 10_000_000
"""Of more pairs than this many inputs hold, it trains on a sample."""


def fit(training: TrainingSet, settings: Settings, progress: Progress = silent) -> Network:
    progress("Training the network", 0)
    inputs, known = Inputs.fit(training.pairs, settings.paper), np.flatnonzero(training.pairs.action_totals)
    sample = training.pairs.take(sample_rows(training.pairs, MOST_CELLS // max(inputs.width, 50)))
    boost = boosts(training, float(settings.paper) if settings.equalise is None else settings.equalise)
    examples, targets = inputs.encode(sample), np.searchsorted(known, sample.action.data)
    train = train_one_by_one if settings.paper else train_in_batches
    turns, chance = repeated(sample.action.data, boost), np.random.default_rng(settings.seed)
    turns = turns if settings.paper else np.concatenate([turns, repeats_of_corrections(sample)])
    layers, curve = train(examples, targets, len(known), turns, chance, progress)
    usual = examples.sum(axis=0) / max(len(examples), 1)
    return Network(training, inputs, layers, known, usual, boost, curve, learns_corrections=not settings.paper)
