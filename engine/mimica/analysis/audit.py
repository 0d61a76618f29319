"""Checking that each recorded decision is what its model gives."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mimica.companion.answer import Answer
from mimica.companion.characters import Companions
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache
from mimica.data.play_events import DecisionRecord, ranking_to_store
from mimica.session.session import Session

MOST_MODELS = 100
"""How many models the command trains again, unless it is told to check every decision."""
REBUILT_DIFFERS = (
    "This decision was worked out again, and the answer differs from the recorded one, as can happen after an upgrade. "
    "The evidence below is the rebuilt model's."
)


def matches_record(record: DecisionRecord, rebuilt: Answer) -> bool:
    """Whether a decision that was worked out again has the recorded action, context and ranking."""
    ranked = rebuilt.evidence.ranked
    ranking = (ranked, None) if record.ranked_checksum is None else ranking_to_store(ranked)
    has_ranking = ranking == (record.ranked, record.ranked_checksum)
    return has_ranking and (record.action, record.context) == (rebuilt.action, rebuilt.context)


class Audit(NamedTuple):
    """How many stored decisions were checked, and the numbers of those that differ from their rebuilt models'."""

    checked: int
    differing: list[int]


def audit(session: Session, most_models: int | None = None) -> Audit:
    """Work the decisions out again. With `most_models`, only those of that many models, spread from first to last.

    Each model is trained again on all the pairs before it, so a full audit grows with the square of the play.
    """
    runs = [
        (model, len(list(run))) for model, run in itertools.groupby(d.model for d in session.history.decisions.since())
    ]
    configs = zip(_configs(session, [model for model, _ in runs]), runs, strict=True)
    trainings = [list(same) for _, same in itertools.groupby(configs, key=lambda each: each[0].model_key)]
    wanted = set(
        np.linspace(0, len(trainings) - 1, min(most_models or len(trainings), len(trainings))).round().tolist()
    )
    fitted = FitCache()
    decisions, checked, differing = session.history.decisions.since(), 0, list[int]()
    for place, training in enumerate(trainings):
        companions = None
        for config, (_, length) in training:
            run = list(itertools.islice(decisions, length))
            if place in wanted:
                if companions:
                    companions = companions.with_config(config)
                else:
                    companions = Companions.of(config, session.history.recording.pairs(config.trained), fitted)
                again = ((d, companions[d.character].decide_whole_again(d)) for d in run)
                differing += (decided.number for decided, rebuilt in again if not matches_record(decided, rebuilt))
                checked += length
    return Audit(checked, differing)


def _configs(session: Session, models: list[int]) -> Iterator[CompanionConfig]:
    """The configuration that was in force for each of `models`, in one pass over the session's changes."""
    whole, change_log = session.history.change_log, session.history.change_log.at(0)
    steps, mapping = whole.steps, whole.config().mapping
    for model in models:
        if model < change_log.version:  # A slow answer finished after a change, or a rescued session was played on.
            change_log = whole.at(0)
        for step, extent in steps[change_log.version : model]:
            change_log.apply(step, extent)
        yield session.named_like(change_log.config(), mapping)
