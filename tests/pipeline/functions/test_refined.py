"""Refining a user's function, on one, two and three axes."""

import math

import numpy as np
import pytest

import gamesweep
from gamesweep import InputError
from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.points.refinement import is_refined

SPAN = {"from": -1, "to": 1, "count": 5}


def sweep(function, axes, out, by="value", depth=3, **options):
    refine = {"by": by, "depth": depth}
    return gamesweep.sweep(function, axes, out, refine=refine, progress=False, **options)


@pytest.mark.slow
def test_the_weights_of_a_ball_give_its_volume_in_each_slice(tmp_path, cli):
    def inside(x, y, z, tenths):
        return x**2 + y**2 + z**2 < (tenths / 10) ** 2

    axes = {"x": SPAN, "tenths": [6, 9], "y": SPAN, "z": [-1, -0.2, 0.1, 1]}
    results = sweep(inside, axes, tmp_path, depth=4, batch=True)
    volumes = "select 16 * sum(weight) filter (value) from results group by tenths order by tenths"
    wanted = [4 / 3 * math.pi * radius**3 for radius in (0.6, 0.9)]
    np.testing.assert_allclose(results.sql(volumes)[0], wanted, rtol=0.01)
    assert results.row_counts["results"] < 2 * 65 * 65 * 49 / 4
    assert is_refined(results.describe("results"))
    assert cli("verify", tmp_path).code == 0


@pytest.mark.slow
def test_a_refinement_that_fails_resumes_without_repeating_what_it_saved(tmp_path):
    log, obstacle = tmp_path / "calls", tmp_path / "obstacle"

    def square(x, rng):
        if x == 1.4375 and obstacle.exists():
            raise ValueError("not now")
        with log.open("a") as file:
            print(x, file=file)
        return {"square": x * x, "noise": rng.random()}

    def run(**options):
        return sweep(square, {"x": [0.0, 1.0, 2.0]}, tmp_path / "out", "square > 2", 30, **options)

    obstacle.touch()
    with pytest.raises(RunError, match=r"(?s)^The function failed at x=1.4375:.*not now"):
        run()
    with pytest.raises(InputError, match="another version of the function"):
        run(version="2")
    obstacle.unlink()
    rows = run().to_pandas("from results").set_index("x")
    calls = list(map(float, log.read_text().split()))
    assert sorted(set(calls)) == sorted(rows.index)
    assert len(calls) <= len(rows) + 5  # A few stored points are checked.
    assert 0 < rows.index[rows["square"] > 2].min() - math.sqrt(2) < 2**-30
    plain = gamesweep.sweep(square, {"x": [1.5]}, tmp_path / "plain", progress=False)
    assert plain.sql("select noise from results")[0][0].as_py() == rows["noise"][1.5]


def test_the_edge_of_the_region_where_a_function_fails_is_a_border(tmp_path):
    def root(x, y):
        return [{"root": math.sqrt(x + y - 0.3)}] * 2

    results = sweep(root, {"x": SPAN, "y": SPAN}, tmp_path, "root > 9", errors="record")
    assert results.describe("results").columns.names == [
        *("x", "y", "root", "error", "weight", "depth")
    ]
    share = results.sql("select sum(weight) from results where error is not null")[0][0].as_py()
    assert share == pytest.approx(1 - 1.7**2 / 8, abs=0.01)


@pytest.mark.parametrize(
    ("result", "by", "cause"),
    [
        ({"win": 1}, "wim > 0", r"(?s)'wim > 0' fails.*win"),
        ({"win": 0.25}, "win", "compare it with a number"),
        ({"weight": 1}, "x > 0", "refine adds the column weight"),
    ],
)
def test_a_mistake_shows_after_the_first_point(tmp_path, result, by, cause):
    with pytest.raises(InputError, match=cause):
        sweep(lambda x: result, {"x": SPAN}, tmp_path, by)
    assert len(list(tmp_path.rglob("*.npy"))) == 1
