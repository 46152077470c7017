"""Operation counts that decide which solver takes a shootout, and how a sweep is divided.

The formulas and limits here are part of the solver's version: changing one changes published rows,
so it requires raising `ShootoutPartition.version`. They are never fitted to a machine. Estimates
of time and memory are in `cost.py`, and only inform the user or refuse a question.
"""

from fractions import Fraction
from math import factorial, lcm, prod

from gamesweep.solvers.shootout.game import targets
from gamesweep.solvers.shootout.rules import Behaviour, Firing, Rules

MOST_FRACTION_STEPS_BY_DEFAULT = 200_000
"""A shootout with up to this many operations on fractions is solved exactly by default."""
MOST_FRACTION_STEPS_TO_VERIFY = 300_000
"""`verify` checks a shootout exactly if that takes at most this many operations on fractions."""
MOST_FRACTION_STEPS_TO_SETTLE = 3_000_000
"""The most operations on fractions spent to decide a near tie, with unlimited bullets."""
MOST_INTEGER_STEPS_TO_SETTLE = 30_000_000
"""The most operations on integers spent to decide a near tie, with limited bullets."""
MOST_ENGINE_FRACTION_STEPS_BY_DEFAULT = 20_000
"""The general solver answers in fractions by default if that takes at most this many operations."""

_MOST_PAYOFFS_TO_BOUND = 2**24
_FRACTION_BITS_PER_STEP = 9000
_INTEGER_BITS_PER_STEP = 8000
_VECTORISED_SEATS = range(3, 8)


def positions(rules: Rules) -> int:
    """Count the positions of the fight, including those that no play reaches."""
    seats = rules.players
    if rules.firing is Firing.FIXED:
        return sum(rules.bullets or [1] * seats) * 2 ** (seats - 1) + 2**seats
    return prod(left + 2 for left in rules.bullets or [0] * seats)


