"""Where the tree's cards go. Nothing here draws."""

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mimica.learners.tree import Tree

NARROWEST_CARD, WIDEST_CARD, MOST_PADDING, CARD_HEIGHT = 124, 300, 50, 56
SIDE_HEIGHT, SIDE_DROP, SIDE_INDENT = 38, 7, 14
CHIP_HEIGHT, NARROWEST_CHIP = 24, 170
GAP, CHIP_GAP, TIGHT_GAP, ROW_GAP = 22, 14, 7, 14
LEVEL_WIDTH, NODE_WIDTH, LEVEL_HEIGHT = 276, 176, 66

Role = Literal["step", "answer", "side", "node"]


@dataclass(frozen=True)
class Box:
    """The position of one card."""

    node: int
    role: Role
    x: float
    y: float
    width: float
    height: float

    @property
    def is_chip(self) -> bool:
        return self.height == CHIP_HEIGHT


@dataclass
class Layout:
    """Cards, and the links between them."""

    boxes: list[Box] = field(default_factory=list)
    links: list[tuple[Box, Box]] = field(default_factory=list)

    @property
    def width(self) -> float:
        return max((box.x + box.width for box in self.boxes), default=0)

    @property
    def height(self) -> float:
        return max((box.y + box.height for box in self.boxes), default=0)


Step = tuple[int, Role]


def path_layout(
    tree: Tree, path: Sequence[int], width: float, height: float, needs: Callable[[int, Role, bool], float]
) -> Layout:
    """The path, wrapped like text, in as much detail as fits: with its side branches, without, or as chips.

    `needs` gives the width of a node's words in a role, as a chip or not.
    """
    steps: list[Step] = [(node, "step") for node in path if tree.splits[node]]
    steps.append((path[-1], "answer"))
    for with_sides in (True, False):
        pitch = CARD_HEIGHT + ROW_GAP + (SIDE_DROP + SIDE_HEIGHT) * with_sides
        fewest_rows = -(-len(steps) * (NARROWEST_CARD + GAP) // max(width + GAP, 1))
        if (fewest_rows - 1) * pitch + CARD_HEIGHT > height:
            continue
        widths = []
        for node, role in steps:
            side = needs(node, "side", False) + SIDE_INDENT if with_sides and role == "step" else 0
            widths.append(min(max(needs(node, role, False), side, NARROWEST_CARD), WIDEST_CARD, width))
        spare = min(max(width + GAP - sum(widths) - GAP * len(steps), 0) / len(steps), MOST_PADDING)
        layout = _flow(steps, [each + spare for each in widths], CARD_HEIGHT, GAP, pitch, width)
        for box in [box for box in layout.boxes if with_sides and box.role == "step"]:
            left, top = box.x + SIDE_INDENT, box.y + CARD_HEIGHT + SIDE_DROP
            layout.boxes.append(Box(box.node, "side", left, top, box.width - SIDE_INDENT, SIDE_HEIGHT))
            layout.links.append((box, layout.boxes[-1]))
        if layout.height <= height:
            return layout
    widths = [min(needs(node, role, True), width) for node, role in steps]

    def chips(gap: int, widest: float) -> Layout:
        pitch = CHIP_HEIGHT + round(gap * 0.7)
        return _flow(steps, [min(each, widest) for each in widths], CHIP_HEIGHT, gap, pitch, width)

    # The longest names, such as formulas, are shortened only if the path then needs no scrolling, and never so far
    # that one could be taken for another.
    shortened = (chips(TIGHT_GAP, widest) for widest in range(WIDEST_CARD, NARROWEST_CHIP - 1, -10))
    tries = itertools.chain((chips(CHIP_GAP, width), tight := chips(TIGHT_GAP, width)), shortened)
    return next((layout for layout in tries if layout.height <= height), tight)


def _flow(steps: Sequence[Step], widths: Sequence[float], height: int, gap: int, pitch: int, room: float) -> Layout:
    layout, x, y = Layout(), 0.0, 0.0
    for (node, role), width in zip(steps, widths, strict=True):
        if x and x + width > room + 0.5:
            x, y = 0.0, y + pitch
        box = Box(node, role, x, y, width, height)
        layout.links += [(before, box) for before in layout.boxes[-1:]]
        layout.boxes.append(box)
        x += width + gap
    return layout


def whole_layout(tree: Tree, unfolded: Collection[int]) -> Layout:
    """Left to right, each test level with the middle of its branches. Boxes come in node order."""
    layout = Layout()
    _place(tree, unfolded, layout, itertools.count(0, LEVEL_HEIGHT), 0, 0)
    layout.boxes.sort(key=lambda box: box.node)
    return layout


def _place(tree: Tree, unfolded: Collection[int], layout: Layout, ys: Iterator[int], node: int, depth: int) -> Box:
    shown = tree.children[node] if node in unfolded else ()
    children = [_place(tree, unfolded, layout, ys, child, depth + 1) for child in shown]
    y = (children[0].y + children[-1].y) / 2 if children else float(next(ys))
    layout.boxes.append(box := Box(node, "node", depth * LEVEL_WIDTH, y, NODE_WIDTH, CARD_HEIGHT))
    layout.links += [(box, child) for child in children]
    return box


def twin_of(node: int, tree: Tree, regrown: Tree) -> int | None:
    """The node of another tree that the same turns, at tests of the same features, lead to."""
    twin = 0
    for above, below in itertools.pairwise(tree.path_to(node)):
        branch = tree.children[above].index(below)
        if branch >= len(regrown.children[twin]) or regrown.feature(twin).name != tree.feature(above).name:
            return None
        twin = regrown.children[twin][branch]
    return twin
