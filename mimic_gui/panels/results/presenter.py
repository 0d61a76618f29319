"""What the Results view shows."""

from mimic_gui.presenters.cells import Cell, DotRow, Sheet, Tone
from mimica.analysis.results import Group, Results
from mimica.analysis.results.findings import interval_words
from mimica.analysis.unfamiliar import UnfamiliarPlay
from mimica.data.wording import count, percent


def dot_row(group: Group, results: Results) -> DotRow:
    is_beside = group in (results.player, results.before)
    tone: Tone = "accent" if group is results.latest else "text" if is_beside else "muted"
    detail = "As it is now. " * (group is results.current) + group.detail
    figures = count(len(group.episodes), "episode") + f", {interval_words(group)}" * (len(group.episodes) > 1)
    return DotRow(group.title, detail, tone, group.outcomes, group.interval, figures)


def gaps_sheet(play: UnfamiliarPlay) -> Sheet:
    rows = [
        [
            Cell(f"It has never seen {gap.words}", "accent", play.gap_words(gap)),
            Cell(f"{percent(len(gap.rows) / play.judged)} of its play", "muted", right=True),
        ]
        for gap in play.gaps
    ]
    return Sheet.of([Cell(), Cell()], rows)
