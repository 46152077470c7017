"""The `[function]` section, which sweeps a user's own function into the table `results`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from gamesweep.pipeline.config.values import GAME_OPTIONS
from gamesweep.pipeline.functions.loading import load_function
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.planning import Options, plan_function
from gamesweep.pipeline.functions.refined import refined_function
from gamesweep.pipeline.merging import DESIGNS
from gamesweep.pipeline.plan import Attachment, Partition, Table
from gamesweep.pipeline.sweeps.function.games import GameFunction
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named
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


class Settings(Options):
    call: Any
    axes: Any = None
    sample: Any = None
    points: Any = None
    refine: Any = None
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
    if is_game:
        function = GameFunction(function, **given)
        settings = settings.model_copy(update={"batch": True})
    points = {key: section[key] for key in _POINT_KEYS if section.get(key) is not None}
    partition = plan_function(
        SECTION, RESULTS, function, points, settings, given if is_game else None
    )
    return [refined_function(partition, settings.refine)]
