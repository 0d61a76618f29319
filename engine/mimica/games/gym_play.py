"""Mimic's side of a Gymnasium game: what a companion was taught and has played, and playing with no host."""

import contextlib
import itertools
from collections.abc import Sequence

from mimica.analysis.results.groups import results_in_play
from mimica.analysis.timeline import Timeline
from mimica.companion import Companion
from mimica.games.gym import TRY_IT
from mimica.games.gym.taught_names import TaughtNames
from mimica.session.agent import Agent
from mimica.session.history import History
from mimica.util.errors import MimicError, Progress

ACTIONS_CHECKED = 50
"""Of a recording with axes, where nearly every action differs."""


def taught_of(companion: Companion) -> TaughtNames | None:
    """None if it has no pairs."""
    pairs, column_of, layout = companion.whole, companion.config.mapping.column_of, companion.layout
    if not len(pairs):
        return None
    ignored = companion.settings.ignore
    actions = list(itertools.islice(pairs.action.seen, ACTIONS_CHECKED if layout.axes else None))
    return TaughtNames(
        {column_of(name): name for name in (*pairs.by_name, *ignored)},
        list(map(column_of, ignored)),
        [column_of(column.name) for column in pairs.columns if column.feature.native is bool],
        [(layout.value(action), companion.label(action)) for action in actions],
        bool(layout.axes),
        companion.config.character or None,
    )


def episodes_tried(history: History, companion: Companion, timeline: Timeline, learner: str, progress: Progress) -> int:
    """How many episodes Try it has played with the companion as it is now, or is about to be."""
    will_learn = not companion.settings.frozen and companion.as_sent.teaches()[companion.trained_count :].any()
    version = None if will_learn else results_in_play(history, companion, timeline, learner, progress).current
    agents = (timeline.played.agent.value(int(each.rows[0])) for each in version.episodes) if version else ()
    return sum(str(agent).startswith(TRY_IT) for agent in agents)


def play(companion: Companion, learner: str, game_id: str, seeds: Sequence[int], progress: Progress) -> list[float]:
    """The sum of the rewards in each seed's episode."""
    from mimica.games.gym.game import Game

    if (taught := taught_of(companion)) is None:
        raise MimicError("There are no pairs to learn from. Record some play first.")
    agent, outcomes = Agent(lambda: companion, str, learner, itertools.count(1)), list[float]()
    with contextlib.closing(Game(game_id, taught)) as game:
        for seed in seeds:
            game.reset(seed)
            agent.end_episode()
            while not game.ending:
                game.step(game.action_for(agent.act(game.state, t=game.t).value))
            outcomes.append(game.score)
            progress("Playing", len(outcomes) / len(seeds))
    return outcomes
