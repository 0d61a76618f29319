"""The `mimic-gui` command."""

import os
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mimic_gui import system
from mimica.core.errors import MimicError
from mimica.core.files import written_whole
from mimica.core.values import split_names

if TYPE_CHECKING:
    from mimic_gui.window import MainWindow

LANE_PATIENCE = 5.0
"""Seconds that a screenshot waits for the timeline's companion lane."""

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cli.command()
def run(
    source: Annotated[Path | None, typer.Argument(metavar="[SOURCE]", help="A log, or a .mimic session.")] = None,
    action: Annotated[list[str] | None, typer.Option(metavar="COL,…", help="The action's column or columns.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COL,…", help="Columns not to learn from.")] = None,
    at: Annotated[int | None, typer.Option(metavar="ROW", help="The pair to select, counted from 0.")] = None,
    screenshot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Save a picture, and exit.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The window's size, such as 1280x720.")] = None,
) -> None:
    """See why a companion acts as it does, and correct it."""
    if source is None and (action or ignore or at is not None):
        raise MimicError("--action, --ignore and --at need a SOURCE: the log or session to open.")
    if screenshot and screenshot.suffix.lower() != ".png":
        raise MimicError(f"A screenshot is a PNG file, so its name must end in .png, unlike {screenshot.name}.")
    if size and not (len(sides := size.lower().split("x")) == 2 and all(map(str.isdecimal, sides))):
        raise MimicError(f"--size is a width and a height in pixels, such as 1280x720, not “{size}”.")
    if screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # Qt is imported only now, so that --help works and a missing library can be named.
    system.require_qt()
    from PySide6.QtWidgets import QApplication

    from mimic_gui.model.document import Request
    from mimic_gui.window import MainWindow

    app = QApplication(["Mimic"])
    window = MainWindow(remember=not screenshot)
    if size:
        window.showNormal()
        window.resize(*map(int, sides))
    window.show()
    if source:
        request = Request(source, tuple(split_names(action)), tuple(split_names(ignore)), row=at)
        window.editor.open(replace(request, ask="never", only_looking=True) if screenshot else request)
    if screenshot:
        _photograph(window, screenshot, [source] if source else [])
        return
    # Every change is already stored, and Python could not act on Ctrl+C inside Qt's loop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app.exec()


def settle(window: "MainWindow") -> None:
    """Run the event loop until the panels are filled. Layouts take a few turns more than the work does."""
    from PySide6.QtWidgets import QApplication

    calm, deadline = 0, time.monotonic() + LANE_PATIENCE
    while calm < 5:
        QApplication.processEvents()
        time.sleep(0.005)
        deadline = time.monotonic() + LANE_PATIENCE if window.editor.worker.busy else deadline
        calm = calm + 1 if window.settled and (not window.answerer.worker.busy or time.monotonic() > deadline) else 0


def _photograph(window: "MainWindow", target: Path, sources: list[Path]) -> None:
    errors: list[Exception] = []
    window.editor.worker.failed.connect(errors.append)
    settle(window)
    picture = window.grab()
    window.close()
    if errors:
        raise errors[0]
    with written_whole(target, sources) as partial:
        partial.touch()
        if not picture.save(str(partial), "PNG"):
            raise OSError(None, "the picture was not stored")


def main() -> None:
    try:
        cli(prog_name="mimic-gui")
    except MimicError as error:
        print(f"mimic-gui: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
