"""What a participant sees. Nothing here names a variant, except a failure's details when they are asked for."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from mimic_gui.jobs.scheduler import Queue
from mimic_gui.playtest.form import Form
from mimic_gui.playtest.parts import button
from mimic_gui.playtest.round_controller import RoundController
from mimic_gui.playtest.rounds import Round
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.controls import link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimica.data.wording import clock
from mimica.playtest.file import PlaytestFile
from mimica.playtest.games import GAMES
from mimica.playtest.plan import NO_ANSWER, NO_VOTE, SCALE
from mimica.playtest.record import Answered, Event, Participant, Played, Voted
from mimica.util.errors import MimicError

WIDEST, NOTICE_WIDTH = 1120, 600
CALL = "Please call the person who runs the playtest."
Choice = tuple[str, Callable[[], object]]


class Notice(QWidget):
    """A page with a message for the participant."""

    def __init__(self, heading: str, text: str, *choices: Choice, details: str = "") -> None:
        super().__init__()
        self.heading, self.text = Paragraph(heading, size=28, bold=True), Paragraph(text, size=15)
        self.buttons: dict[str, QPushButton] = {
            words: button(words, pressed, not place) for place, (words, pressed) in enumerate(choices)
        }
        self.why, self.details = link("Show why, which may give the variant away"), Paragraph(tone="muted")
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.why.clicked.connect(lambda: self.details.setText(details))
        parts = (self.heading, self.text, row(*self.buttons.values(), STRETCH), row(self.why, STRETCH), self.details)
        middle = framed(column(STRETCH, *parts, STRETCH, spacing=18))
        middle.setFixedWidth(NOTICE_WIDTH)
        self.setLayout(row(STRETCH, middle, STRETCH))
        self.why.setVisible(bool(details))


class ParticipantView(QWidget):
    """Takes one participant through their rounds, questions and votes."""

    left = Signal()
    wants_another = Signal()

    def __init__(self, file: PlaytestFile, number: int, queue: Queue, banner: Banner) -> None:
        super().__init__()
        self.file, self.number, self.banner, self.plan = file, number, banner, file.playtest.plan
        self.controller = RoundController(self, file, self.who.joined, queue)
        self.controller.started.connect(self._playing)
        self.controller.ended.connect(self._ended)
        self.controller.failed.connect(self._failed)
        self.place, self.pause = Line(tone="muted", size=13), link("Take a break", tone="muted")
        self.pause.clicked.connect(self._take_break)
        self.page, self._frame = QWidget(), column(row(self.place, STRETCH, self.pause))
        self._frame.addWidget(self.page)
        middle = framed(self._frame)
        middle.setMaximumWidth(WIDEST)
        self.setLayout(stretched(row(STRETCH, middle, STRETCH, spacing=0), 1, 1000, 1))

    @property
    def who(self) -> Participant:
        return self.file.playtest.participants[self.number]

    def _turn_to(self, page: QWidget, can_pause: bool = True) -> None:
        # The focus rests here, so that keys still meant for the game answer nothing.
        self.place.setFocus()
        self._frame.removeWidget(self.page)
        self.page.hide()
        self.page.deleteLater()
        self.page = page
        self._frame.addWidget(page, 1)
        self.pause.setVisible(can_pause)
        inside = [each for each in page.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for before, after in zip([self.place, *inside], [*inside, self.pause], strict=True):
            before.setFocusPolicy(before.focusPolicy() | Qt.FocusPolicy.TabFocus)
            self.setTabOrder(before, after)
        self.place.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _store(self, event: Event) -> bool:
        try:
            self.file.add(event)
        except MimicError as error:
            self.banner.show_message(str(error))
            return False
        self.banner.hide()
        return True

    def carry_on(self) -> None:
        step, index = self.file.playtest.next_step(self.who)
        rounds, name = len(self.plan.variants), self.who.joined.code_names[index]
        self.place.set_text(
            f"Participant {self.number}" + f"  ·  Round {index + 1} of {rounds}" * (step in ("play", "answer"))
        )
        if step == "play":
            self.controller.prepare(index)
            self._turn_to(notice := Notice(f"Meet {name}", GAMES[self.plan.game].briefing, ("Start", self._start)))
            notice.buttons["Start"].setFocus()
        elif step == "answer":
            self._ask(index, name)
        elif step == "vote":
            self._ask_for_votes()
        else:
            thanks = f"That is all, and your answers are saved. {CALL}"
            choices = ("Next participant", self.wants_another.emit), ("Designer's page", self.left.emit)
            self._turn_to(Notice("Thank you", thanks, *choices), can_pause=False)

    def _ask(self, index: int, name: str) -> None:
        # Some learners take longer to train, which the wait would give away. A studio's game may still be connected.
        if index + 1 < len(self.plan.variants) and self.plan.game != "own":
            self.controller.prepare(index + 1)
        given = {question: value for (round_, question), value in self.who.answers.items() if round_ == index}
        options: dict[int | None, str] = {**dict(SCALE.items()), None: NO_ANSWER}

        def store(question: int, value: int | None) -> bool:
            return self._store(Answered(self.number, index, question, value))

        self._turn_to(Form(f"How was {name}?", self.plan.questions, options, given, store, self.carry_on))

    def _ask_for_votes(self) -> None:
        names = self.who.joined.code_names
        options: dict[int | None, str] = {index: f"{name}\nround {index + 1}" for index, name in enumerate(names)}
        options[None] = NO_VOTE.replace(" ", "\n")

        def store(vote: int, index: int | None) -> bool:
            return self._store(Voted(self.number, vote, index))

        self._turn_to(
            Form("Now that you have met them all", self.plan.votes, options, self.who.votes, store, self.carry_on)
        )

    def _start(self) -> None:
        self._turn_to(Notice("One moment", "The round is starting."))
        self.controller.start(len(self.who.rounds))

    def _playing(self, round_: Round) -> None:
        is_own, name = self.plan.game == "own", self.who.joined.code_names[round_.index]
        said = "The game opens in a window of its own. The questions follow when it ends."
        if round_.process is None:
            said = (
                f"Start the game now. It should connect to port {self.plan.start.port}. When the time is up, close "
                "the game and end the round here."
            )
        notice = Notice(name, said, ("End the round" if is_own else "Stop the round early", self._end))
        self._turn_to(notice, can_pause=False)

        def tell_time() -> None:
            left = self.plan.seconds - round_.elapsed
            notice.text.setText(f"{said}\n\n{f'{clock(left + 1)} left' if left > 0 else 'The time is up.'}")

        # Mimic's own games keep their own time.
        if is_own:
            timer = QTimer(notice, interval=250)
            timer.timeout.connect(tell_time)
            timer.start()
            tell_time()

    def _end(self) -> None:
        self._turn_to(Notice("One moment", "The round is ending."), can_pause=False)
        self.controller.end()

    def _ended(self, played: Played, last_words: str) -> None:
        self.window().raise_()
        self.window().activateWindow()
        if not played.trouble:
            self._keep(played)
            return
        choices = ("Play it again", self.carry_on), ("Answer anyway", partial(self._keep, played))
        self._turn_to(
            Notice("The round did not go as planned", CALL, *choices, details=f"{played.trouble}\n{last_words}")
        )

    def _keep(self, played: Played) -> None:
        if self._store(played):
            self.carry_on()
        else:
            again = "Try again", partial(self._keep, played)
            self._turn_to(Notice("The round was not saved", CALL, again))

    def _failed(self, cause: str) -> None:
        choices = ("Try again", self._start), ("Designer's page", self._warn)
        said = f"{CALL} The answers so far are saved."
        self._turn_to(Notice("The round could not start", said, *choices, details=cause), can_pause=False)

    def _take_break(self) -> None:
        self.controller.release()
        said = "Your answers so far are saved. You can carry on now, or another day."
        self._turn_to(Notice("A break", said, ("Carry on", self.carry_on), ("Designer's page", self._warn)), False)

    def _warn(self) -> None:
        said = "It says which companion is which. A participant who sees it can no longer judge them blind."
        choices = ("Back", self._take_break), ("I am the designer", self.left.emit)
        self._turn_to(Notice("The designer's page", said, *choices), False)
