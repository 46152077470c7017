"""`Results`, the object through which users query and plot a run."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gamesweep.pipeline import units
from gamesweep.pipeline.store.reader import Reader, run_user_query
from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import unknown

if TYPE_CHECKING:
    import pandas
    import polars
    import xarray
    from matplotlib.figure import Figure

    from gamesweep.solvers.bidding import OptimalPolicy

_MOST_EMPTY_CELLS = 10**7


class Results(Reader):
    """The tables of one run, or of several as one, as they were when they were opened."""

    def to_pandas(self, sql: str) -> pandas.DataFrame:
        """Run a query as `sql` does, and return its result as a pandas data frame."""
        with run_user_query(self, sql) as answer:
            return answer.df()

    def to_polars(self, sql: str) -> polars.DataFrame:
        """Run a query as `sql` does, and return its result as a Polars data frame."""
        with run_user_query(self, sql) as answer:
            return answer.pl()

    def to_xarray(self, sql: str, dims: str | Sequence[str]) -> xarray.Dataset:
        """Run a query as `sql` does, and return its result on the grid of the columns `dims`.

        At most one row may fall into each cell, and a cell without a row is NaN. The attributes
        hold the run's name, gamesweep's version and, for a function, its version and seed.
        """
        frame, dims = self.to_pandas(sql), [dims] if isinstance(dims, str) else list(dims)
        if not dims:
            raise InputError("dims is empty. Name the columns that span the grid.")
        for name in dims:
            if name not in frame:
                raise unknown("column", name, frame.columns)
        if frame.duplicated(dims).any():
            counts = frame.groupby(dims, dropna=False).nunique(dropna=False).max()
            varying = [name for name in counts.index if counts[name] > 1] or ["another column"]
            raise InputError(
                f"Several rows fall into one cell, in which {' or '.join(varying)} still varies. "
                "Add it to dims, fix it by WHERE, or average by GROUP BY."
            )
        cells = math.prod(frame[name].nunique() for name in dims)
        if cells > 10 * len(frame) + _MOST_EMPTY_CELLS:
            raise InputError(
                f"These {units.count(len(frame), 'row')} form no grid: they would take "
                f"{units.count(cells, 'cell')}. Round the columns, or use to_pandas."
            )
        return frame.set_index(dims).sort_index().to_xarray().assign_attrs(self._attributes)

    @property
    def _attributes(self) -> dict[str, Any]:
        """The attributes that identify the first run, in types that a NetCDF file can hold."""
        record = self.record
        found = {"name": record.name, "gamesweep_version": record.versions["gamesweep"]}
        if function := record.partitions.get("function"):
            given = record.config.get("function", {})
            seed = (given[0] if isinstance(given, list) else given).get("seed", 0)
            found |= {"version": function.settings["version"]}
            found |= {"seed": function.settings.get("seed", seed)}
        for settings in (each.settings for each in record.partitions.values()):
            if "sample" in settings:
                found.setdefault("seed", settings["sample"]["seed"])
                found["sample_seed"] = settings["sample"]["seed"]
        return found

    def plot(self, **options: Any) -> Figure:
        """Draw a table as a map of `color` by `x` and `y`, or as lines of `y` by `x`.

        Parameters
        ----------
        x, y, color : str
            SQL expressions over the columns of one table or view. Without `color`, `y` may be a
            list, which gives a line for each.
        where : str, optional
            A SQL condition that selects the rows.
        sql : str, optional
            A query whose answer is drawn, in place of a table.
        panels, by : str or list of str, optional
            Expressions that get a panel, or a line, for each of their values.
        aggregate : {"mean", "median", "min", "max", "sum"}, optional
            How to combine rows that fall into one cell. Without it, such rows must agree.
        interval : {"ci", "sd"} or pair of numbers, optional
            A band around each line: the 95% confidence interval, the standard deviation, or two
            quantiles.
        to, regions : str or path, optional
            Files to write: the figure as .png, .svg or .pdf, and the regions of a map of
            categories as .csv or .parquet.
        ax : matplotlib.axes.Axes or list of them, optional
            Axes to draw into, one for each panel.
        **options
            The other options of `gamesweep plot`: `table`, `bins`, `xlim`, `ylim`, `clim`, `log`,
            `contour`, `cmap`, `title`, `xlabel`, `ylabel`, `clabel` and `caption`. `colors` maps
            categories or lines to colours.

        Examples
        --------
        >>> import tempfile, gamesweep
        >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8], "x1": 0.3}}
        >>> with tempfile.TemporaryDirectory() as out:
        ...     results = gamesweep.run(config, out, workers=1, progress=False)
        ...     figure = results.plot(x="x2", y="x3", color="target1 = 0")
        >>> figure.get_suptitle()
        'target1 = 0 by x2 and x3'
        """
        from gamesweep.pipeline.report.plot import plot

        return plot(self, **options)

    def atlas(self) -> object:
        """Return the report's interactive page, which Jupyter shows as HTML. No file is written."""
        from gamesweep.pipeline.report.atlas import inline

        return inline(self)

    def policy(
        self, cards: int | str | None = None, *, in_memory: bool = False, **choice: Any
    ) -> OptimalPolicy:
        """Return optimal play in a bidding game that the run has stored with `keep = true`.

        If the run has kept several games, `cards` and rules such as `objective`, `ordering`,
        `ties`, `prizes` and `lead` choose one. `in_memory` reads all of its files at once, and
        not each when it is needed.
        """
        from gamesweep.pipeline.sweeps.bidding.solved import choose

        return choose(self._snapshots.values(), self._games, cards, **choice).open(in_memory)

    def __repr__(self) -> str:
        return f"<{self._caption}: {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        rows = [
            (name, units.count(rows), table.description, ", ".join(names))
            for name, rows in self.row_counts.items()
            for table in [self.describe(name)]
            for names in [table.keys.names + table.columns.names]
        ]
        return html_table(self._caption, ("table", "rows", "holds", "columns"), rows)

    @property
    def _caption(self) -> str:
        state = "complete" if self.complete else "partial"
        return f"Results at {' and '.join(self.runs.values())} ({state})"
