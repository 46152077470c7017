"""List every pure equilibrium of a small stochastic game, working back from its end."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.stochastic.exact import ExactGame, Strategy, Values

_MOST_TRIALS = 50_000
_MOST_EQUILIBRIA = 1000


def pure_equilibria(game: ExactGame, tolerance: float) -> list[Strategy]:
    """Return the pure strategy profiles from which no player can gain by deviating alone.

    A gain is ignored if it is at most `tolerance` times the player's largest absolute payoff.
    """
    found: list[tuple[Strategy, Values]] = [([Fraction(0)] * game.graph.action_count, {})]
    plan = [(component, _choices(game, component)) for component in game.components]
    trials = [math.prod(map(len, choices)) * len(component) for component, choices in plan]
    # Counting all components from the outset refuses most large games at once.
    expected = sum(trials)
    for (component, choices), own_trials in zip(plan, trials, strict=True):
        expected += (len(found) - 1) * own_trials
        if expected > _MOST_TRIALS:
            raise _too_many(f"evaluating more than {_MOST_TRIALS:,} states")
        extended = (
            longer
            for strategy, values in found
            for longer in _extend(game, component, choices, strategy, values, tolerance)
        )
        found = list(itertools.islice(extended, _MOST_EQUILIBRIA + 1))
        if len(found) > _MOST_EQUILIBRIA:
            raise _too_many(f"keeping more than {_MOST_EQUILIBRIA:,} of them")
    return [strategy for strategy, _ in found]


def _choices(game: ExactGame, component: range) -> list[range]:
    each = (game.actions(state, player) for state in component for player in range(game.players))
    return [actions for actions in each if actions]


def _extend(
    game: ExactGame,
    component: range,
    choices: list[range],
    later_strategy: Strategy,
    later_values: Values,
    tolerance: float,
) -> Iterator[tuple[Strategy, Values]]:
    """Yield each pure equilibrium of a component (states that can all reach each other).

    Play in the states that follow it is fixed by `later_strategy`. Each result is that strategy
    extended to the component, with the players' expected payoffs by state.
    """
    for actions in itertools.product(*choices):
        strategy, values = list(later_strategy), dict(later_values)
        for action in actions:
            strategy[action] = Fraction(1)
        game.evaluate(component, strategy, values)
        for player in range(game.players):
            best = dict(values)
            if game.improve(component, list(strategy), best, player):
                gain = max(best[state][player] - values[state][player] for state in component)
                size = tolerance and max(abs(value[player]) for value in best.values())
                if gain > tolerance * size:
                    break
        else:
            yield strategy, values


def _too_many(work: str) -> TooLargeError:
    return TooLargeError(
        f"listing this game's pure equilibria would mean {work}, which is the limit: "
        "make the game smaller, or find one equilibrium with solve"
    )
