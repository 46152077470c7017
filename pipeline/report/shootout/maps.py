"""Maps of the shootout: who shoots into the air, and how often players do so or must randomise."""

import contextlib
import textwrap
from collections import Counter
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from gamesweep.pipeline.accuracies.block import coordinates
from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.drawing.chart import Chart, Panel
from gamesweep.pipeline.report.drawing.palette import DISTINCT, NEITHER, SHARE, UNKNOWN
from gamesweep.pipeline.report.plot import Plot, charts
from gamesweep.pipeline.report.plot.maps import MapPanel
from gamesweep.pipeline.report.shootout import cuts, fights
from gamesweep.pipeline.report.shootout.fights import Fights
from gamesweep.pipeline.report.source import NothingToDraw, Source, one_of
from gamesweep.pipeline.units import count

_COLOURS = DISTINCT[:7]
_FIXED_COLOURS = {"nobody": "#e9ecef", "some mix": DISTINCT[7], "unsolved": UNKNOWN}
_OTHERS = "other seats"
_POINTS_FOR_A_STEADY_SHARE = 20
_POINTS_FOR_FINE_BINS = 100_000


def holders(source: Source) -> Chart:
    shown, chosen = fights.nearest_to_defaults(source).nearest(fights.USUAL_PLAYERS, most=2), []
    for players in shown.sizes:
        with contextlib.suppress(NothingToDraw):
            chosen.append(cuts.choose(source, {"players": players, **shown.rules}))
    if not chosen:
        raise NothingToDraw("A map of who holds needs a grid in which two accuracies vary.")
    shown = shown.of_sizes([cut.players for cut in chosen])
    weights = "".join(f", {name}" for name in design.weights(source, "shootout"))
    sql = "\nUNION ALL\n".join(
        f"SELECT players, {cut.x} AS x, {cut.y} AS y{weights},\n"
        f"  {_holders_sql(cut.players)} AS seats\nFROM shootout WHERE {cut.condition()}"
        for cut in chosen
    )
    counts = Counter(sorted(source.rows(f"SELECT seats FROM {source.subquery(sql)}")["seats"]))
    inks = _holder_colours(counts)
    color = f"if({one_of('seats', inks)}, seats, '{_OTHERS}')"
    plot = Plot("x", ["y"], color, sql=sql, panels=["players"], colors=inks, clabel="")
    chart = charts.chart(source, plot)
    points = f"{counts.total():,} of {count(shown.total('points'), 'point')}"
    basis = f"It shows {points}, {counts['unsolved'] or 'none'} of them unsolved."
    return replace(
        chart,
        title="Who opens by taking the air",
        subtitle=f"A slice through the accuracies; {fights.rule_words(shown.rules)}",
        sql=f"{sql}\nORDER BY ALL",
        panels=[
            Panel(_slice_title(cut), panel.paint, *map(cuts.label, (cut.x, cut.y)))
            for cut, panel in zip(chosen, chart.panels, strict=True)
        ],
        notes=[basis, *chart.notes, *shown.left_out(), fights.ONE_EQUILIBRIUM],
        shared=False,
    )


def weakests_air(source: Source) -> Chart:
    shown = fights.nearest_to_defaults(source).nearest(fights.USUAL_PLAYERS, most=4)
    seats = range(1, max(shown.sizes) + 1)
    holds = " OR ".join(f"rank{seat} = 1 AND fire{seat} = 0" for seat in seats)
    title = "Where the weakest opens by taking the air"
    return _projection(source, shown, "shootout", f"({holds}) IS TRUE", title, by_rank=True)


def mixing(source: Source) -> Chart:
    shown = fights.nearest_to_defaults(source)
    shown = shown.of_sizes([tally["players"] for tally in shown.tallies if tally["mixed"]][:4])
    if not shown.sizes:
        rules = fights.rule_words(shown.rules)
        raise NothingToDraw(f"Seats need not mix at any point with {rules}.")
    title = "Where some set of survivors must mix"
    return _projection(source, shown, fights.POINTS, "status = 'mixed'", title, by_rank=False)


