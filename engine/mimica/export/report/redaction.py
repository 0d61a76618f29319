"""Taking the values of ignored columns out of a bookmarked moment's explanation.

A bookmark may show a companion from before a column was ignored, and a rule may test an ignored column.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from mimica.analysis.versions import ComparedCompanion
from mimica.data.wording import listing
from mimica.export.ignored import NOT_SHOWN, IgnoredColumns
from mimica.presentation.slide_content import ReasonStep, SlideContent


def redacted(content: SlideContent, side: ComparedCompanion, ignored: IgnoredColumns) -> SlideContent:
    """The slide, with each sentence or step replaced that names an ignored feature, and so may give its value."""
    companion = side.companion
    used = [each.name for each in companion.features] + [each.name for each in companion.derived(side.learner)]
    hidden = list(filter(ignored.covers, dict.fromkeys([*used, *companion.config.features_named])))

    def step(shown: ReasonStep) -> ReasonStep:
        return ReasonStep(f"{names[0]} is {NOT_SHOWN}") if (names := _named_in(shown.words, hidden)) else shown

    sentence = content.sentence
    if names := [f"“{name}”" for name in _named_in(sentence, hidden)]:
        verb = "is" if len(names) == 1 else "are"
        sentence = f"The reason is not shown, since it depends on {listing(names, most=3)}, which {verb} ignored."
    paths = [path._replace(steps=list(map(step, path.steps))) for path in content.paths]
    return replace(content, heading=ignored.with_aliases(content.heading), sentence=sentence, paths=paths)


def _named_in(text: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE)]
