"""The `mimic-gui` command."""

import os
import signal
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mimic_gui import process, system
from mimic_gui.state.opening import Request
from mimica.flags import BIND_HELP, CONNECT_HELP, FOLLOW_HELP, PORT_HELP, TOKEN_HELP, with_column_flags
from mimica.host.endpoints import LOOPBACK, Endpoint
from mimica.learners import DEFAULT_LEARNER, LEARNERS, require_learner
from mimica.pictures.decoding import Video
from mimica.readers.column_choices import ColumnChoices
from mimica.storage import is_session_file
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write

if TYPE_CHECKING:
    from mimic_gui.window import MainWindow

LANE_TIMEOUT = 5.0
"""Seconds that a screenshot waits for the timeline's companion lane."""
PLAY_TIMEOUT = 8.0
"""And for pairs from a log that is followed, or a game that is dialled."""

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")


@cli.command()
@with_column_flags
def run(
    choices: ColumnChoices,
    source: Annotated[
        Path | None, typer.Argument(metavar="[SOURCE]", help="A log, a folder of logs, or a .mimic session.")
    ] = None,
    port: Annotated[int | None, typer.Option("--port", metavar="PORT", help=PORT_HELP)] = None,
    connect: Annotated[str | None, typer.Option(metavar="HOST:PORT", help=CONNECT_HELP)] = None,
    follow: Annotated[Path | None, typer.Option(metavar="LOG", help=FOLLOW_HELP)] = None,
    bind: Annotated[str, typer.Option(metavar="ADDRESS", help=BIND_HELP)] = LOOPBACK,
    token: Annotated[str | None, typer.Option(envvar="MIMIC_TOKEN", metavar="SECRET", help=TOKEN_HELP)] = None,
    at: Annotated[int | None, typer.Option(metavar="ROW", help="The pair to select, counted from 0.")] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A video of the log. Until it is lined up, t is 0 at its start.")
    ] = None,
    learner: Annotated[
        str, typer.Option(metavar="NAME", help=f"The way of learning: {', '.join(LEARNERS)}.")
    ] = DEFAULT_LEARNER,
    character: Annotated[str | None, typer.Option(metavar="NAME", help="The character to show.")] = None,
    quality: Annotated[bool, typer.Option("--quality", help="Open on the Quality view.")] = False,
    results: Annotated[bool, typer.Option("--results", help="Open on the results in play.")] = False,
    compare: Annotated[bool, typer.Option("--compare", help="Open on Before and after.")] = False,
    present: Annotated[
        bool, typer.Option("--present", help="Open full screen, on the first bookmark or --at.")
    ] = False,
    screenshot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png",
            help="Save a picture of the window, and exit. It needs no display and asks no questions. Unless it "
            "attaches to a game, it stores nothing.",
        ),
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The window's size, such as 1280x720.")] = None,
) -> None:
    """See why a companion acts as it does, and correct it.

    With no SOURCE it opens the start page. A log opens with the verdicts that you gave on it before. If it has a
    session, the flags for reading are stored there.

    With --port, --connect or --follow it attaches to a game at once. SOURCE may then be a session that does not exist
    yet.

    Example: `mimic-gui play.csv --at 100`
    """
    require_learner(learner)
    columns = (choices.action, choices.ignore) if follow else ((), ())
    live = None
    if (port, connect, follow) != (None, None, None):
        live = Endpoint(port, connect, follow, bind, token, *columns, choices.use)
    if source is None and (at is not None or choices != ColumnChoices(*columns, choices.use if live else ())):
        raise MimicError("--at, --action and the other flags for reading need a SOURCE: the log or session to open.")
    if video and source is None:
        raise MimicError("--video needs a SOURCE: the log or session that it is a video of.")
    if video:
        Video(video).close()
    flags = {
        "quality": quality,
        "results": results,
        "compare": compare,
        "present" if at is None else "present_here": present,
    }
    if len(views := [command for command, wanted in flags.items() if wanted]) > 1:
        raise MimicError(
            "The window opens on one view. Give just one of --quality, --results, --compare and --present."
        )
    if screenshot and screenshot.suffix.lower() != ".png":
        raise MimicError(f"A screenshot is a PNG file, so its name must end in .png, unlike {screenshot.name}.")
    if size and not (len(sides := size.lower().split("x")) == 2 and all(map(str.isdecimal, sides))):
        raise MimicError(f"--size is a width and a height in pixels, such as 1280x720, not “{size}”.")
    if screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # Qt is imported only now, so that --help works and a missing library can be named.
    system.require_qt()
    from PySide6.QtWidgets import QApplication

    from mimic_gui.window import MainWindow
    from mimic_gui.window.error_reports import ErrorReporter

    app = QApplication(["Mimic"])
    window = MainWindow(remember=not screenshot)
    if size:
        window.showNormal()
        window.resize(*map(int, sides))
    window.show()
    window.workspace.learner.pick(learner)
    window.app.presentation.fills_screen = not screenshot
    window.first_command = next(iter(views), None)
    window.app.hosting.listening.connect(lambda address: print(f"listening on {address}", flush=True))
    request = Request(source, choices, row=at, to_serve=bool(live), character=character) if source else None
    if request and video:
        request = replace(request, videos=(video,))
    if request and screenshot:
        request = replace(request, ask="never", only_looking=not live)
    _begin(window, request, live)
    if screenshot:
        _save_screenshot(
            window, screenshot, [path for path in (source, follow, video) if path], awaits_play=bool(follow or connect)
        )
        return
    ErrorReporter(window).install()
    # Every change is already stored, and Python could not act on Ctrl+C inside Qt's loop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app.exec()


def _begin(window: "MainWindow", request: Request | None, live: Endpoint | None) -> None:
    if live and (request is None or (is_session_file(request.path) and not request.path.exists())):
        window.app.hosting.attach(live, new_session=request.path if request else None)
    elif request:
        window.app.hosting.attach_once_open(request.path, live)
        window.app.editor.open(request)


def settle(window: "MainWindow") -> None:
    """Run the event loop until the panels are filled. Layouts take a few turns more than the work does."""
    from PySide6.QtWidgets import QApplication

    from mimic_gui.jobs.scheduler import Priority

    calm, deadline = 0, time.monotonic() + LANE_TIMEOUT
    while calm < 5:
        QApplication.processEvents()
        time.sleep(0.005)
        is_awaited = window.app.scheduler.is_busy(Priority.URGENT, Priority.NORMAL, Priority.TRAINING)
        deadline = time.monotonic() + LANE_TIMEOUT if is_awaited else deadline
        calm = calm + 1 if window.settled and (window.app.scheduler.is_idle or time.monotonic() > deadline) else 0


def _save_screenshot(window: "MainWindow", target: Path, sources: list[Path], awaits_play: bool) -> None:
    errors: list[Exception] = []
    window.app.editor.queue.failed.connect(errors.append)
    settle(window)
    deadline = time.monotonic() + PLAY_TIMEOUT
    while awaits_play and not errors and time.monotonic() < deadline and not _has_learned_all(window):
        settle(window)
    picture = window.grab()
    window.close()
    if errors:
        raise errors[0]
    with atomic_write(target, sources) as partial:
        partial.touch()
        if not picture.save(str(partial), "PNG"):
            raise OSError(None, "the picture was not stored")


def _has_learned_all(window: "MainWindow") -> bool:
    workspace = window.workspace
    return workspace.doc.has_rows and 0 < workspace.doc.companion.trained_count == len(workspace.doc.timeline.pair_rows)


def main() -> None:
    process.run_command(cli, "mimic-gui")


if __name__ == "__main__":
    main()
