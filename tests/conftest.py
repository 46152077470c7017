import os
from typing import NamedTuple

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.processes import Processes  # noqa: E402

# No client may go looking for a metadata service.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(autouse=True)
def compiling_in_silence(monkeypatch):
    """Which test meets an empty kernel cache is chance, so none of them is told."""
    monkeypatch.setattr("gamesweep.solvers.compiling._announce", lambda: None)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a `gamesweep` command in this process."""
    from gamesweep.pipeline.cli.main import exit_code

    def run(*arguments):
        capsys.readouterr()
        return Outcome(exit_code(list(map(str, arguments))), *capsys.readouterr())

    return run


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path) as started:
        yield started


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """Adds the toy game, and gives the desk at which its tasks report."""
    from tests.support import toy

    toy.install(monkeypatch.setitem)
    (tmp_path / "desk").mkdir()
    return toy.Desk(tmp_path / "desk")


@pytest.fixture
def toy_config(tmp_path, desk):
    """Write a config of the toy game with these settings."""
    from tests.support.runs import write_config

    def write(cluster=None, **settings):
        sections = {"toy": {"desk": str(desk.folder), **settings}}
        return write_config(
            tmp_path / "toy.toml", sections | ({"cluster": cluster} if cluster else {})
        )

    return write


@pytest.fixture(scope="session")
def all_games(tmp_path_factory):
    """The folder of an unbroken run of `ALL_GAMES` on two cores. Do not change it."""
    import gamesweep
    from tests.support.runs import ALL_GAMES

    out = tmp_path_factory.mktemp("unbroken")
    gamesweep.run(ALL_GAMES, out, workers=2, progress=False)
    return out
