"""Numbers, values and conditions in plain words. Everything here returns plain text."""

import math
import re
from collections.abc import Collection, Container, Iterable, Sequence
from decimal import Decimal

from msgspec.structs import replace

from mimica.data.actions import Action, ActionSchema
from mimica.data.conditions import Condition, OneOf, Range
from mimica.data.derived import DerivedFeature
from mimica.data.events import (
    Change,
    Directive,
    MappingChange,
    Merge,
    Mute,
    Removal,
    Rule,
    SettingsChange,
    SourceChange,
    Verdict,
    VideoChange,
)
from mimica.data.pair_table import Mark, PairTable
from mimica.data.reach import Reach
from mimica.data.switches import Switches
from mimica.data.values import Label, State, Value, as_text, parse_boolean, parse_number

FEWEST_DIGITS = 3
"""No number is rounded to fewer significant digits."""
IDLE_NAMES = (
    "wait",
    "waiting",
    "idle",
    "stop",
    "stay",
    "none",
    "nothing",
    "do nothing",
    "noop",
    "no-op",
    "no button",
    "no key",
)
_LEVEL = re.compile(r"((?:very )?(?:low|high)|middle|zero|level \d+) \([^()]*\)")
"""One range of a continuous action."""


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def punctuated(sentence: str) -> str:
    return sentence if sentence.endswith("?") else f"{sentence}."


def one_line(text: str) -> str:
    """With one space for each run of spaces, line breaks and control characters."""
    return " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", text).split())


def listing(items: Sequence[str], joiner: str = "and", most: int = 0) -> str:
    if most and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted_listing(names: Iterable[str], joiner: str = "and", most: int = 0) -> str:
    """As `listing`, with each name in quotation marks."""
    return listing([f"“{name}”" for name in names], joiner, most)


def exact(number: float) -> str:
    text = as_text(float(number))
    text = f"{Decimal(text):f}" if 1e-9 <= abs(number) < 1e-4 else text
    return text.replace("inf", "∞").replace("-", "−")


def shortest(number: float, against: Iterable[float] = ()) -> float:
    """Round a number to a few digits, or to more where it takes more to keep it on its side of each bound."""
    if not math.isfinite(number) or (abs(number) < 1e15 and number == int(number)):
        return number
    bounds = list(against)
    whole_digits = len(str(int(abs(number)))) if abs(number) < 1e15 else 1
    for digits in range(max(FEWEST_DIGITS, whole_digits), 18):
        short = float(f"{number:.{digits}g}")
        if all((short < bound, short > bound) == (number < bound, number > bound) for bound in bounds):
            break
    return short


def rounded(number: float, against: Iterable[float] = ()) -> str:
    """Format a number in a few digits, or more where it takes more to show which side of each bound it is on."""
    return exact(shortest(number, against))


def signed(number: float, places: int = 2) -> str:
    return f"{number:+.{places}f}".replace("-", "−").replace("inf", "∞")


def percent(share: float) -> str:
    """Format a share. It never rounds a small one to 0% or a large one to 100%."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def score_words(number: float, outcomes: Collection[float], against: Sequence[float] = ()) -> str:
    """A figure about some outcomes. Where those lie a hundred apart, a fraction of one means nothing."""
    is_coarse = max(outcomes) / 2 - min(outcomes) / 2 >= 50 and all(abs(number - each) >= 1 for each in against)
    return rounded((is_coarse and round(number, 0)) or number, against)


def value_words(value: Value, against: Iterable[float] = ()) -> str:
    if value is None:
        return "missing"
    return rounded(value, against) if isinstance(value, float) else as_text(value)


def term_words(feature: DerivedFeature, state: State) -> list[tuple[str, str]]:
    """Each term of a sum, and what it adds in a state."""
    return list(zip(feature.terms, map(value_words, feature.parts(state)), strict=True))


def sum_lines(feature: DerivedFeature, state: State) -> list[str]:
    """A sum worked out for a state, one term to a line."""
    terms = zip(feature.of, feature.weights, term_words(feature, state), strict=True)
    return [
        f"{term} gives {part}" + f" ({name} is {value_words(state.get(name))})" * (weight != 1)
        for name, weight, (term, part) in terms
    ]


def switches_of(label: Label) -> Container[str]:
    """The features of only 0 and 1, which a session's own `Labels` know."""
    return getattr(label, "switches", ())


def feature_value_words(name: str, value: Value, switches: Container[str], against: Iterable[float] = ()) -> str:
    """As `value_words`, but "off" or "on" for one of the `switches`."""
    return ("off", "on")[value == 1] if value in (0, 1) and name in switches else value_words(value, against)


def clock(seconds: float) -> str:
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return ("−" if seconds < 0 else "") + (f"{hours}:" if hours else "") + f"{minute:02}:{second:02}"


