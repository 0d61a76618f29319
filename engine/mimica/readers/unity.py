"""Unity ML-Agents demonstrations: protobuf messages, each after its length.

An observation goes with the action in the next record, so a record that ends an episode starts no pair.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from mimica.data.events import SkippedLine
from mimica.data.wording import count
from mimica.readers import limits
from mimica.readers.reader import BinaryReader
from mimica.readers.source import Source
from mimica.readers.steps import Steps
from mimica.readers.table import BLOCK, CUT_OFF, Table
from mimica.util.errors import MimicError, Progress

BRAIN_AT = 33
"""The bytes before this are kept for the metadata."""
IMAGE_RANK = 3

# Only the fields that are read, under the numbers that ML-Agents gives them. Brackets mean repeated.
_MESSAGES = {
    "Metadata": {3: "int32 steps"},
    "Floats": {1: "[float] values"},
    "Sensor": {1: "[int32] shape", 3: "bytes picture", 4: "Floats floats", 8: "bytes name"},
    "Info": {1: "[float] stacked", 2: "[bytes] pictures", 4: "[float] action", 8: "bool done", 13: "[Sensor] sensors"},
    "Action": {1: "[float] legacy", 6: "[float] continuous", 7: "[int32] discrete"},
    "Record": {1: "Info info", 2: "Action action"},
    "OnlyInOld": {4: "[float] action", 10: "int32 agent"},
}


def recognises(head: bytes) -> bool:
    """Whether it starts with the metadata's length, and then its first field: version 1."""
    return head[1:3] == b"\x08\x01" and head[0] < BRAIN_AT


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    name, metadata = source.name, _parsed("Metadata", source.head[1 : 1 + source.head[0]])
    limits.limit_rows(name, 0 if metadata is None else metadata.steps, can_sample=False)
    data = source.whole_if_within_limit(progress)
    messages = _messages(data, BRAIN_AT)
    if metadata is None or next(messages, None) is None:
        raise MimicError(f"{name} is a Unity ML-Agents recording whose start is cut off or damaged. Copy it again.")
    promised = max(0, metadata.steps)
    if not promised and len(data) > limits.MAX_ROWS:
        steps = sum(1 for _ in itertools.islice(_messages(data, BRAIN_AT), 1, limits.MAX_ROWS + 2))
        limits.limit_rows(name, steps, can_sample=False, is_all=False)
    recording, found = _Recording(name), 0
    for found, message in enumerate(messages, 1):
        if not found % BLOCK:
            progress("Reading the log", found / promised if promised else 0)
        recording.add(found, message)
        limits.limit_skipped(name, recording.steps.skipped, found - len(recording.steps.skipped))
        if found == promised:
            break  # Unity leaves a stray copy of the metadata after the last record.
    table = recording.table()
    table.data = data
    if not promised:
        table.warnings.append("The recording was never closed, as when Unity crashes, so its end may be missing.")
    elif found < promised:
        table.warnings.append(f"The recording should have {count(promised, 'step')}, but ends after {found:,}.")
    return table


READER = BinaryReader((".demo",), recognises, read)


