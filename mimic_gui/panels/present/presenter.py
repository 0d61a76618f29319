"""What a slide says."""

import copy
from dataclasses import dataclass, replace

from mimic_gui.presenters.draft import draft_title, left_unanswered
from mimic_gui.state.comparison import ComparisonState
from mimic_gui.state.draft import Draft
from mimic_gui.state.sum_names import shortened
from mimic_gui.state.tour import place_in_tour, tour_of
from mimic_gui.state.workspace import Workspace
from mimica.analysis.versions import version_words
from mimica.data.events import Verdict
from mimica.data.wording import count, reach_words
from mimica.presentation.slide_content import SlideContent, describe_moment
from mimica.presentation.tour import AS_IT_ACTED
from mimica.teaching.small_scopes import is_exact


@dataclass(frozen=True, eq=False)
class Slide:
    """Everything that one slide shows."""

    caption: str
    content: SlideContent
    which: str
    """Which companion it is."""
    place: int | None
    length: int
    """Of the tour."""
    compared: ComparisonState | None
    """If it is a comparison's slide."""
    sides: tuple[SlideContent, ...]
    preview: tuple[str, str] | None
    """What a verdict that is being given says, and what it would change."""


def slide_of(workspace: Workspace, compared: ComparisonState | None) -> Slide:
    bookmark, shown, as_acted = workspace.selection.bookmark, workspace.shown.companion, workspace.shown.is_as_acted
    # A comparison's caption says nothing true of one moment.
    bookmark = None if bookmark and bookmark.before and not compared else bookmark
    content = describe_moment(
        workspace.shown.decision(),
        shown,
        workspace.doc.timeline,
        workspace.selection.row,
        workspace.selection.edits,
        as_acted,
    )
    content = _with_short_names(content, workspace.shown.sum_names)
    now = workspace.doc.companion.config
    taught = shown.config if workspace.shown.is_past else now
    which = version_words(taught, now, workspace.shown.learner, workspace.learner.active, workspace.shown.is_held_out)
    # The result may arrive between now and the painting.
    compared = copy.copy(compared)
    return Slide(
        bookmark.caption if bookmark else "",
        content,
        _live_words(workspace) if workspace.selection.following else AS_IT_ACTED if as_acted else which,
        place_in_tour(workspace, bookmark.key if bookmark else None),
        len(tour_of(workspace)),
        compared,
        compared.result.slides(compared.row) if compared and compared.result else (),
        _preview(workspace.draft.current, workspace) if workspace.draft.current else None,
    )


def _with_short_names(content: SlideContent, sums: dict[str, str]) -> SlideContent:
    paths = [
        path._replace(steps=[step._replace(words=shortened(step.words, sums)) for step in path.steps])
        for path in content.paths
    ]
    return replace(content, sentence=shortened(content.sentence, sums), paths=paths)


def _preview(draft: Draft, workspace: Workspace) -> tuple[str, str]:
    title, change, effect = draft_title(draft, workspace), draft.change, draft.effect
    if isinstance(change, Verdict):
        title += (
            ", in this very situation"
            if is_exact(change, workspace.doc.companion.features)
            else f", {reach_words(change.reach, workspace.doc.switches)}"
        )
    if not (effect and draft.is_current):
        return title, "Working out what that would change…"
    overturns = f" It overturns {count(len(effect.overturned), 'earlier correction')}." * bool(effect.overturned)
    unanswered = left_unanswered(effect)
    return title, f"{effect.headline}.{overturns}" + f" In {unanswered:,} it is left with no answer." * bool(unanswered)


def _live_words(workspace: Workspace) -> str:
    return "The game is paused. G carries on" if workspace.live.status and workspace.live.status.paused else "Live"
