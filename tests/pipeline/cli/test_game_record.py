"""Records whose first lines are easy to mistake: no round is skipped, and no column swapped."""

import pytest

from gamesweep.pipeline.cli.bidding.game_record import read_record
from gamesweep.solvers.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def read(text):
    return read_record(text, cards=2)


@pytest.mark.parametrize(
    "first", ["5D 5S AH", "five 5 ace", "five five ace", "cinq 5 as", "5♦ K♠ A♥", "5 l z 1"]
)
def test_a_first_round_in_another_notation_is_no_title(first):
    assert read(f"{first}\n4 4 2") == {1: first.lower().split(), 2: ["4", "4", "2"]}


def test_a_round_that_cannot_be_read_is_refused_by_its_line(cli, tmp_path):
    (tmp_path / "game.txt").write_text("5D 5S AH\n4 4 2")
    outcome = cli("advise", "--cards", "5", "--record", tmp_path / "game.txt")
    assert (outcome.code, outcome.out) == (2, "")
    assert "line 1 of the record" in outcome.err
    assert "If it is a title, start it with #" in outcome.err


@pytest.mark.parametrize("title", ["A great game", "Game 1", "Game 1 today", "My game against Bob"])
def test_a_skipped_title_is_reported(title):
    with pytest.warns(UserWarning, match=f"Skipped line 1 .* as a title: {title}"):
        assert list(read(f"{title}\n4 4 2\n5 1 1")) == [2, 3]


def test_a_title_that_cannot_be_a_round_is_skipped_before_an_unfinished_game_too():
    with pytest.warns(UserWarning, match="as a title"):
        assert read("My game against Bob\n4 4 2") == {2: ["4", "4", "2"]}


@pytest.mark.parametrize(
    "header",
    ["prize me rival", "# prize, my bid, Bob's bid", "# me vs rival", "upcard|my_card|their_card"],
)
def test_a_header_in_the_right_order_and_a_comment_pass_in_silence(header):
    assert read(f"{header}\n4 4 2") == {2: ["4", "4", "2"]}


@pytest.mark.parametrize(
    "header",
    [
        "# me rival prize",
        "# Ann Bob prize",
        "card_prize,bid_rival,bid_me",
        "# columns: prize, rival, me",
        "# round me rival prize",
        "The order is prize rival me",
        "5 1 2  # me rival prize",
    ],
)
def test_a_header_in_another_order_is_refused_even_in_a_comment(header):
    with pytest.raises(InputError, match=r"line 1 .* another order"):
        read(f"{header}\n4 4 2")


def test_a_comment_below_the_first_round_is_no_header():
    assert list(read("5 1 2\n4 4 1  # my best prize")) == [1, 2]


@pytest.mark.parametrize("header", ["Round,prize,me,rival\n", "turn prize me rival\n"])
def test_numbered_rounds_must_be_in_order(header):
    assert read(header + "R01,5,1,2\n2.,4,4,1") == {2: ["5", "1", "2"], 3: ["4", "4", "1"]}
    for rows, cause in ("2,5,1,2\n1,4,4,1", "2 .* round 1"), ("1,5,1,2\n3,4,4,1", "3 .* round 2"):
        with pytest.raises(InputError, match=f"line {cause}"):
            read(header + rows)
