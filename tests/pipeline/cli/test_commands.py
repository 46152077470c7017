import csv
import html
import io
import json
import os
import re
import subprocess
import sys

import openpyxl
import pyarrow.parquet as pq
import pytest
from markdown_it import MarkdownIt

import gamesweep
from gamesweep import InputError
from gamesweep.pipeline.cli.main import COMMANDS

LATE_FAULT = "select if(n < 150000, n, error('late')) from range(200000) t(n)"
SQL = """select x1, air, air_gain, 1.50 as decimal from truel
    where x1 = 0.3 and x2 = 0.5 and x3 = 1 order by air"""


def test_a_run_shows_progress_on_stderr_and_its_summary_on_stdout(
    tmp_path, cli, toy_config, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    outcome = cli("run", toy_config())
    assert outcome.code == 0
    assert "Dashboard: http://127.0.0.1:" in outcome.err
    assert "100.0% done" in outcome.err
    assert "\x1b" not in outcome.err
    assert "gamesweep query outputs/toy" in outcome.out
    assert ": complete" in cli("status", "outputs/toy").out


def test_every_format_gives_the_same_answer(tmp_path, cli, all_games):
    rows = json.loads(cli("query", all_games, SQL, "--format", "json").out)
    assert [(row["x1"], row["air"], row["decimal"]) for row in rows] == [
        (0.3, "allowed", 1.5),
        (0.3, "forbidden", 1.5),
    ]
    gains = [row["air_gain"] for row in rows]
    assert gains[1] is None
    as_csv = csv.DictReader(io.StringIO(cli("query", all_games, SQL, "--format", "CSV").out))
    assert [row["air_gain"] for row in as_csv] == [repr(gains[0]), ""]
    assert f"{gains[0]:.12g}" in cli("query", all_games, SQL).out
    for name in ("answer.parquet", "answer.json"):
        assert cli("query", all_games, SQL, "--to", tmp_path / name) == (0, "", "")
    assert pq.read_table(tmp_path / "answer.parquet")["air_gain"].to_pylist() == gains
    assert json.loads((tmp_path / "answer.json").read_text()) == rows


def test_json_is_valid_whatever_the_answer(cli, all_games):
    sql = "select 'nan'::double a, [1.5] b, date '2012-01-01' c, 1 a, sum(2) d"
    (row,) = json.loads(cli("query", all_games, sql, "--format", "json").out)
    assert list(row.values()) == [None, [1.5], "2012-01-01", 1, 2]
    assert cli("query", all_games, "from truel limit 0", "--format", "json").out == "[]\n"


def test_a_long_table_says_that_it_is_cut(cli, all_games):
    outcome = cli("query", all_games, "select x1 from truel")
    assert len(outcome.out.splitlines()) == 1002
    assert "first 1,000 rows" in outcome.err


def test_without_sql_the_tables_and_columns_are_listed(cli, all_games):
    assert "truel (2,662 rows)" in cli("query", all_games).out
    columns = json.loads(cli("query", all_games, "--format", "json").out)
    assert {"cards", "air_gain"} < {column["column"] for column in columns}


@pytest.mark.parametrize(
    "sql",
    [
        "selec 1",
        "from duel",
        "select x9 from truel",
        " ",
        "select lineup::int from truel",
        LATE_FAULT,
    ],
)
@pytest.mark.parametrize("name", ["answer.csv", "answer.parquet", "answer.xlsx"])
def test_bad_sql_is_bad_input_and_spares_the_file(tmp_path, cli, all_games, sql, name):
    (tmp_path / name).write_text("earlier")
    outcome = cli("query", all_games, sql, "--to", tmp_path / name)
    assert outcome.code == 2
    assert outcome.err.startswith("Error: The query")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "earlier")]


