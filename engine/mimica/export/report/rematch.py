"""The report's games of the tower defence companion, before it was corrected and after."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import BEFORE_TEACHING, ComparedCompanion
from mimica.data.play_events import Entity, Scene
from mimica.data.wording import clock
from mimica.export.report.bookmarks import BookmarkSection
from mimica.export.report.maps import SceneMap, map_of
from mimica.games.rematch import METHOD, Rematch, Rematches, has_the_habit, is_correction
from mimica.games.tower_defence.observations import entities_of
from mimica.util.errors import Progress


class SideShown(NamedTuple):
    title: str
    mean: str
    dots: list[float]
    """Each game, from 0 for the shortest of all to 100 for the longest."""
    needless_heals: int
    map: SceneMap | None
    fate: str
    """Of the base, in the typical game."""


class RematchSection(NamedTuple):
    result: Rematch
    sides: list[SideShown]
    method: str = METHOD


class RematchSections(NamedTuple):
    """The games that lead the report, and those of each bookmark that compares, by its place in the tour."""

    leading: RematchSection | None
    of_bookmarks: dict[int, RematchSection]


def rematch_sections(
    game: str | None,
    reported: ComparedCompanion,
    bookmarks: Sequence[BookmarkSection],
    timeline: Timeline,
    progress: Progress,
) -> RematchSections:
    """The companion as it is now leads if it has been corrected, and otherwise the last that a bookmark shows."""
    if not has_the_habit(game, timeline):
        return RematchSections(None, {})
    rematches, now = Rematches(), reported.companion

    def section(before: ComparedCompanion, after: ComparedCompanion) -> RematchSection:
        result = rematches.between(before, after, progress)
        return RematchSection(result, _sides_of(result, timeline))

    compared = {place: each.comparison.outputs[0].sides for place, each in enumerate(bookmarks) if each.comparison}
    shown = {place: section(*sides) for place, sides in compared.items() if is_correction(*sides)}
    if not now.config.interventions:
        return RematchSections(next(reversed(shown.values()), None), shown)
    untaught = reported._replace(companion=now.with_config(now.config.without_interventions()), title=BEFORE_TEACHING)
    return RematchSections(section(untaught, reported._replace(title="As it is now")), shown)


def _sides_of(rematch: Rematch, timeline: Timeline) -> list[SideShown]:
    """Each companion's figures, and its typical game at the moment when the first of the two bases falls."""
    every, sides = [*rematch.before.seconds, *rematch.after.seconds], []
    shortest, spread = min(every), max(every) - min(every) or 1
    for played, game in zip((rematch.before, rematch.after), rematch.typical_games(), strict=True):
        with contextlib.closing(game):
            game.play_until(rematch.first_fall)
        world, end = game.match.world, clock(played.seconds[rematch.typical])
        things = entities_of(world, game.match.player)
        scene = Scene(0, world.time, tuple(Entity(str(e["id"]), e["kind"], e["x"], e["y"]) for e in things))
        fate = f"The base fell at {end}." if world.is_over else f"The base still stands, and holds until {end}."
        dots = [round(100 * (seconds - shortest) / spread, 1) for seconds in played.seconds]
        drawn = map_of(scene, timeline, None) if timeline.scenes else None
        sides.append(SideShown(played.side.title, clock(played.mean), dots, played.needless_a_game, drawn, fate))
    return sides
