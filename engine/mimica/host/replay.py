"""Playing a log as a live game would, through the same client."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from mimica.client import Client
from mimica.data.values import action_text, as_number
from mimica.host.log_messages import all_messages, features_of, parts_of
from mimica.readers import Log
from mimica.util.errors import MimicError

UNTIMED_PACE = 30.0
"""Pairs a second at speed 1, for a log without times."""
LONGEST_GAP = 5.0
"""Seconds. A longer wait in the log is a break in play, and is cut to this."""
CONNECT_TIMEOUT, RECONNECT_TIMEOUT = 3.0, 30.0
MAX_PENDING = 2000
POLL = 0.005


class Replayed(NamedTuple):
    """How many pairs were sent, how many the session then had, and any problems."""

    pairs: int
    session_pairs: int | None
    problems: list[str]


def replay(
    log: Log, host: str, port: int, speed: float | None, token: str | None = None, character: str = ""
) -> Replayed:
    """Send a log to a host. A `speed` of 0 is flat out. None is the log's own pace, or flat out if it has no times.

    `character` is for the pairs, asks and verdicts that name none.
    """
    problems: list[str] = []
    # It waits for room by the line, so the client must not drop wide ones by the byte.
    options: dict[str, Any] = {"capacity_bytes": sys.maxsize, "on_problem": problems.append}
    with Client(
        host, port, game=log.name, features=features_of(log), parts=parts_of(log), token=token, **options
    ) as client:

        def wait(until: Callable[[], bool], timeout: float = RECONNECT_TIMEOUT) -> None:
            last_heard = time.monotonic()
            while not until():
                time.sleep(POLL)
                last_heard = time.monotonic() if client.connected else last_heard
                if time.monotonic() - last_heard > timeout:
                    said = f" {problems[-1]}" if problems else ""
                    raise MimicError(
                        f"No Mimic answers at {host}:{port}. Press Attach in the window, or run `mimica serve`, "
                        f"and check the port.{said}"
                    )

        wait(lambda: client.connected, CONNECT_TIMEOUT)
        pace = _Pace(speed)
        for _, message in all_messages(log):
            pace.wait_for(message)
            wait(lambda: not client.paused and client.pending < MAX_PENDING)
            is_unnamed = character and "state" in message and action_text(message.get("character")) is None
            client.send(message | {"character": character} if is_unnamed else message)
        wait(lambda: not client.pending)
        synced = client.sync()
        wait(lambda: synced.done)
        return Replayed(len(log.pairs), synced.pairs, problems)


class _Pace:
    def __init__(self, speed: float | None) -> None:
        self._speed, self._due = speed, time.monotonic()
        self._t: float | None = None

    def wait_for(self, message: dict[str, Any]) -> None:
        t, gap = as_number(action_text(message.get("t"))), 0.0
        if t == t:
            gap, self._t = (0.0 if self._t is None or not t > self._t else min(t - self._t, LONGEST_GAP)), t
        elif self._t is None and self._speed and "type" not in message:
            gap = 1 / UNTIMED_PACE
        if self._speed != 0:
            # After a pause it carries on at its pace, and does not race to catch up.
            self._due = max(self._due + gap / (self._speed or 1), time.monotonic() - 0.1)
            if (early := self._due - time.monotonic()) > 0:
                time.sleep(early)
