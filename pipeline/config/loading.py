"""Load a preset, a file or a dict, with its `--set` overrides, as a `Config`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamesweep.pipeline.config import catalog
from gamesweep.pipeline.config.overrides import apply_override
from gamesweep.pipeline.config.toml import parse_toml, read_text
from gamesweep.pipeline.config.values import (
    CALL,
    GAME_OPTIONS,
    POINTS,
    STRATEGIES,
    WithFolder,
    as_recorded,
    plain_data,
)
from gamesweep.pipeline.merging import merge_by_name
from gamesweep.pipeline.plan import Games, Partition
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, quoted, unknown

Source = str | os.PathLike[str] | Mapping[str, Any]

_UNNAMED = "sweep"


@dataclass(frozen=True)
class Config:
    name: str
    """The run's name, checked to be safe as a folder name."""
    sections: Mapping[str, Any]
    """Each game's section, or list of sections, as the user gave it, in JSON's types."""
    partitions: Sequence[Partition]
    cluster: Mapping[str, Any] | None = None
    """The `[cluster]` section, not yet validated. Changing it never invalidates stored results."""


def load(source: Source, games: Games, overrides: Sequence[str] = ()) -> Config:
    """Load and validate a config from a preset's name, a path or a dict. Raises `InputError`."""
    name, folder, document = _read(source)
    sections = plain_data(document)
    for override in [overrides] if isinstance(overrides, str) else overrides:
        apply_override(sections, override)
    name = _checked_name(sections.pop("name", name))
    _check_outline(sections, games)
    cluster = sections.pop("cluster", None)
    partitions: list[Partition] = []
    for game in filter(sections.__contains__, games):
        plan, given = games[game].plan, sections[game]
        if isinstance(given, dict):
            partitions += plan(_with_paths(given, folder))
            sections[game] = as_recorded(given)
        else:
            partitions += merge_by_name(
                partition
                for number, section in enumerate(given, 1)
                for partition in named(
                    f"[[{game}]] no. {number}", plan, _with_paths(section, folder)
                )
            )
            sections[game] = list(map(as_recorded, given))
    if preset := _preset_named(source):
        _warn_of_tolerance(preset, document, sections)
    return Config(name, sections, tuple(partitions), cluster)


def _with_paths(section: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return a copy of a config section with its relative file names resolved.

    A string is relative to `folder`, and a `Path` to the working directory.
    """

    def resolved(path: str | os.PathLike[str]) -> Path:
        return (folder if isinstance(path, str) else Path()) / os.path.expanduser(path)

    section = dict(section)
    if isinstance(points := section.get(POINTS), str | os.PathLike):
        section[POINTS] = resolved(points)
    for key in CALL, *GAME_OPTIONS:
        if isinstance(call := section.get(key), str | os.PathLike):
            section[key] = str(resolved(call) if ".py:" in str(call) else call)
    if STRATEGIES in section:
        section[STRATEGIES] = WithFolder(folder, section[STRATEGIES])
    return section


def _read(source: Source) -> tuple[str, Path, Mapping[str, Any]]:
    """Read a config, and return its name, the base folder of its relative paths, and its data."""
    if isinstance(source, Mapping):
        return _UNNAMED, Path(), source
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"{quoted(source)} is not a config: give a preset's name, a path or a dict"
        )
    path = Path(os.path.expanduser(source))
    if preset := _preset_named(source):
        return preset, Path(), parse_toml(catalog.preset_text(preset), preset)
    if not os.path.exists(path) and path.name == source:
        raise unknown("config file or preset", source, catalog.presets())
    name = path.stem if path.stem.strip(". ") else _UNNAMED
    return name, path.parent, parse_toml(read_text(path), str(path))


def _preset_named(source: Source) -> str | None:
    """Return the built-in config that `source` names, or None. A file of that name has priority."""
    return catalog.find(source) if isinstance(source, str) and not os.path.isfile(source) else None


def _warn_of_tolerance(
    preset: str, document: Mapping[str, Any], sections: Mapping[str, Any]
) -> None:
    """Warn that the results are approximate if the preset, not the user, set a tolerance."""
    for game, section in sections.items():
        tolerance = section.get("tolerance") if isinstance(section, dict) else None
        if tolerance and tolerance == document.get(game, {}).get("tolerance"):
            warnings.warn(
                f"The preset {preset} has a tolerance: its values may be off by {tolerance:g}. "
                f"For full precision, which takes longer, add --set {game}.tolerance=unset.",
                stacklevel=1,
            )


def _checked_name(name: object) -> str:
    text = str(name).strip()
    if not isinstance(name, str | int) or not text.strip(".") or {"/", os.sep, "\0"} & set(text):
        raise InputError(f"name: {quoted(name)} cannot name a folder: give text with no slash")
    return text


def _check_outline(sections: Mapping[str, Any], games: Games) -> None:
    known = [*games, "cluster"]
    headings = " or ".join(f"[{game}]" for game in games)
    for key, section in sections.items():
        several = section if isinstance(section, list) and key != "cluster" else [section]
        if several and all(isinstance(each, dict) for each in several):
            if key not in known:
                raise unknown("section", key, known)
        elif key in known:
            raise InputError(f"{key} must be one section of keys, under the line [{key}]")
        else:
            raise InputError(f"the key {quoted(key)} is in no section: put it under {headings}")
    if not any(game in sections for game in games):
        raise InputError(f"the config has nothing to sweep: add a {headings} section")
