"""Solve or simulate one shootout. These functions parse and validate the user's input."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole
from gamesweep.solvers.shootout import cost, counts, simulation
from gamesweep.solvers.shootout import exact as in_fractions
from gamesweep.solvers.shootout.game import Shootout
from gamesweep.solvers.shootout.inputs import read_accuracies, read_rules
from gamesweep.solvers.shootout.rules import Rules, ranks
from gamesweep.solvers.shootout.solution import Solution


def solve(
    accuracies: Iterable[object],
    *,
    exact: bool | None = None,
    force: bool = False,
    **rules: object,
) -> Solution:
    """Find an equilibrium of one shootout: who fires at whom, who holds, and who survives.

    If none is found, the solution's `status` is "unsolved" and its results are None.

    Parameters
    ----------
    accuracies : iterable
        The chance of a hit for each of 2 to 16 seats: numbers, fractions, or text such as `"1/3"`
        and `"30%"`.
    exact : bool, optional
        Whether to answer in fractions. By default a small fight is answered in fractions.
    force : bool
        Start work that is estimated at over an hour or 8 GB, in place of raising `TooLargeError`.
    **rules
        Each rule's default is listed first. A rule by seat takes one value for all, or a list.

        - `firing`: "fixed", "random", "simultaneous", "reshuffled" or "lot".
        - `air`, by seat: "allowed" or "forbidden".
        - `bullets`, by seat: "unlimited", or a number.
        - `worth`: "lone", "share", "survive", or what surviving pays when 1, 2, ... stand.
        - `behaviour`, by seat: "best", "strongest", "weakest", "next", "random" or "air".
        - `tiebreak`, among equal victims: "strongest", "next" or "random".
        - `lives`, by seat: 1, or the number of hits that remove a seat.
        - `cover`, by seat: 0, or the chance that a hit on a seat does no harm.
        - `reach`: "all" or "neighbours".
        - `teams`: "none", or a team's number for each seat.
        - `discount`: 1, or the factor by which each turn multiplies the payoffs.
        - `indifferent`, for a seat that gains nothing either way: "hold" or "fire".

    Examples
    --------
    >>> from gamesweep import shootout
    >>> print(*shootout.solve(["1/3", "2/3", 1]).wins)
    25/63 8/21 2/9
    >>> print(*shootout.solve([1, 1, "1/2"], firing="lot").wins)
    1/4 1/4 1/2
    """
    chances = read_accuracies(accuracies)
    return solve_checked(chances, read_rules(len(chances), **rules), exact, force)


def simulate(
    accuracies: Iterable[object],
    fights: int | str,
    *,
    seed: int | str = 0,
    force: bool = False,
    **rules: object,
) -> simulation.Simulation:
    """Solve one shootout, and play its equilibrium many times, shot by shot.

    The same `seed` gives the same fights. The other arguments are as for `solve`.

    Examples
    --------
    >>> from gamesweep import shootout
    >>> shootout.simulate(["1/3", "2/3", 1], 20_000, seed=3).wins
    (0.4008, 0.38045, 0.21875)
    """
    chances = read_accuracies(accuracies)
    checked, trial = read_rules(len(chances), **rules), read_trial(fights, seed)
    return play_out(chances, checked, find_equilibrium(chances, checked, None, force), *trial)


def read_trial(fights: object, seed: object) -> tuple[int, int]:
    return (
        named("the number of fights", parse_whole, fights, least=1, most=simulation.MOST_TURNS),
        named("the seed", parse_whole, seed, least=0),
    )


def plan(
    accuracies: tuple[Fraction, ...], rules: Rules, exact: bool | None, force: bool
) -> tuple[bool, cost.Cost]:
    """Return whether to solve a shootout in exact fractions, and the estimated time and memory.

    Raise `TooLargeError` if the estimate is over the limit and `force` is false.
    """
    cost.require(cost.question(rules), force, "ask for fewer seats, bullets or lives")
    if counts.is_exact_by_default(accuracies, rules) if exact is None else parse_switch(exact):
        slowly = cost.exact(accuracies, rules)
        cost.require(slowly, force, "use floats (exact=False)")
        return True, slowly
    return False, cost.question(rules)


def solve_checked(
    accuracies: tuple[Fraction, ...],
    rules: Rules,
    exact: bool | None,
    force: bool,
    on_settling: Callable[[float], None] = lambda seconds: None,
) -> Solution:
    """Solve and judge one fight whose input has been validated."""
    solution = find_equilibrium(accuracies, rules, exact, force, on_settling)
    is_judged = any(opening and opening.air_best for opening in solution.openings or ())
    if solution.openings is None or is_judged or (rules.has_kernel and solution.several is False):
        return solution
    from gamesweep.solvers.shootout.verdicts import judge

    return judge.judged(solution, accuracies, rules)


def find_equilibrium(
    accuracies: tuple[Fraction, ...],
    rules: Rules,
    exact: bool | None,
    force: bool,
    on_settling: Callable[[float], None] = lambda seconds: None,
) -> Solution:
    """Find the reported equilibrium. It has verdicts only if the solver met no other.

    If floats leave a near tie, `on_settling` is first told the estimated seconds to decide it.
    """
    exact, _ = plan(accuracies, rules, exact, force)
    if not rules.has_kernel:
        from gamesweep.solvers.shootout import general

        return general.solve(accuracies, rules, exact)
    if exact:
        return in_fractions.solve(accuracies, rules)
    from gamesweep.solvers.shootout import compiled

    return compiled.solve(accuracies, rules, lambda: on_settling(cost.settling(accuracies, rules)))


def play_out(
    accuracies: tuple[Fraction, ...], rules: Rules, solution: Solution, fights: int, seed: int
) -> simulation.Simulation:
    if solution.policy is None:
        raise InputError("no equilibrium was found, so there is no play to simulate")
    # An accuracy too small for a float must not pass for 0, which would make a standoff.
    chances = [max(float(accuracy), 1e-100) if accuracy else 0.0 for accuracy in accuracies]
    fight, aims_at = Shootout(chances, ranks(accuracies), rules), solution.policy._aims_in_floats
    turns = solution.turns
    if turns is None:
        turns = simulation.turns_before_standoff(fight, aims_at)
    turns = max(1, turns)
    if fights * turns > simulation.MOST_TURNS:
        most = int(simulation.MOST_TURNS / turns)
        hint = f"ask for at most {most:,}" if most else "these players miss too often to simulate"
        raise InputError(f"the fights could take over {simulation.MOST_TURNS:,} turns: {hint}")
    return simulation.simulate(fight, aims_at, fights, seed)
