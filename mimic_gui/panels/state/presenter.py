"""The rows of the State panel."""

import math
from dataclasses import dataclass

from mimic_gui.presenters.cells import in_full
from mimic_gui.state.workspace import Workspace
from mimica.data.derived import sum_values
from mimica.data.number_formats import typed_number
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import Value
from mimica.data.wording import feature_value_words, sum_lines, term_words
from mimica.learners.tree import TreeEvidence

SLIDER_STEPS = 200


@dataclass(frozen=True)
class Span:
    """The recorded range of a number, as a slider covers it."""

    low: float
    high: float
    whole: bool

    def position(self, value: float) -> float:
        return min(max((value / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0.0), 1.0)

    def value_at(self, position: float) -> float:
        """Rounded to the digits that the slider can tell apart."""
        position = min(max(position, 0.0), 1.0)
        digits = -math.floor(math.log10(self.high / SLIDER_STEPS - self.low / SLIDER_STEPS or 1))
        return round(self.low * (1 - position) + self.high * position, min(digits, 0) if self.whole else digits) + 0.0

    def nudged(self, value: Value, direction: int) -> float:
        position = self.position(value) if isinstance(value, float) else 0.5
        step = max(0.02, 1 / (self.high - self.low) if self.whole else 0)
        return self.value_at(position + direction * step)


def columns_shown(workspace: Workspace) -> dict[str, Column]:
    """The recorded features and those that look back, with the sums of the companion on show."""
    timeline, shown, sums = workspace.doc.timeline, workspace.shown, workspace.shown.sums
    others = {each.name for each in timeline.derived if each.kind == "sum"} - sums.keys()
    described = timeline.described(shown.companion, shown.learner).by_name
    columns = workspace.doc.pairs.by_name | {name: described[name] for name in sums}
    return {name: column for name, column in columns.items() if name not in others}


def span_of(workspace: Workspace, name: str) -> Span | None:
    # A derived feature may have gone since the rows were last filled.
    timeline, shown = workspace.doc.timeline, workspace.shown
    column = timeline.played.by_name.get(name) or timeline.described(shown.companion, shown.learner).by_name.get(name)
    return Span(*column.limits) if column and column.is_number and column.limits[0] < column.limits[1] else None


@dataclass(frozen=True)
class StateRow:
    """One feature as the State panel shows it."""

    feature: Feature
    value: Value
    text: str
    mattered: bool
    ignored: bool
    edited: bool
    change: str
    """A mark if the value differs from the same agent's pair before."""
    tip: str
    title: str
    terms: list[tuple[str, str]]
    """For a sum: each term, and what it adds."""


def feature_order(workspace: Workspace) -> list[str]:
    """Those that mattered to the acting learner first, and the ignored last."""
    ignored, names = workspace.shown.companion.settings.ignore, columns_shown(workspace)
    rest = sorted(names, key=lambda name: name in ignored)
    return [
        name for name in dict.fromkeys([*workspace.shown.decision().evidence.top_features(), *rest]) if name in names
    ]


def state_rows(workspace: Workspace, names: list[str]) -> list[StateRow]:
    pairs, columns, sums, rows = workspace.doc.pairs, columns_shown(workspace), workspace.shown.sums, []
    state = workspace.selection.state | sum_values(sums.values(), workspace.selection.state)
    mattered, ignored = (
        set(workspace.shown.decision().evidence.top_features()),
        workspace.shown.companion.settings.ignore,
    )
    previous, thresholds = int(pairs.previous[workspace.selection.row]), _thresholds(workspace)
    derived, sum_names = {each.name for each in workspace.doc.timeline.derived}, workspace.shown.sum_names
    for name in names:
        column, value, change = columns[name], state[name], ""
        tip = [f"{name}: {in_full(value)}"]
        own = sums.get(name)
        edited = any(each in workspace.selection.edits for each in (own.of if own else [name]))
        if own:
            tip += [*sum_lines(own, state), f"Editing it changes {own.of[0]}. Right-click to name it."]
        elif edited:
            tip.append(
                f"Recorded as {in_full(column.value(workspace.selection.row))}. Press Delete to go back to that."
            )
        if not edited and previous >= 0 and (before := column.value(previous)) != value:
            change = "●" if not (isinstance(value, float) and isinstance(before, float)) else "▼▲"[value > before]
            tip.append(f"Just changed, from {feature_value_words(name, before, workspace.doc.switches)}.")
        if name in derived and not own:
            tip.append(
                f"Mimic works this out, from the {'companion' if workspace.selection.decided else 'player'}'s own play."
            )
        if name in mattered or name in ignored:
            tip.append("It mattered to this answer." if name in mattered else "Ignored by every learner.")
        text = feature_value_words(name, value, workspace.doc.switches, thresholds.get(name, ()))
        title, terms = (sum_names[name], term_words(own, state)) if own else (name, [])
        marks = name in mattered, name in ignored, edited, change
        rows.append(StateRow(column.feature, value, text, *marks, "\n".join(tip), title, terms))
    return rows


def _thresholds(workspace: Workspace) -> dict[str, list[float]]:
    """The tree's cuts on this path, which a rounded value must not appear to cross."""
    evidence, cuts = workspace.shown.decision("tree").evidence, dict[str, list[float]]()
    assert isinstance(evidence, TreeEvidence)
    for node in evidence.path:
        if split := evidence.tree.splits[node]:
            cuts.setdefault(evidence.tree.feature(node).name, []).extend(split.cuts or ())
    return cuts


def choices(feature: Feature) -> list[Value]:
    return [*(feature.value(code) for code in range(len(feature.values))), None]


def typed_value(feature: Feature, text: str) -> Value:
    if text.strip().lower() in ("", "missing"):
        return None
    return feature.coerce(typed_number(text) if feature.kind is Kind.NUMBER else text.strip())
