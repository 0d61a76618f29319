"""The timeline's pictures from running counts, against going through the rows."""

import numpy as np
import pytest

from mimic_gui.presenters.lanes import ActorList, Lane, lane_picture, pixel_columns, pixel_edges
from mimica.data.pair_table import Mark, Pair, PairTable

VIEWS = [(0, 20_000), (123.4, 17_000.7), (-500, 26_000), (100, 130), (3000, 6000)]


@pytest.mark.parametrize(("first", "last"), VIEWS)
@pytest.mark.parametrize("actions", [3, 50])
def test_each_pixel_has_the_action_at_its_share(first, last, actions):
    codes, height = np.random.default_rng(0).integers(-1, actions, 20_001).astype(np.int16), 15
    edges = pixel_edges(first, last, 90, len(codes))
    levels = 2 * np.arange(height) + 1
    columns = [
        np.sort(codes[a:b])[levels * (b - a) // (2 * height)] if b > a else [-1] * height
        for a, b in zip(*edges, strict=True)
    ]
    assert lane_picture(Lane("", codes), edges, height).T.tolist() == np.array(columns).tolist()


@pytest.mark.parametrize(("first", "last"), VIEWS)
def test_marks_are_where_their_rows_are(first, last):
    rows = np.flatnonzero(np.arange(20_000) // 700 % 3 == 0)
    plain = {int((row - first) * 90 / (last - first)) for row in rows.tolist() if first - 1 <= row < last}
    assert set(pixel_columns(rows, first, last, 90).tolist()) == plain


def test_an_action_is_held_across_the_rows_of_others_until_its_episode_ends():
    rng = np.random.default_rng(0)
    marks = rng.choice([0, Mark.STARTS_EPISODE.value, Mark.MUTED.value], 300, p=[0.8, 0.1, 0.1]).tolist()
    pairs = PairTable.from_pairs(
        [Pair({}, "ABC"[rng.integers(3)], agent="pqr"[rng.integers(3)], marks=m) for m in marks]
    )
    roster = ActorList(pairs)
    for lane in roster.lanes(roster.keys, roster.keys):
        own = lane.rows.tolist()
        for row in range(len(pairs)):
            before, after = (
                max((r for r in own if r <= row), default=None),
                min((r for r in own if r > row), default=None),
            )
            is_held = before == row or (None not in (before, after) and not pairs.has_mark(after, Mark.STARTS_EPISODE))
            assert lane.codes[row] == (pairs.action.data[before] if is_held else -1)
            assert lane.muted[row] == (is_held and pairs.has_mark(before, Mark.MUTED))
