"""Training by the thesis's online SGD, or by minibatch AdamW. Both return the layers and the error curve."""

import math

import numpy as np

from mimica.data.schema import Floats, Ints
from mimica.learners.network.layers import Layers
from mimica.util.errors import Progress, silent

STAGE = "Training the network"
TARGET_ERROR = 0.005

PAPER_HIDDEN = 10
# The thesis leaves these open.
PAPER_RATE, MAX_EPOCHS, MAX_EXAMPLES = 0.3, 1000, 100_000

HIDDEN, BATCH, RATE, DECAY = 32, 128, 0.03, 0.05
EPOCHS, MIN_STEPS, MAX_STEPS, CURVE_POINTS = 60, 300, 3000, 30
FINE_TUNE_STEPS = 150

Curve = tuple[tuple[int, float], ...]
"""Points of how many examples it had been shown, and its mean squared error on the latest of them."""


def train_one_by_one(
    examples: Floats, targets: Ints, outputs: int, epoch_rows: Ints, rng: np.random.Generator, progress: Progress
) -> tuple[Layers, Curve]:
    """Train by online SGD. `epoch_rows` are the examples of one epoch, with those that equalising repeats."""
    layers, wanted = Layers.random(examples.shape[1], PAPER_HIDDEN, outputs, rng), np.eye(outputs)
    epochs = min(MAX_EPOCHS, math.ceil(MAX_EXAMPLES / len(epoch_rows))) if len(epoch_rows) else 0
    curve: list[tuple[int, float]] = []
    for epoch in range(epochs):
        error, order = 0.0, rng.permutation(epoch_rows)[:MAX_EXAMPLES].tolist()
        for done, row in enumerate(order):
            if done % 1000 == 0:
                progress(STAGE, (epoch + done / len(order)) / epochs)
            gradients, miss = layers.gradients(examples[row, None], wanted[targets[row]], squared=True)
            for weights, gradient in zip(layers, gradients, strict=True):
                weights -= PAPER_RATE * gradient
            error += float(np.vdot(miss, miss))
        curve.append(((epoch + 1) * len(order), error / len(order) / outputs))
        if curve[-1][1] <= TARGET_ERROR:
            break
    return layers, tuple(curve)


def train_in_batches(
    examples: Floats, targets: Ints, outputs: int, epoch_rows: Ints, rng: np.random.Generator, progress: Progress
) -> tuple[Layers, Curve]:
    layers = Layers.random(examples.shape[1], HIDDEN, outputs, rng)
    if not len(epoch_rows):
        return layers, ()
    steps = min(max(EPOCHS * len(examples) // min(BATCH, len(epoch_rows)), MIN_STEPS), MAX_STEPS)
    steps -= steps % CURVE_POINTS
    return layers, _run_adamw(layers, examples, targets, epoch_rows, steps, rng, progress)


def train_further(layers: Layers, examples: Floats, targets: Ints, epoch_rows: Ints) -> Layers:
    """A copy of the layers, after a short run of batches."""
    further = Layers(*(weights.copy() for weights in layers))
    _run_adamw(further, examples, targets, epoch_rows, FINE_TUNE_STEPS, np.random.default_rng(0), silent)
    return further


def _run_adamw(
    layers: Layers,
    examples: Floats,
    targets: Ints,
    epoch_rows: Ints,
    steps: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Curve:
    """AdamW on the cross-entropy, at a rate that falls to nothing. It changes the layers in place."""
    size, wanted = min(BATCH, len(epoch_rows)), np.eye(len(layers.output_bias))
    epochs = [rng.permutation(epoch_rows) for _ in range(math.ceil(steps * size / len(epoch_rows)))]
    means, squares = ([np.zeros_like(weights) for weights in layers] for _ in range(2))
    errors = []
    for step, rows in enumerate(np.concatenate(epochs)[: steps * size].reshape(steps, size), 1):
        progress(STAGE, step / steps)
        gradients, miss = layers.gradients(examples[rows], wanted[targets[rows]], squared=False)
        errors.append(np.vdot(miss, miss) / miss.size)
        rate = RATE * (1 - (step - 1) / steps)
        for weights, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weights *= 1 - rate * DECAY * (weights.ndim > 1)
            weights -= rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    shown = (np.arange(CURVE_POINTS) + 1) * (steps // CURVE_POINTS * size)
    return tuple(zip(shown.tolist(), np.reshape(errors, (CURVE_POINTS, -1)).mean(axis=1).tolist(), strict=True))
