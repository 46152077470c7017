"""What the bidding figures paint, held against Don Woods' analysis of 4 cards and the tables."""

import re

import numpy as np
import pytest

import gamesweep
from gamesweep.pipeline import report
from gamesweep.pipeline.report.bidding import charts, explorer
from gamesweep.pipeline.report.bidding.headlines import headlines
from gamesweep.pipeline.report.source import Rows, Source
from gamesweep.solvers.errors import InputError

WOODS_OPENING = [
    [1, 0, 0, 0],
    [85 / 457, 57 / 457, 315 / 457, 0],
    [8 / 35, 0, 18 / 35, 9 / 35],
    [0, 0, 0, 1],
]
WOODS_PRIZE_3 = np.array(
    [[0, -1, -1 / 2, 1], [1, 0, -1, 1 / 3], [1 / 2, 1, 0, -4 / 9], [-1, -1 / 3, 4 / 9, 0]]
)


def heat(axes):
    return np.ma.filled(axes.collections[0].get_array(), np.nan)


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.texts).split())


def openings(results, **wanted):
    rows = results.dataset("bidding_openings").to_table().to_pandas()
    for column, value in wanted.items():
        rows = rows[rows[column] == value]
    return rows.assign(weighted=rows.bid * rows.probability)


def test_the_opening_has_a_row_for_each_prize_and_a_column_for_each_bid(run_of):
    figure = report.opening(run_of("everything"))
    assert figure.axes[0].get_title() == "Playing to win"
    np.testing.assert_allclose(heat(figure.axes[0]), WOODS_OPENING, atol=1e-9)
    assert [text.get_text() for text in figure.axes[0].texts][:4] == ["100", "19", "12", "69"]


def test_the_two_orders_of_4_cards_with_several_optima_are_the_ones_marked(run_of):
    axes = report.opening(run_of("everything"), ordering="all", objective="win").axes[0]
    orders = [label.get_text() for label in axes.get_yticklabels()]
    marked = {(orders[round(y + 0.5)], round(x + 0.5)) for x, y in axes.lines[0].get_xydata()}
    rows = openings(run_of("everything"), ordering="all", objective="win", cards=4, lead=0)
    loose = rows[rows.probability_max - rows.probability_min >= 1e-6]
    assert marked == set(zip(loose.prizes, loose.bid, strict=True))
    assert len({order for order, _ in marked}) == 2


@pytest.mark.parametrize("figure", [report.opening, report.first_bid_by_order])
def test_without_ranges_a_figure_says_that_it_shows_one_optimum(run_of, figure):
    assert charts.ONE_OF_MANY in words(figure(run_of("all orders")))
    assert charts.ONE_OF_MANY not in words(figure(run_of("everything")))


def test_the_payoffs_are_mine_and_a_bid_costs_what_it_loses_against_the_optimal_mix(run_of):
    matrix, costs, _ = report.payoffs(run_of("everything"), prize=3).axes
    np.testing.assert_allclose(heat(matrix), WOODS_PRIZE_3, atol=1e-9)
    widths = [bar.get_width() for bar in costs.patches]
    np.testing.assert_allclose(widths, -WOODS_PRIZE_3 @ WOODS_OPENING[2], atol=1e-9)


def test_an_order_can_be_asked_for_by_its_prizes(run_of):
    axes = report.opening(run_of("everything"), prizes=[2, 3, 1], objective="points").axes[0]
    rows = openings(run_of("everything"), prizes="2,3,1", objective="points", lead=0)
    assert heat(axes).tolist() == [rows.probability.tolist()]


def test_openings_by_cards_has_a_row_for_each_size(run_of):
    panels = report.openings_by_cards(run_of("everything")).axes[:8]
    wanted = [
        {"objective": objective, "ordering": ordering, "prize": prize}
        for objective in ("win", "points")
        for ordering, prize in (
            ("shuffled", 3),
            ("descending", 3),
            ("shuffled", 1),
            ("ascending", 1),
        )
    ]
    for axes, keys in zip(panels, wanted, strict=True):
        rows = openings(run_of("everything"), cards=3, lead=0, **keys)
        np.testing.assert_array_equal(heat(axes)[0], [*rows.probability, np.nan])


def test_mean_bids_are_the_means_of_the_opening(run_of):
    axes = report.mean_bids(run_of("everything")).axes[0]
    (line,) = (line for line in axes.lines if len(line.get_xdata()) == 4)
    np.testing.assert_allclose(line.get_ydata(), np.array(WOODS_OPENING) @ [1, 2, 3, 4])


