"""The flags that say how to read a log, which `mimica` and `mimic-gui` share."""

import csv
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from mimica.data.column_mapping import Names
from mimica.readers.column_choices import ColumnChoices
from mimica.util.errors import MimicError

PANEL = "How to read a log"
ACTION_HELP = "The action's column or columns: names, or numbers from 1."
IGNORE_HELP = "Columns not to learn from."
RENAME_HELP = "What to call a feature. If another has that name, the two become one."
MERGE_HELP = "Count one action, or one value of a part, as another."
TABLE_HELP = "Which table or sheet to read, of a file that has several."

Command = Callable[..., None]


def _flag(name: str, metavar: str, help_: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help_, rich_help_panel=PANEL, show_default=False)


def _choices(
    action_columns: Annotated[list[str] | None, _flag("--action", "COL,…", ACTION_HELP)] = None,
    ignore: Annotated[list[str] | None, _flag("--ignore", "COL,…", IGNORE_HELP)] = None,
    use: Annotated[list[str] | None, _flag("--use", "COL,…", "Columns to ignore no longer.")] = None,
    time: Annotated[str | None, _flag("--time", "COL", "The column of seconds, clock times or dates.")] = None,
    agent: Annotated[str | None, _flag("--agent", "COL", "The column that says who acted.")] = None,
    episode: Annotated[
        str | None, _flag("--episode", "COL", "A column that numbers episodes, or a flag that ends them.")
    ] = None,
    kind: Annotated[list[str] | None, _flag("--kind", "COL=KIND", "number, boolean or category.")] = None,
    rename: Annotated[list[str] | None, _flag("--rename", "COL=NAME", RENAME_HELP)] = None,
    name_action: Annotated[list[str] | None, _flag("--name-action", "CODE=NAME", "What to call an action.")] = None,
    merge_action: Annotated[list[str] | None, _flag("--merge-action", "OLD=NEW", MERGE_HELP)] = None,
    ranges: Annotated[
        int | None, _flag("--ranges", "N", "How many ranges a continuous action gets; 0 for none.")
    ] = None,
    sample: Annotated[int | None, _flag("--sample", "N", "Read about this many rows, from end to end.")] = None,
    table: Annotated[str | None, _flag("--table", "NAME", TABLE_HELP)] = None,
    character_column: Annotated[
        str | None, _flag("--character-column", "COL", "The column that says which character each pair teaches.")
    ] = None,
    default_character: Annotated[
        str | None, _flag("--default-character", "NAME", "Whose the pairs and teaching are that name no character.")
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
