import contextlib
import tempfile
from pathlib import Path

import pytest
import s3fs

import gamesweep
from tests.support.processes import Processes, wait_until
from tests.support.runs import ALL_GAMES, assert_same_tables, assert_toy_rows, write_config
from tests.support.servers import S3_SECRET, s3_relay, start_s3

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def s3():
    with (
        tempfile.TemporaryDirectory() as home,
        Processes(Path(home)) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in start_s3(server).items():
            patch.setenv(name, value)
        yield s3fs.S3FileSystem(use_listings_cache=False)
        s3fs.S3FileSystem.clear_instance_cache()


def test_a_sweep_of_all_games_into_a_bucket(tmp_path, s3, processes, cli, all_games):
    out, scheduler = "s3://sweeps/a=b/both games", processes.scheduler()
    worker = processes.worker(scheduler, "--nthreads", 2)
    config = write_config(tmp_path / "both.toml", ALL_GAMES)
    said = processes.gamesweep(
        "run", config, "--out", out, "--scheduler", scheduler.address
    ).ends_with(0)
    s3.get(out, str(tmp_path / "copy"), recursive=True)
    assert_same_tables(tmp_path / "copy", all_games)
    assert not list(tmp_path.glob("copy/**/*.npy"))
    records = [path.read_text() for path in tmp_path.glob("copy/_run/**/*.json")]
    assert records
    assert S3_SECRET not in "".join([said, worker.output, scheduler.output, *records])
    assert ": complete" in cli("status", out).out
    assert cli("verify", out).code == 0
    sql = "select air, sum(target1), max(win1) from truel where x1 = 0.3 group by 1 order by 1"
    assert cli("query", out, sql) == cli("query", all_games, sql)


def test_a_report_is_drawn_from_a_bucket(tmp_path, s3, cli):
    gamesweep.run({"bidding": {"cards": 3}}, "s3://sweeps/small")
    assert cli("report", "s3://sweeps/small", "--to", tmp_path / "report").code == 0
    assert list(tmp_path.glob("report/*.png"))


def test_a_killed_run_resumes_from_the_bucket(s3, processes, cli, toy_config, desk):
    out, config = "s3://sweeps/resumed", toy_config(parts=1, layers=2, saves=True)
    desk.order("hold", "1-0-top")
    first = processes.gamesweep("run", config, "--out", out)
    wait_until(lambda: "1-0-top" in desk.calls())
    assert "in use" in cli("run", config, "--out", out).err
    first.end()
    desk.lift("hold", "1-0-top")
    desk.forget()
    assert_toy_rows(gamesweep.run(config, out), 5, offset=4)
    assert desk.calls() == ["1-0-top"]
    assert not [name for name in s3.find(out) if name.endswith(".npy")]


def test_damage_in_a_bucket_is_named_and_repaired(s3, cli, toy_config):
    out, config = "s3://sweeps/damaged", toy_config(parts=4)
    cli("run", config, "--out", out)
    files = [f"{out}/toy/base=1/part-0000{part}.parquet" for part in range(3)]
    s3.rm(files[0])
    s3.pipe(files[1], s3.cat(files[1])[:50])
    s3.pipe(files[2], s3.cat(files[2])[::-1])
    said = cli("verify", out).out
    for kind, file in zip(["missing", "truncated", "altered"], files, strict=True):
        assert f"{kind}: {file.removeprefix(out + '/')}" in said
    assert_toy_rows(gamesweep.run(config, out), 20)
    assert_toy_rows(gamesweep.run(toy_config(parts=1), out, overwrite=True), 5)
    assert cli("verify", out).code == 0


def test_a_prefix_that_is_no_run_is_refused(s3, cli, toy_config):
    s3.pipe("sweeps/other/thesis.tex", b"mine")
    assert "thesis.tex" in cli("run", toy_config(), "--out", "s3://sweeps/other").err
    assert cli("status", "s3://sweeps/other").code == 2
    assert cli("run", toy_config(), "--out", "s3://sweeps/oth").code == 0


def test_a_wrong_key_ends_clearly_and_is_not_repeated(s3, processes, toy_config):
    env = {"AWS_SECRET_ACCESS_KEY": "not-the-secret"}
    run = processes.gamesweep("run", toy_config(), "--out", "s3://sweeps/denied", env=env)
    said = run.ends_with(1)
    assert "Cannot use s3://sweeps/denied" in said
    assert "not-the-secret" not in said


def test_a_bucket_that_refuses_deletes_can_grow_but_not_be_overwritten(s3, processes, toy_config):
    out = "s3://sweeps/kept"

    def run(*flags, **settings):
        return processes.gamesweep("run", toy_config(**settings), "--out", out, *flags, env=env)

    with s3_relay(refuse_deletes=True) as (env, _):
        run(parts=3).ends_with(0)
        assert "refuses to delete kept/toy" in run("--overwrite", parts=2).ends_with(1)
        run(parts=3, bases=[2], layers=1, width=1, saves=True).ends_with(0)
    assert_toy_rows(gamesweep.open_results(out), 30)


def test_a_query_fetches_only_its_columns_and_row_groups(s3, processes):
    out = "s3://sweeps/wide"
    gamesweep.run({"truel": {"sample": {"points": 2**20}}}, out)
    whole = s3.du(f"{out}/truel")
    fetched = []
    for condition in ("true", "x1 < 0.1"):
        with s3_relay() as (env, sizes):
            sql = f"select max(win1 + x1) from truel where {condition}"
            processes.gamesweep("query", out, sql, env=env).ends_with(0)
        fetched.append(sum(sizes) / whole)
    assert 0.05 < fetched[0] < 0.3
    assert fetched[1] < 0.6 * fetched[0]


def test_litter_in_a_bucket_is_ignored_and_stays(s3, cli, toy_config):
    names = [f"sweeps/synced/{folder}.DS_Store" for folder in ("", "_run/leases/", "_run/staging/")]
    s3.pipe(dict.fromkeys(names, b"not ours"))
    assert cli("run", toy_config(), "--out", "s3://sweeps/synced").code == 0
    assert all(map(s3.exists, names))


def test_a_game_is_kept_in_a_bucket_and_its_damage_named_and_repaired(s3, cli):
    out, question = "s3://sweeps/kept game", ("--upcard", 2, "--json")
    gamesweep.run({"bidding": {"cards": 4}}, out)
    policy = gamesweep.run({"bidding": {"cards": 4, "keep": True}}, out).policy()
    assert policy(policy.start, 2)[1] == pytest.approx(85 / 457)
    answer = cli("bidding", "--solved", out, *question)
    [file] = s3.glob(f"{out}/kept/**/layer3-prizes-1_3_4.npy")
    s3.pipe_file(file, s3.cat_file(file)[::-1])
    refusal = cli("bidding", "--solved", out, *question)
    assert (refusal.code, refusal.out) == (1, "")
    assert "layer3-prizes-1_3_4.npy" in refusal.err
    assert [cli(command, out).code for command in ("verify", "run", "verify")] == [1, 0, 0]
    assert cli("bidding", "--solved", out, *question) == answer


@contextlib.contextmanager
def faulty_bucket(monkeypatch, fault):
    """Send this process's requests through a relay, and try each of them only once."""
    with s3_relay(fault=fault) as (env, _), monkeypatch.context() as patch:
        for name, value in (env | {"AWS_MAX_ATTEMPTS": "1"}).items():
            patch.setenv(name, value)
        patch.setattr(s3fs.S3FileSystem, "retries", 1)
        s3fs.S3FileSystem.clear_instance_cache()
        try:
            yield
        finally:
            s3fs.S3FileSystem.clear_instance_cache()


@pytest.mark.parametrize("command", ["query", "plot", "verify"])
def test_each_failed_read_is_reported_as_one_and_changes_nothing(
    tmp_path, s3, cli, monkeypatch, command
):
    out = f"s3://sweeps/unsteady-{command}"
    points = tmp_path / "points.csv"
    points.write_text("who,x1,x2,x3\nAnn,0.1,0.5,1\nBo,0.3,0.5,1\n")
    gamesweep.run({"truel": {"points": str(points)}}, out, progress=False)
    arguments = {
        "query": ["select who, win1 from truel order by who"],
        "plot": ["--x", "x1", "--y", "win1", "--to", tmp_path / "plot.svg"],
        "verify": [],
    }[command]
    files, seen, failing = s3.find(out), {}, {}

    def fault(request):
        return failing.get(seen.setdefault(request, request))

    with faulty_bucket(monkeypatch, fault):
        sound = cli(command, out, *arguments)
        assert sound.code == 0
        assert any(".parquet" in path for _, path, _ in seen)
        for request in list(seen):
            for failure in (403, 500, "cut") if request[0] == "GET" else (403, 500):
                failing = {request: failure}
                outcome = cli(command, out, *arguments)
                if outcome[:2] != sound[:2] or ".parquet" in request[1]:
                    cause = "access is denied" if failure == 403 else "the request failed"
                    assert (outcome.code, outcome.out) == (1, ""), (request, failure, outcome)
                    assert cause in outcome.err, (request, failure)
    assert s3.find(out) == files


def test_a_query_ends_when_one_of_many_files_is_refused(s3, cli, toy_config, monkeypatch):
    out = "s3://sweeps/one-refused"
    gamesweep.run(toy_config(parts=12), out, progress=False)
    with faulty_bucket(monkeypatch, lambda ask: 403 if "00005.parquet" in ask[1] else None):
        for _ in range(20):
            outcome = cli("query", out, "select * from toy")
            assert outcome.code == 1
            assert "part-00005.parquet: access is denied" in outcome.err
        with pytest.raises(OSError, match="access is denied"):
            gamesweep.open_results(out).dataset("toy").to_table()


def test_a_refused_write_names_the_bucket_and_not_the_task(s3, cli, toy_config, monkeypatch):
    def fault(request):
        return 403 if request[0] == "PUT" and ".parquet" in request[1] else None

    with faulty_bucket(monkeypatch, fault):
        outcome = cli("run", toy_config(), "--out", "s3://sweeps/read-only")
    assert outcome.code == 1
    assert "Cannot write to s3://sweeps/read-only: access is denied" in outcome.err


def test_a_function_is_swept_into_a_bucket_and_grows_there(s3, cli):
    def half(n):
        return n / 2 if n else 0

    for count in (1, 3):
        results = gamesweep.sweep(half, {"n": range(count)}, "s3://sweeps/halves", workers=1)
    assert results.sql("select value from results")[0].to_pylist() == [0, 0.5, 1]
    assert cli("verify", "s3://sweeps/halves").code == 0
