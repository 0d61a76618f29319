"""The events for a pair that is added from Python."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from mimica.data.column_mapping import ColumnMapping
from mimica.data.entity_ids import KeyedById
from mimica.data.events import Event
from mimica.data.pair_table import Pair
from mimica.data.play_events import RefusedLine
from mimica.data.values import require_state
from mimica.ingest.recording import Recording
from mimica.ingest.states import StateFlattener
from mimica.util.errors import MimicError


class AddedPairs:
    """Flattens the states given to `Session.add_pair`, remembering their layout from one call to the next."""

    def __init__(self) -> None:
        self._flattener: StateFlattener | None = None
        self._expected_count = -1
        """How many pairs the recording will have if the last one was stored, and nothing else has added any."""
        self._events: list[Event] = []

    def events(self, recording: Recording, state: Mapping[str, Any], pair: Pair, mapping: ColumnMapping) -> list[Event]:
        """The pair with this state in it under the recorded names, after any event or warning that it gives rise to."""
        if self._flattener is None or recording.count != self._expected_count:
            self._flattener = StateFlattener(recording, partial(_note_ids, self._events))
        self._events.clear()
        self._expected_count = -1

        def warn(topic: str, message: str) -> None:
            self._events.append(RefusedLine("add_pair", recording.count + 1, "kind", message, kept=True))

        try:
            features, keyed = self._flattener.pair(require_state(state), warn)
        except MimicError as error:
            raise MimicError(f"The pair was not added: {error}.") from None
        self._flattener.accept(warn)
        self._expected_count = recording.count + 1
        if mapping.names:
            features = {mapping.column_of(name): value for name, value in features.items()}
        return [*self._events, replace(pair, state=features, keyed=keyed)]


def _note_ids(events: list[Event], ids: KeyedById) -> bool:
    events.append(ids)
    return True
