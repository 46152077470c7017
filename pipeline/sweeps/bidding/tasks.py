"""The tasks of a bidding game. They import the kernels only when they run, on the workers."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gamesweep.pipeline.errors import CheckpointError
from gamesweep.pipeline.plan import Checkpoints, Workspace
from gamesweep.pipeline.sweeps.bidding.outline import Share
from gamesweep.solvers.bidding.game.problem import WHOLE, Band, Prizes, Problem

if TYPE_CHECKING:
    import pyarrow as pa

    from gamesweep.solvers.bidding.compiled import Layer, SolvedSet

Pieces = Mapping[tuple[Prizes, Band], "SolvedSet"]
"""The values that a task returns to Dask, by the prizes left and the slice of table rows."""
Rows = Mapping[str, "pa.Table"]
Finish = Callable[..., None]
"""A function that writes a solved game's tables, given the workspace, values and any ready rows."""

_LONGEST_NAME = 100


def checkpoint_name(prizes: Prizes, band: Band = WHOLE) -> str:
    spelt = "_".join(map(str, prizes))
    if len(spelt) > _LONGEST_NAME:
        spelt = hashlib.sha256(spelt.encode()).hexdigest()
    rows = "" if band == WHOLE else f"-band-{band.number + 1}-of-{band.among}"
    return f"layer{len(prizes)}-prizes-{spelt}{rows}"


def patterns_name(left: int) -> str:
    return f"layer{left}-patterns"


def solve_whole(problem: Problem, finish: Finish, workspace: Workspace) -> None:
    from gamesweep.solvers.bidding import compiled

    finish(workspace, compiled.solve(problem))


@dataclass(frozen=True)
class SplitGame:
    """A bidding game that is solved by many tasks, round by round. Its methods are the tasks."""

    problem: Problem
    bands: Mapping[int, int]
    """By cards left, the number of slices into which each prize set's table of values is cut."""
    checkpointed: bool
    keeps: bool

    def arrays(self, workspace: Workspace) -> Checkpoints:
        return workspace.kept if self.keeps else workspace.checkpoints

    def save_patterns(self, workspace: Workspace) -> None:
        from gamesweep.solvers.bidding import compiled

        for left in range(self.problem.cards + 1):
            workspace.kept.save(patterns_name(left), compiled.list_patterns(self.problem, left))

    def solve(self, share: Share, workspace: Workspace, *given: Pieces) -> Pieces | None:
        from gamesweep.solvers.bidding import compiled

        problem, left = self.problem, len(share.sets[0])
        if left == min(self.bands):
            solved = compiled.solve_layers(problem, left)
        else:
            below = self._read(problem.sets_needed(share.sets), workspace, given)
            solved = compiled.solve_sets(problem, share.sets, below, share.band)
        if not self.checkpointed:
            return {(prizes, share.band): each for prizes, each in solved.items()}
        for prizes, each in solved.items():
            packed, about = compiled.pack(problem, prizes, each), compiled.describe(problem, prizes)
            self.arrays(workspace).save(checkpoint_name(prizes, share.band), packed, about)
        return None

    def read_back(self, share: Share, workspace: Workspace) -> None:
        """Load one task's checkpoints, and solve its positions again if any file is damaged."""
        try:
            for prizes in share.sets:
                self._load(prizes, share.band, workspace)
        except CheckpointError:
            self.solve(share, workspace)

    def finish(self, finish: Finish, workspace: Workspace, *given: Pieces) -> None:
        """Solve the game's first rounds, which are cheap, and pass the values to `finish`."""
        from gamesweep.solvers.bidding import compiled

        below = self._read(self.problem.prize_sets(max(self.bands)), workspace, given)
        finish(workspace, compiled.solve(self.problem, below))

    def build_pages(self, band: Band, workspace: Workspace) -> Rows:
        from gamesweep.pipeline.sweeps.bidding import rows
        from gamesweep.solvers.bidding import compiled

        pages = rows.pages_of(self.problem)
        pages = pages[band.of(len(pages))]
        layers = {(page.deck, len(page.mine) - 1) for page in pages}
        games = ((replace(self.problem, decks=(deck,)), left) for deck, left in layers)
        sets = {prizes for game, left in games for prizes in game.prize_sets(left)}
        return rows.later_rows(compiled.Values(self.problem, self._read([*sets], workspace)), pages)

    def finish_pages(self, finish: Finish, workspace: Workspace, *later: Rows) -> None:
        from gamesweep.solvers.bidding import compiled

        decks = self.problem.decks
        top = self._read([*decks, *self.problem.sets_needed(decks)], workspace)
        finish(workspace, compiled.Values(self.problem, top), *later)

    def _read(
        self, sets: Sequence[Prizes], workspace: Workspace, given: Sequence[Pieces] = ()
    ) -> "Layer":
        """Return the values for each set of prizes, from `given` task results or checkpoints."""
        from gamesweep.solvers.bidding import compiled

        held = {key: piece for pieces in given for key, piece in pieces.items()}

        def piece(prizes: Prizes, band: Band) -> "SolvedSet":
            return held[prizes, band] if given else self._load(prizes, band, workspace)

        return {
            prizes: compiled.stack([piece(prizes, band) for band in self.bands_of(prizes)])
            for prizes in sets
        }

    def bands_of(self, prizes: Prizes) -> list[Band]:
        return [Band(number, self.bands[len(prizes)]) for number in range(self.bands[len(prizes)])]

    def _load(self, prizes: Prizes, band: Band, workspace: Workspace) -> "SolvedSet":
        from gamesweep.solvers.bidding import compiled

        about = compiled.describe(self.problem, prizes)
        return compiled.unpack(self.arrays(workspace).load(checkpoint_name(prizes, band), about))
