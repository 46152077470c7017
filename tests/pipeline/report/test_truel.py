"""What the truel's figures paint, read back from the figures and held against the tables."""

import re
from fractions import Fraction

import numpy as np
import pytest
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch

from gamesweep.pipeline import report
from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.source import NothingToDraw, Source, literal
from gamesweep.pipeline.report.truel import charts, maps, surface
from gamesweep.pipeline.report.truel.headlines import air_area, air_volume, headlines
from gamesweep.solvers import truel
from gamesweep.solvers.errors import InputError
from tests.pipeline.report.runs import axis
from tests.pipeline.report.test_chart import inside
from tests.pipeline.report.test_plot import colours_at


def maps_of(figure):
    return [axes for axes in figure.axes if axes.get_title()]


def painted(axes):
    """The colour at each (middle, weak) of a map."""
    (points,) = axes.collections
    if isinstance(points, PathCollection):
        places, colours = np.asarray(points.get_offsets()), points.get_facecolors()
    else:
        assert isinstance(points, QuadMesh)
        corners = np.asarray(points.get_coordinates())
        places = ((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2)
        colours = np.asarray(points.get_array()).reshape(-1, 4)
    return {tuple(at.round(9)): tuple(c) for at, c in zip(places, colours, strict=True) if c[3]}


def side(colour, grey="indifferent", blue="better", orange="worse"):
    return grey if colour == to_rgba(palette.NEITHER) else blue if colour[2] > colour[0] else orange


def table(results, **wanted):
    """The rows by (middle, weak), read without DuckDB."""
    rows = results.dataset("truel").to_table().to_pandas()
    for column, value in wanted.items():
        rows = rows[rows[column] == value]
    return {(round(row.middle, 9), round(row.weak, 9)): row for row in rows.itertuples()}


FIXED = {"firing": "fixed", "air": "allowed"}


@pytest.mark.parametrize("cycle", ["WMS", "WSM"])
@pytest.mark.parametrize("run", ["everything", "uneven axes"])
def test_the_air_map_colours_every_point_by_its_verdict(run_of, run, cycle):
    (axes,) = maps_of(report.air_map(run_of(run), strong=0.9, cycle=cycle))
    rows = table(run_of(run), strong=0.9, cycle=cycle, **FIXED)
    seen = colours_at(axes, *np.transpose([(row.middle, row.weak) for row in rows.values()]))
    sides = {at: side(tuple(colour)) for at, colour in zip(rows, seen, strict=True)}
    assert sides == {at: row.air_verdict for at, row in rows.items()}
    assert {"better", "worse"} <= set(sides.values())


@pytest.mark.parametrize("cycle", ["WMS", "WSM"])
def test_the_air_is_right_of_the_drawn_frontier_and_firing_left_of_it(run_of, cycle):
    (axes,) = maps_of(report.air_map(run_of("a slice"), cycle=cycle))
    (line,) = (line for line in axes.lines if line.get_label() == "frontier")
    middles, weaks = (values[::-1] for values in line.get_data())
    for (middle, weak), colour in painted(axes).items():
        beyond = middle - np.interp(weak, weaks, middles)
        if abs(beyond) > 0.002:
            assert side(colour) == ("better" if beyond > 0 else "worse"), (middle, weak)


@pytest.mark.parametrize("strong", [1e-11, 0.001, 0.3, 1])
def test_the_frontier_crosses_the_whole_map_however_steep(strong):
    middle, weak = maps.frontier("WMS", strong)
    assert (weak[0], weak[-1]) == (middle[0], 0)


def test_a_point_exactly_on_the_frontier_is_indifferent_and_not_a_gain(sweep):
    results = sweep({"truel": {"x1": [0.039, 0.04, 0.041], "x2": 0.375, "x3": 1}})
    (axes,) = maps_of(report.air_map(results))
    assert [side(c) for _, c in sorted(painted(axes).items())] == ["worse", "indifferent", "better"]


def test_the_tiniest_values_keep_their_side():
    values = np.array([-1, -1e-30, 1e-30, 1])
    colours = palette.about_zero("", values)(values)
    assert [side(tuple(colour)) for colour in colours] == ["worse", "worse", "better", "better"]


def test_the_classic_puzzle_is_marked_in_its_own_slice_and_cycle_alone(run_of):
    stars = [
        (at, axes.get_title(), *line.get_xydata()[0])
        for at, axes in enumerate(maps_of(report.air_map(run_of("everything"), strong=[0.8, 1])))
        for line in axes.lines
        if line.get_marker() == "*"
    ]
    assert stars == [(1, "Strongest's accuracy 1", 2 / 3, 1 / 3)]


def test_the_winner_map_shows_the_rank_with_the_best_chance(run_of):
    results, seen = run_of("everything"), set()
    for axes in maps_of(report.winner_map(results, strong=0.8)):
        lineup = "".join(rank[0].upper() for rank in axes.get_title().split(" → "))
        expected = {}
        for at, row in table(results, strong=0.8, lineup=lineup, **FIXED).items():
            *_, second, best = sorted(zip((row.win1, row.win2, row.win3), lineup, strict=True))
            winner = "tie" if best[0] - second[0] < 1e-12 else best[1]
            expected[at] = to_rgba(charts.WINNERS.classes[winner][0])
            seen.add((lineup, winner))
        shapes = [shape for shape in axes.patches if isinstance(shape, PathPatch)]
        places = np.array(list(expected))
        assert expected == {
            tuple(at): shape.get_facecolor()
            for shape in shapes
            for at in places[inside(shape, *places.T)]
        }
    assert {("SMW", "W"), ("MWS", "M"), ("WMS", "S")} <= seen


def test_forbidding_the_air_changes_the_puzzle_as_its_fractions_say(run_of):
    allowed, forbidden = np.array([[25 / 63, 8 / 21, 2 / 9], [59 / 189, 34 / 63, 4 / 27]])
    results = run_of("one point")
    changes = results.sql(charts.forbidding_cost(Source(results)).sql)["change"].to_pylist()
    assert changes == pytest.approx(forbidden - allowed)
    colours = [
        c for axes in maps_of(report.forbidding_cost(results)) for c in painted(axes).values()
    ]
    assert [side(colour) for colour in colours] == ["worse", "better", "worse"]


def test_the_ban_can_be_drawn_for_a_seating_and_a_rule_that_the_default_leaves_out(run_of):
    source = Source(run_of("everything"))
    said = " ".join(charts.forbidding_cost(source).notes)
    assert 'firing="random", "simultaneous"; lineup="MWS", "SWM", "MSW", "SMW"' in said
    rows = source.rows(charts.forbidding_cost(source, 0.8, "random", "smw").sql).where(seat=1)
    allowed, forbidden = (
        table(source.results, strong=0.8, lineup="SMW", firing="random", air=air)
        for air in ("allowed", "forbidden")
    )
    places = list(zip(rows["middle"].round(9), rows["weak"].round(9), strict=True))
    assert set(places) == set(allowed)
    changes = [forbidden[at].win1 - allowed[at].win1 for at in places]
    assert rows["change"] == pytest.approx(changes, abs=1e-12)


def test_a_few_points_of_ones_own_get_every_figure_whatever_their_labels(sweep):
    labels = dict.fromkeys(["slice", "gain", "likeliest", "wins", "seat"], "mine")
    seats = [(0.1, 0.2, 0.3), (0.9, 0.5, 0.2), (0.4, 0.7, 0.3), (0.5, 1, 0.6)]
    points = [{"x1": x1, "x2": x2, "x3": x3, **labels} for x1, x2, x3 in seats]
    rules = {"firing": ["fixed", "simultaneous"], "air": ["allowed", "forbidden"]}
    source = Source(sweep({"truel": {"points": points, **rules}}))
    for lineup in (None, "WMS"):
        rows = source.rows(charts.firing_rules(source, lineup=lineup).sql)
        assert rows["firing"].tolist() == rules["firing"]
        assert set(rows["likeliest"]) <= set(charts.WINNERS.classes)
        assert charts.forbidding_cost(source, lineup=lineup).panels
    assert len(source.rows(charts.air_map(source).sql)) == 4


def test_a_map_of_the_gain_says_from_when_it_counts(run_of):
    source = Source(run_of("everything"))
    assert "counted from his own turn" in charts.air_map(source).subtitle
    assert "counted from the start" in charts.air_map(source, firing="random").subtitle
    assert "counted from the weakest's turn" in " ".join(charts.firing_rules(source).notes)


@pytest.mark.parametrize("run", ["random firing", "one lineup, air forbidden"])
def test_the_frontier_of_other_rules_is_drawn_only_on_request(run_of, run):
    with pytest.raises(NothingToDraw, match="fixed order with the air allowed"):
        surface.frontier_surface(Source(run_of(run)))
    assert len(maps_of(report.frontier_surface(run_of(run)))) == 2


def test_the_peace_map_shows_the_price(run_of):
    axes, _ = maps_of(report.peace_map(run_of("everything"), strong=0.8))
    rows = table(run_of("everything"), strong=0.8, lineup="WMS", **FIXED)
    assert painted(axes) == {at: palette.AMOUNT(row.peace_price) for at, row in rows.items()}


def test_each_firing_rule_gets_its_own_verdicts(run_of):
    panels = maps_of(report.firing_rules(run_of("everything"), strong=0.8))[3:]
    for axes, firing in zip(panels, ["fixed", "random", "simultaneous"], strict=True):
        rows = table(run_of("everything"), strong=0.8, lineup="WMS", firing=firing, air="allowed")
        sides = {at: side(colour) for at, colour in painted(axes).items()}
        assert sides == {at: row.air_verdict for at, row in rows.items()}


@pytest.mark.parametrize("cycle", ["WMS", "WSM"])
def test_the_exact_solver_fires_on_one_side_of_the_surface_and_not_on_the_other(cycle):
    mesh = surface.sheet(cycle)
    for middle, strong, weak in mesh[:, 8::8, 1:-1:2].reshape(3, -1).T:
        for shift, fires in ((-0.003, True), (0.003, False)):
            ranks = {"W": weak, "M": middle + shift, "S": strong}
            solution = truel.solve([Fraction(ranks[rank]) for rank in cycle])
            assert (solution.targets[0] != 0) == fires


@pytest.mark.parametrize(
    ("cycle", "volume", "where_strong_is_1"),
    # To six places, from an independent solver.
    [("WMS", 0.822211, 0.877489), ("WSM", 0.756362, 0.805837)],
)
def test_the_integrals_match_the_reference(cycle, volume, where_strong_is_1):
    assert air_volume(cycle) == pytest.approx(volume, abs=6e-7)
    assert air_area(cycle, 1) == pytest.approx(where_strong_is_1, abs=6e-7)


def test_the_headlines_share_approaches_the_integral_as_the_grid_gets_finer(sweep):
    misses = []
    for step in (0.1, 0.04, 0.01):
        results = sweep({"truel": {"accuracy": axis(step, 1, step), "lineups": ["WMS", "WSM"]}})
        rows = results.dataset("truel").to_table().to_pandas().query("weak < middle < strong")
        shares = (rows.air_verdict == "better").groupby(rows.cycle).mean()
        said = [re.findall(r"([\d.]+)%", line) for line in headlines(Source(results))[:2]]
        assert said == [[f"{100 * shares.WMS:.1f}", "82.22"], [f"{100 * shares.WSM:.1f}", "75.64"]]
        misses.append(abs(shares - [air_volume("WMS"), air_volume("WSM")]).max())
    assert misses[0] > 2 * misses[1] > 4 * misses[2]
    assert misses[2] < 0.01


def test_the_headlines_say_whether_other_rules_ever_favour_the_air(run_of):
    said = headlines(Source(run_of("everything")))
    assert "Under random order the air is never strictly best in the run's 9,261 points." in said


@pytest.mark.parametrize("run", ["a close-up", "sobol"])
def test_a_thinned_map_holds_real_rows_and_says_so(run_of, run, monkeypatch):
    monkeypatch.setattr(maps, "_MOST_DOTS", 1000)
    source = Source(run_of(run))
    chart = charts.air_map(source)
    shown = source.rows(chart.sql)
    real = run_of(run).to_pandas("FROM truel WHERE air = 'allowed'").set_index(["middle", "weak"])
    found = real.loc[list(zip(shown["middle"], shown["weak"], strict=True))]
    assert 1000 < len(found) < len(real) / 3
    assert found.air_gain.tolist() == shown["gain"].tolist()
    assert "Thinned" in " ".join(chart.notes)


def test_the_list_of_slices_left_out_does_not_seem_to_name_those_drawn(run_of):
    said = " ".join(charts.air_map(Source(run_of("everything")), [0.3, 0.5]).notes)
    assert "strong=0.0, 0.05, 1.0 and 16 more" in said


def test_a_map_that_shows_everything_claims_no_thinning(run_of):
    assert charts.air_map(Source(run_of("a slice"))).notes == []


def test_a_double_in_sql_finds_itself(run_of):
    values = [*np.random.default_rng(0).random(300).tolist(), 2 / 3, 1e-12, 0.3]
    answer = run_of("one point").sql(f"SELECT [{', '.join(map(literal, values))}]::DOUBLE[] AS x")
    assert answer["x"].to_pylist() == [values]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strong": 0.83}, "The nearest is 0.85"),
        ({"strong": 1.5}, "1.5"),
        ({"strong": []}, "empty"),
        ({"cycle": "MSW"}, "MSW"),
        ({"firing": "' or 1=1"}, "no truel points with firing"),
    ],
)
def test_asking_for_what_the_run_lacks_is_bad_input(run_of, options, message):
    with pytest.raises(InputError, match=message):
        report.air_map(run_of("everything"), **options)
