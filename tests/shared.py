"""The public gameplay logs, which lie beside the checkout and are never committed."""

import json
from pathlib import Path

import pytest

LOGS = Path(__file__).parents[2] / "shared" / "logs"


def shared_log(name):
    """The log's path and its manifest entry. Skips the test where the logs are absent."""
    if not (LOGS / name).is_file():
        pytest.skip(f"the public log {name} is not in ../shared/logs")
    manifest = json.loads((LOGS / "manifest.json").read_text(encoding="utf-8"))
    return LOGS / name, next(entry for entry in manifest if entry["file"] == name)


def small_log():
    """Scripted play that never changes, as the shipped samples may."""
    return Path(__file__).parent / "fixtures" / "logs" / "scripted-tower-defence.jsonl"