def moves(rules: Rules) -> int:
    """Count the pairs of a position and a seat that may have the turn in it."""
    total = positions(rules)
    if rules.firing is Firing.FIXED:
        return total
    if rules.bullets is None:
        return total * rules.players // 2
    return sum(total * left // (left + 2) for left in rules.bullets)


def plays(rules: Rules) -> int:
    """Count the ways in which seats can fire or hold, over all sets of survivors."""
    return 3**rules.players if rules.allows_air and rules.bullets is None else 0


def kernel_steps(rules: Rules) -> int:
    """Count, roughly, the compiled solver's operations for one shootout under these rules."""
    return positions(rules) * rules.players + plays(rules)


def is_exact_by_default(accuracies: tuple[Fraction, ...], rules: Rules) -> bool:
    """Return whether a shootout is small enough to be solved in exact fractions by default."""
    if rules.has_kernel:
        return fraction_steps(accuracies, rules) <= MOST_FRACTION_STEPS_BY_DEFAULT
    return engine_fraction_steps(accuracies, rules) <= MOST_ENGINE_FRACTION_STEPS_BY_DEFAULT


def fraction_bits(accuracies: tuple[Fraction, ...], rules: Rules) -> float:
    """Estimate the bits in a shootout's exact payoffs, which grow with its players or bullets."""
    bits = max(number.denominator.bit_length() for number in accuracies)
    return bits * (1.7 * 2**rules.players if rules.bullets is None else sum(rules.bullets))


def fraction_steps(accuracies: tuple[Fraction, ...], rules: Rules) -> float:
    """Count the operations to solve one shootout in fractions, weighted by their length."""
    seats = rules.players
    if rules.bullets is None:
        operations = 3 * 2**seats * seats**2 + plays(rules) * seats
    else:
        operations = 3 * moves(rules) * seats
    return operations * (1 + (fraction_bits(accuracies, rules) / _FRACTION_BITS_PER_STEP) ** 1.6)


def denominator_factors(accuracies: tuple[Fraction, ...], rules: Rules) -> list[tuple[int, int]]:
    """Return, as (base, exponent) pairs, a common denominator of all payoffs with limited bullets.

    Each turn of a seat can divide a chance by its accuracy's denominator and, in random order, by
    the number of armed seats. Each hit can divide it by any number up to that of the rivals.
    """
    draw = lcm(*rules.seats) if rules.firing is Firing.RANDOM else 1
    turns = zip(accuracies, rules.bullets or (), strict=True)
    victim_draws = prod(lcm(*range(1, standing)) for standing in rules.seats)
    once = lcm(*(worth.denominator for worth in rules.worth)) * victim_draws
    return [(once, 1), *((draw * accuracy.denominator, left) for accuracy, left in turns)]


def integer_steps(accuracies: tuple[Fraction, ...], rules: Rules) -> int:
    """Count the operations to solve one shootout in long integers, weighted by their length."""
    factors = denominator_factors(accuracies, rules)
    bits = sum((base - 1).bit_length() * exponent for base, exponent in factors)
    return moves(rules) * rules.players * (1 + bits // _INTEGER_BITS_PER_STEP)


def can_settle(accuracies: tuple[Fraction, ...], rules: Rules) -> bool:
    """Return whether a shootout is small enough to solve again exactly, if floats leave a doubt."""
    if rules.bullets is None:
        return fraction_steps(accuracies, rules) <= MOST_FRACTION_STEPS_TO_SETTLE
    return integer_steps(accuracies, rules) <= MOST_INTEGER_STEPS_TO_SETTLE


def has_plain_points(rules: Rules) -> bool:
    """Return whether the vectorised kernel, `kernel/plain.py`, solves most random points."""
    choose_freely = rules.bullets is None and set(rules.behaviour) == {Behaviour.BEST}
    return choose_freely and rules.players in _VECTORISED_SEATS and rules.worth[1] < rules.worth[0]


def trials(rules: Rules) -> int:
    """Return how many equilibria of a fight with loops or volleys may be tried for its verdicts."""
    return 64 if rules.players <= 8 else 16


def attempts(rules: Rules) -> int:
    """Count the attempts to find equilibria that disagree, in a fight with limited bullets."""
    if rules.firing is Firing.RANDOM:
        return 16 if rules.players == 3 else 4
    return {3: 128, 4: 16}.get(rules.players, 8)


def is_too_large_to_bound(rules: Rules) -> bool:
    """Return whether a fight with limited bullets has too many payoffs to hold for a verdict."""
    return rules.has_kernel and moves(rules) * rules.players > _MOST_PAYOFFS_TO_BOUND


def engine_states(rules: Rules) -> int:
    """Count, roughly, a shootout's states as a stochastic game, reachable or not."""
    return sum(_states_by_survivors(rules))


def engine_outcomes(rules: Rules) -> int:
    """Count, roughly, a shootout's transitions: each outcome of each choice in each state."""
    options = [len(targets(rules, rules.seats, seat)) for seat in rules.seats]
    actions = [n for n, own in zip(options, rules.behaviour, strict=True) if own is Behaviour.BEST]
    total = 0
    for alive, states in enumerate(_states_by_survivors(rules)):
        if rules.firing is Firing.SIMULTANEOUS:
            joint_actions = prod(min(count, alive) for count in actions[:alive])
            total += states * joint_actions * (2 + (max(rules.lives) > 1)) ** alive
        else:
            is_drawn = rules.firing in (Firing.RANDOM, Firing.RESHUFFLED)
            total += states * 2 * min(max(options), alive) * (alive if is_drawn else 1)
    return total


def engine_fraction_steps(accuracies: tuple[Fraction, ...], rules: Rules) -> float:
    """Count the general solver's operations in fractions, weighted by their length."""
    numbers = (*accuracies, *rules.cover, rules.discount)
    depth = sum(rules.bullets) if rules.bullets else prod(lives + 1 for lives in rules.lives)
    bits = 1.7 * depth * max(number.denominator.bit_length() for number in numbers)
    return engine_outcomes(rules) * (1 + (bits / _FRACTION_BITS_PER_STEP) ** 1.6)


def _states_by_survivors(rules: Rules) -> list[int]:
    """Count a shootout's states by the number of players alive: 0, 1, 2 and so on."""
    # In random order each seat's bullets run down by themselves, and otherwise round by round.
    bullets, rounds = [0] * rules.players, max(rules.bullets or [1]) or 1
    if rules.bullets and rules.firing is Firing.RANDOM:
        bullets, rounds = list(rules.bullets), 1
    conditions = [1]
    for lives, left in zip(rules.lives, bullets, strict=True):
        fallen_or_standing = zip([*conditions, 0], [0, *conditions], strict=True)
        conditions = [same + more * lives * (left + 1) for same, more in fallen_or_standing]
    return [rounds * count * _orders(rules, alive) for alive, count in enumerate(conditions)]


def _orders(rules: Rules, alive: int) -> int:
    """Count the states that the firing order can be in while `alive` players are left."""
    match rules.firing:
        case Firing.SIMULTANEOUS:
            return 1
        case Firing.RESHUFFLED:
            return alive * 2**alive // 2
        case Firing.LOT:
            return factorial(alive) * (alive if rules.bullets else 1)
    return alive
