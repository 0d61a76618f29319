"""Names and keys for some of Gymnasium's own games. Any other game gets numbered ones."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class KnownGame:
    features: tuple[str, ...] = ()
    """A feature's other usual name may follow a `|`."""
    actions: tuple[str, ...] = ()
    """The names of the choices, or of the axes."""
    keys: tuple[str, ...] = ()
    """One for each choice, or two for each axis. A blank choice is what it does with no key held."""
    speed: float = 0.5
    """The share of its full speed at which a person can play it."""
    booleans: tuple[str, ...] = ()
    endings: dict[float, str] = field(default_factory=dict)
    """How an episode ended, by its last reward. The first is the good one."""


_LANDER = KnownGame(
    ("offset|x", "height|y", "drift|vx", "rise|vy", "tilt|angle", "spin", "left leg", "right leg"),
    ("Wait", "Left", "Main", "Right"),
    ("", "Left", "Up", "Right"),
    booleans=("left leg", "right leg"),
    endings={100.0: "Landed", -100.0: "Crashed"},
)
_SIDES = ("Left", "", "Right")

KNOWN = {
    "LunarLander": _LANDER,
    "LunarLanderContinuous": replace(_LANDER, actions=("main", "side"), keys=("", "Up", "Left", "Right")),
    "CartPole": KnownGame(("x", "vx", "angle", "spin"), ("Left", "Right"), ("Left", "Right"), 0.25),
    "MountainCar": KnownGame(("x", "vx"), ("Left", "Wait", "Right"), _SIDES, 1),
    "Acrobot": KnownGame(("cos1", "sin1", "cos2", "sin2", "spin1", "spin2"), ("Back", "Wait", "Forth"), _SIDES, 1),
    "Pendulum": KnownGame(("cos", "sin", "spin")),
    "FrozenLake": KnownGame(("square",), ("Left", "Down", "Right", "Up"), ("Left", "Down", "Right", "Up"), 1),
}
"""By id, without the version."""
