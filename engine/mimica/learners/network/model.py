"""A trained network, and each feature's contribution to its outputs for one state."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mimica.data.decision import FOR_DESIGNER, Audience, Evidence, TextTable
from mimica.data.pair_table import Mark, PairTable
from mimica.data.rows import subsample
from mimica.data.schema import Floats, Ints
from mimica.data.switches import Switches
from mimica.data.values import Label, State
from mimica.data.wording import feature_value_words, listing, percent
from mimica.learners.base import NO_ANSWER, NOTHING_LEARNED, Model, TrainingSet, cache_key, repeats_of_corrections
from mimica.learners.equalising import oversample, pad_weights
from mimica.learners.network.inputs import InputEncoder
from mimica.learners.network.layers import Layers, sigmoid
from mimica.learners.network.training import Curve, train_further

ROW_BATCH = 16384
MIN_OUTPUT = 1e-12
"""The least that an output can be, so that the outputs' shares are always defined."""
NOTABLE = 0.25
"""A feature is named if it contributes this share of the strongest contribution either way."""
MAX_COMPARED, CLOSEST_SHARE, MIN_CLOSEST = 20_000, 0.05, 10
CORRECTION_CACHE_SIZE = 3
MAX_REHEARSED = 2000
"""How many earlier pairs it is shown again beside the corrections, so that it does not forget them."""


def sample_rows(pairs: PairTable, most: int) -> Ints:
    """About so many rows, with every correction among them."""
    return np.union1d(subsample(np.arange(len(pairs)), most), np.flatnonzero(pairs.marked(Mark.CORRECTION)))


@dataclass(frozen=True, eq=False)
class Network(Model):
    training: TrainingSet
    inputs: InputEncoder
    layers: Layers
    known: Ints
    """The action of each output."""
    mean_input: Floats
    """The mean of each input in training, which contributions are measured from."""
    boost: Floats
    curve: Curve
    learns_corrections: bool = False
    _corrected: dict[Hashable, Layers] = field(default_factory=dict, init=False, repr=False)
    """Its layers after the latest few sets of corrections."""

    def _shares(self, logits: Floats) -> Floats:
        outputs = np.maximum(sigmoid(logits), MIN_OUTPUT)
        shares = np.zeros((*logits.shape[:-1], len(self.training.pairs.actions)))
        shares[..., self.known] = outputs / outputs.sum(axis=-1, keepdims=True)
        return shares

    def decide(self, state: State) -> "NetworkEvidence":
        example = self.inputs.encode_state(state)
        logits = self.layers.forward(example)[1]
        shares = self._shares(logits)
        ranked = self.training.ranking(np.argsort(-shares, kind="stable"), shares) if len(self.known) else ()
        return NetworkEvidence(ranked, self, state, example, logits)

    def shares(self, pairs: PairTable) -> Floats:
        blocks = (pairs.take(slice(start, start + ROW_BATCH)) for start in range(0, len(pairs) or 1, ROW_BATCH))
        return np.concatenate([self._shares(self.layers.forward(self.inputs.encode(block))[1]) for block in blocks])

    def choose(self, pairs: PairTable) -> Ints:
        return self.shares(pairs).argmax(axis=1) if len(self.known) else np.full(len(pairs), NO_ANSWER)

    def reinforced(self, training: TrainingSet) -> "Network":
        """Train a little further on any corrections. A new action gets an output only at a retraining."""
        counted = replace(self, training=training, boost=pad_weights(self.boost, training))
        added = training.pairs.take(slice(len(self.training), None))
        corrections = added.take(added.marked(Mark.CORRECTION) & np.isin(added.action.data, self.known))
        if not (self.learns_corrections and len(corrections)):
            return counted
        if (layers := self._corrected.get(key := cache_key(corrections))) is None:
            sample = self.training.pairs.take(sample_rows(self.training.pairs, MAX_REHEARSED)).concat_view(corrections)
            epoch_rows = np.concatenate([oversample(sample.action.data, self.boost), repeats_of_corrections(sample)])
            targets = np.searchsorted(self.known, sample.action.data)
            layers = self._corrected[key] = train_further(self.layers, self.inputs.encode(sample), targets, epoch_rows)
            for old in list(self._corrected)[:-CORRECTION_CACHE_SIZE]:
                self._corrected.pop(old, None)
        return replace(counted, layers=layers)

    def output_of(self, action: str) -> int | None:
        (places,) = np.nonzero(self.known == self.training.pairs.action.feature.code(action))
        return int(places[0]) if len(places) else None


