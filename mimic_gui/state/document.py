"""What is open: a session, or a log that gets a session at its first change."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.merges import likely_merges
from mimica.analysis.timeline import Timeline, TimelineBuilder
from mimica.analysis.versions import config_of, current_version, held_out_at, latest_changes
from mimica.companion import Companion
from mimica.data.bookmarks import Bookmark, CompanionVersion
from mimica.data.characters import SHARED
from mimica.data.events import Change
from mimica.data.play_events import RefusedLine
from mimica.data.wording import change_words
from mimica.learners import ALWAYS_TRAINED, DEFAULT_LEARNER
from mimica.pictures.index import PictureIndex
from mimica.readers.merge_choices import LikelyMerge
from mimica.readers.non_inputs import Suspect
from mimica.session import Session, locations
from mimica.session.history import History
from mimica.session.host_client import HostAddress
from mimica.session.importing.split_logs import AND
from mimica.session.summary import Summary, suspects_in
from mimica.util.errors import Cancelled, MimicError, Progress, silent

QUICK_TO_TRAIN = 100_000
"""In values. Of a recording this small, a change is shown with its held-out companions, so that nothing flickers."""


@dataclass(frozen=True)
class Snapshot:
    """A document between two changes. It is made off the GUI thread and never altered.

    Its companions are those of the action's first output, from which `for_part` gives the others.
    """

    source: Path
    saved_at: Path | None
    companion: Companion
    """It is kept for as long as it would act the same, so its own list of pairs may be out of date."""
    latest: Companion
    """One that acts the same, with all the pairs."""
    held_out: HeldOutCompanions
    """The companions that answer the recorded pairs. They may still have to be trained."""
    model: int | None
    """The number by which live decisions name that companion, if any could."""
    timelines: dict[str, Timeline]
    """By the name of the output. They have the same recorded rows."""
    history: History
    host: HostAddress | None
    refused: list[RefusedLine]
    lines_lost: int
    """How many lines hosts have refused. `refused` lists the first of them, and those kept with a warning."""
    summary: Summary
    undo: str | None
    redo: str | None
    learner: str
    """It is trained, as are any that a game has named."""
    tour: list[Bookmark]
    point: CompanionVersion
    changes: dict[int, str]
    """The latest that are in force, in words."""
    game: str | None
    """What the game that last played into it called itself."""
    pictures: PictureIndex

    @property
    def title(self) -> str:
        """The source's name, with its table if it has several, or with the file that it was joined to."""
        name, log = self.source.name, next((each.name for each in self.history.imports), "")
        return log if log.startswith(f"{name} (") or name in log.split(AND) else name

    @property
    def character(self) -> str:
        """Whose companion, pairs and decisions it has. `summary` lists them all."""
        return self.companion.config.character or SHARED

    @property
    def timeline(self) -> Timeline:
        return next(iter(self.timelines.values()))


