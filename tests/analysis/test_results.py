"""Results in play: whose they are, how they are grouped and compared, and what the companion was never shown."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from mimica import Session
from mimica.analysis.results import InPlay
from mimica.analysis.results.findings import NOT_PROOF, TAKEOVERS_FLATTER, before_and_after, findings
from mimica.analysis.results.statistics import difference, interval_of
from mimica.analysis.unfamiliar import ShownStates
from mimica.analysis.versions import compared_at
from mimica.data.events import DRAFT, ModelUpdated
from mimica.data.play_events import DecisionRecord, Outcome, Participant
from mimica.export.report import write_report
from tests.live import Wire, eventually, run, serving
from tests.made import HURT, RICH, awkward_rows, awkward_states, play, session_of, states_of, write_log

HEALTHY = [(state, action) for state, action in play() if state["health"] >= 40]
FAMILIAR = [state for state, _ in HEALTHY]


def in_play(session, learner="tree"):
    return InPlay.of(session.history, session.acting(), session.timeline(), learner)


def plays(session, *outcomes, states=FAMILIAR[:2], learner="tree", shown=0, character=""):
    """As a host records the companion's episodes. The player sends `shown` pairs in each, which are learned."""
    history = session.history
    for outcome in outcomes:
        began, version = history.recording.whole.count, history.change_log.version
        for state in states:
            decided = DecisionRecord(len(history.decisions) + 1, began, version, learner, state, "Wait", ())
            history.apply([replace(decided, character=character)])
        for state, action in HEALTHY[:shown]:
            session.add_pair(state, action)
        played = (Participant(None, True, began, len(states)),)
        history.apply([Outcome(outcome, history.recording.whole.count, played, len(history.decisions))])
        history.apply([ModelUpdated(history.recording.extent)] * bool(shown))
    return session


def versions(session):
    return [(each.title, each.outcomes.tolist()) for each in in_play(session).results.versions]


def pair(agent=None, **fields):
    return {"state": RICH, "action": "Build", "agent": agent, **fields}


def ask(agent=None, **fields):
    return {"type": "ask", "id": 1, "state": HURT, "agent": agent, **fields}


def end(outcome, agent=None, **fields):
    return {"type": "episode", "outcome": outcome, "agent": agent, **fields}


def test_a_socket_a_followed_log_and_a_file_say_alike_whose_each_result_is(tmp_path):
    lines = [
        *(pair(), pair(), end(1), end(99)),
        *(pair("ann"), pair("bob"), end("2.5")),
        *(pair("ann"), pair("bot", role="companion"), end(3, "bot"), pair("ann"), end(4, "ann")),
        *(ask("bot"), pair("bot"), ask("bot"), end(5, "bot")),
        *(ask("bot"), pair("ann"), end(6)),
        *(ask("bot"), ask("cat"), end(7)),
        *(ask("bot"), end(99, discard=True), pair(), end(99, discard=True)),
        *(pair(), end("won"), pair(), end(True), pair(), end("inf"), pair(), end(None)),
        *(pair(muted=True), end(99)),
        *(pair("bot"), {"type": "hello", "client": "next"}, pair("dog"), end(8, "dog")),
    ]
    log, paths = tmp_path / "play.jsonl", [tmp_path / f"{way}.mimic" for way in ("live", "followed", "imported")]
    with Session.open(paths[2], create=True) as session:
        for length in (3, 10, len(lines)):
            log.write_text("\n".join(map(json.dumps, lines[:length])) + "\n" * (length > 3))
            session.import_log(log)
    with serving(paths[1], "--follow", log), serving(paths[0]) as host, Wire(host.port) as wire:
        assert wire.errors(*lines) == []
        eventually(lambda: 8 in [each.value for each in Session.open(paths[1]).history.outcomes])
    for path in paths:
        results = in_play(Session.open(path)).results
        assert results.player.outcomes.tolist() == [1, 2.5, 4, 8], path.stem
        assert [len(each.rows) for each in results.player.episodes] == [2, 2, 1 if path is paths[2] else 2, 1]
        assert results.mixed.outcomes.tolist() == [5, 6]
        assert [outcome for each in results.versions for outcome in each.outcomes] == [3, 7]
        assert findings(results)[-1].words.endswith(TAKEOVERS_FLATTER)


def test_an_episode_keeps_its_own_asks_though_they_are_answered_after_its_end(tmp_path):
    session_of(HEALTHY[:40]).save_copy(path := tmp_path / "slow.mimic")
    with serving(path) as host, Wire(host.port) as wire:
        assert wire.errors(*(line for n in (3, 1, 2) for line in (*[ask(learner="mlp")] * n, end(n)))) == []
    session = Session.open(path)
    (version,) = in_play(session).results.versions
    assert [(each.rows - 40).tolist() for each in version.episodes] == [[0, 1, 2], [3], [4, 5]]
    assert version.detail == "Network, 40 pairs"
    assert in_play(session).caveat.endswith(NOT_PROOF) and not in_play(session, "mlp").caveat


