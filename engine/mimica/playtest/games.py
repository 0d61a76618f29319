"""The games that a playtest can use, and what each one starts with."""

from typing import Literal, NamedTuple

GameName = Literal["tower-defence", "shooter", "own"]

_SURPRISE, _HUMAN = "It did things that I did not expect.", "It played as a person would."
_CLEVER, _SKILL = "Its choices were clever.", "It was good at the game."
_COMPANION_STATEMENTS = (
    "It played the way I play.",
    "It was a help to me.",
    "It picked things up from me as we went.",
    "I often wanted it to do something else.",
    _SURPRISE,
    _HUMAN,
    _CLEVER,
    _SKILL,
    "This round was hard.",
    "I enjoyed this round.",
)
_AGAIN, _PERSON = "Which would you most like to play with again?", "Which was most like a person?"


class Game(NamedTuple):
    """A game's baselines, and its default briefing, statements, votes and length of a round."""

    title: str
    baselines: dict[str, str]
    """The variants that learn nothing, each with its title."""
    briefing: str
    """What a participant reads before each round. It must be true of every variant."""
    questions: tuple[str, ...]
    votes: tuple[str, ...]
    seconds: int
    is_played: bool = True
    """False if it is only watched, so that a participant has no way to teach."""


GAMES: dict[GameName, Game] = {
    "tower-defence": Game(
        "Tower defence",
        {"random": "Acts at random", "none": "No companion"},
        "Defend the base until the time is up. Click beside the track to build a tower, and click it again to repair "
        "it. A companion may join you, and it shares your gold.",
        _COMPANION_STATEMENTS,
        (_AGAIN, _PERSON),
        180,
    ),
    "shooter": Game(
        "Shooter",
        {"script": "Follows a script", "random": "Acts at random"},
        "Watch a fight through one player's eyes until the time is up. You need not press anything.",
        (_SURPRISE, _HUMAN, _CLEVER, _SKILL, "It would be hard to beat.", "I enjoyed watching it."),
        ("Which would you most like to play against?", _PERSON),
        60,
        is_played=False,
    ),
    "own": Game(
        "Your own game",
        {},
        "Play as you usually would. The questions afterwards are about the character that the computer plays.",
        _COMPANION_STATEMENTS,
        (_AGAIN, _PERSON),
        300,
    ),
}
