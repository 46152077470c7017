"""Choose a *cut* through a run's shootouts: one set of rules, and two free accuracies."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.report.shootout import fights
from gamesweep.pipeline.report.shootout.fights import POINTS, Tally
from gamesweep.pipeline.report.slices import Points
from gamesweep.pipeline.report.source import NothingToDraw, Source, equal
from gamesweep.pipeline.report.words import listing, number
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_chance, parse_whole, quoted, unknown
from gamesweep.solvers.shootout.rules import FEWEST_SEATS, MOST_SEATS, RULES

_ACCURACIES = coordinates(MOST_SEATS)


@dataclass(frozen=True)
class Cut:
    players: int
    rules: Mapping[str, str]
    x: str
    y: str
    pinned: Mapping[str, float]
    """The accuracies that a map holds fixed: all those that are not on its axes or in panels."""
    alternatives: Sequence[str]
    """The rules and accuracies whose value was chosen by default among several in the run."""

    def condition(self) -> str:
        return equal(players=self.players, **self.rules, **self.pinned)

    def pinned_words(self) -> list[str]:
        return [f"{x} = {number(value, 6)}" for x, value in self.pinned.items()]


def label(accuracy: str) -> str:
    return f"{accuracy}, the accuracy of seat {accuracy[1:]}"


def choose(
    source: Source,
    at: Mapping[str, object],
    axes: Sequence[str | None] = (None, None),
    panels: Sequence[str] = (),
    seat: int = 1,
) -> Cut:
    """Choose the shootouts for a 2D map: one set of rules, with all but two accuracies fixed.

    `at` gives values to fix, and names in `panels` are left free. The defaults are the rules
    nearest to the standard ones, the two accuracies with the most values as axes, and for the other
    accuracies the values that leave the most points, and that best show where the seat gains by
    holding.
    """
    rule_names = fights.rule_names(source)
    _check_names(at, axes, panels, rule_names)
    given = [name for name in [*at, *axes, *panels] if name in _ACCURACIES]
    fewest = max([seat, *(_ACCURACIES.index(name) + 1 for name in given)])
    fixed = [rule for rule in rule_names if rule not in panels]
    candidates = _partitions(source, at, fewest)
    best = min(candidates, key=lambda tally: fights.plainness(tally, fixed))
    players, rules = best["players"], {rule: best[rule] for rule in fixed}
    alternatives = [key for key in ["players", *fixed] if len({t[key] for t in candidates}) > 1]

    keys, names = {"players": players, **rules}, coordinates(players)
    pinned: dict[str, float] = {}
    for name in (name for name in names if name in at):
        wanted = float(named(name, parse_chance, at[name]))
        pinned[name] = Points(source, POINTS, keys, [name], pinned).value_at(name, wanted)
    points = Points(source, POINTS, keys, names, pinned)
    free = [name for name in names if name not in [*at, *axes, *panels]]
    free.sort(key=lambda name: name != f"x{seat}")
    if len(free) < list(axes).count(None):
        raise InputError("A map needs two accuracies that are free. Pin fewer of them.")
    defaults = iter(points.finest(free, list(axes).count(None)))
    x, y = (name or next(defaults) for name in axes)
    rest = [name for name in names if name in free and name not in (x, y)]
    if (fullest := _fullest(points, seat, x, y, rest)) is None:
        raise NothingToDraw(
            f"The run has no slice in which {x} and {y} both vary while the other accuracies stay "
            "fixed. Sweep a grid of two accuracies, or draw a share with plot's aggregate."
        )
    alternatives += [name for name in rest if points.axes[name].variety > 1]
    pinned = {name: (pinned | fullest)[name] for name in names if name in pinned | fullest}
    return Cut(players, rules, x, y, pinned, alternatives)


def _check_names(
    at: Mapping[str, object],
    axes: Sequence[str | None],
    panels: Sequence[str],
    rule_names: Sequence[str],
) -> None:
    for name in axes:
        if name is not None and name not in _ACCURACIES:
            raise InputError(f"An axis is an accuracy, such as x1 or x2, and not {quoted(name)}.")
    for names, known in (at, ["players", *rule_names]), (panels, rule_names):
        for name in names:
            if name not in [*known, *_ACCURACIES]:
                raise unknown("rule or accuracy", name, [*known, *_ACCURACIES[:3]])
    used = [name for name in [*at, *axes, *panels] if name]
    for name in used:
        if used.count(name) > 1:
            raise InputError(f"{name} is given twice. It can be an axis, pinned, or in panels.")


def _partitions(source: Source, at: Mapping[str, object], fewest: int) -> list[Tally]:
    """Return the run's combinations of shootout rules and players that match the values in `at`."""
    every = fights.tallies(source)
    held = [tally for tally in every if tally["players"] >= fewest]
    if not held:
        most = max(tally["players"] for tally in every)
        raise NothingToDraw(f"The run has no seat {fewest}: it has at most {most} players.")
    for key in (key for key in at if key not in _ACCURACIES):
        matching = [tally for tally in held if tally[key] == _spelling(key, at[key], tally)]
        if not matching:
            values = listing(dict.fromkeys(quoted(tally[key]) for tally in held))
            raise NothingToDraw(
                f"The run has no such shootout with {key} = {quoted(at[key])}, only {values}."
            )
        held = matching
    return held


def _spelling(key: str, value: object, tally: Tally) -> object:
    """Return a typed value of a shootout rule as the tables spell it, or None if it is invalid."""
    if key == "players":
        return named(key, parse_whole, value, FEWEST_SEATS, MOST_SEATS)
    if key not in RULES:  # The folder is from a later release.
        return value
    with contextlib.suppress(InputError):  # A list for each seat fits only one number of players.
        return RULES[key].spell(RULES[key].read(value, tally["players"]))
    return None


def _fullest(points: Points, seat: int, x: str, y: str, rest: list[str]) -> dict[str, float] | None:
    """Return the values of `rest` that leave the fullest map of `x` and `y`, if there is one.

    Of equally full maps, a good one has no special case (equal accuracies, 0 or 1), and the seat
    gains by holding at about half of its points. After that, evenly spread accuracies win.
    """
    if any(points.axes[name].is_scattered for name in rest):
        return None
    own = equal(**points.keys, seat=seat)
    gains = f"{own} AND air_gain > 0 AND air_best IS DISTINCT FROM 'depends'"
    gaining = f"count(*) FILTER (point IN (SELECT point FROM shootout_seats WHERE {gains}))"
    preferences = [
        f"{gaining} IN (0, count(*))",
        f"list_unique([0, 1, {', '.join(rest)}]) DESC",
        f"abs(count(*) - 2 * {gaining})",
        " + ".join(
            f"({name} - {at / (len(rest) + 1):.3f}) ** 2" for at, name in enumerate(rest, 1)
        ),
    ]
    found = points.source.records(
        f"SELECT {', '.join([*rest, 'count(*)'])} FROM {points.first_grid} "
        f"GROUP BY ({', '.join(rest)}) HAVING min({x}) < max({x}) AND min({y}) < max({y}) "
        f"ORDER BY {', '.join(['count(*) DESC', *preferences * bool(rest), *rest])} LIMIT 1"
    )
    return {name: found[0][name] for name in rest} if found else None
