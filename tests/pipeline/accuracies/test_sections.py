"""Several sections of a game in one run, samples beside grids, and runs that grow."""

import numpy as np
import pytest
from scipy.stats import qmc

import gamesweep
from gamesweep import InputError
from gamesweep.pipeline.config import load
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.pipeline.sweeps.truel.partitions import TruelPartition
from tests.support.runs import stamps

TRUEL = "select x1, x2, x3, win1 from truel order by all"
COARSE, FINE = {"accuracy": [0.2, 0.6, 1]}, {"accuracy": [0.2, 0.4, 0.6], "x3": [0.6, 0.9, 1]}


def points_of(partition):
    """The points of every part, as the tasks would solve them."""
    alone = getattr(partition, "_alone", lambda part: (partition, part))
    blocks = (piece.block(at) for piece, at in map(alone, range(partition.parts)))
    return [block.exact(at) for block in blocks for at in range(len(block))]


def planned(*sections, overrides=()):
    return load({"truel": list(sections)}, GAMES, overrides).partitions[0]


@pytest.mark.parametrize(
    "sections",
    [
        (COARSE, FINE),
        ({"accuracy": [0.3, 0.5, 0.7]}, {"accuracy": {"from": 0.1, "to": 1, "step": 0.1}}),
        (COARSE | {"lineups": ["WMS", "SMW"]}, FINE, COARSE),
        (FINE | {"lineups": "WMS"}, FINE | {"lineups": ["WMS", "WSM", "SWM"]}),
        ({"points": [[0.2, 0.2, 1], ["1/3", 0.2, 1]]}, COARSE, {"points": [["1/3", 0.2, 1]]}),
        ({"accuracy": 1}, {"accuracy": [1, "0.99999999999999999999"]}),
        ({"sample": {"points": 8}}, {"sample": {"points": 4, "seed": [0, 1]}}, COARSE),
        ({"sample": {"points": 8}, "x3": [0.9, 1]}, {"sample": {"points": 16}, "x3": 1}),
    ],
)
def test_a_point_that_sections_share_is_solved_once(sections, monkeypatch):
    monkeypatch.setattr(TruelPartition, "points_per_part", 5)
    wanted = {point for section in sections for point in points_of(planned(section))}
    assert sorted(points_of(planned(*sections))) == sorted(wanted)


def test_set_changes_every_section_or_the_numbered_one():
    config = {"truel": [COARSE, FINE]}
    overrides = ["truel.air=forbidden", "truel.2.x1=0.5", "truel.x3=unset"]
    assert load(config, GAMES, overrides).sections["truel"] == [
        COARSE | {"air": "forbidden"},
        {"accuracy": FINE["accuracy"], "air": "forbidden", "x1": 0.5},
    ]
    with pytest.raises(InputError, match="N is from 1 to 2"):
        load(config, GAMES, ["truel.3.x1=0.5"])


def test_sections_pair_rules_keep_labels_and_verify(tmp_path, cli):
    mine = {"points": [{"x1": 0.2, "x2": 0.6, "x3": 1, "who": "me"}]}
    other_rules = {"firing": "random", "air": "forbidden"}
    sections = [COARSE | {"players": 3}, mine, COARSE | {"players": 3} | other_rules]
    results = gamesweep.run({"shootout": sections}, tmp_path)
    counts = (
        "select firing, air, count(*), count(distinct point), count(who) "
        "from shootout group by all order by all"
    )
    assert [tuple(row.values()) for row in results.sql(counts).to_pylist()] == [
        ("fixed", "allowed", 27, 27, 1),
        ("random", "forbidden", 27, 27, 0),
    ]
    before = stamps(tmp_path)
    gamesweep.run(tmp_path)
    gamesweep.run({"shootout": sections[::-1]}, tmp_path)
    assert stamps(tmp_path) == before
    assert cli("verify", tmp_path).code == 0


def test_a_sample_over_ranges_beside_a_grid_has_a_column_of_seeds(tmp_path, cli):
    sample = {"points": 4, "seed": [1, 2], "method": "lhs"}
    section = {"sample": sample, "x1": {"from": 0.2, "to": 0.4}, "x3": ["2/3", 1]}
    rows = gamesweep.run({"truel": section}, tmp_path).sql("select seed, x1, x2, x3 from truel")
    wanted = [
        (seed, 0.2 + 0.2 * x1, x2, x3)
        for seed in (1, 2)
        for x1, x2 in qmc.LatinHypercube(2, rng=seed).random(4)
        for x3 in (2 / 3, 1)
    ]
    np.testing.assert_allclose([list(row.values()) for row in rows.to_pylist()], wanted)
    assert cli("verify", tmp_path).code == 0


