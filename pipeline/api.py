"""The functions `run`, `sweep` and `open_results`. Heavy libraries are imported only when used."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gamesweep.pipeline.errors import PartialRunWarning, RunError, with_keywords
from gamesweep.pipeline.results import Results
from gamesweep.pipeline.store.locations import locate
from gamesweep.pipeline.store.snapshot import Snapshot
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

if TYPE_CHECKING:
    from distributed import Client

Out = str | os.PathLike[str]


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: Out | None = None,
    client: Client | None = None,
    *,
    overrides: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Results:
    """Solve all the games that a config describes, and write the results as Parquet tables.

    Repeating the call resumes an unfinished run.

    Parameters
    ----------
    config
        A preset's name, the path of a TOML file, a dict with the same sections, or the folder of a
        run to finish.
    out
        A folder or an `s3://` URL. The default is `outputs/<the config's name>`.
    client
        A `distributed.Client` to run on. It stays open.
    overrides
        Changes to the config, as for `--set`: `["truel.air=forbidden"]`.
    workers
        How many cores of this machine to use. Without `client`, `workers` or `scheduler`, the run
        uses the config's `[cluster]` section, or else every core.
    scheduler
        The address of a running Dask scheduler, or its scheduler file.
    overwrite
        Replace the folder's partitions that were computed with other settings.
    force
        Start even if the sweep is estimated not to fit.
    progress
        Show progress on standard error, or in the notebook.

    Raises
    ------
    InputError
        If the config or the folder cannot be used. Nothing has been written.
    RunError
        If the run fails. What was finished is kept.

    Examples
    --------
    >>> import tempfile, gamesweep
    >>> with tempfile.TemporaryDirectory() as out:
    ...     results = gamesweep.run({"bidding": {"cards": [2, 3]}}, out, progress=False)
    ...     results.row_counts["bidding_games"]
    2
    """
    from gamesweep.pipeline.execution.sweep import Sweep

    try:
        planned = Sweep.of(config, GAMES, out, overrides, client, workers, scheduler)
        planned.run(overwrite=overwrite, force=force, progress=progress)
    except (InputError, RunError) as error:
        error.args = (with_keywords(str(error)),)
        raise
    return open_results(str(planned.folder))


def sweep(
    function: Callable[..., Any] | str,
    axes: Any,
    out: Out | None = None,
    *,
    batch: bool = False,
    seed: int | Sequence[int] = 0,
    repeats: int = 1,
    common_random_numbers: bool = False,
    errors: str = "raise",
    timeout: float | None = None,
    version: str | int | None = None,
    refine: Mapping[str, Any] | None = None,
    select: str | None = None,
    guess: Any = None,
    measure: Callable[[Any], Any] | None = None,
    client: Client | None = None,
    workers: int | None = None,
    scheduler: str | os.PathLike[str] | None = None,
    cluster: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Results:
    """Call a function for many parameter values, and store its results in the table `results`.

    Repeating the call resumes it, and computes only the points that the folder lacks.

    Parameters
    ----------
    function
        Any callable, or `"file.py:name"`. It is given each parameter by keyword, and a NumPy
        generator if it has a parameter `rng`. It returns a number, a mapping, a dataclass or a
        named tuple, or a list of those for several rows. A game class, as `stochastic.Game`
        describes it, is instantiated at each point and solved.
    axes
        A mapping from each parameter to its values, of which every combination is a point. Or a
        data frame, a list of dicts, or the path of a CSV or Parquet file, with a point in each row.
    out
        A folder or an `s3://` URL. The default is `outputs/<the function's name>`.
    batch
        Call the function with arrays that hold many points. It then returns arrays.
    seed
        With the point's values, it decides what `rng`, `random` and `numpy.random` draw. A list
        becomes the column `seed`.
    repeats
        How often each point is run. Above 1, the column `repeat` counts from 0.
    common_random_numbers
        Give every point the same draws within a repeat, so that points differ less by chance.
    errors
        `"raise"` stops at the first exception. `"record"` gives that point nulls, and the
        exception in the column `error`. `"retry"` does too, and like `"raise"` it first tries the
        folder's recorded failures again.
    timeout
        The seconds after which a point counts as failed.
    version
        Your own name for this version of the function. Resuming then checks only that.
    refine
        Add points where neighbours on the grid differ in a SQL expression over the results, as in
        `{"by": "value > 0", "depth": 5}`. Cells are halved up to `depth` times, along the one to
        three axes of real numbers or those listed as `"axes"`. Each row then has a `weight`.
    select, guess, measure
        For a game class. `select` and `guess` choose the equilibrium, as in `stochastic.solve`.
        `measure` is called with each point's solution, and its result is added to the row.
    client, workers, scheduler, force, progress
        As for `run`. The default is every core of this machine.
    cluster
        The keys of a config's `[cluster]` section, to run as SLURM jobs.
    overwrite
        Compute every row again, whatever the folder holds.

    Raises
    ------
    InputError
        If the arguments cannot be used, or the folder holds rows from another function.
    RunError
        If the function raises. What was finished is kept.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as out:
    ...     results = sweep(lambda a, b: a * b, {"a": [1, 2], "b": [10]}, out, progress=False)
    ...     results.sql("select a, b, value from results").to_pylist()
    [{'a': 1, 'b': 10, 'value': 10}, {'a': 2, 'b': 10, 'value': 20}]
    """
    if not (callable(function) or isinstance(function, str)):
        raise InputError(f"{quoted(function)} is not a function. Give one, without calling it.")
    section = {"call": function, "axes" if isinstance(axes, Mapping) else "points": axes}
    section |= {"batch": batch, "seed": seed, "repeats": repeats, "errors": errors}
    optional: dict[str, Any] = {"version": version, "refine": refine, "timeout": timeout}
    optional |= {"common_random_numbers": common_random_numbers or None}
    optional |= {"select": select, "guess": guess, "measure": measure}
    section |= {key: value for key, value in optional.items() if value is not None}
    name = function if isinstance(function, str) else getattr(function, "__name__", "")
    config = {"name": re.split("[:.]", name)[-1].strip("<>") or "sweep", "function": section}
    return run(
        config | ({} if cluster is None else {"cluster": cluster}),
        out,
        client,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        force=force,
        progress=progress,
    )


def open_results(out: Out | Iterable[Out] | Mapping[str, Out]) -> Results:
    """Open the tables of a run, or of several runs as one.

    `out` is a run's folder or `s3://` URL. With a list or a dict of them, each table gets a column
    `run`, which holds the folder's name or its key in the dict. A run that is not finished opens
    too, with a `PartialRunWarning`.
    """
    several = isinstance(out, Iterable) and not isinstance(out, str)
    outs = _named(out if several else [out])  # type: ignore[arg-type, list-item]
    snapshots = {name: Snapshot.of(locate(each)) for name, each in outs.items()}
    for snapshot in snapshots.values():
        if not snapshot.complete:
            warnings.warn(
                f"The run in {snapshot.folder} is partial: it lacks rows or files. "
                "`gamesweep status` says which, and repeating the run finishes it.",
                PartialRunWarning,
                stacklevel=2,
            )
    return Results(snapshots, GAMES, named=several)


def _named(outs: Iterable[Out] | Mapping[str, Out]) -> dict[str, Out]:
    """Name each folder by the shortest ending of its path that distinguishes it."""
    if isinstance(outs, Mapping) and outs:
        return {str(name): out for name, out in outs.items()}
    places = [str(locate(out)) for out in outs]
    if not places or len(set(places)) < len(places):
        raise InputError("Give at least one run's folder, and each only once.")
    steps = [os.fsencode(place).decode(errors="replace").split(os.sep) for place in places]
    for length in range(1, max(map(len, steps)) + 1):
        if len(set(names := ["/".join(path[-length:]) for path in steps])) == len(places):
            break
    return dict(zip(names, places, strict=True))
