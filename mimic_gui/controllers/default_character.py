"""Saying whose the pairs are that name no character, and offering to when a game gains characters."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.menus import new_menu, pop_up
from mimica.data.characters import SHARED
from mimica.data.wording import count, quoted_listing


class DefaultCharacterController:
    """Offers a choice of default character. It does so unasked when play that had no characters gains some."""

    def __init__(self, pages: QWidget, editor: DocumentEditor) -> None:
        self._pages, self._editor, self.banner = pages, editor, Banner()
        self._had_none = False
        editor.opened.connect(lambda _: self._start_afresh())
        editor.changed.connect(self._offer)
        editor.refreshed.connect(self._offer)

    def _start_afresh(self) -> None:
        self._had_none = False
        self.banner.hide()
        self._offer()

    def _offer(self) -> None:
        snapshot = self._editor.workspace.doc.snapshot
        known = snapshot.summary.characters if snapshot else {}
        if not known.get(SHARED):
            self.banner.hide()
        elif self._had_none:
            names = quoted_listing(list(filter(None, known)), most=3)
            words = f"{count(known[SHARED], 'pair')} named no character. That play and your teaching so far are shared"
            self.banner.show_message(f"{words}, so {names} will copy them.", "warn", "Give them to one…", self.ask)
        self._had_none = bool(snapshot and snapshot.summary.pairs and not known)

    def ask(self) -> None:
        names = filter(None, self._editor.workspace.doc.current.summary.characters)
        entries = {f"Give the play with no character to {name.replace('&', '&&')}": name for name in names}
        entries["Share it among them all"] = SHARED
        menu = new_menu(self._pages.window(), {words: partial(self._choose, name) for words, name in entries.items()})
        pop_up(menu, self._pages.mapToGlobal(self._pages.rect().topRight()) - QPoint(menu.sizeHint().width(), 0))

    def _choose(self, name: str) -> None:
        words = f"now belong to “{name}”" if name else "are shared"
        self._editor.change(
            "The default character",
            lambda session, progress: session.choose_columns(progress, default_character=name),
            then=lambda: self._editor.stepped.emit(f"Pairs, verdicts and rules that name no character {words}."),
        )
