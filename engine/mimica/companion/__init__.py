"""The companion: its configuration, its fitted models, deciding, and one agent's play.

- A `Companion` answers for one output of one character, and sees its pairs, verdicts and rules as that output does. So
  no learner or panel knows of parts or characters. Code that reports on a whole action goes through `outputs` or
  `whole`.
- `decide` keeps no history. `play.step` adds an agent's derived features and habits, and is the one step of play for
  the host, `predict`, evaluation and Python.
- A held-out companion is an ordinary one that leaves out a block of the recording, so rows keep their numbers. It has
  its own weighted sums: take them from `Decision.sums`, and not from the timeline.
- `auto` is some learners with settings for them, and `Companion.components` gives those models.
- A correction changes a model without a refit, through `Model.reinforced`. The fitted model stays as it was, so undo
  costs nothing. A preview is the change itself: `Companion.with_change` applies a draft as the change log would.
- Nothing that holds a model may be in a reference cycle, since the collector does not count the bytes that wait for it.
"""

from mimica.companion.companion import Companion

__all__ = ["Companion"]
