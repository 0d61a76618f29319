"""What a designer can set about the learners."""

from typing import Annotated, Any, Literal

import msgspec

from mimica.util.errors import MimicError

Preset = Literal["default", "paper"]

MAX_K = 25
MAX_DEPTH = 32
SMOOTHING_RANGE = (0.01, 100.0)
MAX_REACTION = 60
MAX_SEED = 2**31 - 1

Strength = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The learners' options. docs/python.md lists them."""

    preset: Preset = "default"
    k: Annotated[int, msgspec.Meta(ge=1, le=MAX_K)] = 5
    """How many neighbours are found."""
    by_stretch: bool = True
    """Whether only the closest pair of a stretch may be a neighbour. The paper preset takes any."""
    depth: Annotated[int, msgspec.Meta(ge=1, le=MAX_DEPTH)] = 16
    """The most tests on one path of the tree."""
    smoothing: Annotated[float, msgspec.Meta(ge=SMOOTHING_RANGE[0], le=SMOOTHING_RANGE[1])] = 1.0
    """What naive Bayes adds to every count. The paper preset adds nothing."""
    ignore: tuple[str, ...] = ()
    """Features that no learner sees. It includes those ignored by default, so a list without one brings it back."""
    follow_through: bool = True
    """Whether it learns what the player does straight after what. The paper preset never does."""
    keep_pace: bool = True
    """Whether it is kept from waiting far more than the player. The paper preset never is."""
    idle: str | None = None
    """The action that means waiting, where its name does not say so."""
    frozen: bool = False
    """New pairs are recorded, but learned only on request."""
    derive: tuple[str, ...] = ()
    """Features that the engine works out, such as "previous action" or "enemy.x minus x"."""
    sums: bool = True
    """Whether weighted sums of numbers are derived too, where they pass a test. The paper preset has none."""
    pruning: Annotated[float, msgspec.Meta(ge=0.1, le=10)] | None = None
    """How many times its usual price a test in the tree must pay. With None it is 1, or may be less beside sums."""
    reaction: Annotated[int, msgspec.Meta(ge=0, le=MAX_REACTION)] = 0
    """The player's reaction time in steps: each state is taught with the action that came so much later."""
    equalise: Strength | None = None
    """How much more a rare action counts: 1 is the thesis's. With None, only the paper preset's networks do so."""
    variety: Strength | None = None
    """0 takes the best action, and 1 draws each as often as its share. With None, only the recurrent network draws."""
    seed: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)] = 0
    """For the draws, and for a network's first weights."""

    @property
    def paper(self) -> bool:
        return self.preset == "paper"

    def for_auto(self) -> "Settings":
        """Only the settings that `auto` keeps. It searches for the rest itself."""
        own = ("k", "by_stretch", "depth", "frozen", "derive", "variety", "seed")
        return Settings(**{name: getattr(self, name) for name in self.__struct_fields__ if name not in own})

    def changed(self, changes: dict[str, Any]) -> "Settings":
        try:
            return msgspec.convert(msgspec.structs.asdict(self) | changes, Settings)
        except msgspec.ValidationError as error:
            names = ", ".join(self.__struct_fields__)
            raise MimicError(f"That setting cannot be used: {error}. The settings are {names}.") from None
