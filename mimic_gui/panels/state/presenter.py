"""The rows of the State panel."""

import math
from dataclasses import dataclass

from mimic_gui.presenters.cells import in_full
from mimic_gui.state.workspace import Workspace
from mimica.data.number_formats import typed_number
from mimica.data.schema import Feature, Kind
from mimica.data.values import Value
from mimica.data.wording import value_words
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


def span_of(workspace: Workspace, name: str) -> Span | None:
    # A derived feature may have gone since the rows were last filled.
    column = workspace.doc.timeline.played.by_name.get(name)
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


def feature_order(workspace: Workspace) -> list[str]:
    """Those that mattered to the acting learner first, and the ignored last."""
    ignored, names = workspace.shown.companion.settings.ignore, workspace.doc.pairs.by_name
    rest = sorted(names, key=lambda name: name in ignored)
    return [
        name for name in dict.fromkeys([*workspace.shown.decision().evidence.top_features(), *rest]) if name in names
    ]


def state_rows(workspace: Workspace, names: list[str]) -> list[StateRow]:
    pairs, state, rows = workspace.doc.pairs, workspace.selection.state, []
    mattered, ignored = (
        set(workspace.shown.decision().evidence.top_features()),
        workspace.shown.companion.settings.ignore,
    )
    previous, thresholds = int(pairs.previous[workspace.selection.row]), _thresholds(workspace)
    derived = {each.name for each in workspace.doc.timeline.derived}
    for name in names:
        column, value, change = pairs.by_name[name], state[name], ""
        tip = [f"{name}: {in_full(value)}"]
        if name in workspace.selection.edits:
            tip.append(
                f"Recorded as {in_full(column.value(workspace.selection.row))}. Press Delete to go back to that."
            )
        elif previous >= 0 and (before := column.value(previous)) != value:
            change = "●" if not (isinstance(value, float) and isinstance(before, float)) else "▼▲"[value > before]
            tip.append(f"Just changed, from {value_words(before)}.")
        if name in derived:
            tip.append(
                f"Mimic works this out, from the {'companion' if workspace.selection.decided else 'player'}'s own play."
            )
        if name in mattered or name in ignored:
            tip.append("It mattered to this answer." if name in mattered else "Ignored by every learner.")
        text = value_words(value, thresholds.get(name, ()))
        edited = name in workspace.selection.edits
        rows.append(
            StateRow(column.feature, value, text, name in mattered, name in ignored, edited, change, "\n".join(tip))
        )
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
