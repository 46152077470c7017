"""Summarise a run's shootouts in sentences, for the top of the report."""

from collections.abc import Iterator
from contextlib import suppress

from gamesweep.pipeline.report import counting
from gamesweep.pipeline.report.shootout import fights, shares
from gamesweep.pipeline.report.shootout.fights import Fights
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.words import listing, percent
from gamesweep.pipeline.units import count


def headlines(source: Source) -> list[str]:
    return [*_holding(source), _solved(source)]


def tallies(source: Source) -> dict[str, str]:
    """Return the SQL behind the counts in the report's summary of shootouts, by the table read."""
    queries = {fights.POINTS: fights.tally_sql(source)}
    with suppress(NothingToDraw):
        queries["shootout_seats"] = _holding_sql(source, fights.nearest_to_defaults(source))
    return queries


def _holding_sql(source: Source, shown: Fights) -> str:
    return f"""\
{shares.seats_sql(source, shown)}
SELECT players, {"has_equals" if shown.omits_equals else "false"} AS left_out,
  count(*) FILTER (rank = 1) AS solved,
  {counting.share_sql("fire = 0", "rank = 1", "weight")} AS weakest_holds_share,
  count(*) FILTER (rank = 1 AND fire = 0) AS weakest_holds,
  count(*) FILTER (rank = players AND fire = 0) AS strongest_holds
FROM seats GROUP BY ALL ORDER BY ALL"""


def _holding(source: Source) -> Iterator[str]:
    try:
        shown = fights.nearest_to_defaults(source)
    except NothingToDraw:
        return
    every = source.rows(_holding_sql(source, shown))
    rows, equals = every.where(left_out=False), every.where(left_out=True)
    weakest = (
        f"{percent(share)} of the points with {players}"
        for players, share in zip(rows["players"], rows["weakest_holds_share"], strict=True)
    )
    solved = count(int(rows["solved"].sum()), "solved point")
    unsolved = f"{shown.total('unsolved'):,} more" if shown.total("unsolved") else "none"
    sentences = [
        f"The weakest opens with a shot into the air at {listing(weakest)} players, and the "
        f"strongest at {_some(rows['strongest_holds'].sum())} of these {solved} "
        f"({shown.words(source)}; {unsolved} unsolved)."
    ]
    tie_break = "two equal accuracies, of which the earlier seat counts as the weaker"
    if len(equals):
        sentences.append(
            f"That leaves out {count(int(equals['solved'].sum()), 'point')} with {tie_break}: "
            f"the weakest holds at {_some(equals['weakest_holds'].sum())} of those, and the "
            f"strongest at {_some(equals['strongest_holds'].sum())}."
        )
    elif included := shown.total("solved_with_equals"):
        sentences.append(f"That includes {count(included, 'point')} with {tie_break}.")
    yield " ".join([*sentences, *shown.counting_notes()])


def _solved(source: Source) -> str:
    run = Fights({}, (), fights.tallies(source), 0)
    points, mixed, unsolved = map(run.total, ("points", "mixed", "unsolved"))
    share = sum(tally["mixed_share"] * tally["points"] for tally in run.tallies) / points
    by_weight = " by weight" * bool(run.total("refined"))
    mixing = f"{mixed:,} ({percent(share)}{by_weight})" if mixed else "none"
    outcome = f"no equilibrium was found for {unsolved:,}" if unsolved else "all are solved"
    sentence = (
        f"Of the run's {count(points, 'shootout')}, seats must mix in {mixing}, and {outcome}."
    )
    return " ".join([sentence, *counting.unsettled_notes(run.total("unsettled"))])


def _some(points: int) -> str:
    return f"{points:,}" if points else "none"
