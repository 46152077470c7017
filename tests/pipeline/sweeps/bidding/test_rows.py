"""The rows of real runs, read back from Parquet."""

import itertools
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import gamesweep
from gamesweep.pipeline.sweeps.bidding import plan
from gamesweep.solvers.bidding import Position, solve
from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.game.rules import Rules
from gamesweep.solvers.matrix.exact import solve_exactly
from tests.solvers.bidding import published
from tests.solvers.matrix.oracles import exact_ranges

VARIANTS = {
    "prizes": [3, -1, 3, 0],
    "objective": ["win", "points"],
    "ties": ["discard", "carry"],
    "ordering": ["shuffled", "descending", "all", [0, 3, -1, 3], [3, 0, 3, -1]],
    "lead": [-1, 2],
    "depth": 2,
}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    def run(**section):
        out = tmp_path_factory.mktemp("bidding")
        return gamesweep.run({"bidding": section}, out=out, workers=1, progress=False)

    return run


@pytest.fixture(scope="module")
def classic(sweep):
    return sweep(cards=[4, 5, 7], objective=["win", "points"], depth=1)


@pytest.fixture(scope="module")
def variants(sweep):
    return sweep(**VARIANTS)


def select(results, columns, table, where):
    rows = results.sql(f"select {columns} from bidding_{table} where {where}")
    return np.column_stack([column.to_numpy() for column in rows.columns]).squeeze()


def near(fractions, within=1e-9):
    return pytest.approx(np.vectorize(lambda x: float(Fraction(x)))(fractions).ravel(), abs=within)


@pytest.mark.parametrize(("prize", "woods"), published.WOODS_4_CARDS.items())
def test_woods_four_cards(classic, prize, woods):
    where = f"objective = 'win' and cards = 4 and prize = {prize}"
    payoffs = select(classic, "payoff", "payoffs", f"{where} order by bid, rival_bid")
    assert payoffs == near(woods["payoffs"])
    for column in ("probability", "rival_probability", "probability_min", "probability_max"):
        assert select(classic, column, "openings", f"{where} order by bid") == near(
            woods["strategy"]
        )


@pytest.mark.parametrize(("prize", "woods"), published.WOODS_SECOND_CARD.items())
def test_woods_second_card(classic, prize, woods):
    where = f"""objective = 'win' and cards = 4 and round = 2 and mine = '1,2,3'
        and theirs = '1,2,4' and prizes_left = '1,2,4' and current_lead = 3 and prize = {prize}"""
    payoffs = select(classic, "payoff", "position_payoffs", f"{where} order by bid, rival_bid")
    assert payoffs == near(woods["payoffs"])
    assert select(classic, "value", "positions", where) == near([woods["value"]] * 3)


def test_the_published_openings_of_five_and_seven_cards(classic):
    win = "objective = 'win' and cards = 5 and rival_bid = 1"
    five = select(classic, "payoff", "payoffs", f"{win} and prize = 5 and bid = 5")
    assert [five] == near([published.WOODS_PRIZE_5_BID_5_AGAINST_1])
    one = select(classic, "payoff", "payoffs", f"{win} and prize = 1 and bid = 2")
    assert [one] == near([published.WOODS_PRIZE_1_BID_2_AGAINST_1], within=5e-8)
    points = "objective = 'points' and cards = 5 order by prize, bid"
    assert select(classic, "probability", "openings", points) == near(
        published.POINTS_5_CARDS, 5e-5
    )
    seven = "objective = 'win' and cards = 7 and prize = 7 order by bid"
    mix = select(classic, "probability", "openings", seven)
    assert mix == near(published.WIN_7_CARDS_PRIZE_7, within=5e-7)


def test_every_game_of_a_sweep_has_its_exact_value(variants):
    games = variants.sql("select * from bidding_games").to_pylist()
    assert len(games) == 2 * 2 * (1 + 1 + 12 + 2) * 2
    for game in games:
        exact = solve(
            ordering="shuffled" if game["ordering"] == "shuffled" else "face-up",
            **{key: game[key] for key in ("prizes", "lead", "objective", "ties")},
        )
        assert abs(Fraction(game["value"]) - exact.value) <= game["error_bound"] < 1e-9


def test_a_later_row_describes_the_position_that_its_labels_name(variants):
    sample = variants.sql("select * from bidding_position_payoffs").to_pylist()[::401]
    assert {row["round"] for row in sample} == {2, 3}
    assert any(row["pot"] for row in sample)
    for row in sample:
        exact = solve(
            prizes=row["prizes_left"],
            lead=row["current_lead"],
            upcard=row["prize"],
            ordering="shuffled" if row["ordering"] == "shuffled" else "face-up",
            **{key: row[key] for key in ("mine", "theirs", "pot", "objective", "ties")},
        )
        at = exact.position.mine.index(row["bid"]), exact.position.theirs.index(row["rival_bid"])
        assert row["payoff"] == pytest.approx(np.array(exact.upcards[0].payoffs)[at], abs=1e-9)


def test_later_positions_are_those_that_some_play_gives(variants):
    expected = set()
    for prizes, bids, rival_bids in itertools.product(
        itertools.permutations(VARIANTS["prizes"], 2),
        *[list(itertools.permutations("1234", 2))] * 2,
    ):
        swing = sum(
            p * ((a > b) - (a < b)) for p, a, b in zip(prizes, bids, rival_bids, strict=True)
        )
        hands = (",".join(sorted(set("1234") - set(spent))) for spent in (bids, rival_bids))
        expected.add((*hands, 2 + swing))
    found = variants.sql(
        """select distinct mine, theirs, current_lead from bidding_positions
        where ties = 'discard' and ordering = 'shuffled' and lead = 2 and round = 3"""
    )
    assert {tuple(row.values()) for row in found.to_pylist()} == expected


def test_ranges_are_null_where_they_are_off(variants):
    off = "select distinct ordering from bidding_openings where probability_min is null"
    assert variants.sql(off)["ordering"].to_pylist() == ["all"]


@pytest.mark.parametrize("cards", [[3, 4], pytest.param([4, 5], marks=pytest.mark.slow)])
def test_the_ranges_of_all_orders_are_the_exact_ones(sweep, cards):
    results = sweep(cards=cards, ordering="all", ranges=True, lead=[0, 2])
    games = results.sql(
        """select prizes, lead, list([probability_min, probability_max] order by bid) as ranges
        from bidding_openings where cards < 5 or lead = 0 group by all"""
    ).to_pylist()
    exact, several = ExactValues(Rules(face_up=True)), []
    for game in games:
        order = tuple(map(int, game["prizes"].split(",")))
        hand = tuple(sorted(order))
        payoffs = exact.payoffs(Position(hand, hand, order, game["lead"]), order[0])
        ranges = exact_ranges(payoffs, solve_exactly(payoffs).value)
        assert np.ravel(game["ranges"]) == near(ranges), game
        several += [(len(order), game["lead"])] * any(least < most for least, most in ranges)
    assert several.count((4, 0)) == 2


def test_the_estimate_is_within_a_factor_of_two(variants):
    estimates = [partition.estimate() for partition in plan(VARIANTS)]
    rows = sum(variants.dataset(table).count_rows() for table in variants.tables)
    disk = sum(file.stat().st_size for file in Path(variants.out).glob("bidding_*/**/*.parquet"))
    assert 0.5 < sum(estimate.rows for estimate in estimates) / rows < 2
    assert 0.5 < sum(estimate.disk for estimate in estimates) / disk < 2
