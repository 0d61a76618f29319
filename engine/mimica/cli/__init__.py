"""The `mimica` command. Each subcommand's help gives its flags and the shape of its JSON.

To add a subcommand, write an `@app.command()` function, whose docstring is its help, in one of `COMMAND_MODULES`. Every
host start imports them all, so import what is slow to load inside the function.
"""

import importlib
import io
import sys

import typer

from mimica.util.errors import MimicError

COMMAND_MODULES = (
    "sessions",
    "explaining",
    "salvaging",
    "teaching",
    "checking",
    "evaluating",
    "showing",
    "exporting",
    "live",
    "games",
    "playtest",
)
"""In the order of `mimica --help`. Each has its own `app = typer.Typer()`."""

app = typer.Typer(
    help="""Learn from gameplay logs, explain the companion's actions, and correct them.

A pair is a state of the game, with the action that was taken in it. A session (.mimic) holds pairs, and all that you
taught. Logs are only ever read. Start with `mimica import LOG SESSION.mimic`, and add --help to any command.

The exit status is 0 on success, 1 if a check failed or teaching clashes, and 2 for bad input.""",
    rich_markup_mode="markdown",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _module in COMMAND_MODULES:
    app.add_typer(importlib.import_module(f"{__name__}.{_module}").app)


def main(arguments: list[str] | None = None) -> None:
    """Run a subcommand. On Windows, the command line's wildcards and %NAMES% are expanded, but not `arguments`'."""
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