def exact_clock(seconds: float) -> str:
    """As `clock`, to a hundredth of a second."""
    whole, hundredths = divmod(round(abs(seconds) * 100), 100)
    return f"{'−' * (seconds < 0)}{clock(whole)}.{hundredths:02}"


def moment(pairs: PairTable, row: int) -> str:
    """When a pair happened: its time if the log has times, else its row."""
    if pairs.has_mark(row, Mark.REINFORCEMENT):
        return "reinforcement"
    return clock(pairs.t[row]) if math.isfinite(pairs.t[row]) else f"pair {pairs.number(row):,}"


def reach_words(reach: Reach, switches: Container[str] = ()) -> str:
    """As in "where gold is under 50, except where enemies is 0"."""
    words = f"where {conditions_words(reach.scope, switches)}" if reach.scope else "everywhere"
    return words + "".join(f", except where {conditions_words(part, switches)}" for part in reach.unless)


def _whose(taught: Verdict | Rule | Mute) -> str:
    return f" ({taught.character} only)" if taught.character else ""


def rule_words(rule: Rule, label: Label) -> str:
    """As in "never Wait when health is under 20"."""
    when = f" when {conditions_words(rule.when, switches_of(label))}" if rule.when else ""
    when += _whose(rule)
    if rule.kind == "pause":
        return f"pause at {label(rule.action)}{when}" if rule.action else f"pause{when}"
    return f"{rule.kind} {label(str(rule.action))}{when}"


def verdict_words(verdict: Verdict, label: Label) -> str:
    """As in "Rejected Wait where health is under 20"."""
    action, where = label(verdict.action), reach_words(verdict.reach, switches_of(label))
    if verdict.instead is not None:
        return f"{label(verdict.instead)}, not {action}, {where}"
    return f"{'Approved' if verdict.verdict == 'approve' else 'Rejected'} {action} {where}"


def noun_of(taught: Verdict | Rule | Mute) -> str:
    return type(taught).__name__.lower()


def note_words(directive: Directive) -> str:
    """Its note, to follow a sentence about it. Blank if it has none."""
    return f" Note: {directive.note}" if directive.note else ""


def change_words(change: Change, label: Label) -> str:
    """A change as a short phrase, such as "reject Wait"."""
    if isinstance(change, Merge):
        return f"merge {change.name}"
    if isinstance(change, Verdict):
        if change.replaces is not None:
            return f"change the verdict “{change_words(replace(change, replaces=None), label)}”"
        if change.instead is not None:
            return f"{label(change.instead)} instead of {label(change.action)}{_whose(change)}"
        return f"{change.verdict} {label(change.action)}{_whose(change)}"
    if isinstance(change, Removal):
        return "the removal"
    if isinstance(change, Rule):
        edit = "move" if change.place is not None else "change" if change.on else "switch off"
        return f"{'add' if change.replaces is None else edit} the rule “{rule_words(change, label)}”"
    if isinstance(change, MappingChange) and (name := change.default_character) is not None:
        return f"make {name} the default character" if name else "have no default character"
    if isinstance(change, MappingChange):
        merges = [f"{old} into {new}" for old, new in change.merges]
        return f"merge {listing(merges, most=3)}" if merges else "choose the columns"
    if isinstance(change, SourceChange):
        return f"{'bring back' if change.restores else 'remove'} {change.name}"
    if isinstance(change, VideoChange):
        if change.video is None:
            return f"remove the video of {change.name}"
        return f"line up {change.video.name}" if change.lines_up else f"add the video {change.video.name}"
    if isinstance(change, Mute):
        return f"mute {change.title}{_whose(change)}"
    if isinstance(change, SettingsChange) and list(change.changes) == ["frozen"]:
        return "freeze the model" if change.changes["frozen"] else "unfreeze the model"
    return f"change {listing(list(change.changes))}" if isinstance(change, SettingsChange) else "retrain"


def is_waiting(action: str, label: Label, idle: str | None) -> bool:
    return action == idle or label(action).lower() in IDLE_NAMES


def is_range(action: str) -> bool:
    return bool(_LEVEL.fullmatch(action))


def action_label(action: str, columns: str = "action") -> str:
    """A readable name for an action that is a bare code, a row of buttons or a range."""
    schema, parsed = ActionSchema.parse(columns), Action.parse(action)
    parts, buttons = parsed.values, [(name, parse_boolean(value)) for name, value in schema.parts(parsed) or ()]
    if buttons and all(down is not None for _, down in buttons):
        shared = shared_prefix(schema.names)
        held = [name[len(shared) :] for name, down in buttons if down]
        return " + ".join(held) or "No button"
    if any(levels := [_LEVEL.fullmatch(part) for part in parts]):
        short = ", ".join(level[1] if level else part for level, part in zip(levels, parts, strict=True))
        return f"{columns} {short}" if len(parts) == 1 else short
    if (number := parse_number(action)) is None:
        return action
    return f"Action {as_text(number) if action == f'{number:.18e}' else action}"  # As `numpy.savetxt` writes it.


