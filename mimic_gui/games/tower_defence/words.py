"""What the game says to its player."""

from mimica.data.wording import clock
from mimica.games.tower_defence.board import sector_of
from mimica.games.tower_defence.match import JOINS_AFTER_ACTIONS, JOINS_AT, Match
from mimica.games.tower_defence.pieces import PRICES, Action
from mimica.games.tower_defence.styles import PlayStyle


def score_words(match: Match) -> list[tuple[str, str]]:
    """Each with its tone."""
    world = match.world
    return [
        (f"Gold {int(world.gold)}", "warn"),
        (f"Base {world.base_health:.0f}", "good" if world.base_health > 40 else "bad"),
        (f"Wave {world.wave}", "text"),
        ("" if world.is_over else f"next in {world.next_wave_in:.0f} s", "muted"),
    ]


def question_words(match: Match) -> str | None:
    if not ((companion := match.question) and (order := companion.proposal)):
        return None
    deed = order.action.value.lower().replace("build ", "build a ").replace("dig ", "dig a ")
    return f"{companion.avatar.name}: may I {deed} in {sector_of(order.cell)}, for {PRICES[order.action]} gold?"


def advice(match: Match, style: PlayStyle | None) -> str:
    """The one thing that is most worth knowing now."""
    world = match.world
    if world.is_over:
        return f"The base fell at {clock(world.time)}, in wave {world.wave}. Companions keep what they learned."
    if match.controlled is not match.player:
        return f"You are {match.controlled.name}. Show it what to do, then press T to hand back."
    if match.silence and match.companions:
        return f"Companions wait. {match.silence}"
    if not match.player.alive:
        who = f"The {style.title} has" if style else "You have"
        return f"{who} fallen. Companions carry on, and T takes one over."
    if style:
        joining = "" if match.companions else " A companion joins soon."
        return f"The {style.title} {style.description}.{joining}"
    if not match.companions:
        if step := first_step(match):
            return step
        if (more := JOINS_AFTER_ACTIONS - match.actions_taken) > 0:
            return f"Do {more} more, and a companion joins and acts like you."
        return f"A companion joins in {max(JOINS_AT - world.time, 0):.0f} s, and acts like you."
    return health_warning(match) or "Companions copy you. Mimic shows why each acts. Right-click to run."


def first_step(match: Match) -> str:
    """Until the player has built and repaired."""
    if not match.actions_taken:
        return "Enemies follow the track. Build a tower beside it: click, or use arrows and Space."
    return "" if match.shown[Action.REPAIR] else "A new building is weak. Click it again to repair it."


def health_warning(match: Match) -> str:
    return "You are badly hurt. Press H to heal at the base, or right-click to run." * (match.player.health < 40)
