"""What a designer decides before the first participant comes."""

import os
import shlex
from collections import Counter
from collections.abc import Iterable

import msgspec

from mimica.client import DEFAULT_PORT
from mimica.data.settings import Preset
from mimica.learners import DEFAULT_LEARNER, require_learner
from mimica.playtest.games import GAMES, GameName
from mimica.util.errors import MimicError, suggest

MOST_VARIANTS, MOST_QUESTIONS, LONGEST_TEXT, LONGEST_NAME = 6, 30, 200, 60
SECONDS = (5, 3600)
SCALE = {-2: "Strongly disagree", -1: "Disagree", 0: "Neither", 1: "Agree", 2: "Strongly agree"}
NO_ANSWER, NO_VOTE = "Cannot say", "No preference"


class Variant(msgspec.Struct, frozen=True):
    """One of the companions that are compared."""

    name: str
    learner: str = DEFAULT_LEARNER
    preset: Preset = "default"
    session: str | None = None
    """Where its session was copied from. With none, it starts empty and learns from the participant."""
    baseline: str | None = None
    """The name of one of the game's baselines, which takes the place of all the above."""


class Start(msgspec.Struct, frozen=True, tag="start"):
    """How a studio's own game is reached. Unlike the rest of a plan, it can be changed later."""

    port: int = DEFAULT_PORT
    command: str = ""
    """What starts the game. With none, somebody starts it."""

    def words(self) -> list[str]:
        """The command, split into arguments."""
        try:
            # On Windows a backslash is part of a path.
            return shlex.split(self.command.replace("\\", "\\\\") if os.name == "nt" else self.command)
        except ValueError:
            raise MimicError("The command has an open quotation mark, or ends in a backslash. Mend it.") from None

    def check(self) -> None:
        if not 0 < self.port < 65536:
            raise MimicError(f"There is no port {self.port}. Give the one that your game connects to.")
        self.words()


class Plan(msgspec.Struct, frozen=True, tag="plan"):
    """A playtest's design: its game, its variants and what is asked."""

    title: str
    game: GameName
    variants: tuple[Variant, ...]
    questions: tuple[str, ...]
    votes: tuple[str, ...]
    seconds: int
    start: Start = Start()

    def check(self) -> None:
        _check_texts("name of the playtest", [self.title], LONGEST_NAME)
        if not 2 <= len(self.variants) <= MOST_VARIANTS:
            raise MimicError(f"A playtest compares 2 to {MOST_VARIANTS} variants, and this has {len(self.variants)}.")
        _check_texts("name of a variant", (variant.name for variant in self.variants), LONGEST_NAME)
        for variant in self.variants:
            self._check_variant(variant)
        if not self.questions and not self.votes:
            raise MimicError("There is nothing to ask. Write at least one statement or vote.")
        for kind, texts in (("statement", self.questions), ("vote", self.votes)):
            if len(texts) > MOST_QUESTIONS:
                raise MimicError(f"There are {len(texts)} {kind}s. Keep at most {MOST_QUESTIONS}.")
            _check_texts(kind, texts, LONGEST_TEXT)
        if not SECONDS[0] <= self.seconds <= SECONDS[1]:
            raise MimicError(f"A round cannot last {self.seconds} seconds. Give {SECONDS[0]} to {SECONDS[1]}.")
        self.start.check()

    def _check_variant(self, variant: Variant) -> None:
        game = GAMES[self.game]
        require_learner(variant.learner)
        if variant.baseline and variant.baseline not in game.baselines:
            raise MimicError(
                f"“{variant.name}” is a baseline that this game lacks. {suggest(variant.baseline, game.baselines)}"
            )
        if not (variant.baseline or variant.session or game.is_played):
            raise MimicError(f"Participants only watch this game, so “{variant.name}” needs a session. Choose one.")


def _check_texts(kind: str, texts: Iterable[str], longest: int) -> None:
    for text, times in Counter(texts).items():
        if not text.strip():
            raise MimicError(f"The {kind} is empty. Write one.")
        if len(text) > longest:
            raise MimicError(f"The {kind} “{text[:30]}…” has {len(text)} characters. Shorten it to {longest}.")
        if times > 1:
            raise MimicError(f"The {kind} “{text}” is there {times} times. Change or remove the others.")
