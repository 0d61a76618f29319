"""One game from start to fall: the player teaches, and companions ask. All of it goes through the client.

Angevine's players complained that the companion waited too much, left its buildings unrepaired, had no sense of place,
spoiled the maze, and learned nothing from a no. Habits answer the first two, an answer's context the third, `placement`
the fourth, and sending each no as a rejection the last.
"""

from collections import Counter, deque
from dataclasses import dataclass

from mimica.client import Answer, Client
from mimica.games.tower_defence.board import BASE, Cell, sector_of
from mimica.games.tower_defence.observations import FEATURES, entities_of, state_of
from mimica.games.tower_defence.pieces import BUILDS, DURATIONS, PRICES, UPGRADES, Action, Avatar, Order
from mimica.games.tower_defence.placement import place, possible_actions
from mimica.games.tower_defence.styles import PlayerScript
from mimica.games.tower_defence.world import World

HELLO = {"game": "Tower defence", "features": FEATURES, "actions": [action.value for action in Action]}
PLAYER, TAKEOVER_AGENT = "Player", "Takeover"
MOST_COMPANIONS = 3
JOINS_AT, JOINS_AFTER_ACTIONS, SECOND_JOINS_AT = 20.0, 4, 70.0
ANSWER_TIMEOUT, QUESTION_TIMEOUT = 2.0, 10.0
LONGEST_IDLING = 10.0
"""Seconds. A person who does nothing for longer has looked away, which is nothing to learn from."""


@dataclass(eq=False)
class CompanionSlot:
    """A companion's avatar, and where it is with its question to Mimic."""

    avatar: Avatar
    answer: Answer | None = None
    since: float = 0.0
    proposal: Order | None = None
    """What it would spend on, while it waits for a yes or a no."""