def test_the_first_bid_is_averaged_over_the_orders_that_start_alike(run_of):
    means = heat(report.first_bid_by_order(run_of("all orders")).axes[0])
    by_order = openings(run_of("all orders")).groupby("prizes").weighted.sum()
    for start, mean in by_order.groupby(by_order.index.str[:3]).mean().items():
        assert means[int(start[0]) - 1, int(start[2]) - 1] == pytest.approx(mean)
    assert np.isnan(means).sum() == 6


def test_a_head_start_for_points_is_worth_itself(run_of):
    lines = report.head_starts(run_of("own prizes")).axes[1].lines
    # Only odd head starts were solved, so no line may run between them.
    expected = [-3, np.nan, -1, np.nan, 1, np.nan, 3]
    np.testing.assert_allclose([line.get_ydata() for line in lines], [expected] * 2, atol=1e-9)
    joined = report.head_starts(run_of("everything")).axes[1].lines[0]
    np.testing.assert_allclose(joined.get_xydata(), [[0, 0], [1, 1]], atol=1e-9)


def test_the_payoffs_show_the_rivals_mix_and_the_costs_that_depend_on_it(sweep, run_of):
    figure = report.payoffs(sweep({"bidding": {"cards": 5, "ordering": [[3, 5, 2, 1, 4]]}}))
    matrix, costs, _ = figure.axes
    mix = [int(label.get_text().split()[1][:-1]) / 100 for label in matrix.get_xticklabels()]
    widths = [bar.get_width() for bar in costs.patches]
    np.testing.assert_allclose(widths, -heat(matrix) @ mix, atol=0.01)
    assert re.findall(r"bid (\d) from", words(figure)) == ["1", "3", "5"]
    assert "My optimal mix is one of several" in words(figure)
    assert [line.get_ydata()[0] for line in costs.lines] == [0, 2, 4]
    assert "same against every optimal mix" in words(report.payoffs(run_of("everything"), prize=3))


@pytest.mark.parametrize("name", ["opening", "payoffs", "mean_bids", "first_bid_by_order"])
def test_a_figure_names_the_head_start_that_it_leaves_out_and_can_draw_it(run_of, name):
    figure, results = getattr(report, name), run_of("everything")
    assert re.search(rf"report.{name} to draw:[^.]* lead=1", words(figure(results)))
    assert re.search(rf"report.{name} to draw:[^.]* lead=0", words(figure(results, lead=1)))


def test_a_game_in_two_runs_is_not_counted_twice(sweep):
    config = {"bidding": {"cards": 3, "ordering": "all"}}
    both = gamesweep.open_results([sweep(config).out, sweep(config).out])
    with pytest.raises(InputError, match="games in common"):
        report.first_bid_by_order(both)


def test_many_orders_are_thinned_evenly_and_both_figure_and_page_say_so(run_of):
    source = Source(run_of("all orders"))
    chart = charts.opening(source)
    firsts = source.rows(chart.sql).where(bid=1)["prize"]
    assert np.bincount(firsts).tolist() == [0, 4, 4, 4, 4, 4, 4]
    assert "Shows 24 of the 720 orders, evenly spaced." in chart.notes
    assert "120 of the run's 720 games" in explorer.openings(source)["notes"]


def test_the_headline_gives_the_opening_for_the_top_prize(run_of):
    assert headlines(Source(run_of("everything")))[0].endswith(
        "when the first prize is 4, an optimal opening always bids 4."
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cards": 9}, "no bidding game with cards = 9"),
        ({"prize": 7}, "These can: 1, 2, 3 and 4"),
        ({"prizes": "9,8,7"}, "prizes 9,8,7"),
        ({"prizes": "1,2' or 1=1"}, "number"),
    ],
)
def test_asking_for_what_the_run_lacks_is_bad_input(run_of, options, message):
    with pytest.raises(InputError, match=message):
        report.payoffs(run_of("everything"), **options)


def test_the_caption_says_when_only_some_games_lack_ranges():
    def notes(*flags):
        return charts.uniqueness_notes(Rows({"not_unique": np.array(flags)}))

    assert notes(0, np.nan) == [charts.PARTLY_ONE_OF_MANY]
    assert notes(np.nan, np.nan) == [charts.ONE_OF_MANY]
