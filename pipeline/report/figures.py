"""The report's figures as functions. The package's docstring describes their options."""

from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure

from gamesweep.pipeline.report.bidding import charts as bidding
from gamesweep.pipeline.report.bidding import trends
from gamesweep.pipeline.report.bidding.charts import Prizes
from gamesweep.pipeline.report.drawing.chart import draw
from gamesweep.pipeline.report.plot import File, publish
from gamesweep.pipeline.report.shootout import air as shootout
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.tournament import tables as tournament
from gamesweep.pipeline.report.truel import charts as truel
from gamesweep.pipeline.report.truel import surface
from gamesweep.pipeline.report.truel.charts import Accuracy, Strong, Text
from gamesweep.pipeline.store.reader import Reader

Whole = int | None


def air_map(
    results: Reader, *, strong: Strong = None, firing: Text = None, cycle: Text = None
) -> Figure:
    """Map what the weakest player of a truel gains by shooting into the air."""
    return draw(truel.air_map(Source(results), strong, firing, cycle))


def frontier_surface(results: Reader) -> Figure:
    """Draw in 3D the accuracies at which a truel's weakest player starts to prefer missing."""
    return draw(surface.chart(Source(results)))


def winner_map(
    results: Reader, *, strong: Accuracy = None, firing: Text = None, air: Text = None
) -> Figure:
    """Map which player of a truel is most likely to win, for each order of shooting."""
    return draw(truel.winner_map(Source(results), strong, firing, air))


def forbidding_cost(
    results: Reader, *, strong: Accuracy = None, firing: Text = None, lineup: Text = None
) -> Figure:
    """Map how each player's chance of winning a truel changes when deliberate misses are banned."""
    return draw(truel.forbidding_cost(Source(results), strong, firing, lineup))


def peace_map(results: Reader, *, strong: Strong = None, firing: Text = None) -> Figure:
    """Map the price of peace in a truel.

    That is the least that an endless standoff must be worth to each player for all three to keep
    shooting into the air.
    """
    return draw(truel.peace_map(Source(results), strong, firing))


def firing_rules(
    results: Reader, *, strong: Accuracy = None, air: Text = None, lineup: Text = None
) -> Figure:
    """Compare a truel under fixed order, random order and simultaneous fire."""
    return draw(truel.firing_rules(Source(results), strong, air, lineup))


def shootout_air_map(
    results: Reader,
    *,
    seat: int = 1,
    x: Text = None,
    y: Text = None,
    panels: str | Sequence[str] = (),
    xlim: Sequence[Accuracy] | None = None,
    ylim: Sequence[Accuracy] | None = None,
    regions: File = None,
    caption: bool = True,
    one_equilibrium: bool = False,
    **at: object,
) -> Figure:
    """Map where the air is best for a seat of a shootout, in every equilibrium or only in some.

    The options are those of `gamesweep air`. `at` fixes the number of `players`, any rule, and the
    other accuracies, such as `bullets=2, x3=0.7`.
    """
    make_chart = partial(
        shootout.air_map, seat=seat, x=x, y=y, panels=panels, at=at, xlim=xlim, ylim=ylim,
        one_equilibrium=one_equilibrium,
    )  # fmt: skip
    return publish(results, make_chart, caption=caption, regions=regions)[0]


def opening(
    results: Reader,
    *,
    cards: Whole = None,
    objective: Text = None,
    ordering: Text = None,
    ties: Text = None,
    negative: Text = None,
    lead: Whole = None,
    prizes: Prizes = None,
) -> Figure:
    """Draw the optimal probability of each first bid, for each first prize of a bidding game."""
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(bidding.opening(Source(results), prizes, cards=cards, lead=lead, **rules))


def payoffs(
    results: Reader,
    *,
    prize: Whole = None,
    cards: Whole = None,
    objective: Text = None,
    ordering: Text = None,
    ties: Text = None,
    negative: Text = None,
    lead: Whole = None,
    prizes: Prizes = None,
) -> Figure:
    """Draw a bidding game's payoff for each pair of first bids, and what each bid loses."""
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(bidding.payoffs(Source(results), prize, prizes, cards=cards, lead=lead, **rules))


def openings_by_cards(
    results: Reader, *, ties: Text = None, negative: Text = None, lead: Whole = None
) -> Figure:
    """Draw how a bidding game's optimal first bid changes with the number of cards in a hand."""
    return draw(trends.openings_by_cards(Source(results), ties=ties, negative=negative, lead=lead))


def mean_bids(
    results: Reader, *, ties: Text = None, negative: Text = None, lead: Whole = None
) -> Figure:
    """Draw the mean optimal first bid by prize, with a line for each number of cards."""
    return draw(trends.mean_bids(Source(results), ties=ties, negative=negative, lead=lead))


def first_bid_by_order(
    results: Reader,
    *,
    cards: Whole = None,
    objective: Text = None,
    ties: Text = None,
    negative: Text = None,
    lead: Whole = None,
) -> Figure:
    """Draw how a bidding game's first bid depends on the order of the later, face-up prizes."""
    rules = {"objective": objective, "ties": ties, "negative": negative}
    return draw(trends.first_bid_by_order(Source(results), cards=cards, lead=lead, **rules))


def head_starts(
    results: Reader, *, cards: Whole = None, ties: Text = None, negative: Text = None
) -> Figure:
    """Draw a bidding game's value against the lead in points with which the first player starts."""
    return draw(trends.head_starts(Source(results), cards=cards, ties=ties, negative=negative))


def cross_table(
    results: Reader,
    *,
    cards: Whole = None,
    objective: Text = None,
    ordering: Text = None,
    ties: Text = None,
    negative: Text = None,
    lead: Whole = None,
) -> Figure:
    """Draw a table of how each bidding strategy of a tournament scores against each other one.

    A score is the chance of a win plus half the chance of a draw.
    """
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(tournament.cross_table(Source(results), cards=cards, lead=lead, **rules))


def margin_table(
    results: Reader,
    *,
    cards: Whole = None,
    objective: Text = None,
    ordering: Text = None,
    ties: Text = None,
    negative: Text = None,
    lead: Whole = None,
) -> Figure:
    """Draw a table of the mean points by which each bidding strategy beats each other one."""
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(tournament.margin_table(Source(results), cards=cards, lead=lead, **rules))
