"""The taught companion as JSON, for a game to play without Mimic. docs/companion-file.md has the format."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mimica.companion import Companion
from mimica.export.companion_file.features import FeatureTable
from mimica.export.companion_file.models import model_json, usual_contexts
from mimica.export.companion_file.packing import Json, packed
from mimica.export.companion_file.teaching import (
    follow_ups_json,
    pace_json,
    require_no_ignored_values,
    rules_json,
    verdicts_json,
    with_shippable_verdicts,
)
from mimica.util.errors import MimicError, Progress, silent
from mimica.util.files import atomic_write, refuse_to_overwrite

FORMAT, VERSION = "mimic-companion", 2


def write_companion(
    companion: Companion, learner: str, target: Path, sources: Iterable[Path] = (), progress: Progress = silent
) -> list[str]:
    """Write the companion file, and return warnings of what it could not carry."""
    sources = tuple(sources)
    refuse_to_overwrite(target, sources)
    shippable, warnings = with_shippable_verdicts(companion)
    text = _encode(_contents(companion, shippable, learner, progress))
    progress("Writing the companion", 1)
    with atomic_write(target, sources) as partial:
        partial.write_bytes(text)
    return warnings


def _contents(companion: Companion, shippable: Companion, learner: str, progress: Progress) -> Json:
    """The file's contents. The verdicts are those of `shippable`, and all else is the companion's own."""
    model = companion.model(learner, progress)
    if not len(model.training):
        raise MimicError(
            "There is no companion to export: it has been trained on no pairs. Record some play, or remove a mute."
        )
    require_no_ignored_values(companion)
    features, habits = FeatureTable(companion), companion.habits(learner)
    # These put the features that they need on the list, so they come before it.
    parts = {
        "rules": rules_json(companion, features),
        "verdicts": verdicts_json(shippable, features),
        "draw": {"variety": packed([companion.variety(learner)]), "seed": companion.settings.seed},
        "follow_ups": follow_ups_json(habits),
        "pace": pace_json(habits, features),
        "contexts": usual_contexts(model.training),
        **model_json(model, features, progress),
    }
    about = {"learner": learner, "preset": companion.settings.preset}
    about_lists = {"lists": lists} if (lists := features.lists()) else {}
    return (
        about
        | about_lists
        | {"features": features.as_json(), "labels": features.labels(model.training.pairs.actions)}
        | parts
    )


def _encode(contents: Json) -> bytes:
    """Encode the file. Its checksum leaves out itself, and the line ends that version control may change."""

    # A file that needs nothing newer keeps the lower version, so that runtimes already in games can play it.
    version = VERSION if "lists" in contents else 1

    def with_checksum(checksum: str) -> bytes:
        return f'{{\n"format": "{FORMAT}",\n"version": {version},\n"sha256": "{checksum}",\n'.encode() + body

    # Half a surrogate pair has no UTF-8, and comes out as JSON's own escape.
    body = (",\n".join(_members(contents)) + "\n}\n").encode(errors="backslashreplace")
    return with_checksum(hashlib.sha256(with_checksum("").replace(b"\n", b"")).hexdigest())


def _members(contents: Json) -> Iterator[str]:
    """The top-level members, with a line for each feature, rule and verdict, so that a diff reads well."""
    for name, value in contents.items():
        is_listed = isinstance(value, list) and value and isinstance(value[0], dict)
        text = "[\n" + ",\n".join(map(_json, value)) + "\n]" if is_listed else _json(value)
        yield f'"{name}": {text}'


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
