"""Draw tables of how a tournament's bidding strategies fare in pairs, and name the best one."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from gamesweep.pipeline.report import words
from gamesweep.pipeline.report.bidding import games
from gamesweep.pipeline.report.drawing import heat, palette
from gamesweep.pipeline.report.drawing.chart import Chart, verbatim
from gamesweep.pipeline.report.drawing.heat import Heat
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, one_of, spread
from gamesweep.pipeline.units import count
from gamesweep.solvers.bidding.strategies.names import BEST_REPLY, OPTIMAL

TALLY = "SELECT count(*) AS matches, count(*) FILTER (NOT exact) AS sampled FROM tournament"

_MOST_PANELS = 4
_MOST_STRATEGIES = 20
_SCORE = palette.Scale("Score of the row's strategy", palette.BALANCED, Normalize(0, 1), "{x:.0%}")


class _Matches:
    """The wanted matches nearest to the default rules, with up to four numbers of cards."""

    def __init__(self, source: Source, **wanted: Any) -> None:
        fitting = games.matching(source, "tournament", **wanted)
        self.family, self.others = fitting[0], games.families(source, "tournament")
        rules = self.family.condition("cards")
        sizes = sorted(family.cards for family in fitting if family.condition("cards") == rules)
        self.cards = spread(sizes, _MOST_PANELS)
        self.sql = f"""\
SELECT cards, prizes, first, second, win + draw / 2 AS score, margin, NOT exact AS sampled,
  greatest(win_error, loss_error) AS score_error, error AS margin_error, first_version
FROM tournament
WHERE {rules}
  AND {one_of("cards", self.cards)}
ORDER BY ALL"""
        self.rows = rows = source.rows(self.sql)
        if len({*zip(rows["cards"], rows["first"], rows["second"], strict=True)}) < len(rows):
            raise NothingToDraw(
                "Some pairs have played twice under these rules, in two runs or with other prizes. "
                "Open one tournament alone, or query the table."
            )


def cross_table(source: Source, **wanted: Any) -> Chart:
    said = "The row's chance of beating the column, in per cent. A draw counts as half a win."
    table = Heat("first", "second", "score", _SCORE)
    return _chart("cross_table", "Who beats whom", said, _Matches(source, **wanted), table)


def margin_table(source: Source, **wanted: Any) -> Chart:
    selection, label = _Matches(source, **wanted), "Mean margin of the row's strategy"
    scale = palette.about_zero(label, selection.rows["margin"], palette.BALANCED)
    table = Heat(
        "first", "second", "margin", scale, lambda margin: words.with_minus(f"{margin:z,.1f}")
    )
    said = "The row's points minus the column's, on average."
    return _chart("margin_table", "By how much", said, selection, table)


def headlines(source: Source) -> list[str]:
    (tally,) = source.records(TALLY)
    played = (
        f"The run played {count(tally['matches'], 'pairing')}, of which "
        f"{tally['sampled'] or 'none'} {'was' if tally['sampled'] < 2 else 'were'} sampled."
    )
    selection = _Matches(source)
    rows = selection.rows.where(cards=selection.cards[-1])
    opponents = {name: len(_against_others(rows, name)) for name in rows.distinct("first")}
    strategies = {*rows["first"], *rows["second"]}
    if len(strategies) < 2 or any(
        opponents.get(name) != len(strategies) - 1 for name in strategies
    ):
        return [played, "Some pairs have not played, so the strategies are not ranked."]
    scores = _mean_scores(rows)
    best = max(scores.values())
    # Four standard errors of one match cover the difference between two means of such matches.
    slack = 4 * float(rows["score_error"].max()) + 1e-9
    leaders = [name for name, score in scores.items() if score >= best - slack]
    rules = selection.family.words("cards").lower()
    who = f"{leaders[0]} has" if len(leaders) == 1 else f"{words.listing(leaders)} share"
    close = " They are too close for the sample to rank." * (len(leaders) > 1 and slack > 1e-9)
    return [
        f"With {count(selection.cards[-1], 'card')} ({rules}), {who} "
        f"the best mean score against the other strategies, {words.percent(best)}.{close}",
        played,
    ]


def _against_others(rows: Rows, name: str) -> Rows:
    return rows.keep((rows["first"] == name) & (rows["second"] != name))


def _mean_scores(rows: Rows) -> dict[str, float]:
    """Return each strategy's mean score against the others, the best first."""
    means = {}
    for name in sorted({*rows["first"], *rows["second"]}):
        scores = _against_others(rows, name)["score"]
        means[name] = float(scores.mean()) if len(scores) else 0.0
    return dict(sorted(means.items(), key=lambda item: -item[1]))


def _chart(figure: str, title: str, said: str, selection: _Matches, table: Heat) -> Chart:
    rows, ranking = selection.rows, list(_mean_scores(selection.rows))
    order = ranking[:_MOST_STRATEGIES]
    rows = rows.keep(np.isin(rows["first"], order) & np.isin(rows["second"], order))

    table = replace(table, marked="sampled", ys=order, xs=order)

    def write_names(axes: Axes) -> None:
        names = list(map(verbatim, words.labels(order, 24).values()))
        axes.set_yticks(range(len(order)), names)
        axes.set_xticks(range(len(order)), names, rotation=40, ha="right", rotation_mode="anchor")

    notes = ["The strategies are sorted by their mean score over the games shown."]
    if len(ranking) > len(order):
        notes.append(f"Only the best {len(order)} of the {len(ranking)} are shown.")
    if len(rows) < len(selection.cards) * len(order) ** 2:
        notes.append("A blank pair has not played.")
    notes += ["The head start is the first strategy's."] * bool(selection.family.lead)
    notes += words.left_out(
        figure, cards=sorted({f.cards for f in selection.others} - {*selection.cards})
    )
    sources = {*rows["first"], *rows["first_version"]}
    if sources & {OPTIMAL, BEST_REPLY} or any(each.startswith("kept-") for each in sources):
        notes.append("An optimal strategy or a best reply is one of possibly several.")
    error = rows[f"{table.value}_error"].max()
    amount = f"{100 * error:.2g} percentage" if table.value == "score" else f"{error:.2g}"
    legend = [heat.corner_legend(f"Sampled, with a standard error of at most {amount} points")]
    return Chart(
        title,
        f"{selection.family.words('cards')}. {said}",
        selection.sql,
        [
            table.panel(matches, _game_in_words(matches), "Second", "First").then(write_names)
            for cards in selection.cards
            if len(matches := rows.where(cards=cards))
        ],
        2 if len(order) <= 8 else 1,
        table.scale,
        legend if rows["sampled"].any() else [],
        notes + selection.family.left_out(figure, selection.others, "cards"),
        aspect=0.9,
    )


def _game_in_words(matches: Rows) -> str:
    cards, prizes = int(matches["cards"][0]), games.deck(matches["prizes"][0])
    is_usual = prizes in (list(range(1, cards + 1)), list(range(cards, 0, -1)))
    own = (
        "" if is_usual else f", prizes {words.shortened(', '.join(map(words.number, prizes)), 40)}"
    )
    return count(cards, "card") + own
