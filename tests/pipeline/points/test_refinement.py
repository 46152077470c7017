"""Refinement, against a plain implementation of its rule and against full grids."""

import random
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gamesweep
from gamesweep import InputError
from gamesweep.pipeline.config import load
from gamesweep.pipeline.points.refinement import is_refined, partition
from gamesweep.pipeline.points.refinement.batches import cover
from gamesweep.pipeline.points.refinement.mesh import Mesh
from gamesweep.pipeline.sweeps import GAMES
from tests.support.runs import contents

QUARTERS = {"from": 0, "to": 1, "step": 0.25}
AIR = {"x1": QUARTERS, "x2": [0.1, 0.3, 1], "x3": [0.7, 0.9]}
REFINE = {"by": "target1 = 0", "depth": 3, "axes": ["x1", "x2"]}


def refined_points(mesh, classes):
    rounds = [mesh.first_points()]
    while len(rounds[-1]):
        rounds.append(mesh.add(rounds[-1], classes.ravel()[rounds[-1]]))
    return np.concatenate(rounds)


def by_the_rule(classes, depth):
    """Halve one cell at a time, while any cell has solved points of two classes."""
    side, axes = 2**depth, classes.ndim
    solved = np.zeros(classes.shape, bool)
    solved[(slice(None, None, side),) * axes] = True
    cells = {(low, side) for low in product(*(range(0, n - 1, side) for n in classes.shape))}

    def box(low, side, step=1):
        return tuple(slice(at, at + side + 1, step) for at in low)

    def is_mixed(cell):
        return cell[1] > 1 and len(set(classes[box(*cell)][solved[box(*cell)]])) > 1

    while mixed := list(filter(is_mixed, cells)):
        for low, side in mixed:
            half = side // 2
            solved[box(low, side, half)] = True
            cells.remove((low, side))
            cells |= {(corner, half) for corner in product(*((at, at + half) for at in low))}
    weights = np.zeros(classes.shape)
    for low, side in cells:
        weights[box(low, side, side)] += (side / 2) ** axes
    return solved, weights / weights.sum()


@pytest.mark.parametrize("seed", range(18))
def test_the_points_and_weights_are_those_of_halving_one_cell_at_a_time(seed):
    chance, axes = np.random.default_rng(seed), 1 + seed % 3
    counts, depth = chance.integers(2, 5, axes).tolist(), 5 - axes
    mesh = Mesh(counts, range(axes), depth)
    x = np.indices(mesh.shape).T / 2**depth
    classes = sum(np.sin(x @ chance.normal(size=axes) * 2 + 1) > 0.6 for _ in range(2)).T
    points = refined_points(mesh, classes)
    solved, weights = by_the_rule(classes, depth)
    assert sorted(points) == np.flatnonzero(solved).tolist()
    widths = [np.full(count - 1, 1 / (count - 1)) for count in counts]
    np.testing.assert_allclose(mesh.weights(points, widths), weights.ravel()[points])


def test_a_thin_finger_is_followed_through_cells_whose_corners_agree_but_an_island_is_missed():
    mesh = Mesh([9, 3], [0, 1], 4)
    x, y = np.indices(mesh.shape)
    finger, island = (x < 10) | ((abs(y - 5) < 2) & (x < 100)), (x - 56) ** 2 + (y - 24) ** 2 < 9
    found = np.zeros(mesh.shape, bool)
    found.ravel()[refined_points(mesh, (finger | island).astype(int))] = True
    assert found[99:101, 4:7].all()
    assert not found[island].any()


@pytest.mark.parametrize("seed", range(10))
def test_a_round_is_covered_once_whichever_batches_were_saved(seed):
    chance = random.Random(seed)
    saved = {start: min(50, start + chance.randint(1, 9)) for start in chance.sample(range(50), 8)}
    found = list(cover("round", 0, 50, 4, saved))
    assert [n for batch in found for n in range(batch.start, batch.stop)] == list(range(50))
    for _, start, stop in found:
        is_new = stop - start <= 4 and not any(start <= other < stop for other in saved)
        assert is_new or saved[start] == stop


@pytest.fixture(scope="module")
def refined(tmp_path_factory):
    out = tmp_path_factory.mktemp("refined")
    return gamesweep.run({"truel": AIR | {"refine": REFINE}}, out, progress=False)


def test_weighted_shares_are_the_full_grids_on_uneven_axes_and_in_each_slice(refined, tmp_path):
    x1, x2 = np.linspace(0, 1, 33), np.r_[np.linspace(0.1, 0.3, 9), np.linspace(0.3, 1, 9)[1:]]
    grid = AIR | {"x1": x1, "x2": x2.round(9)}
    full = gamesweep.run({"truel": grid}, tmp_path, progress=False)
    rows = "select x1, x2, x3, win1 from truel"
    assert set(refined.to_pandas(rows).itertuples(False)) < set(
        full.to_pandas(rows).itertuples(False)
    )
    holds = full.sql("select target1 = 0 from truel")[0].to_numpy().reshape(33, 17, 2)
    wanted = np.trapezoid(np.trapezoid(holds * 1.0, x1, axis=0), x2, axis=0) / 0.9 / 2
    shares = "select sum(weight) filter (target1 = 0) from truel group by x3 order by x3"
    np.testing.assert_allclose(refined.sql(shares)[0], wanted)
    first_grid = "select count(*) filter (depth = 0), max(depth), sum(weight) from truel"
    assert list(refined.sql(first_grid).to_pylist()[0].values()) == [30, 3, pytest.approx(1)]
    assert is_refined(refined.describe("truel"))
    assert not is_refined(full.describe("truel"))


