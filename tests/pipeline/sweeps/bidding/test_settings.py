import json
import math

import pytest

from gamesweep.pipeline.sweeps.bidding import plan
from gamesweep.solvers.errors import InputError


def names(**section):
    return [partition.name for partition in plan(section)]


def test_a_sweep_is_the_product_of_its_axes():
    found = names(
        cards={"from": 2, "to": 4},
        objective=["points", "win", "WIN"],
        ties=["discard", "carry"],
        ordering=["shuffled", "all"],
    )
    assert len(set(found)) == len(found) == 3 * 2 * 2 * 2
    assert "bidding/objective=points/ties=carry/ordering=all/cards=3" in found


def test_a_listed_order_applies_to_the_cards_of_its_length():
    assert names(cards=[3, 4], ordering=[[3, 1, 4, 2]]) == [
        "bidding/objective=win/ties=discard/ordering=listed/cards=4"
    ]


@pytest.mark.parametrize(
    "section",
    [
        {"ordering": [[3, 1, 2]]},
        {"ordering": [3, 1, 2], "cards": "3"},
        {"ordering": ["3", "1", "2"], "lead": [0, 0]},
        {"ordering": ["3,1,2", [3, 1, 2]], "prizes": [2, 1, 3]},
        {"ordering": "face-up", "prizes": "3, 1, 2", "ranges": "on"},
    ],
)
def test_configs_that_mean_the_same_give_the_same_partition(section):
    assert plan(section) == plan({"cards": 3, "ordering": [[3, 1, 2]]})


def test_a_partitions_settings_plan_it_again():
    section = {"prizes": [5, -1, 5], "ordering": ["all", "descending", [5, 5, -1]], "depth": 9}
    partitions = plan(
        {**section, "lead": {"from": -2, "to": 4, "step": 3}, "ties": "carry", "tolerance": "1/300"}
    )
    assert len(partitions) == 3
    for partition in partitions:
        assert plan(json.loads(json.dumps(partition.settings))) == [partition]


def test_ranges_are_on_except_for_all_orders():
    section = {"cards": 3, "ordering": ["shuffled", "all"]}
    assert [partition.ranges for partition in plan(section)] == [True, False]
    assert [partition.ranges for partition in plan({**section, "ranges": True})] == [True, True]
    assert [partition.ranges for partition in plan({**section, "ranges": False})] == [False, False]


@pytest.mark.parametrize(
    ("prizes", "orders"), [([1, 2, 3, 4, 5, 6, 7, 8], 40320), ([1, 1, 1, 2, 2, 2, 3, 3, 4], 5040)]
)
def test_the_parts_hold_each_distinct_order_once(prizes, orders):
    [partition] = plan({"prizes": prizes, "ordering": "all"})
    decks = [deck for part in range(partition.parts) for deck in partition.problem(part).decks]
    assert partition.parts > 1
    assert len(set(decks)) == len(decks) == orders
    assert {tuple(sorted(deck)) for deck in decks} == {tuple(prizes)}


@pytest.mark.parametrize(
    "section",
    [
        {"cards": 20},
        {"cards": 13, "ordering": "all"},
        {"cards": 52, "ordering": ["all", "shuffled"], "ties": "carry", "depth": 99},
    ],
)
def test_a_hopeless_sweep_is_estimated_without_being_built(section):
    for partition in plan(section):
        assert 30 * 3600 < partition.estimate().core_seconds < math.inf


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({}, "cards is missing"),
        ({"card": 4}, "did you mean 'cards'"),
        ({"cards": []}, "empty"),
        ({"cards": 0}, "too small"),
        ({"cards": {"from": 1, "to": 10**9}}, "too large"),
        ({"cards": 4, "prizes": [1, 2, 3]}, "set the cards to 3"),
        ({"prizes": [[1, 2], [3, 4]]}, "not a number"),
        ({"prizes": [1.5, 2]}, "not a whole number"),
        ({"cards": 4, "ordering": "shufled"}, "did you mean 'shuffled'"),
        ({"cards": 4, "ordering": "face-up"}, "add prizes"),
        ({"cards": 4, "ordering": [[1, 2, 2, 4]]}, "not a permutation"),
        ({"prizes": [5, 6], "ordering": [[1, 2]]}, "not a permutation"),
        ({"cards": 4, "ordering": [[2, 1]]}, "fits no game"),
        ({"cards": 4, "ordering": ["all", 3]}, "not a list"),
        ({"cards": 4, "ordering": {"from": 1}}, "not a list"),
        ({"cards": 4, "lead": 0.5}, "not a whole number"),
        ({"cards": 4, "lead": {"from": 0, "to": 10**9}}, "too many"),
        ({"cards": 4, "tolerance": 1e-3, "ranges": True}, "leave out ranges"),
        ({"cards": 4, "tolerance": 1e-15}, "below the least error bound"),
        ({"cards": 4, "depth": -1}, "too small"),
        ({"cards": 4, "ranges": "maybe"}, "true, false"),
    ],
)
def test_a_bad_section_is_refused_with_its_cause(section, cause):
    with pytest.raises(InputError, match=f"^bidding.*{cause}"):
        plan(section)
