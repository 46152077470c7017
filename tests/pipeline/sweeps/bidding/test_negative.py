"""The rule `negative` in configs, tables, kept games, commands and the report."""

import json
import shutil
from pathlib import Path

import pytest

import gamesweep
from gamesweep.solvers.errors import InputError
from tests.pipeline.cli.test_play import play
from tests.support.readers import assert_five_readers_agree

GAME = {"prizes": [-4, -1, 2, 3], "ties": "carry", "lead": 2}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    config = {"bidding": GAME | {"negative": ["highest", "lowest"], "keep": True}}
    return gamesweep.run(config, tmp_path_factory.mktemp("negative"), progress=False)


def test_both_rules_are_swept_kept_and_verified(results, cli):
    rows = results.sql("select negative, value from bidding_games order by 1").to_pylist()
    exact = {
        rule: gamesweep.bidding.solve(**GAME, negative=rule).value for rule in ("highest", "lowest")
    }
    assert exact["highest"] != exact["lowest"]
    assert {row["negative"]: row["value"] for row in rows} == pytest.approx(exact)
    for rule, value in exact.items():
        kept = cli("bidding", "--solved", results.out, "--negative", rule, "--json")
        assert json.loads(kept.out)["value"] == pytest.approx(value)
    assert cli("verify", results.out).code == 0
    assert_five_readers_agree(results, "bidding_games")
    with pytest.raises(InputError, match="negative lowest"):
        results.policy()


def test_a_figure_shows_one_rule_and_names_it(results):
    from gamesweep.pipeline.report.bidding import charts
    from gamesweep.pipeline.report.source import Source

    assert "lower bid takes" in repr(charts.payoffs(Source(results), negative="lowest"))
    assert "higher bid takes" in charts.payoffs(Source(results)).subtitle
    assert 'negative="lowest"' in repr(charts.payoffs(Source(results)))


def test_a_folder_without_the_key_reads_as_highest_and_refuses_lowest(tmp_path):
    results = gamesweep.run({"bidding": {"cards": 2}}, tmp_path, progress=False)
    assert not list(tmp_path.rglob("negative=*"))
    assert results.sql("select negative from bidding_games").to_pylist() == [
        {"negative": "highest"}
    ]
    with pytest.raises(InputError, match="has no key negative"):
        gamesweep.run({"bidding": GAME | {"negative": "lowest"}}, tmp_path, progress=False)


def test_a_folder_that_has_only_checkpoints_without_the_key_refuses_lowest_too(tmp_path):
    released = Path(__file__).parents[3] / "released/format-1/unfinished"
    only_checkpoints = shutil.ignore_patterns("bidding_*", "receipts")
    out = shutil.copytree(released, tmp_path / "out", ignore=only_checkpoints)
    with pytest.raises(InputError, match="has no key negative"):
        gamesweep.run({"bidding": GAME | {"negative": "lowest"}}, out, progress=False)


def test_play_says_that_the_lower_bid_takes_a_negative_prize():
    shown = play("--prizes=-5,1 --ordering face-up --objective points --negative lowest", 1, 2)
    assert "You bid 1 and the computer 2: you take the prize." in shown
    assert "You lose by 4." in shown