@dataclass(frozen=True, eq=False)
class NetworkEvidence(Evidence):
    """The input and the logits behind one ranking."""

    model: Network
    state: State
    example: Floats
    logits: Floats
    """What goes into each output's sigmoid: the mean input's logit, plus every feature's contribution."""

    @property
    def outputs(self) -> dict[str, float]:
        """The output for each action that it was trained on, the highest first."""
        places = ((action, self.model.output_of(action)) for action, _ in self.ranked)
        return {action: float(sigmoid(self.logits)[place]) for action, place in places if place is not None}

    @cached_property
    def _contributions(self) -> Floats:
        """The contributions, by feature and output."""
        contributions = np.zeros((len(self.model.inputs.features), len(self.logits)))
        np.add.at(
            contributions, self.model.inputs.owner, self.model.layers.contributions(self.example, self.model.mean_input)
        )
        return contributions

    def contributions(self, action: str, other: str | None = None) -> tuple[float, dict[str, float]]:
        """The mean input's logit for an action, and each feature's contribution. With `other`, less that one's."""
        signs = np.zeros(len(self.logits))
        signs[self.model.output_of(action)] += 1
        if other is not None:
            signs[self.model.output_of(other)] -= 1
        names = (feature.name for feature in self.model.inputs.features)
        baseline = self.model.layers.forward(self.model.mean_input)[1] @ signs
        return float(baseline), dict(zip(names, (self._contributions @ signs).tolist(), strict=True))

    @property
    def rival(self) -> str | None:
        return next((action for action in self.outputs if action != self.action), None)

    def clause(self, name: str) -> str:
        feature = self.model.training.pairs.by_name[name].feature
        value, switches = feature.coerce(self.state.get(name)), Switches(self.model.training.pairs)
        return f"{name} is {feature_value_words(name, value, switches)}"

    def top_features(self) -> list[str]:
        if self.action is None or self.rival is None:
            return []
        contributions = self.contributions(self.action, self.rival)[1]
        strongest = sorted(contributions, key=lambda name: -contributions[name])[:5]
        return [name for name in strongest if contributions[name] > NOTABLE * max(map(abs, contributions.values()))]

    def reason(self, label: Label, audience: Audience = FOR_DESIGNER) -> str:
        if self.action is None:
            taught = " A network learns the pairs from your verdicts when it is retrained." * bool(
                len(self.model.training)
            )
            return NOTHING_LEARNED + taught
        if (rival := self.rival) is None:
            return "Because it is the only action it has been trained on."
        (baseline, contributions), names = self.contributions(self.action, rival), self.top_features()[:3]
        clauses, network = listing(list(map(self.clause, names))), "the companion" if audience.plain else "the network"
        if names and contributions[names[0]] >= baseline:
            verb = "pushes" if len(names) == 1 else "push"
            return f"Because {clauses}, which {verb} {network} toward it and away from {label(rival)}."
        also = f", and because {clauses}" if names else ""
        return f"Because {network} prefers it to {label(rival)} in an average {audience.state}{also}."

    def context(self, action: str) -> str | None:
        return self.model.training.context(action)

    def supporting_rows(self, action: str) -> Ints:
        """The action's stretches whose hidden activations are most like this state's. All pairs shaped the weights."""
        model = self.model
        taught = model.training.pairs.action
        among = subsample(np.flatnonzero(taught.data == taught.feature.code(action)), MAX_COMPARED)
        activations = model.layers.forward(model.inputs.encode(model.training.pairs.take(among)))[0]
        gaps = np.square(activations - model.layers.forward(self.example)[0]).sum(axis=1)
        closest = np.argsort(gaps, kind="stable")[: max(int(CLOSEST_SHARE * len(among)), MIN_CLOSEST)]
        stretch = model.training.stretch
        return model.training.rows_with(action, np.flatnonzero(np.isin(stretch, stretch[among[closest]])))

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        shares = dict(self.ranked)
        rows = [(label(action), f"{output:.3f}", percent(shares[action])) for action, output in self.outputs.items()]
        return TextTable(("Action", "Output", "Share"), rows)

    def as_json(self) -> dict[str, Any]:
        outputs, ranked = self.outputs, []
        for entry in self.ranked:
            ranked.append(entry._asdict())
            if entry.action in outputs:
                baseline, contributions = self.contributions(entry.action)
                ranked[-1] |= {"output": outputs[entry.action], "usual_drive": baseline, "pushes": contributions}
        return {"ranked": ranked, "curve": [{"examples": n, "error": error} for n, error in self.model.curve]}
