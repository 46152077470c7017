"""The presets: configs that come with the program."""

from pathlib import Path

from gamesweep.solvers.numbers import unknown


def presets() -> dict[str, str]:
    """Return each preset's description, which is its file's first line, by its name."""
    return {
        name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for name, path in _files().items()
    }


def preset_text(name: str) -> str:
    preset = find(name)
    if preset is None:
        raise unknown("preset", name, _files())
    return _files()[preset].read_text(encoding="utf-8")


def find(name: str) -> str | None:
    """Return the preset's own spelling of a name, or None if no preset has that name."""
    preset = name.strip().lower().replace("_", "-")
    return preset if preset in _files() else None


def _files() -> dict[str, Path]:
    in_wheel = Path(__file__).with_name("presets")
    folder = in_wheel if in_wheel.is_dir() else Path(__file__).resolve().parents[2] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"), key=lambda path: path.stem)}
