"""Finding pairs by the parts of their actions, as in "steer > 0.5 and fire"."""

import math
import re

import numpy as np

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.workspace import Workspace
from mimica.data.action_layout import OFF, ON, Setting
from mimica.data.action_shape import PartKind
from mimica.data.schema import Mask
from mimica.presentation.parts import choices_of, part_values

_JOINER = re.compile(r"\s+(?:and|while)\s+", re.IGNORECASE)
_COMPANION = re.compile(r"^\s*(?:the )?companion ", re.IGNORECASE)
_SIGNS = {r"\s+(?:is )?over\s+": ">", r"\s+(?:is )?under\s+": "<", r"\s+is\s+": "=", "−": "-"}


def split_settings(text: str, doc: DocumentState) -> tuple[list[Setting], str]:
    """The clauses of a search that are about one part each, and the text of the others."""
    clauses = [(each, _setting(each.strip(), doc)) for each in _JOINER.split(_COMPANION.sub("", text))]
    if not (settings := [setting for _, setting in clauses if setting]):
        return [], text
    return settings, " and ".join(clause for clause, setting in clauses if not setting)


def _setting(clause: str, doc: DocumentState) -> Setting | None:
    layout = doc.layout
    if layout.is_plain or any(clause in part.ranges for part in layout.axes):
        return None
    for name, value in ((clause, ON), (clause.removeprefix("no "), OFF)):
        if (part := layout.by_name.get(name)) and part.kind is PartKind.BUTTON:
            return Setting(part, value)
    for words, sign in _SIGNS.items():
        clause = re.sub(words, sign, clause)
    if (setting := layout.setting(clause)) is None:
        return None
    return setting if (math.isfinite(setting.number) if setting.part.axis else setting.sign == "=") else None


def rows_with(settings: list[Setting], workspace: Workspace, by_companion: bool) -> Mask:
    """The rows whose recorded action has all these settings, or where the companion's answer would."""
    doc = workspace.doc
    found = np.arange(len(doc.pairs)) < len(doc.timeline)
    for setting in settings:
        part, output = setting.part, doc.layout.output(setting.part.name).name
        actions = workspace.answers.column(output) if by_companion else doc.current.timelines[output].played.action
        values = part_values(actions, part, doc.layout)
        if part.axis:
            test = {">": np.greater, "<": np.less, "=": np.equal}[setting.sign]
            found[: len(values)] &= test(values, setting.number)
        else:
            found[: len(values)] &= values == [*choices_of(part), setting.value].index(setting.value)
    return found
