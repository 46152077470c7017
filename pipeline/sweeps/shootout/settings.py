"""The keys of a config's `[shootout]` section. Every rule can take several values to sweep.

A value that has an item for each seat is a list inside the axis, or text: `[[3, 3, 2], "2,2,1"]`.
It applies to the number of players that it fits.
"""

import warnings
from collections.abc import Mapping, Sequence
from enum import StrEnum
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import create_model

from gamesweep.pipeline.accuracies import PointsSection
from gamesweep.pipeline.accuracies.seatings import Ranks, Seatings
from gamesweep.pipeline.config.axes import Axis, items, number_axis, whole_axis
from gamesweep.pipeline.config.sections import read_by
from gamesweep.pipeline.points import Design
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole, parse_word, quoted
from gamesweep.solvers.shootout.inputs import ConflictingRules, read_rules, spell_rules
from gamesweep.solvers.shootout.parsing import Rule, is_word, listed
from gamesweep.solvers.shootout.rules import FEWEST_SEATS, MOST_SEATS, RULES, Rules

_MOST_RULES = 10_000
_LONGEST_KEY = 150
"""The most characters in a rule's value, which becomes part of a folder's name."""

Choices = tuple[Any, ...]
"""The values to sweep for one config key, as they were typed."""

_BY_SEAT = [name for name, rule in RULES.items() if rule.by_seat]


def _rule_axis(value: object, rule: Rule) -> Choices:
    if rule.is_list:
        return _lists(value)
    if isinstance(value, Mapping):
        axis = whole_axis(value) if rule.is_count else number_axis(value)
        if axis.count > _MOST_RULES:
            raise InputError(f"the range has over {_MOST_RULES:,} values: shorten it")
        return tuple(axis)
    given = items(value)
    single = [str(item).lower() for item in given if rule.by_seat and len(listed(item)) == 1]
    if len(set(single)) < len(single):
        message = (
            f"{quoted(value)} repeats a value, but a list is an axis, whose values are tried in "
            "turn: to give one item for each seat, put them in a second pair of brackets"
        )
        if rule is not RULES["air"]:  # Released configs may repeat a value of `air`.
            raise InputError(message)
        warnings.warn(f"shootout.air: {message}.", stacklevel=1)
    return tuple(given)


def _lists(value: object) -> Choices:
    """Parse the values to sweep for a key whose values are words or lists of numbers.

    Bare numbers, as in `[1, 0.25]`, are one list and not several values.
    """
    choices = tuple(map(listed, items(value)))
    if all(len(choice) == 1 and not is_word(choice[0]) for choice in choices):
        return ([number for (number,) in choices],)
    return choices


class Named(StrEnum):
    ALL = "all"
    RISING = "rising"
    FALLING = "falling"


def _ranks(choice: list[object], players: int) -> Ranks:
    rising = tuple(range(1, players + 1))
    if len(choice) == 1 and is_word(choice[0]):
        by_name = {Named.ALL: (), Named.RISING: rising, Named.FALLING: rising[::-1]}
        return by_name[parse_word(choice[0], Named)]
    given = tuple(map(parse_whole, choice))
    if tuple(sorted(given)) != rising:
        raise InputError(
            f"{quoted(list(given))} must give each seat's rank, from 1 for the weakest to "
            f"{players}, each once. Or choose from {', '.join(Named)}"
        )
    return given


class _Section(PointsSection):
    """The keys of a config's `[shootout]` section other than the rules, which `Settings` adds."""

    most_dimensions = MOST_SEATS

    players: Annotated[Axis | None, read_by(whole_axis, least=FEWEST_SEATS, most=MOST_SEATS)] = None
    seatings: Annotated[Choices, read_by(_lists)] = (["all"],)

    def sizes(self) -> list[int]:
        sizes = list(map(int, self.players)) if self.players else self.dimensions_given()
        if not sizes or min(sizes) < FEWEST_SEATS:
            raise InputError("shootout.players is missing: add it, as in players = [4, 5]")
        for key in *_BY_SEAT, "seatings":
            for choice in map(listed, getattr(self, key)):
                if len(choice) not in (1, *sizes):
                    raise InputError(
                        f"shootout.{key}: a value has {len(choice)} items: give one for all "
                        f"seats, or one for each of {' or '.join(map(str, sizes))}"
                    )
        return sizes

    def filter(self, points: Design) -> Seatings:
        choices = self._fitting("seatings", points.dimensions)
        wanted = {named("shootout.seatings", _ranks, each, points.dimensions) for each in choices}
        if not (seatings := Seatings.of(wanted, points)):
            raise InputError(
                f"shootout.seatings: no point of {points.dimensions} players is seated so: widen "
                "the axes or remove the filter. Of two equals, the earlier seat is the weaker"
            )
        return seatings

    def rules(self, players: int) -> list[Rules]:
        """Return each distinct combination of the rules' axes for this number of players."""
        axes = [self._fitting(n, players) if n in _BY_SEAT else getattr(self, n) for n in RULES]
        if (count := prod(map(len, axes))) > _MOST_RULES:
            raise InputError(
                f"shootout: its rules make {count:,} combinations, and the most is "
                f"{_MOST_RULES:,}: shorten an axis"
            )
        try:
            given = (dict(zip(RULES, values, strict=True)) for values in product(*axes))
            return list(dict.fromkeys(filter(None, (self._read(players, g) for g in given))))
        except InputError as error:
            raise InputError(f"shootout.{error}") from None

    def _read(self, players: int, given: Mapping[str, object]) -> Rules | None:
        try:
            rules = read_rules(players, **given)
        except ConflictingRules:
            if len(self._fitting("air", players)) == 1:
                raise
            warnings.warn(
                "shootout: the behaviour 'air' is left out where the air is forbidden.",
                stacklevel=1,
            )
            return None
        for name, text in spell_rules(rules).items():
            if len(text) > _LONGEST_KEY and not is_word(text):
                raise InputError(f"{name}: it is too long for a folder's name: round its numbers")
        return rules

    def _fitting(self, key: str, players: int) -> Sequence[Any]:
        choices = getattr(self, key)
        if fitting := [choice for choice in choices if len(listed(choice)) in (1, players)]:
            return fitting
        raise InputError(f"shootout.{key} has no value for {players} players: add one")


_RULE_AXES: dict[str, Any] = {
    name: (Annotated[Choices, read_by(_rule_axis, rule=rule)], (rule.default,))
    for name, rule in RULES.items()
}
Settings = create_model("Settings", __base__=_Section, **_RULE_AXES)
