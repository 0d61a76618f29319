"""Names and paths in a command that a message offers, written so that it can be pasted into a shell."""

import os
import shlex
import subprocess
import sys


def quoted(argument: object) -> str:
    text = str(argument)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)


def listed_column(name: str) -> str:
    """A name for a flag that takes a list of columns, where one with a comma is quoted as in CSV."""
    return '"' + name.replace('"', '""') + '"' if "," in name or name.startswith('"') else name


def quoted_column(name: str) -> str:
    return quoted(listed_column(name))


def pip_install(packages: str) -> str:
    """A plain `pip` may belong to another Python, as it does after `python run.py`."""
    return f"{quoted(sys.executable)} -m pip install {packages}"
