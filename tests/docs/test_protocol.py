"""The protocol's page has all that the writer of a client needs: each message, field, error and limit."""

import inspect
import re

from mimica.client import DEFAULT_PORT
from mimica.data.characters import MAX_CHARACTERS
from mimica.host.answerer import MAX_QUEUED_ASKS
from mimica.host.message_router import MAX_PENDING
from mimica.protocol import parsing
from tests.docs.manual import ROOT, prose, rows, section, spans

PAGE = "docs/protocol.md"


def test_each_message_is_listed_with_its_fields():
    listed = {spans(row[0])[0]: set(spans(row[1])) for row in rows(section(PAGE, "Messages"))}
    assert listed.keys() == parsing._TYPES.keys()
    # A pair's role is read into its marks, and only `mimica replay` sends a character's column.
    unlisted = {"marks", "character_column"}
    for name, parse in parsing._TYPES.items():
        if name != "sync":
            message = inspect.get_annotations(parse, eval_str=True)["return"]
            assert set(message.__struct_fields__) - unlisted <= listed[name], name
        assert ("seq" in listed[name]) == (name in parsing.NUMBERED), name


def test_each_error_that_a_game_can_get_is_listed():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "engine" / "mimica").rglob("*.py"))
    # Neither a web request nor a row of a followed table gets a reply.
    raised = set(re.findall(r'\bRefusal\(\s*"(\w+)"', source)) - {"http", "bad_row"}
    assert {code for row in rows(section(PAGE, "Errors")) for code in spans(row[0])} == raised


def test_the_port_and_the_limits_are_the_hosts():
    said = (
        f"127.0.0.1:{DEFAULT_PORT}",
        f"{parsing.MAX_FEATURES:,} features",
        f"{parsing.MAX_ACTIONS:,} actions",
        f"{MAX_CHARACTERS} kinds of companion",
        f"{parsing.MAX_NAME_LENGTH} letters",
        f"{MAX_PENDING} waiting syncs",
        f"{MAX_QUEUED_ASKS:,} waiting asks",
    )
    assert [each for each in said if each not in prose(PAGE)] == []
