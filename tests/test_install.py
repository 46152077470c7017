"""What `pip install` gives someone who has no clone."""

import ast
import importlib.metadata
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.support.processes import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def call(*command, cwd, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_every_library_that_the_source_imports_is_declared():
    def normal(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    for_users = ("slurm", "s3", "openspiel", "notebook")
    extras = [name for extra in for_users for name in PROJECT["optional-dependencies"][extra]]
    declared = set(map(normal, [*PROJECT["dependencies"], *extras]))
    own, imported = {"gamesweep", "pipeline", "solvers"}, set()
    for file in (file for package in own for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = importlib.metadata.packages_distributions()
    libraries = imported - own - sys.stdlib_module_names - {"annotationlib"}  # Python 3.14 has it.
    assert "numpy" in libraries
    assert [name for name in libraries if not declared & set(map(normal, providers[name]))] == []


def test_the_citation_and_the_changelog_name_the_version():
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text()
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert newest == PROJECT["version"]


USERS_FILES = {
    "pipeline.py": "RATE = 10\n",
    "solvers/mine.py": "import pipeline\n\ndef scaled(a):\n    return a * pipeline.RATE\n",
    "study.py": """
import gamesweep
from solvers.mine import scaled

def model(a):
    return scaled(a) + float(gamesweep.truel.solve(["1/3", "2/3", 1]).wins[0])

print(*gamesweep.sweep(model, {"a": [1, 2]}).sql("select value from results order by a")[0])
""",
}


@pytest.mark.slow
def test_the_wheel_and_a_git_url_install_one_package_that_works_beside_a_users_own(tmp_path):
    """One environment serves both. It holds only what the package asks for."""
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT, cwd=tmp_path)
    wheel, source = sorted(tmp_path.glob("dist/*"))  # The wheel is built from the source archive.
    call(sys.executable, "-m", "twine", "check", "--strict", wheel, source, cwd=tmp_path)
    installed = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert installed == {"gamesweep", f"gamesweep-{PROJECT['version']}.dist-info"}
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, python, gamesweep = (
        tmp_path / "env/bin" / name for name in ("pip", "python", "gamesweep")
    )
    presets = sorted(path.stem for path in ROOT.glob("configs/*.toml"))
    for name, package in {"the wheel": wheel, "git": f"git+{ROOT.as_uri()}"}.items():
        here = tmp_path / f"a folder for {name}"
        (here / "solvers").mkdir(parents=True)
        for file, text in USERS_FILES.items():
            (here / file).write_text(text)
        call(pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", package, cwd=here)
        assert call(gamesweep, "--version", cwd=here) == f"gamesweep {PROJECT['version']}\n"
        listed = [line.split()[0] for line in call(gamesweep, "presets", cwd=here).splitlines()]
        assert sorted(listed) == presets
        values = list(map(float, call(python, "study.py", cwd=here).split()))
        assert values == pytest.approx([10 + 25 / 63, 20 + 25 / 63])
        if package == wheel:
            call(gamesweep, "run", "demo", cwd=here)
            sql = "select (select count(*) from truel) points, count(*) games from bidding_games"
            answer = call(gamesweep, "query", "outputs/demo", sql, "--format", "csv", cwd=here)
            assert answer == "points,games\n1000000,42\n"
            record = json.loads((here / "outputs/demo/_run/record.json").read_text())
            assert record["versions"]["gamesweep"] == PROJECT["version"]
            call(gamesweep, "report", "outputs/demo", cwd=here)
            assert list(here.glob("outputs/demo/report/*.png"))
        call(pip, "uninstall", "--yes", "gamesweep", cwd=here)
        assert not gamesweep.exists()
