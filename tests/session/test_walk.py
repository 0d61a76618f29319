"""A seeded random walk over `Session`, for the faults that show only where two features meet."""

import contextlib
import json
import random
from functools import partial

import pytest
from msgspec.structs import replace

from mimica import MimicError, Session
from mimica.analysis.evaluation.holdout import holdouts_of
from mimica.analysis.preview import Previewer, PreviewResult
from mimica.export import export
from mimica.session import drafts
from mimica.session.sources import sources_of
from tests.sizes import size

CHARACTERS = "healer", "fighter", ""
LEARNERS = "tree", "knn", "bayes"
STATES = [
    {"health": 14, "gap": 2.5, "zone": "cave", "rage": 7, "mana": 3},
    {"hp": 81, "gap": 5.5, "zone": "town", "light": 1},
]
LOGS = {
    "monday": (36, ["healer", "fighter"], "health", "Sword", {}),
    "tuesday": (24, ["fighter", "healer", "fighter"], "hp", "Swrod", {}),
    "anyones": (18, [None], "health", "Sword", {"light": 1}),
    "scouts": (14, ["scout"], "health", "Sling", {}),
}
COLUMNS = [
    {"names": {"hp": "health"}},
    {"names": {"health": "hp"}},
    {"names": {"hp": "hp"}},
    {"names": {"health": "life"}},
    {"names": {"gap": "range"}},
    {"names": {"gap": "gap"}},
    {"merge_actions": {"Swrod": "Sword"}},
    {"merge_actions": {"Swrod": "Swrod"}},
    {"merge_actions": {"Sword": "Swrod"}},
    {"merge_actions": {"Bow": "Staff"}},
    {"merge_actions": {"Sword": "Blade"}},
    {"action_names": {"Rest": "Nap"}},
    {"action_names": {"Rest": "Sleep"}},
    {"ignore": ["zone"]},
    {"ignore": ["light"]},
    {"use": ["zone"]},
    {"kinds": {"rage": "category"}},
    {"default_character": "healer"},
    {"default_character": ""},
]
SETTINGS = [
    *({"k": k} for k in (1, 5)),
    *({"depth": depth} for depth in (2, 16)),
    *({"frozen": frozen} for frozen in (True, False, False)),
    *({"derive": derive} for derive in ([], ["previous action"], ["health minus gap"])),
    {"reaction": 1},
    {"equalise": 0.5},
    {"idle": "Rest"},
]
PARTS = [{"weapon": "Bow"}, {"weapon": "Sword"}, {"weapon": "Swrod"}, {"fire": True}, {"fire": False}, {"steer": 0.4}]
WHOLE = [{"weapon": "Staff", "fire": True, "steer": -0.3}, {"weapon": "Swrod", "fire": False, "steer": 0.0}, "Rest"]
CONDITIONS = "health < 40", "hp > 50", "gap > 4", "zone is cave", "rage > 3 and gap < 6", "light > 0"


def line(rng, has_parts, character, health_name, sword, extra):
    health, gap = rng.randrange(100), round(rng.uniform(0, 10), 1)
    own = {"healer": {"mana": rng.randrange(9)}, "fighter": {"rage": rng.randrange(9)}}.get(character, {})
    weapon = "Bow" if gap > 6 else "Staff" if character == "healer" else sword
    action = {"weapon": weapon, "fire": health > 45, "steer": round((gap - 5) / 6 + rng.uniform(-0.05, 0.05), 3)}
    state = {health_name: health, "gap": gap, "zone": rng.choice(["cave", "town"])} | own | extra
    return {
        "state": state,
        "action": "Rest" if health < 12 else action if has_parts else weapon,
        "character": character,
    }


def or_refusal(ask):
    try:
        return ask()
    except MimicError as error:
        return str(error)


def answers(session, learner, character):
    return [session.explain(state, learner, character=character).as_json() for state in STATES]


def all_that_it_says(session, learner, character):
    def evaluation():
        holdouts, _ = holdouts_of(session.companion_for(character))
        return [each.evaluate(learner).played.answers.texts() for each in holdouts]

    return {
        "answers": answers(session, learner, character),
        "evaluation": or_refusal(evaluation),
        "sources": [each.as_json() for each in session.sources()],
        "teaching": session.history.change_log.config().teaching,
    }


def imported(session):
    return {each.name for each in session.history.imports}


def acts(session, character, learner):
    """What one character's companion does at each of its recorded moments, asked one at a time."""
    with playing(session, character):
        companion = session.acting()
        asked = [(each, session.timeline(learner, each.output.name)) for each in companion.outputs]
    return [
        [timeline.decide(each, learner, row).answer for each, timeline in asked] for row in range(companion.pair_count)
    ]


@contextlib.contextmanager
def playing(session, character):
    session.character = character
    try:
        yield
    finally:
        session.character = ""