def test_each_teaching_is_a_version_and_an_undo_goes_back_to_the_old_one():
    session = plays(session_of(HEALTHY[:100]), 1, 2)
    session.add_rule("never", "Build", "gold < 20")
    plays(session, 3)
    session.choose_columns(names={"gold": "coins"})
    session.add_rule("pause", "Wait")
    plays(plays(session, 4), 5, learner="knn")
    session.configure(depth=3)
    plays(session, 6)
    for _ in range(4):
        session.undo()
    assert versions(plays(session, 7)) == [
        ("Version 2: 1 rule", [3, 4]),
        ("Version 3: Nearest neighbours", [5]),
        ("Version 4: Decision tree and other settings", [6]),
        ("Version 1", [1, 2, 7]),
    ]
    results = in_play(session).results
    assert results.current is results.latest and results.before.name == "Version 2"


def test_pairs_that_come_all_the_time_make_a_version_only_as_they_grow_by_half():
    session = plays(session_of(HEALTHY[:100]), *range(14), shown=10)
    found = in_play(session).results
    assert [each.detail for each in found.versions] == [
        f"Decision tree, {pairs} pairs" for pairs in ("100 to 140", "150 to 220", "230")
    ]
    assert found.current is found.latest
    session_of(HEALTHY[:5], session)
    assert in_play(session).results.current is None


def test_a_version_keeps_the_log_that_it_played_with_when_that_is_removed_or_put_back(tmp_path):
    def now():
        return in_play(session).results.current and in_play(session).results.current.outcomes.tolist()

    session = Session()
    for name, rows, outcome in (("a", HEALTHY[:30], 1), ("b", HEALTHY[30:60], 2)):
        session.import_log(write_log(tmp_path / f"{name}.jsonl", rows))
        plays(session, outcome)
    session.remove_log("b.jsonl")
    assert now() == [1] and in_play(session).results.latest.detail == "Decision tree, 60 pairs"
    plays(session, 3).undo()
    assert now() == [2] and versions(session)[1] == ("Version 2: 30 more pairs", [2])
    session.remove_log("a.jsonl")
    assert now() is None
    assert versions(plays(session, 4))[-1][1] == now() == [4]


def test_removing_a_log_changes_the_version_of_its_own_character_alone(tmp_path):
    session = Session()
    for place, name in enumerate(("archer", "knight")):
        session.import_log(write_log(tmp_path / f"{name}.jsonl", HEALTHY[place:30]), character=name)
    plays(plays(session, 1, character="archer"), 2, character="knight").remove_log("archer.jsonl")
    for session.character, is_current, pairs in (("archer", False, 30), ("knight", True, 29)):
        results = in_play(session).results
        assert (results.current is results.latest, results.latest.detail) == (
            is_current,
            f"Decision tree, {pairs} pairs",
        )


def test_an_episode_counts_for_the_character_that_its_agent_played_it_as():
    session = session_of(HEALTHY[:30])
    for outcome, character in enumerate(("knight", "archer", "knight", "")):
        plays(session, outcome, character=character)
    for session.character, outcomes in (("knight", [0, 2]), ("archer", [1]), ("", [3])):
        assert versions(session) == [("Version 1", outcomes)]


def test_a_verdict_that_is_edited_to_ask_for_another_action_makes_a_version():
    session = session_of(HEALTHY[:30])
    verdict = session.reject(HURT, "Wait", instead="Build")
    plays(session, 1).apply(replace(verdict, id=DRAFT, replaces=verdict.id, instead="Heal"))
    assert versions(plays(session, 2)) == [("Version 1", [1]), ("Version 2: other verdicts", [2])]


def test_a_few_pairs_between_two_tries_make_a_version():
    session = plays(session_of(HEALTHY[:100]), 1, 2, 3)
    session.add_pair(HURT, "Heal")
    session.history.apply([ModelUpdated(session.history.recording.extent)])
    assert "has not played" in in_play(session).findings[-1].words
    assert versions(plays(session, 4, 5, 6)) == [("Version 1", [1, 2, 3]), ("Version 2: 1 more pair", [4, 5, 6])]


def test_intervals_are_the_textbooks():
    after, before = np.array([3.0, 9, 4, 12, 8]), np.array([1.0, 2, 0, 4])
    assert interval_of(after) == pytest.approx(tuple(stats.ttest_1samp(after, 0).confidence_interval()))
    welch = stats.ttest_ind(after, before, equal_var=False).confidence_interval()
    assert difference(after, before).interval == pytest.approx(tuple(welch))
    wilson = stats.binomtest(4, 5).proportion_ci(method="wilson")
    assert interval_of(np.array([1.0, 1, 0, 1, 1])) == pytest.approx(tuple(wilson))
    assert interval_of(np.array([7.0])) is interval_of(np.full(9, 0.1)) is None


