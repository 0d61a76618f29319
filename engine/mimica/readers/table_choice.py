"""Which table to read, of a file that may hold several.

A hidden sheet, or a single column of notes, is read only if it is named. Each table is a log of its own, such as
`play.db (monday)`.
"""

from collections.abc import Sequence

from mimica.data.column_names import folded
from mimica.data.wording import quoted_listing
from mimica.util.errors import MimicError, suggest
from mimica.util.shell import quoted


class WhichTable(MimicError):
    """A file has several tables, and none was named. `noun` is what its format calls one."""

    def __init__(self, name: str, titles: Sequence[str], noun: str) -> None:
        self.name, self.titles, self.noun = name, list(titles), noun
        super().__init__(
            f"{name} has {len(titles):,} {noun}s: {quoted_listing(titles, most=30)}. "
            f"Say which one holds the play, as in --table {quoted(titles[0])}, or table={titles[0]!r} in Python."
        )


def choose_table(name: str, titles: Sequence[str], wanted: str | None, noun: str = "table") -> tuple[str, str]:
    """The title of the table to read, among those that have rows, and what to call that log."""
    if not titles:
        raise MimicError(f"{name} is empty of pairs: it has no {noun} with rows. Record some play first.")
    if wanted is None and len(titles) > 1:
        raise WhichTable(name, titles, noun)
    like = (title for title in titles if wanted is None or folded(title) == folded(wanted))
    if (title := wanted if wanted in titles else next(like, None)) is None:
        raise MimicError(f"{name} has no {noun} called “{wanted}” that has rows. {suggest(wanted or '', titles)}")
    return title, f"{name} ({title})" if len(titles) > 1 else name
