"""Each page's examples run in order, in a folder that has only the samples, as they would for a reader."""

import contextlib
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mimica import Session
from mimica.cli import main
from mimica.client import DEFAULT_PORT
from mimica.playtest.plan import Start
from mimica.samples import sample_log, sample_session
from mimica.session.host_client import host_of
from tests.docs.manual import COMMANDS, FENCE, PAGES, ROOT, blocks, every_page, split_command
from tests.live import serving

NOT_RUN = {
    r"python3? run\.py": "It installs from the network. .ci/run starts with it",
    r"(\S*/)?pip install": "It installs from the network. .ci/run installs a wheel",
    r"(\w+=\S+ )?(\S*/)?python -m tests\.benchmarks": "It takes minutes",
    r"mimica duel": "It takes minutes. tests/games plays a short one, and its arguments are checked here",
}
RUN_ELSEWHERE = {
    "docs/programmer-tutorial.md": ("tests/clients/test_tutorial.py", {"csharp", "gdscript"}),
    "docs/architecture.md": ("tests/docs/test_architecture.py", {"python"}),
}
"""These need a host or an engine. That test runs the page's examples."""
PLAIN_TEXT = {
    "docs/inspecting.md": "A search, which is tried below",
    "docs/playtest.md": "The command for a game of the reader's own, which is split below",
}
USUAL_ADDRESS = f"127.0.0.1:{DEFAULT_PORT}"


def pages_with(language):
    return [page for page in PAGES if blocks(page, language) and language not in RUN_ELSEWHERE.get(page, ("", ()))[1]]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(sample_log().parent, tmp_path / "sample_sessions")
    (tmp_path / "damaged.mimic").write_bytes(sample_session("towers").read_bytes()[:-100])
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mimica(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mimica", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == 0 and out, f"mimica {shlex.join(arguments)}: {err}"
        return out

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it.
    return run


def shell_lines(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def run_line(words, mimica, hosts):
    """A host takes a free port, a replay goes flat out, and a window saves its picture in place of opening."""
    match words:
        case ["mimica", "serve", session, *flags]:
            hosts.enter_context(serving(session, *flags, "--port", 0))
        case ["mimica", "replay", *arguments]:
            [card] = filter(None, map(host_of, Path().glob("*.mimic")))
            arguments[arguments.index(USUAL_ADDRESS)] = f"{card.host}:{card.port}"
            assert "Its session now has" in mimica("replay", *arguments, "--speed", "0")
        case ["mimica", *arguments]:
            mimica(*arguments)
        case ["mimic-gui", *arguments]:
            command = [sys.executable, "-m", "mimic_gui.app", *arguments, "--screenshot", "shown.png"]
            subprocess.run(command, check=True, timeout=120)
            Path("shown.png").unlink()
        case ["dot", *_]:
            if not shutil.which("dot"):
                pytest.skip("Graphviz is not installed")
            subprocess.run(words, check=True, timeout=120)
        case _:
            pytest.fail(f"Run “{shlex.join(words)}” here, or say in NOT_RUN why it cannot be.")


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_shell_examples_run(page, clone, mimica):
    with contextlib.ExitStack() as hosts:
        for words in shell_lines(page):
            name, arguments = split_command(words)
            if name in COMMANDS:
                COMMANDS[name].make_context(name, arguments)
            if not any(re.match(pattern, " ".join(words)) for pattern in NOT_RUN):
                run_line(words, mimica, hosts)


def test_a_commands_help_names_what_it_prints_as_json(clone, mimica):
    mimica("import", str(sample_log()), "play.mimic")
    for line in (
        "inspect",
        "columns --ignore walls --preview",
        "explain --at 100",
        "evaluate --learner tree --ten-fold",
        "review",
        """verdict reject --state '{"own health": 20}' --action Wait --instead 'Go heal' --preview""",
        """verdict approve --state '{"own health": 20}' --action 'Go heal' --reach state""",
        "verdicts",
        "check",
        "rule always --action 'Go heal' --when 'own health < 55'",
        "rules",
        "undo",
        "compare --before-learner knn",
        "bookmark 'Nothing to repair' --at 100",
        "export --to pairs.arff",
    ):
        name, *flags = shlex.split(line)
        printed = json.loads(mimica(name, "play.mimic", *flags, "--json"))
        keys = set(printed[0] if isinstance(printed, list) else printed)
        assert keys <= set(re.findall(r'"(\w+)"', COMMANDS[f"mimica {name}"].help)), line


@pytest.mark.parametrize("page", pages_with("python"))
def test_each_python_example_prints_what_it_says(page, clone, capsys):
    for code in blocks(page, "python"):
        exec(code, {})
        promised = re.findall(r"^\s*print\(.*\)  # (.*)$", code, re.MULTILINE)
        assert promised and capsys.readouterr().out.splitlines() == promised


@pytest.mark.parametrize("page", pages_with("json"))
def test_each_json_example_is_a_log_or_what_inspect_prints(page, clone, mimica):
    for text in blocks(page, "json"):
        shown = json.loads(text, parse_constant=pytest.fail)
        if "state" in shown:
            Path("example.jsonl").write_text(text, encoding="utf-8")
            assert json.loads(mimica("inspect", "example.jsonl", "--json"))["actions"] == {shown["action"]: 1}
        else:
            assert set(shown) == set(json.loads(mimica("inspect", str(sample_log()), "--json")))


def test_the_search_is_understood():
    [search] = blocks("docs/inspecting.md", "text")
    session = Session()
    session.import_log(sample_log())
    conditions = search.strip().removeprefix("heals while ")
    assert [each.feature for each in session.add_rule("pause", "Go heal", conditions).when] == ["own health", "gold"]


def test_the_playtests_command_is_split_as_the_page_says():
    [command] = blocks("docs/playtest.md", "text")
    assert Start(command=command).words()[0] == "/opt/our game/run"


@every_page
def test_no_example_escapes(page):
    test, elsewhere = RUN_ELSEWHERE.get(page, (None, set()))
    assert test is None or (ROOT / test).is_file()
    for language, _ in FENCE.findall(PAGES[page]):
        if language not in elsewhere:
            assert language in ("sh", "python", "json", "mermaid") or (language == "text" and page in PLAIN_TEXT)
