import compileall
import gc
import os

from tests.sizes import size

# Before NumPy loads, here and in every process that a test starts: the tests already keep each core busy.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

import mimic_gui
import mimica
from mimic_gui.system import configure_qt
from tests.made import shorten_paper_networks

os.environ["QT_QPA_PLATFORM"] = os.environ.get("MIMIC_TEST_PLATFORM", "offscreen")
configure_qt()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=size(35, 60), database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """The tests start hundreds of processes. Where Python writes no bytecode, each would compile the source."""
    if not hasattr(config, "workerinput"):
        for package in (mimica, mimic_gui):
            compileall.compile_dir(package.__path__[0], quiet=2)


def pytest_collection_finish():
    """Each garbage collection would otherwise go through every module that has been imported."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test touches the user's own sessions or window settings."""
    folder = tmp_path / "user-data"
    monkeypatch.setenv("MIMIC_DATA_DIR", str(folder))
    return folder


@pytest.fixture(scope="module")
def brief_paper_networks():
    with pytest.MonkeyPatch.context() as patch:
        shorten_paper_networks(patch)
        yield
