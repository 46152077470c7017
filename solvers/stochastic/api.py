"""Solve, evaluate and list the equilibria of one stochastic game."""

import contextlib
import numbers
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole
from gamesweep.solvers.progress import Progress
from gamesweep.solvers.stochastic import engine
from gamesweep.solvers.stochastic.checks import checked_floats
from gamesweep.solvers.stochastic.exact import (
    EndlessCostError,
    ExactGame,
    TooManyDigitsError,
    fraction,
)
from gamesweep.solvers.stochastic.game import Game
from gamesweep.solvers.stochastic.graph import MAX_STATES, Explored, explore
from gamesweep.solvers.stochastic.kernel.arrays import DIFFERENT, EVALUATE, SEARCH, TIE, Wanted
from gamesweep.solvers.stochastic.solution import SEVERAL, Evaluation, Play, Solution, Status
from gamesweep.solvers.stochastic.strategies import (
    GivenStrategy,
    read_chances,
    read_guess,
    read_method,
)

# Beyond these sizes, fractions are used only if they are asked for.
_EXACT_OUTCOMES = 100_000
_EXACT_LOOP = 200
_EXACT_BITS = 10_000


def solve(
    game: Game,
    *,
    select: str | None = None,
    guess: GivenStrategy | None = None,
    exact: bool | None = None,
    states: Iterable[Hashable] = (),
    max_states: int = MAX_STATES,
    progress: bool = True,
) -> Solution:
    """Find a stationary equilibrium of a game, and certify it by each player's best reply.

    Parameters
    ----------
    select : "logit", optional
        Take the end of the logit path from even mixing. By default pure equilibria come first.
    guess : callable or dict, optional
        A strategy to start from, as for `evaluate`. It may leave out states and players.
    exact : bool, optional
        Whether to answer in Fractions. That is the default for a small game whose numbers are all
        integers or Fractions. A mixed equilibrium is always given in floats.
    states : iterable, optional
        Further states to solve, even if no play from the start reaches them.
    max_states : int
        A game with more states is refused.
    progress : bool
        Show progress on standard error if the call takes more than a few seconds.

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
    method = read_method(select)
    with Progress(named("progress", parse_switch, progress)) as shown:
        explored, floats = _read(game, states, max_states, shown)
        exact_game, given = _exact_game(explored, exact), read_guess(guess, explored)
        status, several, play = _in_floats(explored, floats, method, given, shown)
    if status is Status.UNSOLVED:
        return Solution(explored, None, status=status, several=None)
    if exact_game and status is Status.PURE:
        # The chances are 0, 1, or even shares among tied actions.
        strategy = [Fraction(1, round(1 / x)) if x else Fraction(0) for x in play.strategy.tolist()]
        with contextlib.suppress(TooManyDigitsError, EndlessCostError):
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
    progress: bool = True,
) -> Evaluation:
    """Compute a strategy's payoffs, and how much a player could gain by deviating from it.

    `strategy` is a function or a dict, such as `Solution.strategy`. For a state it gives each
    player an action, a dict of actions and their chances, or None if the player does not move. The
    options are as for `solve`.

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
    with Progress(named("progress", parse_switch, progress)) as shown:
        explored, floats = _read(game, states, max_states, shown)
        chances = read_chances(strategy, explored)
        if exact_game := _exact_game(explored, exact, chances):
            with contextlib.suppress(TooManyDigitsError, EndlessCostError):
                return Evaluation(explored, exact_game.play(list(map(fraction, chances))))
        play = _in_floats(explored, floats, EVALUATE, np.array(chances, float), shown)[2]
    return Evaluation(explored, play)


def equilibria(game: Game) -> list[Solution]:
    """List the pure stationary equilibria of a small game.

    Each is an equilibrium from every state. Ties are not broken, so strategies that differ only
    where a player is indifferent are listed separately.
    """
    from gamesweep.solvers.stochastic.enumeration import pure_equilibria

    explored, floats = _read(game, (), _EXACT_OUTCOMES)
    exact_game, rational = ExactGame(explored), _is_rational(explored)
    plays = [
        exact_game.play(strategy, certified=True)
        if rational
        else _in_floats(explored, floats, EVALUATE, np.array(strategy, float))[2]
        for strategy in pure_equilibria(exact_game, floats, 0 if rational else TIE)
    ]
    if not plays:
        return []
    values = np.array([play.values for play in plays])
    margin = 0 if rational else DIFFERENT * abs(values).max(axis=(0, 1))
    several = (np.ptp(values[:, explored.start], axis=0) > margin).any()
    several = True if several else _in_floats(explored, floats, SEARCH, None)[1]
    return [Solution(explored, play, status=Status.PURE, several=several) for play in plays]


def _read(
    game: Game, states: Iterable[Hashable], max_states: int, progress: Progress | None = None
) -> tuple[Explored, np.ndarray]:
    explored = explore(game, states, named("max_states", parse_whole, max_states, 1), progress)
    return explored, checked_floats(explored)


def _in_floats(
    explored: Explored,
    floats: np.ndarray,
    method: int,
    given: np.ndarray | None,
    progress: Progress | None = None,
) -> tuple[Status, bool | None, Play]:
    graph, states = explored.graph, np.arange(len(explored.states))
    wanted = Wanted(np.append(explored.start, states), np.arange(graph.action_count), states)
    answers = engine.run(graph, floats[None], wanted, method, given, progress)
    play = Play(
        answers.strategy[0],
        answers.values[0, 1:],
        answers.action_values[0],
        answers.endings[0],
        answers.steps.item(),
        answers.regret.item(),
    )
    return list(Status)[answers.status.item()], SEVERAL[answers.several.item()], play


def _exact_game(
    explored: Explored, exact: bool | None, chances: Sequence[Any] = ()
) -> ExactGame | None:
    """Return the game with exact fractions as its numbers, or None if floats are to be used."""
    graph = explored.graph
    if exact is None:
        loop = np.diff(graph.first_state).max()
        small = len(graph.target) <= _EXACT_OUTCOMES and loop <= _EXACT_LOOP
        fits = small and _is_rational(explored, chances)
        return ExactGame(explored, _EXACT_BITS) if fits else None
    if not named("exact", parse_switch, exact):
        return None
    if not _is_rational(explored, chances):
        raise InputError(
            "exact=True needs every chance, payoff, reward and discount to be an integer or a "
            'Fraction, and some are floats: write Fraction("0.3") in place of 0.3'
        )
    return ExactGame(explored)


def _is_rational(explored: Explored, chances: Sequence[Any] = ()) -> bool:
    """Return whether `chances` and all the numbers that a game's values rest on are rational."""
    own = explored.graph.split(explored.numbers)
    parts = own.chance, own.reward.flat, own.payoff.flat, own.discount, chances
    return explored.numbers.dtype == object and all(
        issubclass(kind, numbers.Rational | np.bool_)
        for part in parts
        for kind in set(map(type, part))
    )
