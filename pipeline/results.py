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
        """Run a query, and return its result as a pandas data frame.

        Parameters
        ----------
        sql : str
            A query in DuckDB's SQL, in which each table goes by its name.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> import tempfile, gamesweep
        >>> with tempfile.TemporaryDirectory() as out:
        ...     results = gamesweep.run({"bidding": {"cards": [2, 3]}}, out, progress=False)
        ...     sorted(results.to_pandas("select cards from bidding_games")["cards"])
        [2, 3]
        """
        with run_user_query(self, sql) as answer:
            return answer.df()

    def to_polars(self, sql: str) -> polars.DataFrame:
        """Run a query, and return its result as a Polars data frame.

        Parameters
        ----------
        sql : str
            A query in DuckDB's SQL, in which each table goes by its name.

        Returns
        -------
        polars.DataFrame

        Examples
        --------
        >>> import tempfile, gamesweep
        >>> with tempfile.TemporaryDirectory() as out:
        ...     results = gamesweep.run({"bidding": {"cards": [2, 3]}}, out, progress=False)
        ...     sorted(results.to_polars("select cards from bidding_games")["cards"])
        [2, 3]
        """
        with run_user_query(self, sql) as answer:
            return answer.pl()

    def to_xarray(self, sql: str, dims: str | Sequence[str]) -> xarray.Dataset:
        """Run a query, and return its result on the grid of some of its columns.

        Parameters
        ----------
        sql : str
            A query in DuckDB's SQL, in which each table goes by its name.
        dims : str or list of str
            The columns that become dimensions. At most one row may fall into each cell.

        Returns
        -------
        xarray.Dataset
            A variable for each other column. A cell without a row is NaN.

        Examples
        --------
        >>> import tempfile, gamesweep
        >>> with tempfile.TemporaryDirectory() as out:
        ...     results = gamesweep.run({"bidding": {"cards": [2, 3]}}, out, progress=False)
        ...     grid = results.to_xarray("select cards, value from bidding_games", "cards")
        >>> grid["value"].shape
        (2,)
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
        return frame.set_index(dims).sort_index().to_xarray()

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

        Returns
        -------
        matplotlib.figure.Figure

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
        """Return the report's interactive page, for a notebook's cell to show. No file is written.

        Returns
        -------
        object
            An object that Jupyter displays as HTML.

        Examples
        --------
        >>> import tempfile, gamesweep
        >>> with tempfile.TemporaryDirectory() as out:
        ...     results = gamesweep.run({"bidding": {"cards": [2, 3]}}, out, progress=False)
        ...     page = results.atlas()
        >>> hasattr(page, "_repr_html_")
        True
        """
        from gamesweep.pipeline.report.atlas import inline

        return inline(self)

    def policy(
        self, cards: int | str | None = None, *, in_memory: bool = False, **choice: Any
    ) -> OptimalPolicy:
        """Return optimal play in a bidding game that the run has stored with `keep = true`.

        Parameters
        ----------
        cards : int, optional
            The game's number of cards, if the run has kept several games.
        in_memory : bool
            Read all of the game's files at once. Otherwise each is read when it is needed.
        **choice
            Other rules that choose among several games, such as `objective`, `ordering`, `ties`,
            `prizes` and `lead`.

        Returns
        -------
        OptimalPolicy

        Examples
        --------
        >>> import tempfile, gamesweep
        >>> with tempfile.TemporaryDirectory() as out:
        ...     config = {"bidding": {"cards": 3, "keep": True}}
        ...     results = gamesweep.run(config, out, progress=False)
        ...     results.policy().error_bound < 1e-6
        True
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
