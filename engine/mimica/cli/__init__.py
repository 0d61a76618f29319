"""The `mimica` command."""

import io
import sys

from mimica.cli.commands import app
from mimica.util.errors import MimicError


def main(arguments: list[str] | None = None) -> None:
    """Given `arguments` are taken as they are. On Windows, the command line's have wildcards and %NAMES% expanded."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="mimica")
    except MimicError as error:
        print(f"mimica: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        # Even asking whether a path exists fails if it is too long, or in a folder that is closed to us.
        place = f"{error.filename}: " if error.filename else ""
        print(f"mimica: {place}{error.strerror}. Check the name and its permissions.", file=sys.stderr)
        sys.exit(2)
