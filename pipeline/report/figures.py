"""The report's figures as functions, for notebooks and papers.

An option left as None takes the value in the run that is nearest to the game's default rules. For
`cards`, that is the largest number in the run. A figure for which the run has no data raises
`InputError`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from gamesweep.pipeline.report.bidding import charts as bidding
from gamesweep.pipeline.report.bidding import trends
from gamesweep.pipeline.report.chart import draw
from gamesweep.pipeline.report.plot import File, publish
from gamesweep.pipeline.report.shootout import air as shootout
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.tournament import tables as tournament
from gamesweep.pipeline.report.truel import charts as truel
from gamesweep.pipeline.report.truel import surface

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gamesweep.pipeline.report.truel.cube import Accuracy
    from gamesweep.pipeline.store.reader import Reader


def air_map(
    results: Reader,
    *,
    strong: Accuracy | Sequence[Accuracy] | None = None,
    firing: str | None = None,
    cycle: str | None = None,
) -> Figure:
    """Map what the weakest player of a truel gains by shooting into the air.

    In fixed order, the exact border between firing and this deliberate miss is drawn too.

    Parameters
    ----------
    results : Results
        A run with truels in which the air is allowed.
    strong : number, str or list of them, optional
        The strongest player's accuracies, each of which gets a map. By default, up to four.
    firing : {"fixed", "random", "simultaneous"}, optional
        The order of firing. By default, the first of these that the run has.
    cycle : {"WMS", "WSM"}, optional
        The cycle of turns in fixed order, by Weakest, Middle and Strongest. By default, both.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8]}}
    >>> results = gamesweep.run(config, "outputs/truel", progress=False)
    >>> gamesweep.report.air_map(results, strong=0.8).get_suptitle()
    'Where the weakest should shoot into the air'
    """
    return draw(truel.air_map(Source(results), strong, firing, cycle))


def frontier_surface(results: Reader) -> Figure:
    """Draw in 3D the accuracies at which a truel's weakest player starts to prefer missing.

    This surface, the frontier, applies to fixed firing order. Each cycle of turns has a panel.

    Parameters
    ----------
    results : Results
        A run with truels.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8]}}
    >>> results = gamesweep.run(config, "outputs/truel", progress=False)
    >>> gamesweep.report.frontier_surface(results).get_suptitle()
    'The frontier in the cube'
    """
    return draw(surface.chart(Source(results)))


def winner_map(
    results: Reader,
    *,
    strong: Accuracy | None = None,
    firing: str | None = None,
    air: str | None = None,
) -> Figure:
    """Map which player of a truel is most likely to win, for each order of shooting.

    Parameters
    ----------
    results : Results
        A run with truels.
    strong : number or str, optional
        The strongest player's accuracy, which is held fixed while the other two vary.
    firing : {"fixed", "random", "simultaneous"}, optional
        The order of firing. By default, the first of these that the run has.
    air : {"allowed", "forbidden"}, optional
        Whether a shot into the air is allowed. By default, the first of these that the run has.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8]}}
    >>> results = gamesweep.run(config, "outputs/truel", progress=False)
    >>> gamesweep.report.winner_map(results, strong=0.8).get_suptitle()
    'Who is most likely to win'
    """
    return draw(truel.winner_map(Source(results), strong, firing, air))


def forbidding_cost(
    results: Reader,
    *,
    strong: Accuracy | None = None,
    firing: str | None = None,
    lineup: str | None = None,
) -> Figure:
    """Map how each player's chance of winning a truel changes when deliberate misses are banned.

    Parameters
    ----------
    results : Results
        A run with the same truels under both values of `air`.
    strong : number or str, optional
        The strongest player's accuracy, which is held fixed while the other two vary.
    firing : {"fixed", "random", "simultaneous"}, optional
        The order of firing. By default, the first of these that the run has.
    lineup : str, optional
        The seating by Weakest, Middle and Strongest, such as "MWS". By default the weakest opens.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> rules = {"firing": ["fixed", "random"], "air": ["allowed", "forbidden"]}
    >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8], **rules}}
    >>> results = gamesweep.run(config, "outputs/truel-rules", progress=False)
    >>> gamesweep.report.forbidding_cost(results, lineup="WMS").get_suptitle()
    'What forbidding the air costs each seat'
    """
    return draw(truel.forbidding_cost(Source(results), strong, firing, lineup))


def peace_map(
    results: Reader,
    *,
    strong: Accuracy | Sequence[Accuracy] | None = None,
    firing: str | None = None,
) -> Figure:
    """Map the price of peace in a truel.

    That is the least that an endless standoff must be worth to each player for all three to keep
    shooting into the air.

    Parameters
    ----------
    results : Results
        A run with truels in which the air is allowed.
    strong : number, str or list of them, optional
        The strongest player's accuracies, each of which gets a map. By default, up to four.
    firing : {"fixed", "random", "simultaneous"}, optional
        The order of firing. By default, the first of these that the run has.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8]}}
    >>> results = gamesweep.run(config, "outputs/truel", progress=False)
    >>> gamesweep.report.peace_map(results, strong=0.8).get_suptitle()
    'The price of peace'
    """
    return draw(truel.peace_map(Source(results), strong, firing))


def firing_rules(
    results: Reader,
    *,
    strong: Accuracy | None = None,
    air: str | None = None,
    lineup: str | None = None,
) -> Figure:
    """Compare a truel under fixed order, random order and simultaneous fire.

    The maps show who is most likely to win, and what the weakest player gains by shooting into the
    air.

    Parameters
    ----------
    results : Results
        A run with the same truels under several values of `firing`.
    strong : number or str, optional
        The strongest player's accuracy, which is held fixed while the other two vary.
    air : {"allowed", "forbidden"}, optional
        Whether a shot into the air is allowed. By default, the first of these that the run has.
    lineup : str, optional
        The seating by Weakest, Middle and Strongest, such as "MWS". By default the weakest opens.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> rules = {"firing": ["fixed", "random"], "air": ["allowed", "forbidden"]}
    >>> config = {"truel": {"accuracy": [0.2, 0.5, 0.8], **rules}}
    >>> results = gamesweep.run(config, "outputs/truel-rules", progress=False)
    >>> gamesweep.report.firing_rules(results).get_suptitle()
    'The firing rules side by side'
    """
    return draw(truel.firing_rules(Source(results), strong, air, lineup))


def shootout_air_map(
    results: Reader,
    *,
    seat: int = 1,
    x: str | None = None,
    y: str | None = None,
    panels: str | Sequence[str] = (),
    xlim: Sequence[Accuracy] | None = None,
    ylim: Sequence[Accuracy] | None = None,
    regions: File = None,
    caption: bool = True,
    **at: object,
) -> Figure:
    """Map where a player of a shootout should shoot into the air on its first turn.

    Over two players' accuracies, the colours show where it gains by the deliberate miss, is
    indifferent, fires at a rival or mixes the two, and where no equilibrium was found.

    Parameters
    ----------
    results : Results
        A run with a grid of shootouts, plain or refined.
    seat : int
        The number, from 1, of the player whose first turn is shown.
    x, y : str, optional
        The accuracies on the axes, such as "x1". By default, the two with the most values.
    panels : str or list of str, optional
        Rules or accuracies that get a panel for each of their values.
    xlim, ylim : pair of numbers, optional
        The lower and upper limits of the axes.
    regions : str or path, optional
        A .csv or .parquet file to write the regions and their borders to.
    caption : bool
        Whether the figure has a title and notes.
    **at
        The number of `players`, any rule, and the other accuracies, such as `bullets=2, x3=0.7`.
        By default, the rules nearest to the defaults and the slice with the most points.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import tempfile, gamesweep
    >>> grid = {"players": 3, "accuracy": [0.2, 0.5, 0.8]}
    >>> with tempfile.TemporaryDirectory() as out:
    ...     results = gamesweep.run({"shootout": grid}, out, workers=1, progress=False)
    ...     figure = gamesweep.report.shootout_air_map(results, seat=2, x3=0.8)
    >>> figure.get_suptitle()
    'Where seat 2 should shoot into the air'
    """
    make_chart = partial(
        shootout.air_map, seat=seat, x=x, y=y, panels=panels, at=at, xlim=xlim, ylim=ylim
    )
    return publish(results, make_chart, caption=caption, regions=regions)[0]


def opening(
    results: Reader,
    *,
    cards: int | None = None,
    objective: str | None = None,
    ordering: str | None = None,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
    prizes: str | Sequence[int] | None = None,
) -> Figure:
    """Draw the optimal probability of each first bid, for each first prize of a bidding game.

    Parameters
    ----------
    results : Results
        A run with bidding games.
    cards : int, optional
        The number of cards in each hand. By default, the most that the run has.
    prizes : str or list of int, optional
        One face-up order of the prizes, such as `[3, 1, 2]`.
    objective, ordering, ties, negative, lead : optional
        The rules to show, as in the config's `[bidding]` section. By default they are the run's
        nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> results = gamesweep.run({"bidding": {"cards": [2, 3]}}, "outputs/bids", progress=False)
    >>> gamesweep.report.opening(results, cards=3).get_suptitle()
    'How to open the bidding'
    """
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(bidding.opening(Source(results), prizes, cards=cards, lead=lead, **rules))


def payoffs(
    results: Reader,
    *,
    prize: int | None = None,
    cards: int | None = None,
    objective: str | None = None,
    ordering: str | None = None,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
    prizes: str | Sequence[int] | None = None,
) -> Figure:
    """Draw a bidding game's payoff for each pair of first bids, and what each bid loses.

    The loss is in expected payoff, against the rival's optimal strategy.

    Parameters
    ----------
    results : Results
        A run with bidding games.
    prize : int, optional
        The first prize. By default, the highest that can come first.
    cards : int, optional
        The number of cards in each hand. By default, the most that the run has.
    prizes : str or list of int, optional
        One face-up order of the prizes, such as `[3, 1, 2]`.
    objective, ordering, ties, negative, lead : optional
        The rules to show, as in the config's `[bidding]` section. By default they are the run's
        nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> results = gamesweep.run({"bidding": {"cards": [2, 3]}}, "outputs/bids", progress=False)
    >>> gamesweep.report.payoffs(results, prize=2).get_suptitle()
    'The payoffs when the first prize is 2'
    """
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(bidding.payoffs(Source(results), prize, prizes, cards=cards, lead=lead, **rules))


def openings_by_cards(
    results: Reader,
    *,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
) -> Figure:
    """Draw how a bidding game's optimal first bid changes with the number of cards in a hand.

    The panels show the highest and the lowest prize coming first.

    Parameters
    ----------
    results : Results
        A run with bidding games of several numbers of cards.
    ties, negative, lead : optional
        The rules to show, as in the config's `[bidding]` section. By default they are the run's
        nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> results = gamesweep.run({"bidding": {"cards": [2, 3]}}, "outputs/bids", progress=False)
    >>> gamesweep.report.openings_by_cards(results).get_suptitle()
    'How the opening changes with the number of cards'
    """
    return draw(trends.openings_by_cards(Source(results), ties=ties, negative=negative, lead=lead))


def mean_bids(
    results: Reader,
    *,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
) -> Figure:
    """Draw a bidding game's mean optimal first bid by prize, with a line for each number of cards.

    Parameters
    ----------
    results : Results
        A run with bidding games of several numbers of cards, shuffled or in all orders.
    ties, negative, lead : optional
        The rules to show, as in the config's `[bidding]` section. By default they are the run's
        nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> results = gamesweep.run({"bidding": {"cards": [2, 3]}}, "outputs/bids", progress=False)
    >>> gamesweep.report.mean_bids(results).get_suptitle()
    'The mean first bid for each prize'
    """
    return draw(trends.mean_bids(Source(results), ties=ties, negative=negative, lead=lead))


def first_bid_by_order(
    results: Reader,
    *,
    cards: int | None = None,
    objective: str | None = None,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
) -> Figure:
    """Draw how a bidding game's first bid depends on the order of the later, face-up prizes.

    Parameters
    ----------
    results : Results
        A run with bidding games of `ordering = "all"`.
    cards : int, optional
        The number of cards in each hand. By default, the most that the run has.
    objective, ties, negative, lead : optional
        The rules to show, as in the config's `[bidding]` section. By default they are the run's
        nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> config = {"bidding": {"cards": 3, "ordering": "all"}}
    >>> results = gamesweep.run(config, "outputs/orders", progress=False)
    >>> gamesweep.report.first_bid_by_order(results).get_suptitle()
    'How the first bid depends on what follows'
    """
    wanted = {
        "cards": cards,
        "objective": objective,
        "ties": ties,
        "negative": negative,
        "lead": lead,
    }
    return draw(trends.first_bid_by_order(Source(results), **wanted))


def head_starts(
    results: Reader,
    *,
    cards: int | None = None,
    ties: str | None = None,
    negative: str | None = None,
) -> Figure:
    """Draw a bidding game's value against the lead in points with which the first player starts.

    Parameters
    ----------
    results : Results
        A run with bidding games of several values of `lead`.
    cards : int, optional
        The number of cards in each hand. By default, the most that the run has.
    ties, negative : optional
        The rules to show, as in the config's `[bidding]` section. By default they are the run's
        nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gamesweep
    >>> config = {"bidding": {"cards": 3, "lead": [0, 1, 2]}}
    >>> results = gamesweep.run(config, "outputs/leads", progress=False)
    >>> gamesweep.report.head_starts(results).get_suptitle()
    'What a head start is worth'
    """
    return draw(trends.head_starts(Source(results), cards=cards, ties=ties, negative=negative))


def cross_table(
    results: Reader,
    *,
    cards: int | None = None,
    objective: str | None = None,
    ordering: str | None = None,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
) -> Figure:
    """Draw a table of how each bidding strategy of a tournament scores against each other one.

    A score is the chance of a win plus half the chance of a draw.

    Parameters
    ----------
    results : Results
        A run with a `[tournament]`.
    cards : int, optional
        The one number of cards to show. By default up to four are shown.
    objective, ordering, ties, negative, lead : optional
        The rules to show. By default they are the run's nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import tempfile, gamesweep
    >>> config = {"tournament": {"strategies": ["prize", "random"], "cards": 3}}
    >>> with tempfile.TemporaryDirectory() as out:
    ...     figure = cross_table(gamesweep.run(config, out, progress=False))
    >>> figure.axes[0].get_title()
    '3 cards'
    """
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(tournament.cross_table(Source(results), cards=cards, lead=lead, **rules))


def margin_table(
    results: Reader,
    *,
    cards: int | None = None,
    objective: str | None = None,
    ordering: str | None = None,
    ties: str | None = None,
    negative: str | None = None,
    lead: int | None = None,
) -> Figure:
    """Draw a table of the mean points by which each bidding strategy beats each other one.

    Parameters
    ----------
    results : Results
        A run with a `[tournament]`.
    cards : int, optional
        The one number of cards to show. By default up to four are shown.
    objective, ordering, ties, negative, lead : optional
        The rules to show. By default they are the run's nearest to the default rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import tempfile, gamesweep
    >>> config = {"tournament": {"strategies": ["prize", "random"], "cards": 3}}
    >>> with tempfile.TemporaryDirectory() as out:
    ...     figure = margin_table(gamesweep.run(config, out, progress=False))
    >>> figure.axes[0].get_title()
    '3 cards'
    """
    rules = {"objective": objective, "ordering": ordering, "ties": ties, "negative": negative}
    return draw(tournament.margin_table(Source(results), cards=cards, lead=lead, **rules))
