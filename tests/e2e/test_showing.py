"""`mimica report`, `compare` and `bookmark`."""

import html
import json
import re
import shutil

import pytest

from mimica import Session
from mimica.data.wording import percent
from mimica.samples import sample_session
from tests.e2e.browser import Built, printed
from tests.e2e.test_cli import ROWS, mimica  # noqa: F401
from tests.live import Wire, serving
from tests.made import HURT, write_log

# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("brief_paper_networks")

FEATURES = ["hp<b>max", "<img src=x>", "{{ 7 * 7 }}", "体力\"'"]
ACTIONS = ["=1+1", "</script><i>Run", 'Say "hi" & wave', "</style><script>document.write('ran')</script>"]
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def words_of(page):
    body = page.read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_the_samples_report_tells_its_story_in_plain_words_and_prints_whole(mimica, tmp_path):
    assert mimica("report", sample_session("panic"), "--to", "r.html").code == 0
    built, tour = Built(tmp_path / "r.html"), Session.open(sample_session("panic")).history.tour
    assert [each.caption.partition(":")[0] for each in tour] == ["The habit", "The cause", "The fix", "The result"]
    assert not re.search(r"(?i)\b(pairs?|states?|features?|verdicts?|entropy|leaf|node|accuracy|learner)\b", built.text)
    scores = mimica("evaluate", sample_session("panic"), "--learner", "tree", "--json").json
    for own in (scores["learners"]["tree"], scores["baselines"]["repeat_previous"]):
        assert " ".join(map(percent, own.values())) in built.text
    action, *shares = scores["details"]["tree"]["best_single_action"].values()
    assert " ".join([f"Always choosing {action}", *map(percent, shares)]) in built.text
    assert [value for name, value in built.attributes if name in ("src", "href") and value[0] != "#"] == []
    assert "seconds longer" in built.text and "taken back" not in built.text
    tables = re.findall(r"<table.*?</table>|<ol.*?</ol>", (tmp_path / "r.html").read_text(encoding="utf-8"), re.DOTALL)
    assert len({table.partition("</thead>")[2] or table for table in tables}) == len(tables)
    sheets = printed(tmp_path / "r.html")
    assert 3 <= len(sheets) <= 6
    for bookmark, reason in zip(tour, ("Because enemy", "Because enemy", "By itself", "still stands"), strict=True):
        assert reason in next(sheet for sheet in reversed(sheets) if bookmark.caption[:30] in sheet)


def test_names_that_look_like_markup_stay_text_in_a_browser(mimica, tmp_path):
    with serving(tmp_path / "odd.mimic") as host, Wire(host.port) as wire:
        things = [
            {"id": name, "kind": kind, "x": x, "y": x} for x, name in enumerate(ACTIONS) for kind in ("label", name)
        ]
        wire.send({"type": "scene", "t": 0, "entities": things})
        for n in range(60):
            state = dict.fromkeys(FEATURES, ACTIONS[n % 4 if n % 5 else 0])  # A copy of the action would be ignored.
            wire.send({"state": state, "action": ACTIONS[n % 4], "agent": "<u>", "t": n})
        wire.send({"type": "scene", "t": 60, "image": PIXEL})
        wire.send({"state": dict.fromkeys(FEATURES, "x"), "action": ACTIONS[0], "t": 60})
        wire.sync()
        assert mimica("bookmark", "odd.mimic", "<marquee>Look</marquee>", "--at", 1, "--json").json
    assert mimica("bookmark", "odd.mimic", "<!-- gone", "--at", 60).code == 0
    state = json.dumps(dict.fromkeys(FEATURES, ACTIONS[1]))
    actions = "--action", ACTIONS[1], "--instead", ACTIONS[3]
    assert mimica("verdict", "odd.mimic", "reject", "--state", state, *actions).code == 0
    assert mimica("report", "odd.mimic", "--to", "r.html").code == 0
    built = Built(tmp_path / "r.html")
    for name in (*FEATURES, *ACTIONS, "<marquee>Look</marquee>", "<!-- gone", f"{ACTIONS[3]}, not {ACTIONS[1]}"):
        assert name in built.text
    assert not {"script", "i", "u", "marquee"} & set(built.tags) and "svg" in built.tags
    assert [value for name, value in built.attributes if name == "src"] == [f"data:image/png;base64,{PIXEL}"]


def test_each_correction_is_counted_on_top_of_the_earlier_ones_and_overruled_rules_say_so(mimica, tmp_path):
    with Session.open(tmp_path / "s.mimic") as session:
        session.add_rule("always", "Wait", "health < 10")
        session.reject(HURT, "Heal", instead="Wait", reach="health < 30")
    mimica("report", "s.mimic", "--to", "r.html")
    words, (low, hurt) = words_of(tmp_path / "r.html"), (sum(s["health"] < n for s, _ in ROWS) for n in (10, 30))
    assert f"Always Wait health is under 10 {low} Wait, not Heal health is under 30 {hurt - low} Each" in words
    assert f"{hurt} of 120 decisions changed" in words
    overruled = re.findall(r"Corrections overrule this altogether. (\d+) of", words)
    assert sum(map(int, overruled)) == hurt and words.count("Corrections overrule") == words.count("H Heal gold")


