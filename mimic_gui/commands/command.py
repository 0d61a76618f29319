"""What a command's declaration holds."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import NamedTuple

from mimic_gui.controllers.app import App
from mimic_gui.state.view import View


class Needs(Enum):
    """What must be open for a command to be enabled."""

    NOTHING = auto()
    DOCUMENT = auto()
    ROWS = auto()
    """A document with at least one pair or decision."""


class Section(NamedTuple):
    """What some related commands have in common."""

    topic: str
    """Their heading in the list of keys."""
    views: View = View.PANELS | View.REPORTS
    """Where its commands work. Few do on the slides: a presenter's remote sends F5, which must not start a game."""
    repeats: bool = False
    """A held key repeats the command. It may step through the recording, but must not give a hundred verdicts."""


@dataclass(frozen=True)
class Command:
    """One thing that the designer can do. Add it to the `COMMANDS` of a module in this package.

    The search and the list of keys then have it. It gets a menu entry only if `menus.py` names it.
    """

    section: Section
    id: str
    title: str
    keys: str
    """Alternatives are separated by "; "."""
    run: Callable[[App], object]
    _: KW_ONLY
    tip: str = ""
    words: str = ""
    """Other words that someone might type into the search for it."""
    needs: Needs = Needs.ROWS
    enabled: Callable[[App], object] | None = None
    """A further condition. It is tested only once `needs` is met."""
    checked: Callable[[App], object] | None = None
    """For a command that toggles, whether it is on."""
    also_in: View | None = None
    """Views that it works in, besides its section's."""
    current_title: Callable[[App], str] | None = None
    """Replaces `title` while a document is open."""
    yields_to_typing: bool = False
    """Its keys go to a text box that has the keyboard."""

    def is_enabled(self, app: App) -> bool:
        doc, view = app.workspace.doc, app.workspace.view.current
        if doc.snapshot is None or app.editor.is_loading:
            is_possible = self.needs is Needs.NOTHING
        else:
            is_in_view = view in self.section.views | (self.also_in or self.section.views)
            is_possible = is_in_view and (doc.has_rows or self.needs is not Needs.ROWS)
        return is_possible and (self.enabled is None or bool(self.enabled(app)))
