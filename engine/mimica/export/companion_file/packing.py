"""Encoding numbers by their bits, since Godot reads decimals a little wrong, and JSON has no infinity."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Json = dict[str, Any]

FEWEST_CODED = 32


def packed(numbers: ArrayLike) -> str | Json:
    """Base64 of the doubles, or where that is shorter, of the distinct ones and of each number's place among them."""
    flat = np.asarray(numbers, "<f8").ravel()
    # Machines differ in the bits that they give NaN.
    flat = np.where(np.isnan(flat), np.nan, flat)
    if len(flat) >= FEWEST_CODED:
        levels, codes = np.unique(flat, return_inverse=True)
        if len(levels) <= min(2**16, len(flat) // 2):
            return {"levels": _base64(levels), "codes": _base64(codes.astype("u1" if len(levels) <= 2**8 else "<u2"))}
    return _base64(flat)


def table(by_number: Mapping[float, Any]) -> Json:
    """A mapping with numbers for keys, as packed keys beside their values."""
    return {"keys": packed(list(by_number)), "values": list(by_number.values())}


def _base64(array: NDArray[Any]) -> str:
    return base64.b64encode(array.tobytes()).decode()