@pytest.mark.parametrize("to", ["truel/answer.csv", "_run/record.json", "no/folder.csv", "."])
def test_an_answer_is_not_written_where_it_cannot_go(cli, all_games, to):
    assert cli("query", all_games, "select 1", "--to", all_games / to).code == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.toml"], "missing.toml"),
        (["classic", "--set", "truel.x1=1.5"], "1.5"),
        (["classic", "--workers", "0"], "--workers"),
        (["classic", "--workers", "2", "--scheduler", "127.0.0.1:1"], "only one"),
        (["classic", "--scheduler", "missing.json"], "missing.json"),
        (["classic", "--scheduler", __file__], "not a scheduler file"),
        (["classic", "--scheduler", "tcp://me:secret@127.0.0.1:1"], "neither"),
        (["classic", "--out", ""], "not a folder name"),
        (["classic", "--out", f"{__file__}/out"], "is a file"),
        (["classic", "--out", "ftp://127.0.0.1/out"], "ftp://"),
        (["classic", "--out", "s3://key:secret@bucket/out"], "AWS_SECRET_ACCESS_KEY"),
        (["classic", "--out", "s3://bucket/out?token=secret"], "AWS_SECRET_ACCESS_KEY"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(
    tmp_path, cli, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    outcome = cli("run", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
    assert "secret" not in outcome.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", ["query", "status", "verify"])
@pytest.mark.parametrize("folder", [".", "missing"])
def test_a_folder_that_is_no_run_is_bad_input(tmp_path, cli, command, folder):
    outcome = cli(command, tmp_path / folder)
    assert outcome.code == 2
    assert "holds no run" in outcome.err


def test_presets_are_listed_and_printed(cli):
    assert {"demo", "cluster"} < {line.split()[0] for line in cli("presets").out.splitlines()}
    assert "[truel]" in cli("presets", "demo").out
    assert "demo" in cli("presets", "demmo").err


def test_help_lists_every_command_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "gamesweep.pipeline.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dask", "distributed", "numba", "numpy", "scipy", "pyarrow", "duckdb"}
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)


def test_types_that_python_lacks_are_shown_as_duckdb_spells_them(cli, all_games):
    sql = "select 'infinity'::date a, interval 1 day a, '101'::bit, 5::bignum, 0.5::double"
    (row,) = json.loads(cli("query", all_games, sql, "--format", "json").out)
    assert list(row.values()) == ["infinity", "1 day", "101", "5", 0.5]
    assert '["infinity"]' in cli("query", all_games, "select ['infinity'::date]").out


@pytest.mark.parametrize("name", ["answer.ods", "answer.csv.gz"])
def test_an_ending_that_names_no_format_needs_one(tmp_path, cli, all_games, name):
    arguments = "query", all_games, "select 1 as n", "--to", tmp_path / name
    assert cli(*arguments).code == 2
    assert list(tmp_path.iterdir()) == []
    assert cli(*arguments, "--format", "csv").code == 0
    assert (tmp_path / name).read_text() == "n\n1\n"


@pytest.mark.parametrize("inside", ["truel/more", "_run/staging/more", "truel_equilibria"])
def test_a_run_is_not_started_among_the_files_of_another(cli, all_games, inside):
    outcome = cli("run", "classic", "--out", all_games / inside)
    assert outcome.code == 2
    assert "among the run's own files" in outcome.err
    assert not (all_games / inside).exists()


def test_an_address_is_not_taken_for_a_client(tmp_path):
    with pytest.raises(InputError, match="scheduler="):
        gamesweep.run("classic", tmp_path / "out", "tcp://127.0.0.1:1")
    assert list(tmp_path.iterdir()) == []


def test_an_accuracy_that_no_seat_uses_is_pointed_out(tmp_path, cli):
    with pytest.warns(UserWarning, match="truel.accuracy has no effect"):
        cli("run", "classic", "--set", "truel.accuracy=0.5", "--out", tmp_path, "--dry-run")


@pytest.mark.parametrize("accuracy", ["-0.5", "-.5", "-1/3"])
def test_a_negative_accuracy_is_not_taken_for_an_option(cli, accuracy):
    outcome = cli("truel", "1", accuracy, "1")
    assert outcome.code == 2
    assert "is not a chance" in outcome.err


def test_an_answer_can_go_to_a_pipe_by_its_name(cli, all_games):
    reading, writing = os.pipe()
    with open(reading) as pipe, open(writing, "w"):
        to = f"/dev/fd/{writing}"
        assert cli("query", all_games, "select 7 n", "--format", "csv", "--to", to).code == 0
        assert [pipe.readline(), pipe.readline()] == ["n\n", "7\n"]


TEXTS = ["3,100", "=1+1", "007", "a|b *c* _d_ `e` <b>f</b> [g](h) &amp; \\"]
TEXTS_SQL = "select unnest(?) air_gain, -1.5e-20 x, null y".replace("?", str(TEXTS)).replace(
    "\\\\", "\\"
)


def test_text_stays_text_in_a_spreadsheet(tmp_path, cli, all_games):
    assert cli("query", all_games, TEXTS_SQL, "--to", tmp_path / "a.xlsx").code == 0
    head, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [cell.value for cell in head] == ["air_gain", "x", "y"]
    assert [(text.value, text.data_type, x.value, y.value) for text, x, y in rows] == [
        (text, "s", -1.5e-20, None) for text in TEXTS
    ]


def test_text_stays_text_in_markdown(cli, all_games):
    markdown = cli("query", all_games, TEXTS_SQL, "--format", "markdown").out
    page = MarkdownIt().enable("table").render(markdown)
    assert list(map(html.unescape, re.findall("<tr>\n<td>([^<]*)</td>", page))) == TEXTS
    assert "| air_gain | x | y |\n| --- | ---: |" in markdown


def test_a_latex_table_escapes_its_text_and_sets_its_numbers(tmp_path, cli, all_games):
    cli("query", all_games, "select '[5% & $_' a_b, -1.5e-20 x", "--to", tmp_path / "a.tex")
    assert (tmp_path / "a.tex").read_text().splitlines() == [
        r"\begin{tabular}{lr}",
        r"\hline",
        r"a\_b & x \\",
        r"\hline",
        r"{[}5\% \& \$\_ & $-1.5 \times 10^{-20}$ \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_verbose_logs_the_steps_and_the_traceback_behind_an_error(tmp_path, processes, toy_config):
    run = processes.gamesweep("run", toy_config(), "--out", tmp_path / "out", "--verbose")
    assert "INFO: Published toy/base=1, part 1" in run.ends_with(0)
    query = processes.gamesweep("query", tmp_path / "out", "selec 1", "--verbose")
    assert query.wait() == 2
    assert re.search("(?s)Traceback.*ParserException.*\nError: The query failed", query.output)