@pytest.mark.parametrize(
    ("before", "after", "words", "tone"),
    [
        ([1, 2, 3, 2, 2], [11, 12, 13, 12, 12], "10 better than Version 1 (2), which is unlikely to be luck", "good"),
        ([9] * 5, [2] * 5, "7 worse than Version 1 (9), which is unlikely to be luck", "warn"),
        ([1, 20, 3, 16], [2, 22, 6, 18], "2 more than Version 1 (10), which could be luck", "text"),
        ([-200, 190, 0], [300, -100, 50], "87 more than Version 1 (−3), which", "text"),
        ([1, 2], [101, 102], "which could be luck", "text"),
        ([1] * 6 + [0] * 4, [1] * 10, "which could be luck", "text"),
        ([9] * 80 + [2] * 20, [9] * 2, "which could be luck", "text"),
        ([1, 2] * 50, [9] * 2, "which is unlikely to be luck", "good"),
        ([1, 2, 3], [50], "with only one episode", "text"),
    ],
)
def test_a_difference_is_believed_only_beyond_luck(before, after, words, tone):
    session = plays(session_of(HEALTHY[:30]), *before)
    session.add_rule("never", "Wait")
    found = in_play(plays(session, *after))
    assert words in found.findings[1].words and found.findings[1].tone == tone
    sides = (compared_at(session, when, "tree") for when in ("untaught", "now"))
    lead = before_and_after(found.results, *sides)
    assert lead.tone == tone and "“Now”, as Version 2" in lead.words and "“Before teaching”, as Version 1" in lead.words


def test_it_says_what_it_has_never_seen_until_that_is_shown():
    hurt = [state | {"health": 10.0 + place} for place, state in enumerate(FAMILIAR[:5])]
    blip, cave = FAMILIAR[0] | {"zone": "cave"}, hurt[0] | {"zone": "cave"}
    session = plays(session_of(HEALTHY), 9, states=FAMILIAR[:5])
    plays(session, 2, states=[blip, *FAMILIAR[:6], *hurt, *FAMILIAR[:2], cave])
    found, least = in_play(session), min(state["health"] for state in FAMILIAR)
    assert [each.words for each in found.unfamiliar_findings] == [
        "35% of its latest play is unlike anything that it has been shown.",
        f"It has never seen health under {least:g} (30% of its play).",
        "It has never seen zone being cave (10% of its play).",
    ]
    assert found.worst_at == (len(HEALTHY) + 12, f"health under {least:g}")
    session_of([(state, "Heal") for state in hurt], session, ignore=["zone"])
    assert in_play(session).unfamiliar.share == 0 and in_play(session).worst_at == found.worst_at


def test_values_that_were_shown_but_never_together_are_unfamiliar():
    rng = np.random.default_rng(0)

    def along_the_diagonal(n):
        return [{"x": x, "y": x + rng.normal(0, 0.02)} for x in rng.uniform(0, 1, n).tolist()]

    shown = ShownStates(session_of([(s, "AB"[s["x"] > 0.5]) for s in along_the_diagonal(300)]).companion)
    assert shown.judge(states_of(along_the_diagonal(200))).is_unfamiliar.mean() < 0.08
    judged = shown.judge(states_of([{"x": 0.1, "y": 0.9}, {"x": 0.5}]))
    assert judged.is_unfamiliar.all() and judged.never_seen(1) == "y missing"
    assert set(judged.never_seen(0).split(" with ")) == {"x at 0.1", "y at 0.9"}
    all_alike = [(dict.fromkeys("abcd", n % 2 == 0) | {"a": n % 4 < 2, "b": n % 4 < 2}, "AB"[n % 2]) for n in range(40)]
    mixed = {"a": True, "b": False, "c": True, "d": False}
    judged = ShownStates(session_of(all_alike).companion).judge(states_of([mixed]))
    assert judged.never_seen(0).endswith(" in otherwise similar play")


@settings(max_examples=25, deadline=None)
@given(awkward_rows | st.just([]), awkward_states)
def test_awkward_play_has_results_and_what_was_shown_is_familiar(rows, states):
    session = plays(session_of(rows), 0, 1e99, states=states)
    found = in_play(session)
    assert found.worst_words and found.unfamiliar_findings and found.as_json(session.timeline())
    assert not ShownStates(session.companion).judge(session.companion.recorded).is_unfamiliar.any()


def test_evaluate_and_the_report_lead_with_play_or_say_that_there_is_none(tmp_path):
    def report(session):
        write_report(session, session.acting(), "tree", "play", page := tmp_path / "report.html")
        return page.read_text(encoding="utf-8")

    log = write_log(tmp_path / "play.jsonl", HEALTHY)
    assert NOT_PROOF in run("evaluate", log, "--learner", "tree").stdout.splitlines()[0]
    session = session_of(HEALTHY)
    assert NOT_PROOF in report(session)
    plays(session, 10, 30, states=[HURT]).save_copy(path := tmp_path / "played.mimic")
    page = report(session)
    assert NOT_PROOF not in page and page.index("average score in play") < page.index("of the time it does as")
    assert run("evaluate", path, "--learner", "tree").stdout.startswith("In play, Version 1 scored 20 on average")
    found = json.loads(run("evaluate", path, "--learner", "tree", "--json").stdout)["in_play"]
    assert [(each["mean"], each["outcomes"], each["current"]) for each in found["versions"]] == [(20, [10, 30], True)]
    assert (found["worst"]["decision"], found["unfamiliar"]["share"], found["player"]) == (1, 1, None)
