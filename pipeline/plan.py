"""The interface between a game's sweep and the game-independent `execution` and `store`.

A config's section becomes *partitions*. A partition is computed in *parts*, and part 3 is the file
`part-00003.parquet` in each of the partition's tables. A part is computed in *stages* of *tasks*:

    [truel]   -> truel/firing=fixed/air=allowed -> a part for each block of points -> one task
    [bidding] -> bidding/.../cards=11           -> one part -> a stage for each layer
                                                            -> a task for each block of prize sets

The partition is the unit of identity, the part is the unit of resuming, and the task is the unit
of work. All three follow from the config alone, never from the workers or the time. The one
exception is a user's function, whose cost is unknown: see `FunctionPartition`.
"""

from __future__ import annotations

import functools
import hashlib
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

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
        """Arrays that stay as results, such as a solved game's values."""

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


class Partition:
    """The result rows to compute for one choice of rules, described without holding any data.

    A subclass is immutable and picklable. It gives the name, tables, settings and estimate, and
    overrides whichever of the defaults do not fit.
    """

    version: ClassVar[int] = 1
    """Raised whenever the code changes these results or their files."""
    keeps_arrays: ClassVar[bool] = False
    """Whether it stores arrays as results beside its tables, such as a solved game's values."""
    calls_function: ClassVar[bool] = False
    """Whether its rows come from a user's function, so that equal settings may give other rows."""

    @property
    def name(self) -> str:
        """A name that is unique in a run, such as `truel/firing=fixed/air=allowed`."""
        raise NotImplementedError

    @property
    def tables(self) -> Sequence[Table]:
        raise NotImplementedError

    @property
    def settings(self) -> Mapping[str, Any]:
        """The config section, as JSON, from which this partition can be planned again.

        Two partitions count as the same if their settings are equal, so configs that give the same
        rows must give equal settings. A value may be an `Attachment`.
        """
        raise NotImplementedError

    @property
    def keys(self) -> Keys:
        return {}

    @property
    def parts(self) -> int:
        return 1

    @property
    def sequence(self) -> str | None:
        """A checksum of the sample that SciPy draws for its points, if the record needs one."""
        return None

    def estimate(self) -> Estimate:
        """Estimate the time, disk and memory to compute all these results. This is always quick."""
        raise NotImplementedError

    def estimate_of(self, parts: Iterable[range]) -> Estimate:
        """Estimate the work of only these ranges of parts."""
        whole, share = self.estimate(), Fraction(sum(r.stop - r.start for r in parts), self.parts)
        return replace(
            whole,
            rows=int(whole.rows * share),
            tasks=int(whole.tasks * share),
            core_seconds=whole.core_seconds * share,
            disk=int(whole.disk * share),
        )

    @property
    def is_small(self) -> bool:
        """Whether its kernels may do without compiling, so that it needs no `warm_up`."""
        return False

    def require_columns(self, table: str, dropped: Sequence[str]) -> None:
        """Raise `InputError` if the partition needs columns that an older folder's table lacks."""

    def warm_up(self) -> None:
        """Load or compile the kernels that its tasks need.

        A local run calls this before its first task, so that compiling does not distort the
        estimate of the time left.
        """

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        """Yield the remaining tasks of one part, in groups (stages) that run in order.

        A task of the last stage writes the part's files. This runs on the client. Each stage is
        requested after the previous one has finished, and a stage's results are released when the
        next one has finished.
        """
        raise NotImplementedError

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        """Check the rows of one part against the game's invariants and its exact solver.

        An older folder's files lack the columns that were added since.
        """
        return iter(())

    def check_kept(self, load: Callable[[str], np.ndarray]) -> Iterator[Check]:
        """Check the arrays that it keeps, which `load` returns by name."""
        return iter(())

    def merged_with(self, other: Any) -> Partition | None:
        """Return a partition with the rows of this one and of `other`, which has the same name.

        Returns None, or raises `InputError`, if the two cannot share their files.
        """
        return None

    def grown_from(self, earlier: Any) -> Partition | None:
        """Return a partition with this one's rows whose first parts are those of `earlier`.

        Returns None if that is not possible, as when `earlier` has a row that this one lacks.
        """
        return None

    def joined_with(self, other: Partition) -> Partition | None:
        """Return a partition whose tasks also write the tables of `other`, or None."""
        return None


class Game(Protocol):
    """A package in `sweeps`, named after its config section.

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
