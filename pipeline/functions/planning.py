"""Check a user's function against its parameter values and options, and plan its sweep."""

import difflib
import dis
import inspect
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.axes import items
from gamesweep.pipeline.config.sections import Section, Switch, read_by
from gamesweep.pipeline.functions.evaluation import RANDOM_BATCH, Calling
from gamesweep.pipeline.functions.identity import function_identity, version_of
from gamesweep.pipeline.functions.partition import Code, FunctionPartition
from gamesweep.pipeline.functions.randomness import REPEAT, RNG, SEED, Seeding
from gamesweep.pipeline.functions.shipping import pack
from gamesweep.pipeline.plan import Table
from gamesweep.pipeline.points import Design, PointTable, read_design
from gamesweep.pipeline.points.arguments import REQUIRED, Parameters
from gamesweep.pipeline.store.widening import ERROR
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest
from gamesweep.solvers.numbers import parse_number, parse_whole, parse_word, quoted

SEED_FACT = "the seed"
_MOST_REPEATED_ROWS = 10**7
_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_SEED_NAME = re.compile(r"(random_|rng_)?seed|random_state")


class Errors(StrEnum):
    RAISE = "raise"
    RECORD = "record"
    RETRY = "retry"


def _seeds(value: object) -> tuple[int, ...]:
    return tuple(sorted({parse_whole(item, least=0, most=2**63 - 1) for item in items(value)}))


def _version(value: object) -> str | None:
    if value is not None and (type(value) not in (str, int, float) or not str(value).strip()):
        raise InputError(f'{quoted(value)} is not a version: give text or a number, such as "2"')
    return None if value is None else str(value)


def _seconds(value: object) -> float:
    if (seconds := parse_number(value)) <= 0:
        raise InputError(f"{quoted(value)} is not a time limit: give seconds, above 0")
    return float(min(seconds, Fraction(10**9)))


class Options(Section):
    """The keywords of `gamesweep.sweep` that say how a function is called."""

    batch: Switch = False
    seed: Annotated[tuple[int, ...], read_by(_seeds)] = (0,)
    repeats: Annotated[int, read_by(parse_whole, least=1, most=10**9)] = 1
    errors: Annotated[Errors, read_by(parse_word, words=Errors)] = Errors.RAISE
    version: Annotated[str | None, read_by(_version)] = None
    timeout: Annotated[float | None, read_by(_seconds)] = None
    common_random_numbers: Switch = False

    @property
    def records_errors(self) -> bool:
        return self.errors is not Errors.RAISE


def plan_function(
    name: str,
    table: Table,
    function: Callable[..., Any],
    section: Mapping[str, Any],
    options: Options,
    game_options: Mapping[str, Any] | None = None,
) -> FunctionPartition:
    """Plan the sweep of a function over a config section's `axes`, `sample` or `points`.

    `name` is the section's name. `table` describes the output: it has no partition keys, and its
    columns are inferred from the results. For a game's class, `game_options` are its solver's.
    """
    parameters = _parameters_of(function)
    design, takes_rng = read_design(name, section, parameters), RNG in parameters.defaults
    added: dict[str, Sequence[int]] = {}
    wants_seed = SEED in parameters.defaults and SEED not in design.schema.names and not takes_rng
    if len(options.seed) > 1 or (wants_seed and options.seed[0]):
        added[SEED] = options.seed
    if options.repeats > 1:
        added[REPEAT] = range(options.repeats)
    _check_names(design, added, options)
    arguments = _match_parameters(parameters, design, added, "axes" in section)
    _check_randomness(parameters, arguments, options)
    for each in (each for each, known in parameters.objects.items() if None in known):
        if options.batch:  # An array cannot leave out some of its entries.
            raise InputError(f"Some of the points have no {each}: give it to all of them.")
    if _never_returns(function):
        warnings.warn("The function returns nothing, so no result is stored.", stacklevel=2)
    identity = {} if options.version else _identity(function, game_options or {})
    packed, is_game = pack(function), game_options is not None
    seed = None if SEED in added else options.seed[0]
    settings: dict[str, Any] = {"version": options.version or version_of(identity)}
    settings |= {"seed": seed} if takes_rng and seed is not None else {}
    settings |= {"batch": True} if options.batch else {}
    settings |= {"common_random_numbers": True} if options.common_random_numbers else {}
    draws = takes_rng or (packed.may_draw and not is_game)
    calling = Calling(
        arguments,
        options.batch,
        takes_rng,
        Seeding(seed, options.common_random_numbers),
        grain=RANDOM_BATCH if options.batch and draws else 1,
        none_as_nan=isinstance(design, PointTable) and not is_game,
        records_errors=options.records_errors,
        timeout=options.timeout,
    )
    whole = {} if options.batch else parameters.whole  # An array has one type.
    facts = {**packed.facts, **({} if seed is None else {SEED_FACT: str(seed)})}
    for each in (field.name for field in design.schema if field.type == "double"):
        facts[f"which values of {each} are ints"] = f"#{digest(sorted(whole.get(each, ())))}"
    code = Code(
        packed.content,
        identity,
        facts,
        is_checked=not options.version,
        unstable_columns=frozenset(getattr(function, "unstable_columns", ()) if is_game else ()),
        defaults=parameters.stored_defaults(set(arguments) - added.keys()),
        objects={**whole, **parameters.objects},
    )
    design = _with_axes(name, section, design, added) if added else design
    retries = options.errors is not Errors.RECORD
    return FunctionPartition(name, table, design, settings, calling, code, retries)


