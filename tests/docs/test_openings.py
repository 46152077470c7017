"""The openings that are kept under docs/ are whole, and the one that is published agrees."""

import numpy as np
import pytest
from pyarrow import csv

import gamesweep
from tests.docs.pages import ROOT
from tests.solvers.bidding.published import POINTS_13_CARDS

FILES = sorted((ROOT / "docs/openings").glob("*.csv"))
ROUNDING = 5e-7


def grids(table):
    """Probabilities and bids' values, by first prize and bid."""
    cards = max(table["bid"].to_pylist())
    return [table[name].to_numpy().reshape(cards, cards) for name in ("probability", "bid_value")]


def test_the_performance_page_links_every_file():
    page = (ROOT / "docs/performance.md").read_text(encoding="utf-8")
    assert FILES
    assert [file.name for file in FILES if f"(openings/{file.name})" not in page] == []


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_mix_sums_to_one_and_plays_only_bids_that_hold_the_even_game(file):
    probabilities, values = grids(csv.read_csv(file))
    assert len(probabilities) == int(file.stem.split("-")[1])
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=len(values) * ROUNDING)
    assert values.max() == 0
    assert not values[probabilities > 0].any()


@pytest.mark.slow
def test_ten_cards_to_win_give_the_kept_file(tmp_path):
    results = gamesweep.run({"bidding": {"cards": 10}}, tmp_path, progress=False)
    found = grids(results.sql("from bidding_openings order by prize, bid"))
    kept = grids(csv.read_csv(ROOT / "docs/openings/win-10.csv"))
    assert np.array(found) == pytest.approx(np.array(kept), abs=ROUNDING + 1e-8)


@pytest.mark.slow
@pytest.mark.record
def test_thirteen_cards_for_points_give_the_known_openings_and_the_kept_file(tmp_path):
    results = gamesweep.run("goofspiel-13", tmp_path, progress=False)
    found = grids(results.sql("from bidding_openings order by prize, bid"))
    for prize, mix in POINTS_13_CARDS.items():
        assert found[0][prize - 1] == pytest.approx(mix, abs=5e-5)
    kept = grids(csv.read_csv(ROOT / "docs/openings/points-13.csv"))
    assert np.array(found) == pytest.approx(np.array(kept), abs=ROUNDING + 1e-8)
