"""What games left in a session beside their pairs: decisions, scenes, results and refused lines."""

import copy
from collections import Counter

from mimica.data.play_events import (
    ActionTaken,
    DecisionRecord,
    FollowPosition,
    Outcome,
    PlayEvent,
    RefusalCount,
    RefusedLine,
    Scene,
)
from mimica.data.removed import Removed
from mimica.data.spans import as_shown, covers
from mimica.session.decisions import Decisions
from mimica.session.scenes import Scenes


class PlayRecords:
    """Gathers those events, and gives what is left of them once some logs and live runs are removed."""

    def __init__(self) -> None:
        self.decisions, self.scenes = Decisions(), Scenes()
        self.actions_taken: dict[int, str] = {}
        self.outcomes: list[Outcome] = []
        self.followed: dict[str, FollowPosition] = {}
        self.refused: list[RefusedLine] = []
        self.unlisted: Counter[str] = Counter()
        self.refusals: list[tuple[str, RefusedLine | RefusalCount]] = []
        """Each with the key of its live run."""
        self.followed_in: dict[str, str] = {}
        """By path: the key of the live run that last followed it."""
        self._imports: list[tuple[int, int, int, int]] = []
        """Each import's first row and end, and how many decisions and scenes came before it."""
        self._first_scenes: dict[tuple[int, int], int] = {}
        """How many scenes came before each import and live run, by how many pairs and decisions did."""

    def copy(self) -> "PlayRecords":
        other = copy.copy(self)
        other.__dict__ = {name: part.copy() for name, part in self.__dict__.items()}
        return other

    def add(self, event: PlayEvent, run: str) -> None:
        """`run` is the key of the latest live run."""
        match event:
            case DecisionRecord():
                self.decisions.add(event)
            case Scene():
                self.scenes.add(event)
            case ActionTaken():
                self.actions_taken[event.decision] = event.action
            case Outcome():
                self.outcomes.append(event)
            case FollowPosition():
                self.followed[event.path], self.followed_in[event.path] = event, run
            case RefusedLine():
                self.refused.append(event)
                self.refusals.append((run, event))
            case RefusalCount():
                self.unlisted[event.source] += event.lines
                self.refusals.append((run, event))

    def note_import(self, first: int, end: int, asked: int | None = None) -> None:
        asked = len(self.decisions) if asked is None else asked
        self._imports.append((first, end, asked, len(self.scenes)))
        self.scenes.note_import(first + asked, end + asked)
        self.note_run(first, asked)

    def note_run(self, row: int, asked: int) -> None:
        self._first_scenes[row, asked] = len(self.scenes)

    def without(self, removed: Removed, pairs: int) -> "PlayRecords":
        """`pairs` is how many are stored."""
        left, run = PlayRecords(), ""
        ends = [(pairs, len(self.decisions)), *((end, asked) for _, end, asked, _ in self._imports)]
        first_scenes = dict.fromkeys(ends, len(self.scenes)) | self._first_scenes
        for place, decided in enumerate(self.decisions.since()):
            if not covers(removed.decisions, place):
                left.add(removed.shown(decided), run)
        imports = [each for each in reversed(self._imports) if not covers(removed.rows, each[0])]
        for place, scene in enumerate([*self.scenes.as_stored(), None]):
            while imports and imports[-1][3] <= place:
                first, end, asked, _ = imports.pop()
                rows = as_shown(first, removed.rows), as_shown(end, removed.rows)
                left.note_import(*rows, as_shown(asked, removed.decisions))
            if scene:
                is_last = place < first_scenes.get((scene.at, scene.asked), 0)
                if not self._is_removed(scene.at - is_last, scene.asked - is_last, removed, take_later=is_last):
                    left.add(removed.shown(scene), run)
        left.outcomes = [
            removed.shown(each)
            for each in self.outcomes
            if not self._is_removed(each.at - 1, each.asked - 1, removed, take_later=True)
        ]
        left.actions_taken = {n: a for n, a in self.actions_taken.items() if left.decisions.place_of(n) is not None}
        followed = ((self.followed_in[path], each) for path, each in self.followed.items())
        for run, event in (*self.refusals, *followed):
            if run not in removed.keys:
                left.add(event, run)
        return left

    def _is_removed(self, row: int, place: int, removed: Removed, take_later: bool) -> bool:
        """Whether the earlier, or the later, of a pair and a decision is removed.

        A scene goes with the first moment after it, unless it ends a log or a run. Then, like a result, it goes with
        the last one before it.
        """
        if 0 <= place < len(self.decisions) and (self.decisions[place].at > row) == take_later:
            return covers(removed.decisions, place)
        return covers(removed.rows, row)