def shared_prefix(names: Sequence[str]) -> str:
    ends = [place + 1 for place, letter in enumerate(names[0]) if letter in "_. "]
    prefixes = [names[0][:end] for end in ends]
    shared = [prefix for prefix in prefixes if all(n.startswith(prefix) and n != prefix for n in names)]
    return shared[-1] if shared else ""


def on_or_off(condition: Condition, switches: Container[str], value: Value = None) -> str:
    """Which of the two a condition asks of a switch. Blank for any other, or where `value` is neither 0 nor 1."""
    if value not in (None, 0, 1) or (is_on := condition.holds(1.0)) == condition.holds(0.0):
        return ""
    return ("off", "on")[is_on] if condition.feature in switches else ""


def in_whole_numbers(condition: Range, switches: Container[str], value: Value = None) -> Range:
    """Turn "3 to under 6" into "3 to 5", where the feature has only whole numbers and `value` is no fraction."""
    is_fraction = isinstance(value, float) and not value.is_integer()
    if is_fraction or not max(abs(condition.low), abs(condition.high)) < 1e15:
        return condition
    low, high = math.ceil(condition.low), math.floor(condition.high)
    high -= high == condition.high and not condition.closed
    if low <= high and isinstance(switches, Switches) and switches.is_whole(condition.feature):
        return replace(condition, low=float(low), high=float(high), closed=True)
    return condition


def condition_words(
    condition: Condition, with_missing: bool = False, value: Value = None, switches: Container[str] = ()
) -> str:
    """As in "gold is 50 or more"."""
    if position := on_or_off(condition, switches, value):
        words = position
    elif isinstance(condition, OneOf):
        words = _one_of_words(condition)
    else:
        condition = in_whole_numbers(condition, switches, value)
        low, high = _bounds(condition, value)
        if condition.low == condition.high:
            words = low
        elif condition.low == -math.inf:
            words = "known" if _has_no_top(condition) else f"{'at most' if condition.closed else 'under'} {high}"
        elif _has_no_top(condition):
            words = f"over {low}" if is_strictly_over(condition) else f"{low} or more"
        else:
            low = f"over {low}" if is_strictly_over(condition) else low
            words = f"{low} to {high}" if condition.closed else f"{low} to under {high}"
    return f"{condition.feature} is {words}{_or_missing(condition, with_missing)}"


def conditions_words(conditions: Iterable[Condition], switches: Container[str] = ()) -> str:
    return listing([condition_words(condition, True, switches=switches) for condition in conditions])


def condition_signs(
    condition: Condition, with_missing: bool = False, value: Value = None, switches: Container[str] = ()
) -> str:
    """The short form, without the feature, as in "≥ 50"."""
    if position := on_or_off(condition, switches, value):
        signs = position
    elif isinstance(condition, OneOf):
        signs = _one_of_words(condition)
    else:
        condition = in_whole_numbers(condition, switches, value)
        low, high = _bounds(condition, value)
        if condition.low == condition.high:
            signs = f"= {low}"
        elif condition.low == -math.inf:
            signs = "known" if _has_no_top(condition) else f"{'≤' if condition.closed else '<'} {high}"
        else:
            signs = f"≥ {low}" if _has_no_top(condition) else f"{low} to {'' if condition.closed else '<'}{high}"
    return signs + _or_missing(condition, with_missing)


def is_strictly_over(condition: Range) -> bool:
    """Whether a range was typed as "over 20", which starts at the next float after 20."""
    below = math.nextafter(condition.low, -math.inf)
    return (
        condition.low != condition.high
        and float(f"{below:.12g}") == below
        and math.isfinite(below)
        and (below == 0 or float(f"{condition.low:.12g}") != condition.low)
        and condition.low != 0
    )


def _has_no_top(condition: Range) -> bool:
    return condition.high == math.inf and condition.closed


def _bounds(condition: Range, value: Value) -> tuple[str, str]:
    """Format both bounds, rounding any of many digits, as the paper's z-score bins have, but never past `value`."""
    low = math.nextafter(condition.low, -math.inf) if is_strictly_over(condition) else condition.low
    high = condition.high
    inside = ([] if low == high else [(low + high) / 2]) + ([value] if isinstance(value, float) else [])
    first, second = (exact(b) if float(f"{b:.8g}") == b else rounded(b, inside) for b in (low, high))
    return first, second


def _one_of_words(condition: OneOf) -> str:
    if not condition.values:
        return "known" if condition.negated else "missing"
    return ("not " if condition.negated else "") + listing(condition.values, "or", most=5)


def _or_missing(condition: Condition, wanted: bool) -> str:
    only_missing = isinstance(condition, OneOf) and not condition.values
    return " (or missing)" if wanted and condition.missing and not only_missing else ""
