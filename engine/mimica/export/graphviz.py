"""The decision tree as a Graphviz drawing, in the window's words."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mimica.companion import Companion
from mimica.data.wording import condition_signs, count, percent, rounded, rule_words, verdict_words
from mimica.export.ignored import IgnoredColumns
from mimica.learners import AUTO, LEARNERS, require_learner
from mimica.learners.tree import Tree
from mimica.learners.tree.axis import AxisTree
from mimica.learners.tree.split import NO_BRANCH
from mimica.util.errors import MimicError, Progress, silent
from mimica.util.files import atomic_write, refuse_to_overwrite

FILLS = ("#f8dfa8", "#c5e5f7", "#b7e9d9", "#edd1e1", "#f7f3bd", "#f9cfbf", "#d9d7fa")
NODE_WIDTH, NOTE_WIDTH, MOST_LINES = 40, 100, 12
"""In characters and lines. Graphviz refuses a very long label."""
MOST_NOTES = 30


def write_tree(
    companion: Companion,
    learner: str,
    target: Path,
    sources: Iterable[Path] = (),
    progress: Progress = silent,
    part: str | None = None,
) -> None:
    """Write, in DOT, the tree that the window shows while this learner acts: each output's, or one part's."""
    sources = tuple(sources)
    refuse_to_overwrite(target, sources)
    require_learner(learner)
    outputs = companion.outputs if part is None else [companion.for_part(part)]
    for own in outputs if learner == AUTO else ():
        own.choice(progress)
    trees = [(own, tree) for own in outputs if (tree := own.components(learner).tree(progress)).counts.any()]
    if not trees:
        raise MimicError(
            "There is no tree to draw: it has been trained on no pairs. Record some play, or remove a mute."
        )
    with atomic_write(target, sources) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.write("digraph tree {\n  rankdir=LR; labelloc=t; labeljust=l; nodesep=0.2; fontname=Helvetica;\n")
        file.write('  node [shape=box, style="rounded,filled", fillcolor=white, color=gray55, fontname=Helvetica];\n')
        file.write("  edge [color=gray55, fontname=Helvetica];\n")
        are_boxed = len(trees) > 1
        for place, (own, tree) in enumerate(trees):
            file.write(f"subgraph cluster_{place} {{\n  color=gray80;\n" * are_boxed)
            file.write(f"  label={_label(_heading(own, learner, tree), NOTE_WIDTH, is_left=True)};\n")
            file.writelines(_statements(own, tree, f"t{place}n" if are_boxed else "n", progress))
            file.write("}\n" * are_boxed)
        file.write("}\n")


def _heading(companion: Companion, learner: str, tree: Tree) -> Iterator[str]:
    """The lines above the drawing: the tree's size, and whatever can overrule it."""
    title = f"Decision tree for {companion.output.title}" if companion.layout.axes else "Decision tree"
    yield f"{title}: {count(len(tree.leaves), 'leaf', 'leaves')}, from {count(len(tree.training), 'pair')}."
    voters = companion.choice().recipe.learners if learner == AUTO else (learner,)
    if voters != ("tree",):
        acting = (
            f"Auto chose {companion.choice().recipe.title}" if learner == AUTO else f"“{LEARNERS[learner].title}” acts"
        )
        yield f"{acting}, so this tree has only one of the votes." if "tree" in voters else f"{acting}, not this tree."
    if companion.variety(learner):
        yield "The companion picks at random for variety, so it may not take its first choice."
    if "tree" in voters and companion.habits(learner):
        yield "In a game it may do otherwise, to follow one action with another or to avoid waiting too much."
    if tree.training.reinforcement.any():
        yield "★ counts the reinforcement pairs."
    masked = IgnoredColumns(companion).masked
    rules = [rule_words(masked(rule), companion.label) for rule in companion.directives.rules]
    verdicts = [verdict_words(masked(verdict), companion.label) for verdict in reversed(companion.verdicts)]
    for title, notes in (("Rules come first:", rules), ("Verdicts come before the tree, the newest first:", verdicts)):
        if notes:
            yield from ("", title, *(f"• {note}" for note in notes[:MOST_NOTES]))
        if len(notes) > MOST_NOTES:
            yield f"• and {len(notes) - MOST_NOTES:,} more"
    yield ""


def _statements(companion: Companion, tree: Tree, prefix: str, progress: Progress) -> Iterator[str]:
    """The nodes and edges. A node's name is its number after `prefix`."""
    table = tree.training.pairs
    fills = {action: FILLS[place % len(FILLS)] for place, action in enumerate(table.action_counts())}
    for node, split in enumerate(tree.splits):
        progress("Drawing the tree", node / len(tree))
        pairs = count(int(tree.counts[node].sum()), "pair")
        if split is None:
            taught = np.count_nonzero(tree.final_node[tree.training.reinforcement] == node)
            counts = _leaf_counts(tree, node, pairs) + f" · ★ {taught}" * bool(taught)
            fill = fills.get(table.actions[tree.first[node]], "white")
            yield f'  {prefix}{node} [label={_label([_answer(companion, tree, node), counts])}, fillcolor="{fill}"];\n'
            continue
        lines = [tree.feature(node).name, _split_figures(tree, node), pairs]
        if split.fallback == NO_BRANCH:
            lines.append(f"with no branch: {_answer(companion, tree, node)}")
        yield f"  {prefix}{node} [label={_label(lines)}];\n"
        for child in tree.children[node]:
            test = tree.test(child)
            signs = condition_signs(test, table.by_name[test.feature].has_missing, switches=tree.switches)
            yield f"  {prefix}{node} -> {prefix}{child} [label={_label([signs])}];\n"


def _answer(companion: Companion, tree: Tree, node: int) -> str:
    if isinstance(tree, AxisTree):
        return f"{companion.output.title} {tree.average(node).amount_words}"
    return companion.label(tree.training.pairs.actions[tree.first[node]])


def _split_figures(tree: Tree, node: int) -> str:
    if isinstance(tree, AxisTree):
        return f"mean {rounded((numbers := tree.numbers_at(node)).mean())} · spread {rounded(numbers.std())}"
    return f"entropy {tree.entropy[node]:.2f} · gain {tree.gain[node]:.2f}"


def _leaf_counts(tree: Tree, leaf: int, pairs: str) -> str:
    if isinstance(tree, AxisTree):
        found = tree.average(leaf)
        words = f"{np.count_nonzero(found.weights):,} of {pairs}"
        return words if found.is_one_value else f"mean of {words}, {found.span_words}"
    best, weighted = tree.first[leaf], tree.counts[leaf] * tree.boost
    words = f"{tree.counts[leaf, best]:,} of {pairs}"
    if weighted.sum() > tree.counts[leaf].sum():
        words += f" · counts as {percent(weighted[best] / weighted.sum())}"
    return words


def _label(lines: Iterable[str], width: int = NODE_WIDTH, is_left: bool = False) -> str:
    """A DOT label: a quoted string for each line, joined with +, since Graphviz limits the length of one."""
    wrapped = (textwrap.wrap(line, width, max_lines=MOST_LINES, placeholder=" …") or [" "] for line in lines)
    end = "\\l" if is_left else "\\n"
    return " + ".join(f'"{_escaped(part)}{end}"' for parts in wrapped for part in parts)


def _escaped(text: str) -> str:
    """Escape text for a label, where Graphviz would read `\\N` as the node's name and `&lt;` as `<`."""
    text = re.sub("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
