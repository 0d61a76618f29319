"""The files that ship with Mimic: recordings of scripted play, and the clients and runtimes to copy into a game."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
RECORDINGS = {"panic": "scripted-bad-habit", "towers": "scripted-gunner", "maze": "scripted-architect"}
"""The sample sessions, by the style of their player."""


def _shipped(name: str, in_checkout: Path) -> Path:
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else in_checkout / name


def sample_log() -> Path:
    """Tower defence as a playtester would record it, with no companion."""
    return _shipped("sample_sessions", _PACKAGE.parents[1]) / "scripted-tower-defence.jsonl"


def sample_session(style: str) -> Path:
    return sample_log().with_name(f"{RECORDINGS[style]}.mimic")


def shooter_sample() -> Path:
    """A scripted player's encounters in ViZDoom, and then some of a bot that learned from them."""
    return sample_log().with_name("scripted-shooter.mimic")


def is_sample(path: Path) -> bool:
    return path.resolve().parent == sample_log().resolve().parent


def is_sample_session(path: Path) -> bool:
    return is_sample(path) and path.suffix == ".mimic"


def clients_folder() -> Path:
    return _shipped("clients", _PACKAGE.parent)


def python_client() -> Path:
    return _PACKAGE / "client.py"
