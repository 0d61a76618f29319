"""The commands for a running game."""

import contextlib
import queue
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from mimica.analysis.audit import MOST_MODELS
from mimica.analysis.audit import audit as audit_session
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    PresetName,
    SessionFile,
    open_session,
    require_session_name,
    warn,
    warn_of_skipped,
)
from mimica.client import DEFAULT_PORT
from mimica.data.wording import count, listing
from mimica.flags import (
    ACTION_HELP,
    BIND_HELP,
    CONNECT_HELP,
    FOLLOW_HELP,
    IGNORE_HELP,
    PORT_HELP,
    RANGES_HELP,
    TABLE_HELP,
    TOKEN_HELP,
    split_names,
)
from mimica.host.endpoints import LOOPBACK, Endpoint, parse_address
from mimica.host.launch import READY
from mimica.host.replay import replay as play
from mimica.learners import DEFAULT_LEARNER
from mimica.readers import read_table
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.jsonl import LEFT_OUT, VERDICT_IN_LOG
from mimica.session.host_client import HostClient, host_of, rescued_session_served
from mimica.storage import is_session_file
from mimica.storage.recovery import rescue_notice
from mimica.util.errors import MimicError, silent

app = typer.Typer()
STANDARD_ERROR = 2

ActionColumns = Annotated[list[str] | None, typer.Option("--action", metavar="COL,…", help=ACTION_HELP)]
IgnoreOption = Annotated[list[str] | None, typer.Option("--ignore", metavar="COL,…", help=IGNORE_HELP)]
Token = Annotated[str | None, typer.Option(envvar="MIMIC_TOKEN", metavar="SECRET", help=TOKEN_HELP)]


class _BackgroundStderr:
    """Writes to stderr from a thread, dropping what does not fit, so that an unread pipe cannot stop the host."""

    def __init__(self) -> None:
        self._lines = queue.Queue[str](200)
        threading.Thread(target=self._write, daemon=True).start()

    def say(self, line: str) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(line)

    def _write(self) -> None:
        while True:
            line = f"mimica: {self._lines.get()}\n".encode(sys.stderr.encoding, "backslashreplace")
            # Python cannot exit while a thread is blocked inside sys.stderr, and os.write garbles a Windows console.
            with contextlib.suppress(OSError), open(STANDARD_ERROR, "wb", buffering=0, closefd=False) as errors:
                errors.write(line)


