"""Carrying teaching over to an edited log."""

import csv
import json

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.analysis.versions import current_version
from mimica.data.events import DRAFT, Mute
from mimica.presentation.tour import bookmark_of
from mimica.session.importing.carry_over import carry_over
from mimica.session.importing.row_matching import NO_MATCH, matching_rows
from mimica.teaching.muting import muted_rows
from tests.made import HURT, RICH, answers, party, play, table_of, write_log

ROWS = play(200)


def imported(path, rows):
    (session := Session()).import_log(write_log(path, rows))
    return session


def coarse(seed, n=400):
    """Play with so few states that any two recordings share them all."""
    rng = np.random.default_rng(seed)
    return [({"near": bool(rng.integers(2)), "lane": float(rng.integers(3))}, "AB"[rng.integers(2)]) for _ in range(n)]


def with_column(rows, name, value):
    return [(state | {name: value(row, state)}, action) for row, (state, action) in enumerate(rows)]


@pytest.mark.parametrize("rows", [ROWS, coarse(0, 200)], ids=["distinct", "repetitive"])
def test_rows_are_followed_through_deletions_insertions_and_changes(rows):
    changed = (rows[120][0], "Other")
    edited = [*rows[10:50], changed, changed, *rows[50:120], changed, *rows[121:]]
    expected = [NO_MATCH] * 10 + [*range(40), *range(42, 112), NO_MATCH, *range(113, 192)]
    assert matching_rows(table_of(rows), table_of(edited)).tolist() == expected


@pytest.mark.parametrize(
    "edited",
    [with_column(ROWS, "new", lambda row, _: float(row)), with_column(ROWS, "health", lambda _, s: s["health"] + 1e3)],
    ids=["a column added", "a column rewritten"],
)
def test_a_change_to_a_whole_column_keeps_every_row(edited):
    assert matching_rows(table_of(ROWS), table_of(edited)).tolist() == list(range(200))


def test_another_run_of_the_same_game_is_unrelated():
    counted = (with_column(play(200, seed), "frame", lambda row, _: float(row)) for seed in (0, 1))
    for first, second in ((ROWS, play(200, 1)), (coarse(0), coarse(1)), tuple(counted), (ROWS, coarse(0))):
        assert matching_rows(table_of(first), table_of(second)) is None


def test_everything_is_carried_and_points_at_the_same_pairs(tmp_path):
    earlier = imported(tmp_path / "a.jsonl", ROWS)
    earlier.choose_columns(names={"gold": "coins"}, action_names={"Heal": "Mend"}, ignore=["armed"])
    earlier.reject(ROWS[50][0], ROWS[50][1], instead="Flee")
    earlier.train()
    earlier.approve(ROWS[3][0], ROWS[3][1])
    earlier.add_rule("never", "Build", "coins > 170")
    earlier.edit_rule(earlier.add_rule("always", "Wait", "zone = east").id, place=0)
    earlier.configure(k=3, derive=["change in health"])
    mute = earlier.mute(rows=[100])
    session, events = imported(tmp_path / "b.jsonl", ROWS[10:]), earlier.history.events
    carried = carry_over(earlier, session)
    assert carried.words == "Carried over 2 verdicts, 2 rules and 1 mute, with the settings and choices of columns."
    assert earlier.history.events == events and session.settings == earlier.settings
    then, now = earlier.companion, session.companion
    assert now.config.mapping == then.config.mapping and now.untrained_count == then.untrained_count == 1
    assert [(v.row, v.reach) for v in session.verdicts] == [
        (40, then.verdicts[0].reach),
        (None, then.verdicts[1].reach),
    ]
    assert [rule.kind for rule in session.rules] == ["always", "never"]
    assert muted_rows(session.mutes[0], now.recorded).tolist() == muted_rows(mute, then.recorded)[10:].tolist()
    assert session.mutes[0].title.endswith(f"at pair {mute.spans[0][0] - 10}")


def test_the_same_pairs_give_the_same_companion(tmp_path):
    earlier = imported(tmp_path / "a.jsonl", ROWS)
    earlier.reject(HURT, "Heal", instead="Wait")
    earlier.approve(RICH, "Build")
    carry_over(earlier, session := imported(tmp_path / "b.jsonl", ROWS))
    assert answers(session) == answers(earlier)
    with pytest.raises(MimicError, match="taught meanwhile"):
        carry_over(earlier, session)


def test_it_says_what_it_could_not_carry(tmp_path):
    earlier = imported(tmp_path / "a.jsonl", ROWS)
    earlier.add_rule("never", "Heal", "zone = east")
    earlier.add_rule("never", "Heal", "gold > 100")
    earlier.approve(RICH, "Build", reach="gold > 100")
    earlier.mute(rows=[next(row for row, (_, action) in enumerate(ROWS) if action == "Build")])
    earlier.save_bookmark(bookmark_of("Here", earlier.timeline(), 5, current_version(earlier, "tree")))
    rows = [({k: v for k, v in state.items() if k != "zone"}, action) for state, action in ROWS if action != "Build"]
    carried = carry_over(earlier, session := imported(tmp_path / "b.jsonl", rows))
    assert (len(session.rules), session.verdicts, session.mutes) == (1, (), ())
    verdict, rule, mute, bookmark = carried.left_behind
    assert verdict == "the verdict “approve Build”, as this log has no “Build”"
    assert rule == "the rule “never Heal when zone is east”, as this log has no “zone”"
    assert mute.startswith("the mute of Build at pair") and bookmark == "1 bookmark"


def test_a_continuous_action_keeps_its_ranges(tmp_path):
    def steering(path, rows):
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([("gold", "health", "action"), *rows])
        (session := Session()).import_log(path, ranges=5)
        return session

    rows = [(state["gold"], state["health"], state["health"] / 50 - 1 + state["gold"] / 997) for state, _ in ROWS]
    earlier, session = steering(tmp_path / "a.csv", rows), steering(tmp_path / "b.csv", [r for r in rows if r[2] < 0.8])
    actions = earlier.companion.recorded.actions
    assert set(session.companion.recorded.actions) != set(actions)
    earlier.approve({"gold": 40, "health": 50}, wanted := earlier.classify({"gold": 40, "health": 5}))
    assert not carry_over(earlier, session).left_behind
    assert set(session.companion.recorded.actions) <= set(actions)
    assert session.classify({"gold": 40, "health": 50}) == wanted


def test_a_mute_stays_its_characters(tmp_path):
    earlier, session = Session(), Session()
    for each, lines in ((earlier, party()), (session, party()[2:])):
        (log := tmp_path / "party.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        each.import_log(log)
    earlier.apply(Mute(DRAFT, "the dance", ((80, 100),), character="healer"))
    carry_over(earlier, session)
    assert [(each.character, each.spans) for each in session.mutes] == [("healer", ((78, 98),))]
    assert [session.classify({"health": 500}, character=name) for name in ("healer", "fighter")] == ["Follow", "Dance"]


def test_only_the_other_pairs_that_the_new_session_lacks_are_said_to_be_left(tmp_path):
    earlier, session = imported(tmp_path / "a.jsonl", ROWS), imported(tmp_path / "a.jsonl", ROWS[5:])
    for each, size in ((earlier, 50), (session, 47)):
        each.import_log(write_log(tmp_path / "b.jsonl", play(size, 1)))
    earlier.add_rule("never", "Heal")
    assert carry_over(earlier, session).left_behind == ["3 pairs from other logs or live play"]
