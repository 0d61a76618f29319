"""What each of the tree's cards and rules says."""

from dataclasses import dataclass, replace

from mimic_gui.panels.tree.layout import Role
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.workspace import Workspace
from mimica.data.conditions import Condition
from mimica.data.wording import (
    condition_signs,
    condition_words,
    count,
    exact,
    feature_value_words,
    listing,
    percent,
    rounded,
    sum_lines,
    value_words,
)
from mimica.learners.tree import Tree, TreeEvidence
from mimica.learners.tree.axis import AxisTree


@dataclass(frozen=True)
class Card:
    """The text of one node."""

    title: str
    outcome: str
    """Which way this state went."""
    detail: str
    pairs: str
    mix: list[tuple[str, float]]
    """Each action's share of the pairs."""
    action: str | None = None


class TreeCards:
    """Makes and caches the cards for one decision."""

    def __init__(self, workspace: Workspace, evidence: TreeEvidence) -> None:
        self.workspace, self.evidence, self.tree = workspace, evidence, evidence.tree
        self._axis = workspace.shown.companion.output.part
        self._sums, self._sum_names = workspace.shown.sums, workspace.shown.sum_names
        self._made: dict[tuple[int, Role], Card] = {}

    def of(self, node: int, role: Role) -> Card:
        """A node's card in one of its roles. Laying out and painting both ask."""
        if (node, role) not in self._made:
            make = {"step": self.step, "answer": self.answer, "side": self.side, "node": self.card}[role]
            self._made[node, role] = make(node)
        return self._made[node, role]

    def signs(self, node: int) -> str:
        """The test that leads into a node."""
        condition = self.tree.shown_test(node, self.evidence.state)
        value = self.evidence.state.get(condition.feature)
        return condition_signs(condition, self._mentions_missing(condition), value, self.tree.switches)

    def _mentions_missing(self, condition: Condition) -> bool:
        """Whether to give a test's route for missing values: only if the log or this state has any."""
        absent = self.evidence.state.get(condition.feature) is None
        return condition.missing and (absent or self.tree.training.pairs.by_name[condition.feature].has_missing)

    def _mix(self, nodes: list[int]) -> tuple[str, list[tuple[str, float]]]:
        by_action = dict(
            zip(self.tree.training.pairs.actions, self.tree.counts[nodes].sum(axis=0).tolist(), strict=True)
        )
        total = sum(by_action.values())
        order = (
            by_action if isinstance(self.tree, AxisTree) else dict.fromkeys([*self.workspace.doc.styles, *by_action])
        )
        return count(total, "pair"), [(a, by_action[a] / total) for a in order if by_action.get(a)]

    def _title(self, node: int) -> str:
        name = self.tree.feature(node).name
        return self._sum_names.get(name, name)

    def card(self, node: int) -> Card:
        """A node in the whole tree."""
        tree, (pairs, mix) = self.tree, self._mix([node])
        if tree.splits[node] and isinstance(tree, AxisTree):
            numbers = tree.numbers_at(node)
            detail = f"mean {_brief(tree, numbers.mean())} · spread {_brief(tree, numbers.std())}"
            return Card(self._title(node), "", detail, pairs, mix)
        if tree.splits[node]:
            return Card(
                self._title(node),
                "",
                f"entropy {tree.entropy[node]:.2f} · gain {tree.gain[node]:.2f}",
                pairs,
                mix,
            )
        return self.answer(node)

    def answer(self, node: int) -> Card:
        pairs, mix = self._mix([node])
        if not mix:
            return Card("No answer", "", "nothing learned", pairs, mix)
        if isinstance(self.tree, AxisTree):
            return self._number(self.tree, node, pairs, mix)
        best = int(self.tree.order(node)[0])
        action, taught = self.tree.training.pairs.actions[best], self._taught(node)
        detail, weighted = f"{self.tree.counts[node, best]:,} of {pairs}", self.tree.counts[node] * self.tree.boost
        if weighted.sum() > self.tree.counts[node].sum():
            detail += f" · counts as {percent(weighted[best] / weighted.sum())}"
        detail += f" · ★ {taught}" if taught else ""
        return Card(self.workspace.doc.label(action), "", detail, "show them", mix, action)

    def _number(self, tree: AxisTree, node: int, pairs: str, mix: list[tuple[str, float]]) -> Card:
        found, part = tree.average(node), self._axis
        assert part
        counted, setting = int((found.weights > 0).sum()), part.setting(found.amount)
        detail = pairs if counted == len(found.weights) else f"{counted:,} of {pairs}"
        detail = detail if found.is_one_value else f"mean of {detail}"
        detail += f" · ★ {taught}" if (taught := self._taught(node)) else ""
        return Card(self.workspace.doc.label(setting), "", detail, "show them", mix, setting)

    def step(self, node: int) -> Card:
        """A test on the path, with the way this state went."""
        path, split = self.evidence.path, self.tree.splits[node]
        assert split
        name, after = self.tree.feature(node).name, path[path.index(node) + 1 :]
        here = feature_value_words(name, self.evidence.state.get(name), self.tree.switches, split.cuts or ())
        outcome = self.signs(after[0]) if after else "no branch"
        return Card(self._title(node), outcome, "" if outcome == here else f"here {here}", *self._mix([node]))

    def others(self, node: int) -> list[int]:
        """The branches of a test that this state did not take."""
        return [child for child in self.tree.children[node] if child not in self.evidence.path]

    def side(self, node: int) -> Card:
        others = self.others(node)
        pairs, mix = self._mix(others)
        outcome = self.signs(others[0]) if len(others) == 1 else "otherwise"
        if (rules := sum(map(self.tree.leaves_under, others))) == 1:
            return replace(self.answer(others[0]), outcome=outcome, detail="", pairs=pairs)
        return Card(f"→ {rules:,} rules", outcome, "", pairs, mix)

    def _taught(self, node: int) -> int:
        training = self.tree.training
        stops = self.tree.final_node[training.reinforcement]
        return int(((stops >= node) & (stops < self.tree.end[node])).sum())

    def rule_words(self, node: int) -> str:
        state = self.evidence.state
        rule = self.tree.shown_rule(node, state)
        clauses = [
            condition_words(c, self._mentions_missing(c), state.get(c.feature), self.tree.switches) for c in rule
        ]
        return listing(clauses) or "always"

    def tip(self, node: int) -> str:
        tree, total = self.tree, int(self.tree.counts[node].sum())
        lines = [f"Reached when {self.rule_words(node)}." if node else "Every state starts here.", ""]
        for code in [code for code in tree.order(node).tolist() if tree.counts[node, code]][:8]:
            label, n = self.workspace.doc.label(tree.training.pairs.actions[code]), int(tree.counts[node, code])
            boost = f", each counted {tree.boost[code]:.1f} times" if tree.boost[code] > 1 else ""
            lines.append(f"{label}: {count(n, 'pair')} ({percent(n / total)}){boost}")
        if taught := self._taught(node):
            lines.append(f"★ Among them, {count(taught, 'reinforcement pair')}.")
        lines += ["", *self._measures(node)]
        if tree.splits[node]:
            ways = listing([self.signs(child) for child in tree.children[node][:8]], "or")
            lines.append(f"Test: is {tree.feature(node).name} {ways}?")
            lines += [f"The exact threshold is {exact(cut)}." for cut in self._rounded_cuts(node)]
            if own := self._sums.get(tree.feature(node).name):
                state = self.evidence.state
                lines += ["", f"In this state it is {value_words(state.get(own.name))}:", *sum_lines(own, state)]
        return "\n".join([*lines, "", "Click to list these pairs."])

    def _rounded_cuts(self, node: int) -> list[float]:
        """The threshold of a node's test, if it is shown rounded."""
        child, split = self.tree.children[node][0], self.tree.splits[node]
        is_rounded = self.tree.shown_test(child, self.evidence.state) != self.tree.test(child, self.evidence.state)
        return list(split.cuts or ()) if split and is_rounded else []

    def _measures(self, node: int) -> list[str]:
        tree = self.tree
        if not isinstance(tree, AxisTree):
            gain = [f"Gain {tree.gain[node]:.3f} bits: how much of that the test removes."] * bool(tree.splits[node])
            return [f"Entropy {tree.entropy[node]:.3f} bits: how mixed the actions are here.", *gain]
        if not len(numbers := tree.numbers_at(node)):
            return []
        lines = [f"Mean {_brief(tree, numbers.mean())}, spread {_brief(tree, numbers.std())} (a standard deviation)."]
        if not tree.splits[node] and (left_out := int((tree.average(node).weights == 0).sum())):
            lines.append(f"The answer leaves out the {left_out:,} that were far from the rest.")
        return lines


def _brief(tree: AxisTree, number: float) -> str:
    """A mean or a spread, to no more places than the axis's answers have."""
    axis = tree.training.pairs.axis
    return rounded(round(float(number), max(axis.decimals, 1) if axis else 3) + 0.0)


def rule_nodes(tree: Tree) -> list[int]:
    """The leaves, those that cover the most play first."""
    leaves: list[int] = tree.leaves[(-tree.counts[tree.leaves].sum(axis=1)).argsort(kind="stable")].tolist()
    return leaves


def rules_sheet(cards: TreeCards, nodes: list[int]) -> Sheet:
    def cell(row: int, column: int) -> Cell:
        if column == 1:
            return Cell(cards.rule_words(nodes[row]))
        card = cards.answer(nodes[row])
        return Cell(card.title, action=card.action) if column == 0 else Cell(card.detail, "muted", right=True)

    pairs = "From" if isinstance(cards.tree, AxisTree) else "Pairs that agree"
    return Sheet((Cell("It does"), Cell("When"), Cell(pairs, right=True)), len(nodes), cell)
