"""Solve, evaluate or simulate one truel. These functions validate the input."""

from collections.abc import Iterable

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import (
    named,
    parse_chance,
    parse_whole,
    parse_word,
    quoted,
    warn_of_rounded_fractions,
)
from gamesweep.solvers.truel import simulation
from gamesweep.solvers.truel.exact import Play, Solution, Truel
from gamesweep.solvers.truel.rules import AIR, SEATS, Accuracies, Air, Rules, Targets, parse_firing


def solve(accuracies: Iterable[object], *, firing: str = "fixed", air: str = "allowed") -> Solution:
    """Find every pure stationary equilibrium of a truel exactly, and report one of them.

    Parameters
    ----------
    accuracies : sequence of three numbers or strings
        Each seat's chance of a hit: a number, a fraction, or text such as ``"1/3"`` or ``"30%"``.
    firing : {"fixed", "random", "simultaneous"}
        Whether the seats take turns in order, are drawn at random, or all fire at once.
    air : {"allowed", "forbidden"}
        Whether a seat may fire into the air while three stand.

    Examples
    --------
    >>> from gamesweep import truel
    >>> solution = truel.solve(["1/3", "2/3", 1])
    >>> solution.targets, str(solution.wins[0])
    ((0, 3, 2), '25/63')
    """
    return Truel(_accuracies(accuracies), _rules(firing, air)).solve()


def evaluate(
    accuracies: Iterable[object],
    targets: Iterable[object],
    *,
    firing: str = "fixed",
    air: str = "allowed",
) -> Play:
    """Compute the exact win chances for given targets, whether or not they are an equilibrium.

    `targets` gives the seat at which each seat fires while three stand, or 0 for the air. The other
    arguments are as for `solve`.

    Examples
    --------
    >>> from gamesweep import truel
    >>> play = truel.evaluate(["1/3", "2/3", 1], [3, 3, 2])
    >>> str(play.wins[0]), play.is_equilibrium
    ('59/189', False)
    """
    rules = _rules(firing, air)
    return Truel(_accuracies(accuracies), rules).play(_targets(targets, rules))


def simulate(
    accuracies: Iterable[object],
    targets: Iterable[object],
    fights: int | str,
    *,
    seed: int | str = 0,
    firing: str = "fixed",
) -> simulation.Simulation:
    """Play many truels shot by shot, and return each seat's win rate with a 95% interval.

    The same `seed` gives the same fights. The other arguments are as for `evaluate`.
    """
    rules = _rules(firing, Air.ALLOWED)
    return simulation.simulate(
        _accuracies(accuracies),
        _targets(targets, rules),
        rules.firing,
        named("the number of fights", parse_whole, fights, least=1, most=simulation.MOST_SHOTS),
        named("the seed", parse_whole, seed, least=0),
    )


def _rules(firing: str, air: str) -> Rules:
    return Rules(parse_firing(firing), parse_word(air, Air))


def _accuracies(values: Iterable[object]) -> Accuracies:
    given = _three_values("accuracies", values, "1/3, 2/3 and 1")
    accuracies = tuple(map(parse_chance, given))
    warn_of_rounded_fractions(given, stacklevel=3)
    return accuracies


def _targets(values: Iterable[object], rules: Rules) -> Targets:
    given = _three_values("targets", values, "0,3,2")
    targets = tuple(named("a target", parse_whole, value) for value in given)
    for seat, target in zip(SEATS, targets, strict=True):
        if target not in rules.options(seat):
            options = ("0 (the air)" if aim == AIR else str(aim) for aim in rules.options(seat))
            fault = "take the air, which is forbidden" if target == AIR else f"fire at {target}"
            raise InputError(f"seat {seat} cannot {fault}: its target is {' or '.join(options)}")
    return targets


def _three_values(what: str, values: Iterable[object], example: str) -> list[object]:
    three = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if len(three) != len(SEATS):
        raise InputError(f"give three {what}, one a seat, such as {example}, not {quoted(values)}")
    return three
