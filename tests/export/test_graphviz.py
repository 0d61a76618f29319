"""The tree's drawing, as Graphviz itself reads it."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mimica import Session
from mimica.export.graphviz import write_tree
from tests.clients.godot import installed
from tests.made import HURT, play, session_of
from tests.runtimes import skirmish

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def draw(tmp_path):
    """Gives the lines of text in the picture, by node, edge such as n0->n1, and `tree` for the heading."""
    installed("dot")

    def drawn(companion, learner="tree"):
        write_tree(companion, learner, tmp_path / "tree.dot")
        ran = subprocess.run(["dot", "-Tsvg", tmp_path / "tree.dot"], capture_output=True, timeout=60, check=True)
        assert b"Error" not in ran.stderr and b"tree.dot" not in ran.stderr
        groups = (group for group in ElementTree.fromstring(ran.stdout).iter(f"{SVG}g"))
        return {group.findtext(f"{SVG}title"): [line.text for line in group.findall(f"{SVG}text")] for group in groups}

    return drawn


def test_a_path_reads_as_the_explanation_does(draw):
    session = session_of(play())
    picture, evidence = draw(session.companion), session.explain(HURT).evidence
    explained = evidence.as_json()
    assert explained["path"]
    for step, node, child in zip(explained["path"], evidence.path, evidence.path[1:], strict=False):
        numbers = f"entropy {step['entropy']:.2f} · gain {step['gain']:.2f}"
        assert picture[f"n{node}"] == [step["feature"], numbers, f"{step['pairs']} pairs"]
        assert picture[f"n{node}->n{child}"] == [step["test"]]
    heals = explained["leaf"]["Heal"]
    assert picture[f"n{evidence.path[-1]}"] == ["Heal", f"{heals} of {heals} pairs"]
    assert len(picture) == 2 * len(evidence.tree)


def test_markup_in_names_stays_text(draw):
    session = Session()
    session.import_log(CASES / "markup-in-names.jsonl")
    session.add_rule("never", "=1+1", "<img src=x> = 0")
    lines = {line for each in draw(session.companion).values() for line in each}
    assert {"hp<b>max", "=1+1", "</script><i>Run", 'Say "hi" & wave', "• never =1+1 when <img src=x> is off"} <= lines


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *((name, name) for name in ["\\N \\G \\l", "ends in \\", "&lt;&#65;", '"]; x -> y; //', "{a|b}", "größe 龍"]),
        ("two\nlines", "two lines"),
        ("bell\x07", "bell\ufffd"),
        ("x" * 20_000, "x" * 40),
    ],
    ids=lambda name: ascii(name[:12]),
)
def test_what_graphviz_would_act_on_stays_text(name, shown, draw):
    picture = draw(session_of([({name: name}, name), ({name: "other"}, "B")]).companion)
    assert picture["n0"][0] == shown
    assert {picture["n1"][0], picture["n2"][0]} == {shown, "B"}
    assert len(picture) == 6


def test_it_says_what_comes_before_the_tree(draw):
    picture = draw(skirmish.taught().companion)
    heading = " ".join(filter(None, picture["tree"]))
    assert "Rules come first: • never Fire when armed is false • always Flee" in heading
    assert "• Flee, not Heal, where health is under 20 and zone is north" in heading
    assert "never Wait" not in heading and "pause" not in heading and "not this tree" not in heading
    lines = [line for name, each in picture.items() if name != "tree" for line in each]
    assert sum(int(line.partition("★ ")[2] or 0) for line in lines) == 4
    assert any(line.endswith("(or missing)") for line in lines)


def test_it_says_when_the_tree_is_not_what_acts(draw):
    session = skirmish.taught(80)
    assert "“Naive Bayes” acts, not this tree." in draw(session.companion, "bayes")["tree"]
    assert "so this tree has only one of the votes." in " ".join(
        filter(None, draw(skirmish.voting(session), "auto")["tree"])
    )


def test_the_papers_tree_says_what_a_state_with_no_branch_gets(draw):
    session = session_of(
        [({"zone": zone}, action) for zone, action in zip("aabc", "XXYZ", strict=True)], preset="paper"
    )
    picture = draw(session.companion)
    assert picture["n0"][-1] == f"with no branch: {session.classify({'zone': 'moon'})}"
    assert [picture[f"n0->n{child}"] for child in (1, 2, 3)] == [["a"], ["b"], ["c"]]
