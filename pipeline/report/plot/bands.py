"""The band around a line: a confidence interval, the standard deviation, or two quantiles."""

import numpy as np
from scipy import special

from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.plot.selection import MEASURE, Selection
from gamesweep.pipeline.report.source import Rows
from gamesweep.pipeline.report.words import number
from gamesweep.pipeline.units import count

_Z = float(special.ndtri(0.975))


def sql(plot: Plot) -> str:
    """Return the aggregates from which `with_ends` works out the band."""
    if isinstance(plot.interval, tuple):
        low, high = (f"quantile_cont(value, {level})" for level in plot.interval)
        return f"{low} AS low, {high} AS high"
    if plot.aggregate == "mean":
        return "stddev_samp(value) AS deviation"
    # The median lies between the values of these ranks, counted from either end, with a chance of
    # at least 95%. This is the normal approximation to the binomial, corrected for continuity.
    rank = f"nullif(floor((count(value) + 1 - {_Z:.5f} * sqrt(count(value))) / 2)::BIGINT, 0)"
    values = "list_sort(list(value) FILTER (value IS NOT NULL))"
    return f"{values}[{rank}] AS low, {values}[-{rank}] AS high"


def with_ends(selection: Selection, rows: Rows) -> tuple[Rows, list[str]]:
    """Add the columns `low` and `high` to a plot's rows. Also return notes on what the band is."""
    plot, mean, size = selection.plot, rows["value"], np.maximum(rows["rows"] - rows["nulls"], 1)
    if isinstance(plot.interval, tuple):
        low, high = (f"{number(100 * level)}%" for level in plot.interval)
        words = f"runs from the {low} to the {high} quantile of those rows"
    elif plot.interval == "sd":
        rows = _between(rows, mean, rows["deviation"])
        words = "is one standard deviation of those rows on either side"
    else:
        method = "by order statistics"
        if plot.aggregate == "mean":
            rows, method = _of_mean(selection, rows, size)
        words = (
            f"is the 95% confidence interval of the {plot.aggregate} ({method}), taking those rows "
            "as independent draws"
        )
    lacking = int((np.isfinite(mean) & np.isnan(rows["low"])).sum())
    too_few = f"There are too few rows for a band at {count(lacking, 'point')}."
    return rows, [f"The band {words}.", *[too_few] * bool(lacking)]


def _of_mean(selection: Selection, rows: Rows, size: np.ndarray) -> tuple[Rows, str]:
    """Student's interval has no width at a share of 0 or 1, so a condition gets Wilson's."""
    mean, shares = rows["value"], np.array([value.kind == "truth" for value in selection.values])
    is_share = shares[rows[MEASURE].astype(int) if MEASURE in rows.columns else 0]
    student = special.stdtrit(size - 1, 0.975) * rows["deviation"] / np.sqrt(size)
    wilson = _Z * np.sqrt(np.abs(size * mean * (1 - mean)) + _Z**2 / 4) / (size + _Z**2)
    middle = np.where(is_share, (size * mean + _Z**2 / 2) / (size + _Z**2), mean)
    methods = ["Student's t"] * (not shares.all()) + ["Wilson's for a share"] * bool(shares.any())
    return _between(rows, middle, np.where(is_share, wilson, student)), ", or ".join(methods)


def _between(rows: Rows, middle: np.ndarray, reach: np.ndarray) -> Rows:
    return Rows(rows.columns | {"low": middle - reach, "high": middle + reach})
