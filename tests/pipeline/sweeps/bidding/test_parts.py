import pytest

from gamesweep.pipeline.sweeps.bidding import plan
from gamesweep.solvers.bidding.estimates import reach

RELEASED = [
    # deck, objective, depth, head starts, and the parts that the first release gave
    (7, "win", 0, 1, 1),
    (8, "win", 0, 1, 8),
    (8, "points", 0, 1, 1),
    (9, "points", 0, 1, 9),
    (10, "points", 0, 1, 720),
    (7, "win", 0, 13, 1),
    (7, "win", 0, 14, 7),
    (6, "win", 1, 4, 1),
    (6, "win", 1, 5, 6),
    (6, "points", 2, 2, 6),
    (6, "points", 2, 3, 30),
    (6, "win", 5, 2, 120),
    (7, "points", 3, 1, 840),
    ([0, 1, 1, 2, 2, 2], "win", 3, 1, 8),
    ([0, 10, 10, 20, 20, 99], "win", 3, 1, 14),
]


@pytest.mark.parametrize(("deck", "objective", "depth", "leads", "parts"), RELEASED)
def test_all_orders_keep_their_parts_however_the_estimates_change(
    monkeypatch, deck, objective, depth, leads, parts
):
    monkeypatch.setattr(reach, "_count_scores", lambda *_: 1e6)
    section = {"ordering": "all", "objective": objective, "depth": depth, "lead": [*range(leads)]}
    [partition] = plan({"cards" if isinstance(deck, int) else "prizes": deck, **section})
    assert partition.parts == parts
