"""Allocate the arrays of the compiled solver for stochastic games, and run that solver."""

import numpy as np

from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.stochastic.graph import Graph
from gamesweep.solvers.stochastic.kernel import arrays
from gamesweep.solvers.stochastic.kernel.arrays import Answers, Wanted

_MOST_UNKNOWNS = 1000


def run(
    graph: Graph, points: np.ndarray, wanted: Wanted, strategy: np.ndarray | None = None
) -> Answers:
    """Solve a game for each row of numbers in `points`, or evaluate a given strategy.

    All floats of an unsolved point are NaN.
    """
    from gamesweep.solvers.stochastic.kernel.solve import solve_points

    players, states, actions = graph.players, len(graph.in_loop), graph.action_count
    loop = int(np.diff(graph.first_state).max())
    numbers = np.empty(points.shape[1])
    structure = graph.first_action, graph.first_joint, graph.first_outcome, graph.chosen
    game = arrays.Game(*structure, graph.target, *graph.split(numbers))
    chain = arrays.Chain(
        exits=np.empty((len(graph.chosen), 2 * players + 1)),
        matrix=np.empty((loop, loop)),
        values=np.empty((loop, 2 * players + 1)),
        offsets=np.empty((loop, 2 * players)),
        closed=np.empty(loop, bool),
    )
    replies = arrays.Replies(
        gain=np.empty(actions),
        size=np.empty(actions),
        spare=np.empty((3, actions)),
        staying=np.empty(loop, np.int64),
        by_state=np.empty(loop),
    )
    tables = arrays.Tables(
        strategy=np.zeros(actions) if strategy is None else strategy,
        trial=np.empty(actions),
        values=np.empty((states, 2 * players)),
        best=np.empty((states, 2 * players)),
        action_values=np.empty(actions),
        reached=np.empty(states),
    )
    answers = _blank_answers(len(points), players, wanted)
    room = chain, replies, *_room_for_mixing(graph, loop), tables
    solve_points(points, numbers, graph.first_state, game, *room, wanted, answers, strategy is None)
    if (answers.status == arrays.TOO_LARGE).any():
        raise TooLargeError(
            f"the players must mix among more than {_MOST_UNKNOWNS:,} actions in one state or "
            "loop, which is the limit: make the game smaller"
        )
    answers.endings[answers.status == arrays.UNSOLVED] = np.nan
    return answers


def _room_for_mixing(graph: Graph, loop: int) -> tuple[arrays.Equations, arrays.Path]:
    choices = np.maximum(np.diff(graph.first_action) - 1, 0).sum(axis=1)
    unknowns = min(int(np.add.reduceat(choices, graph.first_state[:-1]).max()), _MOST_UNKNOWNS)
    rows, actions = 2 * unknowns + 1, graph.action_count
    equations = arrays.Equations(
        unknowns=np.empty((unknowns, 4), np.int64),
        row=np.empty(actions, np.int64),
        column=np.empty(actions, np.int64),
        system=np.empty((rows, unknowns + 3)),
        gains=np.empty((rows, 3)),
        arrivals=np.empty((rows, loop)),
        effects=np.empty((unknowns, graph.players)),
        solved=np.empty((2, unknowns + 1)),
    )
    path = arrays.Path(
        classes=np.empty(actions, np.int64),
        support=np.empty(actions, np.int64),
        by_action=np.empty((3, actions)),
        by_unknown=np.empty((3, unknowns + 1)),
        scale=np.empty(graph.players),
    )
    return equations, path


def _blank_answers(points: int, players: int, wanted: Wanted) -> Answers:
    return Answers(
        status=np.empty(points, np.int64),
        several=np.zeros(points, bool),
        regret=np.full(points, np.nan),
        steps=np.full(points, np.nan),
        endless=np.full(points, np.nan),
        endings=np.zeros((points, wanted.ending.max() + 1)),
        values=np.full((points, len(wanted.states), players), np.nan),
        strategy=np.full((points, len(wanted.actions)), np.nan),
        action_values=np.full((points, len(wanted.actions)), np.nan),
    )
