"""Refinement of the shootout's air map, against the full grid and against python-adaptive."""

import tempfile
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

import gamesweep
from benchmarks.rows import Row
from gamesweep.solvers.rounded import RoundedPoints, Values
from gamesweep.solvers.shootout import compiled
from gamesweep.solvers.shootout.inputs import read_rules

_OTHER_SEATS = ("0.7", "0.4")
_FIRST_CELLS = 32
_ADAPTIVE_ROUNDS = 50
_ROWS_AT_ONCE = 64


def measure(quick: bool) -> Iterator[Row]:
    """The quick form stops at a 513 by 513 grid, for which the targets are not meant."""
    depth = 4 if quick else 7
    side = (_FIRST_CELLS << depth) + 1
    axis = np.linspace(0, 1, side)
    bands = np.array_split(axis, side // _ROWS_AT_ONCE)
    truth = np.concatenate([_holds(x1.repeat(side), np.tile(axis, len(x1))) for x1 in bands])
    truth = truth.reshape(side, side)
    points = _refine(depth)
    work = f"the borders of a {side:,} by {side:,} map of the air"
    share = len(points["x1"]) / truth.size
    yield Row(
        f"{work}, points solved",
        f"{len(points['x1']):,}, or {share:.2%} of the grid",
        "at most 0.5%",
        None if quick else share <= 0.005,
    )
    wrong = np.mean(_rebuild(points, depth, side) != truth)
    yield Row(
        f"{work}, grid points on the wrong side",
        f"{round(wrong * truth.size):,}, or {wrong:.4%}",
        "under 0.01%",
        None if quick else bool(wrong < 0.0001),
    )
    weighted = points["weight"][points["holds"]].sum()
    exact = np.trapezoid(np.trapezoid(truth.astype(float), axis), axis)
    yield Row(
        f"{work}, share where seat 1 holds",
        f"{weighted:.6f} by weight and {points['holds'].mean():.6f} by count, of {exact:.6f}",
        "",
        None,
    )
    theirs = np.mean(_adaptive(len(points["x1"]), axis) != truth)
    yield Row(
        f"{work}, on the wrong side with python-adaptive's Learner2D at as many points",
        f"{round(theirs * truth.size):,}, or {theirs:.4%}",
        "more than ours",
        bool(theirs > wrong),
    )


def _holds(x1: np.ndarray, x2: np.ndarray) -> np.ndarray:
    """Ask the solver itself, with none of the pipeline in between."""
    first_two = np.concatenate([x1, x2])
    accuracies, picks = np.unique(first_two, return_inverse=True)
    values = Values.of_fractions([*map(Fraction, accuracies), *map(Fraction, _OTHER_SEATS)])
    others = len(accuracies) + np.indices((len(_OTHER_SEATS), len(x1)))[0]
    points = RoundedPoints(values, np.vstack([picks.reshape(2, -1), others]).astype(np.uint32))
    return compiled.solve_points(points, read_rules(4)).fire[:, 0] == 0


def _refine(depth: int) -> dict[str, np.ndarray]:
    first = {"from": 0, "to": 1, "count": _FIRST_CELLS + 1}
    section = dict(zip(("x1", "x2", "x3", "x4"), (first, first, *_OTHER_SEATS), strict=True))
    config = {"shootout": section | {"refine": {"by": "fire1 = 0", "depth": depth}}}
    with tempfile.TemporaryDirectory() as out:
        results = gamesweep.run(config, out, progress=False)
        rows = results.sql("select x1, x2, weight, (fire1 = 0) is true as holds from shootout")
    return {name: rows[name].to_numpy() for name in rows.column_names}


def _rebuild(points: dict[str, np.ndarray], depth: int, side: int) -> np.ndarray:
    """Fill the full grid from coarse to fine. A point not solved copies its cell's corner."""
    solved = np.full((side, side), -1, np.int8)
    rows, columns = (np.rint(points[name] * (side - 1)).astype(int) for name in ("x1", "x2"))
    solved[rows, columns] = points["holds"]
    filled = solved[:: 1 << depth, :: 1 << depth]
    for level in reversed(range(depth)):
        finer = solved[:: 1 << level, :: 1 << level]
        filled = np.where(finer >= 0, finer, filled.repeat(2, 0).repeat(2, 1)[:-1, :-1])
    return filled == 1


def _adaptive(count: int, axis: np.ndarray) -> np.ndarray:
    """Use the default loss. Each request triangulates all points, so requests are batched."""
    from adaptive import Learner2D
    from scipy.interpolate import LinearNDInterpolator

    learner = Learner2D(None, bounds=[(0, 1), (0, 1)])
    # The same first grid as ours, so that both start from the same islands.
    first = axis[:: (len(axis) - 1) // _FIRST_CELLS]
    asked = [(x1, x2) for x1 in first for x2 in first]
    while asked:
        learner.tell_many(asked, _holds(*np.transpose(asked)).astype(float))
        wanted = min(count // _ADAPTIVE_ROUNDS, count - learner.npoints)
        asked = learner.ask(wanted)[0] if wanted > 0 else []
    interpolate = LinearNDInterpolator(list(learner.data), list(learner.data.values()))
    return np.array([interpolate(x1, axis) > 0.5 for x1 in axis])
