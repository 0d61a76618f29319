"""Training, as the thesis does it and fast. Both give the layers, and the mean squared error as it went."""

import math

import numpy as np

from mimica.data.schema import Floats, Ints
from mimica.learners.network.layers import Layers
from mimica.util.errors import Progress, silent

STAGE = "Training the network"
GOOD_ENOUGH = 0.005

PAPER_HIDDEN = 10
# The thesis leaves these open.
PAPER_RATE, MOST_EPOCHS, MOST_EXAMPLES = 0.3, 1000, 100_000

HIDDEN, BATCH, RATE, DECAY = 32, 128, 0.03, 0.05
EPOCHS, FEWEST_STEPS, MOST_STEPS, POINTS = 60, 300, 3000, 30
FURTHER_STEPS = 150

Curve = tuple[tuple[int, float], ...]
"""How many examples it had been shown, and its error on the latest of them."""


def train_one_by_one(
    examples: Floats, targets: Ints, outputs: int, turns: Ints, chance: np.random.Generator, progress: Progress
) -> tuple[Layers, Curve]:
    """`turns` are the examples of one epoch, with those that equalising repeats."""
    layers, wanted = Layers.random(examples.shape[1], PAPER_HIDDEN, outputs, chance), np.eye(outputs)
    epochs = min(MOST_EPOCHS, math.ceil(MOST_EXAMPLES / len(turns))) if len(turns) else 0
    curve: list[tuple[int, float]] = []
    for epoch in range(epochs):
        error, order = 0.0, chance.permutation(turns)[:MOST_EXAMPLES].tolist()
        for done, row in enumerate(order):
            if done % 1000 == 0:
                progress(STAGE, (epoch + done / len(order)) / epochs)
            gradients, miss = layers.gradients(examples[row, None], wanted[targets[row]], squared=True)
            for weights, gradient in zip(layers, gradients, strict=True):
                weights -= PAPER_RATE * gradient
            error += float(np.vdot(miss, miss))
        curve.append(((epoch + 1) * len(order), error / len(order) / outputs))
        if curve[-1][1] <= GOOD_ENOUGH:
            break
    return layers, tuple(curve)


def train_in_batches(
    examples: Floats, targets: Ints, outputs: int, turns: Ints, chance: np.random.Generator, progress: Progress
) -> tuple[Layers, Curve]:
    layers = Layers.random(examples.shape[1], HIDDEN, outputs, chance)
    if not len(turns):
        return layers, ()
    steps = min(max(EPOCHS * len(examples) // min(BATCH, len(turns)), FEWEST_STEPS), MOST_STEPS) // POINTS * POINTS
    return layers, _descend(layers, examples, targets, turns, steps, chance, progress)


def train_further(layers: Layers, examples: Floats, targets: Ints, turns: Ints) -> Layers:
    """A copy of the layers, after a short run of batches."""
    further = Layers(*(weights.copy() for weights in layers))
    _descend(further, examples, targets, turns, FURTHER_STEPS, np.random.default_rng(0), silent)
    return further


def _descend(
    layers: Layers,
    examples: Floats,
    targets: Ints,
    turns: Ints,
    steps: int,
    chance: np.random.Generator,
    progress: Progress,
) -> Curve:
    """AdamW on the cross-entropy, at a rate that falls to nothing. It changes the layers in place."""
    size, wanted = min(BATCH, len(turns)), np.eye(len(layers.output_bias))
    epochs = [chance.permutation(turns) for _ in range(math.ceil(steps * size / len(turns)))]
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
    shown = (np.arange(POINTS) + 1) * (steps // POINTS * size)
    return tuple(zip(shown.tolist(), np.reshape(errors, (POINTS, -1)).mean(axis=1).tolist(), strict=True))
