"""The number that an axis is answered with, once its range is settled: limits from rules, and the game's `allowed`."""

import math
from collections.abc import Callable, Sequence

from mimica.data.action_layout import Output
from mimica.data.decision import ActiveDirective, Resolution
from mimica.data.events import Rule
from mimica.data.play_events import HabitState
from mimica.teaching.final_action import FinalAction


def limits(
    active: Sequence[ActiveDirective], named_by: ActiveDirective | None, output: Output
) -> list[tuple[float, float, ActiveDirective]]:
    """The least and greatest that each rule such as "never steer over 0.5" leaves, the weakest rule first.

    One that is weaker than the directive which named the answer has no say.
    """
    found: list[tuple[float, float, ActiveDirective]] = []
    for source in active:
        rule = source.directive
        if named_by and rule.id == named_by.directive.id:
            found.clear()
        elif isinstance(rule, Rule) and (setting := output.layout.setting(rule.action or "")) and setting.sign != "=":
            low, high = (-math.inf, setting.number) if setting.sign == ">" else (setting.number, math.inf)
            found.append((low, high, source))
    return found


def with_amount(
    final: FinalAction,
    own_amount: Callable[[str], float],
    active: Sequence[ActiveDirective],
    allowed: Sequence[str] | None,
    output: Output,
) -> FinalAction:
    """An answer with its number in its resolution. `own_amount` gives the learner's number for a range."""
    resolution, action = final.resolution, final.action
    if action is None:
        return final
    amount = own_amount(action) if final.override or resolution.amount is None else resolution.amount
    resolution = unlimited = resolution._replace(amount=amount)
    for low, high, source in limits(active, resolution.named_by, output):
        if not low <= amount <= high:
            resolution = _moved(resolution, amount := min(max(amount, low), high), output)._replace(named_by=source)
    if allowed is not None and amount not in (numbers := [n for n in map(output.amount_of, allowed) if n is not None]):
        assert output.part
        withheld = {"withheld": output.part.setting(amount), "withheld_from": resolution.named_by, "named_by": None}
        nearest = min(numbers, key=lambda number: abs(number - amount), default=None)
        resolution = _moved(resolution, nearest, output)._replace(**withheld)  # type: ignore[arg-type]
    return (
        final._replace(resolution=resolution)
        if resolution is unlimited
        else FinalAction(resolution, None, None, final.habit_state and HabitState(resolution.action))
    )


def _moved(resolution: Resolution, amount: float | None, output: Output) -> Resolution:
    return resolution._replace(action=None if amount is None else output.range_of(amount), amount=amount)
