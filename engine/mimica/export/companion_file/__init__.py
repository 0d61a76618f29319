"""The taught companion as JSON, for a game to play without Mimic. docs/companion-file.md has the format.

A file that uses anything which a released runtime would play wrongly must get the higher version, in `_least_version`.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mimica.companion import Companion
from mimica.data.action_layout import ActionLayout
from mimica.data.action_merges import ActionMerge
from mimica.export.companion_file.features import FeatureTable
from mimica.export.companion_file.layout import axis_json, has_held_keys, layout_json, merges_json, settings_json
from mimica.export.companion_file.models import model_json, usual_contexts
from mimica.export.companion_file.packing import Json, packed
from mimica.export.companion_file.stored_states import StoredStates
from mimica.export.companion_file.teaching import (
    follow_ups_json,
    pace_json,
    patience_json,
    require_no_ignored_values,
    rules_json,
    texts_named,
    verdicts_json,
    with_shippable_verdicts,
)
from mimica.export.ignored import IgnoredColumns
from mimica.learners.statistics import information
from mimica.util.errors import MimicError, Progress, silent
from mimica.util.files import atomic_write, refuse_to_overwrite

FORMAT, VERSION = "mimic-companion", 2
MAX_INPUTS = 256
"""The most features that a runtime learns from in the game."""


def write_companion(
    companion: Companion, learner: str, target: Path, sources: Iterable[Path] = (), progress: Progress = silent
) -> list[str]:
    """Write the companion file, and return warnings of what it could not carry."""
    sources = tuple(sources)
    refuse_to_overwrite(target, sources)
    outputs = sorted(companion.outputs, key=lambda each: each.output.part is not None)
    shippable, warnings = with_shippable_verdicts(outputs)
    contents = _contents(outputs, shippable, learner, progress)
    text = _encode(contents, _least_version(contents, companion.layout))
    progress("Writing the companion", 1)
    with atomic_write(target, sources) as partial:
        partial.write_bytes(text)
    return warnings


def _least_version(contents: Json, layout: ActionLayout) -> int:
    """A file that needs nothing newer keeps version 1, so that runtimes already in games can play it."""
    has_members = not contents.keys().isdisjoint(["lists", "outputs", "settings", "merged_actions", "patience"])
    has_features = any("merged" in each or each.get("derived") == "sum" for each in contents["features"])
    has_texts = any(field.texts for field in layout.shape.fields)
    return VERSION if has_members or has_features or has_held_keys(layout) or has_texts else 1


def _contents(outputs: Sequence[Companion], shippable: Sequence[Companion], learner: str, progress: Progress) -> Json:
    """The file's contents, from each output's companion in the order in which they decide."""
    first, layout = outputs[0], outputs[0].layout
    features, states = FeatureTable(first), StoredStates() if layout.axes else None
    # These put the features that they need on the list, so they come before it.
    described = [_output(*each, learner, features, states, progress) for each in zip(outputs, shippable, strict=True)]
    described = [
        {"labels": features.labels(companion, companion.model(learner).training.pairs.actions)} | own
        for companion, own in zip(outputs, described, strict=True)
    ]
    return {
        "learner": learner,
        "preset": first.settings.preset,
        **({"layout": layout_json(layout)} if layout.shape.fields else {}),
        **({"lists": lists} if (lists := features.lists()) else {}),
        **({"merged_actions": merges} if (merges := merges_json([*_own_merges(first), *_respellings(layout)])) else {}),
        "features": features.as_json(),
        **({"states": states.as_json(), "outputs": described} if states else described[0]),
        "learning": features.for_learning(_inputs(outputs, learner)),
    }


def _inputs(outputs: Sequence[Companion], learner: str) -> list[str]:
    """The features that the learner was offered. Of very many, those that say most about the action."""
    ignored, gains = IgnoredColumns(outputs[0]), dict[str, float]()
    for pairs in (companion.model(learner).training.pairs for companion in outputs):
        for column in (each for each in pairs.columns if not (ignored.covers(each.name) or each.missing().all())):
            gain = information(column, pairs)[0] if len(pairs.columns) > MAX_INPUTS else 0.0
            gains[column.name] = max(gain, gains.get(column.name, 0.0))
    return sorted(gains, key=lambda name: -gains[name])[:MAX_INPUTS]


def _own_merges(companion: Companion) -> list[ActionMerge]:
    """The merged actions, less those that end in one which only other characters have."""
    merges, kept_name = companion.config.mapping.merged_actions, companion.config.mapping.merged_action
    if not companion.rows.is_subset:
        return list(merges)
    known = {*companion.whole.actions, *companion.actions_named}
    known |= {value for part in companion.layout.parts for value in (*part.values, part.key) if value}
    return [each for each in merges if not known.isdisjoint([each.new, kept_name(each.new)])]


def _respellings(layout: ActionLayout) -> list[ActionMerge]:
    """What turns a game's numbers, true and false into the pairs' own, where a table wrote those otherwise."""
    if layout.is_plain:
        return [ActionMerge(old, new) for _, old, new in layout.spellings]
    spelled = [(place, *each) for place, spellings in layout.booleans.items() for each in spellings.items()]
    spelled += layout.spellings
    return [ActionMerge(old, new, layout.shape.fields[place].name, place) for place, old, new in spelled if old != new]


def _output(
    companion: Companion,
    shippable: Companion,
    learner: str,
    features: FeatureTable,
    states: StoredStates | None,
    progress: Progress,
) -> Json:
    """One output's members. The verdicts are those of `shippable`, and all else is the companion's own."""
    model, output = companion.model(learner, progress), companion.output
    if not len(model.training):
        raise MimicError(
            "There is no companion to export: it has been trained on no pairs. Record some play, or remove a mute."
        )
    require_no_ignored_values(companion)
    habits = companion.habits(learner)
    return {
        **({"axis": axis_json(output, model.training)} if output.part else {}),
        "rules": rules_json(companion, features),
        "verdicts": verdicts_json(shippable, features),
        **({"settings": settings} if (settings := settings_json(output, texts_named(shippable))) else {}),
        "draw": {"variety": packed([companion.variety(learner)]), "seed": companion.settings.seed},
        "follow_ups": follow_ups_json(habits),
        "pace": pace_json(habits, features),
        **({"patience": patience_json(habits.patience, features)} if habits.patience else {}),
        "contexts": usual_contexts(model.training),
        **model_json(model, features, states, progress),
    }


def _encode(contents: Json, version: int) -> bytes:
    """Encode the file. Its checksum leaves out itself, and the line ends that version control may change."""

    def with_checksum(checksum: str) -> bytes:
        return f'{{\n"format": "{FORMAT}",\n"version": {version},\n"sha256": "{checksum}",\n'.encode() + body

    # Half a surrogate pair has no UTF-8, and comes out as JSON's own escape.
    body = (",\n".join(_members(contents)) + "\n}\n").encode(errors="backslashreplace")
    return with_checksum(hashlib.sha256(with_checksum("").replace(b"\n", b"")).hexdigest())


def _members(contents: Json) -> Iterator[str]:
    """An object's members, with a line for each feature, rule and verdict, so that a diff reads well."""
    for name, value in contents.items():
        is_listed = isinstance(value, list) and value and isinstance(value[0], dict)
        write = _output_text if name == "outputs" else _json
        text = "[\n" + ",\n".join(map(write, value)) + "\n]" if is_listed else _json(value)
        yield f'"{name}": {text}'


def _output_text(output: Json) -> str:
    return "{\n" + ",\n".join(_members(output)) + "\n}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
