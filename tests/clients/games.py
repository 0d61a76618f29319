"""A scripted game in each language, run as a process of its own around the real client.

    with playing("csharp", port=host.port) as game:
        game.teach([({"health": 20}, "Heal"), ({"health": 90}, "Build")])
        assert game.ask({"health": 25}).action == "Heal"

`playing` skips the test where the language's tools are absent.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from tests.clients.csharp import CLIENT, RUNNERS, UNITY, csharp_command
from tests.clients.godot import copy_program, godot_command
from tests.live import eventually

ENGINE = Path(__file__).parents[2] / "engine"
PROGRAMS = Path(__file__).parent / "programs"
SNIPPETS = ENGINE / "clients" / "snippets"
CLIENTS = {
    "python": ENGINE / "mimica" / "client.py",
    "csharp": CLIENT,
    "godot3": ENGINE / "clients" / "godot3" / "mimic_godot3.gd",
    "godot4": ENGINE / "clients" / "godot" / "addons" / "mimic" / "mimic.gd",
}
LANGUAGES = ("python", "csharp", "godot4")
PATIENCE = 30


def _install(language, folder):
    if language == "python":
        shutil.copy(CLIENTS["python"], folder)
        shutil.copy(PROGRAMS / "game.py", folder)
        return [sys.executable, "-S", "-E", "game.py"]
    if language in RUNNERS:
        return csharp_command(CLIENT, PROGRAMS / "Game.cs", UNITY, language=language)
    copy_program(PROGRAMS / "game.gd", folder, language)
    return godot_command(folder, "game.gd", language=language)


class Game:
    """Verdicts and `did` apply to the latest ask."""

    def __init__(self, process, link):
        self.process = process
        self._link = link
        self._results = link.makefile("rb")

    def call(self, command, *arguments):
        self._link.sendall(json.dumps([command, *arguments], ensure_ascii=False).encode() + b"\n")
        line = self._results.readline()
        assert line, f"the game died during {command}"
        [result] = json.loads(line)
        return SimpleNamespace(**result) if isinstance(result, dict) else result

    def pair(self, state, action, **more):
        self.call("pair", state, action, more)

    def count(self, start, stop, padding=0):
        """Within one frame, a pair for each `n` in the range, all from one dictionary that keeps changing."""
        self.call("count", start, stop, padding)

    def teach(self, pairs):
        """Returns the session's total of pairs, once these are learned."""
        for state, action in pairs:
            self.pair(state, action)
        return self.sync().pairs

    def start_asking(self, state, **more):
        self.call("ask", state, more)

    def answer(self):
        """Has `action`, `value`, `best` (the first of `ranked`), `context`, `decision` and `reason`."""
        return eventually(lambda: self.call("answer"))

    def ask(self, state, **more):
        self.start_asking(state, **more)
        return self.answer()

    def did(self, action):
        self.call("did", action)

    def approve(self):
        self.call("approve")

    def reject(self, instead=None):
        self.call("reject", instead)

    def episode(self, **more):
        self.call("episode", more)

    def sync(self):
        self.call("start_sync")
        return eventually(lambda: self.call("synced"))

    def status(self):
        """Has `connected`, `paused`, `pending`, `dropped` and `problems`."""
        return self.call("status")

    def until(self, **wanted):
        eventually(lambda: wanted.items() <= vars(self.status()).items())

    def problems(self):
        return eventually(lambda: self.status().problems)

    def close(self, seconds=PATIENCE):
        self.call("close", seconds)

    def quit(self):
        """Ends the game without a call of the client's `close`."""
        self._results.close()
        self._link.close()
        assert self.process.wait(PATIENCE) == 0


@contextlib.contextmanager
def playing(language, *, port, **options):
    """The options are those of the Python client."""
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as output,
        socket.create_server(("127.0.0.1", 0)) as script,
    ):
        command = _install(language, Path(folder))
        environment = {**os.environ, "SCRIPT_PORT": str(script.getsockname()[1])}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        try:
            script.settimeout(PATIENCE)
            with script.accept()[0] as link:
                link.settimeout(PATIENCE * 2)
                game = Game(process, link)
                game.call("open", {"port": port, **options})
                yield game
        finally:
            process.kill()
            process.wait()
            output.seek(0)
            printed = output.read().decode(errors="replace")
            print(printed)
        assert not complaints(printed)


def complaints(printed):
    """The errors that a game printed. Godot carries on after one, and always objects to the C locale."""
    marks = ("ERROR", "Traceback", "Exception")
    return [line for line in printed.splitlines() if any(mark in line for mark in marks) and "locale" not in line]
