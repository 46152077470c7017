"""The interface between a game's sweep and the game-independent `execution` and `store`.

A config's section becomes *partitions*. A partition is computed in *parts*, and part 3 is the file
`part-00003.parquet` in each of the partition's tables. A part is computed in *stages* of *tasks*:

    [truel]   -> truel/firing=fixed/air=allowed -> a part for each block of points -> one task
    [bidding] -> bidding/.../cards=11           -> one part -> a stage for each layer
                                                            -> a task for each block of prize sets

The partition is the unit of identity, the part is the unit of resuming, and the task is the unit
of work. All three follow from the config alone, never from the workers or the time. The one
exception is a user's function, whose cost is unknown: see `TimedPartition`.
"""

from __future__ import annotations

import functools
import hashlib
import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

RUN_COLUMN = "run"
"""The column that names the folder when several are read as one. No table may have it."""
POINT_NUMBER_COLUMN = "_point_number"
"""A column, never stored, that links each result row to its point while a grid is refined."""


@dataclass(frozen=True)
class Table:
    """The schema and description of a table, used by the writer, by `query` and by the docs."""

    name: str
    description: str
    keys: pa.Schema
    """The partition keys. They appear in a file's path, and not in the file."""
    columns: pa.Schema
    """The columns stored in each of the table's files. Each field and key is made by `column`."""
    computed: tuple[str, ...] = ()
    """Float columns that seldom repeat, written with byte-stream split and no dictionary."""
    added_keys: Mapping[str, str | int] = field(default_factory=dict, hash=False)
    """Keys added after the table's first release, each with the value that older files imply."""
    open: bool = False
    """Whether the columns are inferred from the rows, as for the results of a user's function."""


Keys = Mapping[str, str | int]
"""The rules that name a directory of results, such as `{"firing": "fixed", "air": "allowed"}`."""


@dataclass(frozen=True)
class View:
    """A query over a run's tables that users can read by name, as if it were a table."""

    table: Table
    """The view's name, description and columns."""
    sql: str
    reads: tuple[str, ...]
    """The names of the tables in the query."""


def column(name: str, kind: pa.DataType, description: str) -> pa.Field:
    """Return an Arrow field with a description in its metadata."""
    import pyarrow as pa

    return pa.field(name, kind, metadata={"description": description})


@dataclass(frozen=True)
class Attachment:
    """A large setting, such as a user's table of points, which a run saves in a file of its own."""

    content: bytes = field(repr=False)

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Estimate:
    """The estimated time, disk and memory needed to compute the results for one choice of rules."""

    rows: int
    tasks: int
    core_seconds: float
    disk: int
    """The bytes on disk of the finished result files."""
    task_memory: int
    """The bytes of memory that the largest task needs while it runs."""
    held_memory: int = 0
    """The peak bytes of intermediate results that all workers together hold between tasks."""
    checkpoint_disk: int = 0
    """The peak bytes on disk of checkpoints (intermediate results saved for resuming)."""
    is_guess: bool = False
    """Whether the number of points depends on results that are not known yet."""


class Checkpoints(Protocol):
    """A store of named NumPy arrays that one computation saves in the run's folder."""

    @property
    def under(self) -> str:
        """The directory of the arrays, relative to the run's folder."""

    def save(self, name: str, array: np.ndarray, about: str = "") -> None:
        """Save an array atomically. Saving the same name twice is harmless.

        `about` describes the array's contents and layout, and `load` must be given the same text.
        The store also records the partition, the part and a checksum of the game's code.
        """

    def load(self, name: str, about: str = "") -> np.ndarray:
        """Return a saved array. Raise if it is missing, damaged or saved with another `about`."""

    def names(self) -> set[str]: ...

    def remove(self, names: Sequence[str]) -> None: ...


class Workspace(Protocol):
    """Where the tasks of one computation write checkpoints and results. It is pickled with each."""

    @property
    def checkpoints(self) -> Checkpoints:
        """Intermediate arrays saved for resuming, and removed once the results are written."""

    @property
    def kept(self) -> Checkpoints:
        """Arrays that stay as results, such as a game's values. Only a `Keeper` saves any."""

    def publish(self, rows: Mapping[str, pa.Table], points: int = 1) -> None:
        """Write one Parquet file for each table named in `rows`, and mark the files finished.

        For a user's function, `points` says how many points the files cover.
        """


@dataclass(frozen=True)
class Task:
    """A call for a worker: `run(workspace, *results)`, with the results of the tasks it needs."""

    name: str
    """The task's name, unique within its computation, which is shown if the task fails."""
    run: Callable[..., Any] | None
    """A small, picklable, idempotent callable, or None if an earlier run did the work."""
    core_seconds: float
    """The task's estimated run time on one core, by which progress is measured."""
    needs: tuple[str, ...] = ()
    """The names of the tasks in the previous stage whose results this task takes."""


@dataclass(frozen=True)
class Check:
    """The result of one of `verify`'s checks on one file. `failure` is None if the check passed."""

    table: str
    name: str
    failure: str | None = None


