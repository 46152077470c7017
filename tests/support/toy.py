"""A third game, whose rows reveal their place and whose tasks can be traced, held up or broken.

Each part adds up `layers` stages of `width` tasks, handed on by Dask or through checkpoints.
"""

import operator
import os
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Check, Estimate, Partition, Table, Task

_KEYS = pa.schema([("base", pa.int16())])
VALUES = Table(
    "toy", "Values.", _KEYS, pa.schema({"n": pa.int64(), "value": "float64"}), ("value",)
)
SUMS = Table("toy_sums", "A sum for each part.", _KEYS, pa.schema({"total": pa.float64()}))
TABLES = (VALUES, SUMS)


def install(patch=operator.setitem):
    """Make `[toy]` a section, as if this file lay in `pipeline/sweeps`."""
    from gamesweep.pipeline.sweeps import GAMES

    patch(GAMES.modules, "toy", __name__)


def plan(section):
    options = {key: value for key, value in section.items() if key != "bases"}
    return [Toy(base, **options) for base in section.get("bases", [1])]


@dataclass(frozen=True)
class Toy(Partition):
    base: int
    parts: int = 2
    rows: int = 5
    layers: int = 0
    width: int = 2
    # None of the following changes the rows that it should give.
    saves: bool = False
    held: int = 0
    pause: float = 0
    desk: str = ""
    """A folder in which tasks log their calls, and find their orders: see `Desk`."""

    tables = TABLES

    @property
    def name(self):
        return f"toy/base={self.base}"

    @property
    def keys(self):
        return {"base": self.base}

    @property
    def settings(self):
        shape = {key: getattr(self, key) for key in ("parts", "rows", "layers", "width")}
        return {"bases": [self.base], **shape}

    def estimate(self):
        tasks, rows = self.parts * (self.layers * self.width + 1), self.parts * self.rows
        return Estimate(rows + self.parts, tasks, tasks * 0.01, 16 * rows, 1000, self.held)

    def stages(self, part, workspace):
        saved, needs = workspace.checkpoints.names(), ()
        for layer in range(self.layers):
            names = [f"{layer}.{block}" for block in range(self.width)]
            yield [
                Task(name, None if name in saved else partial(self._add, part, name), 0.01, needs)
                for name in names
            ]
            needs = () if self.saves else tuple(names)
        yield [Task("top", partial(self._publish, part), 0.01, needs)]

    def check(self, part, rows):
        right = rows["toy"]["value"].to_pylist() == self.values(part).tolist()
        yield Check("toy", "values reveal their place", None if right else "they do not")

    def values(self, part):
        return 1000.0 * self.base + self._places(part) + self.width**self.layers

    def table(self, places, values):
        return pa.table({"n": places, "value": values})

    def _places(self, part):
        return np.arange(part * self.rows, (part + 1) * self.rows)

    def _below(self, layer, workspace, given):
        if self.saves and layer:
            given = [workspace.checkpoints.load(f"{layer - 1}.{b}") for b in range(self.width)]
        return sum(given) if layer else np.ones(1)

    def _add(self, part, name, workspace, *given):
        self._report(part, name)
        total = self._below(int(name.partition(".")[0]), workspace, given)
        return workspace.checkpoints.save(name, total) if self.saves else total

    def _publish(self, part, workspace, *given):
        slip = self._report(part, "top")
        places = self._places(part)
        values = 1000.0 * self.base + places + self._below(self.layers, workspace, given) + slip
        rows = self.table(places, values)
        workspace.publish({"toy": rows, "toy_sums": pa.table({"total": [values.sum()]})})

    def _report(self, part, name):
        time.sleep(self.pause)
        return Desk(Path(self.desk)).obey(f"{self.base}-{part}-{name}") if self.desk else 0


@dataclass(frozen=True)
class Desk:
    """Tasks are called `base-part-name` here."""

    folder: Path

    def order(self, what, task):
        """`hold` it, `fail` it, `stumble` once, `crash` its worker, or `slip` in a wrong value."""
        (self.folder / f"{what} {task}").touch()

    def lift(self, what, task):
        (self.folder / f"{what} {task}").unlink()

    def calls(self):
        return [task for task, _ in self.calls_with_pids()]

    def calls_with_pids(self):
        log = self.folder / "calls"
        lines = log.read_text().splitlines() if log.exists() else []
        return [(task, int(pid)) for task, pid in map(str.split, lines)]

    def forget(self):
        (self.folder / "calls").unlink(missing_ok=True)

    def obey(self, task):
        def ordered(what):
            return (self.folder / f"{what} {task}").exists()

        with (self.folder / "calls").open("a") as log:
            log.write(f"{task} {os.getpid()}\n")
        while ordered("hold"):
            time.sleep(0.01)
        if ordered("crash"):
            os._exit(1)
        if ordered("stumble"):
            self.lift("stumble", task)
            raise ConnectionError("a passing fault")
        if ordered("fail"):
            raise ZeroDivisionError("as ordered")
        return int(ordered("slip"))
