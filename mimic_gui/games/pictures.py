"""A game's pixels as a picture to show, and as one to send."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage


def image_of(pixels: NDArray[np.uint8]) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def jpeg_of(image: QImage, width: int, quality: int) -> bytes:
    small, buffer = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation), QBuffer()
    small.save(buffer, "JPEG", quality)  # type: ignore[call-overload]
    return bytes(buffer.data().data())
