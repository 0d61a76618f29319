"""The learner and the command that the architecture page has a reader add."""

import json
import sys
from types import ModuleType

import pytest

from mimic_gui.commands import go
from mimic_gui.commands.registry import all_commands
from mimica import MimicError
from mimica.cli import main
from mimica.export.companion_file import write_companion
from mimica.learners import LEARNERS
from tests.docs.manual import blocks
from tests.made import HURT, play, session_of, write_log

LEARNER, COMMAND = blocks("docs/architecture.md", "python")


def test_the_learner_needs_only_to_be_listed(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "commonest", module := ModuleType("commonest"))
    exec(LEARNER, vars(module))
    monkeypatch.setitem(LEARNERS, "commonest", module.LEARNER)
    session = session_of(rows := play(60) + [(HURT, "Dance")] * 60)
    assert session.explain(HURT, "commonest").sentence == "Because Dance is the commonest action."
    session.reject(HURT, "Dance", instead="Flee")
    assert session.agent("commonest").act(HURT).action == "Flee"
    with pytest.raises(MimicError, match="cannot play this learner"):
        write_companion(session.companion, "commonest", tmp_path / "companion.json")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it.
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", str(write_log(tmp_path / "play.jsonl", rows)), "--learner", "commonest", "--json"])
    assert json.loads(capsys.readouterr().out)["learners"]["commonest"]["accuracy"] == 1


def test_the_command_needs_only_to_be_listed(monkeypatch):
    *imports, declaration = COMMAND.strip().splitlines()
    exec("\n".join(imports), names := {})
    monkeypatch.setattr(go, "COMMANDS", (*go.COMMANDS, command := eval(declaration, names)))
    assert [each for each in all_commands() if each.keys == command.keys] == [command]
