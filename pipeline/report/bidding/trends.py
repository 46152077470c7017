"""Figures of how a bidding game changes with its cards, its order of prizes and a head start."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D

from gamesweep.pipeline.report.bidding import games
from gamesweep.pipeline.report.bidding.charts import (
    BIDS,
    by_objective,
    uniqueness_legend,
    uniqueness_notes,
)
from gamesweep.pipeline.report.bidding.games import NOT_UNIQUE, OBJECTIVES, ORDERINGS, UNITS, Family
from gamesweep.pipeline.report.drawing import marks, palette
from gamesweep.pipeline.report.drawing.chart import Chart, Panel
from gamesweep.pipeline.report.drawing.heat import Heat
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source
from gamesweep.pipeline.report.words import left_out

_COMPARED = ("objective", "ordering", "cards")
_INKS = [palette.INK, palette.SKY, palette.PINK, palette.RUST, palette.BLUE]


def openings_by_cards(source: Source, **wanted: Any) -> Chart:
    orderings = ("shuffled", "ascending", "descending")
    family, notes = _with_several(source, "openings_by_cards", "cards", orderings, wanted)
    sql = f"""\
SELECT objective, ordering, cards, bid, probability,
  prize = list_max(string_split(prizes, ',')::BIGINT[]) AS highest,
  prize = list_min(string_split(prizes, ',')::BIGINT[]) AS lowest,
  {NOT_UNIQUE} AS not_unique
FROM bidding_openings
WHERE {family.condition(*_COMPARED)} AND (highest OR lowest)
  AND ordering IN ('shuffled', 'ascending', 'descending')
ORDER BY ALL"""
    rows = source.rows(sql)
    cards = rows.distinct("cards")
    bids = replace(BIDS, down="cards", ys=cards, xs=rows.distinct("bid"))
    panels = [
        bids.panel(held, title, "My first bid", "Cards in each hand", heading)
        for objective, heading in OBJECTIVES.items()
        for end, face_up in (("highest", "descending"), ("lowest", "ascending"))
        for ordering in ("shuffled", face_up)
        if len(held := rows.where(objective=objective, ordering=ordering, **{end: True}))
        for title in [f"{end.capitalize()} prize first,\n{ORDERINGS[ordering]}"]
    ]
    return Chart(
        "How the opening changes with the number of cards",
        f"{family.words(*_COMPARED)}. How often to make each first bid, in per cent.",
        sql,
        panels,
        columns=4,
        scale=bids.scale,
        legend=uniqueness_legend(rows),
        notes=uniqueness_notes(rows) + notes,
        aspect=float(np.clip(len(cards) / max(cards), 0.65, 1)),
    )


def mean_bids(source: Source, **wanted: Any) -> Chart:
    family, notes = _with_several(source, "mean_bids", "cards", ("shuffled", "all"), wanted)
    sql = f"""\
SELECT objective, ordering, cards, prize,
  sum(bid * probability) / sum(probability) AS mean_bid,
  bool_or({NOT_UNIQUE}) AS not_unique
FROM bidding_openings
WHERE {family.condition(*_COMPARED)} AND ordering IN ('shuffled', 'all')
GROUP BY ALL ORDER BY ALL"""
    plot = Plot(
        "prize", ["mean_bid"], sql=sql, panels=["objective", "ordering"], by=["cards"],
        xlabel="First prize", ylabel="Mean bid",
    )  # fmt: skip
    chart = charts.chart(source, plot)
    dotted: dict[str, Any] = {"color": palette.NEITHER, "lw": 0.8, "ls": ":", "zorder": 1}
    orderings = {"shuffled": "shuffled", "all": "face up, mean of all orders"}
    panels = [
        replace(panel, title=f"{OBJECTIVES[objective]},\n{words}")
        for ordering, words in orderings.items()
        for objective in OBJECTIVES
        if (panel := chart.keyed.get((objective, ordering)))
    ]
    return replace(
        chart,
        title="The mean first bid for each prize",
        subtitle=f"{family.words(*_COMPARED)}. Each line is one size of game.",
        sql=sql,
        panels=[one.then(lambda axes: axes.axline((1, 1), slope=1, **dotted)) for one in panels],
        columns=2,
        legend=[*chart.legend, Line2D([], [], label="Bid = prize", **dotted)],
        notes=_one_optimum(source.rows(sql)) + notes,
    )


def first_bid_by_order(source: Source, **wanted: Any) -> Chart:
    family = games.matching(source, ordering="all", **wanted)[0]
    shown = [] if wanted.get("objective") else ["objective"]
    others = [other for other in games.matching(source, ordering="all") if other.games > 1]
    if family.games < 2:
        raise NothingToDraw("The run's prizes have only one order. Sweep more cards.")
    sql = f"""\
SELECT objective, prize, next_prize, avg(mean_bid) AS mean_bid,
  min(mean_bid) AS least, max(mean_bid) AS most, bool_or(not_unique) AS not_unique
