"""All that the companion's play says of it, as the window, the report and `mimica evaluate` show it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mimica.analysis.evaluation.measures import Finding
from mimica.analysis.results.findings import NOT_PROOF, findings
from mimica.analysis.results.groups import Group, Results, results_in_play
from mimica.analysis.results.statistics import difference
from mimica.analysis.timeline import Timeline
from mimica.analysis.unfamiliar import Departure, ShownStates, UnfamiliarPlay, departure, unfamiliar_play
from mimica.companion import Companion
from mimica.data.wording import rounded
from mimica.session.history import History
from mimica.util.errors import Progress, silent


@dataclass(frozen=True, eq=False)
class InPlay:
    """The results, how much of the play was unfamiliar, and where the latest version's worst episode went astray."""

    results: Results
    unfamiliar: UnfamiliarPlay | None
    worst_at: Departure | None

    @staticmethod
    def of(
        history: History, companion: Companion, timeline: Timeline, learner: str | None, progress: Progress = silent
    ) -> "InPlay":
        results, worst_at = results_in_play(history, companion, timeline, learner, progress), None
        if (latest := results.latest) and len((worst := latest.worst).rows):
            trained = latest.trained.get(worst.number)
            shown = ShownStates(companion, trained and companion.rows.before(trained), progress)
            worst_at = departure(shown, timeline, worst.rows)
        found = InPlay(results, unfamiliar_play(companion, timeline, progress), worst_at)
        # These are cached, and too slow to work out first on a window's thread.
        _ = found.findings, [group.interval for group in results.listed(len(results.versions))]
        return found

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self.results)

    @property
    def caveat(self) -> str:
        """What to say beside a match on the recording, unless the companion as it is now has results."""
        if self.results.current:
            return ""
        return f"{'As it is now, it' if self.results.latest else 'It'} has no results in play. {NOT_PROOF}"

    @property
    def unfamiliar_findings(self) -> list[Finding]:
        if not (play := self.unfamiliar):
            return []
        return [
            Finding(play.words, "warn" if play.is_notable else "text"),
            *map(Finding, map(play.gap_words, play.gaps)),
        ]

    @property
    def worst_words(self) -> str:
        if not (latest := self.results.latest) or (len(latest.episodes) < 2 and not self.worst_at):
            return ""
        scored = f"Its {'worst' if latest.episodes[1:] else 'only'} episode scored {rounded(latest.worst.outcome)}"
        if not self.worst_at:
            return f"{scored}."
        if self.worst_at.never_seen is None:
            return f"{scored}, and met nothing that it had not been shown."
        return f"{scored}. On the way it met something that it had never seen: {self.worst_at.never_seen}."

    def as_json(self, timeline: Timeline) -> dict[str, Any]:
        results, play = self.results, self.unfamiliar

        def group(own: Group | None) -> dict[str, Any] | None:
            if own is None:
                return None
            return {
                "name": own.name,
                "change": own.change,
                "teaching": own.detail,
                "current": own is results.current,
                "episodes": len(own.episodes),
                "mean": own.mean,
                "interval": own.interval,
                "outcomes": own.outcomes.tolist(),
            }

        def against(other: Group | None) -> dict[str, Any] | None:
            if not (other and results.latest):
                return None
            gain, interval, is_clear = difference(results.latest.outcomes, other.outcomes)
            return {"name": other.name, "gain": gain, "interval": interval, "within_luck": not is_clear}

        worst: dict[str, Any] | None = {"outcome": results.latest.worst.outcome} if results.latest else None
        if worst and self.worst_at:
            worst |= timeline.numbers_of(self.worst_at.row) | {"never_seen": self.worst_at.never_seen}
        return {
            "says": [each.words for each in (*self.findings, *self.unfamiliar_findings)]
            + [self.caveat] * bool(self.caveat),
            "player": group(results.player),
            "mixed": group(results.mixed),
            "versions": list(map(group, results.versions)),
            "against_before": against(results.before),
            "against_player": against(results.player),
            "worst": worst,
            "unfamiliar": play
            and {
                "share": play.share,
                "never_seen": [
                    {"what": gap.words, "share": len(gap.rows) / play.judged} | timeline.numbers_of(int(gap.rows[0]))
                    for gap in play.gaps
                ],
            },
        }
