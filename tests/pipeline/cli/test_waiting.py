"""A refusal for size prints the command that keeps the game, and that command does."""

import re
import shlex

import pytest

import gamesweep
from gamesweep.solvers import limits


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", ["play --cards 13", "advise"])
def test_the_real_game_is_refused_with_its_preset_and_its_time(cli, command):
    outcome = cli(*command.split())
    assert outcome.code == 2
    assert re.search(r"roughly .* on \d+ cores? and .* GB", outcome.err)
    assert "\n  gamesweep run goofspiel-13-win-kept\n" in outcome.err


@pytest.mark.parametrize(
    "flags",
    [
        "--cards 6",
        "--cards 6 --objective points --ordering descending --lead -3 --ties carry",
        "--prizes 2,2,-1,K,1000000,4 --ordering face-up --objective points",
    ],
)
def test_the_printed_command_keeps_the_game_that_was_refused(cli, monkeypatch, tmp_path, flags):
    (tmp_path / "outputs/goofspiel-6-win-kept").mkdir(parents=True)
    (tmp_path / "outputs/goofspiel-6-win-kept/notes.txt").touch()
    truth = float(re.search(r"to me: (\S+),", cli("bidding", *flags.split()).out)[1])
    monkeypatch.setattr(limits, "_MOST_SECONDS", 0)
    command, out = re.search(
        r"  gamesweep (.*)\n.*--solved (.*)", cli("bidding", *flags.split()).err
    ).groups()
    assert cli(*shlex.split(command)).code == 0
    found = float(re.search(r"to me: (\S+),", cli("bidding", "--solved", out).out)[1])
    assert found == pytest.approx(
        truth, abs=gamesweep.open_results(out).policy().error_bound + 1e-6
    )
    assert f"is kept already: add --solved {out}" in cli("bidding", *flags.split()).err


def test_a_later_position_points_to_the_game_that_it_comes_from(cli, monkeypatch):
    monkeypatch.setattr(limits, "_MOST_SECONDS", 0)
    position = "bidding --mine 1,2,3,4,5,Q --theirs 1,2,3,4,5,6 --prizes 1,2,3,4,5"
    assert "run goofspiel-13-win-kept\n" in cli(*position.split(), "--upcard", "J").err
    assert "gamesweep run" not in cli(*position.split(), "--upcard", "5").err
