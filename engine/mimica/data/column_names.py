"""Columns' names: finding those that a person means, and keeping them apart."""

from collections.abc import Sequence

from mimica.util.errors import MimicError, suggest


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def uncommented(name: str) -> str:
    """A column's name without the mark that `numpy.savetxt` puts before a header."""
    return name.lstrip("# ") or name


def find_columns(wanted: Sequence[str], names: Sequence[str], source: str, by_place: bool = True) -> tuple[str, ...]:
    """The columns meant by names in any letter case, by numbers from 1, or by a nested feature's stem."""
    found: list[str] = []
    for entry in wanted:
        plain = folded(entry)
        matches = (
            [name for name in names if name == entry]
            or [name for name in names if folded(name) == plain][:1]
            or [name for name in names if name == f"column {plain}"]
            or [name for name in names if folded(name) == uncommented(plain)][:1]
            or [name for name in names if folded(name).startswith(plain + ".")]
            or (
                [names[int(plain) - 1]]
                if by_place and plain.isdecimal() and len(plain) < 9 and 0 < int(plain) <= len(names)
                else []
            )
        )
        if not matches:
            raise MimicError(f"{source} has no column called “{entry}”. {suggest(entry, names)}")
        found += matches
    return tuple(dict.fromkeys(found))


def distinct_names(names: Sequence[str], warnings: list[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        unique = name or f"column {place}"
        while unique in distinct:
            unique = f"{unique} ({place})"
            warnings.append(f"Two columns are called “{name}”, so the later one is now “{unique}”.")
        distinct[unique] = None
    return list(distinct)
