"""The files that ship with Mimic: a sample log, and the clients to copy into a game."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def _shipped(name: str, in_checkout: Path) -> Path:
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else in_checkout / name


def sample_log() -> Path:
    """Tower defence, played by a script."""
    return _shipped("sample_sessions", _PACKAGE.parents[1]) / "scripted-tower-defence.jsonl"


def clients_folder() -> Path:
    return _shipped("clients", _PACKAGE.parent)


def python_client() -> Path:
    return _PACKAGE / "client.py"
