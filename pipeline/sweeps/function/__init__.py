"""The `[function]` section, which sweeps a user's own function into the table `results`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from fractions import Fraction
from typing import Annotated, Any

import pyarrow as pa

from gamesweep.pipeline.config.axes import items
from gamesweep.pipeline.config.sections import Section, Switch, read_by
from gamesweep.pipeline.config.values import GAME_OPTIONS
from gamesweep.pipeline.functions.loading import load_function
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.planning import Options, plan_function
from gamesweep.pipeline.functions.refined import refined_function
from gamesweep.pipeline.merging import DESIGNS
from gamesweep.pipeline.plan import Attachment, Partition, Table
from gamesweep.pipeline.sweeps.function.games import GameFunction
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_number, parse_whole, parse_word, quoted
from gamesweep.solvers.stochastic.game import is_game_class

SECTION = "function"
RESULTS = Table(
    "results",
    "Your function's results, beside the parameters that it was called with",
    keys=pa.schema([]),
    columns=pa.schema([]),
    open=True,
)
TABLES = (RESULTS,)

_POINT_KEYS = ("axes", "sample", "points")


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


class Settings(Section):
    call: Any
    axes: Any = None
    sample: Any = None
    points: Any = None
    refine: Any = None
    batch: Switch = False
    seed: Annotated[tuple[int, ...], read_by(_seeds)] = (0,)
    repeats: Annotated[int, read_by(parse_whole, least=1, most=10**9)] = 1
    errors: Annotated[Errors, read_by(parse_word, words=Errors)] = Errors.RAISE
    version: Annotated[str | None, read_by(_version)] = None
    timeout: Annotated[float | None, read_by(_seconds)] = None
    common_random_numbers: Switch = False
    select: Any = None
    guess: Any = None
    measure: Any = None


def _is_recorded(section: Mapping[str, Any]) -> bool:
    """Tell whether a `[function]` section is a run's saved settings, not a config without `call`.

    Saved settings list the axes as pairs, list several sets of points, or attach a table.
    """
    pairs, points = isinstance(section.get("axes"), list), section.get("points")
    return "call" not in section and (pairs or DESIGNS in section or isinstance(points, Attachment))


def plan(section: Mapping[str, Any]) -> Sequence[Partition]:
    """Plan the sweep of a user's function from a `[function]` section or a run's saved settings.

    A section that names a Python file runs that file. Saved settings run none of the user's code.
    """
    if _is_recorded(section):
        return [FunctionPartition.recorded(SECTION, RESULTS, section)]
    settings = Settings.read(SECTION, section)
    function = settings.call
    if not callable(function):
        function = named(f"{SECTION}.call", load_function, function)
    is_game = is_game_class(function)
    given = {key: value for key in GAME_OPTIONS if (value := getattr(settings, key)) is not None}
    if given and not is_game:
        raise InputError(f"{next(iter(given))} is for a game's class, not a function: remove it.")
    for key in ("guess", "measure"):
        if isinstance(given.get(key), str):
            given[key] = named(f"{SECTION}.{key}", load_function, given[key])
    function = GameFunction(function, **given) if is_game else function
    options = Options(
        batch=settings.batch or is_game,
        seeds=settings.seed,
        repeats=settings.repeats,
        common_random_numbers=settings.common_random_numbers,
        records_errors=settings.errors is not Errors.RAISE,
        retries=settings.errors is not Errors.RECORD,
        timeout=settings.timeout,
        version=settings.version,
        game_options=given if is_game else None,
    )
    points = {key: section[key] for key in _POINT_KEYS if section.get(key) is not None}
    partition = plan_function(SECTION, RESULTS, function, points, options)
    return [refined_function(partition, settings.refine)]
