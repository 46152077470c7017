"""Allocate the arrays of the compiled solver for stochastic games, and run that solver."""

import numpy as np

from gamesweep.solvers.stochastic.graph import Graph
from gamesweep.solvers.stochastic.kernel import arrays
from gamesweep.solvers.stochastic.kernel.arrays import COMPONENT, POINT, Answers, Wanted

# The kernel's matrices are dense. These limits decide which equilibrium a large loop gets.
_MOST_STATES = 256
_MOST_STATES_WITHOUT_DISCOUNT = 1024
"""Without a discount the kernel takes larger loops, since it keeps the digits of tiny chances."""
_MOST_SIMULTANEOUS_CHOICES = 100
_MOST_UNKNOWNS = 200
_USUAL_PACE = 0.6, 1e-3, 30.0
_PACES = {arrays.LOGIT: (0.15, 1e-3, 1e6), arrays.HASTY: (1.0, 0.05, 10.0)}
"""By method: the last three fields of `Path`."""


def new_signals() -> np.ndarray:
    return np.zeros(arrays.STOP + 1, np.int64)


class Room:
    """The working memory of the kernel for one game.

    It `follows` play to the endings, and `compares` the equilibrium with others, if asked to.
    """

    def __init__(
        self, graph: Graph, method: int, signals: np.ndarray, follows: bool, compares: bool
    ) -> None:
        players, states, actions = graph.players, len(graph.in_loop), graph.action_count
        sizes, starts = np.diff(graph.first_state), graph.first_state[:-1]
        free = np.maximum(np.diff(graph.first_action) - 1, 0)
        choices = np.add.reduceat(free.sum(axis=1), starts)
        is_simultaneous = np.logical_or.reduceat((free > 0).sum(axis=1) > 1, starts)
        too_large = is_simultaneous & (sizes > 1) & (choices > _MOST_SIMULTANEOUS_CHOICES)
        fits = sizes <= _MOST_STATES_WITHOUT_DISCOUNT
        least_discount = np.where(too_large | ~fits, 2.0, sizes > _MOST_STATES)
        follows &= bool(fits.all())
        plan = graph.first_state, graph.in_loop, least_discount, method, follows, compares
        loop = int(sizes[fits].max(initial=1))

        self.plan, self.signals = arrays.Plan(*plan), signals
        self._flat = np.empty(graph.number_count)
        self.numbers = graph.split(self._flat)
        structure = graph.first_action, graph.first_joint, graph.first_outcome, graph.chosen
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
            signals=signals,
        )
        self.tables = arrays.Tables(
            strategy=np.zeros(actions),
            trial=np.empty(actions),
            reported=np.empty(actions),
            guess=np.full(actions, np.nan),
            values=np.empty((states, 2 * players)),
            best=np.empty((states, 2 * players)),
            action_values=np.empty(actions),
            reached=np.empty(states),
            has_one=np.empty(len(sizes), bool),
        )
        mixing = _room_for_mixing(graph, method, loop, min(int(choices.max()), _MOST_UNKNOWNS))
        game = arrays.Game(*structure, graph.target, *self.numbers)
        self._arrays = self.plan, game, chain, replies, *mixing, self.tables

    def resume(self, points: np.ndarray, wanted: Wanted, answers: Answers) -> bool:
        """Solve from the point and component in `signals`. Return False if one is left unsolved."""
        from gamesweep.solvers.stochastic.kernel.solve import solve_points

        solve_points(points, self._flat, arrays.Work(*self._arrays, wanted, answers))
        return self.signals[POINT] >= len(points)

    def solve_each(
        self, point: np.ndarray, guess: np.ndarray | None, otherwise: np.ndarray
    ) -> np.ndarray:
        """Return a strategy for one-shot games. An unsolved one gets its part of `otherwise`."""
        tables, signals, first_action = self.tables, self.signals, self._arrays[1].first_action
        wanted = Wanted(np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(1, np.int64))
        answers = blank_answers(1, first_action.shape[1] - 1, wanted)
        tables.guess[:] = np.nan if guess is None else guess
        outer, signals[[POINT, COMPONENT]] = signals[[POINT, COMPONENT]], 0
        while not self.resume(point, wanted, answers):
            own = slice(*first_action[signals[COMPONENT], [0, -1]])
            tables.strategy[own] = otherwise[own]
            signals[COMPONENT] += 1
        signals[[POINT, COMPONENT]] = outer
        return tables.strategy.copy()


def _room_for_mixing(
    graph: Graph, method: int, loop: int, unknowns: int
) -> tuple[arrays.Equations, arrays.Path]:
    longest_step, tolerance, first_precision = _PACES.get(method, _USUAL_PACE)
    rows, actions = 2 * unknowns + 1, graph.action_count
    equations = arrays.Equations(
        unknowns=np.empty((unknowns, 4), np.int64),
        row=np.empty(actions, np.int64),
        column=np.empty(actions, np.int64),
        system=np.empty((rows, unknowns + 3)),
        gains=np.empty((rows, 3)),
        arrivals=np.empty((rows, loop)),
        effects=np.empty((graph.players, unknowns)),
        solved=np.empty((2, unknowns + 1)),
    )
    path = arrays.Path(
        classes=np.empty(actions, np.int64),
        support=np.empty(actions, np.int64),
        by_action=np.empty((3, actions)),
        by_unknown=np.empty((3, unknowns + 1)),
        scale=np.empty(graph.players),
        longest_step=longest_step,
        tolerance=tolerance,
        first_precision=first_precision,
    )
    return equations, path


def blank_answers(points: int, players: int, wanted: Wanted) -> Answers:
    return Answers(
        status=np.empty(points, np.int64),
        several=np.empty(points, np.int64),
        regret=np.empty(points),
        steps=np.full(points, np.nan),
        endless=np.full(points, np.nan),
        endings=np.zeros((points, wanted.ending.max() + 1)),
        values=np.full((points, len(wanted.states), players), np.nan),
        strategy=np.full((points, len(wanted.actions)), np.nan),
        action_values=np.full((points, len(wanted.actions)), np.nan),
    )
