"""Convert an earlier run's points to the columns and types of a new sweep that extends them.

The points keep their numbers:

    a = [1, 2]    before    a = [1, 2, 2.5], repeat = [0, 1]    is    a = [1.0, 2.0], repeat = [0]
"""

from collections.abc import Mapping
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


def retyped(old: Design, new: Design, constants: Mapping[str, Any]) -> Design:
    """Return the points `old` with a column per constant, and with the types that `new` has.

    A column keeps its type, and a constant is left out, where the new type would change a value.
    """
    kinds = {field.name: field.type for field in new.axis_fields}
    if isinstance(old, Union):
        designs = tuple(retyped(design, new, constants) for design in old.designs)
        return Union(designs) if len({frozenset(d.axis_fields) for d in designs}) == 1 else old
    fitting = (_converted([value], kinds[name]) for name, value in constants.items())
    added = {name: cell for name, cell in zip(constants, fitting, strict=True) if cell}
    if isinstance(old, PointTable):
        columns = dict(zip(old.names, old.rows.columns, strict=True))
        for name in (name for name in columns if _widens(columns[name].type, kinds.get(name))):
            columns[name] = _converted(columns[name].to_pylist(), kinds[name]) or columns[name]
        columns |= {name: pa.repeat(cell[0], old.size) for name, cell in added.items()}
        return PointTable.of(pa.table(columns))
    assert isinstance(old, Grid | Sample)
    axes = [
        _retyped_axis(axis, kinds.get(name)) for name, axis in zip(old.names, old.axes, strict=True)
    ]
    axes += [Parameter(tuple(cell.to_pylist()), cell.type) for cell in added.values()]
    return replace(old, axes=tuple(axes), axis_names=(*old.names, *added))


def _retyped_axis(axis: Any, kind: pa.DataType | None) -> Any:
    if not isinstance(axis, Parameter) or not _widens(axis.type, kind):
        return axis
    if isinstance(axis.values, tuple) or axis.count == 1:
        values = _converted(axis.take(np.arange(axis.count)).tolist(), kind)
        return Parameter(tuple(values.to_pylist()), kind) if values else axis
    ends = axis.take(np.array([0, axis.count - 1])).tolist()
    return Parameter(axis.values, kind) if _converted(ends, kind) else axis


def _widens(old: pa.DataType, new: pa.DataType | None) -> bool:
    return new is not None and (old == pa.null() or (old, new) == (pa.int64(), pa.float64()))


def _converted(values: list[Any], kind: pa.DataType) -> pa.Array | None:
    """Return the values as an array of another type, or None if that cannot hold them exactly."""
    try:
        array = pa.array(values, kind)
    except (pa.ArrowException, OverflowError, TypeError):
        return None
    return array if array.to_pylist() == values else None
