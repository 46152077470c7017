"""Encode a column for the page: its distinct values in order, and each row's index among them."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.report.bins import Bins
from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.explorer import packing
from gamesweep.pipeline.report.explorer.space import Column
from gamesweep.pipeline.report.plot.colours import FEW_WHOLE_NUMBERS
from gamesweep.pipeline.report.words import in_order
from gamesweep.pipeline.store.sql import identifier

_BANDS = 5
_MOST_FRACTIONS = 5000


class Encoded(NamedTuple):
    column: Column
    values: list[Any]
    """Rising, with None first. NaN, infinities and integers too large for a browser are text."""
    codes: np.ndarray
    is_rounded: np.ndarray | None = None
    """For each row, whether its value here differs from the table's."""

    @property
    def numbers(self) -> np.ndarray:
        return np.array([value for value in self.values if type(value) in (int, float)], float)

    def packed(self, role: str) -> dict[str, Any]:
        column, words = self.column, self.column.words
        return {
            "name": column.name,
            "label": column.label or column.name,
            "sql": identifier(column.name),
            "role": role,
            "values": self.values,
            "codes": packing.planes(self.codes),
            "rounded": self.is_rounded is not None and packing.planes(self.is_rounded),
            "words": {at: words[value] for at, value in enumerate(self.values) if value in words},
        }


def encode(column: Column, cells: pa.ChunkedArray, digits: int | None = None) -> Encoded:
    """Encode a column. With `digits`, its floats are rounded, but never to 0."""
    is_rounded = None
    if digits and pa.types.is_floating(cells.type):
        cells, digits, is_rounded = _rounded(cells, digits)
    found = cells.combine_chunks().dictionary_encode("encode")
    values = found.dictionary.to_pylist()
    if pa.types.is_floating(cells.type):
        values = [v and float(f"{v:.{digits or 17}g}") for v in values]
        values = [
            v if v is None or math.isfinite(v) else str(v).replace("nan", "NaN") for v in values
        ]
    elif pa.types.is_integer(cells.type) and any(abs(v or 0) > 2**53 for v in values):
        values = [v if v is None else str(v) for v in values]
    ordered: list[Any] = [None] * (None in values)
    ordered += sorted({value for value in values if value is not None and type(value) is not str})
    ordered += in_order(value for value in values if type(value) is str)
    places = {value: at for at, value in enumerate(ordered)}
    codes = np.array([places[value] for value in values], np.uint32)[found.indices.to_numpy()]
    return Encoded(column, ordered, codes, is_rounded)


def axis_facts(axis: Encoded, is_scattered: bool) -> dict[str, Any]:
    """Return an axis's kind of control, its scale, and the edges of its bands if it has any."""
    numbers = axis.numbers
    log = len(numbers) > 2 and 0 < 100 * numbers[0] <= numbers[-1]
    log = log and np.median(numbers) < 0.15 * numbers[-1]
    facts = {"isChoice": axis.column.is_choice or not len(numbers), "log": bool(log), "bands": []}
    if is_scattered and len(numbers) > 1:
        bins = Bins.with_round_edges(numbers[0], numbers[-1], _BANDS)
        bins = Bins(0.999 * numbers[0], numbers[-1], _BANDS, log=True) if log else bins
        facts["bands"] = [float(f"{edge:.15g}") for edge in bins.edges]
    elif len(numbers) <= _MOST_FRACTIONS:
        facts["fractions"] = {
            at: text for at, v in enumerate(axis.values) if (text := _fraction(v))
        }
    return facts


def colour_facts(result: Encoded) -> dict[str, Any]:
    """Return a result's colour scale, if it has one, and the values with colours of their own."""
    colouring, numbers = result.column.colouring, result.numbers
    is_few = len(numbers) <= FEW_WHOLE_NUMBERS and float not in map(type, result.values)
    if not colouring and is_few:
        counts = np.bincount(result.codes)
        held = [at for at in np.argsort(-counts, kind="stable") if result.values[at] is not None]
        pairs = zip(sorted(held[:8]), palette.DISTINCT, strict=False)
        colouring = palette.Colouring({result.values[at]: (colour, "") for at, colour in pairs})
    elif not colouring:
        low, high = numbers[[0, -1]] if len(numbers) else (0, 0)
        is_signed = min(-low, high) > 1e-9 * (high - low)
        colouring = palette.Colouring(scale=palette.BALANCED if is_signed else palette.AMOUNT)
    classes = [
        [result.values.index(value), *style]
        for value, style in colouring.classes.items()
        if value is not None and value in result.values
    ]
    return {
        "classes": classes,
        "scale": colouring.scale and palette.stops(colouring.scale),
        "isSigned": colouring.scale in (palette.SIGNED, palette.BALANCED),
        "limits": colouring.limits,
        "ends": colouring.ends,
    }


def _rounded(cells: pa.ChunkedArray, digits: int) -> tuple[pa.ChunkedArray, int, np.ndarray]:
    """Round to significant digits, with more of them if the values share their leading ones."""
    values = cells.to_numpy().astype(float)
    finite = values[np.isfinite(values)]
    with np.errstate(all="ignore"):
        if len(finite) and 0 < np.ptp(finite) < np.abs(finite).max():
            digits = min(15, digits + int(np.log10(np.abs(finite).max() / np.ptp(finite))))
        scale = 10 ** (digits - 1 - np.floor(np.log10(np.abs(values))))
        rounded = np.rint(values * scale) / scale
        is_rounded = np.abs(rounded - values) > 1e-13 * np.abs(values)
    kept = pa.array(
        np.where(np.isfinite(rounded), rounded, values), mask=cells.is_null().to_numpy()
    )
    return pa.chunked_array([kept]), digits, is_rounded


def _fraction(value: object) -> str:
    """Return a value such as 1/3 as a fraction, since its decimal would ask for another point."""
    if type(value) is not float or len(repr(value)) <= 15:
        return ""
    fraction = Fraction(value).limit_denominator(10_000)
    return str(fraction) if float(fraction) == value else ""
