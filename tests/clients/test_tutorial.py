"""The programmer's tutorial, with the page's own programs and edits."""

import socket
import subprocess

import pytest

from mimica import Session
from mimica.export.companion_file import write_companion
from tests.clients.csharp import PLAIN, csharp_command
from tests.clients.games import PATIENCE, complaints
from tests.clients.godot import scene_command
from tests.docs.manual import blocks, prose, spans
from tests.live import serving

PAGE = "docs/programmer-tutorial.md"


def played(language, code, folder, port):
    """Only the port and the time to wait for Mimic are changed."""
    folder.mkdir(exist_ok=True)
    if language == "csharp":
        code = code.replace('.json")', '.json", )').replace(");\n", "port: port) { AnswerTimeout = 60 };\n", 1)
        main = "static void Main(string[] arguments) { var port = int.Parse(arguments[0]);"
        (folder / "Program.cs").write_text(f"using System; class Program {{ {main}\n{code} }} }}")
        command = [*csharp_command(*PLAIN, folder / "Program.cs"), str(port)]
    else:
        code = code.replace("add_child", "mimic.answer_timeout = 60\n\tadd_child")
        command = ["env", f"MIMIC_PORT={port}", *scene_command(folder, code, "godot4")]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE, check=True)
    assert not complaints(ran.stderr)
    return ran.stdout.split()[-3:]


@pytest.mark.parametrize("language", ["gdscript", "csharp"])
def test_a_rule_from_mimic_is_shipped_and_the_companion_goes_on_learning(language, tmp_path):
    [code] = blocks(PAGE, language)
    with serving(tmp_path / "game.mimic") as host:
        assert played(language, code, tmp_path / "attached", host.port) == ["Heal", "Build", "Build"]
    (shipped := tmp_path / "shipped").mkdir()
    with Session.open(tmp_path / "game.mimic") as session:
        session.add_rule("always", "Heal", "health < 60")
        write_companion(session.companion, "tree", shipped / "companion.json")
    in_godot, in_csharp = (span for span in spans(prose(PAGE)) if 'companion.json"' in span)
    code = code.replace("add_child", f"{in_godot}\n\tadd_child").replace("new Mimic.MimicController()", in_csharp)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        said = played(language, code.replace("Build", "Explore"), shipped, unanswered.getsockname()[1])
    assert said == ["Heal", "Heal", "Explore"]
