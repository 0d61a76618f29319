"""Which columns a session ignores by default.

Whenever it learns new pairs, they are screened for columns that are no input, and what is found is stored as a
`DefaultIgnores` step. A column is never screened out after the designer has had a say about it.
"""

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from mimica.companion.config import CompanionConfig
from mimica.data.apply_mapping import apply_mapping
from mimica.data.column_mapping import ColumnMapping, Names
from mimica.data.column_names import folded
from mimica.data.derived import derived_among
from mimica.data.events import (
    DefaultIgnores,
    Extent,
    LogImported,
    MappingChange,
    Rule,
    SettingsChange,
    SourceChange,
    Verdict,
    features_tested,
    parts_of,
)
from mimica.data.pair_table import PairTable
from mimica.ingest.recording import Recording
from mimica.readers.non_inputs import Suspect, find_non_inputs
from mimica.session.change_log import ChangeLog
from mimica.session.history import History

IGNORED_BEFORE = "was ignored in the play that you removed"


def _ignore_steps(change_log: ChangeLog) -> Iterator[DefaultIgnores]:
    for step, _ in change_log.in_force():
        if isinstance(step, DefaultIgnores):
            yield step
        elif isinstance(step, MappingChange) and step.screened:
            yield step.screened


def is_on(change_log: ChangeLog) -> bool:
    """Whether a session ignores columns by default. One begun in an earlier format keeps the choices that it had."""
    return any(isinstance(step, DefaultIgnores) for step, _ in change_log.steps)


def initial_steps(history: History) -> list[DefaultIgnores]:
    """What to store with a session's first pairs."""
    return [] if history.pair_count or is_on(history.change_log) else [DefaultIgnores()]


def action_keys(recording: Recording) -> list[str]:
    """The keys of the actions that came as objects."""
    shape = recording.shape
    return [] if shape.from_columns else [key for field in shape.fields for key in field.path if isinstance(key, str)]


def find(recording: Recording, config: CompanionConfig, extent: Extent | None = None) -> Names:
    """The columns in use that are no input, by their recorded names, each with the reason. This is the slow part."""
    mapping = config.mapping
    pairs = apply_mapping(recording.pairs(extent), mapping)
    found = find_non_inputs(pairs, set(config.settings.ignore), part_names=action_keys(recording), names=mapping.names)
    lapsed = config.ignored_until_removed.difference(config.ignored_columns)
    again = {column: IGNORED_BEFORE for column in map(mapping.column_of, pairs.by_name) if column in lapsed}
    return tuple((again | {mapping.column_of(each.column): each.reason for each in found}).items())


def step_for(
    found: Names, change_log: ChangeLog, recorded: PairTable, use: Sequence[str] = ()
) -> DefaultIgnores | None:
    """The step that ignores what was `found`, less what must stay in use. `use` names columns to keep for good."""
    if not (found or use) or not is_on(change_log):
        return None
    kept = chosen_columns(change_log, dict(found), use) | columns_taught_on(change_log, recorded)
    used = {name for each in _ignore_steps(change_log) for name in each.use}
    step = DefaultIgnores(tuple(each for each in found if each[0] not in kept), tuple(n for n in use if n not in used))
    return step if step != DefaultIgnores() else None


def screen(history: History, use: Sequence[str] = ()) -> list[DefaultIgnores]:
    """The step, if any, to store when all of a session's pairs are learned."""
    change_log, recording = history.change_log, history.recording
    found = find(recording, change_log.config()) if is_on(change_log) else ()
    step = step_for(found, change_log, recording.outline, use)
    return [step] if step else []


def steps_to_keep(use: Sequence[str], history: History) -> list[DefaultIgnores]:
    """The step, if any, that keeps some columns in use for good."""
    if initial_steps(history):
        return [DefaultIgnores(use=tuple(use))]
    step = step_for((), history.change_log, history.recording.outline, use)
    return [step] if step else []


def pending(history: History) -> list[DefaultIgnores]:
    """The step, if any, for pairs that are stored but not learned yet, as when a host was killed."""
    config = history.change_log.config()
    return [] if config.settings.frozen or config.trained == history.recording.extent else screen(history)


def undone_with(change: int | None, steps: Iterable[DefaultIgnores]) -> list[DefaultIgnores]:
    """The same steps, to be undone and redone together with a change."""
    return [replace(step, change=change) for step in steps]