def _parameters_of(function: Callable[..., Any]) -> Parameters:
    if inspect.iscoroutinefunction(function):
        raise InputError("The function is async: wrap it in one that calls asyncio.run.")
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):  # An annotation may name what only a type checker imports.
        import annotationlib

        options["annotation_format"] = annotationlib.Format.FORWARDREF
    try:
        listed = inspect.signature(function, **options).parameters.values()
    except ValueError:  # Some compiled functions have no signature.
        return Parameters()
    for each in listed:
        if each.kind is each.POSITIONAL_ONLY and each.default is each.empty:
            raise InputError(
                f"The function takes {each.name} only by position: wrap it in one with keywords."
            )
    return Parameters(
        {
            each.name: REQUIRED if each.default is each.empty else each.default
            for each in listed
            if each.kind in _BY_KEYWORD
        },
        takes_any=any(each.kind is each.VAR_KEYWORD for each in listed),
    )


def _identity(function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, str]:
    identity = function_identity(function)
    for option, value in options.items():
        identity |= {f"{option}: {name}": each for name, each in function_identity(value).items()}
    return identity


def _never_returns(function: Callable[..., Any]) -> bool:
    """Tell whether a plain function lacks a `return` with a value, before hours are spent on it."""
    if not inspect.isfunction(function) or inspect.isgeneratorfunction(function):
        return False
    returned = [
        # A jump may bring another value, as in `return a if b else None`.
        step if step.opname == "RETURN_CONST" or step.is_jump_target else before
        for before, step in pairwise(dis.get_instructions(function))
        if step.opname in ("RETURN_CONST", "RETURN_VALUE")
    ]
    return bool(returned) and all("CONST" in s.opname and s.argval is None for s in returned)


def _check_names(design: Design, added: Mapping[str, object], options: Options) -> None:
    taken = {RNG: "it is the random generator"}
    taken |= {SEED: "a list of seeds fills it"} if SEED in added else {}
    taken |= {REPEAT: "repeats fills it"} if REPEAT in added else {}
    taken |= {ERROR.name: 'errors="record" fills it'} if options.records_errors else {}
    for name in design.schema.names:
        if reason := taken.get(name.lower()):
            raise InputError(f"The points cannot have a column {name}, as {reason}: rename it.")


def _check_randomness(parameters: Parameters, arguments: Sequence[str], options: Options) -> None:
    if options.common_random_numbers and options.batch:
        raise InputError(
            "A batch has one generator for all its points, so they cannot have common random "
            "numbers. Remove batch, or draw once in the function and use that at every point."
        )
    if options.repeats == 1 or {RNG, REPEAT} & parameters.defaults.keys():
        return
    for name in filter(_SEED_NAME.fullmatch, {*parameters.defaults, *arguments}):
        if name in arguments or parameters.defaults[name] is not None:
            raise InputError(
                f"Every repeat would be given the same {name}, and so would return the same row. "
                f"In place of repeats, sweep it: {{{name!r}: range({options.repeats})}}. If it "
                f"fixes only a part of the draws, take the others from a parameter {RNG}."
            )


def _match_parameters(
    parameters: Parameters, design: Design, added: Mapping[str, object], from_axes: bool
) -> tuple[str, ...]:
    """Return which of the points' columns are passed to a user's function."""
    named = parameters.defaults
    arguments = list(filter(parameters.takes, design.names))
    extras = [name for name in (*added, *design.schema.names) if name not in design.names]
    arguments += [name for name in extras if name in named and name in (SEED, REPEAT)]
    unfilled = [name for name in named if name not in (*arguments, RNG)]
    for name in (name for name in design.names if name not in arguments):
        near = difflib.get_close_matches(name.lower(), unfilled, n=1, cutoff=0.5)
        hint = f" Did you mean {near[0]}?" if near else ""
        if from_axes and named:
            raise InputError(
                f"The function has no parameter {name}.{hint} It takes {', '.join(named)}."
            )
        if from_axes:
            raise InputError(f"The function takes no keyword {name}: wrap it in one that does.")
        if near:  # A table's other columns are labels, which are only copied to the results.
            warnings.warn(f"The column {name} is not given to the function.{hint}", stacklevel=2)
    for name in (name for name in unfilled if named[name] is REQUIRED):
        raise InputError(
            f"The function's parameter {name} has no values: add an axis or a column of that "
            "name, or give the parameter a default."
        )
    return tuple(sorted(arguments))


def _with_axes(
    name: str, section: Mapping[str, Any], design: Design, added: Mapping[str, Sequence[int]]
) -> Design:
    """Return the sweep's points, each repeated for every seed and repeat number in `added`."""
    if "axes" in section:
        return read_design(name, {**section, "axes": {**section["axes"], **added}})
    rows = design.table(0, design.size)
    for key, values in added.items():
        if len(rows) * len(values) > _MOST_REPEATED_ROWS:
            raise InputError(
                f"A table of points may have {_MOST_REPEATED_ROWS:,} rows with its repeats and "
                "seeds: give fewer, or loop inside the function."
            )
        column = pa.array(np.tile(values, len(rows)))
        rows = rows.take(np.arange(len(rows)).repeat(len(values))).append_column(key, column)
    return PointTable.of(rows)
