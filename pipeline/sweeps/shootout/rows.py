"""Convert the shootout solver's arrays to the rows of its two tables."""

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies import Block
from gamesweep.pipeline.points.columns import bits, numbers, truths, words
from gamesweep.pipeline.sweeps.shootout.tables import ACCURACIES, POINTS, SEATS
from gamesweep.solvers.shootout.rules import AirBest, Rules, Status


def rows_of(block: Block, rules: Rules) -> dict[str, pa.Table]:
    from gamesweep.solvers.shootout import batch, compiled

    answers = batch.solve_points(block, rules)
    status = compiled.statuses(answers)
    solved = status != list(Status).index(Status.UNSOLVED)
    settled = compiled.are_settled(answers)
    several, verdicts = compiled.have_several(answers), answers.air_best.ravel()
    x, point, seats = block.x, block.numbers, rules.players
    points = [
        numbers(point),
        *map(numbers, x),
        *[pa.nulls(len(block), pa.float64())] * (len(ACCURACIES) - seats),
        words(list(Status), status),
        _floats(answers.regret),
        _floats(answers.turns),
        truths(several > 0, _valid(several >= 0)),
        truths(settled, bits((solved | ~settled) & rules.has_kernel)),
    ]
    by_seat = [
        numbers(np.repeat(point, seats)),
        numbers(np.tile(np.array(rules.seats, np.int8), len(block))),
        numbers(x.T.ravel()),
        numbers(answers.rank.ravel()),
        _where(answers.target.ravel(), answers.target.ravel() >= 0),
        *map(
            _floats, (answers.fire, answers.air_gain, answers.win, answers.survival, answers.payoff)
        ),
        words(list(AirBest), np.maximum(verdicts, 0), _valid(verdicts >= 0)),
    ]
    point_of_row = np.repeat(np.arange(len(block)), seats) if block.labels else None
    return {
        POINTS.name: block.labelled(pa.Table.from_arrays(points, POINTS.columns.names)),
        SEATS.name: block.labelled(
            pa.Table.from_arrays(by_seat, SEATS.columns.names), point_of_row
        ),
    }


def _floats(values: np.ndarray) -> pa.Array:
    return _where(values.ravel(), ~np.isnan(values.ravel()))


def _where(values: np.ndarray, valid: np.ndarray) -> pa.Array:
    return numbers(values, _valid(valid))


def _valid(valid: np.ndarray) -> pa.Buffer | None:
    return None if valid.all() else bits(valid)
