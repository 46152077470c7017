"""All that a user's program can depend on, as a set of facts.

`python tests/released/surface.py`, run on a release, prints the file that is kept beside it.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import itertools
import json
import pkgutil

import typer.main

MODULES = ["gamesweep", "gamesweep.report"]
QUESTIONS = [
    "truel 1/3 2/3 1 --simulate 10 --json",
    "bidding --cards 2 --json",
    "shootout 1/3 2/3 1 --policy --json",
    "shootout x 0.5 1 --json",
    "match prize random --cards 3 --json",
]


def facts():
    return {*python_names(), *flags(), *json_keys(), *columns(), *config_keys(), *partitions()}


def python_names():
    for name in MODULES:
        with contextlib.suppress(ModuleNotFoundError):
            yield from _members(name, importlib.import_module(name))


def _members(path, thing):
    yield f"name {path}"
    if inspect.ismodule(thing):
        for name in thing.__all__:
            yield from _members(f"{path}.{name}", getattr(thing, name))
    elif inspect.isclass(thing):
        yield from (
            f"base {path}: {b.__name__}" for b in thing.__mro__ if b.__module__ == "builtins"
        )
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        yield from (f"field {path}: {at} {field.name}" for at, field in enumerate(fields))
        for name in (name for name in dir(thing) if name[0] != "_" or name == "__call__"):
            if not issubclass(thing, Exception):
                yield from _members(f"{path}.{name}", getattr(thing, name))
    elif inspect.isfunction(thing):
        for at, each in enumerate(inspect.signature(thing).parameters.values()):
            place = at if each.kind is each.POSITIONAL_OR_KEYWORD else "keyword"
            default = "" if each.default is each.empty or callable(each.default) else each.default
            yield f"parameter {path}: {place} {each.name} {default}".strip()


def flags():
    from gamesweep.pipeline.cli.main import app

    for name, command in typer.main.get_command(app).commands.items():
        for at, each in enumerate(command.params):
            for flag in (*each.opts, *each.secondary_opts):
                yield f"command {name}: {flag if flag.startswith('-') else f'argument {at}'}"


def json_keys():
    from gamesweep.pipeline.cli.main import COMMANDS, exit_code

    def keys(path, value):
        for key, item in value.items() if isinstance(value, dict) else ():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", item[0] if item and isinstance(item, list) else item)

    for words in (words for words in map(str.split, QUESTIONS) if words[0] in COMMANDS):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert exit_code(words) == 0
        yield from keys(f"json {words[0]}", json.loads(printed.getvalue()))


def _games():
    import gamesweep.pipeline.sweeps

    found = pkgutil.iter_modules(gamesweep.pipeline.sweeps.__path__)
    return {
        game.name: importlib.import_module(f"gamesweep.pipeline.sweeps.{game.name}")
        for game in found
    }


def columns():
    for table in (table for game in _games().values() for table in game.TABLES):
        for kind, fields in {"key": table.keys, "column": table.columns}.items():
            yield from (
                f"{kind} {table.name}: {at} {f.name} {f.type}" for at, f in enumerate(fields)
            )


def config_keys():
    """As the refusal of an unknown key lists them."""
    from gamesweep.pipeline.execution.slurm import Slurm

    readers = {name: game.plan for name, game in _games().items()}
    for name, read in (readers | {"cluster": lambda keys: Slurm.read("cluster", keys)}).items():
        try:
            read({"?": 1})
        except ValueError as error:
            yield from (f"config {name}.{k}" for k in str(error).split(" from ")[1].split(", "))


def partitions():
    """The identity and the files of each preset's partitions, so that its folders resume."""
    import tomllib

    from gamesweep.pipeline.config import catalog
    from gamesweep.pipeline.store.record import RecordedPartition

    for preset in catalog.presets():
        sections = tomllib.loads(catalog.preset_text(preset))
        for name, game in _games().items():
            own = sections.get(name, [])
            planned = map(game.plan, own if isinstance(own, list) else [own])
            for partition in itertools.chain.from_iterable(planned):
                table = partition.tables[0]  # A released folder keeps the keys that it had.
                keys = [key for key in table.keys.names if key not in table.added_keys]
                recorded = RecordedPartition.of(partition, keys)
                yield f"preset {preset}: {partition.name} {recorded.id}"


if __name__ == "__main__":
    print(*sorted(facts()), sep="\n")
