"""Solve, evaluate and list the equilibria of one stochastic game."""

import contextlib
import numbers
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole
from gamesweep.solvers.stochastic import compiled
from gamesweep.solvers.stochastic.checks import checked_floats
from gamesweep.solvers.stochastic.enumeration import pure_equilibria
from gamesweep.solvers.stochastic.exact import ExactGame, TooManyDigitsError, fraction
from gamesweep.solvers.stochastic.game import Game
from gamesweep.solvers.stochastic.graph import MAX_STATES, Explored, explore
from gamesweep.solvers.stochastic.kernel.arrays import TIE, Wanted
from gamesweep.solvers.stochastic.solution import Evaluation, Play, Solution, Status
from gamesweep.solvers.stochastic.strategies import GivenStrategy, read_mixes

# Beyond these sizes, fractions are used only if they are asked for.
_EXACT_OUTCOMES = 100_000
_EXACT_LOOP = 200
_EXACT_BITS = 10_000


def solve(
    game: Game,
    *,
    exact: bool | None = None,
    states: Iterable[Hashable] = (),
    max_states: int = MAX_STATES,
) -> Solution:
    """Find a stationary equilibrium of a game, and certify it by each player's best reply.

    Parameters
    ----------
    game : Game
        Any object with `players`, `start`, `actions`, `outcomes` and `payoffs`.
    exact : bool, optional
        Whether to answer in Fractions. By default a small game does, if all its numbers are
        integers or Fractions. A mixed equilibrium is always given in floats.
    states : iterable, optional
        Further states to solve, even if no play from the start reaches them.
    max_states : int
        A game with more states is refused.

    Returns
    -------
    Solution
        Its `status` is `unsolved` if no equilibrium could be certified.

    Examples
    --------
    >>> from fractions import Fraction
    >>> from gamesweep import stochastic
    >>> class Duel:
    ...     players, start = 2, 0
    ...     def actions(self, state):
    ...         if state in (0, 1):
    ...             return [("wait", "fire") if player == state else () for player in (0, 1)]
    ...     def outcomes(self, state, chosen):
    ...         hit = Fraction(1, 2) if "fire" in chosen else 0
    ...         return [(hit, ("won", state)), (1 - hit, 1 - state)]
    ...     def payoffs(self, state):
    ...         return [state == ("won", 0), state == ("won", 1)]
    >>> solution = stochastic.solve(Duel())
    >>> solution.payoffs
    (Fraction(2, 3), Fraction(1, 3))
    >>> solution.strategy(0)
    ({'fire': Fraction(1, 1)}, {})
    """
    explored, floats = _read(game, states, max_states)
    exact_game = _exact_game(explored, exact)
    status, several, play = _in_floats(explored, floats)
    if status is Status.UNSOLVED:
        return Solution(explored, None, status=status, several=None)
    if exact_game and status is Status.PURE:
        # The chances are 0, 1, or even shares among tied actions.
        strategy = [Fraction(1, round(1 / x)) if x else Fraction(0) for x in play.strategy.tolist()]
        with contextlib.suppress(TooManyDigitsError):
            if exact_game.make_exact(strategy):
                play = exact_game.play(strategy, certified=True)
    return Solution(explored, play, status=status, several=several)


def evaluate(
    game: Game,
    strategy: GivenStrategy,
    *,
    exact: bool | None = None,
    states: Iterable[Hashable] = (),
    max_states: int = MAX_STATES,
) -> Evaluation:
    """Find what a strategy pays, and how much a player could gain by leaving it.

    Parameters
    ----------
    game : Game
        The rules.
    strategy : callable or dict
        From a state to a sequence with an item for each player: an action, a dict of actions and
        their chances, or None for a player who does not move. `Solution.strategy` is one.
    exact, states, max_states
        As for `solve`. The strategy's chances count among the game's numbers.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from gamesweep import stochastic
    >>> class Pennies:
    ...     players, start = 2, "start"
    ...     def actions(self, state): return [("heads", "tails")] * 2 if state == "start" else None
    ...     def outcomes(self, state, chosen): return [(1, chosen[0] == chosen[1])]
    ...     def payoffs(self, matched): return [matched, not matched]
    >>> play = stochastic.evaluate(Pennies(), {"start": ["heads", {"heads": 0.75, "tails": 0.25}]})
    >>> play.payoffs, play.regret
    ((0.75, 0.25), 0.75)
    """
    explored, floats = _read(game, states, max_states)
    chances: list[Any] = []
    for state, menu in zip(explored.states, explored.menus, strict=True):
        if menu is not None:
            for actions, mix in zip(menu, read_mixes(strategy, state, menu), strict=True):
                total = sum(mix.values())
                own = [mix.get(action, 0) for action in actions or (None,)]
                chances.extend(own if total == 1 else [chance / total for chance in own])
    if exact_game := _exact_game(explored, exact, chances):
        with contextlib.suppress(TooManyDigitsError):
            return Evaluation(explored, exact_game.play(list(map(fraction, chances))))
    return Evaluation(explored, _in_floats(explored, floats, np.array(chances, float))[2])


