"""Choose which of a run's bidding games a figure shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gamesweep.pipeline.report.source import NothingToDraw, Source, equal
from gamesweep.pipeline.report.words import left_out, listing, number
from gamesweep.pipeline.units import count
from gamesweep.solvers.matrix.precision import UNIQUE_WIDTH
from gamesweep.solvers.numbers import parse_whole, unknown

OBJECTIVES = {"win": "Playing to win", "points": "Playing for points"}
UNITS = {"win": "chance of winning less chance of losing", "points": "final margin in points"}
ORDERINGS = {
    "shuffled": "shuffled",
    "all": "face up in any order",
    "listed": "face up in listed orders",
    "descending": "face up, descending",
    "ascending": "face up, ascending",
}
TIES = {"discard": "tied prizes discarded", "carry": "tied prizes carried over"}
NEGATIVES = {
    "highest": "the higher bid takes a negative prize",
    "lowest": "the lower bid takes a negative prize",
}
_SEEN = ORDERINGS | {"face-up": "face up in the order given"}
"""The orderings of solved games and of tournaments."""
WORDS = {"objective": OBJECTIVES, "ordering": _SEEN, "ties": TIES, "negative": NEGATIVES}

NOT_UNIQUE = f"probability_max - probability_min >= {UNIQUE_WIDTH}"
"""SQL for a bid whose probability differs among the optimal strategies. Null without ranges."""

_SOLVED_TWICE = """\
SELECT objective, ties, negative, ordering, cards, prizes, lead
FROM bidding_games GROUP BY ALL HAVING count(*) > 1 LIMIT 1"""


@dataclass(frozen=True)
class Family:
    """Bidding games that differ only in the order of the prizes. Most families are one game."""

    objective: str
    ties: str
    negative: str
    ordering: str
    cards: int
    lead: int
    games: int
    prizes: str
    """The prizes of one of these bidding games, as text such as "1,2,3"."""

    def condition(self, *without: str) -> str:
        """Return SQL that matches these games' rules, cards and lead, except those in `without`."""
        return equal(**self._keys(*without))

    def words(self, *without: str) -> str:
        words = {
            "objective": OBJECTIVES[self.objective].lower(),
            "cards": count(self.cards, "card"),
            "ordering": _SEEN[self.ordering],
            "ties": TIES[self.ties],
            "negative": NEGATIVES[self.negative] if min(deck(self.prizes)) < 0 else "",
            "lead": f"a head start of {number(self.lead, 12)}" if self.lead else "",
        }
        return "; ".join(w for key, w in words.items() if w and key not in without).capitalize()

    def related(self, source: Source, *differing: str) -> list["Family"]:
        """Return the run's bidding games that match these in all settings except `differing`."""
        keys = self._keys(*differing)
        return [family for family in families(source) if family._keys(*differing) == keys]

    def notes(
        self, source: Source, figure: str, others: Sequence["Family"], *shown: str
    ) -> list[str]:
        """Return a caption's notes on imprecise values, and on bidding games that are not drawn.

        `shown` names the settings, such as "objective", of which the figure draws every value.
        """
        error = error_bound(source, self.condition(*shown))
        loose = (
            f"Solved to a tolerance: values may be off by {error:.2g}, and play is near optimal."
        )
        return [loose] * (error >= UNIQUE_WIDTH) + self.left_out(figure, others, *shown)

    def left_out(self, figure: str, others: Sequence["Family"], *shown: str) -> list[str]:
        own = self._keys(*shown)
        rest = {key: sorted({getattr(one, key) for one in others} - {own[key]}) for key in own}
        return left_out(figure, **rest)

    def _keys(self, *without: str) -> dict[str, Any]:
        keys = ("objective", "ties", "negative", "ordering", "cards", "lead")
        return {key: getattr(self, key) for key in keys if key not in without}


def families(source: Source, table: str = "bidding_openings") -> list[Family]:
    """List the run's families, those with the default rules and the most cards first."""
    source.require(table)
    if table != "tournament" and len(source.results.runs) > 1 and source.records(_SOLVED_TWICE):
        raise NothingToDraw("These runs have games in common. Open one alone, or use results.plot.")
    rows = source.records(
        "SELECT objective, ties, negative, ordering, cards, lead, "
        f"count(DISTINCT prizes) AS games, min(prizes) AS prizes FROM {table} GROUP BY ALL"
    )
    return sorted((Family(**row) for row in rows), key=_defaults_first)


def matching(source: Source, table: str = "bidding_openings", **wanted: Any) -> list[Family]:
    """Return the run's bidding games with the wanted rules, cards and lead, as families."""
    wanted = {key: _read(key, value) for key, value in wanted.items() if value is not None}
    if found := [f for f in families(source, table) if wanted.items() <= f._keys().items()]:
        return found
    asked = listing(f"{key} = {value!r}" for key, value in wanted.items())
    raise NothingToDraw(f"The run has no bidding game with {asked}. Sweep that too.")


def orders(source: Source, family: Family, most: int) -> list[str]:
    """Return up to `most` evenly spaced orders of prizes from a family of solved bidding games."""
    if family.games == 1:
        return [family.prizes]
    rows = source.records(
        f"SELECT prizes FROM (SELECT DISTINCT prizes FROM bidding_openings "
        f"WHERE {family.condition()}) "
        f"QUALIFY (row_number() OVER (ORDER BY string_split(prizes, ',')::BIGINT[]) - 1) "
        f"* {most} % {family.games} < {most}"
    )
    return sorted((row["prizes"] for row in rows), key=deck)


def error_bound(source: Source, condition: str) -> float:
    (row,) = source.records(f"SELECT max(error_bound) AS most FROM bidding_games WHERE {condition}")
    return row["most"] or 0


def deck(prizes: str) -> list[int]:
    return [int(prize) for prize in prizes.split(",")]


def _read(key: str, value: object) -> str | int:
    words = WORDS.get(key)
    if words is None:
        return parse_whole(value)
    if (word := str(value).strip().lower()) not in words:
        raise unknown(key, value, words)
    return word


def _defaults_first(family: Family) -> tuple[int, ...]:
    """Return a sort key that puts the default rules and the most cards first."""
    return (
        list(_SEEN).index(family.ordering),
        list(TIES).index(family.ties),
        list(NEGATIVES).index(family.negative),
        abs(family.lead),
        -family.lead,
        -family.cards,
        list(OBJECTIVES).index(family.objective),
    )
