"""Arrow's arrays as features, named as the same values would be in JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mimica.data.lists import length_of
from mimica.data.number_formats import widened
from mimica.data.schema import MISSING, Column, Feature, Kind
from mimica.data.values import MAX_FEATURES, component_names

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_LARGEST_EXACT = 2**53


class _Unusable(Exception):
    """Why a column cannot be a feature."""


class Flattener:
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.exact: dict[Column, Any] = {}
        """The cells of whole numbers too long for a float, such as ids."""

    def columns(self, name: str, cells: Any) -> Iterator[Column]:
        try:
            yield from self._parts(name, cells)
        except _Unusable as reason:
            self.warnings.append(f"“{name}” was left out, since {reason}. To use it, export it as numbers or text.")
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeError):
            self.warnings.append(f"“{name}” was left out, since it holds raw bytes or damaged values.")

    def written(self, column: Column) -> Column:
        return _category(column.name, self.exact[column]) if column in self.exact else column.coded()

    def _parts(self, name: str, cells: Any) -> Iterator[Column]:
        kind = cells.type
        if isinstance(kind, pa.BaseExtensionType):
            if kind.extension_name == "arrow.uuid":
                yield Column.of_texts(name, [cell and str(cell) for cell in cells.to_pylist()])
            else:
                storage = pa.chunked_array([chunk.storage for chunk in cells.chunks], kind.storage_type)
                yield from self._parts(name, storage)
        elif pa.types.is_dictionary(kind):
            yield from self._parts(name, cells.cast(kind.value_type))
        elif pa.types.is_struct(kind):
            for field, inner in zip(kind, cells.flatten(), strict=True):
                yield from self.columns(f"{name}.{field.name}", inner)
        elif pa.types.is_map(kind):
            yield from self._entries(name, cells)
        elif pa.types.is_nested(kind):
            yield from self._components(name, cells)
        else:
            yield self._plain(name, cells)

    def _entries(self, name: str, cells: Any) -> Iterator[Column]:
        listed = cells.cast(pa.list_(pa.struct([cells.type.key_field, cells.type.item_field])))
        keys = pc.list_flatten(listed).flatten()[0].unique()
        if len(keys) > MAX_FEATURES:
            raise _Unusable(f"it has {len(keys):,} different keys")
        for key in keys:
            yield from self.columns(f"{name}.{key.as_py()}", pc.map_lookup(cells, key, "last"))

    def _components(self, name: str, cells: Any) -> Iterator[Column]:
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy().astype(np.int64)
        longest = int(lengths.max(initial=0))
        is_vector = _is_number(cells.type.value_type)
        if longest > MAX_FEATURES:
            raise _Unusable(f"its lists have up to {longest:,} values")
        varies = is_vector and lengths[lengths > 0].min(initial=longest) != longest
        values, starts = pc.list_flatten(cells), np.cumsum(lengths) - lengths
        if len(values) * 100 < len(lengths) * longest > 10**7:
            raise _Unusable(f"a few of its lists are far longer than the rest, with up to {longest:,} values")
        values = pa.chunked_array([values.combine_chunks()]) if longest else values
        if varies:
            yield Column.of_numbers(length_of(name), lengths.astype(float))
        for place, part in enumerate(component_names(longest) if is_vector and not varies else range(longest)):
            yield from self.columns(f"{name}.{part}", values.take(pa.array(starts + place, mask=lengths <= place)))

    def _plain(self, name: str, cells: Any) -> Column:
        kind = cells.type
        if pa.types.is_boolean(kind):
            codes = cells.cast(pa.int32()).fill_null(MISSING).to_numpy()
            return Column(Feature.boolean(name), np.array(codes))
        if pa.types.is_temporal(kind):
            return Column.of_numbers(name, _seconds(cells))
        if not _is_number(kind):
            return _category(name, cells)
        column = Column.of_numbers(name, _numbers(cells))
        if pa.types.is_integer(kind) and (np.abs(column.data) >= _LARGEST_EXACT).any():
            self.exact[column] = cells
        return column


def count_values(cells: Any) -> int:
    if pa.types.is_struct(cells.type):
        return sum(map(count_values, cells.flatten()))
    return count_values(cells.values) if pa.types.is_nested(cells.type) else len(cells)


def count_text_bytes(cells: Any) -> int:
    if pa.types.is_struct(cells.type):
        return sum(map(count_text_bytes, cells.flatten()))
    if pa.types.is_dictionary(cells.type):
        return count_text_bytes(cells.dictionary_decode())
    if pa.types.is_nested(cells.type):
        return count_text_bytes(cells.values)
    return 0 if pa.types.is_primitive(cells.type) else int(cells.nbytes)


def _is_number(kind: Any) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null)
    return any(test(kind) for test in tests)


def _numbers(cells: Any) -> Any:
    if pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.string())  # A direct cast makes 0.3 into 0.30000000000000004.
    if pa.types.is_float32(cells.type):
        return widened(cells.to_numpy())
    # A copy, since Arrow's memory is read-only.
    return np.array(cells.cast(pa.float64(), safe=False).to_numpy())


def _seconds(cells: Any) -> Any:
    kind = cells.type
    ticks = _numbers(cells.cast(pa.int32() if kind.bit_width == 32 else pa.int64()))
    return ticks * 86_400 if pa.types.is_date32(kind) else ticks / _PER_SECOND[getattr(kind, "unit", "ms")]


def _category(name: str, cells: Any) -> Column:
    encoded = cells.cast(pa.large_string()).combine_chunks().dictionary_encode()
    feature, codes = Feature(name, Kind.CATEGORY), encoded.indices.fill_null(MISSING).to_numpy()
    return Column(feature, codes).recoded(feature, [text or None for text in encoded.dictionary.to_pylist()])
