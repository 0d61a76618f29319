"""Results as JSON, or as text for a person."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mimica.analysis.audit import REBUILT_DIFFERS, agrees
from mimica.companion import Companion
from mimica.data.decision import Decision, Evidence, Ranked
from mimica.data.play_events import DecisionRecord
from mimica.data.values import parse_number
from mimica.data.wording import condition_words, count, moment, percent, rounded, signed, value_words
from mimica.learners import AUTO, LEARNERS
from mimica.learners.auto import Choice
from mimica.learners.bayes import BayesEvidence
from mimica.learners.knn import NeighbourEvidence
from mimica.learners.network import NetworkEvidence
from mimica.learners.tree import TreeEvidence
from mimica.learners.vote import VoteEvidence
from mimica.session.summary import Summary

SKIPPED_SHOWN = 20


def print_json(value: Any) -> None:
    print(json.dumps(_strict(value), allow_nan=False))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    if table.row_count:
        Console(highlight=False).print(Padding(table, (0, 0, 0, 2), expand=False))


def print_summary(summary: Summary) -> None:
    taught = f", and {count(summary.reinforcement_pairs, 'reinforcement pair')}" if summary.reinforcement_pairs else ""
    taught += f"\n{count(summary.decisions, 'live decision')}" if summary.decisions else ""
    print(f"{count(summary.pairs, 'pair')}{taught}\n\n{count(len(summary.actions), 'action')}")
    print_table(
        ("Action", "Pairs", "Share"),
        [(a, f"{n:,}", percent(n / summary.pairs)) for a, n in summary.actions.items()],
    )
    if len(summary.logs) > 1:
        print(f"\n{count(len(summary.logs), 'log')}")
        print_table(("Log", "Pairs"), [(name, f"{n:,}") for name, n in summary.logs.items()])
    print(f"\n{count(len(summary.features), 'feature')}")
    print_table(("Feature", "Kind"), [(feature.name, feature.kind.value) for feature in summary.features])
    if summary.ignored:
        print(f"\nIgnored: {', '.join(summary.ignored)}")
    if summary.skipped:
        print(f"\n{count(summary.skipped_count, 'line')} skipped")
        for name, entry in summary.skipped[:SKIPPED_SHOWN]:
            print(f"  {name}, line {entry.line}: {entry.reason}")
        if len(summary.skipped) > SKIPPED_SHOWN:
            listed = f"the {len(summary.skipped):,} that the session keeps" if summary.unlisted else "them all"
            print(f"  Add --json to list {listed}.")
    for warning in summary.warnings:
        print(f"\nWarning: {warning}")


def print_decision(decision: Decision, companion: Companion) -> None:
    label = decision.label
    print(f"{LEARNERS[decision.learner]}: {label(decision.action) if decision.action else 'no answer'}")
    print(f"  {decision.sentence}")
    _print_evidence(decision.evidence, companion)
    if decision.learner == AUTO:
        print_choice(companion.choice(), "What auto is")


def print_choice(choice: Choice, title: str) -> None:
    print(f"\n{title}", choice.what, *choice.why, sep="\n  ")


def decisions_as_json(decisions: Sequence[Decision], companion: Companion) -> dict[str, Any]:
    shown = {each.learner: each.as_json() for each in decisions}
    if AUTO in shown:
        shown[AUTO]["choice"] = companion.choice().as_json()
    return shown


def _print_evidence(evidence: Evidence, companion: Companion) -> None:
    label = companion.label
    if isinstance(evidence, VoteEvidence):
        votes = [
            (label(a), *(percent(evidence.share(v, a)) for v in evidence.votes), percent(s)) for a, s in evidence.ranked
        ]
        print_table(("Action", *(LEARNERS[voter] for voter in evidence.votes), "Together"), votes)
        for voter, own in evidence.votes.items():
            print(f"  {LEARNERS[voter]}: {label(own.action) if own.action else 'no answer'}. {own.reason(label)}")
    elif isinstance(evidence, NetworkEvidence):
        outputs = [(label(a), f"{o:.3f}", percent(dict(evidence.ranked)[a])) for a, o in evidence.outputs.items()]
        print_table(("Action", "Output", "Share"), outputs)
    elif isinstance(evidence, TreeEvidence):
        print_table(("Test", "Here", "Pairs", "Entropy", "Gain"), _path_rows(evidence))
    elif isinstance(evidence, NeighbourEvidence):
        found = zip(evidence.rows, evidence.actions, evidence.distances.tolist(), strict=True)
        rows = [(str(row), moment(companion.pairs, row), label(a), rounded(d)) for row, a, d in found]
        print_table(("Row", "When", "Action", "Distance"), rows)
    elif isinstance(evidence, BayesEvidence):
        shares = [(label(a), signed(evidence.totals[evidence.code(a)]), percent(s)) for a, s in evidence.ranked]
        print_table(("Action", "ln p", "Share"), shares)


def print_decided(
    decided: DecisionRecord, decisions: list[Decision], companion: Companion, now: bool, as_json: bool
) -> None:
    same = any(each.learner == decided.learner and agrees(decided, each) for each in decisions)
    if as_json:
        recorded = msgspec.structs.asdict(decided) | {"ranked": [Ranked(*entry)._asdict() for entry in decided.ranked]}
        recorded["memory"] = decided.memory and msgspec.structs.asdict(decided.memory)
        print_json({"recorded": recorded, "same": same} | decisions_as_json(decisions, companion))
        return
    answer = "no answer" if decided.action is None else companion.label(decided.action)
    print(f"Decision {decided.number}, for {decided.agent or 'a companion'}, by {decided.learner}: {answer}")
    print("As it would act now:" if now else "As it acted:" if same else REBUILT_DIFFERS)
    for decision in decisions:
        print()
        print_decision(decision, companion)


def _path_rows(evidence: TreeEvidence) -> Iterable[Sequence[str]]:
    tree = evidence.tree
    for node, child in zip(evidence.path, evidence.path[1:], strict=False):
        condition, split = tree.test(child, evidence.state), tree.splits[node]
        value = evidence.state.get(condition.feature)
        here = value_words(value, split.cuts or () if split else ())
        yield (
            condition_words(condition, with_missing=value is None, value=parse_number(here)),
            here,
            f"{tree.counts[node].sum():,}",
            f"{tree.entropy[node]:.3f}",
            f"{tree.gain[node]:.3f}",
        )
