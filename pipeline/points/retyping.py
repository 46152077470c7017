"""Convert an earlier run's points to the columns and types of a new sweep that extends them.

The points keep their numbers:

    a = [1, 2]    before    a = [1, 2, 2.5], repeat = [0, 1]    is    a = [1.0, 2.0], repeat = [0]
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.points.axes import Parameter
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.grid import Grid
from gamesweep.pipeline.points.sample import Sample
from gamesweep.pipeline.points.table import PointTable
from gamesweep.pipeline.points.unions import Union

_EXACT_IN_A_FLOAT = 2**53


def retyped(old: Design, new: Design, constants: Mapping[str, int]) -> Design:
    """Return the points `old` with a column per constant, and floats wherever `new` has floats.

    An integer parameter stays an integer if floats cannot hold its values exactly.
    """
    floats = [field.name for field in new.axis_fields if field.type == pa.float64()]
    if isinstance(old, Union):
        designs = tuple(retyped(design, new, constants) for design in old.designs)
        return Union(designs) if len({frozenset(d.axis_fields) for d in designs}) == 1 else old
    if isinstance(old, PointTable):
        return _retyped_table(old.rows, floats, constants)
    assert isinstance(old, Grid | Sample)
    pairs = zip(old.names, old.axes, strict=True)
    axes = [_as_floats(axis) if name in floats else axis for name, axis in pairs]
    axes += [Parameter((value,), pa.int64()) for value in constants.values()]
    return replace(old, axes=tuple(axes), axis_names=(*old.names, *constants))


def _as_floats(axis: Any) -> Any:
    if not isinstance(axis, Parameter) or axis.type != pa.int64():
        return axis
    if max(map(abs, axis.take(np.array([0, axis.count - 1])).tolist())) >= _EXACT_IN_A_FLOAT:
        return axis
    if isinstance(axis.values, tuple) or axis.count == 1:
        return Parameter(tuple(map(float, axis.take(np.arange(axis.count)))), pa.float64())
    return Parameter(axis.values, pa.float64())


def _retyped_table(rows: pa.Table, floats: Collection[str], constants: Mapping[str, int]) -> Design:
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    for name, cells in columns.items():
        if name in floats and cells.type == pa.int64():
            as_floats = cells.cast(pa.float64(), safe=False)
            columns[name] = as_floats if as_floats.to_pylist() == cells.to_pylist() else cells
    columns |= {name: np.full(len(rows), value, np.int64) for name, value in constants.items()}
    return PointTable.of(pa.table(columns))
