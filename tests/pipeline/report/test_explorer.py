"""The explorer's data: what it holds, and what it says that it leaves out."""

import base64
import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import gamesweep
from gamesweep.pipeline.report import explorer
from gamesweep.pipeline.report.atlas import inline
from gamesweep.pipeline.report.explorer import columns, data, packing
from gamesweep.pipeline.report.page import CHAPTERS
from gamesweep.pipeline.report.source import Source
from tests.pipeline.report.runs import axis


def built(results, **changes):
    source = Source(results)
    chapter = next(chapter for chapter in CHAPTERS if chapter.table in source.tables)
    return explorer.build(source, "name", replace(chapter.space(source), **changes)).data


def frame(held):
    def cells(column):
        planes = np.frombuffer(gzip.decompress(base64.b64decode(column["codes"])), np.uint8)
        planes = planes.reshape(-1, held["size"]).astype(int)
        return [column["values"][code] for code in 256 ** np.arange(len(planes)) @ planes]

    return pd.DataFrame({column["name"]: cells(column) for column in held["columns"]})


def test_rounded_numbers_keep_their_digits_their_sign_and_what_is_no_number():
    rng = np.random.default_rng(0)
    values = [*(rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500)), 0, 5e-324]
    cells = pa.chunked_array([[*values, None, np.nan, -np.inf]], pa.float64())
    _, held, codes, _ = columns.encode(explorer.Column("v"), cells, digits=4)
    expected = [float(f"{value:.3e}") for value in values]
    assert [held[code] for code in codes] == [*expected, None, "NaN", "-inf"]
    close = columns.encode(explorer.Column("v"), pa.chunked_array([[1000.121, 1000.123]]), digits=4)
    assert close.values == [1000.121, 1000.123]


@pytest.mark.parametrize("run", ["everything", "a close-up", "sobol"])
def test_thinning_keeps_real_rows_within_the_limit_and_says_so(run_of, run):
    held = built(run_of(run), most_rows=6000)
    rows, keys = frame(held), ["firing", "air", "lineup", "strong", "middle", "weak"]
    real = rows.merge(run_of(run).to_pandas("FROM truel WHERE win1 >= 0"), on=keys)
    wins = real[["win1", "win2", "win3"]].to_numpy()[range(len(real)), real.lineup.str.find("W")]
    assert 1500 < len(rows) < 7500
    assert len(real) == rows.weakest_win.count()
    np.testing.assert_allclose(real.weakest_win, wins, rtol=1e-6)
    assert all("Thinned" in part["notes"][0] for part in held["parts"])
    assert rows.groupby("air").size().nunique() == 1


def test_a_refined_run_loses_its_deepest_points_first(sweep):
    square = dict.fromkeys(["x1", "x2"], axis(0, 1, 0.125))
    results = sweep({"truel": {**square, "x3": 1, "refine": {"by": "target1 = 0", "depth": 4}}})
    sizes = results.to_pandas("FROM truel").groupby("depth").size().cumsum()
    held = built(results, most_rows=int(sizes[2]) + 1)
    assert held["size"] == sizes[2]
    assert "depth 2 of 4" in held["parts"][0]["notes"][0]


def test_a_page_that_would_be_too_large_is_thinned_until_it_fits(run_of, monkeypatch):
    monkeypatch.setattr(data, "MOST_BYTES", 150_000)
    assert 50_000 < len(packing.pack(built(run_of("sobol")))) <= 150_000


def test_the_plainest_rules_come_first_and_rules_left_out_are_counted(run_of, monkeypatch):
    monkeypatch.setattr(data, "MOST_PARTS", 1)
    held = built(run_of("shootouts"))
    assert set(frame(held).bullets) == {"unlimited"}
    assert "leaves out 3 more combinations" in held["notes"]


def test_many_sets_of_rules_are_each_read_by_themselves(sweep):
    results = sweep({"shootout": {"players": 3, "accuracy": [0.3, 0.8], "bullets": axis(1, 9, 1)}})
    rows = frame(built(results)).query("seat == 2").merge(
        results.to_pandas("FROM shootout"), on=["bullets", "x1", "x2", "x3"]
    )  # fmt: skip
    assert len(rows) == 72
    np.testing.assert_allclose(rows.win, rows.win2, rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["format-1", "format-2", "format-3"])
def test_a_folder_of_each_release_has_a_page(release):
    results = gamesweep.open_results(Path(__file__).parents[2] / "released" / release / "finished")
    assert '-explorer">' in inline(results).page