class Match:
    def __init__(self, mimic: Client, seed: int, script: PlayerScript | None = None, clock: float = 0.0) -> None:
        """With no `script`, a person plays. `clock` is the time already played, in earlier matches."""
        self.mimic, self.script, self.world, self._clock = mimic, script, World(seed), clock
        self.player = self.controlled = self.world.join(PLAYER)
        self.companions: list[CompanionSlot] = []
        self.queue: deque[Order] = deque()
        self.notices: list[str] = []
        """Why orders came to nothing, for a screen to show and clear."""
        self.most_companions, self.scene_every = MOST_COMPANIONS, 2
        self.code_name = ""
        """In a blind round, what its one companion is called."""
        self.joins_at, self.joins_after_actions = JOINS_AT, JOINS_AFTER_ACTIONS
        self.asks_first, self.is_watched = script is None, True
        self.teaches = True
        """Whether the player's orders are sent as pairs."""
        self.has_takeover = False
        """Whether there is a takeover that could still be dropped."""
        self.shown: Counter[Action] = Counter()
        self.copied: Counter[Action] = Counter()
        """What the player did, and what companions did."""
        self.silence: str | None = None
        """Why the last ask got no action."""
        self._idle_from, self._last_command, self._took_over = 0.0, -LONGEST_IDLING, False

    @property
    def t(self) -> float:
        return round(self._clock + self.world.time, 3)

    @property
    def question(self) -> CompanionSlot | None:
        """The companion that has waited longest for a yes or a no."""
        return min((each for each in self.companions if each.proposal), key=lambda each: each.since, default=None)

    def step(self) -> None:
        world = self.world
        if world.is_over:
            return
        if self.scene_every and world.ticks % self.scene_every == 0:
            self.mimic.scene(self.t, entities_of(world, self.player))
        if not self.companions and world.time >= self.joins_at and self.actions_taken >= self.joins_after_actions:
            self.add_companion()
        if self.script and world.time == SECOND_JOINS_AT:
            self.add_companion()
        self._step_player()
        for companion in self.companions:
            if companion.avatar.alive and companion.avatar is not self.controlled and not companion.avatar.order:
                self._step_companion(companion)
        world.step()
        for fallen in (each for each in self.companions if not each.avatar.alive):
            fallen.answer = fallen.proposal = None
        if not self.controlled.alive and self.controlled is not self.player:
            self.hand_back()
        if world.is_over:
            self._send_outcome()
            self.has_takeover = False

    def _send_outcome(self) -> None:
        """The seconds that the base stood are the first companion's result, unless the player took one over."""
        is_its_own = self.companions and not self._took_over
        self.mimic.episode(self.companions[0].avatar.name if is_its_own else None, round(self.world.time, 3))
        if is_its_own:
            self.mimic.episode()

    @property
    def actions_taken(self) -> int:
        """How many actions the player has taken, waits aside."""
        return self.shown.total() - self.shown[Action.WAIT]

    def add_companion(self) -> bool:
        if room := len(self.companions) < self.most_companions:
            self.companions.append(
                CompanionSlot(self.world.join(self.code_name or f"Companion {len(self.companions) + 1}"))
            )
        return room

    def intended_order(self, action: Action, cell: Cell) -> Order:
        """The order that a click means. To build where something stands, or soon will, is to repair it."""
        is_taken = cell in self.world.buildings or self._is_planned(cell)
        return Order(
            Action.REPAIR if action in BUILDS and is_taken else action, BASE if action is Action.HEAL else cell
        )

    def _is_planned(self, cell: Cell) -> bool:
        return any(
            order and order.cell == cell and order.action in BUILDS for order in (self.controlled.order, *self.queue)
        )

    def objection(self, order: Order) -> str | None:
        if self.world.is_over or not self.controlled.alive:
            return "The game is over." if self.world.is_over else "You have fallen."
        return None if order.action is Action.REPAIR and self._is_planned(order.cell) else self.world.objection(order)

    def command(self, action: Action, cell: Cell) -> str | None:
        """A person's order, which waits its turn unless it is to run. Returns why it cannot be done, if it cannot."""
        if objection := self.objection(order := self.intended_order(action, cell)):
            return objection
        if action in (Action.MOVE, Action.HEAL):
            self.queue.clear()
            self.world.cancel_order(self.controlled)
        if order not in self.queue or action in UPGRADES:
            self.queue.append(order)
        return None

    def _record_order(self, avatar: Avatar, order: Order) -> None:
        """Send an order to Mimic as a pair, and carry it out."""
        agent, where = PLAYER if avatar is self.player else TAKEOVER_AGENT, None
        if order.action not in (Action.WAIT, Action.HEAL):
            where = sector_of(order.cell)
        if self.teaches:
            self.mimic.pair(state_of(self.world, avatar), order.action.value, t=self.t, agent=agent, context=where)
        self.shown[order.action] += 1
        self.has_takeover |= agent == TAKEOVER_AGENT
        self._took_over |= self.has_takeover
        self._idle_from = self.world.time
        # A person's wait is only noted, so that the next order need not queue behind it.
        if (self.script and avatar is self.player) or order.action is not Action.WAIT:
            self.world.give(avatar, order)

    def _step_player(self) -> None:
        avatar, now = self.controlled, self.world.time
        if avatar.order or not avatar.alive:
            self._idle_from = now
            self._last_command = now if avatar.order else self._last_command
        elif self.queue:
            self._last_command, order = now, self.queue.popleft()
            if objection := self.world.objection(order):
                self.notices.append(objection)
            else:
                self._record_order(avatar, order)
        elif self.script and avatar is self.player:
            self._record_order(avatar, self.script.order(self.world, avatar) or Order(Action.WAIT, avatar.cell))
        elif (
            now - self._idle_from >= DURATIONS[Action.WAIT]
            and now - self._last_command < LONGEST_IDLING
            and self.is_watched
        ):
            self._record_order(avatar, Order(Action.WAIT, avatar.cell))

    def _step_companion(self, companion: CompanionSlot) -> None:
        """Move a companion on: ask Mimic, wait for its answer or the player's consent, or act."""
        world, avatar, answer = self.world, companion.avatar, companion.answer
        if answer is None:
            allowed = [action.value for action in possible_actions(world, avatar)]
            companion.answer = self.mimic.ask(state_of(world, avatar), agent=avatar.name, t=self.t, allowed=allowed)
            companion.since = world.time
        elif companion.proposal:
            if not self.asks_first:
                self._carry_out(companion, companion.proposal)
            elif world.time - companion.since >= QUESTION_TIMEOUT:
                self._carry_out(companion, None)
        elif answer.done or world.time - companion.since >= ANSWER_TIMEOUT:
            self.silence = None if answer.action else answer.reason or "Mimic is not answering."
            known = answer.action in HELLO["actions"]
            order = place(world, avatar, Action(str(answer.action)), answer.context) if known else None
            if order and order.action in PRICES and self.asks_first:
                companion.proposal, companion.since = order, world.time
            else:
                self._carry_out(companion, order)

    def _carry_out(self, companion: CompanionSlot, order: Order | None) -> None:
        world, avatar, answer = self.world, companion.avatar, companion.answer
        if order and companion.proposal:
            # The board has moved on while it waited for its answer.
            order = place(world, avatar, order.action, sector_of(order.cell))
        order = order or Order(Action.WAIT, avatar.cell)
        if answer and answer.action not in (None, order.action):
            self.mimic.did(answer, order.action.value)
        world.give(avatar, order)
        self.copied[order.action] += 1
        companion.answer = companion.proposal = None

    def withdraw_questions(self) -> None:
        """Withdraw the open questions, since a verdict, here or in Mimic, may have barred them."""
        for companion in (each for each in self.companions if each.proposal):
            companion.answer = companion.proposal = None

    def reply(self, yes: bool) -> None:
        """Answer the open question. A yes is an approval, and a no a rejection."""
        if (companion := self.question) and companion.answer:
            (self.mimic.approve if yes else self.mimic.reject)(companion.answer)
            self._carry_out(companion, companion.proposal if yes else None)
            if not yes:
                self.withdraw_questions()

    def take_over(self, avatar: Avatar | None = None) -> bool:
        """Give the player control of a companion. What they then do is kept apart as an episode."""
        living = (each for each in self.companions if each.avatar.alive and avatar in (None, each.avatar))
        if self.world.is_over or (companion := next(living, None)) is None:
            return False
        if self.has_takeover:
            self.mimic.episode(TAKEOVER_AGENT, "kept")
        companion.answer = companion.proposal = None
        self.world.cancel_order(companion.avatar)
        self.queue.clear()
        self.controlled, self.has_takeover, self._last_command = companion.avatar, False, -LONGEST_IDLING
        return True

    def hand_back(self) -> None:
        """End a takeover. Its episode stays open until the next one, so that it can still be dropped."""
        self.queue.clear()
        self.controlled, self._last_command = self.player, -LONGEST_IDLING

    def drop_takeover(self) -> bool:
        """Discard the last takeover's pairs. False if there is none."""
        self.hand_back()
        if had_takeover := self.has_takeover:
            self.mimic.episode(TAKEOVER_AGENT, "dropped", discard=True)
            self.mimic.sync()
        self.has_takeover = False
        return had_takeover