FROM (
  SELECT objective, prizes, prize, split_part(prizes, ',', 2)::BIGINT AS next_prize,
    sum(bid * probability) AS mean_bid,
    bool_or({NOT_UNIQUE}) AS not_unique
  FROM bidding_openings
  WHERE {family.condition(*shown)}
  GROUP BY ALL
)
GROUP BY ALL ORDER BY ALL"""
    rows = source.rows(sql)
    scale = palette.Scale("Mean first bid", palette.AMOUNT, Normalize(1, family.cards))
    means, panels = Heat("prize", "next_prize", "mean_bid", scale, "{:.1f}".format), []
    for name, held in by_objective(rows):
        title, spans = OBJECTIVES[name], partial(_paint_spans, held, family.cards)
        panels += [
            means.panel(held, f"{title}: by the next prize", "Second prize", "First prize"),
            Panel(f"{title}: over all that may follow", spans, "Mean first bid", "First prize"),
        ]
    return Chart(
        "How the first bid depends on what follows",
        f"{family.words('objective')}: {family.games:,} orders. The mean of the optimal first bid.",
        sql,
        panels,
        columns=2,
        scale=scale,
        legend=[
            Line2D([], [], color=palette.SKY, lw=6, label="Least to most of any order"),
            Line2D([], [], ls="none", marker="o", ms=4, color=palette.INK, label="By second prize"),
        ],
        notes=_one_optimum(rows) + family.notes(source, "first_bid_by_order", others, *shown),
        aspect=0.7,
        shared=False,
    )


def head_starts(source: Source, **wanted: Any) -> Chart:
    source.require("bidding_games")
    family, notes = _with_several(source, "head_starts", "lead", tuple(ORDERINGS), wanted)
    free = ("objective", "ordering", "lead")
    sql = f"""\
SELECT objective, ordering, lead, avg(value) AS value, min(value) AS least, max(value) AS most
FROM bidding_games
WHERE {family.condition(*free)}
GROUP BY ALL ORDER BY ALL"""
    rows = source.rows(sql)
    inks = {
        name: ink for name, ink in zip(ORDERINGS, _INKS, strict=True) if name in rows["ordering"]
    }

    def paint(held: Rows, axes: Axes) -> None:
        for ordering in held.distinct("ordering"):
            line, colour = held.where(ordering=ordering), inks[ordering]
            axes.vlines(line["lead"], line["least"], line["most"], colour, lw=6, alpha=0.35)
            marks.line(axes, line["lead"], line["value"], colour, np.diff(line["lead"]) == 1)
        marks.rule(axes, "x")

    if (np.diff(rows.distinct("lead")) > 1).any():
        notes.insert(0, "The head starts between the dots were not solved.")
    if len(rows.distinct("ordering")) > 1:
        notes.insert(0, "Values that coincide hide one another.")
    across = "My head start, in points"
    return Chart(
        "What a head start is worth",
        f"{family.words(*free)}. The game's value to me. Where there are several orders, the dot "
        "is their mean and the bar runs from the worst to the best.",
        sql,
        [
            Panel(f"{OBJECTIVES[name]}:\n{UNITS[name]}", partial(paint, held), across, "Value")
            for name, held in by_objective(rows)
        ],
        columns=2,
        legend=[marks.key(ink, ORDERINGS[name].capitalize()) for name, ink in inks.items()],
        notes=notes,
        aspect=0.75,
        shared=False,
    )


def _with_several(
    source: Source, figure: str, key: str, orderings: tuple[str, ...], wanted: dict[str, Any]
) -> tuple[Family, list[str]]:
    """Choose bidding games for a figure that compares several values of the setting `key`."""
    held = games.families(source)
    sizes = Counter(family.condition(key) for family in held)
    fitting = [f for f in held if f.ordering in orderings and sizes[f.condition(key)] > 1]
    for family in games.matching(source, **wanted):
        if family in fitting:
            notes = family.notes(source, figure, fitting, "objective", "ordering", key)
            rest = sorted({other.ordering for other in held} - set(orderings))
            return family, notes + left_out("opening", ordering=rest)
    under = "" if len(orderings) == len(ORDERINGS) else f" with ordering {' or '.join(orderings)}"
    raise NothingToDraw(f"This figure needs several values of bidding.{key}{under}.")


def _one_optimum(rows: Rows) -> list[str]:
    return uniqueness_notes(rows) or ["Where a game has several optima, one of them counts."]


def _paint_spans(rows: Rows, cards: int, axes: Axes) -> None:
    prizes = rows.distinct("prize")
    for at, prize in enumerate(prizes):
        held = rows.where(prize=prize)
        axes.plot([held["least"].min(), held["most"].max()], [at, at], color=palette.SKY, lw=6)
        axes.plot(held["mean_bid"], [at] * len(held), "o", ms=3, color=palette.INK)
    axes.set_yticks(range(len(prizes)), prizes)
    axes.set(xlim=(0.7, cards + 0.3), ylim=(len(prizes) - 0.5, -0.5))
    marks.rule(axes, "x")
