"""From the solver's arrays to Arrow tables, which share their memory."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pipeline.sweeps.truel.block import Block
from pipeline.sweeps.truel.tables import EQUILIBRIA, TRUEL
from solvers.truel.rules import Air, Lineup, Rules, Verdict


def truel_rows(block: Block, rules: Rules) -> pa.Table:
    from solvers.truel import compiled

    answers = compiled.solve(block.stock, block.picks, rules)
    no_equilibrium = answers.doubtful if answers.doubtful.any() else None
    if rules.air is Air.ALLOWED:
        about_the_air = [
            pa.array(answers.air_gain, mask=no_equilibrium),
            _words(list(Verdict), answers.air_verdict, no_equilibrium),
            answers.peace_price,
        ]
    else:
        about_the_air = [pa.nulls(len(answers.lineup))] * 3
    columns = [
        *answers.accuracies,
        *(pa.array(column, mask=no_equilibrium) for column in (*answers.targets, *answers.wins)),
        *about_the_air,
        *answers.ranked,
        _words(list(Lineup), answers.lineup),
        _words([lineup.cycle for lineup in Lineup], answers.lineup),
    ]
    return pa.Table.from_arrays(columns, schema=TRUEL.columns)


def equilibria_rows(block: Block, rules: Rules) -> pa.Table:
    from solvers.truel import compiled

    found = compiled.all_equilibria(block.stock, block.picks, rules)
    columns = [*found.accuracies, *found.targets, *found.wins, found.chosen]
    return pa.Table.from_arrays(columns, schema=EQUILIBRIA.columns)


def _words(words: Sequence[str], places: np.ndarray, nulls: np.ndarray | None = None) -> pa.Array:
    return pa.array(words, pa.string()).take(pa.array(places, mask=nulls))
