"""What the Origin panel says, and what it offers to mute."""

from collections import Counter
from collections.abc import Iterator

from mimic_gui.presenters.cells import Cell
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimica.analysis.origins import Origin
from mimica.analysis.timeline import Timeline
from mimica.data.decision import Decision
from mimica.data.schema import Ints
from mimica.data.wording import count
from mimica.learners.bayes import BayesEvidence
from mimica.learners.network import NetworkEvidence
from mimica.session import drafts
from mimica.session.sources import source_named, sources_of

OFFERED = 3
"""How many logs, players and features the menu has room for, of each."""


def origin_words(workspace: Workspace, origin: Origin) -> str:
    if origin.action is None:
        return "It has no answer here, so there is nothing to trace."
    decision = workspace.shown.decision()
    name = workspace.doc.label(
        decision.own_answer or "" if origin.action == decision.evidence.action else origin.action
    )
    yours = count(origin.reinforcement, "reinforcement pair")
    if origin.removed:
        left = f", and from these {len(origin.rows):,}." if len(origin.rows) else "."
        gone = "removed or given to a character" if workspace.doc.timeline.mapping.names_characters else "removed"
        return f"It learned {name} here from {count(origin.removed, 'pair')} that you have {gone} since{left}"
    if not len(origin.rows):
        return (
            f"It learned {name} here from your {yours} alone."
            if origin.reinforcement
            else "No recorded play led to this answer."
        )
    lead = (
        f"It learned {name} here"
        if origin.action == decision.action and not (decision.output.part and decision.overruled)
        else f"By itself it would choose {name}, which it learned"
    )
    words = (
        f"{lead} from {count(len(origin.rows), 'pair')} in {count(len(origin.first_rows), 'stretch', 'stretches')} of "
        "play"
    )
    words += f", and your {yours}." if origin.reinforcement else "."
    if reaction := workspace.shown.companion.reaction(decision.learner):
        words += f" The player did it {count(reaction, 'step')} after states like this one."
    is_from_all = isinstance(decision.evidence, BayesEvidence | NetworkEvidence)
    return words + " This learner uses all pairs of that action. These are the ones most like this state." * is_from_all


def _pairs_from(timeline: Timeline, log: str | None) -> int:
    return sum(span.end - span.first for span in timeline.own_logs if span.name == log)


def stretch_cells(workspace: Workspace, pairs: Ints) -> list[Cell]:
    timeline = workspace.doc.timeline
    first, last = (timeline.when_briefly(int(timeline.pair_rows[pair])) for pair in pairs[[0, -1]])
    log = timeline.log_of(int(pairs[0]))
    is_one_of_several = _pairs_from(timeline, log) < len(timeline.pair_rows)
    source = [timeline.played.agent.value(int(timeline.pair_rows[pairs[0]])), log if is_one_of_several else None]
    return [
        Cell(first if first == last else f"{first}–{last}", "accent", "Click to go there"),
        Cell(f"{len(pairs):,}", right=True),
        Cell(", ".join(map(str, filter(None, source))) or ("player" if log else "live play"), "muted"),
        Cell("Mute", "accent", "Preview it without this stretch", right=True),
    ]


def mute_offers(workspace: Workspace, origin: Origin, decision: Decision) -> Iterator[tuple[str, Draft]]:
    """Menu entries that mute or ignore what taught the answer. A log or a player needs another to be left."""
    latest, timeline, starts = workspace.doc.latest, workspace.doc.timeline, origin.first_rows.tolist()
    if starts:
        largest = drafts.mute_stretches(latest, starts[:1])
        yield f"Mute the {'largest ' * (len(starts) > 1)}stretch: {largest.title}", Draft(largest)
    if len(starts) > 1:
        yield f"Mute all {len(starts):,} stretches", Draft(drafts.mute_stretches(latest, starts))
    for log, _ in Counter(filter(None, map(timeline.log_of, starts))).most_common(OFFERED):
        if _pairs_from(timeline, log) < latest.pair_count:
            yield f"Mute the file {log}", Draft(source_named(log, sources_of(workspace.doc.current.history)).mute())
    if len(drafts.players(latest)) > 1:
        for player, _ in Counter(map(latest.recorded.agent.value, starts)).most_common(OFFERED):
            mute = drafts.mute_player(None if player is None else str(player))
            yield f"Mute {mute.title}", Draft(mute)
    ignored = latest.settings.ignore
    for name in [name for name in decision.evidence.top_features() if name not in ignored][:OFFERED]:
        yield f"Stop using {name}", Draft.ignoring(name, True, latest)
