"""Notes, and changing a verdict's reach after it was given."""

import json
from pathlib import Path

import pytest

from mimica import MimicError, Session
from mimica.analysis.preview import Previewer
from mimica.session import drafts
from mimica.util.errors import silent
from tests.e2e.test_cli import mimica  # noqa: F401
from tests.live import Wire, serving
from tests.made import HURT, RICH, answers, play, predict, session_of

ROWS = play(120)
GRAZED = HURT | {"health": 25.0}


def test_an_edited_verdict_keeps_its_id_and_its_place_and_the_edit_can_be_undone():
    session = session_of(ROWS)
    first = session.reject(HURT, "Heal", instead="Wait", reach="health < 15")
    session.approve(GRAZED | {"gold": 190.0}, "Build", reach="gold > 150")
    before = answers(session, (HURT, GRAZED))
    assert (
        session.edit(first.id, note="  Too\ntimid ").note == "Too timid" and answers(session, (HURT, GRAZED)) == before
    )
    edited = session.edit(first.id, reach="health < 30")
    assert session.verdicts[0] == edited and (edited.id, edited.note) == (first.id, "Too timid")
    assert (session.classify(GRAZED), session.classify(GRAZED | {"gold": 160})) == ("Wait", "Build")
    session.undo()
    assert answers(session, (HURT, GRAZED)) == before
    session.remove(first.id)
    with pytest.raises(MimicError, match="No verdict or rule"):
        session.edit(first.id, note="Gone")


@pytest.mark.parametrize("learner", ["tree", "knn"])
@pytest.mark.parametrize("reach", ["state", "proposed", "health < 10", "gold < 100"])
def test_the_preview_of_an_edit_is_what_then_happens(reach, learner):
    session = session_of(ROWS)
    verdict = session.reject(HURT, "Heal", instead="Build", reach="health < 25")
    before = predict(session.companion, session.companion.recorded, learner)
    draft = drafts.edited(session.companion, verdict.id, reach, None, silent)
    effect = Previewer(session.companion, session.timeline(learner), learner).effect(draft)
    session.apply(draft)
    after = predict(session.companion, session.companion.recorded, learner)
    assert effect.rows.tolist() == [row for row in range(len(ROWS)) if before[row] != after[row]] != []
    assert not effect.overturned and not effect.narrowed


def test_a_host_takes_an_edit_for_its_next_answer(tmp_path):
    verdict = (first := session_of(ROWS)).reject(HURT, "Heal", instead="Wait", reach="state")
    first.save_copy(path := tmp_path / "s.mimic")
    with serving(path) as host, Wire(host.port) as game, Session.open(path) as session:
        assert game.ask(GRAZED)["action"] == "Heal"
        session.edit(verdict.id, reach="everywhere")
        assert game.ask(GRAZED)["action"] == "Wait"


def test_the_commands_edit_and_show_notes(mimica):  # noqa: F811
    judged = ("--state", json.dumps(RICH), "--action", "Build", "--reach", "state")
    number = mimica("verdict", "s.mimic", "approve", *judged, "--note", "<b>Spend</b> it", "--json").json["verdict"]
    assert mimica("edit", "s.mimic", number, "--reach", "gold > 50", "--preview", "--json").json["changed"] > 0
    assert mimica("verdicts", "s.mimic", "--json").json[0]["scope"] == "in this state"
    assert mimica("edit", "s.mimic", number, "--reach", "gold > 50", "--json").json["verdict"] == number
    assert "gold is over 50" in mimica("verdicts", "s.mimic").out
    assert "nothing to change" in mimica("edit", "s.mimic", number).err
    assert "Shorten it" in mimica("edit", "s.mimic", number, "--note", "x" * 501).err
    rule = mimica("rule", "s.mimic", "never", "--action", "Build", "--note", "No towers", "--json").json["rule"]
    mimica("edit", "s.mimic", rule, "--reach", "gold > 100")
    (listed,) = mimica("rules", "s.mimic", "--json").json["rules"]
    assert (listed["says"], listed["note"]) == ("never Build when gold is over 100", "No towers")
    assert "Note: <b>Spend</b> it" in mimica("check", "s.mimic").out
    assert json.loads(mimica("check", "s.mimic", "--json").out)["broken"][0]["note"] == "<b>Spend</b> it"
    mimica("report", "s.mimic", "--to", "r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Spend&lt;/b&gt; it" in page and "No towers" in page
