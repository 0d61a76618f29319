"""One hidden layer of sigmoid units, one sigmoid output for each action, and backpropagation."""

from typing import NamedTuple

import numpy as np

from mimica.data.schema import Floats

INIT_RANGE = 2.4
"""Weights start within this, divided by the fan-in, either side of 0."""


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


class Layers(NamedTuple):
    """The weights and biases, or their gradients."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    @staticmethod
    def random(inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> "Layers":
        shapes = ((inputs, hidden), (hidden,), (hidden, outputs), (outputs,))
        fan_ins = (max(inputs, 1),) * 2 + (hidden,) * 2
        return Layers(*(rng.uniform(-INIT_RANGE / n, INIT_RANGE / n, s) for s, n in zip(shapes, fan_ins, strict=True)))

    def forward(self, examples: Floats) -> tuple[Floats, Floats]:
        """The hidden units' activations, and each output's logit."""
        activations = sigmoid(examples @ self.hidden + self.hidden_bias)
        return activations, activations @ self.output + self.output_bias

    def gradients(self, examples: Floats, wanted: Floats, squared: bool) -> tuple["Layers", Floats]:
        """The gradients of half the squared error, or of the cross-entropy, and each output's error."""
        activations, logits = self.forward(examples)
        outputs = sigmoid(logits)
        errors = outputs - wanted
        at_output = errors * outputs * (1 - outputs) if squared else errors
        at_hidden = at_output @ self.output.T * activations * (1 - activations)
        return Layers(examples.T @ at_hidden, at_hidden.sum(0), activations.T @ at_output, at_output.sum(0)), errors

    def contributions(self, example: Floats, mean_input: Floats) -> Floats:
        """By input and output: parts that sum to how far each logit is from what the mean input gives.

        A hidden unit's change of activation is shared among the inputs as its change of net input is, which for
        one hidden layer is what integrated gradients come to.
        """
        moves = (example - mean_input)[:, None] * self.hidden
        (before, _), (after, _), moved = self.forward(mean_input), self.forward(example), moves.sum(axis=0)
        slope = np.divide(after - before, moved, before * (1 - before), where=np.abs(moved) > 1e-7)
        contributions: Floats = moves * slope @ self.output
        return contributions
