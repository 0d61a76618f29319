"""Columns that name a picture of each moment."""

from mimica.data.schema import Feature, Kind
from mimica.readers.non_inputs.evidence import FEWEST_ROWS, vocabulary, words_of

MOSTLY, TEXTS_TRIED = 0.8, 50
MORE_THAN_SPRITES = 100
"""This many different images are pictures of moments, whatever their column is called."""
_ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff")
_PICTURE = vocabulary("image img frame screenshot screen picture pic photo camera cam capture snapshot")
_BESIDE_PICTURE = vocabulary("file filename filepath path name game state obs observation info array rgb png jpg")


def is_image_path(text: str) -> bool:
    return text.rstrip().lower().endswith(_ENDINGS)


def holds_pictures(feature: Feature, is_ignored: bool = False) -> bool:
    """Whether its values are paths of images, and not just a few that stand for kinds of thing, as sprites' do."""
    if feature.kind is not Kind.CATEGORY or not (values := feature.values):
        return False
    tried = values[:: len(values) // TEXTS_TRIED + 1]
    if sum(map(is_image_path, tried)) < MOSTLY * len(tried):
        return False
    return _is_named_for_pictures(feature.name) or len(values) >= (FEWEST_ROWS if is_ignored else MORE_THAN_SPRITES)


def _is_named_for_pictures(name: str) -> bool:
    """As `screenshot` and `image_path` are, and `enemy_image` is not."""
    words = words_of(name)
    return bool(words & _PICTURE) and words <= _PICTURE | _BESIDE_PICTURE
