"""Which of a scene's entities are the agents that acted."""

from mimica.data.pair_table import Mark, PairTable
from mimica.data.play_events import Entity, Scene

ROLES = ("player", "companion")


def rows_in_scene(played: PairTable, selected: int, scene: Scene) -> dict[Entity, int]:
    """For each entity that is an agent, its latest pair or decision by then."""
    agents, end = played.agent, max(scene.at + scene.asked, selected + 1)
    # The scene may have been sent before the asks of its own frame.
    while end < len(played) and played.t[end] == scene.t:
        end += 1
    rows, named = {}, {entity.id for entity in scene.entities if entity.kind.lower() in ROLES}
    for entity in (each for each in scene.entities if each.kind.lower() in ROLES or each.id not in named):
        if (code := agents.feature.code(entity.id)) == len(agents.feature.values):
            # A game with one player, or one companion, need not name it.
            if entity.kind.lower() not in ROLES:
                continue
            own = (agents.missing() & (played.marked(Mark.COMPANION) == (entity.kind.lower() == "companion")))[:end]
        else:
            own = agents.data[:end] == code
        if own.any():
            rows[entity] = selected if own[selected] else end - 1 - int(own[::-1].argmax())
    return rows
