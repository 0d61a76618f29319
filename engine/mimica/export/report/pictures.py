"""Moments' pictures, to be put inside the page."""

import base64
import contextlib

from mimica.pictures.decoding import as_jpeg
from mimica.pictures.index import FilePicture, Picture, PictureIndex, ScenePicture, VideoPicture
from mimica.pictures.reading import LostVideo, PictureReader
from mimica.util.errors import MimicError

LARGE, SMALL = 800, 400
"""The most pixels across a bookmark's picture, and across one in a table."""


class ReportPictures(contextlib.AbstractContextManager["ReportPictures"]):
    """Gives pictures as `data:` addresses. A file's is encoded afresh, so that nothing but its pixels is passed on."""

    def __init__(self, index: PictureIndex) -> None:
        # A log may name any image on this computer, and a report is for other people.
        self.index, self._reader = index, PictureReader(only_nearby=True)
        self.lacks_images = False
        self.lost: dict[str, None] = {}
        """The names of the videos that could not be read."""

    def __exit__(self, *error: object) -> None:
        self._reader.close()

    def at(self, row: int | None, side: int = SMALL) -> str:
        """Blank if a row has no picture, or it cannot be read."""
        return "" if row is None else self.of(self.index.at(row), side)

    def of(self, picture: Picture | None, side: int) -> str:
        if picture is None:
            return ""
        try:
            pixels = self._reader.read(picture, side).pixels
        except MimicError as error:
            if isinstance(error, LostVideo) and isinstance(picture, VideoPicture):
                self.lost[picture.video.name] = None
            self.lacks_images |= isinstance(picture, FilePicture)
            return ""
        data = picture.read() if isinstance(picture, ScenePicture) else as_jpeg(pixels)
        return f"data:image/{'png' if data[1:4] == b'PNG' else 'jpeg'};base64,{base64.b64encode(data).decode()}"
