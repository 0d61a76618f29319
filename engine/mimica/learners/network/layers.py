"""One hidden layer of sigmoid units, one sigmoid output for each action, and backpropagation."""

from typing import NamedTuple

import numpy as np

from mimica.data.schema import Floats

START = 2.4
"""Weights start within this, divided by the fan-in, either side of 0."""


def sigmoid(drive: Floats) -> Floats:
    level: Floats = 0.5 + 0.5 * np.tanh(0.5 * drive)
    return level


class Layers(NamedTuple):
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    @staticmethod
    def random(inputs: int, hidden: int, outputs: int, chance: np.random.Generator) -> "Layers":
        shapes = ((inputs, hidden), (hidden,), (hidden, outputs), (outputs,))
        fan_ins = (max(inputs, 1),) * 2 + (hidden,) * 2
        return Layers(*(chance.uniform(-START / n, START / n, shape) for shape, n in zip(shapes, fan_ins, strict=True)))

    def forward(self, examples: Floats) -> tuple[Floats, Floats]:
        """The hidden units' levels, and what drives each output."""
        levels = sigmoid(examples @ self.hidden + self.hidden_bias)
        return levels, levels @ self.output + self.output_bias

    def gradients(self, examples: Floats, wanted: Floats, squared: bool) -> tuple["Layers", Floats]:
        """Of half the squared error, or else the cross-entropy, summed over the examples. Also each output's miss."""
        levels, drives = self.forward(examples)
        outputs = sigmoid(drives)
        miss = outputs - wanted
        at_output = miss * outputs * (1 - outputs) if squared else miss
        at_hidden = at_output @ self.output.T * levels * (1 - levels)
        return Layers(examples.T @ at_hidden, at_hidden.sum(0), levels.T @ at_output, at_output.sum(0)), miss

    def pushes(self, example: Floats, usual: Floats) -> Floats:
        """By input and output: parts that sum to how far each drive is from what the usual inputs give.

        A hidden unit's change of level is shared among the inputs as its change of drive is, which for
        one hidden layer is what integrated gradients come to.
        """
        moves = (example - usual)[:, None] * self.hidden
        (before, _), (after, _), moved = self.forward(usual), self.forward(example), moves.sum(axis=0)
        slope = np.divide(after - before, moved, before * (1 - before), where=np.abs(moved) > 1e-7)
        pushes: Floats = moves * slope @ self.output
        return pushes
