"""A game that runs as a process of its own."""

import contextlib
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import partial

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
    ) -> None:
        """`ended` is given why it failed, or nothing if it did not. `printed` is given each line of its output."""
        self._scheduler, self._is_dismissed = scheduler, False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        super().__init__(game_command(*command), stdin=pipe, stdout=pipe, stderr=self._errors, bufsize=0)
        threading.Thread(target=self._watch, args=(ended, printed), daemon=True).start()

    def _watch(self, ended: Callable[[str], object], printed: Callable[[str], object]) -> None:
        assert self.stdout
        with self.stdout, self._errors:
            for line in self.stdout:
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

    def _post(self, call: Callable[[], object]) -> None:
        if not self._is_dismissed:
            self._scheduler.post(lambda: self._is_dismissed or call())

    def bring_to_front(self) -> None:
        with contextlib.suppress(OSError):
            assert self.stdin
            self.stdin.write(b"\n")

    def dismiss(self) -> None:
        """Close its pipe, at which it ends itself."""
        assert self.stdin
        self._is_dismissed = True
        self.stdin.close()
