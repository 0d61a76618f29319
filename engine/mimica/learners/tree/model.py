"""A grown tree as flat arrays, and the path that a state takes through it."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from mimica.data.conditions import Condition, Conditions, OneOf, Range, merge
from mimica.data.decision import FOR_DESIGNER, Audience, Evidence, Ranked, TextTable
from mimica.data.pair_table import Mark, PairTable
from mimica.data.rows import count_distinct, subsample
from mimica.data.schema import Feature, Floats, Ints, Mask
from mimica.data.switches import Switches
from mimica.data.values import Label, State, as_text, parse_number
from mimica.data.wording import (
    condition_signs,
    condition_words,
    count,
    feature_value_words,
    listing,
    percent,
    shortest,
    value_words,
)
from mimica.learners.base import NO_ANSWER, NOTHING_LEARNED, Model, TrainingSet
from mimica.learners.equalising import boost_words, pad_weights
from mimica.learners.statistics import total_bits
from mimica.learners.tree.corrections import Growth, Regrown, regrow
from mimica.learners.tree.short_thresholds import rounding_limits, short_threshold
from mimica.learners.tree.split import NO_BRANCH, Node, Split

LEADING_REASONS = 3
LISTED_VALUES = 3
SCORES_TO_PRECOMPUTE = 2048
MOST_PAIRS_FOR_ROUNDING = 5000
MAX_AFFECTED_LEAVES = 16
"""With more affected leaves than this, looking for their states is no quicker than asking about every state."""


@dataclass(frozen=True, eq=False)
class Tree(Model):
    """A fitted decision tree. Nodes are numbered depth first from the root, 0, so a subtree is a range of numbers."""

    training: TrainingSet
    splits: tuple[Split | None, ...]
    children: tuple[tuple[int, ...], ...]
    parent: Ints
    end: Ints
    """One past the last node of each subtree."""
    counts: Ints
    """Pairs by node and action, with every reinforcement pair."""
    entropy: Floats
    gain: Floats
    """Both in bits, as they were when the tests were chosen."""
    final_node: Ints
    """The node where each training row ends up."""
    boost: Floats
    growth: Growth | None = None
    """How a branch is grown again around a correction. The paper's tree only counts one."""
    _conditions: dict[int, Condition] = field(default_factory=dict, init=False, repr=False)
    _contexts: dict[tuple[int, str], str | None] = field(default_factory=dict, init=False, repr=False)
    _rankings: dict[int, tuple[Ranked, ...]] = field(default_factory=dict, init=False, repr=False)
    _limits: dict[int, tuple[float, ...]] = field(default_factory=dict, init=False, repr=False)
    _regrown: Regrown = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, training: TrainingSet, root: Node, boost: Floats, growth: Growth | None = None) -> "Tree":
        nodes: list[Node] = []
        parent: list[int] = []
        children: list[list[int]] = []
        final_node, stack = np.zeros(len(training), np.int32), [(root, -1)]
        while stack:
            (grown, above), node = stack.pop(), len(nodes)
            nodes.append(grown)
            parent.append(above)
            children.append([])
            if above >= 0:
                children[above].append(node)
            stack += [(child, node) for child in reversed(grown.children)]
            if not grown.children:
                final_node[grown.rows] = node
        end = list(range(1, len(nodes) + 1))
        for node in reversed(range(len(nodes))):
            end[node] = end[children[node][-1]] if children[node] else end[node]
        counts = np.array([grown.counts for grown in nodes])
        bits, sizes = total_bits(counts), np.maximum(counts.sum(axis=1), 1)
        below = np.bincount(np.array(parent[1:], int), bits[1:], minlength=len(nodes))
        gain = np.where([bool(linked) for linked in children], np.maximum(bits - below, 0) / sizes, 0.0)
        splits, links = tuple(grown.split for grown in nodes), tuple(map(tuple, children))
        entropy = np.maximum(bits, 0) / sizes
        shape = splits, links, np.array(parent), np.array(end)
        return cls(training, *shape, counts, entropy, gain, final_node, boost, growth)

    def __len__(self) -> int:
        return len(self.splits)

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.end == np.arange(len(self)) + 1)

    def leaves_under(self, node: int) -> int:
        first, last = np.searchsorted(self.leaves, [node, self.end[node]])
        return int(last - first)

    def feature(self, node: int) -> Feature:
        """The feature that an inner node tests."""
        return self.training.pairs.columns[self._split(node).column].feature

    def condition(self, node: int) -> Condition:
        """What leads into a node from its parent."""
        if node not in self._conditions:
            above = int(self.parent[node])
            self._conditions[node] = self._split(above).condition(self.feature(above), self.children[above].index(node))
        return self._conditions[node]

    @property
    def switches(self) -> Switches:
        return Switches(self.training.pairs)

    def path_to(self, node: int) -> list[int]:
        path = [node]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def rule(self, node: int) -> list[Condition]:
        """Everything that holds at a node, one condition per feature."""
        return merge(self.condition(step) for step in self.path_to(node)[1:])

    def simplified(self, condition: Condition, state: State | None = None) -> Condition:
        """Turn "not a, b or c" into "d", where that is as true of `state` and no longer to say."""
        if not (isinstance(condition, OneOf) and condition.negated and condition.values):
            return condition
        seen = self.training.pairs.by_name[condition.feature].seen
        rest, value = tuple(filter(condition.holds, seen)), (state or {}).get(condition.feature)
        is_unseen = value is not None and as_text(value) not in seen
        if is_unseen or not 0 < len(rest) <= max(len(condition.values), LISTED_VALUES):
            return condition
        return OneOf(condition.feature, rest, missing=condition.missing)

    def test(self, node: int, state: State | None = None) -> Condition:
        """What leads into a node, as it reads best: without the values that earlier tests took away."""
        condition = self.condition(node)
        if isinstance(condition, OneOf):
            earlier = map(self.condition, self.path_to(node)[1:])
            (condition,) = merge(step for step in earlier if step.feature == condition.feature)
        return self.simplified(condition, state)

    def shown_test(self, node: int, state: State | None = None) -> Condition:
        """As `test`, with no more digits than matter. It is for display only, and sends `state` the same way."""
        return self._shortened(self.test(node, state), int(self.parent[node]), state or {})

    def shown_rule(self, node: int, state: State | None = None) -> list[Condition]:
        """As `rule`, simplified and with its thresholds as `shown_test` gives them."""
        path = self.path_to(node)
        steps = (self._shortened(self.condition(child), above, state or {}) for above, child in pairwise(path))
        return [self.simplified(condition, state) for condition in merge(steps)]

    def _shortened(self, condition: Condition, node: int, state: State) -> Condition:
        """One of a node's branches, with its threshold rounded."""
        cuts = self._split(node).cuts or ()
        if not isinstance(condition, Range) or len(cuts) != 1 or shortest(cuts[0]) == cuts[0]:
            return condition
        short = short_threshold(cuts[0], self._rounding_limits(node, cuts[0]), state.get(condition.feature))
        low, high = (short if end == cuts[0] else end for end in (condition.low, condition.high))
        return msgspec.structs.replace(condition, low=low, high=high)

    def _rounding_limits(self, node: int, threshold: float) -> tuple[float, ...]:
        if node not in self._limits:
            column, rows = self._split(node).column, subsample(self.rows_at(node), MOST_PAIRS_FOR_ROUNDING)
            related = (self.splits[each] for each in (*self.path_to(node)[:-1], *range(node + 1, self.end[node])))
            others = [cut for split in related if split and split.column == column for cut in split.cuts or ()]
            self._limits[node] = rounding_limits(threshold, self.training.pairs.columns[column].at(rows), others)
        return self._limits[node]

    def rows_at(self, node: int) -> Ints:
        end = int(self.end[node])
        return np.flatnonzero(
            self.final_node == node if end == node + 1 else (self.final_node >= node) & (self.final_node < end)
        )

    def context(self, node: int, action: str) -> str | None:
        if self.training.pairs.context.feature.values and (node, action) not in self._contexts:
            self._contexts[node, action] = self.training.context(action, self.rows_at(node))
        return self._contexts.get((node, action))

    def order(self, node: int) -> Ints:
        """The actions by their count at a node. The nearest ancestor that can settles a tie."""
        return np.lexsort(-self.counts[self.path_to(node)] * self.boost)

    @cached_property
    def first(self) -> Ints:
        """The first of each node's `order`."""
        weighted = self.counts * self.boost
        first: Ints = weighted.argmax(axis=1)
        for node in np.flatnonzero((weighted == weighted.max(axis=1, keepdims=True)).sum(axis=1) > 1).tolist():
            first[node] = self.order(node)[0]
        return first

    def walk(self, state: State) -> list[int]:
        path, features = [node := 0], self.training.pairs.features
        while split := self.splits[node]:
            feature = features[split.column]
            slot = split.slot(feature, feature.coerce(state.get(feature.name)))
            if (branch := split.branches.get(slot, split.fallback)) == NO_BRANCH:
                break
            path.append(node := self.children[node][branch])
        return path

    def decide(self, state: State) -> "TreeEvidence":
        path = self.walk(state)
        return TreeEvidence(self.ranking(path[-1]), self, tuple(path), state)

    def ranking(self, node: int) -> tuple[Ranked, ...]:
        if node not in self._rankings:
            counts = self.counts[node] * self.boost
            ranked = self.training.ranking(self.order(node), counts / counts.sum()) if counts.any() else ()
            self._rankings[node] = ranked
        return self._rankings[node]

    def warm_up(self) -> None:
        _ = self.training.played_totals, [column.seen for column in self.training.pairs.columns if not column.is_number]
        busiest = self.leaves[np.argsort(-self.counts[self.leaves].sum(axis=1))]
        for leaf in busiest[: SCORES_TO_PRECOMPUTE // max(len(self.boost), 1)].tolist():
            self.ranking(leaf)

    def final_nodes(self, pairs: PairTable) -> Ints:
        columns = pairs.with_features(self.training.pairs.features).columns
        final_node = np.zeros(len(pairs), np.int32)
        stack = [(0, np.arange(len(pairs)))]
        while stack:
            node, rows = stack.pop()
            if (split := self.splits[node]) is None or split.fallback == NO_BRANCH:
                final_node[rows] = node
            if len(rows) and split:
                branch = split.route(columns[split.column].take(rows))
                stack += [(child, rows.compress(branch == place)) for place, child in enumerate(self.children[node])]
        return final_node

    def shares(self, pairs: PairTable) -> Floats:
        counts = self.counts[self.final_nodes(pairs)] * self.boost
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares

    def groups(self, pairs: PairTable) -> Ints:
        return self.final_nodes(pairs)

    @property
    def row_budget(self) -> int:
        return 2_000_000

    def choose(self, pairs: PairTable) -> Ints:
        if not len(self.training):
            return np.full(len(pairs), NO_ANSWER)
        return self.first.take(self.final_nodes(pairs))

    def affected_rows(self, reinforced: Model) -> Mask:
        return self._affected_nodes(reinforced).take(self.final_node)

    def affected_regions(self, reinforced: Model) -> list[Conditions]:
        leaves = self.leaves[self._affected_nodes(reinforced)[self.leaves]].tolist()
        stops_short = any(split and split.fallback == NO_BRANCH for split in self.splits)
        if stops_short or len(leaves) > MAX_AFFECTED_LEAVES:
            return super().affected_regions(reinforced)
        return [tuple(self.rule(leaf)) for leaf in leaves]

    def _affected_nodes(self, reinforced: Model) -> Mask:
        """The nodes whose ranking may change. More pairs at a node change its own, and may settle a tie below."""
        assert isinstance(reinforced, Tree)
        if reinforced.counts.shape != self.counts.shape or reinforced.splits != self.splits:
            return np.ones(len(self), bool)
        weighted = np.sort(self.counts * self.boost, axis=1)
        tied = np.flatnonzero((weighted[:, 1:] == weighted[:, :-1]).any(axis=1))
        affected: Mask = np.array((reinforced.counts != self.counts).any(axis=1))
        affected[tied] |= (reinforced._orders(tied) != self._orders(tied)).any(axis=1)
        return affected

    def _orders(self, nodes: Ints) -> Ints:
        paths = [nodes]
        while paths[-1].any():
            paths.append(np.maximum(self.parent[paths[-1]], 0))
        return np.lexsort(-self.counts[paths[::-1]] * self.boost)

    def reinforced(self, training: TrainingSet) -> "Tree":
        """The added pairs are counted in their leaves, and the branch around each correction is grown again."""
        extra = training.pairs.take(slice(len(self.training), None))
        counts = np.pad(self.counts, ((0, 0), (0, len(extra.actions) - self.counts.shape[1])))
        reached = self.final_nodes(extra)
        for node, action in zip(reached.tolist(), extra.action.data.tolist(), strict=True):
            counts[self.path_to(node), action] += 1
        final_node, boost = np.concatenate([self.final_node, reached]), pad_weights(self.boost, training)
        counted = replace(self, training=training, counts=counts, final_node=final_node, boost=boost)
        if self.growth is None or not extra.marked(Mark.CORRECTION).any():
            return counted
        nodes = counted._linked_nodes()
        regrow(nodes, training.pairs, len(self.training), self.growth, boost, self._regrown)
        return self.of(training, nodes[0], boost, self.growth)

    def _linked_nodes(self) -> list[Node]:
        """Its nodes, in the linked form that they had while it grew."""
        order = np.argsort(self.final_node.astype(np.min_scalar_type(len(self))), kind="stable")
        starts = np.append(0, np.bincount(self.final_node, minlength=len(self)).cumsum()).tolist()
        nodes = [
            Node(order[starts[node] : starts[end]], self.counts[node], self.splits[node])
            for node, end in enumerate(self.end.tolist())
        ]
        for node, children in zip(nodes, self.children, strict=True):
            node.children = [nodes[child] for child in children]
        return nodes

    def _split(self, node: int) -> Split:
        split = self.splits[node]
        assert split is not None
        return split


@dataclass(frozen=True, eq=False)
class TreeEvidence(Evidence):
    """The path behind one ranking."""

    tree: Tree
    path: tuple[int, ...]
    """From the root to where the state stops: a leaf, or in the paper's tree a test with no branch for it."""
    state: State

    def top_features(self) -> list[str]:
        """The features on the path, by how much their tests raised the chosen action's share."""
        if len(self.path) < 2:
            return []
        counts = self.tree.counts[list(self.path)]
        shares = counts[:, self.tree.order(self.path[-1])[0]] / counts.sum(axis=1)
        lift: defaultdict[str, float] = defaultdict(float)
        for node, rise in zip(self.path, np.diff(shares).tolist(), strict=False):
            lift[self.tree.feature(node).name] += rise
        return sorted(lift, key=lambda name: -lift[name])

    def context(self, action: str) -> str | None:
        return self.tree.context(self.path[-1], action)

    def supporting_rows(self, action: str) -> Ints:
        return self.tree.training.rows_with(action, self.tree.rows_at(self.path[-1]))

    def reason(self, label: Label, audience: Audience = FOR_DESIGNER) -> str:
        if self.action is None:
            return NOTHING_LEARNED
        rule = {condition.feature: condition for condition in self.tree.shown_rule(self.path[-1], self.state)}
        names = self.top_features()
        clauses = [self._clause(rule[name]) for name in names[:LEADING_REASONS]]
        rest, sentences = len(names) - len(clauses), []
        if clauses:
            lesser = f" (and {count(rest, 'lesser reason')})" if rest else ""
            sentences.append(f"Because {listing(clauses)}{lesser}.")
        if self.tree.splits[self.path[-1]]:
            feature = self.tree.feature(self.path[-1])
            value = feature_value_words(feature.name, feature.coerce(self.state.get(feature.name)), self.tree.switches)
            lack = "It has learned nothing" if audience.plain else "The tree has no branch"
            sentences.append(f"{lack} for when {feature.name} is {value}, so it stops there.")
        elif not clauses:
            sentences.append(self._without_tests(audience))
        elif absent := [name for name in names[LEADING_REASONS:] if self.state.get(name) is None]:
            sentences.append(f"It had no value for {listing(absent, most=3)}.")
        boosted = boost_words(self.tree.boost, self.tree.training, self.action, label, audience)
        return " ".join([*sentences, self._play_count_sentence(label, audience)]) + boosted

    def _without_tests(self, audience: Audience) -> str:
        played = self.tree.training.played_totals
        most = "the player did" if 0 < played[self.tree.order(0)[0]] == played.max() else "it was taught"
        return f"Because it is what {most} most, and {'nothing' if audience.plain else 'no feature'} says otherwise."

    def _clause(self, condition: Condition) -> str:
        feature = self.tree.training.pairs.by_name[condition.feature].feature
        value = feature.coerce(self.state.get(feature.name))
        if value is None:
            return f"{feature.name} is missing"
        if isinstance(value, str) and value not in feature.values:
            return f"{feature.name} is {value} (never seen before)"
        return condition_words(condition, value=value, switches=self.tree.switches)

    def _play_count_sentence(self, label: Label, audience: Audience) -> str:
        """A sentence on how often the player did the action at this node. An occasion is a stretch."""
        training, node = self.tree.training, self.path[-1]
        here = self.tree.rows_at(node)
        same = training.pairs.action.data[here] == self.tree.order(node)[0]
        played = ~training.reinforcement[here]
        stretch = training.stretch.take(here)
        times, of = (count_distinct(stretch.compress(mask)) for mask in (played & same, played))
        action = label(training.pairs.actions[self.tree.order(node)[0]])
        if not times:
            record = f"The player never chose {action} there"
        elif of == 1:
            record = f"The player was here once, and chose {action}"
        elif played.sum() == of:
            record = f"The player chose {action} there {times:,} of {count(of, 'time')}"
        else:
            share = percent((played & same).sum() / played.sum())
            record = f"The player chose {action} there {share} of the time, on {count(times, 'occasion')}"
        if not (taught := int((same & ~played).sum())):
            return f"{record}."
        backers = count(taught, "correction") if audience.plain else f"{count(taught, 'pair')} from your verdicts"
        backing = f"{backers} {'says' if taught == 1 else 'say'} so"
        return f"{record}, {'and' if times else 'but'} {backing}." if of else f"{backing}."

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        tree, rows = self.tree, []
        for node, child in zip(self.path, self.path[1:], strict=False):
            condition, split = tree.shown_test(child, self.state), tree.splits[node]
            value = self.state.get(condition.feature)
            here = value_words(value, split.cuts or () if split else ())
            test = condition_words(condition, value is None, parse_number(here), tree.switches)
            here = feature_value_words(condition.feature, value, tree.switches, split.cuts or () if split else ())
            figures = f"{tree.counts[node].sum():,}", f"{tree.entropy[node]:.3f}", f"{tree.gain[node]:.3f}"
            rows.append((test, here, *figures))
        return TextTable(("Test", "Here", "Pairs", "Entropy", "Gain"), rows)

    def as_json(self) -> dict[str, Any]:
        tree, steps = self.tree, []
        for node, child in zip(self.path, self.path[1:], strict=False):
            name = tree.feature(node).name
            value = self.state.get(name)
            steps.append(
                {
                    "feature": name,
                    "test": condition_signs(tree.test(child, self.state), value is None, value, tree.switches),
                    "entropy": float(tree.entropy[node]),
                    "gain": float(tree.gain[node]),
                    "pairs": int(tree.counts[node].sum()),
                }
            )
        counts = zip(tree.training.pairs.actions, tree.counts[self.path[-1]].tolist(), strict=True)
        times = {a: n for a, n in zip(tree.training.pairs.actions, tree.boost.tolist(), strict=True) if n > 1}
        shown = {"path": steps, "leaf": {action: n for action, n in counts if n}}
        return super().as_json() | shown | ({"equalised": times} if times else {})
