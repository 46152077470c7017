import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gamesweep import InputError
from gamesweep.pipeline.cli.main import app
from tests.solvers.truel.reference import TRUELS, rules_of

CLASSIC = "1/3", "2/3", "1"


def truel(*arguments):
    return CliRunner().invoke(app, ["truel", *arguments], catch_exceptions=False).stdout


def lines(*arguments):
    return [" ".join(line.split()) for line in truel(*arguments).splitlines()]


@pytest.mark.parametrize("case", TRUELS.values(), ids=TRUELS)
def test_json_gives_the_known_truels_as_exact_strings(case):
    rules = [f"--{rule}={value}" for rule, value in rules_of(case).items()]
    answer = json.loads(truel(*case["x"], *rules, "--json"))
    known = {key: value for key, value in case.items() if key not in ("x", "firing", "air")}
    assert {key: answer[key] for key in known} == json.loads(json.dumps(known))


def test_the_tables_show_fractions_decimals_and_every_option():
    shown = lines(*CLASSIC)
    assert "1 1/3 weakest the air 0.396825 (25/63)" in shown
    first = shown.index("1 the air * 0.396825 (25/63)")
    assert shown[first + 1 : first + 3] == ["seat 2 0.264550 (50/189)", "seat 3 0.312169 (59/189)"]


def test_given_targets_are_evaluated_and_judged():
    answer = json.loads(truel(*CLASSIC, "--targets", "3,3,2", "--json"))
    assert (answer["wins"][0], answer["is_equilibrium"]) == ("59/189", False)
    assert "No equilibrium: seat 1 does better to aim at the air." in lines(
        *CLASSIC, "--targets", "3,3,2"
    )
    assert "The fight never ends." in lines(*CLASSIC, "--targets", "0,0,0")


def test_a_simulation_stands_beside_the_exact_chances():
    simulation = json.loads(truel(*CLASSIC, "--simulate=2000", "--seed=3", "--json"))["simulation"]
    frequency, (low, high) = simulation["frequencies"][0], simulation["intervals"][0]
    assert low < 25 / 63 < high
    row = f"1 {frequency:.6f} {low:.6f} to {high:.6f} 0.396825 (25/63)"
    assert row in lines(*CLASSIC, "--simulate=2000", "--seed=3")


@pytest.mark.parametrize("flags", [[], ["--json"], ["--firing=simultaneous", "--json"]])
def test_the_longest_numbers_can_be_printed(flags):
    x = [f"0.{digit * 990}e-400" for digit in "137"]
    assert "seat 3" in truel(*x, *flags) or json.loads(truel(*x, *flags))["targets"]


def test_a_tiny_chance_is_not_shown_as_zero():
    assert "1 1e-12 weakest the air 1.50000e-12 (1/666666666667)" in lines("1e-12", "2/3", "2/3")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["1/3", "2/3"], "three accuracies, not 2"),
        (["30", "60", "100"], "30%"),
        (["0,3", "0,6", "1"], "decimal comma"),
        ([*CLASSIC, "--air=no"], "allowed, forbidden"),
        ([*CLASSIC, "--targets=0,3"], "three targets"),
        ([*CLASSIC, "--targets=0,2,2"], "seat 2 cannot fire at 2"),
        ([*CLASSIC, "--seed=1"], "add --simulate"),
        ([*CLASSIC, "--simulate=1e30"], "too large"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        truel(*arguments)


def test_the_command_imports_nothing_heavy():
    command = Path(sys.executable).with_name("gamesweep")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", command, "truel", *CLASSIC, "--simulate=10"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "gamesweep.solvers.truel" in imported
    assert not imported & {"dask", "numba", "numpy", "scipy", "pyarrow"}
