"""Summarise a run's shootouts in sentences, for the top of the report."""

from collections.abc import Iterator
from contextlib import suppress

from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.shootout import fights, shares
from gamesweep.pipeline.report.shootout.fights import Fights
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.words import listing, percent
from gamesweep.pipeline.units import count

_VERDICTS = ("always", "depends", "open")


def headlines(source: Source) -> list[str]:
    return [*_holding(source), _solved(source)]


def tallies(source: Source) -> dict[str, str]:
    """Return the SQL behind the counts in the report's summary of shootouts, by the table read."""
    queries = {fights.POINTS: fights.tally_sql(source)}
    with suppress(NothingToDraw):
        queries["shootout_seats"] = _holding_sql(source, fights.nearest_to_defaults(source))
    return queries


def _holding_sql(source: Source, shown: Fights) -> str:
    verdicts = ",\n  ".join(
        design.share_sql(f"air_best = '{verdict}'", "rank = 1", "weight") + f" AS {verdict}_share"
        for verdict in _VERDICTS
    )
    return f"""\
{shares.seats_sql(source, shown)}
SELECT players, {"has_equals" if shown.omits_equals else "false"} AS left_out,
  count(*) FILTER (rank = 1) AS solved,
  {design.share_sql("fire = 0", "rank = 1", "weight")} AS weakest_holds_share,
  {verdicts},
  count(*) FILTER (rank = 1 AND air_best = 'depends') AS weakest_depends,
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

    def by_players(column: str) -> str:
        pairs = zip(rows[column], rows["players"], strict=True)
        each = [f"{percent(share)} of the points with {players}" for share, players in pairs]
        return f"{listing(each)} players" if rows[column].any() else "no point"

    if fights.has_verdicts(source):
        always, depends, is_open = (by_players(f"{name}_share") for name in _VERDICTS)
        which = "solved points whose accuracies all differ" if len(equals) else "solved points"
        said = (
            f"Among the {which}, under {fights.rule_words(shown.rules)}, the air is strictly best "
            f"for the weakest in every equilibrium at {always}. It depends on the equilibrium "
            f"at {depends}, and the question is open at {is_open}."
        )
        if more := int(equals["weakest_depends"].sum()):
            others = count(int(equals["solved"].sum()), "solved point")
            said += f" Among the {others} with two equal accuracies, it depends at {more:,}."
        yield said
    else:
        yield fights.NO_VERDICTS
    solved = count(int(rows["solved"].sum()), "solved point")
    unsolved = f"{shown.total('unsolved'):,} more" if shown.total("unsolved") else "none"
    sentences = [
        "In the reported equilibrium, the weakest opens with a shot into the air at "
        f"{by_players('weakest_holds_share')}, and the strongest at "
        f"{_some(rows['strongest_holds'].sum())} of these {solved} "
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
    return " ".join([sentence, *design.unsettled_notes(run.total("unsettled"))])


def _some(points: int) -> str:
    return f"{points:,}" if points else "none"