class _Recording:
    def __init__(self, name: str) -> None:
        self.steps = Steps(name, single_precision=True)
        self.is_old: bool | None = None
        self.episode = 0
        self.waiting: list[float] | None = None
        """The last record's observation. What was done about it is in the next record."""
        self.has_images = False
        self.sensors: list[tuple[str, int]] | None = None
        """The first record's, each with how many numbers it has. Older versions of ML-Agents give no names."""
        self.mixed_actions: tuple[int, int] | None = None

    def add(self, number: int, message: bytes | None) -> None:
        info, action = self._info_and_action(message) if message else (None, [])
        if info is None:
            if self.waiting is not None:
                self.steps.skipped.append(
                    SkippedLine(number - 1, "its action is in the next record, which is unreadable")
                )
            self.steps.skipped.append(SkippedLine(number, "the record is damaged" if message else CUT_OFF))
            self.waiting = None
            return
        if self.waiting is not None:
            self.steps.add(number - 1, self.episode, self.waiting, action)
        self.waiting = None if info.done else self._observation(info)
        self.episode += info.done

    def _info_and_action(self, message: bytes) -> tuple[Any, list[float]]:
        if self.is_old is None and (probe := _parsed("OnlyInOld", message)) is not None:
            self.is_old = bool(probe.action or probe.agent)
        if (record := _parsed("Info" if self.is_old else "Record", message)) is None:
            return None, []
        if self.is_old:
            return record, record.action[:]
        discrete, continuous = record.action.discrete[:], record.action.continuous[:]
        if discrete and continuous:
            self.mixed_actions = len(discrete), len(continuous)
        return record.info, discrete + continuous or record.action.legacy[:]

    def _observation(self, info: Any) -> list[float]:
        numbers: list[float] = info.stacked[:]
        self.has_images |= bool(info.pictures)
        if self.sensors is None:
            self.sensors = [
                (" ".join(sensor.name.decode(errors="replace").split()), len(sensor.floats.values))
                for sensor in info.sensors
                if sensor.floats.values and len(sensor.shape) < IMAGE_RANK
            ]
        for sensor in info.sensors:
            if sensor.picture or len(sensor.shape) >= IMAGE_RANK:
                self.has_images = True
            else:
                numbers += sensor.floats.values[:]
        return numbers

    def table(self) -> Table:
        table = self.steps.table()
        self._name_observations(table)
        if self.has_images:
            table.warnings.append("The recording's images were left out, since Mimic learns from numbers only.")
        if self.mixed_actions:
            discrete, continuous = self.mixed_actions
            table.warnings.append(f"The action columns are {discrete} discrete and then {continuous} continuous.")
        return table

    def _name_observations(self, table: Table) -> None:
        sensors, observations = self.sensors or [], [name for name in table.names if name not in table.action_columns]
        names = [name and (name if size == 1 else f"{name}.{at}") for name, size in sensors for at in range(size)]
        if len(names) != len(observations) or not any(names):
            return
        uses = Counter(name.casefold() for name in (*names, *table.names, "action"))
        both = zip(observations, names, strict=True)
        table.sensor_names = {column: name for column, name in both if name and uses[name.casefold()] == 1}
        table.sensors = tuple(f"{name or 'unnamed'} ({size})" for name, size in sensors)


def _messages(data: bytes, at: int) -> Iterator[bytes | None]:
    """Each message from `at` on. The last is None if it is not all there."""
    end = len(data.rstrip(b"\0"))  # A crash pads a file with zeros.
    while at < end:
        length = 0
        for place, byte in enumerate(data[at : at + 5]):
            length |= (byte & 0x7F) << 7 * place
            at += 1
            if byte < 0x80:
                break
        if not length or at + length > len(data):
            yield None
            return
        yield data[at : at + length]
        at += length


def _parsed(kind: str, message: bytes) -> Any:
    """None if it is damaged."""
    classes, damaged = _protobuf()
    try:
        return classes[kind].FromString(message)
    except damaged:
        return None


@cache
def _protobuf() -> tuple[dict[str, Any], type[Exception]]:
    """A class for each message, and what they raise. Made on demand, since few logs need the library."""
    from google.protobuf import descriptor_pb2, message, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="demonstration.proto", syntax="proto3")
    for kind, fields in _MESSAGES.items():
        described = file.message_type.add(name=kind)
        for number, declaration in fields.items():
            written, name = declaration.split()
            held = written.strip("[]")
            field = described.field.add(name=name, number=number)
            field.label = field.LABEL_OPTIONAL if held == written else field.LABEL_REPEATED
            if held in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{held}"
            else:
                field.type = getattr(field, f"TYPE_{held.upper()}")
    return message_factory.GetMessages([file]), message.DecodeError
