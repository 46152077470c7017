"""Figures of a bidding game's first round: the optimal bids, their payoffs, and what each loses."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamesweep.pipeline.report import grids, palette
from gamesweep.pipeline.report.bidding import games
from gamesweep.pipeline.report.bidding.costs import known_ranges
from gamesweep.pipeline.report.bidding.games import NOT_UNIQUE, OBJECTIVES, UNITS, Family
from gamesweep.pipeline.report.chart import Chart, Panel
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, equal, one_of
from gamesweep.pipeline.report.words import listing
from gamesweep.solvers.matrix.precision import UNIQUE_WIDTH
from gamesweep.solvers.matrix.ranges import Ranges
from gamesweep.solvers.numbers import parse_whole

Prizes = str | Sequence[int] | None

ORDERS_SHOWN = 24
ANY_ORDER = "The option prizes draws any one order."


def opening(source: Source, prizes: Prizes = None, **wanted: Any) -> Chart:
    family, prizes = _find(source, prizes, wanted)
    related = [family] if wanted.get("objective") else family.related(source, "objective")
    shown = [prizes] if prizes else games.orders(source, family, ORDERS_SHOWN)
    sql = (
        f"SELECT objective, prizes, prize, bid, probability,\n  {NOT_UNIQUE} AS not_unique\n"
        f"FROM bidding_openings\nWHERE {family.condition('objective')}\n"
        f"  AND {one_of('objective', [relative.objective for relative in related])}\n"
        f"  AND {one_of('prizes', shown)}\nORDER BY ALL"
    )
    rows = source.rows(sql)
    one_game = len(shown) == 1
    paint = partial(
        grids.paint,
        down="prize" if one_game else "prizes",
        across="bid",
        value="probability",
        scale=grids.PROBABILITY,
        write=grids.percentage,
        order=None if one_game else shown,
    )
    labels = rows.distinct("prize") if one_game else shown
    thinned = f"Shows {len(shown)} of the {family.games:,} orders, evenly spaced."
    notes = grids.uniqueness_notes(rows) + [thinned] * (not prizes and len(shown) < family.games)
    notes += family.notes(
        source, "opening", games.families(source), *["objective"] * (len(related) > 1)
    )
    notes += [ANY_ORDER] * (len(shown) < family.games)
    return Chart(
        "How to open the bidding",
        f"{family.words('objective')}{_deck_words(family, shown[0]) if one_game else ''}. "
        "How often to make each first bid, in per cent. A blank is never.",
        sql,
        [
            Panel(
                OBJECTIVES[objective],
                partial(paint, rows=rows.where(objective=objective)),
                "My first bid",
                "First prize" if one_game else "Order of the prizes" if len(shown) > 3 else "Order",
            )
            for objective in games.objectives(rows.distinct("objective"))
        ],
        2,
        grids.PROBABILITY,
        grids.uniqueness_legend(rows),
        notes,
        aspect=float(min(0.1 + 0.075 * len(labels), 1.4)),
    )


def payoffs(
    source: Source, prize: int | None = None, prizes: Prizes = None, **wanted: Any
) -> Chart:
    source.require("bidding_payoffs")
    family, prizes = _find(source, prizes, wanted)
    prizes = prizes or games.orders(source, family, 1)[0]
    firsts = games.deck(prizes)[: None if family.ordering == "shuffled" else 1]
    prize = max(firsts) if prize is None else parse_whole(prize)
    if prize not in firsts:
        raise NothingToDraw(f"{prize!r} cannot be the first prize. These can: {listing(firsts)}.")
    sql = payoffs_sql(family, prizes, prize)
    rows = source.rows(sql)
    scale = palette.about_zero(
        f"My payoff: {UNITS[family.objective]}", rows["payoff"], palette.BALANCED
    )
    digits = 2 if scale.norm.vmax < 5 else 1 if scale.norm.vmax < 50 else 0  # type: ignore[operator]
    matrix = partial(
        grids.paint,
        rows=Rows({name: rows[name] for name in ("bid", "rival_bid", "payoff")}),
        down="bid",
        across="rival_bid",
        value="payoff",
        scale=scale,
        write=partial(_payoff, digits=digits),
    )
    mine, theirs = rows.where(rival_bid=rows["rival_bid"][0]), rows.where(bid=rows["bid"][0])
    weights, ranges = _ranges(rows, mine, theirs, games.error_bound(source, family.condition()))
    notes = [_my_mix(weights), _dependence(mine, ranges)]
    notes += family.notes(source, "payoffs", games.families(source))
    notes += ["The option prize draws another first prize."] * (len(set(firsts)) > 1)
    notes += [ANY_ORDER] * (family.games > 1)
    return Chart(
        f"The payoffs when the first prize is {prize}",
        f"{family.words()}{_deck_words(family, prizes)}. Both play perfectly after the first bids.",
        sql,
        [
            Panel(
                "My payoff for each pair of first bids",
                partial(_paint_matrix, matrix, theirs),
                "The rival's bid, and his optimal mix in per cent",
                "My bid",
            ),
            Panel(
                "What each bid costs against that mix",
                partial(_paint_costs, mine, ranges),
                "Payoff lost",
                "My bid",
            ),
        ],
        2,
        scale,
        notes=notes,
        aspect=0.85,
        shared=False,
    )


def payoffs_sql(family: Family, prizes: str, prize: int | str) -> str:
    return f"""\