def sobol(points):
    return {
        "truel": {"sample": {"points": points}},
        "shootout": {"sample": {"points": points}, "players": 3},
    }


def test_a_grown_sample_keeps_its_files_and_equals_one_made_at_once(tmp_path, cli):
    out = tmp_path / "grown"
    for points in 8, 16, 40:
        before = stamps(out) if out.exists() else {}
        grown = gamesweep.run(sobol(points), out)
        assert stamps(out).items() > before.items()
    at_once = gamesweep.run(sobol(40), tmp_path / "at once")
    for query in TRUEL, "from shootout order by point":
        assert grown.sql(query) == at_once.sql(query)
    assert cli("verify", out).code == 0

    last = next(out.glob("truel/*/*/part-00002.parquet"))
    content = last.read_bytes()
    last.unlink()
    assert gamesweep.run(out).complete
    assert last.read_bytes() == content

    with pytest.raises(InputError, match=r'sample: was .*"points": 40.*now .*"points": 16'):
        gamesweep.run(sobol(16), out)
    assert gamesweep.run(sobol(8), out, overwrite=True).row_counts["truel"] == 8
    assert cli("verify", out).code == 0


def test_a_grid_grows_but_a_table_of_points_or_another_filter_does_not(tmp_path):
    gamesweep.run({"truel": COARSE}, tmp_path)
    wider = {"accuracy": [0.2, 0.4, 0.6, 1]}
    for section in wider | {"lineups": "WMS"}, FINE, {"points": [[0.2, 0.2, 0.2]]}:
        with pytest.raises(InputError, match="other settings"):
            gamesweep.run({"truel": section}, tmp_path)
    rows = gamesweep.run({"truel": wider}, tmp_path).sql(TRUEL).to_pylist()
    assert len({tuple(row.values()) for row in rows}) == len(rows) == 64


@pytest.mark.parametrize(("method", "engine"), [("sobol", "Sobol"), ("lhs", "LatinHypercube")])
def test_a_run_is_neither_resumed_nor_grown_under_a_scipy_that_draws_other_points(
    tmp_path, monkeypatch, method, engine
):
    def run(**more):
        sample = {"points": 8, "method": method}
        return gamesweep.run({"truel": [{"sample": sample}, {"sample": sample | more}]}, tmp_path)

    run()
    before, original = stamps(tmp_path), getattr(qmc, engine)
    monkeypatch.setattr(qmc, engine, lambda d, rng: original(d, rng=rng + 1))
    with pytest.raises(InputError, match="SciPy draws different points"):
        run()
    with pytest.raises(InputError, match="other settings"):
        run(seed=1)
    with pytest.raises(InputError, match="cannot be rebuilt"):
        gamesweep.run(tmp_path)
    assert stamps(tmp_path) == before


def test_bidding_sections_merge_their_leads_or_orders_where_no_game_is_added():
    def settings(*sections):
        return [each.settings for each in load({"bidding": list(sections)}, GAMES).partitions]

    kept, up, down = {"cards": 3, "keep": True}, [1, 3, 2], [3, 1, 2]
    assert settings(kept | {"lead": [0, 1]}, kept | {"lead": [1, 2]}) == settings(
        kept | {"lead": [0, 1, 2]}
    )
    assert settings({"ordering": [up]}, {"ordering": [down]}) == settings({"ordering": [up, down]})
    with pytest.raises(InputError, match="differ in ordering and lead"):
        settings({"ordering": [up]}, {"ordering": [down], "lead": 1})
    with pytest.raises(InputError, match="differ in depth"):
        settings({"cards": 3}, {"cards": 3, "depth": 1})


def test_sections_whose_tables_would_have_other_keys_share_one_layout(tmp_path, cli):
    sections = [{"cards": 2}, {"prizes": [-1, 1, 2], "negative": "lowest"}]
    gamesweep.run({"bidding": sections}, tmp_path)
    assert len({len(file.parts) for file in tmp_path.glob("bidding_games/**/*.parquet")}) == 1
    assert gamesweep.run({"bidding": sections}, tmp_path).row_counts["bidding_games"] == 2
    assert cli("verify", tmp_path).code == 0
