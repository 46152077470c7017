"""Validate a config's `[bidding]` section, and plan its partitions."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from gamesweep.pipeline.config.axes import Axis, items, whole_axis, word_axis
from gamesweep.pipeline.config.sections import Section, Switch, read_by
from gamesweep.pipeline.sweeps.bidding.keeping import KeptPartition
from gamesweep.pipeline.sweeps.bidding.partition import LISTED, BiddingPartition
from gamesweep.solvers.bidding.game.budget import check_tolerance
from gamesweep.solvers.bidding.game.inputs import (
    FACES,
    MOST_CARDS,
    MOST_POINTS,
    Ordering,
    check_order,
    is_order,
    parse_cards,
    parse_tolerance,
    spell_cards,
    suit,
)
from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.game.rules import Negative, Objective, Rules, Ties
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_whole, parse_word

MOST_LEADS = 10_000


class Orderings(NamedTuple):
    words: frozenset[Ordering]
    listed: frozenset[Prizes] = frozenset()


def _orderings(value: object) -> Orderings:
    given = items(value)
    if all(map(_is_one_prize, given)):
        given = [given]
    return Orderings(
        frozenset(parse_word(item, Ordering) for item in given if not is_order(item)),
        frozenset(parse_cards(item) for item in given if is_order(item)),
    )


def _is_one_prize(item: object) -> bool:
    if isinstance(item, str):
        return item.strip().lstrip("+-").isdigit() or item.strip().upper() in FACES
    return isinstance(item, int | float)


def _leads(value: object) -> tuple[int, ...]:
    axis = whole_axis(value, -MOST_POINTS, MOST_POINTS)
    if axis.count > MOST_LEADS:
        raise InputError(f"{axis.count:,} head starts are too many: the most is {MOST_LEADS:,}")
    return tuple(map(int, axis))


class Settings(Section):
    cards: Annotated[Axis | None, read_by(whole_axis, least=1, most=MOST_CARDS)] = None
    prizes: Annotated[Prizes | None, read_by(parse_cards)] = None
    objective: Annotated[tuple[Objective, ...], read_by(word_axis, words=Objective)] = (
        Objective.WIN,
    )
    ordering: Annotated[Orderings, read_by(_orderings)] = Orderings(frozenset([Ordering.SHUFFLED]))
    ties: Annotated[tuple[Ties, ...], read_by(word_axis, words=Ties)] = (Ties.DISCARD,)
    lead: Annotated[tuple[int, ...], read_by(_leads)] = (0,)
    depth: Annotated[int, read_by(parse_whole, least=0)] = 0
    ranges: Switch | None = None
    tolerance: Annotated[float | None, read_by(parse_tolerance)] = None
    keep: Switch = False
    negative: Annotated[tuple[Negative, ...], read_by(word_axis, words=Negative)] = (
        Negative.HIGHEST,
    )


def plan(section: Mapping[str, Any]) -> Sequence[BiddingPartition | KeptPartition]:
    settings = Settings.read("bidding", section)
    decks = _decks(settings)
    listed = _listed_orders(settings, decks)
    if settings.tolerance and settings.ranges:
        raise InputError(
            "bidding.ranges: ranges need full precision: leave out ranges, or the tolerance"
        )
    if settings.keep and Ordering.ALL in settings.ordering.words:
        raise InputError(
            "bidding.keep: all orders are too many games to keep: "
            "list those that you want, as in ordering = [[3, 1, 4, 2]], or leave out keep"
        )
    negative_in_path = Negative.LOWEST in settings.negative or min(map(min, decks)) < 0
    partitions = [
        BiddingPartition(
            rules=Rules(objective, ties, ordering != Ordering.SHUFFLED, negative),
            ordering=ordering,
            deck=deck,
            listed=orders,
            leads=settings.lead,
            depth=min(settings.depth, len(deck) - 1),
            ranges=_wants_ranges(settings, ordering),
            tolerance=settings.tolerance,
            negative_in_path=negative_in_path,
        )
        for deck, objective, ties, negative in itertools.product(
            decks, settings.objective, settings.ties, settings.negative
        )
        for ordering, orders in _orderings_of(deck, settings.ordering.words, listed)
    ]
    for partition in partitions:
        named("bidding.tolerance", check_tolerance, partition.one_game)
    return [*partitions, *(KeptPartition.of(each) for each in partitions if settings.keep)]


def _wants_ranges(settings: Settings, ordering: str) -> bool:
    usual = ordering != Ordering.ALL and settings.tolerance is None
    return usual if settings.ranges is None else settings.ranges


def _decks(settings: Settings) -> list[Prizes]:
    """Return the sorted prizes for each number of cards."""
    counts = [int(count) for count in settings.cards or ()]
    if settings.prizes:
        if counts not in ([], [len(settings.prizes)]):
            raise InputError(
                f"bidding.cards: the prizes set the cards to {len(settings.prizes)}: "
                f"leave out cards, or set it to {len(settings.prizes)}"
            )
        return [tuple(sorted(settings.prizes))]
    if not counts and settings.ordering.words:
        raise InputError("bidding.cards is missing: add it, as in cards = 5, or give the prizes")
    return [suit(count) for count in counts or sorted(set(map(len, settings.ordering.listed)))]


def _listed_orders(settings: Settings, decks: Sequence[Prizes]) -> list[Prizes]:
    orders = set(settings.ordering.listed)
    if Ordering.FACE_UP in settings.ordering.words:
        if not settings.prizes:
            raise InputError(
                "bidding.ordering: face-up plays the prizes in the order given: "
                "add prizes, or list the order, as in ordering = [[3, 1, 4, 2]]"
            )
        orders.add(settings.prizes)
    by_length = {len(deck): deck for deck in decks}
    for order in sorted(orders):
        if len(order) not in by_length:
            raise InputError(
                f"bidding.ordering: the order {spell_cards(order)} fits no game of the sweep, "
                f"whose cards are {', '.join(map(str, by_length))}: change the order or the cards"
            )
        named("bidding.ordering", check_order, order, by_length[len(order)])
    return sorted(orders)


def _orderings_of(
    deck: Prizes, words: frozenset[Ordering], listed: Sequence[Prizes]
) -> Iterator[tuple[str, tuple[Prizes, ...]]]:
    for word in Ordering:
        if word in words and word is not Ordering.FACE_UP:
            yield word.value, ()
    if orders := tuple(order for order in listed if len(order) == len(deck)):
        yield LISTED, orders
