"""Each learner's model as JSON. Whatever does not depend on the state is worked out here, once."""

import functools
from collections.abc import Iterator

import numpy as np

from mimica.data.switches import Switches
from mimica.export.companion_file.features import FeatureTable
from mimica.export.companion_file.neighbours import neighbours_json
from mimica.export.companion_file.numbering import Numbering
from mimica.export.companion_file.packing import Json, packed
from mimica.export.companion_file.stored_states import StoredStates
from mimica.learners.base import Model, TrainingSet
from mimica.learners.bayes import PAPER_RANKS, Bayes
from mimica.learners.knn import Neighbours
from mimica.learners.network.model import Network
from mimica.learners.tree import Tree
from mimica.learners.tree.axis import AxisTree
from mimica.learners.tree.split import NO_BRANCH
from mimica.learners.vote import Vote
from mimica.util.errors import MimicError, Progress


def model_json(model: Model, features: FeatureTable, states: StoredStates | None, progress: Progress) -> Json:
    numbering = Numbering(model.training, states)
    described = _model(model, numbering, progress)
    is_whole = Switches(model.training.pairs).is_whole
    columns = [features.column(each) | ({"whole": True} if is_whole(each.name) else {}) for each in numbering.columns]
    return {"actions": numbering.actions, "columns": columns, "model": described}


def usual_contexts(training: TrainingSet) -> dict[str, str]:
    """The context that goes with each action, where nothing more specific is known."""
    return {action: context for action in training.pairs.actions if (context := training.context(action))}


@functools.singledispatch
def _model(model: Model, numbering: Numbering, progress: Progress) -> Json:
    """A model as the runtimes read it. Each kind of model that they can play is registered below."""
    raise MimicError("The shipped runtimes cannot play this learner. Export another, for example with --learner tree")


_model.register(Neighbours, neighbours_json)


@_model.register
def _vote(vote: Vote, numbering: Numbering, progress: Progress) -> Json:
    return {"kind": "vote", "voters": [_model(voter, numbering, progress) for voter in vote.voters.values()]}


@_model.register
def _tree(tree: Tree, numbering: Numbering, progress: Progress) -> Json:
    return {"kind": "tree", "nodes": list(_nodes(tree, numbering, progress))}


def _nodes(tree: Tree, numbering: Numbering, progress: Progress) -> Iterator[Json]:
    by_stop = np.argsort(tree.final_node, kind="stable")
    starts = np.searchsorted(tree.final_node[by_stop], np.arange(len(tree) + 1))
    for node, (split, children) in enumerate(zip(tree.splits, tree.children, strict=True)):
        progress("Exporting the tree", node / len(tree))
        entry: Json = {}
        if split:
            entry = {
                "column": numbering.column(tree.feature(node).name),
                **({} if split.cuts is None else {"cuts": packed(split.cuts)}),
                "slots": list(map(int, split.branches)),
                "children": [children[branch] for branch in split.branches.values()],
                "otherwise": None if split.fallback == NO_BRANCH else children[split.fallback],
            }
        if not split or split.fallback == NO_BRANCH:
            ranked, here = tree.ranking(node), by_stop[starts[node] : starts[tree.end[node]]]
            scores = {action: score for action, score in ranked if score}
            # An axis's range may have pairs here and no score, if they were averaged into the answer.
            present = dict(ranked) if isinstance(tree, AxisTree) else scores
            contexts = {action: tree.training.context(action, here) for action in present}
            entry |= {
                "ranking": [numbering.action(action) for action, _ in ranked],
                "scores": packed(list(scores.values())),
            }
            if isinstance(tree, AxisTree):
                entry["amount"] = packed([tree.average(node).amount])
            if own := {action: its for action, its in contexts.items() if its != tree.training.context(action)}:
                entry["contexts"] = own
        yield entry


@_model.register
def _bayes(bayes: Bayes, numbering: Numbering, progress: Progress) -> Json:
    tables: list[Json] = []
    for place, (column, cuts) in enumerate(zip(bayes.training.pairs.columns, bayes.cuts, strict=True)):
        progress("Exporting naive Bayes", place / len(bayes.cuts))
        if bayes.tables[place] is not None:
            entry = {"terms": packed(bayes.slot_terms(place)[:, numbering.codes])}
            entry |= {} if cuts is None else {"cuts": packed(cuts)}
        elif column.missing().all():
            continue
        else:
            values, actions, terms = bayes.unbinned_terms(place)
            entry = {"values": packed(values), "actions": packed(numbering.of_codes(actions)), "terms": packed(terms)}
        tables.append({"column": numbering.column(column.name)} | entry)
    most = PAPER_RANKS if bayes.paper else len(numbering.actions)
    prior = np.where(bayes.training.pairs.action_totals, bayes.prior, -np.inf)[numbering.codes]
    return {"kind": "bayes", "most": most, "prior": packed(prior), "tables": tables}


@_model.register
def _network(network: Network, numbering: Numbering, progress: Progress) -> Json:
    inputs, layers = network.inputs, network.layers
    return {
        "kind": "network",
        "numbers": [
            {
                "column": numbering.column(feature.name),
                "scale": packed([scale.zero, scale.unit, scale.usual]),
                "has_gaps": scale.has_missing,
            }
            for feature, scale in inputs.numbers.items()
        ],
        "categories": [
            {"column": numbering.column(feature.name), "codes": codes.tolist()}
            for feature, codes in inputs.categories.items()
        ],
        **{name: packed(weights) for name, weights in layers._asdict().items()},
        "outputs": numbering.of_codes(network.known).tolist(),
    }
