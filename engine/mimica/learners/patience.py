"""Keeping a companion from standing still for ever.

Where the player paused before moving off, most pairs say "rest". A companion that rests there leaves the state as it
was, and so gives the same answer again and again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mimica.data.action_layout import unpacked
from mimica.data.actions import NO_KEY
from mimica.data.decision import Override, Ranked
from mimica.data.pair_table import PairTable
from mimica.data.rows import subsample
from mimica.data.schema import Floats, Ints, Mask
from mimica.data.values import State, as_number, parse_boolean
from mimica.data.wording import count

MIN_MOVED, MIN_STILL = 0.25, 0.7
"""A number is watched if it changes in this share of the player's moves, and stands still in this share of rests."""
MIN_FOLLOWED = 0.7
"""How well a number's direction must agree with an axis's, from 0 for chance to 1, to be that axis's own."""
STILL = 0.1
"""A number stands still if it changes by no more than this share of its usual change in a move."""
MIN_UNPROMPTED = 0.5
"""The share of the long rests that the player must have ended with nothing changed."""
MIN_STEPS = 3
"""A shorter rest is no pause, and may be still by chance."""
ABSENCE_STEPS = 600
"""A longer rest may be a player who has left the game, unless such rests are usual."""
MAX_ROWS_CHECKED = 4000


@dataclass(frozen=True)
class Patience:
    """After standing still for longer than the player did, the companion takes its second choice for a while."""

    rest: str
    steps: int
    """The player's longest run of rests in which nothing that is watched changed."""
    length: int
    """How many steps the player usually keeps moving for."""
    watched: dict[str, float]
    """The numbers that moving changes, each with the most that it may change by and still count as standing still."""

    def is_still(self, before: State, now: State) -> bool:
        values = ((before.get(name), now.get(name), most) for name, most in self.watched.items())
        return not any(isinstance(a, float) and isinstance(b, float) and abs(a - b) > most for a, b, most in values)

    def has_run_out(self, action: str | None, rested: int) -> bool:
        return action == self.rest and rested >= self.steps

    def override(self, options: Sequence[Ranked]) -> Override | None:
        """The second option, if the learner gives it any chance."""
        if len(options) < 2 or options[1].score <= 0:
            return None
        waited = f"it had stood still for over {count(self.steps, 'step')}, which is longer than the player pauses for"
        return Override(options[1].action, f"Because {waited}, so it took its second choice.")

    def after_moving(self, rested: int) -> int:
        """The count goes on while it moves off, and starts again once it has moved for `length` steps."""
        return rested + 1 if rested + 1 < self.steps + self.length else 0


def learn_patience(pairs: PairTable, idle: str | None) -> Patience | None:
    """None unless the player paused, with some numbers standing still, and then moved off."""
    if (rest := _rest_action(pairs, idle)) is None:
        return None
    rests, previous = pairs.has_action(rest), pairs.previous
    rows = np.flatnonzero(previous >= 0)
    resting, moving = rows[rests[rows] & rests[previous[rows]]], rows[~rests[previous[rows]]]
    if not (len(resting) and len(moving)):
        return None

    some_resting, some_moving = subsample(resting, MAX_ROWS_CHECKED), subsample(moving, MAX_ROWS_CHECKED)
    # One named action may well be a wait for something else in the game, and keeping pace sees to that.
    is_named = not pairs.axis and (rest == idle or len(unpacked(rest)) == 1)
    watched = _watched(pairs, some_resting, some_moving, only_if_all_still=is_named)
    still = rows[rests[previous[rows]]]
    for name, most in watched.items():
        still = still[np.abs(_change(pairs, name, still)) <= most]
    if not (watched and rests[still].any()):
        return None
    return _from_pauses(pairs, rest, rests, still, watched)


def _change(pairs: PairTable, name: str, rows: Ints) -> Floats:
    """How far a number has moved since each row's previous one."""
    values = pairs.by_name[name].data
    with np.errstate(invalid="ignore", over="ignore"):
        changes: Floats = np.nan_to_num(values[rows] - values[pairs.previous[rows]])
    return changes


def _watched(pairs: PairTable, resting: Ints, moving: Ints, only_if_all_still: bool) -> dict[str, float]:
    """The numbers that change after a move and not after a rest. An axis keeps to those that follow its own sign."""
    watched, own, rare = {}, {}, {}
    for name in (column.name for column in pairs.columns if column.is_number):
        moved = _change(pairs, name, moving)
        if np.mean(moved != 0) < MIN_MOVED:
            rare[name] = 0.0
            continue
        most = STILL * float(np.quantile(np.abs(moved[moved != 0]), 0.5, method="lower"))
        if np.mean(np.abs(_change(pairs, name, resting)) <= most) >= MIN_STILL:
            watched[name] = most
            pushes = np.nan_to_num(pairs.action.numbers[pairs.previous[moving]]) if pairs.axis else 0
            if abs(np.mean(np.sign(moved) * np.sign(pushes))) >= MIN_FOLLOWED:
                own[name] = most
        elif only_if_all_still:
            return {}
    return watched | rare if watched and only_if_all_still else own or watched


def _from_pauses(pairs: PairTable, rest: str, rests: Mask, still: Ints, watched: dict[str, float]) -> Patience | None:
    """`still` are the rows that follow a rest with nothing changed."""
    order = np.argsort(pairs.actor, kind="stable")
    is_still = np.isin(order, still)
    edges = np.diff(is_still & rests[order], prepend=False, append=False).nonzero()[0]
    lengths, ends = edges[1::2] - edges[::2] + 1, edges[1::2]
    moves_off = np.append(is_still & ~rests[order], False)[ends]
    steps = int(min(lengths.max(), max(ABSENCE_STEPS, 2 * np.quantile(lengths, 0.9, method="lower"))))
    # A long rest that ends with its episode, as after a landing, or when something happens, is no mere pause.
    if steps < MIN_STEPS or moves_off[2 * lengths >= steps].mean() < MIN_UNPROMPTED:
        return None
    moves = int(pairs.rising_edges(~rests).sum())
    return Patience(rest, steps, max(int((~rests).sum()) // moves, 1), watched)


def _rest_action(pairs: PairTable, idle: str | None) -> str | None:
    """An axis's range of zero, or else the action that means waiting, or one with every part at zero."""
    if pairs.axis:
        assert pairs.action.amounts is not None
        at_zero = np.flatnonzero(pairs.action.amounts == 0)
        return pairs.actions[pairs.action.data[at_zero[0]]] if len(at_zero) and 0 in pairs.axis.cuts else None
    return idle or next((text for text in pairs.action_counts() if all(map(_is_at_rest, unpacked(text)))), None)


def _is_at_rest(cell: str) -> bool:
    return cell in ("", NO_KEY) or as_number(cell) == 0 or parse_boolean(cell) is False
