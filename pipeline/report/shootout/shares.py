"""Figures of how often a shootout's players miss on purpose or are likeliest to win.

Players are compared by rank, from the least accurate to the most, and across rules.
"""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from gamesweep.pipeline.report import counting, grids, marks
from gamesweep.pipeline.report.chart import Chart, Panel
from gamesweep.pipeline.report.palette import DISTINCT, SHARE, Scale
from gamesweep.pipeline.report.shootout import fights
from gamesweep.pipeline.report.shootout.fights import Fights
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, spread
from gamesweep.pipeline.report.words import shortened

_MOST_TICKS = 10
_MARKS = "os^Dv<>PX*"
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
    SELECT {point}, {counting.weight_sql(source, fights.POINTS)} AS weight,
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
    supplies, worths = sorted(rows.distinct("bullets"), key=_bullets_order), rows.distinct("worth")
    if len(supplies) == len(worths) == 1:
        raise NothingToDraw(
            "The run has one number of bullets and one worth: sweep more of either."
        )
    colour_of_worth = dict(zip(spread(worths, len(DISTINCT)), DISTINCT, strict=False))
    notes = ["Holding is in the reported equilibrium, and may be at an exact tie.", _HOLDING]
    if len(colour_of_worth) < len(worths):
        notes.append(f"Only {len(colour_of_worth)} of the {len(worths)} worths are drawn.")
    headings = {"holds": "The weakest holds", "gains": "The weakest holds, and gains by it"}
    if fights.has_verdicts(source):
        headings["always"] = "The air is best for it in every equilibrium"
        headings["depends"] = "That depends on the equilibrium"
        headings["open"] = "That is open: not decided"
    return Chart(
        "How bullets and shared survival move the air",
        f"The weakest's opening; {shown.words(source)}",
        sql,
        [
            Panel(
                f"{players} players",
                partial(
                    _paint_lines, rows.where(players=players), column, supplies, colour_of_worth
                ),
                "bullets",
                "share of points",
                heading,
            )
            for column, heading in headings.items()
            for players in rows.distinct("players")
        ],
        columns=3,
        legend=[
            Line2D([], [], marker=mark, ms=3.5, c=ink, label=f"worth {shortened(worth, 24)}")
            for (worth, ink), mark in zip(colour_of_worth.items(), _MARKS, strict=False)
        ],
        notes=[*shown.notes()[:-1], *notes],
        aspect=0.45,
    )


def _share(shown: Fights, counted: str) -> str:
    return counting.share_sql(counted, "NOT has_equals" if shown.omits_equals else "true", "weight")


def _by_rank(source: Source, shown: Fights, sql: str, title: str, note: str) -> Chart:
    rows = source.rows(sql)
    scale = Scale("share of points", SHARE, Normalize(0, 1), "{x:.0%}")
    paint = partial(
        grids.paint, rows=rows, down="players", across="rank", value="share", scale=scale
    )
    labels = "rank, from the weakest to the strongest", "players"
    points = "points whose accuracies all differ" if shown.omits_equals else "points"
    return Chart(
        title,
        f"In per cent of the {points}; {shown.words(source)}",
        sql,
        [Panel("", partial(paint, write=lambda share: grids.percentage(share) or "0"), *labels)],
        columns=1,
        scale=scale,
        notes=[*shown.notes(), note],
        aspect=float(np.clip(0.8 * len(rows.distinct("players")) / rows["rank"].max(), 0.25, 0.8)),
    )


def _paint_lines(
    rows: Rows, column: str, supplies: list[str], colour_of_worth: dict[str, str], axes: Axes
) -> None:
    # Each series has its own place beside the tick and its own mark, so that none hides another.
    shifts = np.linspace(-0.4, 0.4, len(colour_of_worth) + 2)[1:-1]
    for (worth, ink), shift, mark in zip(colour_of_worth.items(), shifts, _MARKS, strict=False):
        line = rows.where(worth=worth)
        shares = dict(zip(line["bullets"], line[column], strict=True))
        heights = np.array([shares.get(supply, np.nan) for supply in supplies])
        joined = np.array([supply.isdigit() for supply in supplies[1:]], bool)
        marks.line(axes, np.arange(len(supplies)) + shift, heights, ink, joined, mark)
    marks.rule(axes)
    ticks = spread(range(len(supplies)), _MOST_TICKS)
    labels = [shortened(supplies[at].replace("unlimited", "\N{INFINITY}"), 10) for at in ticks]
    axes.set_xticks(ticks, labels, rotation=90 * (max(map(len, labels)) > 3))
    axes.set(xlim=(-0.5, len(supplies) - 0.5), ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _bullets_order(bullets: str) -> tuple[bool, bool, list[int]]:
    """Return a sort key: one number for all seats first, then lists by seat, then unlimited."""
    numbers = [int(number) for number in bullets.split(",") if number.isdigit()]
    return not numbers, len(numbers) > 1, numbers
