"""Figures of how often a shootout's players miss on purpose or are likeliest to win.

Players are compared by rank, from the least accurate to the most, and across rules.
"""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import PercentFormatter

from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.drawing.chart import Chart
from gamesweep.pipeline.report.drawing.heat import Heat
from gamesweep.pipeline.report.drawing.palette import DISTINCT, SHARE, Scale
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.shootout import fights
from gamesweep.pipeline.report.shootout.fights import Fights
from gamesweep.pipeline.report.source import NothingToDraw, Source, one_of, spread
from gamesweep.pipeline.report.words import in_order

_MOST_SUPPLIES = 100
_HOLDING = "A seat holds if it opens with a sure shot into the air, and not if it mixes."


def seats_sql(source: Source, shown: Fights) -> str:
    """Return a WITH clause for `seats`: a row for each player of each solved shootout shown."""
    point = ", ".join(["players", *shown.varying, "point"])
    return f"""\
WITH seats AS (
  SELECT * FROM (
    SELECT {point}, rank, fire, air_gain, air_best, win
    FROM shootout_seats WHERE {shown.condition()}
  ) JOIN (
    SELECT {point}, {design.weight_sql(source, fights.POINTS)} AS weight,
      {fights.equal_accuracies_sql(source)} AS has_equals
    FROM shootout_points WHERE {shown.condition()} AND status <> 'unsolved'
  ) USING ({point})
)"""


def holding_by_rank(source: Source) -> Chart:
    shown = fights.nearest_to_defaults(source)
    sql = f"""\
{seats_sql(source, shown)}
SELECT players, rank, {_share(shown, "fire = 0")} AS share
FROM seats GROUP BY ALL ORDER BY ALL"""
    return _by_rank(source, shown, sql, "How often each rank opens by taking the air", _HOLDING)


def winners_by_rank(source: Source) -> Chart:
    shown = fights.nearest_to_defaults(source, air=False, fewest=2)
    sql = f"""\
{seats_sql(source, shown)}
SELECT players, rank, {_share(shown, "win > 0 AND win > most - 1e-12")} AS share
FROM seats JOIN (SELECT players, point, max(win) AS most FROM seats GROUP BY ALL)
  USING (players, point)
GROUP BY ALL ORDER BY ALL"""
    note = "Seats that share the best chance all count. Where nobody can win, none does."
    return _by_rank(source, shown, sql, "How often each rank is the likeliest lone survivor", note)


def air_by_bullets(source: Source) -> Chart:
    shown = fights.nearest_to_defaults(source, "bullets", "worth").nearest(4, most=3)
    sql = f"""\
{seats_sql(source, shown)}
SELECT players, worth, bullets, {_share(shown, "fire = 0")} AS holds,
  {_share(shown, "fire = 0 AND air_gain > 0")} AS gains,
  {_share(shown, "air_best = 'always'")} AS always,
  {_share(shown, "air_best = 'depends'")} AS depends,
  {_share(shown, "air_best = 'open'")} AS open
FROM seats WHERE rank = 1 GROUP BY ALL ORDER BY ALL"""
    rows = source.rows(sql)
    if len(rows.distinct("bullets")) == len(rows.distinct("worth")) == 1:
        raise NothingToDraw(
            "The run has one number of bullets and one worth: sweep more of either."
        )
    notes = ["Holding is in the reported equilibrium, and may be at an exact tie.", _HOLDING]
    kept = []
    for rule, most in ("worth", len(DISTINCT)), ("bullets", _MOST_SUPPLIES):
        held = in_order(rows[rule])
        kept.append(one_of(rule, spread(held, most)))
        notes += [f"Only {most} of the {len(held)} values of {rule} are drawn."] * (
            len(held) > most
        )
    headings = {"holds": "The weakest holds", "gains": "The weakest holds, and gains by it"}
    if fights.has_verdicts(source):
        headings["always"] = "The air is best for it in every equilibrium"
        headings["depends"] = "That depends on the equilibrium"
        headings["open"] = "That is open: not decided"
    plot = Plot(
        "replace(bullets, 'unlimited', '\N{INFINITY}')", sql=sql, where=" AND ".join(kept),
        panels=["players || ' players'"], by=["worth"], ylim=(-0.03, 1.03), xlabel="bullets",
        ylabel="share of points",
    )  # fmt: skip
    drawn = {column: charts.chart(source, replace(plot, y=[column])) for column in headings}
    return replace(
        drawn["holds"],
        title="How bullets and shared survival move the air",
        subtitle=f"The weakest's opening; {shown.words(source)}",
        sql=sql,
        panels=[
            replace(panel, group=heading).then(_in_per_cent)
            for column, heading in headings.items()
            for panel in drawn[column].panels
        ],
        columns=3,
        notes=[*shown.notes()[:-1], *notes],
        aspect=0.45,
    )


def _in_per_cent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _share(shown: Fights, counted: str) -> str:
    return design.share_sql(counted, "NOT has_equals" if shown.omits_equals else "true", "weight")


def _by_rank(source: Source, shown: Fights, sql: str, title: str, note: str) -> Chart:
    rows = source.rows(sql)
    scale = Scale("share of points", SHARE, Normalize(0, 1), "{x:.0%}")
    table = Heat("players", "rank", "share", scale)
    labels = "rank, from the weakest to the strongest", "players"
    points = "points whose accuracies all differ" if shown.omits_equals else "points"
    return Chart(
        title,
        f"In per cent of the {points}; {shown.words(source)}",
        sql,
        [table.panel(rows, "", *labels)],
        columns=1,
        scale=scale,
        notes=[*shown.notes(), note],
        aspect=float(np.clip(0.8 * len(rows.distinct("players")) / rows["rank"].max(), 0.25, 0.8)),
    )
