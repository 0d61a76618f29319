"""The shapes of a playtest's results, which are also those of its JSON."""

from typing import Literal

import msgspec

ALPHA = 0.05
Strength = Literal["clear", "hint", "unclear", "too few"]


class Estimate(msgspec.Struct, frozen=True):
    """A mean or a share of `n` answers, with its 95% interval."""

    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Test(msgspec.Struct):
    """One significance test's outcome."""

    name: str
    statistic: float | None = None
    df: int | None = None
    p: float | None = None
    p_small_sample: float | None = None
    """Stands in for `p` where there are too few answers, or too like ones, to trust that."""
    p_corrected: float | None = None

    @property
    def p_used(self) -> float | None:
        return self.p if self.p_small_sample is None else self.p_small_sample

    @property
    def strength(self) -> Strength:
        if self.p_used is None or self.p_corrected is None:
            return "too few"
        return "clear" if self.p_corrected < ALPHA else "hint" if self.p_used < ALPHA else "unclear"


class Rating(msgspec.Struct):
    variant: str
    counts: list[int]
    """How many gave each answer, from strongly disagree to strongly agree."""
    mean: Estimate


class Difference(msgspec.Struct):
    variant: str
    minus: str
    mean: Estimate
    test: Test


class QuestionResult(msgspec.Struct):
    text: str
    ratings: list[Rating]
    differences: list[Difference]
    strength: Strength = "too few"
    reading: str = ""


class Tally(msgspec.Struct):
    """One variant's votes, and the test of its share against an even one."""

    variant: str
    votes: int
    share: Estimate
    test: Test


class VoteResult(msgspec.Struct):
    text: str
    tallies: list[Tally]
    no_preference: int
    test: Test
    strength: Strength = "too few"
    reading: str = ""


class Results(msgspec.Struct):
    title: str
    finished: int
    unfinished: int
    left_out: int
    questions: list[QuestionResult]
    votes: list[VoteResult]
    reading: str = ""
    cautions: list[str] = []
