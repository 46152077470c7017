"""Draw tables of how a tournament's bidding strategies fare in pairs, and name the best one."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from gamesweep.pipeline.report import palette
from gamesweep.pipeline.report.bidding import games, grids
from gamesweep.pipeline.report.chart import Chart, Panel, verbatim
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source, equal, one_of, spread
from gamesweep.pipeline.report.words import left_out, listing, number, percent, shortened
from gamesweep.pipeline.units import count
from gamesweep.solvers.bidding.strategies.names import BEST_REPLY, OPTIMAL
from gamesweep.solvers.numbers import parse_whole

RULES = ("objective", "ordering", "ties", "negative", "lead")
TALLY = "SELECT count(*) AS matches, count(*) FILTER (NOT exact) AS sampled FROM tournament"

_MOST_PANELS = 4
_MOST_STRATEGIES = 20
_SCORE = palette.Scale("Score of the row's strategy", palette.BALANCED, Normalize(0, 1), "{x:.0%}")
_ORDERINGS = games.ORDERINGS | {"face-up": "face up in the order given"}


class _Selection(NamedTuple):
    """A tournament's matches under one set of the bidding game's rules."""

    rules: dict[str, Any]
    cards: list[int]
    sql: str
    rows: Rows
    left_out: dict[str, list[Any]]
    """For each option, the values that the run has and that are not selected."""


def cross_table(source: Source, **wanted: Any) -> Chart:
    def write(score: float) -> str:
        return grids.percentage(score) or "0"

    words = "The row's chance of beating the column, in per cent. A draw counts as half a win."
    selection = _select(source, **wanted)
    return _chart("cross_table", "Who beats whom", words, selection, "score", _SCORE, write)


def margin_table(source: Source, **wanted: Any) -> Chart:
    def write(margin: float) -> str:
        return f"{margin:z,.1f}".replace("-", "\N{MINUS SIGN}")

    selection = _select(source, **wanted)
    margins = selection.rows["margin"]
    scale = palette.about_zero("Mean margin of the row's strategy", margins, palette.BALANCED)
    words = "The row's points minus the column's, on average."
    return _chart("margin_table", "By how much", words, selection, "margin", scale, write)


def headlines(source: Source) -> list[str]:
    (tally,) = source.records(TALLY)
    played = (
        f"The run played {count(tally['matches'], 'pairing')}, of which "
        f"{tally['sampled'] or 'none'} {'was' if tally['sampled'] < 2 else 'were'} sampled."
    )
    selection = _select(source)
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
    who = f"{leaders[0]} has" if len(leaders) == 1 else f"{listing(leaders)} share"
    close = " They are too close for the sample to rank." * (len(leaders) > 1 and slack > 1e-9)
    return [
        f"With {count(selection.cards[-1], 'card')} ({_rules_in_words(selection)}), {who} "
        f"the best mean score against the other strategies, {percent(best)}.{close}",
        played,
    ]


def _select(source: Source, cards: object = None, **wanted: Any) -> _Selection:
    """Select the tournament matches to draw: one set of rules, and up to four numbers of cards.

    Of the rules that fit `wanted`, those nearest to the defaults are chosen.
    """
    source.require("tournament")
    held = source.records(f"SELECT DISTINCT cards, {', '.join(RULES)} FROM tournament")
    asked = {
        key: parse_whole(value) if key in ("cards", "lead") else str(value).strip().lower()
        for key, value in (wanted | {"cards": cards}).items()
        if value is not None
    }
    if not (fitting := [game for game in held if asked.items() <= game.items()]):
        options = listing(f"{key} = {value!r}" for key, value in asked.items())
        raise NothingToDraw(f"The tournament has no game with {options}. Sweep that too.")
    plainest = min(fitting, key=_defaults_first)
    rules = {key: plainest[key] for key in RULES}
    sizes = sorted(game["cards"] for game in fitting if rules.items() <= game.items())
    shown = spread(sizes, _MOST_PANELS)
    sql = f"""\
SELECT cards, prizes, first, second, win + draw / 2 AS score, margin, NOT exact AS sampled,
  greatest(win_error, loss_error) AS score_error, error AS margin_error, first_version
FROM tournament
WHERE {equal(**rules)}
  AND {one_of("cards", shown)}