@app.command()
def serve(
    session: SessionFile,
    port: Annotated[
        int | None, typer.Option("--port", metavar="PORT", help=f"{PORT_HELP} The default is {DEFAULT_PORT}.")
    ] = None,
    connect: Annotated[str | None, typer.Option(metavar="HOST:PORT", help=CONNECT_HELP)] = None,
    follow: Annotated[Path | None, typer.Option(metavar="LOG", help=FOLLOW_HELP)] = None,
    bind: Annotated[str, typer.Option(metavar="ADDRESS", help=BIND_HELP)] = LOOPBACK,
    token: Token = None,
    learner: LearnerName = DEFAULT_LEARNER,
    preset: PresetName = None,
    action: ActionColumns = None,
    ignore: IgnoreOption = None,
    use: Annotated[
        list[str] | None,
        typer.Option(
            "--use", metavar="COL,…", help="Features to learn from, even if Mimic would ignore them by default."
        ),
    ] = None,
    character: CharacterName = None,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Run a host: store a running game's pairs, learn from them and answer its companions.

    It makes the session if there is none, prints `listening on 127.0.0.1:PORT` when it is ready, and runs until Ctrl+C
    or `mimica stop`. Connections and refused lines are reported on standard error. The exit status is 2 if anything
    that it was sent could not be stored.

    --preset and --use are stored in the session. --action and --ignore say how to read a table for --follow, and
    columns that are ignored there are not stored.

    While it runs, `mimica verdict`, `rule`, `undo` and the like hold from its next answer.

    Example: `mimica serve play.mimic --port 7457`
    """
    columns = split_names(action), split_names(ignore), split_names(use)
    live = Endpoint(port, connect, follow, bind, token, *columns, (character or "").strip())
    if (action or ignore) and not follow:
        raise MimicError("--action and --ignore say how to read a table, so they go with --follow.")
    require_session_name(session)
    from mimica.host import server

    warn(server.serve(session, live, learner, _announce, _BackgroundStderr().say, preset))


def _announce(address: str) -> None:
    print(READY + address, flush=True)


@app.command()
def stop(session: SessionFile, json: AsJson = False) -> None:
    """Stop the host that serves a session, once it has stored everything.

    With --json it prints "stopped", which is true.
    """
    if host_of(session) is None and (rescued := rescued_session_served(session)):
        warn([rescue_notice(session, rescued)])
        session = rescued
    if (address := host_of(session)) is None:
        raise MimicError(f"No host is serving {session}. Check the name.")
    with contextlib.closing(HostClient(address)) as client:
        warn(client.stop_host(session, silent))
    printing.print_result(json, {"stopped": True}, f"Stopped the host on {address.host}:{address.port}.")


@app.command()
def replay(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="The log to play.")],
    to: Annotated[
        str, typer.Option(metavar="HOST:PORT", help=f"Where the host listens, such as {LOOPBACK}:{DEFAULT_PORT}.")
    ],
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            help="1 is the recorded speed, with waits cut to 5 seconds, and 0 is as fast as possible. For a log with "
            "no times, 1 is 30 pairs a second. The default is 1, or 0 with no times.",
        ),
    ] = None,
    token: Token = None,
    action: ActionColumns = None,
    ignore: IgnoreOption = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Play only about this many rows, from all through the log.")
    ] = None,
    ranges: Annotated[int | None, typer.Option(metavar="N", help=RANGES_HELP)] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help=TABLE_HELP)] = None,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Play a log to a host, as a live game would.

    It sends the log's pairs, asks, verdicts, episodes and scenes, obeys Pause, and ends once everything is stored and
    learned.

    With --json it prints how many "pairs" it sent, the total of "session_pairs", and any "problems".

    Example: `mimica replay play.csv --to 127.0.0.1:7457 --speed 0`
    """
    host, port = parse_address(to)
    if speed is not None and not speed >= 0:
        raise MimicError(f"--speed cannot be {speed:g}. Give 1 for the recorded pace, 10 for ten times that, or 0.")
    if is_session_file(log):
        raise MimicError(f"{log.name} is a session, not a log. Make a log of it with `mimica export`.")
    choices = ColumnChoices(split_names(action), split_names(ignore), ranges=ranges)
    read = read_table(log, sample=sample, table=table).to_log(choices.action, choices.ignore, choices.ranges)
    skipped = [entry for entry in read.skipped if entry.reason != VERDICT_IN_LOG]
    warn([warning for warning in read.warnings if not warning.startswith(LEFT_OUT)])
    warn_of_skipped(skipped, lambda entry: f"{log.name}, line {entry.line}: {entry.reason}.")
    played = play(read, host, port, speed, token, (character or "").strip())
    warn(played.problems[: printing.SKIPPED_SHOWN])
    result = {"pairs": played.pairs, "session_pairs": played.session_pairs, "problems": played.problems}
    total = f" Its session now has {count(played.session_pairs, 'pair')}." if played.session_pairs else ""
    printing.print_result(json, result, f"Played {count(played.pairs, 'pair')} to {host}:{port}.{total}")


@app.command()
def audit(
    session: SessionFile,
    every: Annotated[
        bool,
        typer.Option(
            "--all",
            help="Check the decisions of every model. Each must be trained again, so by default it takes at most "
            f"{MOST_MODELS}, from the first to the last.",
        ),
    ] = False,
    json: AsJson = False,
) -> None:
    """Check that live decisions come out the same when they are worked out again.

    Each is worked out by the model that made it, and the action, the ranking and the context are compared. The exit
    status is 1 if any differs.

    With --json it prints how many "decisions" there are, how many were "checked", and the numbers of those "differing".
    """
    opened = open_session(session)
    total, (checked, differing) = len(opened.history.decisions), audit_session(opened, None if every else MOST_MODELS)
    if json:
        printing.print_json({"decisions": total, "checked": checked, "differing": differing})
    elif differing:
        print(
            f"{len(differing):,} of {count(checked, 'decision')} differ: {listing(list(map(str, differing)), most=10)}."
        )
        print("They were made by another version of Mimic, on another machine, or before a rescue lost pairs.")
    elif checked == total:
        print(f"Every decision came out the same again: {total:,} checked.")
    else:
        print(f"The {checked:,} decisions of {MOST_MODELS} models, from first to last, came out the same again.")
    if checked < total and not json:
        print(f"To check all {total:,}, which takes longer, add --all.")
    if differing:
        raise typer.Exit(1)
