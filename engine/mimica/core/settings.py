"""What a designer can set about the learners."""

from typing import Annotated, Any, Literal

import msgspec

from mimica.core.errors import MimicError

Preset = Literal["default", "paper"]

MAX_K = 25
MAX_DEPTH = 32
SMOOTHING_RANGE = (0.01, 100.0)


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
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
    """Features that no learner sees."""
    follow_through: bool = True
    """Whether it learns what the player does straight after what. The paper preset never does."""
    keep_pace: bool = True
    """Whether it is kept from waiting far more than the player. The paper preset never is."""
    idle: str | None = None
    """The action that means waiting, where its name does not say so."""
    frozen: bool = False
    """New pairs are recorded, but learned only on request."""

    @property
    def paper(self) -> bool:
        return self.preset == "paper"

    def changed(self, changes: dict[str, Any]) -> "Settings":
        try:
            return msgspec.convert(msgspec.structs.asdict(self) | changes, Settings)
        except msgspec.ValidationError as error:
            names = ", ".join(self.__struct_fields__)
            raise MimicError(f"That setting cannot be used: {error}. The settings are {names}.") from None
