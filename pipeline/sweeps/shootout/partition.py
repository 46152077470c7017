"""The share of a sweep that covers the shootouts with one number of players and set of rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies import Block, PointsPartition, block_of, unit_cube
from gamesweep.pipeline.accuracies.estimates import preparing_seconds, probes, stored_bytes
from gamesweep.pipeline.plan import Check, Estimate, Table
from gamesweep.pipeline.points import Sample
from gamesweep.pipeline.sweeps.shootout import checks
from gamesweep.pipeline.sweeps.shootout.rows import rows_of
from gamesweep.pipeline.sweeps.shootout.tables import POINTS, SEATS
from gamesweep.solvers.shootout import cost, counts
from gamesweep.solvers.shootout.inputs import read_rules, spell_rules
from gamesweep.solvers.shootout.rules import Firing, Rules

_STEPS_PER_PART = 2**27
_ROWS_PER_PART = 2**19
_ENGINE_OUTCOMES_PER_PART = 2**24

_FOOTER_BYTES = 16_000
_TASK_SECONDS = 0.02
_WRITING_SECONDS_PER_ROW = 2.5e-7
_BYTES_HELD_PER_ROW = 250


@dataclass(frozen=True)
class ShootoutPartition(PointsPartition):
    rules: Rules

    @property
    def name(self) -> str:
        return "/".join(["shootout", *(f"{key}={value}" for key, value in self._stated.items())])

    @property
    def keys(self) -> Mapping[str, str | int]:
        keys = {**POINTS.added_keys, **self._stated}
        return {name: keys[name] for name in POINTS.keys.names}

    @property
    def tables(self) -> Sequence[Table]:
        return self.labelled(POINTS), self.labelled(SEATS)

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.points.settings, **self._stated, **self.seatings.settings}

    @property
    def points_per_part(self) -> int:
        """The number of points in one output file: a fixed amount of work, capped by memory."""
        seats = self.rules.players
        if self.rules.has_kernel:
            points = _STEPS_PER_PART // counts.kernel_steps(self.rules)
        else:
            points = _ENGINE_OUTCOMES_PER_PART // counts.engine_outcomes(self.rules)
        return max(1, min(points * self.seatings.thinning(), _ROWS_PER_PART // seats))

    def warm_up(self) -> None:
        """Load the kernels without solving any of these points, which may take minutes."""
        from gamesweep.solvers.shootout import compiled

        compiled.load_search(self.rules)
        self.rows(block_of(self.points, 0, 1).take(np.arange(0)))
        if not self.rules.has_kernel:
            rows_of(block_of(unit_cube(1, 2), 0, 1), read_rules(2, firing=Firing.SIMULTANEOUS))

    def rows(self, block: Block) -> Mapping[str, pa.Table]:
        return rows_of(block, self.rules)

    def estimate(self) -> Estimate:
        # A config may ask for more points than a float can count.
        size, parts = min(self.points.size, 10**300), min(self.parts, 10**300)
        seats, solving = self.rules.players, cost.compiled(self.rules)
        kept = max(1, round(self.points.size * self.seatings.share))
        rows = kept * (seats + 1)
        each = solving.seconds * self._passes() + cost.settling_seconds(
            self.rules, lambda: probes(self.points)
        )
        each += (seats + 1) * _WRITING_SECONDS_PER_ROW
        return Estimate(
            rows=rows,
            tasks=self.parts,
            core_seconds=min(kept, size) * each
            + preparing_seconds(self.points)
            + self._reading_seconds()
            + parts * _TASK_SECONDS,
            disk=kept * self._bytes_per_point() + self.parts * _FOOTER_BYTES,
            task_memory=int(solving.memory)
            + self.points.size // self.parts * seats * _BYTES_HELD_PER_ROW,
        )

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        return checks.check(rows[POINTS.name], rows[SEATS.name], self.block(part), self.rules)

    @property
    def _stated(self) -> Mapping[str, str | int]:
        """The number of players and the rules, as they appear in the partition's folder name.

        Optional rules at their default are left out, so the name is the same in every release.
        """
        return {"players": self.rules.players, **spell_rules(self.rules)}

    def _reading_seconds(self) -> float:
        """Estimate the seconds that the general solver takes to list the shootout's states.

        It does so once for each pattern of accuracies that are exactly 0 or 1.
        """
        if self.rules.has_kernel:
            return 0
        patterns = {tuple(a if a in (0, 1) else None for a in x) for x in probes(self.points)}
        return len(patterns) * cost.reading_seconds(self.rules)

    def _passes(self) -> float:
        """Estimate the time to solve one shootout, as a multiple of one ordinary pass in floats.

        Ties, which are common on grids, need a second pass and lead to further equilibria. The
        vectorised solver takes less than one.
        """
        if self.rules.bullets is not None or not self.rules.has_kernel:
            return 1
        if not isinstance(self.points, Sample) or self.rules.worth[1] == self.rules.worth[0]:
            return 3
        return 0.4 if counts.has_plain_points(self.rules) else 1

    def _bytes_per_point(self) -> int:
        """Estimate the bytes that the rows of one shootout take on disk.

        Its accuracies and labels are written in both tables.
        """
        seats, points = self.rules.players, self.points
        chances = 30 if isinstance(points, Sample) else 22
        accuracies, labels = stored_bytes(points)
        given = 2 * accuracies + (seats + 1) * labels
        return round(12 + seats * chances + given)
