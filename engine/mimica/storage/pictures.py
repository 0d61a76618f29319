"""Scenes' pictures are stored apart from the events, so that only whoever shows one has to read it."""

import itertools
import time
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from mimica.data.events import Event
from mimica.data.play_events import Scene

_ids = itertools.count(time.time_ns())
"""Picture ids. They start from the clock, so that a scene never finds another session's picture under its id."""


class Picture(NamedTuple):
    id: int
    body: bytes
    checksum: int

    @staticmethod
    def of(id_: int, image: bytes) -> "Picture":
        return Picture(id_, image, zlib.crc32(image))


def extract_pictures(events: Iterable[Event]) -> Iterator[Event | Picture]:
    """The events, with each scene's image taken out as a `Picture` that the scene refers to."""
    for event in events:
        if isinstance(event, Scene) and event.image:
            yield (picture := Picture.of(event.picture or next(_ids), event.image))
            yield replace(event, image=b"", picture=picture.id)
        else:
            yield event
