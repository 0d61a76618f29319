"""Remake sample_sessions: scripted players teach in both games, through a real host.

Name `tower-defence` or `shooter` to remake only that one's.
"""

import itertools
import shutil
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from mimic_gui.games.pictures import image_of, jpeg_of
from mimica.analysis.origins import origin
from mimica.analysis.review import review
from mimica.analysis.versions import current_version
from mimica.client import Client
from mimica.games.hosting import hosted_client
from mimica.games.shooter import match as shooting
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.policies import ScriptedPlayer, mimic_policy
from mimica.games.tower_defence.match import HELLO, Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import HURT, STYLES, PlayerScript
from mimica.learners import DEFAULT_LEARNER
from mimica.presentation.tour import bookmark_of
from mimica.samples import RECORDINGS, sample_log, sample_session, shooter_sample
from mimica.session import Session

SEED, SECONDS = 2016, 300
HEAL, REPAIR = Action.HEAL.value, Action.REPAIR.value
CAPTIONS = (
    "The habit: when enemies come near the base, the companion runs off to heal, at full health",
    "The cause: the scripted player it learned from panics in just the same way",
    "The fix: two corrections have it repair instead, and a rule lets it heal when it is hurt",
    "The result: the same waves, against the companions before and after the fix",
)


def next_to_review(session: Session) -> int:
    timeline = session.timeline()
    return next(item.row for item in review(session.acting(), timeline, DEFAULT_LEARNER) if item.action == HEAL)


def add_tour(path: Path) -> None:
    """The fix is undone again, so that the sample opens with its habit still there to find."""
    with Session.open(path) as session:
        timeline, companion = session.timeline(), session.acting()
        habit, before = next_to_review(session), current_version(session, DEFAULT_LEARNER)
        causes = timeline.pair_rows[
            origin(timeline.decide(companion, DEFAULT_LEARNER, habit), companion).first_rows
        ].tolist()
        cause = min(row for row in causes if timeline.state(row)["own health"] == timeline.state(habit)["own health"])
        for _ in range(2):
            decided = timeline.decided(row := next_to_review(session))
            session.reject(timeline.state(row), HEAL, instead=REPAIR, decision=decided.number if decided else None)
        session.add_rule("always", HEAL, f"own health < {HURT}")
        fixed = current_version(session, DEFAULT_LEARNER)
        for _ in range(3):
            session.undo(final=True)
        session.save_bookmark(bookmark_of(CAPTIONS[0], timeline, habit, None))
        session.save_bookmark(bookmark_of(CAPTIONS[1], timeline, cause, before))
        session.save_bookmark(bookmark_of(CAPTIONS[2], timeline, habit, fixed))
        session.save_bookmark(bookmark_of(CAPTIONS[3], timeline, habit, fixed, before=replace(fixed, untaught=True)))


def play(mimic: Client, style: str, companions: int, scene_every: int) -> None:
    match = Match(mimic, SEED, PlayerScript(STYLES[style], SEED))
    match.most_companions, match.scene_every = companions, scene_every
    while not match.world.is_over and match.world.time < SECONDS:
        match.step()


def record_shooter() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with hosted_client(path := Path(folder, "sample.mimic"), shooting.HELLO) as mimic, Arena(SEED, 320) as arena:
            match, timeline = shooting.Match(mimic, arena, SEED, ScriptedPlayer(SEED)), itertools.count()

            def send_picture() -> None:
                # Pictures are most of the file, so the teacher gets one for every other pair.
                if callable(match.pilot) or next(timeline) % 2 == 0 or not match.encounters[-1]:
                    mimic.scene(match.t, image=jpeg_of(image_of(arena.picture), 176, 30))

            match.on_moment = send_picture
            for pilot, until in ((match.pilot, 180), (mimic_policy(mimic), 215)):
                match.hand_to(pilot)
                while match.t < until:
                    match.step(2)
        shutil.copyfile(path, shooter_sample())


def record_tower_defence() -> None:
    for style in RECORDINGS:
        with tempfile.TemporaryDirectory() as folder:
            with hosted_client(Path(folder, "sample.mimic"), HELLO) as client:
                play(client, style, companions=2, scene_every=5)
            if STYLES[style].panics:
                add_tour(Path(folder, "sample.mimic"))
            shutil.copyfile(Path(folder, "sample.mimic"), sample_session(style))
    sample_log().unlink(missing_ok=True)
    with Client(record_to=sample_log(), **HELLO) as client:  # type: ignore[arg-type]
        play(client, "upgrades", companions=0, scene_every=10)


if __name__ == "__main__":
    recorders = {"tower-defence": record_tower_defence, "shooter": record_shooter}
    for game in sys.argv[1:] or recorders:
        recorders[game]()