class Document:
    """A session and its latest snapshot. Only the document's thread may use it."""

    def __init__(self, source: Path, session: Session) -> None:
        self.source, self.session, self.learner = source, session, DEFAULT_LEARNER
        self.character: str | None = None
        """The one to show. None until there is one that the designer picked, or that is not `SHARED`."""
        self.notes: list[str] = []
        """What the designer should know of how the log and its session were matched."""
        self._timeline_builder, self._last_change_failed = TimelineBuilder(), False
        self._everyones_builder = TimelineBuilder()
        self._shown: Snapshot | None = None
        self._suspected: tuple[object, list[Suspect]] = None, []
        self._likely: tuple[object, int, int, list[LikelyMerge]] = None, 0, 0, []
        """What the likely merges were found from, the rows at the first and the latest look, and what was found."""
        self._shown_from: History | None = None
        self._steps_shown: tuple[list[int], list[int]] = [], []

    def snapshot(self, progress: Progress, learner: str | None = None) -> Snapshot:
        """Train what is needed and take a snapshot. A `learner` acts from now on, unless its training is cancelled."""
        session, shown, history, learner = self.session, self._shown, self.session.history, learner or self.learner
        session.character = self._character_to_show()
        latest, change_log = session.acting(), history.change_log
        companion = shown.companion if shown and shown.companion.config == latest.config else latest
        in_use = (learner, *self._timeline_builder.learners(history, session.character))
        companion.train(progress, in_use)
        self.learner, session.in_use = learner, in_use
        is_stored = companion.config == change_log.config().for_character(session.character)
        timelines = {
            name: self._timeline_builder.build(
                latest.for_part(name), history, companion.for_part(name).derived(learner)
            )
            for name in companion.layout.output_names
        }
        for timeline in timelines.values():
            timeline.warm_up()
        pictures = PictureIndex(next(iter(timelines.values())), latest, history, [self.source], self._everyones_builder)
        pictures.warm_up()
        held_out = self._held_out(companion, learner, progress)

        def words(stack: Sequence[int]) -> str | None:
            return change_words(history.change_log.changes[stack[-1]], companion.label) if stack else None

        self._shown = Snapshot(
            source=self.source,
            saved_at=session.path,
            companion=companion,
            latest=latest,
            held_out=held_out,
            model=change_log.version if is_stored else None,
            timelines=timelines,
            history=history,
            host=session.host,
            refused=list(history.refused),
            lines_lost=history.refused_count,
            summary=Summary.of(latest, history, self._suspects(latest), self._likely_merges(latest, timelines)),
            undo=words(change_log.undoable),
            redo=words(change_log.redoable),
            learner=learner,
            tour=history.tour,
            point=current_version(session, learner),
            changes=latest_changes(session),
            game=history.recording.game,
            pictures=pictures,
        )
        self._shown_from, self._steps_shown = history, self._steps()
        return self._shown

    def _character_to_show(self) -> str:
        """The one that was shown or picked, or else whoever decided last, or else the first."""
        known, decided = self.session.history.characters(), self.session.history.decisions.latest_by_character
        if self.character is None or self.character not in known:
            latest = max(decided, key=decided.__getitem__, default=next(iter(known), None))
            self.character = latest or self.session.history.change_log.config().mapping.default_character or None
        return self.character or SHARED

    def _held_out(self, companion: Companion, learner: str, progress: Progress) -> HeldOutCompanions:
        if not self._shown or self._shown.character != companion.config.character:
            return HeldOutCompanions(companion)
        held_out, is_live = self._shown.held_out, self.session.host is not None
        if held_out.companion is not companion or (held_out.cut_from is not companion and not is_live):
            held_out = held_out.updated_to(companion) if is_live else HeldOutCompanions(companion)
        if held_out.size * len(companion.layout.output_names) <= QUICK_TO_TRAIN and learner in ALWAYS_TRAINED:
            for block, output in itertools.product(held_out.every_block, companion.layout.output_names):
                if not held_out.is_ready(block, learner, output):
                    held_out.train(block, learner, progress, output)
        return held_out

    def snapshot_after_change(self, progress: Progress) -> Snapshot:
        """Take a snapshot without fail: cancelling a slow learner's training goes back to the default learner."""
        if self.learner in ALWAYS_TRAINED:
            return self.snapshot(silent)
        try:
            return self.snapshot(progress)
        except Cancelled:
            return self.snapshot(silent, DEFAULT_LEARNER)

    def _suspects(self, companion: Companion) -> list[Suspect]:
        history = self.session.history
        # A live game's pairs are looked into again each time that they have doubled.
        growth = len(history.imports), history.removed, companion.config.trained.pairs.bit_length()
        basis = growth, companion.config.character, companion.config.mapping, companion.settings.ignore
        if basis != self._suspected[0]:
            self._suspected = basis, suspects_in(companion, history)
        return self._suspected[1]

    def _likely_merges(self, companion: Companion, timelines: dict[str, Timeline]) -> list[LikelyMerge]:
        timeline, history = next(iter(timelines.values())), self.session.history
        names = (
            tuple(timeline.played.by_name),
            companion.layout.parts,
            companion.layout.is_plain and timeline.played.actions,
        )
        basis = names, companion.config.mapping, companion.settings.ignore, history.removed, len(history.imports)
        earlier, first, last, _ = self._likely
        # After a new name comes, live play is looked into again each time that the rows since then have doubled.
        if basis != earlier or len(timeline) - first > 2 * (last - first):
            first = len(timeline) if basis != earlier else first
            self._likely = basis, first, len(timeline), likely_merges(companion, history, timeline)
        return self._likely[3]

    def _steps(self) -> tuple[list[int], list[int]]:
        change_log = self.session.history.change_log
        return change_log.undoable[-1:], change_log.redoable[-1:]

    def poll(self, progress: Progress) -> Snapshot | None:
        """A new snapshot if a host or a command has stored something, or a host has come or gone."""
        self.session.catch_up()
        same = self._shown and self._shown.host == self.session.host and self._shown_from is self.session.history
        return None if same else self.snapshot(progress)

    def rebuild(
        self, model: int | CompanionVersion, learner: str, known: Iterable[Companion], progress: Progress
    ) -> Companion:
        """The companion that made some decisions, or was bookmarked. One with the same basis saves the training."""
        config = (
            config_of(self.session, model) if isinstance(model, CompanionVersion) else self.session.config_at(model)
        )
        whole = (companion for companion in known if companion.held_out_block is None)
        alike = next((companion for companion in whole if companion.config.model_key == config.model_key), None)
        companion = alike.with_config(config) if alike else self.session.companion_with_config(config)
        companion = held_out_at(companion, model) if isinstance(model, CompanionVersion) else companion
        companion.train(lambda _, done: progress("Rebuilding the model that acted", done), [learner])
        return companion

    def ensure_file(self) -> Path:
        """The session's file, made now if this is a log that has had no verdict."""
        self.change(lambda session: session.store())
        assert self.session.path
        return self.session.path

    def change(self, make: Callable[[Session], Change | None]) -> Change | None:
        try:
            if self.session.path is None:
                locations.make_sessions_folder()
            self.session.store_default_ignores()
            change = make(self.session)
        except (MimicError, Cancelled):
            self._last_change_failed = True
            raise
        finally:
            # Between changes the file is free, for a command or a host to take.
            self.session.close()
        self._last_change_failed = False
        return change

    def step(self, back: bool, was_queued: bool, progress: Progress) -> Change:
        """Undo or redo the change that the designer meant, and never another in its place."""
        if was_queued and self._last_change_failed:
            raise Cancelled
        with contextlib.closing(self.session) as session:
            session.claim()
            if self._steps() != self._steps_shown:
                raise MimicError("Another Mimic has changed this session. Look over the verdicts, then try again.")
            return session.undo(progress) if back else session.redo(progress)
