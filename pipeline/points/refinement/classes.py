"""Classify grid points by a SQL expression over their results, to find where to refine the grid."""

from collections.abc import Hashable

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.points.refinement.lattice import NUMBER
from gamesweep.pipeline.store.sql import identifier
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted


class Classifier:
    """Numbers the distinct values that a SQL expression takes on result rows, including null."""

    def __init__(self, expression: str) -> None:
        self._expression = expression
        self._numbers: dict[Hashable, int] = {}

    def classify(self, rows: pa.Table, first: int, count: int) -> np.ndarray:
        """Return a class number for each of `count` points from `first`, given their result rows.

        Points share a class if the SQL expression has the same set of values on their rows.
        """
        values: list[frozenset[Hashable]] = [frozenset()] * count
        points = (rows[NUMBER.name].to_numpy() - first).tolist()
        for point, value in zip(points, self._evaluate(rows), strict=True):
            values[point] |= {value}
        numbers = self._numbers
        return np.array([numbers.setdefault(each, len(numbers)) for each in values], np.int32)

    def _evaluate(self, rows: pa.Table) -> list[Hashable]:
        import duckdb

        # The expression may come from a folder's record, so it must not reach files or the network.
        with duckdb.connect(config={"enable_external_access": False, "threads": 1}) as connection:
            try:
                table = connection.from_arrow(rows)
                expression = duckdb.SQLExpression(self._expression)
                if self._expression in rows.column_names:
                    expression = duckdb.SQLExpression(identifier(self._expression))
                # A filter refuses aggregates and windows, whose values would depend on the batch.
                table.filter(expression.isnull())
                answer = table.select(expression).to_arrow_table()
            except duckdb.Error as error:
                cause = str(error).split("\n\n")[0].strip()
                raise self._error(f"fails. {cause}") from None
        if answer.num_columns > 1 or len(answer) != len(rows):
            raise self._error("must give one value for each row")
        return list(map(self._as_class, answer.column(0).to_pylist()))

    def _as_class(self, value: object) -> Hashable:
        """Turn a value of the SQL expression into a hashable key. Raise for a fractional float.

        A column can be integers in one batch and floats in the next, so 1 and 1.0 are equal keys.
        """
        if isinstance(value, list | dict):
            return tuple(map(self._as_class, value.values() if isinstance(value, dict) else value))
        if value != value:
            return "NaN", None
        if isinstance(value, float) and value % 1 > 0:
            raise self._error(
                f"has values such as {value:g}, which would differ in every cell: "
                "compare it with a number, or round it down to a whole one with floor()"
            )
        return value

    def _error(self, fault: str) -> InputError:
        return InputError(f"refine.by: {quoted(self._expression)} {fault}")