SELECT bid, rival_bid, payoff, probability,
  max(bid_value) OVER () - bid_value AS cost,
  {NOT_UNIQUE} AS not_unique,
  max(rival_probability) FILTER (bid = rival_bid)
    OVER (PARTITION BY rival_bid) AS rival_probability
FROM bidding_payoffs JOIN bidding_openings
  USING (objective, ties, negative, ordering, cards, prizes, lead, prize, bid)
WHERE {family.condition()}
  AND {equal(prizes=prizes)} AND prize = {prize}
ORDER BY bid, rival_bid"""


def _find(source: Source, prizes: Prizes, wanted: dict[str, Any]) -> tuple[Family, str]:
    """Choose the bidding games to draw, by the `wanted` rules and an optional order of prizes.

    Return their `Family`, and the prizes as the tables spell them ("3,1,2"), or "" if not given.
    """
    if prizes is None:
        return games.find(source, **wanted), ""
    cards = prizes.split(",") if isinstance(prizes, str) else prizes
    text = ",".join(str(parse_whole(card)) for card in cards)
    for family in games.matching(source, **wanted):
        asked = f"{family.condition()} AND {equal(prizes=text)}"
        if family.cards == len(cards) and source.records(
            f"FROM bidding_openings WHERE {asked} LIMIT 1"
        ):
            return family, text
    raise NothingToDraw(f"The run has no such game with the prizes {text}. Sweep that order too.")


def _deck_words(family: Family, prizes: str) -> str:
    """Return a caption's words for a bidding game's prizes, or "" if its rules imply them."""
    plain = games.deck(prizes) == list(range(1, family.cards + 1))
    told = plain and family.ordering in ("shuffled", "ascending")
    return "" if told else f"; prizes {prizes.replace(',', ', ')}"


def _payoff(payoff: float, digits: int) -> str:
    text = f"{payoff:.0f}" if abs(payoff - round(payoff)) < 1e-9 else f"{payoff:.{digits}f}"
    return "0" if text == "-0" else text.replace("-", "\N{MINUS SIGN}")


def _ranges(rows: Rows, mine: Rows, theirs: Rows, error: float) -> list[Ranges] | list[None]:
    """Return how far each first bid's probability and cost can vary among optimal strategies."""
    matrix = rows["payoff"].reshape(1, len(mine), -1)
    known = known_ranges(
        matrix, mine["probability"][None], theirs["rival_probability"][None], error
    )
    return [Ranges(least[0], most[0]) for least, most in known] if known else [None, None]


def _my_mix(weights: Ranges | None) -> str:
    if weights is None:
        return "My mix is one of possibly many."
    several = (weights.most - weights.least >= UNIQUE_WIDTH).any()
    return "My optimal mix is one of several." if several else "My optimal mix is unique."


def _dependence(mine: Rows, ranges: Ranges | None) -> str:
    if ranges is None:
        return "Against another mix of the rival's that is as good, the costs may differ."
    if not len(bids := mine["bid"][ranges.least < ranges.most]):
        return "The costs are the same against every optimal mix of the rival's."
    return (
        f"The rival has several optimal mixes, and the cost of bidding {listing(bids)} depends on "
        "which he plays: the black line spans them all."
    )


def _paint_matrix(matrix: Callable[[Axes], None], theirs: Rows, axes: Axes) -> None:
    matrix(axes)
    shares = [grids.percentage(share) or "0" for share in theirs["rival_probability"]]
    unit = "%" if len(theirs) < 10 else ""
    labels = [f"{bid}\n{s}{unit}" for bid, s in zip(theirs["rival_bid"], shares, strict=True)]
    axes.set_xticks(range(len(theirs)), labels)


def _paint_costs(rows: Rows, ranges: Ranges | None, axes: Axes) -> None:
    costs = np.where(rows["cost"] < 1e-8, 0, rows["cost"])
    labels = [
        f"none; bid it {grids.percentage(probability)}% of the time"
        if probability >= 1e-9
        else f"{cost:.3g}"
        if cost
        else "none, but not in my mix"
        for cost, probability in zip(costs, rows["probability"], strict=True)
    ]
    axes.barh(range(len(rows)), costs, height=0.65, color=palette.RUST)
    least, most = ranges or (costs, costs)
    for at, label in enumerate(labels):
        if least[at] < most[at]:
            label = f"{costs[at]:.3g} ({round(least[at], 8):.3g} to {most[at]:.3g})"
            axes.plot([least[at], most[at]], [at, at], "|-", c=palette.INK, lw=1, clip_on=False)
        axes.annotate(
            label, (most[at], at), (4, 0), textcoords="offset points", size=8, va="center"
        )
    room = 1.75 if (least < most).any() else 1.22
    axes.set_yticks(range(len(rows)), rows["bid"])
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlim=(0, room * round(most.max(), 8) or 1))
    axes.locator_params(axis="x", nbins=5)
    axes.tick_params(axis="y", length=0)
