import contextlib
import json
import socket

import pytest

from tests.clients.games import LANGUAGES, PATIENCE, playing


@pytest.fixture(params=LANGUAGES)
def language(request):
    return request.param


@pytest.fixture
def play(language):
    with contextlib.ExitStack() as games:
        yield lambda **options: games.enter_context(playing(language, **options))


class StandIn:
    """A host that does only what the test tells it, for what a real one cannot be made to do on cue.

    Until `listen`, it holds its port and refuses connections.
    """

    def __init__(self):
        self._server = socket.socket()
        self._server.bind(("127.0.0.1", 0))
        self._server.settimeout(PATIENCE)
        self.port = self._server.getsockname()[1]
        self._link = self._lines = None

    def listen(self):
        self._server.listen()
        return self.port

    def accept(self):
        """Returns the next connection's hello."""
        self.listen()
        link = self._server.accept()[0]
        self.hang_up()
        link.settimeout(PATIENCE)
        self._link, self._lines = link, link.makefile("rb")
        return self.read()

    def welcome(self, acked=0):
        hello = self.accept()
        self.send(type="welcome", protocol=1, acked=acked)
        return hello

    def read(self):
        return json.loads(self._lines.readline())

    def read_many(self, count):
        return [self.read() for _ in range(count)]

    def send(self, **message):
        self.send_bytes(json.dumps(message).encode() + b"\n")

    def send_bytes(self, data):
        self._link.sendall(data)

    def hang_up(self):
        if self._link is not None:
            self._lines.close()
            self._link.close()

    def close(self):
        self.hang_up()
        self._server.close()


@pytest.fixture
def stand_in():
    with contextlib.closing(StandIn()) as host:
        yield host
