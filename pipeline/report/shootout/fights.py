"""Choose which of a run's shootouts a figure shows, and describe them in its caption."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.plan import RUN_COLUMN
from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.source import NothingToDraw, Source, equal, one_of
from gamesweep.pipeline.report.words import listing, number
from gamesweep.pipeline.units import count
from gamesweep.solvers.shootout.rules import RULES

POINTS = "shootout_points"
DEFAULT_RULES = {name: rule.default for name, rule in RULES.items()}
USUAL_PLAYERS = 4.4
"""Shootout maps show the number of players nearest to this: four, then five, three, six, ..."""

ONE_EQUILIBRIUM = "This shows the reported equilibrium. In another, seats may open differently."
NO_VERDICTS = (
    "This shows one equilibrium only: the run has no verdicts over all of them (air_best is null), "
    "as in a folder from before gamesweep 0.4."
)

Tally = dict[str, Any]
"""One row of `tally_sql`: a number of players, a set of rules, and counts of their shootouts."""


def rule_names(source: Source) -> list[str]:
    """Return the names of the shootout's rules, read from the partition columns of its table."""
    keys = source.results.describe(POINTS).keys.names
    return [key for key in keys if key not in ("players", RUN_COLUMN)]


def has_verdicts(source: Source) -> bool:
    """Return whether the run has the verdict `air_best`, which older releases did not compute."""
    return bool(source.records("SELECT 1 FROM shootout_seats WHERE air_best IS NOT NULL LIMIT 1"))


def rule_words(rules: Mapping[str, str], some_vary: bool = False) -> str:
    """Return a caption's words for the shootout rules that differ from their defaults."""
    stated = [
        f"{rule} {value}" for rule, value in rules.items() if value != DEFAULT_RULES.get(rule)
    ]
    if stated:
        return f"{', '.join(stated)}, and otherwise the default rules"
    return "the other rules at their defaults" if some_vary else "the default rules"


def distance_from_defaults(tally: Tally, rules: Sequence[str]) -> int:
    return sum(tally[rule] != DEFAULT_RULES.get(rule) for rule in rules)


def plainness(tally: Tally, rules: Sequence[str]) -> tuple[bool, int, float]:
    """Return a sort key for choosing which shootouts to map by default.

    It prefers three or more players who may shoot into the air, then the rules nearest to the
    defaults, then about four players.
    """
    nobody_may_hold = "allowed" not in tally["air"] or tally["players"] < 3
    distance = distance_from_defaults(tally, rules)
    return nobody_may_hold, distance, abs(tally["players"] - USUAL_PLAYERS)


def equal_accuracies_sql(source: Source) -> str:
    """Return SQL for whether two players of a shootout have the same accuracy."""
    (most,) = source.records(f"SELECT max(players) AS players FROM {POINTS}")
    return f"list_unique([{', '.join(coordinates(most['players'] or 1))}]) < players"


def tally_sql(source: Source) -> str:
    """Return SQL that counts a run's shootouts, for each number of players and set of rules."""
    weight, unsettled = design.weight_sql(source, POINTS), design.unsettled_sql(source, POINTS)
    return f"""\
SELECT players, {", ".join(rule_names(source))}, count(*) AS points,
  count(*) FILTER (status = 'mixed') AS mixed, count(*) FILTER (status = 'unsolved') AS unsolved,
  count(*) FILTER ({unsettled}) AS unsettled,
  count(*) FILTER (status <> 'unsolved' AND {equal_accuracies_sql(source)}) AS solved_with_equals,
  {design.share_sql("status = 'mixed'", "true", weight)} AS mixed_share,
  {"count(depth) > 0" if design.is_refined(source, POINTS) else "false"} AS refined
FROM shootout_points GROUP BY ALL ORDER BY ALL"""


def tallies(source: Source) -> list[Tally]:
    source.require(POINTS)
    return source.records(tally_sql(source))


