"""What each game offers a playtest: variants to start from, recordings, and the command for a round."""

import itertools
from collections.abc import Collection
from pathlib import Path

from mimic_gui.process import SHOOTER, TOWER_DEFENCE, game_command
from mimica.games import shooter
from mimica.games.shooter import recorder
from mimica.games.tower_defence import pieces
from mimica.learners import ALWAYS_TRAINED, LEARNERS, RECURRENT
from mimica.playtest.games import GAMES, GameName
from mimica.playtest.plan import Plan, Variant
from mimica.samples import RECORDINGS, sample_session, shooter_sample

PRESETS = {"default": "Mimic's settings", "paper": "The paper's settings"}
_BUNDLED = {"tower-defence": (TOWER_DEFENCE, "--companion"), "shooter": (SHOOTER, "--bot")}
"""Each one's module, and its flag for who plays."""


def missing(game: GameName) -> str | None:
    """What to install first."""
    return shooter.install_hint() if game == "shooter" else None


def recordings(game: GameName) -> list[Path]:
    return {"tower-defence": list(map(sample_session, RECORDINGS)), "shooter": [shooter_sample()]}.get(game, [])


def actions(game: GameName) -> Collection[str]:
    return [action.value for action in {"tower-defence": pieces.Action, "shooter": recorder.Action}.get(game, ())]


def first_plan(game: GameName) -> Plan:
    """Its variants have no names, so that they go by what they are."""
    variants: tuple[Variant, ...]
    if game == "tower-defence":
        variants = Variant(""), Variant("", preset="paper"), Variant("", baseline="random")
    elif game == "shooter":
        networks = (Variant("", learner, "paper", str(shooter_sample())) for learner in ("mlp", RECURRENT))
        variants = (*networks, Variant("", baseline="script"))
    else:
        variants = tuple(Variant("", learner) for learner in ALWAYS_TRAINED)
    about = GAMES[game]
    return Plan("", game, variants, about.questions, about.votes, about.seconds)


def describe(game: GameName, variant: Variant) -> str:
    if variant.baseline:
        return GAMES[game].baselines[variant.baseline]
    source = Path(variant.session).name if variant.session else "starts empty"
    return f"{LEARNERS[variant.learner].title} · {source}" + " · paper" * (variant.preset == "paper")


def command(plan: Plan, variant: Variant, offered: dict[str, str]) -> list[str]:
    """Empty if somebody else starts the game. `offered` has the round's port, code name, seconds and seed."""
    if plan.game == "own":
        words = plan.start.words()
        for name, value in offered.items():
            words = [word.replace(f"{{{name}}}", value) for word in words]
        return words
    module, who = _BUNDLED[plan.game]
    flags = {who: variant.baseline or "taught", "--blind": offered["code_name"]}
    flags |= {f"--{name}": offered[name] for name in ("port", "seconds", "seed") if name in offered}
    return game_command(module, *itertools.chain(*flags.items()))
