"""Validate a shootout's input. The command, the Python API and configs all use this module."""

from collections.abc import Mapping
from fractions import Fraction

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_chance, unknown, warn_of_rounded_fractions
from gamesweep.solvers.shootout.parsing import listed
from gamesweep.solvers.shootout.rules import (
    ADDED,
    FEWEST_SEATS,
    MOST_SEATS,
    RULES,
    Air,
    Behaviour,
    Rules,
)


class ConflictingRules(InputError):
    """Two rules are each valid, but cannot hold together."""


def read_accuracies(values: object) -> tuple[Fraction, ...]:
    given = listed(values)
    if not FEWEST_SEATS <= len(given) <= MOST_SEATS:
        raise InputError(
            f"give {FEWEST_SEATS} to {MOST_SEATS} accuracies, one for each seat, "
            f"such as 1/4 1/2 3/4 1, not {len(given):,}"
        )
    accuracies = tuple(map(parse_chance, given))
    warn_of_rounded_fractions(given, stacklevel=3)
    return accuracies


def read_rules(players: int, /, **given: object) -> Rules:
    """Validate the given rules for this number of players. The others take their defaults."""
    for name in given:
        if name not in RULES:
            raise unknown("argument", name, RULES)
    rules = Rules(
        *(
            named(name, rule.read, given.get(name, rule.default), players)
            for name, rule in RULES.items()
        )
    )
    if (Air.FORBIDDEN, Behaviour.AIR) in zip(rules.air, rules.behaviour, strict=True):
        raise ConflictingRules(
            "behaviour: 'air' is not possible where the air is forbidden: change one of the two"
        )
    return rules


def spell_rules(rules: Rules) -> dict[str, str]:
    """Return a shootout's rules as text by name, in a form that `read_rules` reads back.

    The rules in `ADDED` are left out if they have their default.
    """
    return stated_rules({name: rule.spell(getattr(rules, name)) for name, rule in RULES.items()})


def stated_rules(spelt: Mapping[str, str]) -> dict[str, str]:
    """Drop the optional shootout rules, such as `lives` and `teams`, that have their default.

    Folder names and captions list only the rules that remain.
    """
    return {
        name: value
        for name, value in spelt.items()
        if name not in ADDED or value != ADDED[name].default
    }