def test_a_stopped_refinement_resumes_from_its_checkpoints(refined, tmp_path, monkeypatch):
    config = {"truel": AIR | {"refine": REFINE}}
    with monkeypatch.context() as patch:
        patch.setattr(partition, "MOST_POINTS", refined.row_counts["truel"] // 2)
        with pytest.raises(InputError, match="long or noisy"):
            gamesweep.run(config, tmp_path)
    saved = list(tmp_path.rglob("*.npy"))
    resumed = gamesweep.run(tmp_path)
    assert len(saved) > 2
    assert resumed.record.attempts[-1].tasks <= refined.record.attempts[0].tasks - len(saved)
    assert contents(tmp_path) == contents(type(tmp_path)(refined.out))
    assert not list(tmp_path.rglob("*.npy"))


def test_verify_finds_a_wrong_weight_a_lost_point_and_a_wrong_answer(refined, cli):
    assert cli("verify", refined.out).code == 0
    planned = load({"truel": AIR | {"refine": REFINE}}, GAMES).partitions[0]
    rows = pq.ParquetFile(refined.dataset("truel").files[0]).read()

    def faults(table):
        return [check.name for check in planned.check(0, {"truel": table}) if check.failure]

    def reversed_in(name):
        return rows.set_column(rows.column_names.index(name), name, rows[name][::-1])

    assert faults(reversed_in("weight")) == ["weights and depths are the cells'"]
    assert faults(rows[:-1]) == ["the points are those that the refinement chooses"]
    assert faults(reversed_in("x1")) == ["the points are the config's"]
    assert "a sample solved again exactly" in faults(reversed_in("win1"))


def test_a_shootout_is_refined_by_its_view_to_a_known_threshold(tmp_path, cli):
    seats = {"x1": [0.3, 0.55], "x2": 0.7, "x3": 0.9, "x4": 0.6}
    sections = [seats | {"refine": {"by": "fire1 = 0", "depth": 20}}, seats | {"air": "forbidden"}]
    results = gamesweep.run({"shootout": sections}, tmp_path)
    holding = "select max(x1) filter (fire1 = 0) as last, count(*), count(weight) from shootout"
    last, *counts = results.sql(holding).to_pylist()[0].values()
    assert (last, counts) == (pytest.approx(0.480818, abs=1e-6), [24, 22])
    assert results.describe("shootout_seats").columns.field("weight").type == pa.float64()
    assert cli("verify", tmp_path).code == 0


@pytest.mark.parametrize(
    ("change", "refine", "cause"),
    [
        ({}, {"by": "taget1 = 0"}, r"(?s)'taget1 = 0' fails.*target1"),
        ({}, {"by": "win1 > avg(win1) over ()"}, "fails"),
        ({}, {"by": "max(win1)"}, "fails"),
        ({}, {"by": "win1, win2"}, "fails"),
        ({}, {"by": 3}, "not an expression"),
        ({}, {"depth": 30}, "the most is 5,000,000"),
        ({}, {"axes": "x4"}, "unknown axis"),
        ({"x1": 0.5, "x2": 1, "x3": 1}, {}, "no axis can be halved"),
        ({"x1": [0.5, 0.50000001]}, {"axes": "x1", "depth": 40}, "too close"),
        ({"x1": {"from": 0, "to": 1}, "sample": {"points": 4}}, {}, "cells of a grid"),
        ({"lineups": "WMS"}, {}, "cannot be used with lineups"),
    ],
)
def test_a_bad_refinement_is_refused_before_any_work(change, refine, cause):
    with pytest.raises(InputError, match=cause):
        load({"truel": AIR | change | {"refine": REFINE | refine}}, GAMES)


def test_the_expression_reads_no_file_and_a_refined_section_shares_its_rules_with_none(tmp_path):
    (tmp_path / "mine.csv").write_text("1\n")
    by = f"(select count(*) from read_csv('{tmp_path}/mine.csv')) > x1"
    with pytest.raises(InputError, match="disabled"):
        load({"truel": AIR | {"refine": REFINE | {"by": by}}}, GAMES)
    with pytest.raises(InputError, match=r"both sweep truel/.* differ in refine"):
        load({"truel": [AIR, AIR | {"refine": REFINE}]}, GAMES)


def test_the_forecast_of_a_refinement_says_that_its_size_is_a_guess(cli, tmp_path):
    config = tmp_path / "air.toml"
    grid = "[shootout]\nx1 = [0.1, 0.9]\nx2 = [0.1, 0.9]\nx3 = 0.7\n"
    for refine in "", 'refine = { by = "fire1 = 0", depth = 3 }':
        config.write_text(grid + refine)
        forecast = cli("run", config, "--dry-run", "--out", tmp_path / "out").out
        assert "rows:" in forecast
        assert ("a guess" in forecast) == bool(refine)
