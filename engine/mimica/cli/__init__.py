"""The `mimica` command."""

import io
import sys

from mimica.cli.commands import app
from mimica.core.errors import MimicError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="mimica")
    except MimicError as error:
        print(f"mimica: {error}", file=sys.stderr)
        sys.exit(2)
