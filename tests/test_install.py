"""What `pip install` gives someone who has no clone."""

import os
import subprocess
import sys

import pytest

from tests.support.processes import ROOT

pytestmark = pytest.mark.slow


def call(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_and_a_git_url_each_run_the_demo_from_any_folder(tmp_path):
    """One environment serves both. It holds only what the wheel asks for."""
    call(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, gamesweep = tmp_path / "env/bin/pip", tmp_path / "env/bin/gamesweep"
    presets = sorted(path.stem for path in ROOT.glob("configs/*.toml"))
    for name, source in {
        "wheel": next(tmp_path.glob("*.whl")),
        "git": f"git+{ROOT.as_uri()}",
    }.items():
        here = tmp_path / f"a folder for the {name}"
        here.mkdir()
        call(pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", source, cwd=here)
        listed = [line.split()[0] for line in call(gamesweep, "presets", cwd=here).splitlines()]
        assert "demo" in listed
        if name == "wheel":  # the git URL has only what is committed
            assert sorted(listed) == presets
        call(gamesweep, "run", "demo", cwd=here)
        sql = "select (select count(*) from truel) points, count(*) games from bidding_games"
        answer = call(gamesweep, "query", "outputs/demo", sql, "--format", "csv", cwd=here)
        assert answer == "points,games\n1000000,42\n"
        if name == "wheel":
            call(gamesweep, "report", "outputs/demo", cwd=here)
            assert list(here.glob("outputs/demo/report/*.png"))
        call(pip, "uninstall", "--yes", "gamesweep", cwd=here)
        assert not gamesweep.exists()