def equilibria(game: Game) -> list[Solution]:
    """List the pure stationary equilibria of a small game.

    Each is an equilibrium from every state. Ties are not broken, so strategies that differ only
    where a player is indifferent are listed separately.

    Parameters
    ----------
    game : Game
        The rules. A game with too many pure strategies is refused.

    Returns
    -------
    list of Solution
        In Fractions if all the game's numbers are integers or Fractions.

    Examples
    --------
    >>> from gamesweep import stochastic
    >>> class Meeting:
    ...     players, start = 2, "start"
    ...     def actions(self, state): return [("park", "pub")] * 2 if state == "start" else None
    ...     def outcomes(self, state, chosen): return [(1, chosen[0] == chosen[1])]
    ...     def payoffs(self, met): return [float(met)] * 2
    >>> [found.strategy("start") for found in stochastic.equilibria(Meeting())]
    [({'park': 1.0}, {'park': 1.0}), ({'pub': 1.0}, {'pub': 1.0})]
    """
    explored, floats = _read(game, (), _EXACT_OUTCOMES)
    exact_game, rational = ExactGame(explored), _all_rational(_amounts(explored))
    found = pure_equilibria(exact_game, 0 if rational else TIE)
    plays = [
        exact_game.play(strategy, certified=True)
        if rational
        else _in_floats(explored, floats, np.array(strategy, float))[2]
        for strategy in found
    ]
    return [Solution(explored, play, status=Status.PURE, several=len(found) > 1) for play in plays]


def _read(game: Game, states: Iterable[Hashable], max_states: int) -> tuple[Explored, np.ndarray]:
    explored = explore(game, states, named("max_states", parse_whole, max_states, 1))
    return explored, checked_floats(explored)


def _in_floats(
    explored: Explored, floats: np.ndarray, strategy: np.ndarray | None = None
) -> tuple[Status, bool, Play]:
    graph, states = explored.graph, np.arange(len(explored.states))
    wanted = Wanted(np.append(explored.start, states), np.arange(graph.action_count), states)
    answers = compiled.run(graph, floats[None], wanted, strategy)
    play = Play(
        answers.strategy[0],
        answers.values[0, 1:],
        answers.action_values[0],
        answers.endings[0],
        answers.steps.item(),
        answers.regret.item(),
    )
    return list(Status)[answers.status.item()], answers.several.item(), play


def _exact_game(
    explored: Explored, exact: bool | None, chances: Iterable[Any] = ()
) -> ExactGame | None:
    """Return the game with exact fractions as its numbers, or None if floats are to be used."""
    graph = explored.graph
    if exact is None:
        loop = np.diff(graph.first_state).max()
        small = len(graph.target) <= _EXACT_OUTCOMES and loop <= _EXACT_LOOP
        fits = small and _all_rational([*_amounts(explored), *chances])
        return ExactGame(explored, _EXACT_BITS) if fits else None
    if not named("exact", parse_switch, exact):
        return None
    if not _all_rational([*_amounts(explored), *chances]):
        raise InputError(
            "exact=True needs every chance, payoff, reward and discount to be an integer or a "
            'Fraction, and some are floats: write Fraction("0.3") in place of 0.3'
        )
    return ExactGame(explored)


def _amounts(explored: Explored) -> list[Any]:
    """Return a game's chances, rewards, payoffs and discount: the numbers that values rest on."""
    numbers = explored.graph.split(explored.numbers)
    return [*numbers.chance, *numbers.reward.flat, *numbers.payoff.flat, *numbers.discount]


def _all_rational(values: list[Any]) -> bool:
    return all(issubclass(kind, numbers.Rational | np.bool_) for kind in set(map(type, values)))
