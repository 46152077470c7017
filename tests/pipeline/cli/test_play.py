import re
from collections import Counter

import pytest
from typer.testing import CliRunner

from gamesweep.pipeline.cli.main import app
from gamesweep.solvers.bidding import solve


def play(arguments, *answers):
    typed = "".join(f"{answer}\n" for answer in answers)
    done = CliRunner().invoke(app, f"play {arguments}", input=typed, catch_exceptions=False)
    assert done.exit_code == 0
    return re.sub(" +", " ", done.stdout)


def test_a_blunder_is_charged_to_the_bid_that_made_it():
    """Keeping the 2 for the prize of 1 turns a draw into a loss of 5 - 1."""
    shown = play("--prizes 5,1 --ordering face-up --objective points", 1, 2)
    assert "You lose by 4." in shown
    assert " 1 5 1 2 4.0000 2" in shown
    assert " 2 1 2 1 0.0000 2" in shown
    assert "Your bids cost 4.0000" in shown


def test_a_hint_shows_the_optimal_mix_and_spends_no_turn():
    shown = play("--ordering 2,1", "hint", 2, 1)
    assert " 1 0 -1\n 2 1 0\n" in shown
    assert "A draw." in shown


def test_a_card_that_is_not_in_hand_is_asked_for_again():
    shown = play("--cards 3 --seed 0", 1, 1, 9, "", "[bold]x", 2, 3)
    assert shown.count("Type one of 2, 3,") == 4
    assert "Round 3" in shown


@pytest.mark.parametrize("last", [("quit",), ()])
def test_leaving_early_still_reviews_the_bids_made(last):
    shown = play("--cards 3", 3, *last)
    assert "You left before the end." in shown
    assert "Your bids cost" in shown


def test_a_seed_repeats_the_game():
    games = [play(f"--cards 4 --seed {seed}", 1, 2, 3, 4) for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]


def test_the_computer_draws_its_bids_from_its_own_optimal_mix():
    [opening] = solve(ordering=[2, 1, 3], lead=1).upcards
    assert opening.rival_strategy != opening.strategy
    games = (play(f"--ordering 2,1,3 --lead 1 --seed {seed}", 1) for seed in range(60))
    bids = Counter(int(re.search(r"the computer (\d)", game)[1]) for game in games)
    assert [bids[bid] / 60 for bid in (1, 2, 3)] == pytest.approx(opening.rival_strategy, abs=0.15)


def test_q_is_a_queen_where_there_is_one_and_else_quits():
    assert "You bid" not in play("--cards 3", "q", 1)
    shown = play(
        "--cards 12 --ordering descending --objective points --tolerance 0.1", "q", "Q", "a"
    )
    assert re.findall(r"You bid (\d+)", shown) == ["12", "1"]
    assert "Type one of 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, or" in shown
