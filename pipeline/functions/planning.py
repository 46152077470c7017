"""Check a user's function against its parameter values and options, and plan its sweep."""

import difflib
import dis
import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.functions.evaluation import REPEAT, RNG, SEED, Calling
from gamesweep.pipeline.functions.identity import GENERATOR, function_identity
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.shipping import pack
from gamesweep.pipeline.plan import Table
from gamesweep.pipeline.points import Design, read_design
from gamesweep.pipeline.points.table import PointTable
from gamesweep.pipeline.store.widening import ERROR
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest

_MOST_REPEATED_ROWS = 10**7
_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@dataclass(frozen=True)
class Options:
    """The keywords of `gamesweep.sweep` that say how a function is called."""

    batch: bool = False
    seeds: Sequence[int] = (0,)
    repeats: int = 1
    records_errors: bool = False
    version: str | None = None


def plan_function(
    name: str,
    table: Table,
    function: Callable[..., Any],
    section: Mapping[str, Any],
    options: Options,
) -> FunctionPartition:
    """Plan the sweep of a function over a config section's `axes`, `sample` or `points`.

    `name` is the section's name. `table` describes the output: it has no partition keys, and its
    columns are inferred from the results. Raises `InputError`.
    """
    design = read_design(name, section)
    added: dict[str, Sequence[int]] = {}
    if len(options.seeds) > 1:
        added[SEED] = options.seeds
    if options.repeats > 1:
        added[REPEAT] = range(options.repeats)
    _check_names(design, added, options)
    arguments, takes_rng = _match_parameters(function, design, added, "axes" in section)
    if len(options.seeds) > 1 and not takes_rng and SEED not in arguments:
        raise InputError(f"Several seeds would give the same rows: add the parameter {RNG}.")
    if list(options.seeds) != [0] and not takes_rng and SEED not in added:
        warnings.warn(
            f"The seed has no effect, as the function has no parameter {RNG}. To pass it as a "
            "number, make it an axis. A sample takes its seed among its own keys.",
            stacklevel=2,
        )
    if isinstance(design, PointTable):
        _check_table(design, arguments, takes_rng and not options.batch)
    seed = None if SEED in added else options.seeds[0]
    identity = {} if options.version else function_identity(function)
    if _never_returns(function):
        warnings.warn("The function returns nothing, so no result is stored.", stacklevel=2)
    if GENERATOR in identity:
        warnings.warn(
            "The function uses a random generator from outside. Each worker gets a copy, and the "
            f"copies draw the same numbers. Draw from a parameter {RNG} instead.",
            stacklevel=2,
        )
    version = options.version or f"code-{digest(sorted(identity.items()))}"
    settings: dict[str, Any] = {"version": version}
    if takes_rng and seed is not None:
        settings["seed"] = seed
    if options.batch:
        settings["batch"] = True
    return FunctionPartition(
        name,
        table,
        _with_axes(name, section, design, added) if added else design,
        settings,
        Calling(arguments, options.batch, takes_rng, seed, options.records_errors),
        pack(function),
        identity,
    )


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


def _check_table(design: PointTable, arguments: Sequence[str], seeds_by_point: bool) -> None:
    """Raise or warn if a table of points would not reach the function as the user meant.

    That is so if an argument's values were turned into text, or if equal rows would draw the same
    random numbers.
    """
    columns = design.rows.to_pydict().values() if seeds_by_point else ()
    if columns and len(set(zip(*columns, strict=True))) < design.size:
        warnings.warn(
            f"Some rows of the points are equal, so {RNG} draws the same numbers for them. For "
            "independent runs, give repeats, or add a column that tells the rows apart.",
            stacklevel=2,
        )


def _match_parameters(
    function: Callable[..., Any], design: Design, added: Mapping[str, object], from_axes: bool
) -> tuple[tuple[str, ...], bool]:
    """Return which swept parameters to pass to a user's function, and whether it takes `rng`."""
    if inspect.iscoroutinefunction(function):
        raise InputError("The function is async: wrap it in one that calls asyncio.run.")
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # Some compiled functions have no signature.
        return tuple(design.names), False
    named = [each.name for each in parameters if each.kind in _BY_KEYWORD]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    extras = [name for name in (*added, *design.schema.names) if name not in design.names]
    arguments = [name for name in design.names if takes_any or name in named]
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
    for each in parameters:
        is_variadic = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        is_filled = each.kind in _BY_KEYWORD and each.name in (*arguments, RNG)
        if each.default is each.empty and not (is_variadic or is_filled):
            raise InputError(
                f"The function's parameter {each.name} has no values: add an axis or a column of "
                "that name, which is passed by keyword, or give the parameter a default."
            )
    return tuple(arguments), RNG in named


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
    return read_design(name, {"points": rows})
