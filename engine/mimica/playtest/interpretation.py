"""The results in plain words, which claim no more than the tests allow."""

import itertools
import math

from mimica.data.wording import count, listing, percent
from mimica.playtest.blinding import short_of_balance
from mimica.playtest.record import Playtest
from mimica.playtest.results import ALPHA, Difference, QuestionResult, Results, Strength, Tally, VoteResult

MOST_LISTED = 3
TOO_FEW = "Too few answers to compare."
MAY_BE_LUCK = "Among this many comparisons, that may be luck."


def _difference_words(difference: Difference) -> str:
    mean = difference.mean.value or 0.0
    more, less = (difference.variant, difference.minus)[:: 1 if mean > 0 else -1]
    return f"for “{more}” than for “{less}”, by {abs(mean):.1f} points"


def _differences_words(question: QuestionResult, strength: Strength) -> str:
    """The differences of one strength in words, the widest first."""
    found = [each for each in question.differences if each.test.strength == strength]
    found.sort(key=lambda each: -abs(each.mean.value or 0))
    rest = [f"in {count(len(found) - MOST_LISTED, 'more pair')}"] * (len(found) > MOST_LISTED)
    return "; and ".join([*map(_difference_words, found[:MOST_LISTED]), *rest])


def interpret_question(question: QuestionResult) -> tuple[Strength, str]:
    clear, hints = _differences_words(question, "clear"), _differences_words(question, "hint")
    hinted = f"There is a hint of more agreement {hints}. {MAY_BE_LUCK}" if hints else ""
    if clear:
        return "clear", f"People agreed more {clear}. That is unlikely to be luck. {hinted}".strip()
    if hints:
        return "hint", hinted
    if all(each.test.strength == "too few" for each in question.differences):
        return "too few", TOO_FEW
    return "unclear", "These answers do not tell the variants apart."


def _tally_words(tally: Tally) -> str:
    side = "more" if (tally.test.statistic or 0) > 0 else "fewer"
    got = f"{tally.votes} of {tally.share.n} votes ({percent(tally.share.value or 0)})"
    return f"“{tally.variant}” got {got}, {side} than an even share"


def interpret_vote(vote: VoteResult) -> tuple[Strength, str]:
    strength = vote.test.strength
    aside = f" {vote.no_preference} had no preference." if vote.no_preference else ""
    if strength == "too few":
        return strength, f"Too few votes to compare.{aside}"
    if strength == "unclear":
        return strength, f"Luck alone could well split the votes like this.{aside}"
    wanted = ("clear",) if strength == "clear" else ("clear", "hint")
    ranked = sorted(vote.tallies, key=lambda tally: -tally.votes)
    # Of two variants, the second's share only repeats the first's.
    apart = [_tally_words(each) for each in ranked[: 1 if len(ranked) == 2 else None] if each.test.strength in wanted]
    said = "; ".join(apart) or "The votes were split unevenly, though no one variant stands out"
    return strength, f"{said}. {'That is unlikely to be luck.' if strength == 'clear' else MAY_BE_LUCK}{aside}"


def summarise(results: Results) -> str:
    if results.finished < 2:
        who = "Only one participant has" if results.finished else "Nobody has"
        return f"{who} finished, so there is nothing to compare yet."
    parts = {"statement": [q.strength for q in results.questions], "vote": [v.strength for v in results.votes]}

    def where(strength: Strength) -> str:
        return listing([f"{n} of {count(len(its), kind)}" for kind, its in parts.items() if (n := its.count(strength))])

    clear, hints = where("clear"), where("hint")
    found = f"the variants clearly differ on {clear}" if clear else "no difference between the variants is clear"
    hinted = f" There is only a hint on {hints}." if hints else ""
    return f"With {results.finished} participants, {found}.{hinted}"


def fewest_people(variants: int, questions: int) -> int:
    """The fewest participants with whom one statement could show a clear difference, if all lean the same way."""
    comparisons = math.comb(variants, 2) * questions
    return next(n for n in itertools.count(2) if 2 * 0.5**n * comparisons < ALPHA)


def cautions(playtest: Playtest, results: Results) -> list[str]:
    people, said = playtest.with_status("finished"), []
    apart = [f"{n} {why}" for n, why in ((results.unfinished, "unfinished"), (results.left_out, "left out")) if n]
    if apart:
        said.append(f"Not counted: {listing(apart)}.")
    if troubled := [str(each.number) for each in people if any(played.trouble for played in each.rounds)]:
        who = f"Participant{'s' * (len(troubled) > 1)} {listing(troubled, most=8)}"
        said.append(f"{who} rated a round that went wrong. The answers' CSV says how, and you can leave them out.")
    if people and (short := short_of_balance(len(playtest.plan.variants), (each.joined.order for each in people))):
        said.append(f"The order of play is not balanced yet, which may favour a variant. That takes {short} more.")
    # A statement that nobody could rate is not tested, which eases the correction of the others.
    is_any_clear = any(each.strength == "clear" for each in results.questions)
    fewest = fewest_people(len(playtest.plan.variants), len(results.questions))
    if results.questions and len(people) < fewest and not is_any_clear:
        said.append(f"No statement can show a clear difference with under {fewest} participants, even if all agree.")
    if len(people) > 1:
        said.append(
            "No clear difference does not mean no difference. Fix the number of participants beforehand: stopping "
            "once a result looks good makes luck look real."
        )
    return said
