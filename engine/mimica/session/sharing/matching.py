"""Comparing a file's verdicts and rules with a session's. A file has no ids, so they are known by what they say."""

import itertools
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from mimica.companion.companion import Companion
from mimica.data.events import Directive, Rule, Verdict, features_tested
from mimica.data.wording import noun_of
from mimica.session.sharing.clashes import SAME_STATE, Opposition
from mimica.teaching.ignoring import without_columns

REMOVED = "You removed it"


@dataclass
class Dispute:
    """Some of ours against some of the file's, which are given by their places."""

    about: str
    mine: list[Directive]
    theirs: list[int]
    both: str = ""
    is_order: bool = False
    """Both have these rules, in another order."""


@dataclass
class Matching:
    """How a file's verdicts and rules stand to a session's."""

    same: dict[int, Directive] = field(default_factory=dict)
    """By the place in the file, ours that is the same one, though it may have been edited."""
    disputes: list[Dispute] = field(default_factory=list)
    only_mine: list[Directive] = field(default_factory=list)


def subject(directive: Directive, ignored: Collection[str]) -> Hashable:
    """A key that stays the same when a verdict's reach or note is edited, or a rule is switched."""
    if isinstance(directive, Rule):
        return directive.character, directive.kind, directive.action, frozenset(directive.when)
    state = frozenset(without_columns(directive, ignored).state.items())
    return directive.character, directive.verdict, directive.action, directive.instead, state


def effect(directive: Directive, ignored: Collection[str]) -> Hashable:
    """A key for the rest of what it does. A file holds nothing of the ignored columns."""
    if isinstance(directive, Rule):
        return directive.on
    own = without_columns(directive, ignored)
    return frozenset(own.scope), own.unless, own.stand_in, own.learns, own.repeats


def match(theirs: Sequence[Directive], companion: Companion) -> Matching:
    config, ignored, found = companion.config, companion.settings.ignore, Matching()
    found.only_mine = [*map(config.with_its_character, config.verdicts_in_effect), *config.rules]

    def pair_off(key: Callable[[Directive], Hashable]) -> None:
        waiting: dict[Hashable, list[Directive]] = {}
        for each in found.only_mine:
            waiting.setdefault(key(each), []).append(each)
        for place, each in enumerate(theirs):
            if place not in found.same and (alike := waiting.get(key(each))):
                found.same[place] = alike.pop(0)
        paired = {each.id for each in found.same.values()}
        found.only_mine = [each for each in found.only_mine if each.id not in paired]

    pair_off(lambda each: (subject(each, ignored), effect(each, ignored)))
    pair_off(lambda each: subject(each, ignored))
    for place, own in sorted(found.same.items()):
        noun, its = noun_of(own), theirs[place]
        if effect(own, ignored) != effect(its, ignored):
            found.disputes.append(Dispute(f"The same {noun}, edited differently", [own], [place]))
        elif own.note and its.note and own.note != its.note:
            found.disputes.append(
                Dispute(f"The same {noun}, with another note", [own], [place], "The notes are joined.")
            )
    new, opposition = [place for place in range(len(theirs)) if place not in found.same], Opposition(companion)
    opposed = _grouped(
        dispute
        for place, own in itertools.product(new, found.only_mine)
        if (dispute := _dispute(own, theirs[place], place, opposition))
    )
    gone = [config.naming.shown(each) for each in config.removed if isinstance(each, Directive)]
    removed = {subject(config.with_its_character(e), ignored) for e in gone}
    disputed = {place for each in opposed for place in each.theirs}
    back = [place for place in new if place not in disputed and subject(theirs[place], ignored) in removed]
    found.disputes += [*opposed, *(Dispute(REMOVED, [], [place]) for place in back)]
    found.disputes += _out_of_order(found, config.rules, theirs, opposition)
    return found


def _dispute(own: Directive, its: Directive, place: int, opposition: Opposition) -> Dispute | None:
    if isinstance(own, Rule) and isinstance(its, Rule) and _outline(own) == _outline(its):
        return Dispute("The same rule, with other limits", [own], [place], "Each holds under its own conditions.")
    if (about := opposition.between(own, its)) is None:
        return None
    if isinstance(own, Verdict) and isinstance(its, Verdict):
        both = "" if about == SAME_STATE else "Theirs count as the newer verdicts, and each holds in its own state."
    else:
        both = "Your rule comes first." if isinstance(own, Rule) else "Their rule comes first."
    return Dispute(about, [own], [place], both)


def _outline(rule: Rule) -> Hashable:
    return rule.character, rule.kind, rule.action, frozenset(features_tested([rule]))


def _grouped(disputes: Iterable[Dispute]) -> list[Dispute]:
    """Join the disputes that share a verdict or rule, so that no two choices can go against each other."""
    groups: list[Dispute] = []
    for dispute in disputes:
        linked = [g for g in groups if dispute.mine[0] in g.mine or dispute.theirs[0] in g.theirs]
        groups, joined = [g for g in groups if g not in linked], [*linked, dispute]
        mine = {own.id: own for each in joined for own in each.mine}
        theirs = sorted({place for each in joined for place in each.theirs})
        abouts, boths = {each.about for each in joined}, sorted({each.both for each in joined})
        about = dispute.about if len(abouts) == 1 else "Teaching that conflicts"
        both = (
            boths[0]
            if len(boths) == 1 or not boths[0]
            else "Rules come first, yours before theirs, and then the newer verdict."
        )
        groups.append(Dispute(about, list(mine.values()), theirs, both))
    return groups


def _out_of_order(
    found: Matching, mine: Sequence[Rule], theirs: Sequence[Directive], opposition: Opposition
) -> list[Dispute]:
    """The rules that both have, if some that contradict each other are the other way round."""
    rank = {each.id: place for place, each in enumerate(mine)}
    shared = [(place, own) for place, own in sorted(found.same.items()) if isinstance(own, Rule)]
    # The merge may switch on one that is off here.
    live = {place: own if own.on else theirs[place] for place, own in shared}
    swapped = {
        place: own
        for first, second in itertools.combinations(shared, 2)
        if rank[first[1].id] > rank[second[1].id] and opposition.between(live[first[0]], live[second[0]])
        for place, own in (first, second)
    }
    ours: list[Directive] = sorted(swapped.values(), key=lambda each: rank[each.id])
    return [Dispute("Rules in another order. The first wins", ours, sorted(swapped), is_order=True)] * bool(swapped)
