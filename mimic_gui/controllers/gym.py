"""Gymnasium games: playing one, and Try it."""

from collections.abc import Callable
from functools import partial

import msgspec

from mimic_gui.controllers.game_launcher import GameLauncher
from mimic_gui.dialogs.gym import GymDialog
from mimic_gui.jobs.game_process import GameProcess
from mimic_gui.process import GYM
from mimic_gui.state.signal import Signal
from mimic_gui.state.view import View
from mimica.games import gym
from mimica.games.gym_play import episodes_tried, taught_of


class GymController:
    """Starts a Gymnasium game, with a window or for a try, and knows which one the open session belongs to."""

    def __init__(self, games: GameLauncher) -> None:
        self.games, self.hosting, self.workspace = games, games.hosting, games.hosting.workspace
        self.changed = Signal[()]()
        self.is_trying, self.note = False, ""
        """The note says how far the try has got, or how it went."""
        self._trial: GameProcess | None = None
        self._typed: dict[str | None, str] = {}
        """The ids that were typed in this window, by title. Only these may name a module."""
        games.printed.connect(lambda line: self.try_it() if line == gym.TRY_IT else None)
        self.hosting.released.connect(self.stop_trying)
        self.hosting.editor.leaving.connect(self.stop_trying)
        self.hosting.editor.queue.failed.connect(lambda _: None if self._trial else self.stop_trying())

    @property
    def game_id(self) -> str | None:
        """The open session's game."""
        title = self.workspace.doc.snapshot.game if self.workspace.doc.snapshot else None
        return self._typed.get(title) or gym.id_in(title)

    @property
    def can_try(self) -> bool:
        """A log does not say what its game is, so it may be one of Gymnasium's."""
        snapshot = self.workspace.doc.snapshot
        return bool(snapshot and snapshot.summary.pairs and (self.game_id or not snapshot.game))

    def _is_installed(self) -> bool:
        if problem := gym.install_hint():
            self.games.banner.show_message(problem, "warn")
        return not problem

    def _ask(self, dialog: GymDialog, then: Callable[[str], object]) -> None:
        def accepted() -> None:
            self._typed[gym.title_of(dialog.game_id)] = dialog.game_id
            then(dialog.game_id)

        dialog.accepted.connect(accepted)
        dialog.open()

    def choose(self, game_id: str | None = None, problem: str = "") -> None:
        if self._is_installed():
            source = self.workspace.doc.source if self.can_try else None
            name = source.name if source else None
            dialog = GymDialog(self.games.window, "Play", game_id or self.game_id, problem, name)
            dialog.carry_on.setChecked(bool(source and problem))
            self._ask(dialog, lambda chosen: self.play(chosen, dialog.carry_on.isChecked()))

    def _arguments(self, game_id: str, carry_on: bool) -> list[str]:
        snapshot = self.workspace.doc.snapshot
        taught = taught_of(snapshot.latest) if snapshot and carry_on else None
        return [GYM, "--taught", msgspec.json.encode(taught).decode(), "--", game_id]

    def play(self, game_id: str, carry_on: bool = False) -> None:
        if self._is_installed():
            self.stop_trying()
            self.workspace.view.show(View.PANELS)
            failed = partial(self._play_failed, game_id)
            self.games.start(*self._arguments(game_id, carry_on), carry_on=carry_on, failed=failed)

    def show_game(self) -> None:
        """Start the game again after it has stopped, or open the session's own."""
        self.workspace.view.show(View.PANELS)
        self.games.run() if self.games.has_game else self.play(self.game_id or gym.LANDER, carry_on=True)

    def _play_failed(self, game_id: str, problem: str) -> None:
        self.games.stop()
        if self.workspace.doc.is_live and not self.workspace.doc.has_rows:
            self.hosting.detach()
        self.choose(game_id, problem)

    def try_it(self) -> None:
        if not self.can_try:
            self.games.banner.show_message("Play a little first, so that it has something to learn from.", "warn")
        elif self._is_installed():
            self._try(self.game_id) if self.game_id else self._ask_what_to_try()

    def _ask_what_to_try(self, game_id: str | None = None, problem: str = "") -> None:
        self._ask(GymDialog(self.games.window, "Try it", game_id, problem), self._try)

    def _try(self, game_id: str) -> None:
        module, *arguments = self._arguments(game_id, carry_on=True)
        queue, now, learner = self.hosting.editor.queue, self.workspace.doc.current, self.workspace.learner.picked

        def serve(tried: int) -> None:
            # Each version starts from the same seed. One that is tried again goes on, since repeats would flatter it.
            if self.is_trying:
                self.games.once_served(partial(begin, gym.FIRST_SEED + tried), follow=False)

        def begin(seed: int, port: int) -> None:
            if self.is_trying and not self._trial:
                flags = ["--port", str(port), "--seed", str(seed), "--try-it", str(gym.EPISODES)]
                self._trial = GameProcess(queue.scheduler, [module, *flags, *arguments], ended, printed)

        def printed(so_far: str) -> None:
            self._show(True, so_far)

        def ended(problem: str) -> None:
            self.stop_trying("" if problem else self.note)
            if problem:
                self._ask_what_to_try(game_id, problem)

        # Its play would be mixed with the try's.
        self.games.stop()
        self._show(True, "Starting…")
        self.workspace.view.show(View.RESULTS)
        queue.submit(partial(episodes_tried, now.history, now.latest, now.timeline, learner), serve)

    def stop_trying(self, note: str = "") -> None:
        if self._trial:
            self._trial.dismiss()
        self._trial = None
        self._show(False, note)

    def _show(self, is_trying: bool, note: str) -> None:
        self.is_trying, self.note = is_trying, note
        self.changed.emit()
