"""The manual and the programs have the same commands and flags."""

import re

import pytest

from tests.docs.manual import COMMANDS, ROOT, every_page, prose, section, spans, split_command

PAGE = "docs/command-line.md"
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def flags_of(name):
    options = (each for each in COMMANDS[name].params if not getattr(each, "hidden", False))
    return {flag for each in options for flag in (*each.opts, *each.secondary_opts) if flag.startswith("--")}


def invocations(page):
    """Each command that is named within a line, with the text after it."""
    for words in map(str.split, spans(prose(page))):
        if re.fullmatch(r"mimica|mimic-(?!companion)[a-z]+", words[0]) and words != ["mimica"]:
            name, arguments = split_command(words)
            yield name, " ".join(arguments)


def test_the_page_lists_every_command():
    assert set(COMMANDS) <= set(spans(section(PAGE, "Commands")))


@every_page
def test_every_command_and_flag_that_is_named_exists(page):
    for name, text in invocations(page):
        assert name in COMMANDS and set(FLAG.findall(text)) <= flags_of(name), f"{name} {text}"
    known = {"--help", *(flag for name in COMMANDS for flag in flags_of(name))}
    for benchmark in (ROOT / "tests" / "benchmarks").glob("*.py"):
        known |= set(re.findall(r'add_argument\("(--[a-z-]+)"', benchmark.read_text(encoding="utf-8")))
    assert {flag for span in spans(prose(page)) if span.startswith("--") for flag in FLAG.findall(span)} <= known


@pytest.mark.parametrize("name", COMMANDS)
def test_help_covers_every_argument_and_its_example_has_real_flags(name):
    command = COMMANDS[name]
    assert [each.name for each in command.params if not (each.help or each.hidden)] == []
    for example in re.findall(r"Example: `([^`]+)`", command.help):
        assert example.startswith(f"{name} ") and set(FLAG.findall(example)) <= flags_of(name)
