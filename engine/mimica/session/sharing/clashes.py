"""Where two designers' teaching disagrees, and how that is put to the one who merges it.

These clash: opposite verdicts in the same state or in overlapping reaches, contradicting rules, a rule that breaks a
verdict, a rule with other limits, the same item with another reach, switch, note or order, another name or setting, and
an item that the session removed. A character's teaching clashes only with its own and the shared teaching.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from mimica.companion.companion import Companion
from mimica.data.action_layout import Output
from mimica.data.characters import OwnRows
from mimica.data.conditions import all_hold, can_hold
from mimica.data.events import Directive, Mute, Rule, Verdict
from mimica.data.pair_table import PairTable
from mimica.data.schema import Mask
from mimica.data.wording import change_words, count, listing, note_words, rule_words, value_words, verdict_words
from mimica.teaching.directives import barred_by
from mimica.teaching.parts import for_output
from mimica.teaching.small_scopes import was_exact
from mimica.util.errors import MimicError

Side = Literal["mine", "theirs", "both"]
SAME_STATE = "Opposite verdicts in the same state"


class Clash(NamedTuple):
    """One disagreement, with both sides in words."""

    number: int
    """From 1."""
    about: str
    mine: tuple[str, ...]
    theirs: tuple[str, ...]
    both: str = ""
    """What keeping both comes to. Blank if that cannot be done."""

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("mine", "theirs", "both") if self.both else ("mine", "theirs")

    @property
    def words(self) -> str:
        lines = [f"  mine:   {each}" for each in self.mine] + [f"  theirs: {each}" for each in self.theirs]
        return "\n".join([f"{self.number}. {self.about}", *lines, *[f"  both:   {self.both}"] * bool(self.both)])


Keep = Mapping[Clash | int | None, Side]
"""The side to keep in a clash, which is given as itself or by its number. None stands for all the others."""


def side_kept(clash: Clash, keep: Keep) -> Side | None:
    side = keep.get(clash) or keep.get(clash.number) or keep.get(None)
    return side if side in clash.sides else None


class Unsettled(MimicError):
    """Raised when a file cannot be merged until a side is chosen in each clash."""

    def __init__(self, name: str, clashes: Sequence[Clash], keep: Keep) -> None:
        self.name, self.clashes = name, list(clashes)
        left = [clash.words for clash in clashes if side_kept(clash, keep) is None]
        heading = f"Nothing of {name} was merged. Choose which side to keep in {count(len(left), 'clash', 'clashes')}:"
        super().__init__("\n\n".join([heading, *left]))


def taught_words(taught: Directive | Mute, companion: Companion) -> str:
    label = companion.label
    if isinstance(taught, Mute):
        return f"Muted: {taught.title}."
    if isinstance(taught, Rule):
        words = f"The rule “{rule_words(taught, label)}”" + ", switched off" * (not taught.on)
    elif was_exact(taught, companion.features):
        values = listing([f"{name} is {value_words(value)}" for name, value in taught.state.items()], most=6)
        words = f"The verdict “{change_words(taught, label)}”, only where {values}"
    else:
        standing_in = listing(list(dict.fromkeys(label(each.action) for each in taught.stand_in)), "or", most=4)
        words = verdict_words(taught, label) + f"; there it does {standing_in}" * bool(standing_in)
    whose = f", for {taught.character}" if taught.character and f"({taught.character} only)" not in words else ""
    return f"{words}{whose}.{note_words(taught)}"


class Opposition:
    """Tells whether two verdicts or rules ask for opposite things in some state."""

    def __init__(self, companion: Companion) -> None:
        self._companion, self._masks = companion, dict[object, Mask]()

    def between(self, first: Directive, second: Directive) -> str | None:
        """What kind of clash it is, in words, if it is one."""
        if first.character and second.character and first.character != second.character:
            return None
        if any(isinstance(each, Rule) and not each.affects_answers for each in (first, second)):
            return None
        if isinstance(first, Rule) and isinstance(second, Rule):
            is_clash = self._are_opposed(first, second, True, True) and can_hold([*first.when, *second.when])
            return "Rules that contradict each other" if is_clash else None
        if isinstance(first, Rule) or isinstance(second, Rule):
            rule, verdict = (first, second) if isinstance(first, Rule) else (second, first)
            assert isinstance(rule, Rule) and isinstance(verdict, Verdict)
            is_clash = self._are_opposed(rule, verdict, True, True) and all_hold(rule.when, verdict.state)
            return "A rule that breaks a verdict" if is_clash else None
        if all(first.state.get(name) == second.state.get(name) for name in self._companion.feature_names):
            if self._are_opposed(first, second, True, True):
                return SAME_STATE
        elif any(
            other.reach.holds(one.state) and self._are_opposed(one, other, True, False)
            for one, other in ((first, second), (second, first))
        ) or (self._are_opposed(first, second, False, False) and self._overlap(first, second)):
            return "Opposite verdicts that apply to some of the same states"
        return None

    def _are_opposed(self, first: Directive, second: Directive, at_first: bool, at_second: bool) -> bool:
        """Whether they pull apart where both apply. `at_first` says that this is the first one's own state."""
        for output in self._companion.layout.outputs.values():
            one, other = for_output(first, output), for_output(second, output)
            if one is None or other is None:
                continue
            (wanted, is_forced), (its, is_also_forced) = _wanted(one, at_first), _wanted(other, at_second)
            if _bars(barred_by(one), its, output) or _bars(barred_by(other), wanted, output):
                return True
            are_rivals = (is_forced and is_also_forced) or _bars(barred_by(one), barred_by(other), output)
            if wanted and its and are_rivals and _differ(wanted, its, output):
                return True
        return False

    def _overlap(self, first: Verdict, second: Verdict) -> bool:
        """Any two boxes in different features cross somewhere, so where Mimic drew one, it takes a recorded pair.

        That must be a pair of a character that both are for.
        """
        if not can_hold([*first.scope, *second.scope]):
            return False
        is_plain = not any(each.is_close or each.unless for each in (first, second))
        if is_plain:
            return True
        own = OwnRows.of(self._pairs, first.character or second.character or None).rows
        both = self._mask(first) & self._mask(second)
        return bool((both if own is None else both[own]).any())

    def _mask(self, verdict: Verdict) -> Mask:
        if verdict.reach not in self._masks:
            self._masks[verdict.reach] = verdict.reach.mask(self._pairs)
        return self._masks[verdict.reach]

    @cached_property
    def _pairs(self) -> PairTable:
        return self._companion.described


def _wanted(directive: Directive, in_own_state: bool) -> tuple[str | None, bool]:
    """The action that it asks for, and whether that comes first, or only takes a barred action's place."""
    if isinstance(directive, Rule):
        return directive.action if directive.kind == "always" else None, True
    if in_own_state or directive.verdict == "approve":
        return directive.wanted, True
    return None if directive.stand_in else directive.instead, False


def _bars(barred: str | None, action: str | None, output: Output) -> bool:
    if barred is None or action is None:
        return False
    if output.part is None and output.layout.setting(action):
        return barred == action
    return output.matches(barred, output.action_of(action), output.amount_of(action))


def _differ(first: str, second: str, output: Output) -> bool:
    if output.part:
        return output.amount_of(first) != output.amount_of(second)
    one, other = map(output.layout.setting, (first, second))
    if one and other:
        return one.part == other.part and one != other
    return not (output.matches(second, first) if other else output.matches(first, second))
