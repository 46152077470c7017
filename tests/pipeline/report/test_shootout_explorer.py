"""The data behind the shootout's explorer: what it holds, and what it says it leaves out."""

import base64
import gzip

import numpy as np
import pytest

from gamesweep.pipeline.report import packing
from gamesweep.pipeline.report.shootout import air, explorer, layouts
from gamesweep.pipeline.report.source import Source
from tests.pipeline.report.runs import axis


def unpack(packed):
    content, columns = gzip.decompress(base64.b64decode(packed["bytes"])), {}
    for name, length in packed["lengths"].items():
        low, high = np.frombuffer(content[: 2 * length], np.uint8).reshape(2, -1).astype(int)
        columns[name], content = low + 256 * high, content[2 * length :]
    return columns


@pytest.fixture(scope="module")
def source(sweep):
    grid = {"players": 3, "accuracy": axis(0.1, 1, 0.1), "bullets": ["unlimited", 2]}
    return Source(sweep({"shootout": grid}))


def test_packed_numbers_keep_four_digits_their_sign_and_exact_zeros():
    rng = np.random.default_rng(0)
    values = np.append(rng.normal(size=500) * 10.0 ** rng.integers(-300, 5, 500), [0, 1, 0.99999])
    columns = unpack(packing.pack_columns(packing.split_digits("v", np.append(values, np.nan))))
    *pairs, (_, null) = zip(columns["v digits"], columns["v scale"], strict=True)
    read = [float(f"{'-' * (scale % 2)}{digits}e{scale // 2 - 400}") for digits, scale in pairs]
    assert read == [float(f"{value:.3e}") for value in values]
    assert null == 0


def test_rules_with_the_same_points_share_a_layout_and_the_plainest_come_first(source):
    data = explorer.air_map(source)
    assert [(view["flags"], view["layout"]) for view in data["views"]] == [
        ("", 0),
        ("--bullets 2", 0),
    ]
    assert [view["note"] for view in data["views"]] == ["", ""]


def test_a_thinned_view_holds_real_points_and_says_what_it_leaves_out(source, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_SEATS_IN_ALL", 1500)
    data = explorer.air_map(source)
    view, (layout,) = data["views"][1], data["layouts"]
    assert view["note"] == "The page holds only some accuracies: 5 of 10 for x1, 5 of 10 for x2."
    places = unpack(layout["packed"])
    points = zip(
        *(np.take(a["values"], places[f"x{n}"]) for n, a in enumerate(layout["axes"], 1)),
        strict=True,
    )
    table = source.results.to_pandas(
        f"SELECT x1, x2, x3, {air.class_sql(2)} AS class FROM shootout WHERE bullets = '2'"
    ).set_index(["x1", "x2", "x3"])["class"]
    shown = np.take(data["classNames"], unpack(view["moves"])["class"].reshape(3, 250)[1])
    assert shown.tolist() == table[list(points)].tolist()
    assert len(set(shown)) > 1


def test_without_room_the_last_rules_lose_their_numbers_and_then_their_place(source, monkeypatch):
    monkeypatch.setattr(explorer, "BYTES_ALONE", 20_000)
    assert ["numbers" in view for view in explorer.air_map(source)["views"]] == [True, False]
    monkeypatch.setattr(explorer, "MOST_VIEWS", 1)
    assert "leaves out 1 more combination" in explorer.air_map(source)["notes"]


def test_a_large_sample_is_cut_to_its_first_points(sweep, monkeypatch):
    monkeypatch.setattr(layouts, "MOST_DOTS", 16)
    data = explorer.air_map(Source(sweep({"shootout": {"players": 3, "sample": {"points": 64}}})))
    assert data["layouts"][0]["scattered"]
    assert data["views"][0]["note"] == "The page holds the first 16 of 64 points."
    assert len(data["layouts"][0]["axes"][0]["values"]) == 16