@pytest.mark.parametrize("learner", ["knn", "mlp-recurrent", "auto"])
def test_a_report_says_when_the_rules_are_not_how_it_decides(mimica, tmp_path, learner):
    assert mimica("report", "play.jsonl", "--to", "r.html", "--learner", learner).code == 0
    words = words_of(tmp_path / "r.html")
    assert ("by a list of rules" in words) != ("may act otherwise" in words)
    assert learner == "auto" or "may act otherwise" in words


def test_a_corrected_companions_score_stands_beside_the_one_that_it_had(mimica, tmp_path):
    before = mimica("evaluate", "s.mimic", "--learner", "tree", "--json").json["learners"]["tree"]["accuracy"]
    with Session.open(tmp_path / "s.mimic") as session:
        session.add_rule("never", "Wait")
    assert mimica("report", "s.mimic", "--to", "r.html").code == 0
    scores, words = mimica("evaluate", "s.mimic", "--learner", "tree", "--json").json, words_of(tmp_path / "r.html")
    recorded, corrected = scores["learners"]["tree"]["accuracy"], scores["as_corrected"]["tree"]["accuracy"]
    assert corrected == pytest.approx(recorded + scores["overruled"] / scores["tested_on"]) and scores["overruled"]
    assert f"{percent(corrected)} of the time it does as the player did or as it was corrected to" in words
    assert f"Corrections decide {scores['overruled']} of the" in words and "Before it was corrected, it" not in words
    as_corrected, _, as_played = words.partition("Did as the player did, or as corrected")[2].partition("Did just as")
    assert f"The companion {percent(corrected)}" in as_corrected and recorded < before - 0.2
    assert f"before it was corrected {percent(before)}" in as_played and f"now {percent(recorded)}" in as_played


def test_a_report_of_one_pair_has_no_test_and_none_is_written_over_its_source(mimica, tmp_path):
    write_log(tmp_path / "one.jsonl", [({}, "Wait")])
    assert mimica("report", "one.jsonl", "--to", "r.html").code == 0
    assert "too few examples" in words_of(tmp_path / "r.html")
    log = shutil.copy(tmp_path / "play.jsonl", tmp_path / "log.html")
    for target, why in ((log, "source"), ("r.pdf", "must end in .html"), ("no/r.html", "cannot be written")):
        result = mimica("report", log, "--to", target)
        assert result.code == 2 and why in result.err
    assert log.read_bytes() == (tmp_path / "play.jsonl").read_bytes()


def test_compare_gives_the_share_the_switches_and_the_moments(mimica, tmp_path):
    shutil.copy(tmp_path / "s.mimic", tmp_path / "old.mimic")
    with Session.open(tmp_path / "s.mimic") as session:
        rule = session.add_rule("always", "Wait", "health < 30").id
    hurt = [row for row, (state, _) in enumerate(ROWS) if state["health"] < 30]
    result = mimica("compare", "s.mimic", "--json").json
    assert (result["asked"], result["changed"], result["share"]) == (120, len(hurt), len(hurt) / 120)
    assert result["switches"] == [{"before": "Heal", "after": "Wait", "decisions": len(hurt)}]
    assert [each["row"] + n for each in result["moments"] for n in range(each["decisions"])] == hurt
    for before in (rule, "old.mimic"):
        assert mimica("compare", "s.mimic", "--before", before, "--json").json == result
    assert "Naive Bayes → Decision tree" in mimica("compare", "play.jsonl", "--before-learner", "bayes").out
    for flags in (("--ignore", "gold"), ("--variety", 1, "--learner", "bayes")):
        assert mimica("compare", "s.mimic", "--before", "old.mimic", *flags, "--json").json["changed"] > len(hurt)
    assert Session.open(tmp_path / "s.mimic").settings == Session().settings
    assert "no point to compare" in mimica("compare", "s.mimic", "--before", "yesterday").err


def test_bookmarks_are_added_listed_and_removed(mimica):
    mimica("bookmark", "s.mimic", "First", "--at", 5)
    mimica("bookmark", "s.mimic", "Second", "--at", 7)
    assert mimica("bookmark", "s.mimic", "--remove", 1, "--json").json == [
        {"caption": "Second", "row": 7, "decision": None}
    ]
    wrong = [(["x"], "give a caption"), ([" ", "--at", 1], "empty"), (["x", "--at", 500], "no row 500")]
    for arguments, why in [*wrong, (["--remove", 2], "no bookmark 2"), (["x", "--decision", 1], "no decision 1")]:
        result = mimica("bookmark", "s.mimic", *arguments)
        assert result.code == 2 and why in result.err
    assert "pair 7" in mimica("bookmark", "s.mimic").out
