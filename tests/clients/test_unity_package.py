"""The Unity package. Unity is not run: its scripts are built against stand-ins, with the symbols that it defines."""

import json
import re
import select
import shutil
import socket
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest

from mimica import Session
from mimica.client import DEFAULT_PORT
from tests.clients.csharp import PACKAGE, PLAIN, UNITY, csharp_command, require_csharp
from tests.clients.games import ENGINE, PROGRAMS, SNIPPETS
from tests.live import refused, serving
from tests.runtimes.players import PATIENCE, run
from tools import make_unity_metas

COMPONENT = PACKAGE / "Runtime" / "Unity" / "MimicBehaviour.cs"
SAMPLE = sorted((PACKAGE / "Samples~").rglob("*.cs"))
SNIPPET = (SNIPPETS / "unity.cs").read_text(encoding="utf-8")
IN_UNITY = "-define:UNITY_5_3_OR_NEWER;UNITY_2019_3_OR_NEWER"
CLOSED = "The controller is closed."


def play_sample(folder, symbols, port, mode, *more):
    scripts = *PLAIN, COMPONENT, *SAMPLE, *more, PROGRAMS / "UnityScene.cs", UNITY
    return run([*csharp_command(*scripts, f"{IN_UNITY};{symbols}"), str(port), mode], folder).splitlines()


def test_every_file_has_a_meta_with_a_guid_of_its_own():
    assert make_unity_metas.missing() == make_unity_metas.orphans() == [], "run python tools/make_unity_metas.py"
    guids = [re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in PACKAGE.rglob("*.meta")]
    assert len(set(guids)) == len(guids)


def test_the_manifest_and_the_assembly_definitions_agree_with_the_files():
    manifest = json.loads((PACKAGE / "package.json").read_bytes())
    assert manifest["version"] == tomllib.loads((ENGINE.parent / "pyproject.toml").read_text())["project"]["version"]
    assert [PACKAGE / sample["path"] for sample in manifest["samples"]] == [SAMPLE[0].parent]
    editor, runtime = (json.loads(path.read_bytes()) for path in sorted(PACKAGE.glob("*/*.asmdef")))
    assert (editor["references"], editor["includePlatforms"]) == ([runtime["name"]], ["Editor"])
    fields = re.findall(r"\n\n((?:.+\n)*?) +public [\w<>\[\]]+ \w+(?: = .*)?;", COMPONENT.read_text(encoding="utf-8"))
    assert len(fields) > 5 and all("[Tooltip(" in field for field in fields)


def test_in_the_editor_the_sample_is_explained_and_corrected_by_mimic(tmp_path):
    with serving(tmp_path / "live.mimic") as host:
        snippet = tmp_path / "FirstDecision.cs"
        snippet.write_text(SNIPPET.replace(str(DEFAULT_PORT), str(host.port)), encoding="utf-8")
        mode, ally, *answers = play_sample(tmp_path, "UNITY_EDITOR;UNITY_WEBGL", host.port, "DebugBuildsOnly", snippet)
    assert (mode, answers) == ("Mimic is answering.", ["Gather", "GoHome", CLOSED, "Heal"])
    assert re.match(r"Ally: \w+\. \w+", ally)
    assert not refused(tmp_path / "live.mimic")
    with Session.open(tmp_path / "live.mimic") as session:
        assert [verdict.instead for verdict in session.verdicts] == ["Rest"]
        pairs = session.history.recording.pairs()
    assert {"energy", "carried", "isHome", "position.x"} <= set(pairs.by_name)
    assert "Player" in pairs.agent.feature.values


@pytest.mark.parametrize(("symbols", "mode"), [("ENABLE_IL2CPP", "DebugBuildsOnly"), ("UNITY_WEBGL;DEBUG", "Always")])
def test_a_release_or_a_web_build_opens_no_socket_and_learns_by_itself(symbols, mode, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        said = play_sample(tmp_path, symbols, server.getsockname()[1], mode)
        assert not select.select([server], [], [], 0)[0]
    assert (said[0], said[2:5]) == ("The game is learning by itself.", ["Gather", "GoHome", CLOSED])
    if "WEBGL" in symbols:
        assert said[5].startswith("A web build cannot connect")
        recorded = [json.loads(line)["type"] for line in (tmp_path / "pairs.jsonl").read_bytes().splitlines()]
        assert recorded == ["hello", "pair", "pair"]


def test_a_build_keeps_the_assemblies_that_hold_states(tmp_path):
    mono = require_csharp()
    shutil.copytree(PACKAGE, tmp_path / "Packages" / "mimic")
    (tmp_path / "Main.cs").write_text("""
        class Build { static void Main() {
            foreach (var name in new[] { "Game", "Stats", "Art" }) System.Reflection.Assembly.LoadFrom(name + ".dll");
            System.Console.WriteLine(new Mimic.Editor.MimicLinkerProcessor().GenerateAdditionalLinkXmlFile(null, null));
        } }""")
    assemblies = {
        "Mimic": "namespace Mimic { public class MimicController { } }",
        "Stats": "public class Stats { }",
        "Art": "public class Art { }",
        "Game": "public class Game { public Stats stats; public Mimic.MimicController mimic; }",
    }
    references = []
    for name, source in assemblies.items():
        (tmp_path / "Assets" / name).mkdir(parents=True)
        (tmp_path / f"{name}.cs").write_text(source)
        subprocess.run(["mcs", "-t:library", f"{name}.cs", *references], cwd=tmp_path, check=True, timeout=PATIENCE)
        references.append(f"-r:{name}.dll")
    (tmp_path / "Assets" / "Mimic").rmdir()
    editor = ["mcs", "-langversion:6", "-warnaserror", "Main.cs", *PACKAGE.glob("Editor/*.cs"), "-r:Mimic.dll"]
    run([*editor, PROGRAMS / "UnityEditor.cs"], tmp_path)
    linker = ElementTree.parse(run([mono, "Main.exe"], tmp_path).strip())
    assert [each.get("fullname") for each in linker.findall("assembly[@preserve='all']")] == ["Game", "Stats"]
    assert linker.find(".//type[@fullname='UnityEngine.Transform']/method[@name='get_position']") is not None
