"""Convert the truel solver's arrays to table rows."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies import Block
from gamesweep.pipeline.plan import Keys
from gamesweep.pipeline.points.columns import bits, numbers, truths, words
from gamesweep.pipeline.sweeps.truel.tables import EQUILIBRIA, FRONTIER, TRUEL
from gamesweep.solvers.truel.frontier import STEPS, mesh
from gamesweep.solvers.truel.rules import Air, Cycle, Lineup, Rules, Verdict

_CYCLE_OF_LINEUP = np.array([list(Cycle).index(lineup.cycle) for lineup in Lineup], np.int8)


def truel_rows(block: Block, rules: Rules) -> pa.Table:
    from gamesweep.solvers.truel import compiled

    answers = compiled.solve(block, rules)
    solved = bits(~answers.doubtful) if answers.doubtful.any() else None
    about_the_air = [
        numbers(answers.air_gain, solved),
        words(list(Verdict), answers.air_verdict, solved),
        numbers(answers.peace_price),
    ]
    if rules.air is Air.FORBIDDEN:
        about_the_air = [pa.nulls(len(column), column.type) for column in about_the_air]
    columns = [
        *map(numbers, answers.accuracies),
        *(numbers(column, solved) for column in (*answers.targets, *answers.wins)),
        *about_the_air,
        *map(numbers, answers.ranked),
        words(list(Lineup), answers.lineup),
        words(list(Cycle), _CYCLE_OF_LINEUP.take(answers.lineup)),
    ]
    return block.labelled(pa.Table.from_arrays(columns, TRUEL.columns.names))


def with_keys(rows: Mapping[str, pa.Table], keys: Keys) -> pa.Table:
    """Return a batch of rows of the table `truel`, with the rules added as constant columns."""
    table = rows[TRUEL.name]
    for key, value in keys.items():
        table = table.append_column(key, pa.repeat(value, len(table)))
    return table


def equilibria_rows(block: Block, rules: Rules) -> pa.Table:
    from gamesweep.solvers.truel import compiled

    found = compiled.all_equilibria(block, rules)
    columns = [
        *map(numbers, (*found.accuracies, *found.targets, *found.wins)),
        truths(found.chosen),
    ]
    return block.labelled(pa.Table.from_arrays(columns, EQUILIBRIA.columns.names), found.point)


def frontier_rows() -> pa.Table:
    nodes = [(place, *node) for place, cycle in enumerate(Cycle) for node in mesh(cycle, STEPS)]
    cycles, *values = np.array(nodes).T
    columns = [words(list(Cycle), cycles.astype(np.int8)), *map(numbers, values)]
    return pa.Table.from_arrays(columns, FRONTIER.columns.names)