ORDER BY ALL"""
    rows = source.rows(sql)
    if len({*zip(rows["cards"], rows["first"], rows["second"], strict=True)}) < len(rows):
        raise NothingToDraw(
            "Some pairs have played twice under these rules, in two runs or with other prizes. "
            "Open one tournament alone, or query the table."
        )
    chosen = {"cards": shown} | {key: [value] for key, value in rules.items()}
    others = {key: sorted({game[key] for game in held} - {*each}) for key, each in chosen.items()}
    return _Selection(rules, shown, sql, rows, others)


def _defaults_first(game: dict[str, Any]) -> tuple[Any, ...]:
    """Return a sort key that puts bidding games with the default rules first."""
    words = games.WORDS | {"ordering": _ORDERINGS}
    return *(list(words[key]).index(game[key]) for key in words), abs(game["lead"]), -game["lead"]


def _against_others(rows: Rows, name: str) -> Rows:
    return rows.keep((rows["first"] == name) & (rows["second"] != name))


def _mean_scores(rows: Rows) -> dict[str, float]:
    """Return each strategy's mean score against the others, the best first."""
    means = {}
    for name in sorted({*rows["first"], *rows["second"]}):
        scores = _against_others(rows, name)["score"]
        means[name] = float(scores.mean()) if len(scores) else 0.0
    return dict(sorted(means.items(), key=lambda item: -item[1]))


def _rules_in_words(selection: _Selection) -> str:
    rules = selection.rules
    words = [
        games.OBJECTIVES[rules["objective"]].lower(),
        _ORDERINGS[rules["ordering"]],
        games.TIES[rules["ties"]],
    ]
    if any(min(games.deck(prizes)) < 0 for prizes in selection.rows.distinct("prizes")):
        words.append(games.NEGATIVES[rules["negative"]])
    if rules["lead"]:
        words.append(f"a head start of {number(rules['lead'], 12)} for the first strategy")
    return "; ".join(words)


def _chart(
    figure: str,
    title: str,
    explanation: str,
    selection: _Selection,
    value: str,
    scale: palette.Scale,
    write: Callable[[float], str],
) -> Chart:
    rows, ranking = selection.rows, list(_mean_scores(selection.rows))
    order = ranking[:_MOST_STRATEGIES]
    rows = rows.keep(np.isin(rows["first"], order) & np.isin(rows["second"], order))

    def paint(matches: Rows, axes: Axes) -> None:
        cells = {"down": "first", "across": "second", "value": value, "marked": "sampled"}
        grids.paint(axes, matches, scale=scale, write=write, order=order, columns=order, **cells)
        labels = [verbatim(shortened(name, 24)) for name in order]
        axes.set_yticks(range(len(order)), labels)
        axes.set_xticks(range(len(order)), labels, rotation=40, ha="right", rotation_mode="anchor")

    notes = ["The strategies are sorted by their mean score over the games shown."]
    if len(ranking) > len(order):
        notes.append(f"Only the best {len(order)} of the {len(ranking)} are shown.")
    if len(rows) < len(selection.cards) * len(order) ** 2:
        notes.append("A blank pair has not played.")
    sources = {*rows["first"], *rows["first_version"]}
    if sources & {OPTIMAL, BEST_REPLY} or any(each.startswith("kept-") for each in sources):
        notes.append("An optimal strategy or a best reply is one of possibly several.")
    error = rows[f"{value}_error"].max()
    amount = f"{100 * error:.2g} percentage points" if value == "score" else f"{error:.2g} points"
    legend = [grids.corner_legend(f"Sampled, with a standard error of at most {amount}")]
    return Chart(
        title,
        f"{_rules_in_words(selection).capitalize()}. {explanation}",
        selection.sql,
        [
            Panel(_game_in_words(matches), partial(paint, matches), "Second", "First")
            for cards in selection.cards
            if len(matches := rows.where(cards=cards))
        ],
        2 if len(order) <= 8 else 1,
        scale,
        legend if rows["sampled"].any() else [],
        notes + left_out(figure, **selection.left_out),
        aspect=0.9,
    )


def _game_in_words(matches: Rows) -> str:
    cards, prizes = int(matches["cards"][0]), games.deck(matches["prizes"][0])
    is_usual = prizes in (list(range(1, cards + 1)), list(range(cards, 0, -1)))
    own = "" if is_usual else f", prizes {shortened(', '.join(map(number, prizes)), 40)}"
    return count(cards, "card") + own