@dataclass(frozen=True)
class Fights:
    """The shootouts that a figure shows. They share some rules, and may differ in players."""

    rules: Mapping[str, str]
    varying: Sequence[str]
    """The names of the rules that may differ among these shootouts."""
    tallies: Sequence[Tally]
    others: int
    """How many of the run's combinations of rules and players the figure leaves out."""

    @property
    def sizes(self) -> list[int]:
        return sorted({tally["players"] for tally in self.tallies})

    @property
    def omits_equals(self) -> bool:
        """Whether statistics by rank of accuracy skip shootouts with two equally good players.

        Ranks are arbitrary in those. They are counted only if some combination of rules and players
        has no other solved shootout.
        """
        solved = [(t["points"] - t["unsolved"], t["solved_with_equals"]) for t in self.tallies]
        return bool(self.total("solved_with_equals")) and all(n > m for n, m in solved if n)

    def total(self, column: str) -> int:
        return sum(tally[column] for tally in self.tallies)

    def of_sizes(self, sizes: Sequence[int]) -> "Fights":
        kept = [tally for tally in self.tallies if tally["players"] in sizes]
        return replace(self, tallies=kept, others=self.others + len(self.tallies) - len(kept))

    def nearest(self, size: float, most: int) -> "Fights":
        """Keep only the shootouts with the `most` numbers of players that are nearest to `size`."""
        return self.of_sizes(sorted(self.sizes, key=lambda players: abs(players - size))[:most])

    def condition(self) -> str:
        return f"{one_of('players', self.sizes)} AND {equal(**self.rules)}"

    def words(self, source: Source) -> str:
        """Return a caption's words for these shootouts' rules and any accuracies they share."""
        accuracies = coordinates(max(self.sizes))
        ranges = ", ".join(f"[min({x}), max({x})] AS {x}" for x in accuracies)
        (ends,) = source.records(f"SELECT {ranges} FROM {POINTS} WHERE {self.condition()}")
        fixed = [f"{x} = {number(low)}" for x, (low, high) in ends.items() if low == high]
        rules = rule_words(self.rules, bool(self.varying))
        return f"{listing(fixed)} throughout; {rules}" if fixed else rules

    def notes(self, by_rank: bool = True) -> list[str]:
        """Return a caption's notes on which shootouts a figure counts, and which it leaves out."""
        unsolved = [
            f"{missing:,} with {players} players"
            for players in self.sizes
            if (missing := self.of_sizes([players]).total("unsolved"))
        ]
        solved = self.total("points") - self.total("unsolved")
        equals = self.total("solved_with_equals")
        basis = f"From {count(solved, 'solved point')}."
        if by_rank and self.omits_equals:
            basis = (
                f"From {count(solved - equals, 'solved point')} whose accuracies all differ, and "
                f"not from the {equals:,} with two equal accuracies."
            )
        elif by_rank and equals:
            basis += f" Equal accuracies, which rank in seat order, occur at {equals:,}."
        rest = f"Unsolved and left out: {listing(unsolved)}." if unsolved else "None is unsolved."
        return [f"{basis} {rest}", *self.counting_notes(), *self.left_out(), ONE_EQUILIBRIUM]

    def counting_notes(self) -> list[str]:
        weighted = [design.WEIGHTED] if self.total("refined") else []
        return [*design.unsettled_notes(self.total("unsettled")), *weighted]

    def left_out(self) -> list[str]:
        more = count(self.others, "more combination")
        return [f"The run has {more} of rules and players, not shown."] if self.others else []


def nearest_to_defaults(source: Source, *varying: str, air: bool = True, fewest: int = 3) -> Fights:
    """Return the run's shootouts whose rules, apart from `varying`, are nearest to the defaults."""
    every = tallies(source)
    fit = [
        tally
        for tally in every
        if tally["players"] >= fewest
        and tally["points"] > tally["unsolved"]
        and ("allowed" in tally["air"] or not air)
    ]
    if not fit:
        wanted = f"{fewest} or more players" + " with the air allowed" * air
        raise NothingToDraw(f"The run has no solved shootout of {wanted}.")
    fixed = [rule for rule in rule_names(source) if rule not in varying]
    best = min(fit, key=lambda tally: distance_from_defaults(tally, fixed))
    rules = {rule: best[rule] for rule in fixed}
    kept = [t for t in every if t["players"] >= fewest and rules.items() <= t.items()]
    return Fights(rules, varying, kept, len(every) - len(kept))
