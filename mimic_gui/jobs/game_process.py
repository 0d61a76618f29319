"""A game that runs as a process of its own."""

import contextlib
import io
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from PySide6.QtGui import QImage

from mimic_gui.game_link import PICTURE_MARK, Input, Picture
from mimic_gui.jobs.scheduler import Scheduler
from mimic_gui.process import game_command


class GameProcess(subprocess.Popen[bytes]):
    """Its callbacks run on the GUI thread, and not once it has been dismissed."""

    def __init__(
        self,
        scheduler: Scheduler,
        command: Sequence[str],
        ended: Callable[[str], object],
        printed: Callable[[str], object],
        pictured: Callable[[Picture, QImage], object] = lambda *_: None,
        pixel_ratio: float = 1,
    ) -> None:
        """`ended` is given why it failed, or nothing if it did not. `printed` is given each line of its output."""
        self._pictured, self._outbox = pictured, queue.SimpleQueue[bytes | None]()
        self._scheduler, self._is_dismissed = scheduler, False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        env = os.environ | {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": str(pixel_ratio)}
        env.pop("QT_SCREEN_SCALE_FACTORS", None)
        super().__init__(game_command(*command), stdin=pipe, stdout=pipe, stderr=self._errors, env=env)
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._watch, args=(ended, printed), daemon=True).start()

    def _watch(self, ended: Callable[[str], object], printed: Callable[[str], object]) -> None:
        assert self.stdout
        with self.stdout, self._errors:
            for line in self.stdout:
                _, is_picture, described = line.partition(PICTURE_MARK)
                if is_picture:
                    self._read_picture(msgspec.json.decode(described, type=Picture))
                else:
                    self._post(partial(printed, line.decode(errors="replace").strip()))
            status = self.wait()
            self._errors.seek(0)
            errors = self._errors.read().decode(errors="replace")
        print(errors, end="", file=sys.stderr)
        # What `run_command` printed.
        _, found, message = f"\n{errors}".rpartition("\nmimic-")
        unexpected = f"The game stopped unexpectedly. {errors.strip().rpartition(chr(10))[2]}".strip()
        problem = message.partition(": ")[2].strip() if found and status == 2 else unexpected
        self._post(partial(ended, problem if status else ""))

    def _read_picture(self, picture: Picture) -> None:
        assert isinstance(self.stdout, io.BufferedReader)
        image = QImage(picture.width, picture.height, QImage.Format.Format_RGB32)
        if self.stdout.readinto(memoryview(image.bits())) == picture.size:
            self._post(partial(self._pictured, picture, image))

    def _post(self, call: Callable[[], object]) -> None:
        if not self._is_dismissed:
            self._scheduler.post(lambda: self._is_dismissed or call())

    def send(self, message: Input) -> None:
        self._outbox.put(msgspec.json.encode(message) + b"\n")

    def _write(self) -> None:
        """On a thread, so that a game that has stopped reading never holds up the window."""
        assert self.stdin
        with contextlib.suppress(OSError), self.stdin:
            while line := self._outbox.get():
                self.stdin.write(line)
                self.stdin.flush()

    def dismiss(self) -> None:
        """Close its pipe, at which it ends itself."""
        self._is_dismissed = True
        self._outbox.put(None)
