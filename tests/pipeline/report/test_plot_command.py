"""`gamesweep plot`: the files that it writes, and what it says to a typo."""

import shlex
from pathlib import Path

import pytest

from gamesweep.pipeline.cli.main import exit_code
from gamesweep.solvers.errors import InputError

MAP = "--x x2 --y x3 --color win1"


@pytest.fixture(scope="module")
def out(sweep):
    config = {"truel": {"accuracy": [0.2, 0.5, 0.8]}, "bidding": {"cards": 2}}
    return sweep(config).out


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_files_name_gives_its_format(out, tmp_path, capsys, kind, start):
    file = tmp_path / f"map.{kind}"
    options = f"{MAP} --aggregate mean --clim -1 1 --contour 1/3 --no-caption"
    assert exit_code(["plot", out, *options.split(), "--to", str(file)]) == 0
    assert file.read_bytes().startswith(start)
    assert "the mean of 3 rows, which differ in x1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            MAP,
            "differ in x1. Narrow them with --where, split them with --panels, or give --aggregate",
        ),
        ("--x x2", "Give x and y"),
        ("--x x2 --y wn1", "did you mean 'win1'"),
        ("--x x2 --y 'win1 +'", "not one SQL expression"),
        ("--x x2 --y 'win1) FROM truel; SELECT (1'", "not one SQL expression"),
        ("--x x2 --y 'avg(win1)'", "--aggregate mean"),
        ("--x x2 --y lineup", "lineup is text"),
        ("--x lineup --y win1 --log x", "lineup is not a number"),
        ("--x bid --y prize", "bidding_openings and bidding_payoffs have these columns"),
        ("--x bid --y prize --table bidding_opening", "did you mean 'bidding_openings'"),
        (f"{MAP} --where 'firing = fixed'", "single quotes"),
        (f"{MAP} --where 'x1 = 0.3'", "x1 has 0.2, 0.5 and 0.8"),
        (f"{MAP} --where x1", "not a condition"),
        (f"{MAP} --where \"x1 = 'one'\"", "Could not convert"),
        (f"{MAP} --xlim 1 0", "the lower one first"),
        (f"{MAP} --xlim 2 3", "No row is left"),
        (f"{MAP} --xlim 0 1 --log x", "above 0"),
        (f"{MAP} --log z", "choose from x, y, color"),
        (f"{MAP} --bins 1e9", "too large"),
        (f"{MAP} --cmap virdis", "viridis"),
        (f"{MAP} --by x1", "use panels"),
        (f"{MAP} --to map.jpg", ".png, .svg or .pdf"),
        (f"{MAP} --to nowhere/map.png", "a folder that exists"),
    ],
)
def test_a_mistake_gets_a_short_message_and_no_file(
    out, tmp_path, monkeypatch, capsys, options, message
):
    monkeypatch.chdir(tmp_path)
    assert exit_code(["plot", out, "--to", "map.png", *shlex.split(options)]) == 2
    said = capsys.readouterr().err
    assert message in said
    assert len(said) < 450
    assert not list(tmp_path.iterdir())


def test_a_figure_is_kept_out_of_the_runs_tables(out):
    file = Path(out, "truel", "map.png")
    assert exit_code(["plot", out, *MAP.split(), "--panels", "x1", "--to", str(file)]) == 2
    assert not file.exists()


def test_a_misspelt_keyword_is_named(run_of):
    with pytest.raises(InputError, match="did you mean 'color'"):
        run_of("one point").plot(x="x1", y="x2", colour="win1")
