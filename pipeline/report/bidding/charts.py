"""Figures of a bidding game's first round: the optimal bids, their payoffs, and what each loses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from gamesweep.pipeline.report.bidding import games
from gamesweep.pipeline.report.bidding.costs import known_ranges, optima
from gamesweep.pipeline.report.bidding.games import NOT_UNIQUE, OBJECTIVES, UNITS, Family
from gamesweep.pipeline.report.drawing import heat, palette
from gamesweep.pipeline.report.drawing.chart import Chart, Panel
from gamesweep.pipeline.report.drawing.heat import Heat
from gamesweep.pipeline.report.drawing.palette import BALANCED
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, equal, one_of
from gamesweep.pipeline.report.words import listing, with_minus
from gamesweep.solvers.matrix.ranges import Ranges
from gamesweep.solvers.numbers import parse_whole

Prizes = str | Sequence[int] | None

ORDERS_SHOWN = 24
ANY_ORDER = "The option prizes draws any one order."
ONE_OF_MANY = "The run has no probability ranges here, so this shows one optimum of possibly many."
PARTLY_ONE_OF_MANY = (
    "Some of these games have no probability ranges, and each of those shows one optimum of "
    "possibly many."
)
_CHANCE = palette.Scale("Probability of the bid", palette.SHARE, PowerNorm(0.7, 0, 1), "{x:.0%}")
BIDS = Heat("prize", "bid", "probability", _CHANCE, partial(heat.percentage, zero=""), "not_unique")


def opening(source: Source, prizes: Prizes = None, **wanted: Any) -> Chart:
    family, prizes = _find(source, prizes, wanted)
    related = [family] if wanted.get("objective") else family.related(source, "objective")
    shown = [prizes] if prizes else games.orders(source, family, ORDERS_SHOWN)
    sql = f"""\
SELECT objective, prizes, prize, bid, probability,
  {NOT_UNIQUE} AS not_unique
FROM bidding_openings
WHERE {family.condition("objective")}
  AND {one_of("objective", [relative.objective for relative in related])}
  AND {one_of("prizes", shown)}
ORDER BY ALL"""
    rows, bids, side, deck = source.rows(sql), BIDS, "First prize", _deck_words(family, shown[0])
    if len(shown) > 1:
        bids, deck = replace(BIDS, down="prizes", ys=shown), ""
        side = "Order of the prizes" if len(shown) > 3 else "Order"
    thinned = f"Shows {len(shown)} of the {family.games:,} orders, evenly spaced."
    notes = uniqueness_notes(rows) + [thinned] * (not prizes and len(shown) < family.games)
    notes += family.notes(
        source, "opening", games.families(source), *["objective"] * len(related[1:])
    )
    return Chart(
        "How to open the bidding",
        f"{family.words('objective')}{deck}. How often to make each first bid, in per cent. A "
        "blank is never.",
        sql,
        [
            bids.panel(held, OBJECTIVES[name], "My first bid", side)
            for name, held in by_objective(rows)
        ],
        columns=2,
        scale=bids.scale,
        legend=uniqueness_legend(rows),
        notes=notes + [ANY_ORDER] * (len(shown) < family.games),
        aspect=min(0.1 + 0.075 * len(rows.distinct(bids.down)), 1.4),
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
    rows, label = source.rows(sql), f"My payoff: {UNITS[family.objective]}"
    scale, reach = palette.about_zero(label, rows["payoff"], BALANCED), abs(rows["payoff"]).max()
    write = partial(_payoff, digits=2 if reach < 5 else 1 if reach < 50 else 0)
    mine, theirs = rows.where(rival_bid=rows["rival_bid"][0]), rows.where(bid=rows["bid"][0])
    error = games.error_bound(source, family.condition())
    mixes = mine["probability"][None], theirs["rival_probability"][None]
    known = known_ranges(rows["payoff"].reshape(1, len(mine), -1), *mixes, error)
    ranges = Ranges(known[1].least[0], known[1].most[0]) if known else None
    notes = [optima(mine["bid"], known, 0, error)]
    if ranges and (ranges.least < ranges.most).any():
        notes.append("A black line spans a cost's range.")
    notes += family.notes(source, "payoffs", games.families(source))
    notes += ["The option prize draws another first prize."] * (len(set(firsts)) > 1)
    across = "The rival's bid, and his optimal mix in per cent"
    matrix = Heat("bid", "rival_bid", "payoff", scale, write)
    pairs = matrix.panel(rows, "My payoff for each pair of first bids", across, "My bid")
    costs = partial(_paint_costs, mine, ranges)
    return Chart(
        f"The payoffs when the first prize is {prize}",
        f"{family.words()}{_deck_words(family, prizes)}. Both play perfectly after the first bids.",
        sql,
        [
            pairs.then(partial(_write_mix, theirs)),
            Panel("What each bid costs against that mix", costs, "Payoff lost", "My bid"),
        ],
        columns=2,
        scale=scale,
        notes=notes + [ANY_ORDER] * (family.games > 1),
        aspect=0.85,
        shared=False,
    )


def by_objective(rows: Rows) -> list[tuple[str, Rows]]:
    return [(name, held) for name in OBJECTIVES if len(held := rows.where(objective=name))]


def uniqueness_legend(rows: Rows) -> list[Artist]:
    words = "Differs among the optimal strategies; one is shown"
    return [heat.corner_legend(words)] if rows["not_unique"].astype(bool).any() else []


def uniqueness_notes(rows: Rows) -> list[str]:
    flags = rows["not_unique"].astype(float)
    if np.isnan(flags).any():
        return [ONE_OF_MANY if np.isnan(flags).all() else PARTLY_ONE_OF_MANY]
    return [] if flags.any() else ["Every optimum shown is unique."]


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
        return games.matching(source, **wanted)[0], ""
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
    return with_minus(f"{payoff:z.{0 if abs(payoff - round(payoff)) < 1e-9 else digits}f}")


def _write_mix(theirs: Rows, axes: Axes) -> None:
    shares = [heat.percentage(share) for share in theirs["rival_probability"]]
    unit = "%" if len(theirs) < 10 else ""
    labels = [f"{bid}\n{s}{unit}" for bid, s in zip(theirs["rival_bid"], shares, strict=True)]
    axes.set_xticks(range(len(theirs)), labels)


def _paint_costs(rows: Rows, ranges: Ranges | None, axes: Axes) -> None:
    costs = np.where(rows["cost"] < 1e-8, 0, rows["cost"])
    labels = [
        f"none; bid it {heat.percentage(probability)}% of the time"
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
