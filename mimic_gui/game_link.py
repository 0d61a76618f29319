"""What passes between Mimic's window and a bundled game that is shown inside it.

The game is a process of its own, with no window. It prints its pictures, and reads keys and clicks on standard input,
one JSON object to a line. Its pairs and asks go to the host, as any game's do.
"""

import msgspec

PICTURE_MARK = b"\0picture "
"""Begins a line that describes a picture. Its pixels follow that line."""


class Picture(msgspec.Struct, frozen=True):
    width: int
    height: int
    ratio: float
    """How many of those pixels there are to one of the window's."""
    board: tuple[int, int, int, int]
    """The left, top, width and height of the game itself, without its buttons."""
    title: str
    keys: list[str]
    """The keys that the game uses. The rest still work as Mimic's."""
    wants_keys: bool
    """Whether a person is playing, or may take over at any moment."""

    @property
    def size(self) -> int:
        return 4 * self.width * self.height


class Room(msgspec.Struct, frozen=True, tag=True):
    """Where the game is shown. It is sent after each picture, and asks for the next."""

    width: int
    height: int
    has_keyboard: bool
    is_held: bool
    """The game is out of view, and must stand still."""


class Key(msgspec.Struct, frozen=True, tag=True):
    key: int
    modifiers: int
    is_down: bool
    is_repeat: bool


class Mouse(msgspec.Struct, frozen=True, tag=True):
    """Qt's numbers for an event and its buttons, at a point of the picture."""

    kind: int
    x: float
    y: float
    button: int
    buttons: int


Input = Room | Key | Mouse
