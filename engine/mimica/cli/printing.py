"""Results as JSON, or as text for a person."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from mimica.analysis.audit import REBUILT_DIFFERS, matches_record
from mimica.companion import Companion
from mimica.data.decision import Decision, Ranked
from mimica.data.play_events import DecisionRecord
from mimica.data.wording import count, percent
from mimica.learners import AUTO, LEARNERS
from mimica.learners.auto import Choice
from mimica.session.summary import Summary

SKIPPED_SHOWN = 20


def print_json(value: Any) -> None:
    print(json.dumps(_without_non_finite(value), allow_nan=False))


def print_result(as_json: bool, value: Any, *lines: str) -> None:
    """Print `value` as JSON, or else the lines."""
    if as_json:
        print_json(value)
    else:
        print(*lines, sep="\n")


def _without_non_finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_non_finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_without_non_finite(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    if table.row_count:
        Console(highlight=False).print(Padding(table, (0, 0, 0, 2), expand=False))


def print_summary(summary: Summary, of_session: bool, as_json: bool, notes: list[str] | None = None) -> None:
    """Print `notes`, then the counts of pairs, actions and features, as text or as JSON."""
    if as_json:
        own = {"reinforcement_pairs": summary.reinforcement_pairs, "decisions": summary.decisions}
        result = summary.as_json() | (own if of_session else {})
        print_json(result | {"warnings": [*(notes or []), *summary.warnings]})
        return
    for note in notes or []:
        print(f"{note}\n")
    _print_summary_text(summary)


def _print_summary_text(summary: Summary) -> None:
    taught = f", and {count(summary.reinforcement_pairs, 'reinforcement pair')}" if summary.reinforcement_pairs else ""
    taught += f"\n{count(summary.decisions, 'live decision')}" if summary.decisions else ""
    print(f"{count(summary.pairs, 'pair')}{taught}\n\n{count(len(summary.actions), 'action')}")
    print_table(
        ("Action", "Pairs", "Share"), [(a, f"{n:,}", percent(n / summary.pairs)) for a, n in summary.actions.items()]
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
    print(f"{LEARNERS[decision.learner].title}: {label(decision.action) if decision.action else 'no answer'}")
    print(f"  {decision.sentence}")
    table = decision.evidence.table(label, companion.pairs)
    print_table(table.header, table.rows)
    for note in table.notes:
        print(f"  {note}")
    if decision.learner == AUTO:
        print_choice(companion.choice(), "What auto is")


def print_choice(choice: Choice, title: str) -> None:
    print(f"\n{title}", choice.what, *choice.why, sep="\n  ")


def decisions_as_json(decisions: Sequence[Decision], companion: Companion) -> dict[str, Any]:
    shown = {each.learner: each.as_json() for each in decisions}
    if AUTO in shown:
        shown[AUTO]["choice"] = companion.choice().as_json()
    return shown


def print_recorded_decision(
    record: DecisionRecord, decisions: list[Decision], companion: Companion, now: bool, as_json: bool
) -> None:
    """Print a stored live decision, and beside it the same one worked out again by each learner."""
    same = any(each.learner == record.learner and matches_record(record, each) for each in decisions)
    if as_json:
        recorded = msgspec.structs.asdict(record) | {"ranked": [Ranked(*entry)._asdict() for entry in record.ranked]}
        del recorded["ranked_checksum"], recorded["turn"]
        recorded["memory"] = record.memory and msgspec.structs.asdict(record.memory)
        print_json({"recorded": recorded, "same": same} | decisions_as_json(decisions, companion))
        return
    answer = "no answer" if record.action is None else companion.label(record.action)
    print(f"Decision {record.number}, for {record.agent or 'a companion'}, by {record.learner}: {answer}")
    print("As it would act now:" if now else "As it acted:" if same else REBUILT_DIFFERS)
    for decision in decisions:
        print()
        print_decision(decision, companion)
