"""Find and open a bidding game whose every position a run has saved (`keep = true`)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from gamesweep.pipeline.plan import Games
from gamesweep.pipeline.store.kept import KeptArrays
from gamesweep.pipeline.store.receipts import PartitionStatus
from gamesweep.pipeline.store.snapshot import Snapshot
from gamesweep.pipeline.sweeps.bidding import tables
from gamesweep.pipeline.sweeps.bidding.keeping import KeptPartition, open_tablebase
from gamesweep.solvers.bidding import OptimalPolicy, Position
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.inputs import (
    Ordering,
    is_order,
    parse_cards,
    parse_points,
    parse_tolerance,
    spell_cards,
    suit,
)
from gamesweep.solvers.bidding.game.rules import Negative, Objective, Ties
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole, parse_word, unknown

_SHOWN = 8


@dataclass(frozen=True)
class KeptGame:
    game: Game
    partition: KeptPartition
    status: PartitionStatus
    snapshot: Snapshot

    @property
    def traits(self) -> dict[str, str]:
        rules, prizes = self.game.rules, self.game.start.prizes
        words = (Ordering.ASCENDING, Ordering.DESCENDING) if rules.face_up else (Ordering.SHUFFLED,)
        return {
            "cards": str(self.game.cards),
            "objective": rules.objective,
            "ordering": next(
                (w for w in words if w.arrange(prizes) == prizes), spell_cards(prizes)
            ),
            "ties": rules.ties,
            "negative": rules.negative,
            "prizes": spell_cards(sorted(prizes)),
        }

    def open(self, in_memory: object = False) -> OptimalPolicy:
        folder = self.snapshot.folder
        if not self.status.has_receipts:
            raise InputError(
                f"The kept game in {folder} is not finished. Finish it with `gamesweep run` on "
                "that folder."
            )
        load = KeptArrays(folder, self.status, 0).load
        problem = replace(self.partition.game.problem(0), decks=(self.game.start.prizes,))
        tablebase = open_tablebase(problem, load, named("in_memory", parse_switch, in_memory))
        return OptimalPolicy(self.game, exact=False, kept=tablebase)

    def with_lead(self, lead: object) -> "KeptGame":
        """Return this game with another head start, if the kept values cover that head start.

        When playing for points, any lead only adds to the margin. When playing to win, the lead or
        its negative must have been kept.
        """
        leads, game = self.partition.game.leads, self.game
        if lead is None:
            if len(leads) == 1 or 0 in leads:
                return self
            raise InputError(
                f"The game is kept with several head starts. Give lead: {_some(leads)}"
            )
        lead = named("lead", parse_points, lead)
        if game.rules.objective is Objective.WIN and lead not in leads and -lead not in leads:
            raise InputError(
                f"The game is not kept with a head start of {lead}, but with {_some(leads)}. "
                "Give one of those, or keep it with this lead."
            )
        return replace(self, game=replace(game, start=replace(game.start, lead=lead)))


def choose(
    snapshots: Iterable[Snapshot], games: Games, cards: object = None, **choice: Any
) -> KeptGame:
    """Find the one saved bidding game in the runs that has the given rules and head start.

    A rule that is given as None fits any game.
    """
    lead = choice.pop("lead", None)
    return find(snapshots, games, cards, **choice).with_lead(lead)


def find(
    snapshots: Iterable[Snapshot], games: Games, cards: object = None, **choice: Any
) -> KeptGame:
    """Find the one saved bidding game in the runs that has the given rules, at any head start."""
    snapshots = list(snapshots)
    place = " and ".join(str(snapshot.folder) for snapshot in snapshots)
    if not (kept := [each for snapshot in snapshots for each in _kept_in(snapshot, games)]):
        raise InputError(
            f"{place} keeps no bidding game. Repeat its `gamesweep run` with "
            "--set bidding.keep=true, which adds one and leaves the tables as they are."
        )
    tests = [_test(key, choice | {"cards": cards}) for key in ("cards", *choice)]
    fitting = [each for each in kept if all(test(each.game) for test in tests)]
    if not fitting:
        raise InputError(f"{place} keeps no such game. It keeps:{_listing(kept)}")
    if any(each.traits != fitting[0].traits for each in fitting):
        raise InputError(f"{place} keeps several games. Choose by these:{_listing(fitting)}")
    return min(fitting, key=lambda each: (not each.status.complete, each.game.tolerance or 0))


def _kept_in(snapshot: Snapshot, games: Games) -> Iterator[KeptGame]:
    for status in snapshot.statuses:
        if tables.KEPT.name in status.partition.tables:
            partition = status.partition.replan(snapshot.folder, games)
            if not isinstance(partition, KeptPartition):
                raise InputError(
                    f"{snapshot.folder} keeps a game from a later release. Upgrade gamesweep."
                )
            problem = partition.game.problem(0)
            for deck in problem.decks:
                start = Position(problem.mine, problem.theirs, deck, min(problem.leads, key=abs))
                yield KeptGame(
                    Game(problem.rules, start, problem.tolerance), partition, status, snapshot
                )


def _test(key: str, choice: dict[str, Any]) -> Callable[[Game], bool]:
    tests: dict[str, tuple[Callable[[Any], Any], Callable[[Game, Any], bool]]] = {
        "cards": (parse_whole, lambda game, cards: game.cards == cards),
        "objective": (lambda v: parse_word(v, Objective), lambda g, v: g.rules.objective is v),
        "ordering": (_parse_ordering, lambda game, v: _is_ordered(game, v, choice.get("prizes"))),
        "ties": (lambda v: parse_word(v, Ties), lambda game, ties: game.rules.ties is ties),
        "negative": (lambda v: parse_word(v, Negative), lambda g, v: g.rules.negative is v),
        "prizes": (parse_cards, lambda game, deck: sorted(game.start.prizes) == sorted(deck)),
        "tolerance": (parse_tolerance, lambda game, most: (game.tolerance or 0) <= most),
    }
    if key not in tests:
        raise unknown("argument", key, [*tests, "lead", "in_memory"])
    if choice[key] is None:
        return lambda game: True
    parse, fits = tests[key]
    value = named(key, parse, choice[key])
    return lambda game: fits(game, value)


def _parse_ordering(value: object) -> Ordering | tuple[int, ...]:
    return parse_cards(value) if is_order(value) else parse_word(value, Ordering)


def _is_ordered(game: Game, ordering: Ordering | tuple[int, ...], prizes: object) -> bool:
    deck = game.start.prizes
    if ordering is Ordering.SHUFFLED or not game.rules.face_up:
        return ordering is Ordering.SHUFFLED and not game.rules.face_up
    if ordering is Ordering.FACE_UP and prizes is not None:
        ordering = named("prizes", parse_cards, prizes)
    return deck == (ordering.arrange(deck) if isinstance(ordering, Ordering) else ordering)


def _listing(kept: list[KeptGame]) -> str:
    lines = []
    for each in kept:
        traits = each.traits
        if traits["prizes"] == spell_cards(suit(each.game.cards)):
            del traits["prizes"]
        if not each.partition.game.negative_in_path:
            del traits["negative"]
        if each.game.tolerance:
            traits["tolerance"] = f"{each.game.tolerance:g}"
        lines.append("\n  " + ", ".join(f"{key} {value}" for key, value in traits.items()))
    more = f"\n  and {len(lines) - _SHOWN:,} more" if lines[_SHOWN:] else ""
    return "".join(lines[:_SHOWN]) + more


def _some(leads: tuple[int, ...]) -> str:
    return spell_cards(leads[:_SHOWN]) + (f" and more up to {leads[-1]}" if leads[_SHOWN:] else "")
