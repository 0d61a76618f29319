"""What a verdict, a rule or a mute would change, as the commands report it."""

from typing import Any

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.lost_actions import lost_actions
from mimica.analysis.preview import Previewer, PreviewResult, affordable_rows
from mimica.analysis.timeline import timeline_of
from mimica.companion import Companion
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.wording import change_words
from mimica.session import Session
from mimica.teaching.directives import barred_by
from mimica.teaching.parts import outputs_concerned


def actions_lost_by(draft: Verdict | Rule | Mute, session: Session, learner: str) -> list[str]:
    """The action that a verdict or rule bars, if that leaves it with nowhere to happen."""
    if isinstance(draft, Mute) or (barred := barred_by(draft)) is None:
        return []
    lost = []
    for companion in (own for each in _taught(session).values() for own in companions_concerned(draft, each)):
        timeline, output = timeline_of(companion, session.history, learner), companion.output
        rows = affordable_rows(timeline, companion.row_budget(learner))
        candidates = [action for action in timeline.pairs.actions if output.matches(barred, action)] or [barred]
        lost += lost_actions(candidates, companion, companion.with_change(draft), timeline, learner, rows)
    return list(dict.fromkeys(lost))


def _taught(session: Session) -> dict[str, Companion]:
    """The companions that a draft would change. Teaching that is for every character changes each one's, by name."""
    if (companion := session.to_teach()).config.character is not None:
        return {"": companion}
    return {name: session.acting(name) for name in session.characters}


def companions_concerned(draft: Verdict | Rule | Mute, companion: Companion) -> list[Companion]:
    """The companion of each output that a draft bears on."""
    names = [] if isinstance(draft, Mute) else outputs_concerned(draft, companion.layout)
    return list(map(companion.for_part, names)) or companion.outputs


def preview_lines_and_json(
    session: Session, draft: Verdict | Rule | Mute, learner: str
) -> tuple[list[str], dict[str, Any]]:
    """What the draft would change, as lines of text and as JSON. The characters' counts are added up."""
    previews = {name: _preview_of(each, session, draft, learner) for name, each in _taught(session).items()}
    lines = [f"{name}: " * bool(name) + line for name, (own, _) in previews.items() for line in own if line]

    def total(field: str) -> Any:
        values = [fields[field] for _, fields in previews.values()]
        if isinstance(values[0], list):
            return sorted({each for own in values for each in own})
        if field == "in_play" and any(each is not None for each in values):
            values = [fields["changed"] if fields[field] is None else fields[field] for _, fields in previews.values()]
        return None if None in values else sum(values)

    return lines, {field: total(field) for field in next(iter(previews.values()))[1]}


def _preview_of(
    taught: Companion, session: Session, draft: Verdict | Rule | Mute, learner: str
) -> tuple[list[str], dict[str, Any]]:
    effects, held_out = [], []
    for companion in companions_concerned(draft, taught):
        timeline = timeline_of(companion, session.history, learner)
        effects.append(Previewer(companion, timeline, learner).effect(draft, find_lost=False))
        held_out.append(
            Previewer(companion, timeline, learner, HeldOutCompanions(companion)).effect(draft, find_lost=False)
        )
    effect, unseen = PreviewResult.joined(effects), PreviewResult.joined(held_out)
    lines = [f"{effect.headline}.", effect.shift_words, effect.in_play_words, unseen.likeness_words]
    rows = effect.rows.tolist()
    for verb, verdicts in (("overturns", effect.overturned), ("narrows", effect.narrowed)):
        lines += [f"It {verb} verdict {v.id}: {change_words(v, companion.label)}." for v in verdicts]
    return lines, {
        "asked": effect.asked,
        "changed": len(rows),
        "rows": [pair for pair in map(timeline.session_row, rows) if pair is not None],
        "decisions": [record.number for record in map(timeline.decided, rows) if record],
        "overturned": [v.id for v in effect.overturned],
        "narrowed": [v.id for v in effect.narrowed],
        "more_like": unseen.more_like,
        "less_like": unseen.less_like,
        "in_play": effect.in_play and effect.in_play[0],
    }
