"""Results as JSON, or as text for a person."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from mimica.analysis.audit import REBUILT_DIFFERS, matches_record
from mimica.companion import Companion
from mimica.companion.answer import Answer, WholeDecision
from mimica.data.action_layout import Part
from mimica.data.action_shape import PartKind
from mimica.data.decision import Decision, Ranked
from mimica.data.derived import DerivedFeature
from mimica.data.play_events import DecisionRecord
from mimica.data.values import State
from mimica.data.wording import count, listing, percent, rounded, sum_lines, value_words
from mimica.learners import AUTO, LEARNERS
from mimica.learners.auto import Choice
from mimica.session.sources import Source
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


def print_summary(
    summary: Summary, sources: Sequence[Source], of_session: bool, as_json: bool, notes: list[str] | None = None
) -> None:
    """Print `notes`, then the counts of pairs, actions and features, as text or as JSON."""
    if as_json:
        own = {"reinforcement_pairs": summary.reinforcement_pairs, "decisions": summary.decisions}
        result = summary.as_json() | {"sources": [each.as_json() for each in sources]} | (own if of_session else {})
        print_json(result | {"warnings": [*(notes or []), *summary.warnings]})
        return
    for note in notes or []:
        print(f"{note}\n")
    _print_summary_text(summary, sources if of_session or len(sources) > 1 else ())


def _values(part: Part) -> str:
    if part.axis:
        return f"{rounded(part.axis.low)} to {rounded(part.axis.high)}"
    return listing(list(filter(None, part.values)), "or", most=6) if part.kind is PartKind.CHOICE else ""


def _print_summary_text(summary: Summary, sources: Sequence[Source]) -> None:
    taught = f", and {count(summary.reinforcement_pairs, 'reinforcement pair')}" if summary.reinforcement_pairs else ""
    taught += f"\n{count(summary.decisions, 'live decision')}" if summary.decisions else ""
    print(f"{count(summary.pairs, 'pair')}{taught}")
    has_axes = any(part.axis for part in summary.parts)
    if has_axes or len(summary.parts) > 1:
        print(f"\n{count(len(summary.parts), 'part')} of the action")
        print_table(
            ("Part", "Kind", "Values"), [(part.title, part.kind.value, _values(part)) for part in summary.parts]
        )
    if not has_axes or len(summary.parts) == 1:
        print(f"\n{count(len(summary.actions), 'range' if has_axes else 'action')}")
        rows = [(action, f"{n:,}", percent(n / summary.pairs)) for action, n in summary.actions.items()]
        print_table(("Action", "Pairs", "Share"), rows)
    if names := list(filter(None, summary.characters)):
        print(f"\n{count(len(names), 'character')}")
        print_table(("Character", "Pairs"), [(name or "(shared)", f"{n:,}") for name, n in summary.characters.items()])
    if sources:
        logs = sum(bool(each.logs) for each in sources)
        print(f"\n{listing([count(n, noun) for n, noun in ((logs, 'log'), (len(sources) - logs, 'live run')) if n])}")
        cells = [(s.title, s.size_words, s.date_words, s.mix_words(), f"{s.skipped:,}") for s in sources]
        print_table(("Name", "Size", "Date", "Actions", "Skipped"), cells)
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


def print_decision(answer: Answer, companion: Companion, part: str | None = None) -> None:
    """Print an answer, and the evidence for each of its outputs or for one part's."""
    label, title = companion.label, LEARNERS[answer.learner].title
    print(f"{title}: {label(answer.action) if answer.action else 'no answer'}")
    if not isinstance(answer, WholeDecision):
        _print_evidence(answer, companion, answer.sentence)
        return
    for name, each in answer.decisions.items():
        if part is None or companion.for_part(part).output.name == name:
            heading = label(each.answer) if each.answer else each.output.title
            _print_evidence(each, companion.for_part(name), f"{heading}: {each.sentence}")


def _print_evidence(decision: Decision, companion: Companion, sentence: str) -> None:
    print(f"  {sentence}")
    table = decision.evidence.table(decision.label, companion.pairs)
    print_table(table.header, table.rows)
    for note in table.notes:
        print(f"  {note}")
    if decision.learner == AUTO:
        print_choice(companion.choice(), "What auto is")


def print_decisions(answers: Sequence[Answer], companion: Companion, part: str | None) -> None:
    """Print each learner's answer, and then once each sum that they go by, term by term."""
    sums: dict[DerivedFeature, State] = {}
    for answer in answers:
        print()
        print_decision(answer, companion, part)
        for name, each in (answer.decisions if isinstance(answer, WholeDecision) else {"": answer}).items():
            if part is None or companion.for_part(part).output.name == name:
                sums |= dict.fromkeys(each.sums, each.state)
    for feature, state in sums.items():
        print(f"\n{feature.name} is {value_words(state[feature.name])}", *sum_lines(feature, state), sep="\n  ")


def print_choice(choice: Choice, title: str) -> None:
    print(f"\n{title}", choice.what, *choice.why, sep="\n  ")


def decisions_as_json(decisions: Sequence[Answer], companion: Companion, part: str | None = None) -> dict[str, Any]:
    title = None if part is None else companion.layout.by_name[part].title
    shown = {each.learner: (each if title is None else each.parts[title]).as_json() for each in decisions}
    if companion.rows.is_subset:
        _number_as_in_session(shown, companion)
    if AUTO in shown:
        shown[AUTO]["choice"] = companion.for_part(part).choice().as_json()
    return shown


def _number_as_in_session(shown: Any, companion: Companion) -> None:
    """Give each neighbour, however deep it is in some evidence, the session's number for its row."""
    for key, inner in shown.items() if isinstance(shown, dict) else enumerate(shown) if isinstance(shown, list) else ():
        if key == "neighbours" and isinstance(inner, list):
            shown[key] = [each | {"row": companion.rows.in_session(each["row"])} for each in inner]
        else:
            _number_as_in_session(inner, companion)


def print_recorded_decision(
    record: DecisionRecord, decisions: list[Answer], companion: Companion, now: bool, as_json: bool, part: str | None
) -> None:
    """Print a stored live decision, and beside it the same one worked out again by each learner."""
    same = any(each.learner == record.learner and matches_record(record, each) for each in decisions)
    if as_json:
        recorded = msgspec.structs.asdict(record) | {"ranked": [Ranked(*entry)._asdict() for entry in record.ranked]}
        del recorded["ranked_checksum"], recorded["turn"], recorded["derived_by_axis"], recorded["rested_by_axis"]
        if not record.character:
            del recorded["character"]
        recorded["memory"] = record.memory and msgspec.structs.asdict(record.memory)
        print_json({"recorded": recorded, "same": same} | decisions_as_json(decisions, companion, part))
        return
    answer = "no answer" if record.action is None else companion.label(record.action)
    print(f"Decision {record.number}, for {record.agent or 'a companion'}, by {record.learner}: {answer}")
    print("As it would act now:" if now else "As it acted:" if same else REBUILT_DIFFERS)
    print_decisions(decisions, companion, part)
