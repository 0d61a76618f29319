import pytest

from tests.live import Wire, serving


@pytest.fixture
def path(tmp_path):
    return tmp_path / "live.mimic"


@pytest.fixture
def host(path):
    with serving(path) as host:
        yield host


@pytest.fixture
def wire(host):
    with Wire(host.port) as wire:
        yield wire
