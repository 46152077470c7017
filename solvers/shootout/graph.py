"""Number the positions of a shootout with limited bullets, for the compiled solver.

Each position has an integer *code*. In fixed order it is `turns left * 2**seats + alive`, where
`alive` is a bit mask, and the turns left count those of fallen seats too. In random order a code
has a digit for each seat: 0 if it has fallen, and else 1 more than its bullets.
"""

import numpy as np

from gamesweep.solvers.shootout.game import Position
from gamesweep.solvers.shootout.kernel.limited import Graph
from gamesweep.solvers.shootout.positions import openings
from gamesweep.solvers.shootout.rules import Firing, Rules


def build(rules: Rules) -> Graph:
    bullets = np.array(rules.bullets)
    graph = (_in_order if rules.firing is Firing.FIXED else _at_random)(bullets)
    for seat, opening in openings(rules).items():
        graph.openings[seat - 1] = number_of(graph, rules, opening)
    return graph


def moves(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List each pair of a position and a seat that may have the turn in it, counted from 0.

    The third array has the next position, by pair and by who is hit. In the columns of the mover
    and of the fallen it has the position after a miss.
    """
    seats = np.arange(len(graph.spend))
    positions, movers = map(np.array, np.nonzero(graph.movers[:, None] >> seats & 1))
    is_rival = (graph.alive[positions, None] >> seats & 1 == 1) & (movers[:, None] != seats)
    missed = graph.code[positions] - graph.spend[movers]
    return positions, movers, graph.position[missed[:, None] - graph.drop[positions] * is_rival]


def number_of(graph: Graph, rules: Rules, position: Position) -> int:
    """Return the number of a position in which someone has a turn, or that of the start."""
    return graph.position.item(_code(rules, position) if position.movers else -1)


def _code(rules: Rules, position: Position) -> int:
    start, left = rules.bullets or (), position.bullets or ()
    alive = [seat - 1 for seat in position.alive]
    if rules.firing is Firing.RANDOM:
        strides = _strides(np.array(start))
        return int(sum((left[seat] + 1) * strides[seat] for seat in alive))
    mover = position.movers[0] - 1
    rounds_left = max(start) - start[mover] + left[mover]
    return (rounds_left * rules.players - mover) << rules.players | sum(1 << seat for seat in alive)


def _in_order(bullets: np.ndarray) -> Graph:
    seats, sets = len(bullets), np.arange(1 << len(bullets))
    turns = seats * bullets.max()
    codes, movers, position = [sets], [0 * sets], [sets]
    for left in range(1, turns + 1):
        round, seat = divmod(turns - left, seats)
        moves = (sets >> seat & 1 == 1) & (sets != 1 << seat) & (bullets[seat] > round)
        numbers = position[-1].max() + np.cumsum(moves)
        position.append(np.where(moves, numbers, position[-1]))
        codes.append(left << seats | sets[moves])
        movers.append(np.full(len(codes[-1]), 1 << seat))
    code = np.concatenate(codes)
    drop = np.tile(1 << np.arange(seats, dtype=np.int32), (len(code), 1))
    spend, none = np.full(seats, len(sets)), np.full(seats, -1)
    return Graph(code % len(sets), np.hstack(movers), code, spend, drop, np.hstack(position), none)


def _at_random(bullets: np.ndarray) -> Graph:
    seats, strides = len(bullets), _strides(bullets)
    code = np.arange(np.prod(bullets + 2))
    alive, armed = np.zeros((2, len(code)), np.int64)
    drop = np.empty((len(code), seats), np.int32)
    for seat, stride in enumerate(strides):
        digit = code // stride % (bullets[seat] + 2)
        alive |= (digit > 0) << seat
        armed |= (digit > 1) << seat
        drop[:, seat] = digit * stride
    movers = armed * (np.bitwise_count(alive) > 1)
    return Graph(alive, movers, code, strides, drop, code, np.full(seats, -1))


def _strides(bullets: np.ndarray) -> np.ndarray:
    return np.cumprod([1, *bullets[:-1] + 2])
