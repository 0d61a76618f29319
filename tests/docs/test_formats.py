"""Every stored format is listed, at its version, and has frozen files.

Those of sessions, playtests, companions, teaching and verdicts are opened by their own tests. The rest are opened here.
"""

import contextlib
import math
import re
import shutil

import pytest

from mimic_gui.state import preferences
from mimic_gui.state.opening import columns_key
from mimic_gui.state.preferences import AttachSettings, Preferences, Recent
from mimica import Session, client, protocol
from mimica.data.pair_table import Mark
from mimica.export import companion_file
from mimica.playtest import file as playtest_file
from mimica.readers import teaching_file, verdict_file
from mimica.session.host_client import HostAddress, host_of
from mimica.session.locations import session_of_exact_log
from mimica.storage import Journal, database
from tests.docs.manual import ROOT, rows, section
from tests.export.checks import FORMATS, opened
from tests.live import Wire, serving

FROZEN = ROOT / "tests" / "fixtures"
CLIENTS_LOG = FROZEN / "protocol" / "format-1.jsonl"
VERSIONS = {
    "sessions": database.FORMAT_VERSION,
    "playtests": playtest_file.FORMAT_VERSION,
    "companions": companion_file.VERSION,
    "teaching": teaching_file.VERSION,
    "verdicts": verdict_file.VERSION,
    "protocol": protocol.VERSION,
    "preferences": preferences.VERSION,
    "hosts": HostAddress("", 0, "", 0).version,
    "pairs": None,
}


def test_the_manual_lists_every_format_at_its_version():
    listed = {re.search(r"fixtures/(\w+)", row[0])[1]: row[1] for row in rows(section("docs/files.md", "Formats"))}
    assert listed == {folder: str(version) for folder, version in VERSIONS.items()}
    assert client.PROTOCOL == protocol.VERSION


@pytest.mark.parametrize("folder", [folder for folder, version in VERSIONS.items() if version])
def test_every_version_has_a_frozen_file(folder):
    frozen = {int(re.search(r"format-(\d+)", path.name)[1]) for path in (FROZEN / folder).glob("*format-*")}
    assert frozen == set(range(1, VERSIONS[folder] + 1))


def test_every_preference_of_format_1_is_read(data_folder):
    data_folder.mkdir()
    shutil.copyfile(FROZEN / "preferences" / "format-1-every-field.json", data_folder / "window.json")
    read = Preferences.load()
    assert read.recent == [Recent("logs/run.csv", ("move",), ("tick",), 5000, ("logs/run 2.csv",))]
    assert (read.appearance, read.geometry, read.docks) == ("dark", b"\x01\xd9", b"\x00\xff")
    assert read.attaching == AttachSettings("follow", 7500, "127.0.0.1:7600", "logs/live.jsonl")
    assert read.positions == [("at.x", "at.y")]
    choices = read.columns[columns_key(("tick", "who", "hp", "lane", "move"))]
    assert (choices.action, choices.time, choices.episode, choices.ranges) == (("move",), "tick", "", 0)
    assert (choices.names, choices.action_names) == ((("hp", "health"),), (("3", "Fire"),))


def test_a_host_file_of_format_1_is_read(tmp_path):
    path = tmp_path / "s.mimic"
    with contextlib.closing(Journal(path)) as writer:
        writer.claim()
        shutil.copyfile(FROZEN / "hosts" / "format-1.mimic.host", tmp_path / "s.mimic.host")
        assert host_of(path) == HostAddress("127.0.0.1", 7457, "made-up", 4321, version=1)


@pytest.mark.parametrize("suffix", FORMATS)
def test_pairs_that_were_exported_still_open(suffix):
    pairs = opened(FROZEN / "pairs" / f"exported{suffix}").companion.recorded
    assert [pairs.state(row) for row in range(len(pairs))] == [
        {"health": 20.5, "lane": "1", "note": "two\nlines"},
        {"health": math.inf, "lane": "2", "note": None},
        {"health": 5, "lane": "2", "note": None},
    ]
    assert pairs.action.texts() == ["=Heal", "Build", "Flee"]
    assert (pairs.t[0], pairs.agent.value(0), pairs.context.value(0)) == (0.5, "P1", "base")
    assert pairs.marks[1] & Mark.MUTED and pairs.marks[2] & Mark.REINFORCEMENT


def test_a_clients_log_of_protocol_1_opens_and_is_taken_by_a_host(tmp_path):
    assert opened(CLIENTS_LOG).classify({"health": 20, "weapon": "Bow"}) == "Heal"
    with serving(tmp_path / "s.mimic") as host, Wire(host.port) as game:
        assert game.errors(CLIENTS_LOG.read_bytes()) == []
        assert game.ask({"health": 5})["action"] == "Flee"
        assert game.ask({"health": 90, "weapon": "Fists"})["action"] == "Build"


def test_a_logs_session_is_found_by_the_name_that_it_was_given(data_folder):
    (data_folder / "sessions").mkdir(parents=True)
    with Session.open(data_folder / "sessions" / "format-1-720-39ff0173e025cb94-a92b34.mimic", create=True) as session:
        session.import_log(CLIENTS_LOG)
    assert session_of_exact_log(CLIENTS_LOG).path == session.path
