"""Taking ignored columns out of verdicts."""

from collections.abc import Collection

from msgspec.structs import replace

from mimica.data.conditions import Conditions
from mimica.data.derived import comes_from, looks_back
from mimica.data.events import Verdict
from mimica.teaching.small_scopes import just_this_state


def without_conditions_on(verdict: Verdict, columns: Collection[str], ignored: Collection[str]) -> Verdict:
    """The verdict with no condition on these columns, or on features derived from them. It never reaches further.

    If its scope tests one, it holds in its own state alone, which is told by the features that are not `ignored`.
    An exception loses that one condition, and a stand-in's branch that tests one is dropped.
    """

    def rest(conditions: Conditions) -> Conditions:
        return tuple(condition for condition in conditions if not comes_from(condition.feature, columns))

    if all(rest(part) == part for part in verdict.condition_lists):
        return verdict
    # A verdict that was given with no history holds whatever the history.
    known = (name for name, value in verdict.state.items() if value is not None or not looks_back(name))
    own_state = just_this_state([name for name in known if not comes_from(name, ignored)], verdict.state)
    scope, unless = verdict.scope, tuple(map(rest, verdict.unless))
    if rest(scope) != scope or not all(unless):
        scope, unless = own_state, ()
    stand_in = tuple(branch for branch in verdict.stand_in if rest(branch.when) == branch.when)
    if verdict.has_next_choice and not stand_in:
        # With no branch left, its `instead` would hold throughout the scope.
        stand_in = (replace(verdict.stand_in[0], when=own_state),)
    return replace(verdict, scope=scope, unless=unless, stand_in=stand_in)


def without_columns(verdict: Verdict, ignored: Collection[str]) -> Verdict:
    """The verdict with nothing of the ignored columns in it: no condition, and no value in its state."""
    state = {name: value for name, value in verdict.state.items() if not comes_from(name, ignored)}
    return replace(without_conditions_on(verdict, ignored, ignored), state=state, ignored=verdict.ignored and ())


def without_absent(verdict: Verdict, gone: Collection[str]) -> Verdict:
    """The verdict as it acts where some features are always missing, with no word of them.

    One that was given on a state with a value for any of them is left as it is.
    """
    if any(verdict.state.get(name) is not None for name in gone):
        return verdict

    def can_hold(some: Conditions) -> bool:
        return all(each.missing for each in some if comes_from(each.feature, gone))

    def rest(some: Conditions) -> Conditions:
        return tuple(each for each in some if not (each.missing and comes_from(each.feature, gone)))

    return replace(
        verdict,
        state={name: value for name, value in verdict.state.items() if not comes_from(name, gone)},
        scope=rest(verdict.scope),
        unless=tuple(rest(some) for some in verdict.unless if can_hold(some)),
        stand_in=tuple(replace(each, when=rest(each.when)) for each in verdict.stand_in if can_hold(each.when)),
    )
