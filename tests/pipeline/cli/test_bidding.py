import json
import subprocess
import sys
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from gamesweep.pipeline.cli.main import app
from tests.solvers.bidding import published

WOODS = "--mine 1,2,3 --theirs 1,2,4 --prizes 1,2,4 --lead 3"


def shown(arguments):
    return CliRunner().invoke(app, f"bidding {arguments}", catch_exceptions=False).stdout


def answer(arguments):
    return json.loads(shown(f"{arguments} --json"))


def by_prize(arguments, *keys):
    return {
        each["prize"]: {key: each[key] for key in keys} for each in answer(arguments)["upcards"]
    }


def test_woods_analysis_of_four_cards_comes_out_exactly():
    assert by_prize("--cards 4", "payoffs", "strategy") == published.WOODS_4_CARDS


def test_woods_second_card_comes_out_exactly():
    assert by_prize(WOODS, "value", "payoffs") == published.WOODS_SECOND_CARD
    found = answer(WOODS)
    assert (found["value"], found["bids"], found["rival_bids"]) == ("4/9", [1, 2, 3], [1, 2, 4])
    saddle = found["upcards"][1]
    assert (saddle["strategy"], saddle["rival_strategy"]) == (["0", "0", "1"], ["1", "0", "0"])
    assert saddle["probability_min"] == pytest.approx([0, 0, 0.5])
    assert saddle["probability_max"] == pytest.approx([0, 0.5, 1])


def test_woods_two_questions_about_five_cards():
    upcards = by_prize("--cards 5", "payoffs")
    assert upcards[5]["payoffs"][4][0] == published.WOODS_PRIZE_5_BID_5_AGAINST_1
    one = float(Fraction(upcards[1]["payoffs"][1][0]))
    assert round(one, 7) == published.WOODS_PRIZE_1_BID_2_AGAINST_1


def test_the_worked_example_of_rhoads_and_bartholdi():
    found = answer("--mine 2,4 --theirs 1,3 --prizes 12,13 --upcard 13 --objective points")
    [upcard] = found["upcards"]
    assert found["value"] == upcard["value"] == "313/25"
    assert upcard["strategy"] == ["12/25", "13/25"]


def test_the_five_card_table_of_rhoads_and_bartholdi():
    upcards = answer("--cards 5 --objective points")["upcards"]
    mixes = [[round(float(Fraction(p)), 4) for p in each["strategy"]] for each in upcards]
    assert mixes == published.POINTS_5_CARDS


def test_seven_cards_are_compiled_and_agree_with_gopssolver():
    [upcard] = answer("--cards 7 --upcard 7")["upcards"]
    assert [float(f"{p:.6g}") for p in upcard["strategy"]] == published.WIN_7_CARDS_PRIZE_7


@pytest.mark.parametrize(("ties", "value"), [("discard", "7/5"), ("carry", "25/14")])
def test_carrying_ties_changes_the_value(ties, value):
    position = "--mine 2,3 --theirs 1,3 --prizes 2,3 --objective points"
    assert answer(f"{position} --ties {ties}")["value"] == value
    compiled = answer(f"{position} --ties {ties} --compiled")
    assert abs(Fraction(compiled["value"]) - Fraction(value)) <= compiled["error_bound"]


def test_face_up_plays_the_prizes_as_given_and_they_may_be_negative():
    found = answer("--prizes -2,5 --ordering face-up --lead -1 --objective points --no-ranges")
    [upcard] = found["upcards"]
    assert (upcard["prize"], upcard["payoffs"]) == (-2, [["-1", "6"], ["-8", "-1"]])
    assert "probability_min" not in upcard


def test_the_tables_show_fractions_decimals_and_other_optima():
    lines = [" ".join(line.split()) for line in shown(WOODS).splitlines()]
    assert "Value to me: 0.444444 (4/9)" in lines
    assert "bidding 3 -1/3 1 1" in lines
    assert "2 0 0.500000 (1/2) 0.0000 to 0.5000" in lines


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bidding --mine 1,2 --theirs 1,2,3 --prizes 1,2,3", "same number"),
        ("bidding --cards 4 --ordering 1,2,2,4", "not a permutation"),
        ("bidding --cards 20", "with --force"),
        ("bidding --cards 8 --exact", "floats (--compiled)"),
        ("bidding --prizes 1,000,2,000", "ambiguous"),
        ("play --cards 20", "hours"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(arguments, cause):
    command = [sys.executable, "-c", "from gamesweep.pipeline.cli.main import main; main()"]
    done = subprocess.run([*command, *arguments.split()], capture_output=True, text=True)
    [message] = done.stderr.partition("This solves the game")[0].splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in message


def test_a_tolerance_leaves_out_the_ranges():
    found = answer("--cards 7 --upcard 7 --tolerance 1e-3")
    assert 1e-9 < found["error_bound"] <= 1e-3
    assert "probability_min" not in found["upcards"][0]


def test_it_says_when_the_rival_has_other_optima():
    assert "rival has other optimal mixes" in shown("--ordering 3,5,2,1,4")
    assert "rival has other optimal mixes" not in shown("--cards 4 --upcard 2")


@pytest.mark.parametrize(
    ("words", "numbers"),
    [
        (
            "--mine a,J,k --theirs A,q,K --prizes j,2 --upcard Q --ties Split",
            "--mine 1,11,13 --theirs 1,12,13 --prizes 2,11,12 --upcard 12",
        ),
        ("--prizes Q,A,K --ordering K,a,q", "--prizes 1,12,13 --ordering 13,1,12"),
        ("--cards 3 --prizes 1,2 --upcard 5 --ordering face-up", "--ordering 5,1,2 --prizes 1,2,5"),
        ("--mine K --theirs Q --upcard 7", "--mine 13 --theirs 12 --prizes 7"),
    ],
)
def test_players_words_and_an_upcard_given_once_mean_the_same_game(cli, words, numbers):
    outcome = cli("bidding", *words.split())
    assert outcome.code == 0
    assert outcome == cli("bidding", *numbers.split())


@pytest.mark.parametrize("upcard", ["K", "x", "1.5", ""])
def test_a_wrong_upcard_is_offered_just_the_prizes_left(cli, upcard):
    outcome = cli("bidding", "--cards", 2, "--prizes", "2,Q", "--upcard", upcard)
    assert outcome.err.endswith("cannot be turned up next: choose from 2,12\n")


def test_the_upcard_of_an_opening_need_not_be_among_the_prizes(cli):
    short, whole = (cli("bidding", "--prizes", each, "--upcard", "K") for each in ("2,Q", "2,Q,K"))
    assert short == whole
    assert "choose from 2,12" in cli("bidding", "--prizes", "2,Q", "--upcard", "x").err
