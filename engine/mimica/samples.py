"""The logs that ship with Mimic."""

from pathlib import Path


def sample_log() -> Path:
    """Tower defence, played by a script."""
    package = Path(__file__).parent
    installed = package / "sample_sessions"
    folder = installed if installed.is_dir() else package.parents[1] / "sample_sessions"
    return folder / "scripted-tower-defence.jsonl"
