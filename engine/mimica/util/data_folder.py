"""Where Mimic keeps its own files on this machine."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("MIMIC_DATA_DIR") or platformdirs.user_data_path("Mimic", appauthor=False))
