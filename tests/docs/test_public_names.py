"""What is promised to programs. To add a name, put it here and in the manual; to take one away breaks a promise."""

import ast
import inspect
import re

import msgspec
import pytest

import mimica
from mimica import client
from mimica.samples import clients_folder
from tests.docs.manual import prose, rows, section, spans

PYTHON, CLIENTS = "docs/python.md", "docs/clients.md"
PROMISED = {
    "Session": "open close save_copy save_teaching merge_teaching "
    "add_pair end_episode import_log choose_columns train classify explain agent "
    "explain_decision approve reject add_rule edit edit_rule mute check remove undo redo configure settings "
    "sources remove_log preview_columns verdicts rules mutes character characters",
    "Agent": "act did end_episode",
    "Decision": "action value parts unaided sentence ranked sums context overruled directives as_json",
    "Verdict": "id verdict state action instead note character",
    "Rule": "id kind action on note character",
    "Mute": "id title",
    "Settings": " ".join(mimica.Settings.__struct_fields__),
    "MimicError": "",
    "Cancelled": "",
}
CALLS = (
    "open(path, *, create=False)",
    "save_copy(target)",
    "save_teaching(target)",
    "merge_teaching(path, keep=None)",
    "add_pair(state, action, *, t=None, agent=None, context=None, character=None)",
    "end_episode(agent=None)",
    "import_log(path, *others, **choices)",
    "choose_columns(**choices)",
    'classify(state, learner="tree")',
    'explain(state, learner="tree")',
    'agent(learner="tree")',
    "explain_decision(number)",
    'approve(state, action, *, reach="proposed")',
    'reject(state, action, *, instead=None, reach="proposed")',
    'add_rule(kind, action=None, when="")',
    "edit_rule(rule, *, on=None, place=None)",
    "edit(change, *, reach=None, note=None)",
    "mute(*, rows=(), log=None, player=None)",
    "remove_log(name)",
    'preview_columns(learner="tree", **choices)',
    'check(learner="tree")',
    "remove(change)",
    "configure(**settings)",
)
"""The arguments that a session's methods are promised to take."""


def listed(page, title):
    """What is set as code in each row's first cell."""
    return [span for row in rows(section(page, title)) for span in spans(row[0])]


def name_of(member):
    return member.partition("(")[0].rpartition(".")[2]


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_package_exports_just_the_names_on_its_page():
    sentence = re.search(r"The public names are (.*?), with the members", prose(PYTHON), re.DOTALL)[1]
    assert set(spans(sentence)) == set(mimica.__all__) == set(PROMISED)


@pytest.mark.parametrize("name", [name for name, members in PROMISED.items() if members])
def test_the_page_lists_just_the_promised_members(name):
    if name == "Session":
        cells = [row[1] for row in rows(section(PYTHON, name))]
    elif name == "Settings":
        cells = [row[0] for row in rows(section(PYTHON, name))]
    else:
        cells = [row[1] for row in rows(section(PYTHON, "Agents, decisions and teaching")) if row[0] == f"`{name}`"]
    assert set(spans(" ".join(cells))) == set(PROMISED[name].split()) <= public(getattr(mimica, name))


@pytest.mark.parametrize("name", ["Session", "Agent", "Decision"])
def test_every_promised_method_and_property_has_help(name):
    members = {each: getattr(getattr(mimica, name), each) for each in PROMISED[name].split() if each != "character"}
    assert [each for each, member in members.items() if not member.__doc__] == []


@pytest.mark.parametrize("call", CALLS)
def test_a_sessions_method_takes_the_promised_arguments(call):
    written = {}
    exec(f"def shown{call[call.index('(') :]}: pass", written)
    method = getattr(mimica.Session(), name_of(call))
    shown, real = inspect.signature(written["shown"]).parameters, inspect.signature(method).parameters
    assert [(each.name, each.kind, each.default) for each in shown.values()] == [
        (each.name, each.kind, each.default)
        for each in real.values()
        if each.name in shown or each.default is each.empty
    ]


def test_the_methods_that_report_progress_are_those_that_are_promised_to():
    promised = "train configure choose_columns preview_columns approve reject remove remove_log undo redo"
    methods = {name: getattr(mimica.Session, name) for name in PROMISED["Session"].split()}
    assert set(promised.split()) == {
        name for name, each in methods.items() if callable(each) and "progress" in inspect.signature(each).parameters
    }


def test_the_settings_have_the_defaults_that_are_shown():
    table = rows(section(PYTHON, "Settings"))
    shown = {name: ast.literal_eval(row[1].strip("`")) for row in table for name in spans(row[0])}
    assert shown == msgspec.structs.asdict(mimica.Settings())


def test_the_python_client_has_just_the_members_and_options_on_its_page(tmp_path):
    calls, options = listed(CLIENTS, "Calls"), listed(CLIENTS, "Options")
    assert set(options) == set(inspect.signature(client.Client).parameters)
    with client.Client(record_to=tmp_path / "play.jsonl") as game:
        assert set(map(name_of, calls)) | {"host"} == public(game)
        for call in (each for each in calls if "(" in each):
            arguments = re.findall(r"\w+", call.partition("(")[2])
            assert arguments == list(inspect.signature(getattr(game, name_of(call))).parameters), call


@pytest.mark.parametrize("reply", [client.Answer, client.Sync])
def test_a_reply_has_just_the_members_on_the_page(reply):
    own = [row for row in rows(section(CLIENTS, "Replies")) if row[1] in ("Both", f"`{reply.__name__}`")]
    assert {name_of(each) for row in own for each in spans(row[0])} == public(reply())


@pytest.mark.parametrize("name", list(map(name_of, listed(CLIENTS, "Calls"))))
def test_the_other_clients_have_each_call(name):
    csharp = (clients_folder() / "unity" / "Runtime" / "Mimic.cs").read_text(encoding="utf-8")
    godot = (clients_folder() / "godot" / "addons" / "mimic" / "mimic.gd").read_text(encoding="utf-8")
    assert re.search(rf"public \w+ {name.capitalize()}\b", csharp)
    assert re.search(rf"^(func|var) {'synchronize' if name == 'sync' else name}\b", godot, re.MULTILINE)