def config_with_pending(history: History) -> CompanionConfig:
    """The config in force, with any `pending` step applied."""
    return functools.reduce(CompanionConfig.with_change, pending(history), history.change_log.config())


def with_default_ignores(change: MappingChange, history: History, use: Sequence[str]) -> MappingChange:
    """Extend a mapping change to keep the columns in `use` for good, and to ignore those that leak a new action."""
    change_log, recording, config = history.change_log, history.recording, history.change_log.config()
    is_new_action = change.mapping.action != config.mapping.action and is_on(change_log)
    found = find(recording, config.with_change(change)) if is_new_action else ()
    return replace(change, screened=step_for(found, change_log, recording.outline, use))


def chosen_columns(change_log: ChangeLog, columns: Collection[str], use: Sequence[str] = ()) -> set[str]:
    """Those of the recorded `columns` that were asked for by name, or ignored before and not since removed."""
    mapping = change_log.config().mapping
    ignored: set[str] = set()
    for step, _ in change_log.in_force():
        if isinstance(step, DefaultIgnores):
            ignored.update(dict(step.ignore))
        elif isinstance(step, LogImported):
            ignored.update(step.ignore)
        elif isinstance(step, MappingChange):
            ignored.update(map(step.mapping.column_of, step.ignore))
            ignored.update(dict(step.screened.ignore if step.screened else ()))
        elif isinstance(step, SettingsChange):
            ignored.update(map(mapping.column_of, step.changes.get("ignore", ())))
        elif isinstance(step, SourceChange) and step.key in change_log.removed.keys:
            ignored.difference_update(step.columns)
    asked_for = (*use, *(name for each in _ignore_steps(change_log) for name in each.use))
    return ignored.intersection(columns).union(named_among(map(mapping.column_of, asked_for), columns))


def named_among(wanted: Iterable[str], columns: Iterable[str]) -> list[str]:
    """The columns that some names mean, in any letter case or as the stem of nested ones."""
    stems = tuple(f"{folded(name)}." for name in wanted)
    return [name for name in columns if f"{folded(name)}.".startswith(stems)]


def columns_taught_on(change_log: ChangeLog, recorded: PairTable) -> set[str]:
    """The columns that a rule, a derived feature or a verdict's wide or typed scope names, even a redoable one.

    A close scope and a stand-in do not count: Mimic drew them, from whichever features seemed to tell the most.
    """
    config = change_log.config()
    undone = (part for change in change_log.redoable for part in parts_of(change_log.changes[change]))
    others = [*(each for _, each in config.set_aside), *undone]
    verdicts = [
        replace(each, stand_in=())
        for each in (*config.verdicts, *others)
        if isinstance(each, Verdict) and not (each.is_close or each.provisional)
    ]
    rules = [rule for rule in (*config.rules, *others) if isinstance(rule, Rule)]
    named = (*features_tested([*rules, *verdicts]), *config.settings.derive)
    columns = set(map(config.mapping.column_of, named))
    return columns.union(*(each.of for each in derived_among(columns, recorded.by_name)))


def ignored_by_default(
    change_log: ChangeLog, config: CompanionConfig, unstored: Sequence[DefaultIgnores] = ()
) -> list[Suspect]:
    """The features that were screened out, have not been brought back since, and that `config` still ignores."""
    if not config.settings.ignore:
        return []
    reasons, mapping = dict[str, str](), ColumnMapping()
    for step in (*(step for step, _ in change_log.in_force()), *unstored):
        if isinstance(step, LogImported | MappingChange):
            mapping = step.mapping or mapping
        if isinstance(step, MappingChange) or (isinstance(step, SettingsChange) and "ignore" in step.changes):
            names = step.ignore if isinstance(step, MappingChange) else step.changes["ignore"]
            still = set(map(mapping.column_of, names))
            reasons = {column: reason for column, reason in reasons.items() if column in still}
        if isinstance(screened := step.screened if isinstance(step, MappingChange) else step, DefaultIgnores):
            reasons.update(screened.ignore)
    ignored = zip(config.settings.ignore, config.ignored_columns, strict=True)
    return [Suspect(name, reasons[column], True) for name, column in ignored if column in reasons]
