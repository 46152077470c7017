"""A tournament: its table, its growth, its strategies' identity, and what its report says."""

from dataclasses import asdict

import pytest

import gamesweep
from gamesweep import bidding
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.tournament import tables
from gamesweep.pipeline.sweeps.tournament import plan
from gamesweep.solvers.errors import InputError
from tests.support.readers import assert_five_readers_agree
from tests.support.runs import stamps

pytestmark = pytest.mark.slow

RESULT = "win, draw, loss, margin, error, win_error, draw_error, loss_error, games"


def run(out, **settings):
    return gamesweep.run({"tournament": settings}, out, progress=False, workers=1)


def by_pair(results, where="true"):
    rows = results.sql(f"select first, second, {RESULT} from tournament where {where}").to_pylist()
    return {(row.pop("first"), row.pop("second")): row for row in rows}


def thrifty(position, prize):
    return position.mine[0] if position.lead > 2 else position.mine[-1]


def test_every_row_is_the_match_of_its_pair_and_rules(tmp_path, cli):
    rules = {"prizes": [3, -1, 2, 4], "ordering": "face-up", "ties": "carry", "negative": "lowest"}
    strategies = {"Own": thrifty, "random": "random", "best": "optimal", "reply": "best-reply"}
    results = run(tmp_path, strategies=strategies, lead=[0, 2], **rules)
    for lead in (0, 2):
        found = by_pair(results, f"lead = {lead}")
        assert len(found) == 15
        for (first, second), row in found.items():
            if lead or {first, second} != {"best", "reply"}:
                expected = bidding.match(strategies[first], strategies[second], lead=lead, **rules)
                assert row == pytest.approx(asdict(expected), abs=1e-9), (first, second)
    assert_five_readers_agree(results, "tournament")
    assert cli("verify", tmp_path).code == 0


def test_a_config_finds_its_files_grows_and_notices_an_edited_strategy(tmp_path, cli):
    gamesweep.run({"bidding": {"cards": 4, "keep": True}}, tmp_path / "kept", progress=False)
    bots, config, out = tmp_path / "bots.py", tmp_path / "cup.toml", tmp_path / "out"
    bots.write_text("def bid(position, prize):\n    return prize\n")
    config.write_text('[tournament]\ncards = 4\ngames = 500\nstrategies = ["bots.py:bid", "kept"]')
    assert cli("run", config, "--out", out, "--workers", 1).code == 0
    before = stamps(out)
    more = 'tournament.strategies=["prize", "bots.py:bid", "kept"]'
    results = gamesweep.run(config, out, overrides=[more], progress=False, workers=1)
    assert stamps(out).items() > before.items()
    found = by_pair(results)
    assert len(found) == results.row_counts["tournament"] == 9
    assert found["prize", "bots.py:bid"]["draw"] == 1
    assert found["kept", "prize"]["games"] == 500
    assert found["kept", "prize"]["margin"] == -found["prize", "kept"]["margin"] != 0
    assert cli("run", config, "--out", out, "--set", more, "--set", "tournament.seed=1").code == 2
    bots.write_text("def bid(position, prize):\n    return min(position.mine)\n")
    refused = cli("run", config, "--out", out, "--set", more)
    assert refused.code == 2
    assert "--overwrite" in refused.err


def test_the_report_ranks_the_strategies_and_says_what_it_leaves_out(tmp_path):
    results = run(
        tmp_path, strategies=["random", "prize", "prize+1"], cards=5, ties=["discard", "carry"]
    )
    source = Source(results)
    duel = bidding.match("prize+1", "random", 5)
    score = (1 + duel.win + duel.draw / 2) / 2
    assert (
        f"prize+1 has the best mean score against the other strategies, {score:.1%}"
        in tables.headlines(source)[0]
    )
    assert 'ties="carry"' in " ".join(tables.cross_table(source).notes)
    axes = gamesweep.report.margin_table(results).axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    cells = {
        (names[round(y)], names[x]): text.get_text()
        for text in axes.texts
        for x, y in [text.get_position()]
    }
    assert names[0] == "prize+1"
    assert (cells["prize", "random"], cells["prize+1", "prize"]) == ("4.0", "5.0")
    with pytest.raises(InputError, match="no bidding game with cards = 9"):
        gamesweep.report.cross_table(results, cards=9)


def test_strategies_that_a_sample_cannot_tell_apart_share_the_lead(tmp_path):
    """With shuffled prizes, all three give the prizes their cards in a random order."""
    results = run(tmp_path, strategies=["random", "highest", "lowest"], cards=4, games=1000)
    ranking, tally = tables.headlines(Source(results))
    assert all(name in ranking for name in ("random", "highest", "lowest", "too close"))
    assert "9 pairings, of which 9 were sampled" in tally


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"strategies": ["prize"]}, "at least two"),
        ({"strategies": "prize"}, "not a list"),
        ({"strategies": ["prize", "Prize"]}, "two strategies are called prize"),
        ({"strategies": ["prize", "randum"]}, "did you mean 'random'"),
        ({"strategies": ["prize", 3]}, "not a strategy"),
        ({"strategies": ["prize", "optimal"], "cards": 20}, "keep = true"),
        ({"ordering": "all"}, "too many games"),
        ({"prizes": [1, 2]}, "leave out cards"),
        ({"lead": {"from": 0, "to": 10**9}}, "the most is 100,000"),
    ],
)
def test_a_faulty_section_is_refused_before_any_match(change, cause):
    with pytest.raises(InputError, match=cause):
        plan({"strategies": ["prize", "random"], "cards": 4} | change)
