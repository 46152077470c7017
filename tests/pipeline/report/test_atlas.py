"""`gamesweep report`, and the files that it writes."""

import contextlib
import itertools
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import s3fs
from PIL import Image

import gamesweep
from gamesweep.pipeline import report
from gamesweep.pipeline.report import bidding
from gamesweep.pipeline.report.atlas import inline
from gamesweep.pipeline.report.page import CHAPTERS, config_text
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.truel.headlines import headlines
from gamesweep.solvers import truel
from gamesweep.solvers.errors import InputError
from tests.pipeline.report.runs import CONFIGS
from tests.support.runs import write_config
from tests.support.servers import start_s3

pytestmark = pytest.mark.slow

GAMESWEEP = Path(sys.executable).with_name("gamesweep")


def command(*arguments):
    return subprocess.run([GAMESWEEP, *map(str, arguments)], capture_output=True, text=True)


def test_the_command_writes_the_page_and_each_figure_twice_beside_the_tables(sweep):
    folder = Path(sweep(CONFIGS["one game"]).out, "report")
    done = command("report", folder.parent)
    assert (done.returncode, done.stdout) == (0, f"{folder}/index.html\n")
    assert "Warning" not in done.stderr
    names = ["index.html", "opening.png", "opening.svg", "payoffs.png", "payoffs.svg"]
    assert sorted(file.name for file in folder.iterdir()) == names
    with Image.open(folder / "payoffs.png") as image:
        assert image.width > 1500
    assert ElementTree.parse(folder / "payoffs.svg").getroot().tag.endswith("svg")


def test_the_headlines_count_the_points_with_several_equilibria(sweep, run_of):
    accuracies = [0.2, 0.7, 0.9]
    config = {"accuracy": accuracies, "firing": "simultaneous", "all_equilibria": True}
    points = itertools.product(accuracies, repeat=3)
    several = sum(len(truel.solve(x, firing="simultaneous").equilibria) > 1 for x in points)
    *_, counted, caveat = headlines(Source(sweep({"truel": config})))
    assert f"several equilibria at {several / 27:.1%} of the 27 points" in counted
    assert "all_equilibria" not in caveat
    assert "all_equilibria = true" in headlines(Source(run_of("nobody can hit")))[-1]


def test_a_game_solved_to_a_tolerance_is_called_neither_optimal_nor_unique(sweep):
    source = Source(sweep({"bidding": {"cards": 7, "tolerance": 0.05}}))
    assert "a nearly optimal opening" in bidding.CHAPTER.headlines(source)[0]
    (family,) = bidding.explorer.openings(source)["families"]
    assert not any("least" in matrix for matrix in family["matrices"])


def said_and_drawn(source):
    found = {}
    for chapter in (chapter for chapter in CHAPTERS if chapter.table in source.tables):
        found[chapter.title] = chapter.headlines(source)
        for name, make_chart in chapter.figures.items():
            with contextlib.suppress(NothingToDraw):
                found[name] = source.records(make_chart(source).sql)
    return found


@pytest.mark.parametrize("game", ["truel", "shootout"])
def test_a_label_named_like_a_word_in_the_reports_sql_changes_nothing(sweep, game):
    grid = itertools.product([0.2, 0.5, 0.9], repeat=3)
    points = [dict(zip(("x1", "x2", "x3"), x, strict=True)) for x in grid]
    clean = Source(sweep({game: {"points": points}}))
    expected = said_and_drawn(clean)
    taken = {name for table in clean.tables for name in clean.results.dataset(table).schema.names}
    words = set(re.findall(r" AS (\w+)", " ".join(clean._answers))) - taken
    assert len(words) > 5
    labelled = [point | dict.fromkeys(words, "7") for point in points]
    assert said_and_drawn(Source(sweep({game: {"points": labelled}}))) == expected


def test_several_runs_opened_as_one_are_refused(run_of, tmp_path):
    both = gamesweep.open_results([run_of("one game").out, run_of("one card").out])
    for draw in (inline, lambda results: report.write(results, tmp_path)):
        with pytest.raises(InputError, match="shows one run"):
            draw(both)


