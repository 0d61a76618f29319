"""The report's section on how well the companion plays."""

from typing import NamedTuple

from mimica.analysis.results import Group, InPlay
from mimica.analysis.results.findings import interval_words
from mimica.data.wording import count, score_words

MOST_VERSIONS, MOST_DOTS = 8, 200


class GroupRow(NamedTuple):
    title: str
    detail: str
    episodes: int
    mean: str
    interval: str
    dots: list[float]
    """As percentages of the scale that all the rows share."""
    bar: list[float]


class PlaySection(NamedTuple):
    tile: tuple[str, str] | None
    findings: list[str]
    rows: list[GroupRow]
    unfamiliar: list[str]
    caveat: str


def _in_plain_words(text: str) -> str:
    return text.replace("pair", "example").replace("verdict", "correction")


def play_section(in_play: InPlay) -> PlaySection:
    results, tile = in_play.results, None
    groups = results.listed(MOST_VERSIONS)
    ends = [end for group in groups for end in (group.outcomes.min(), group.outcomes.max(), *(group.interval or ()))]
    low, high = min(ends, default=0), max(ends, default=0)

    def place(value: float) -> float:
        return round(100 * (value - low) / (high - low), 1) if high > low else 50

    def row(group: Group) -> GroupRow:
        # A version's words hold none of the user's own text.
        title, detail = (_in_plain_words(each) if group.taught else each for each in (group.title, group.detail))
        dots, bar = (list(map(place, own)) for own in (group.outcomes[-MOST_DOTS:], group.interval or [group.mean] * 2))
        mean = score_words(group.mean, group.outcomes)
        return GroupRow(title, detail, len(group.episodes), mean, interval_words(group), dots, bar)

    if shown := results.current or results.latest:
        whose = "its" if results.current else "an earlier version's" if shown.taught else "the game's own companion's"
        player = f" The player's is {score_words(own.mean, own.outcomes)}." if (own := results.player) else ""
        tile = (
            score_words(shown.mean, shown.outcomes),
            f"is {whose} average score in play, over {count(len(shown.episodes), 'episode')}.{player}",
        )
    findings, unfamiliar = ([each.words for each in own] for own in (in_play.findings, in_play.unfamiliar_findings))
    return PlaySection(tile, findings, list(map(row, groups)), unfamiliar, in_play.caveat)
