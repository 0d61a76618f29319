"""Which columns a session ignores by default.

Whenever it learns new pairs, they are screened for columns that are no input, and what is found is stored as a
`Screened` step. A column is never screened out after the designer has had a say about it.
"""

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from mimica.core.cases import Cases
from mimica.core.derived import derived_among
from mimica.core.events import Extent, Imported, Reread, Rule, Screened, Setting, Verdict
from mimica.core.reading import Names, Reading
from mimica.readers.as_read import as_read
from mimica.readers.names import folded
from mimica.readers.non_inputs import Suspect, find_non_inputs
from mimica.session.history import History
from mimica.session.ledger import Ledger
from mimica.session.recording import Recording
from mimica.session.standing import Standing


def _screenings(ledger: Ledger) -> Iterator[Screened]:
    for step, _ in ledger.in_force():
        if isinstance(step, Screened):
            yield step
        elif isinstance(step, Reread) and step.screened:
            yield step.screened


def is_on(ledger: Ledger) -> bool:
    """A session that was begun in an earlier format has no `Screened` step, and keeps the choices that it had."""
    return any(isinstance(step, Screened) for step, _ in ledger.steps)


def opening_steps(history: History) -> list[Screened]:
    """What to store with a session's first pairs."""
    return [] if history.pair_count or is_on(history.ledger) else [Screened()]


def action_keys(recording: Recording) -> list[str]:
    """The keys of the actions that came as objects."""
    return [name for names in recording.part_order.names.values() for name in names]


def find(recording: Recording, standing: Standing, extent: Extent | None = None) -> Names:
    """The columns in use that are no input, by their recorded names, each with the reason. This is the slow part."""
    reading = standing.reading
    cases = as_read(recording.cases(extent), reading)
    found = find_non_inputs(cases, skip=set(standing.settings.ignore), part_names=action_keys(recording))
    return tuple((reading.column_of(each.column), each.reason) for each in found)


def step_for(found: Names, ledger: Ledger, recorded: Cases, use: Sequence[str] = ()) -> Screened | None:
    """The step that ignores what was `found`, less what must stay in use. `use` names columns to keep for good."""
    if not (found or use) or not is_on(ledger):
        return None
    kept = chosen_columns(ledger, dict(found), use) | columns_taught_on(ledger, recorded)
    used = {name for each in _screenings(ledger) for name in each.use}
    step = Screened(tuple(each for each in found if each[0] not in kept), tuple(n for n in use if n not in used))
    return step if step != Screened() else None


def screen(history: History, use: Sequence[str] = ()) -> list[Screened]:
    """The step, if any, to store when all of a session's pairs are learned."""
    ledger, recording = history.ledger, history.recording
    step = step_for(find(recording, ledger.standing()), ledger, recording.outline, use) if is_on(ledger) else None
    return [step] if step else []


def keeping(use: Sequence[str], history: History) -> list[Screened]:
    """The step, if any, that keeps some columns in use for good."""
    if opening_steps(history):
        return [Screened(use=tuple(use))]
    step = step_for((), history.ledger, history.recording.outline, use)
    return [step] if step else []


def pending(history: History) -> list[Screened]:
    """The step, if any, for pairs that are stored but not learned yet, as when a host was killed."""
    standing = history.ledger.standing()
    return [] if standing.settings.frozen or standing.trained == history.recording.extent else screen(history)


def undone_with(change: int | None, steps: Iterable[Screened]) -> list[Screened]:
    """The same steps, to be undone and redone together with a change."""
    return [replace(step, change=change) for step in steps]


def screened_standing(history: History) -> Standing:
    """What is in force, with any `pending` step."""
    return functools.reduce(Standing.after, pending(history), history.ledger.standing())


def with_screening(change: Reread, history: History, use: Sequence[str]) -> Reread:
    """A choice of columns that keeps those in `use` for good, and ignores what gives away an action that is new."""
    ledger, recording, standing = history.ledger, history.recording, history.ledger.standing()
    is_new_action = change.reading.action != standing.reading.action and is_on(ledger)
    found = find(recording, standing.after(change)) if is_new_action else ()
    return replace(change, screened=step_for(found, ledger, recording.outline, use))


def chosen_columns(ledger: Ledger, columns: Collection[str], use: Sequence[str] = ()) -> set[str]:
    """Those of the recorded `columns` that were asked for by name, or that have been ignored before."""
    reading = ledger.standing().reading
    ignored: set[str] = set()
    for step, _ in ledger.in_force():
        if isinstance(step, Screened):
            ignored.update(dict(step.ignore))
        elif isinstance(step, Imported):
            ignored.update(step.ignore)
        elif isinstance(step, Reread):
            ignored.update(
                map(step.reading.column_of, step.ignore), dict(step.screened.ignore if step.screened else ())
            )
        elif isinstance(step, Setting):
            ignored.update(map(reading.column_of, step.changes.get("ignore", ())))
    asked_for = (*use, *(name for each in _screenings(ledger) for name in each.use))
    return ignored.intersection(columns).union(named_among(map(reading.column_of, asked_for), columns))


def named_among(wanted: Iterable[str], columns: Iterable[str]) -> list[str]:
    """The columns that some names mean, in any letter case or as the stem of nested ones."""
    stems = tuple(f"{folded(name)}." for name in wanted)
    return [name for name in columns if f"{folded(name)}.".startswith(stems)]


def columns_taught_on(ledger: Ledger, recorded: Cases) -> set[str]:
    """Those that a rule, a derived feature or a verdict's wide or typed scope names, even one that may be redone.

    A close scope and a stand-in do not count: Mimic drew them, from whichever features seemed to tell the most.
    """
    standing = ledger.standing()
    others = [*(each for _, each in standing.set_aside), *(ledger.changes[change] for change in ledger.redoable)]
    verdicts = [
        replace(each, stand_in=())
        for each in (*standing.verdicts, *others)
        if isinstance(each, Verdict) and not (each.is_close or each.provisional)
    ]
    rules = [rule for rule in (*standing.rules, *others) if isinstance(rule, Rule)]
    named = (*Standing(verdicts=tuple(verdicts), rules=tuple(rules)).features_named, *standing.settings.derive)
    columns = set(map(standing.reading.column_of, named))
    return columns.union(*(each.of for each in derived_among(columns, recorded.by_name)))


def ignored_by_default(ledger: Ledger, standing: Standing, unstored: Sequence[Screened] = ()) -> list[Suspect]:
    """The features that were screened out, have not been brought back since, and that `standing` still ignores."""
    if not standing.settings.ignore:
        return []
    reasons, reading = dict[str, str](), Reading()
    for step in (*(step for step, _ in ledger.in_force()), *unstored):
        if isinstance(step, Imported | Reread):
            reading = step.reading or reading
        if isinstance(step, Reread) or (isinstance(step, Setting) and "ignore" in step.changes):
            still = set(map(reading.column_of, step.ignore if isinstance(step, Reread) else step.changes["ignore"]))
            reasons = {column: reason for column, reason in reasons.items() if column in still}
        if isinstance(screened := step.screened if isinstance(step, Reread) else step, Screened):
            reasons.update(screened.ignore)
    ignored = zip(standing.settings.ignore, standing.ignored_columns, strict=True)
    return [Suspect(name, reasons[column], True) for name, column in ignored if column in reasons]
