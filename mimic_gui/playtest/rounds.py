"""One round, from starting its host to the end of its game."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

from mimic_gui.playtest import catalogue
from mimica.playtest.file import PlaytestFile
from mimica.playtest.record import Joined, Played
from mimica.playtest.round_host import RoundHost
from mimica.util.errors import MimicError

END_PATIENCE, LOOK_EVERY, LAST_WORDS = 3.0, 0.02, 600


class Round:
    """A round's host and game. Making and finishing one are slow, so both belong off the GUI thread."""

    def __init__(self, file: PlaytestFile, who: Joined, index: int) -> None:
        self.plan, self.who, self.index = file.playtest.plan, who, index
        if lacking := catalogue.missing(self.plan.game):
            raise MimicError(lacking)
        self._variant = self.plan.variants[who.order[index]]
        port = self.plan.start.port if self.plan.game == "own" else 0
        self.served = None if self._variant.baseline else RoundHost(file, self._variant, port)
        self.process: subprocess.Popen[bytes] | None = None
        self._errors: IO[bytes] | None = None
        self._began = time.monotonic()

    def start(self) -> None:
        offered = {"code_name": self.who.code_names[self.index], "seconds": self.plan.seconds, "seed": self.who.seed}
        texts = {name: str(value) for name, value in offered.items()}
        texts |= {"port": str(self.served.port)} if self.served else {}
        self._began = time.monotonic()
        if not (command := catalogue.command(self.plan, self._variant, texts)):
            return
        program = Path(os.path.expanduser(command[0]))
        try:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115
            self.process = subprocess.Popen(
                [program if program.is_absolute() else command[0], *command[1:]],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                # Many games look for their data in the working folder.
                cwd=program.parent if program.is_absolute() and self.plan.game == "own" else None,
                env=os.environ | {f"MIMIC_{name.upper()}": value for name, value in texts.items()},
                start_new_session=True,
            )
        except OSError as error:
            raise MimicError(
                f"{command[0]} cannot be started: {error.strerror}. Change the command on the designer's page."
            ) from None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def has_ended(self) -> bool:
        return self.process is not None and self.process.poll() is not None

    def finish(self) -> tuple[Played, str]:
        """Ends the game and the host. With the last that the game wrote to standard error."""
        seconds, status, said = round(self.elapsed, 1), self.process.poll() if self.process else None, ""
        self._end_game()
        trouble = self.served.finish() if self.served else ""
        if status:
            trouble = f"The game was closed early, or failed: its exit status was {status}."
        elif self.plan.game != "own" and (status is None or seconds < self.plan.seconds):
            trouble = "The round was stopped before its time was up."
        if self._errors:
            with self._errors as errors:
                errors.seek(max(errors.seek(0, os.SEEK_END) - LAST_WORDS, 0))
                said = errors.read().decode(errors="replace").strip()
        return Played(self.who.participant, self.index, seconds, trouble), said

    def _end_game(self) -> None:
        if (process := self.process) is None or process.poll() is not None:
            return
        # With all that it started, since the command may be a script that started the game and ends before it.
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
            else:
                os.killpg(process.pid, signal.SIGTERM)
                deadline = time.monotonic() + END_PATIENCE
                while time.monotonic() < deadline:
                    time.sleep(LOOK_EVERY)
                    process.poll()
                    os.killpg(process.pid, 0)  # This raises once they have all ended.
                os.killpg(process.pid, signal.SIGKILL)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(END_PATIENCE)


def require_program(words: list[str]) -> None:
    if words and not shutil.which(os.path.expanduser(words[0])):
        raise MimicError(
            f"There is no program at “{words[0]}” that can be run. Give its whole path, in quotation marks if that "
            "has spaces, or leave the command empty and start the game yourself."
        )
