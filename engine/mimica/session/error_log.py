"""The log of errors that nothing expected, which the window and its hosts share."""

import importlib.metadata
import platform
import time
import traceback
from pathlib import Path

from mimica.util.data_folder import data_folder


def log_path() -> Path:
    return data_folder() / "errors.log"


def log_exception(error: BaseException) -> tuple[str, Path | None]:
    """Append a traceback to the log. Returns its text, and the log's path if that could be written."""
    setting = f"Mimic {importlib.metadata.version('mimic')}, Python {platform.python_version()}, {platform.platform()}"
    details = "".join([f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {setting}\n", *traceback.format_exception(error)])
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with log_path().open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(details, file=file)
    except OSError:
        return details, None
    return details, log_path()