class Walk:
    """One designer's session, a window that follows its file, and a teammate who works on the same logs."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.learner = random.Random(seed), folder, LEARNERS[seed % len(LEARNERS)]
        self.lines = {}
        self.has_parts = seed % 2 == 0
        """With parts, an action has a choice, a button and an axis. Else it is a name."""
        self.line = partial(line, self.rng, self.has_parts)
        for name, (length, characters, *spelling) in LOGS.items():
            self.lines[name] = [self.line(characters[n % len(characters)], *spelling) for n in range(length)]
        self.session, self.mate = Session.open(folder / "mine.mimic", create=True), Session()
        for each in (self.session, self.mate):
            self.import_log(each, "monday")
            self.import_log(each)
        self.follower = Session.open(self.session.path)
        self.answers_after = {}
        """By the character and the changes in force, since the pairs last changed."""
        self.character = self.pick(CHARACTERS)
        # Each walk leaves out some kinds of step, so that the others meet more often.
        changes = [self.mute, self.remove_log, self.edit, self.remove, self.configure, self.train]
        others = [self.redo, self.import_log, self.add_pairs, self.reopen, self.try_a_log, self.look]
        others += [self.hand_over] * 2
        self.changes = [self.verdict, self.verdict, self.rule, self.columns, self.columns, *self.rng.sample(changes, 4)]
        self.others = [self.undo, self.undo, *self.rng.sample(others, 5), *[self.merge] * self.pick([0, 3])]

    def pick(self, options):
        if not (options := list(options)):
            raise MimicError("There is nothing to pick.")
        return self.rng.choice(options)

    def step(self):
        if self.rng.random() < 0.15:
            self.character = self.pick(CHARACTERS)
        if self.merge in self.others and self.rng.random() < 0.6:
            with contextlib.suppress(MimicError):
                self.pick([*self.changes, self.import_log])(self.mate)
        steps = self.session.history.change_log.version
        with contextlib.suppress(MimicError):
            self.pick(self.changes + self.others)(self.session)
        if steps != self.session.history.change_log.version or not self.answers_after:
            self.compare()

    def compare(self):
        session, asked = self.session, (self.learner, self.character)
        session.save_copy(copy := self.folder / "copy.mimic")
        with Session.open(copy) as fresh:
            expected = all_that_it_says(fresh, *asked)
        assert all_that_it_says(session, *asked) == expected
        self.follower.catch_up()
        assert answers(self.follower, *asked) == (now := expected["answers"])
        assert self.answers_after.setdefault((self.character, *session.history.change_log.undoable), now) == now

    def try_a_log(self, session):
        """A log that is added and removed leaves no trace."""
        name = self.pick(name for name in LOGS if f"{name}.jsonl" not in imported(session))
        session.train()
        before = answers(session, self.learner, self.character)
        self.import_log(session, name)
        with_it = answers(session, self.learner, self.character)
        assert name != "scouts" or [each["action"] for each in with_it] == [each["action"] for each in before]
        session.remove_log(f"{name}.jsonl")
        assert answers(session, self.learner, self.character) == before

    def hand_over(self, session):
        """With the same play and none of the teaching, merging the teaching gives the same companion."""
        session.save_teaching(file := self.folder / "mine.jsonl")
        own, other = session.detached(), session.detached()
        while other.history.change_log.undoable:
            other.undo()
        for key in own.history.removed.keys - other.history.removed.keys:
            other.remove_log(next(each.name for each in other.sources() if each.key == key))
        if other.history.removed.keys == own.history.removed.keys:
            notes = other.merge_teaching(file, "theirs")
            for each in (own, other):
                each.train()
            ours, theirs = (acts(each, self.character, self.learner) for each in (own, other))
            assert len(notes) > 1 or ours == theirs

    def look(self, session):
        """Whatever state it is in, it can be summed up, checked and shipped, or it says why not."""
        companion = session.companion_for(self.character)
        or_refusal(session.summary)
        or_refusal(lambda: session.check(self.learner))
        or_refusal(lambda: export(companion, self.folder / "shipped.json"))
        or_refusal(lambda: export(companion, self.folder / "pairs.csv"))

    def import_log(self, session, name=None):
        name = name or self.pick(LOGS)
        if self.rng.random() < 0.3:
            _, characters, *spelling = LOGS[name]
            self.lines[name] += [self.line(self.pick(characters), *spelling) for _ in range(3)]
        (log := self.folder / f"{name}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in self.lines[name]))
        self.answers_after = {}
        session.import_log(log)

    def add_pairs(self, session):
        self.answers_after = {}
        for _ in range(3):
            each = self.line(self.pick(CHARACTERS), self.pick(["hp", "health"]), "Swrod", {})
            session.add_pair(each["state"], each["action"], character=each["character"])

    def teach(self, session, character, draft):
        """Apply a draft, and see that it changes the answers that its preview said it would."""
        if session is self.mate or not character or not session.companion_for(character).pair_count:
            with playing(session, character):
                session.apply(draft)
            return
        before = acts(session, character, self.learner)
        other = self.learner, "healer" if character == "fighter" else "fighter"
        untouched = answers(session, *other)
        with playing(session, character):
            previewers = [
                Previewer(each, session.timeline(self.learner, each.output.name), self.learner)
                for each in session.acting().outputs
            ]
            previewed = PreviewResult.joined([each.effect(draft, find_lost=False) for each in previewers])
            session.apply(draft)
        after = acts(session, character, self.learner)
        assert previewed.rows.tolist() == [row for row, own in enumerate(after) if own != before[row]]
        if session.character_of(session.history.change_log.undoable[-1]):
            assert answers(session, *other) == untouched

    def to_teach(self, session):
        with playing(session, character := self.pick([*CHARACTERS, self.character])):
            return character, session.to_teach()

    def text(self, session, action):
        if not self.has_parts:
            return self.pick(["Bow", "Sword", "Swrod", "Staff", "Rest", "Nap"])
        return session.history.recording.shape.read(action)[1] if isinstance(action, dict) else action

    def verdict(self, session):
        character, companion = self.to_teach(session)
        row = self.pick(range(companion.pair_count))
        state = self.pick([*STATES, *[companion.recorded.state(row)] * 3])
        kind, action = self.pick(["approve", "reject", "reject"]), self.text(session, self.pick(PARTS + WHOLE))
        instead = None
        if kind == "reject" and self.rng.random() < 0.7:
            action, instead = companion.decide_whole(companion.parse_state(state), self.learner).action, action
        reach = self.pick(["proposed", "proposed", "state", "everywhere", self.pick(CONDITIONS)])
        where = dict.fromkeys(["row", "learner", "decision"])
        draft = drafts.verdict(companion, kind, state, action, instead, reach, where, lambda *_: None)
        self.teach(session, character, draft)

    def rule(self, session):
        character, companion = self.to_teach(session)
        kind, action = self.pick(["always", "never"]), self.text(session, self.pick([*PARTS, *WHOLE, "steer>0.3"]))
        when = self.pick([*CONDITIONS, "", "previous action is Rest"])
        self.teach(session, character, drafts.rule(companion, kind, action, when))

    def mute(self, session):
        character, companion = self.to_teach(session)
        logs, row = sources_of(session.history), self.pick(range(session.history.pair_count))
        what = self.pick([([row], None, None), ((), self.pick(logs).name, None), ((), None, "scout")])
        draft = drafts.mute(companion, logs, *what)
        self.teach(session, character, replace(draft, character=self.pick(["", character])))

    def edit(self, session):
        if session.rules and self.rng.random() < 0.5:
            with playing(session, self.pick(CHARACTERS)):
                session.edit_rule(self.pick(session.rules).id, **self.pick([{"on": False}, {"on": True}, {"place": 0}]))
        else:
            edit = self.pick([{"reach": "everywhere"}, {"reach": "proposed"}, {"reach": "gap > 2"}, {"note": "Why"}])
            session.edit(self.pick([*session.verdicts, *session.rules]).id, **edit)

    def remove(self, session):
        session.remove(self.pick([*session.verdicts, *session.rules, *session.mutes]).id)

    def remove_log(self, session):
        session.remove_log(self.pick(session.sources()).name)

    def columns(self, session):
        choices = self.pick(COLUMNS)
        if session is self.mate or "default_character" in choices:
            session.choose_columns(**choices)
            return
        characters = session.characters or [""]
        previewed = session.preview_columns(self.learner, **choices)
        before = [own for name in characters for own in acts(session, name, self.learner)]
        session.choose_columns(**choices)
        after = [own for name in characters for own in acts(session, name, self.learner)]
        merged = session.companion.config.mapping.merged_action
        renamed = [[each and merged(each) for each in own] for own in before]
        if previewed.asked == len(before):
            assert previewed.changed == sum(was != now for was, now in zip(renamed, after, strict=True))

    def configure(self, session):
        session.configure(**self.pick(SETTINGS))

    def train(self, session):
        session.train(self.pick([None, lambda *_: None]))

    def undo(self, session):
        session.undo()

    def redo(self, session):
        session.redo()

    def merge(self, session):
        session.save_teaching(own := self.folder / "mine.jsonl")
        self.mate.save_teaching(theirs := self.folder / "theirs.jsonl")
        self.adds_nothing(session, own, None)
        for merging, file in ((session, theirs), (self.mate, own))[: self.pick([1, 1, 2])]:
            before = merging.companion.config.mapping
            merging.merge_teaching(file, keep := self.pick(["mine", "theirs"]))
            after = merging.companion.config.mapping
            assert keep == "theirs" or set(before.merged_actions) <= set(after.merged_actions)
            self.adds_nothing(merging, file, keep)

    def adds_nothing(self, session, file, keep):
        notes = or_refusal(lambda: session.merge_teaching(file, keep))
        assert "nothing was added" in notes[0], notes

    def reopen(self, session):
        session.close()
        self.session = Session.open(session.path)


@pytest.mark.parametrize("seed", range(size(3, 60)))
def test_a_session_that_has_been_through_anything_agrees_with_its_file_its_past_and_its_previews(seed, tmp_path):
    walk = Walk(seed, tmp_path)
    for _ in range(size(20, 40)):
        walk.step()
    walk.session.close()
