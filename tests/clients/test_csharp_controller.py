"""The C# controller, as Mimic comes and goes."""

import contextlib
import json
import subprocess
import threading
from types import SimpleNamespace

import pytest

from mimica.export.companion_file import write_companion
from tests.clients.csharp import PLAIN, RUNNERS, csharp_command
from tests.clients.games import PATIENCE, PROGRAMS
from tests.made import session_of


@contextlib.contextmanager
def controller(language, folder, port):
    program = csharp_command(*PLAIN, PROGRAMS / "Controller.cs", language=language)
    command = ["env", f"MIMIC_PORT={port}", *program, "companion.json"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:

        def call(*lines):
            """Returns the latest answer, once its callback has run, and the problems that these calls met."""
            print(*lines, sep="\n", file=game.stdin, flush=True)
            results = [json.loads(game.stdout.readline()) for _ in lines]
            return SimpleNamespace(
                **results[-1] | {"problems": [text for each in results for text in each["problems"]]}
            )

        watchdog = threading.Timer(PATIENCE * 4, game.kill)
        watchdog.start()
        try:
            yield call
        finally:
            watchdog.cancel()
            game.kill()


@pytest.mark.parametrize("language", RUNNERS)
def test_it_changes_over_both_ways_and_loses_nothing(language, stand_in, tmp_path):
    shipped = session_of([({"health": 20}, "Heal"), ({"health": 90}, "Build")]).companion
    write_companion(shipped, "tree", tmp_path / "companion.json")
    with controller(language, tmp_path, stand_in.port) as call:
        alone = call("ask health 25", "until_answered")
        assert (alone.action, alone.ranked, alone.problems) == ("Heal", 2, [])
        assert "health" in alone.explanation
        assert call("reject Flee", "ask health 25", "until_answered").action == "Flee"
        call("pair 95 Dance")

        stand_in.welcome()
        verdict, pair = stand_in.read_many(2)
        judged = {"verdict": "reject", "state": {"health": 25}, "action": "Heal", "instead": "Flee"}
        assert verdict == {"type": "verdict", "seq": 1, **judged, "character": "healer"}
        assert (pair["action"], pair["character"]) == ("Dance", "healer")
        assert call("until_live", "ask health 10").action is None
        ask = stand_in.read()
        assert (ask["explain"], ask["character"]) == (True, "healer")
        stand_in.send(type="decision", id=ask["id"], decision=7, action="Hide", explanation="Because.", warning="Odd.")
        live = call("until_answered", "update")
        assert (live.action, live.explanation, live.problems) == ("Hide", "Because.", ["Odd."])
        call("reject Sing", "ask health 10")
        verdict, _ = stand_in.read_many(2)
        assert (verdict["decision"], verdict["instead"]) == (7, "Sing")

        # The game has since cleared the state of the ask that is in flight.
        stand_in.hang_up()
        assert call("until_answered").action == "Sing"
        assert call("save", "forget", "ask health 25", "until_answered").action == "Heal"
        assert call("load save.jsonl", "ask health 25", "until_answered").action == "Flee"
        [unread, foreign] = call("load companion.json", "ask mana 1", "until_answered").problems
        assert unread.startswith("Nothing was loaded") and "shares no feature" in foreign

        stand_in.welcome(acked=3)
        assert call("until_live", "usual_timeout", "ask health 25", "until_answered").action == "Flee"
        # Mimic hangs with the connection open, and nothing more waits for it or is asked of it.
        assert call("no_timeout", "sync", "ask health 25", "until_answered").action == "Flee"
        stand_in.send(type="decision", id=stand_in.read()["id"], decision=8, action="Hide")
        call("until_live", "ask health 30", "update")
        did, ask = sorted(stand_in.read_many(2), key=lambda line: line["type"], reverse=True)
        assert (did, ask["state"]) == ({"type": "did", "decision": 8, "action": "Flee"}, {"health": 30})
        stand_in.send(type="decision", id=ask["id"], decision=9, action="Hide")
        assert call("until_answered").action == "Hide"
        call("episode discarded", "save")
        assert "Dance" in (tmp_path / "save.jsonl").read_text()  # It was loaded, so it is of an earlier episode.
        assert call("ask health 25", "close").action == "Flee"


def test_without_a_file_it_says_so_and_learns_from_nothing(stand_in, tmp_path):
    with controller("csharp", tmp_path, stand_in.port) as call:
        first = call("ask health 25", "until_answered")
        [problem] = first.problems
        assert first.action is None and "companion.json" in problem
        lesson = [f"pair {health} {'Heal' if health < 30 else 'Build'}" for health in range(0, 100, 7)]
        dances, ask = (
            [f"pair {health * 7 % 30} Dance" for health in range(90)],
            ["sync", "ask health 25", "until_answered"],
        )
        assert call(*lesson, "episode kept", *dances, *ask).action == "Dance"
        last = call("episode discarded", "episode discarded", *ask, "sync_in_play", "sync", "crowd", "close")
        assert (last.action, last.problems) == ("Heal", [])


def test_a_verdict_gives_the_companion_that_did_not_answer_the_parts_by_name(stand_in, tmp_path):
    pad = {"turn": 0.5, "fire": True}
    with controller("csharp", tmp_path, stand_in.port) as call:
        assert call("ask mana 1", "did Wait", "approve", "ask mana 1", "until_answered").action == "Wait"
        assert call("forget", "pad", "sync", "ask health 1", "until_answered", "approve").action == "0.5|true"
        stand_in.welcome()
        assert [line["action"] for line in stand_in.read_many(3)] == ["Wait", pad, pad]
        call("until_live", "ask health 2")
        value = {"fire": False, "turn": 0.25}
        stand_in.send(type="decision", id=stand_in.read()["id"], decision=1, action="false|0.25", value=value)
        call("until_answered", "approve", "save")
    verdict = json.loads((tmp_path / "save.jsonl").read_bytes().splitlines()[-1])
    assert (verdict["state"], verdict["action"]) == ({"health": 2, "mana": None}, value)