class Partition(Protocol):
    """The result rows to compute for one choice of rules, described without holding any data.

    It is immutable and picklable.

    If its points are drawn by SciPy, it also has a `sequence`: see `Design.sequence`. If points can
    be added to it, it is also a `merging.Extensible`.
    """

    @property
    def name(self) -> str:
        """A name that is unique in a run, such as `truel/firing=fixed/air=allowed`."""

    @property
    def keys(self) -> Mapping[str, str | int]: ...

    @property
    def tables(self) -> Sequence[Table]: ...

    @property
    def settings(self) -> Mapping[str, Any]:
        """The config section, as JSON, from which this partition can be planned again.

        Two partitions count as the same if their settings are equal, so configs that give the same
        rows must give equal settings. A value may be an `Attachment`.
        """

    @property
    def version(self) -> int:
        """A version number, raised whenever the code changes these results or their files."""

    @property
    def parts(self) -> int: ...

    def estimate(self) -> Estimate:
        """Estimate the time, disk and memory to compute all these results. This is always quick."""

    def warm_up(self) -> None:
        """Load the kernels and libraries that its tasks need, compiling them on first use.

        A local run calls this before its first task, so that compilation does not distort the
        estimate of the time left.
        """

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        """Yield the remaining tasks for one output part, in groups (stages) that run in order.

        A task of the last stage writes the part's files.

        This runs on the client. Each stage is requested only after the previous one has finished,
        and a stage's results are released when the next one has finished.
        """

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        """Check the rows of one output part against the game's invariants and its exact solver.

        An older folder's files lack the columns that were added since.
        """


@runtime_checkable
class Keeper(Protocol):
    """A sweep that stores arrays as results beside its tables, such as a solved game's values.

    Its tasks may also compute the rows of another partition.
    """

    def joined_with(self, other: Partition) -> Partition | None:
        """Return a partition that writes the tables of both this one and `other`, or None."""

    def check_kept(self, load: Callable[[str], np.ndarray]) -> Iterator[Check]:
        """Check the stored arrays, which `load` returns by name, against the game's invariants."""


@dataclass(frozen=True)
class TimedResult:
    """The outcome of one time-limited task that called a user's function on a range of points."""

    points: int
    seconds: float
    columns: pa.Schema | None
    """The schema of the rows that were published, or None if no point was finished."""
    failure: Exception | None = None
    """The error at the first unfinished point, if there was one. It stops the run."""


@runtime_checkable
class CallsFunction(Protocol):
    """The interface of a sweep whose result rows come from a user's function."""

    @property
    def identity(self) -> Mapping[str, str]:
        """The checksums of the function's code and of all that it uses, by name.

        They make up the `version` setting, and let an error say what changed between runs.
        """

    def shared(self) -> bytes:
        """Return the user's function, pickled for the workers."""

    def measure(self) -> tuple[float, float, float]:
        """Time the function on a few points, and estimate the seconds, rows and bytes per part.

        A part is one point, or the whole sweep if the grid is refined.
        """


@runtime_checkable
class TimedPartition(CallsFunction, Protocol):
    """A sweep of a function of unknown cost, whose files end wherever a task runs out of time.

    Its `parts` is its number of points. A task works through a range of them for some seconds, and
    writes those that it finished to a file numbered by the first. The receipt records how many they
    are, and the rest of the range goes to another task. No row depends on these cuts.
    """

    @property
    def grain(self) -> int:
        """The batch size that tasks must respect: each starts at a multiple of this many points."""

    def points(self, start: int, stop: int) -> pa.Table:
        """Return a table of the parameter values of the points `start` to `stop - 1`."""

    def timed_task(
        self, start: int, stop: int, seconds: float
    ) -> Callable[[Workspace, bytes], TimedResult]:
        """Return a picklable task that computes points `start` to `stop - 1` for `seconds`.

        The task is called with a workspace and the pickled function.
        """


class Game(Protocol):
    """A module of `gamesweep.pipeline.sweeps`, named after its config section.

    It may also have a function `views(tables, partitions)`, which returns a list of `View`. That is
    given a run's tables by name, and the keys of each partition that writes one of `TABLES`.
    """

    TABLES: Sequence[Table]

    def plan(self, section: Mapping[str, Any]) -> Sequence[Partition]:
        """Validate a game's config section, and return its work for each choice of rules.

        This is quick for a sweep of any size.
        """


class Games(Mapping[str, Game]):
    """The games of a package, by config section. Each game is imported when it is first needed."""

    def __init__(self, package: str) -> None:
        found = pkgutil.iter_modules(importlib.import_module(package).__path__)
        self.modules = {module.name: f"{package}.{module.name}" for module in found}

    def __getitem__(self, name: str) -> Any:
        return importlib.import_module(self.modules[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.modules)

    def __len__(self) -> int:
        return len(self.modules)

    @property
    def tables(self) -> dict[str, Table]:
        return {table.name: table for game in self.values() for table in game.TABLES}

    def owner(self, table: str) -> str | None:
        """Return the name of the game that writes `table`, importing as few games as possible."""
        sections = sorted(self, key=lambda section: not table.startswith(section))
        return next((s for s in sections if table in (t.name for t in self[s].TABLES)), None)
