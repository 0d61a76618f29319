"""The flags that say how to read a log, which `mimica` and `mimic-gui` share."""

import csv
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from mimica.data.action_ranges import MAX_RANGES
from mimica.data.column_mapping import Names
from mimica.readers.column_choices import ColumnChoices
from mimica.util.errors import MimicError

PANEL = "How to read a log"
ACTION_HELP = (
    "The action's column or columns, by name or by number from 1. By default it is the one called action, or else the "
    "last."
)
IGNORE_HELP = (
    """Columns not to learn from. `position` covers position.x and position.y. Quote a name with a comma: `'"a, b"'`."""
)
RENAME_HELP = (
    "Rename a feature, a sum or a part of the action, as in hp=health. If another feature has that name, the two "
    "become one. Repeat it for more."
)
MERGE_HELP = "Count one action, or one value of a part, as another, as in Atack=Attack. Repeat it for more."
TABLE_HELP = "Which table or sheet to read, of a file that has several."
RANGES_HELP = f"Split a numeric action into 2 to {MAX_RANGES} ranges, and make those the actions. 0 makes none."

PORT_HELP = "Listen for games on this port. 0 picks a free one."
CONNECT_HELP = "Connect to a game that listens, and keep trying until it is there."
FOLLOW_HELP = "Learn from a JSON Lines, CSV or ARFF log as a game writes it. It need not exist yet."
BIND_HELP = "The address to listen on. One that other machines can reach needs --token."
TOKEN_HELP = "A secret that a game must send in its hello."

Command = Callable[..., None]


def _flag(name: str, metavar: str, help_: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help_, rich_help_panel=PANEL, show_default=False)


def _choices(
    action_columns: Annotated[list[str] | None, _flag("--action", "COL,…", ACTION_HELP)] = None,
    ignore: Annotated[list[str] | None, _flag("--ignore", "COL,…", IGNORE_HELP)] = None,
    use: Annotated[
        list[str] | None,
        _flag(
            "--use", "COL,…", "Columns to learn from, though Mimic ignores them by default or you ignored them before."
        ),
    ] = None,
    time: Annotated[
        str | None,
        _flag("--time", "COL", "The column with the time: seconds, a clock such as 1:02.5, ISO dates or Unix time."),
    ] = None,
    agent: Annotated[
        str | None, _flag("--agent", "COL", "The column that says who acted, where a log has several players.")
    ] = None,
    episode: Annotated[
        str | None,
        _flag(
            "--episode", "COL", "A column that numbers the episodes (lives or rounds), or that is true where one ends."
        ),
    ] = None,
    kind: Annotated[
        list[str] | None,
        _flag(
            "--kind",
            "COL=KIND",
            "Read a feature as a number, boolean or category, or a part of the action as a choice, button or axis, as "
            "in lane=category. Repeat it for more.",
        ),
    ] = None,
    rename: Annotated[list[str] | None, _flag("--rename", "COL=NAME", RENAME_HELP)] = None,
    name_action: Annotated[
        list[str] | None,
        _flag("--name-action", "CODE=NAME", "Name an action, as in 3=Fire. A game still gets 3. Repeat it for more."),
    ] = None,
    merge_action: Annotated[list[str] | None, _flag("--merge-action", "OLD=NEW", MERGE_HELP)] = None,
    ranges: Annotated[int | None, _flag("--ranges", "N", RANGES_HELP)] = None,
    sample: Annotated[
        int | None, _flag("--sample", "N", "Read only about this many rows, from all through a log that is too large.")
    ] = None,
    table: Annotated[str | None, _flag("--table", "NAME", TABLE_HELP)] = None,
    character_column: Annotated[
        str | None,
        _flag(
            "--character-column",
            "COL",
            "The column that says which kind of companion each pair teaches. By default it is the one called "
            "character.",
        ),
    ] = None,
    default_character: Annotated[
        str | None,
        _flag(
            "--default-character",
            "NAME",
            "The character that gets the pairs and teaching that name none. Otherwise all characters share them.",
        ),
    ] = None,
) -> ColumnChoices:
    lists = split_names(action_columns), split_names(ignore), split_names(use)
    kinds, names = _named(kind, "--kind", "lane=category"), _named(rename, "--rename", "hp=health")
    named = kinds, names, _named(name_action, "--name-action", "3=Fire")
    merges = _named(merge_action, "--merge-action", "Atack=Attack")
    whose = character_column, default_character
    return ColumnChoices(*lists, time, agent, episode, *named, ranges, sample, merges, *whose, table)


def split_names(flags: Sequence[str] | None) -> tuple[str, ...]:
    """The names in flags such as `--ignore a,b --ignore c`. One that has a comma is in quotation marks."""
    rows = csv.reader((" ".join(flag.splitlines()) for flag in flags or ()), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())


def _named(entries: list[str] | None, flag: str, example: str) -> Names:
    parts = [entry.rpartition("=") for entry in entries or ()]
    if odd := next((rest for first, _, rest in parts if not first.strip()), None):
        raise MimicError(f"{flag} takes two things with = between, such as {flag} {example}, and not “{odd}”.")
    return tuple((first.strip(), rest.strip()) for first, _, rest in parts)


def flag_group(name: str, parse: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator that gives a command the flags that `parse` takes, and passes the result as its argument `name`."""
    flags = inspect.signature(parse).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**arguments: Any) -> None:
            command(**{name: parse(**{flag: arguments.pop(flag) for flag in flags})}, **arguments)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != name]
        parameters = [*own, *flags.values()]
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_flags

    return decorate


with_column_flags = flag_group("choices", _choices)