def test_a_partial_run_is_drawn_with_a_warning_on_the_screen_and_on_the_page(sweep):
    out = Path(sweep({"bidding": {"cards": [2, 3]}}).out)
    assert "partial" not in Path(report.write(gamesweep.open_results(out))).read_text()[:20_000]
    next(out.glob("bidding_payoffs/**/cards=3/*.parquet")).unlink()
    done = command("report", out)
    assert done.returncode == 0
    assert "partial" in done.stderr
    assert "This run is partial" in (out / "report/index.html").read_text()
    assert not (out / "report/mean-bids.png").exists()


@pytest.mark.servers
def test_the_report_of_a_run_in_a_bucket_goes_beside_it(tmp_path, processes, monkeypatch):
    for name, value in start_s3(processes).items():
        monkeypatch.setenv(name, value)
    out = "s3://sweeps/drawn"
    config = {"truel": {"accuracy": [0.5, 1], "air": "forbidden"}}
    processes.gamesweep("run", write_config(tmp_path / "c.toml", config), "--out", out).ends_with(0)
    assert command("report", out).stdout == f"{out}/report/index.html\n"
    bucket = s3fs.S3FileSystem(skip_instance_cache=True)
    assert bucket.cat(f"{out}/report/winner-map.png").startswith(b"\x89PNG")
    assert f"gamesweep query {out}".encode() in bucket.cat(f"{out}/report/index.html")


def test_a_run_with_nothing_finished_is_refused(sweep, cli):
    out = Path(sweep(CONFIGS["one game"]).out)
    next(out.glob("bidding_games/**/*.parquet")).unlink()
    with pytest.warns(gamesweep.PartialRunWarning):
        done = cli("report", out)
    assert done.code == 2
    assert "no finished rows" in done.err
    assert not (out / "report").exists()


@pytest.mark.parametrize("name", [".", "missing"])
def test_a_folder_that_is_no_run_gets_a_clear_message(cli, tmp_path, name):
    done = cli("report", tmp_path / name)
    assert done.code == 2
    assert "holds no run" in done.err
    assert list(tmp_path.iterdir()) == []


def test_the_report_keeps_out_of_the_tables_folders(run_of):
    results = run_of("one game")
    with pytest.raises(InputError, match="among the run's own files"):
        report.write(results, Path(results.out, "bidding_games", "report"))


def test_the_same_tables_give_the_same_files_whatever_else_lies_in_the_folders(sweep, tmp_path):
    out = Path(sweep(CONFIGS["one card"]).out)
    (tmp_path / "air-map.png").write_text("mine")

    def written():
        report.write(gamesweep.open_results(out), tmp_path)
        return {file.name: file.read_bytes() for file in tmp_path.iterdir()}

    before = written()
    for folder in [out, *filter(Path.is_dir, list(out.rglob("*")))]:
        for name in (".DS_Store", "._part-00000.parquet", "Thumbs.db"):
            (folder / name).write_bytes(b"\0\xff")
    assert written() == before
    assert before["air-map.png"] == b"mine"


@pytest.mark.parametrize("name", ["everything", "one point", "sobol", "one game"])
def test_the_config_on_the_page_is_the_runs_own_in_toml(run_of, name):
    assert tomllib.loads(config_text(run_of(name).record.config)) == CONFIGS[name]


def test_a_config_with_nulls_and_odd_keys_is_still_toml():
    given = {"truel": {"x1": None, "points": [{"my label": 'a"\x7f\n', "é.b": [None, 10**30]}]}}
    read = {"truel": {"points": [{"my label": 'a"\x7f\n', "é.b": ["None", 10**30]}]}}
    assert tomllib.loads(config_text(given)) == read


def test_a_users_own_page_is_not_written_over(run_of, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="is not a report"):
        report.write(run_of("one game"), tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("index.html", "mine")
    ]


def test_a_figure_reads_its_options_as_a_config_does(run_of):
    results = run_of("one game")
    [game] = results.sql("select cards, objective from bidding_games").to_pylist()
    typed = report.payoffs(
        results, cards=str(game["cards"]), objective=game["objective"].title(), prize="3"
    )
    clean = report.payoffs(results, prize=3)
    assert [text.get_text() for text in typed.texts] == [text.get_text() for text in clean.texts]
    with pytest.raises(InputError, match="did you mean 'points'"):
        report.opening(results, objective="pionts")
    with pytest.raises(InputError, match="open_results"):
        report.opening(results.out)


def test_a_function_that_returned_no_row_has_no_page(sweep):
    with pytest.raises(InputError, match="no finished rows"):
        inline(sweep({"function": {"call": lambda a: [], "axes": {"a": [1, 2]}}}))