def _holders_sql(players: int) -> str:
    """Return SQL that names a shootout's players who first shoot into the air, as "seat 1 + 3"."""
    fires = f"[{', '.join(f'fire{seat}' for seat in range(1, players + 1))}]"
    holding = f"[n FOR n IN range(1, {players + 1}) IF {fires}[n] = 0]"
    return (
        "CASE WHEN status = 'unsolved' THEN 'unsolved'\n"
        f"  WHEN list_bool_or([p > 0 AND p < 1 FOR p IN {fires}]) THEN 'some mix'\n"
        f"  ELSE coalesce('seat ' || list_string_agg({holding}).replace(',', ' + '), 'nobody') END"
    )


def _slice_title(cut: cuts.Cut) -> str:
    pinned = ", ".join(words.replace(" ", "\N{NO-BREAK SPACE}") for words in cut.pinned_words())
    return f"{cut.players} players\n{textwrap.fill(pinned, 48)}"


def _holder_colours(counts: Counter[str]) -> dict[str, str]:
    """Return map colours for the sets of a shootout's players who first shoot into the air."""
    sets = [name for name, _ in counts.most_common() if name not in _FIXED_COLOURS]
    inks = dict(zip(sorted(sets[: len(_COLOURS)]), _COLOURS, strict=False))
    others = {_OTHERS: NEITHER} if len(sets) > len(inks) else {}
    return inks | others | {name: ink for name, ink in _FIXED_COLOURS.items() if name in counts}


def _projection(
    source: Source, shown: Fights, table: str, counted: str, title: str, by_rank: bool
) -> Chart:
    """Map the share of shootouts that meet `counted`, by their lowest and highest accuracy."""
    accuracies = ", ".join(coordinates(max(shown.sizes)))
    conditions = [shown.condition(), "status <> 'unsolved'"]
    if by_rank and shown.omits_equals:
        conditions.append(f"NOT ({fights.equal_accuracies_sql(source)})")
    is_fine = min(tally["points"] for tally in shown.tallies) > _POINTS_FOR_FINE_BINS
    plot = Plot.of(
        table=table, x=f"least({accuracies})", y=f"greatest({accuracies})", color=counted,
        where=" AND ".join(conditions), panels="players || ' players'", aggregate="mean",
        bins=20 if is_fine else 10, xlim=(0, 1), ylim=(0, 1),
        cmap=SHARE, clabel="share of the cell's points",
        xlabel="the weakest's accuracy", ylabel="the strongest's accuracy",
    )  # fmt: skip
    rows = charts.chart(source, plot, explain=False).cells.rows
    # A share of a few points may be extreme, and must not set the scale.
    steady = rows["value"][rows["rows"] >= min(_POINTS_FOR_A_STEADY_SHARE, rows["rows"].max())]
    top = float(steady.max()) or float(rows["value"].max()) or 1.0
    chart = charts.chart(source, replace(plot, clim=(0, top)), explain=False)
    return replace(
        chart,
        title=title,
        subtitle=f"Over the run's points with these two accuracies; {shown.words(source)}",
        panels=[
            panel.then(partial(_dot_sparse_cells, cells))
            for panel, cells in zip(chart.panels, chart.maps.values(), strict=True)
        ],
        notes=[
            *shown.notes(by_rank),
            f"A blank cell has no such point, and a dotted one under {_POINTS_FOR_A_STEADY_SHARE}.",
        ],
    )


def _dot_sparse_cells(cells: MapPanel, axes: Axes) -> None:
    sparse = cells.rows.keep(cells.rows["rows"] < _POINTS_FOR_A_STEADY_SHARE)
    axes.plot(*(axis.places(sparse) for axis in cells.axes), ".", ms=2, color=NEITHER)
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
