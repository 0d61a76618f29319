import os

import pytest
from hypothesis import settings

from mimic_gui.system import configure_qt
from tests.made import shorten_paper_networks

os.environ["QT_QPA_PLATFORM"] = os.environ.get("MIMIC_TEST_PLATFORM", "offscreen")
configure_qt()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
