"""The truel's tables."""

import pyarrow as pa

from gamesweep.pipeline.plan import Table, column
from gamesweep.solvers.truel.frontier import STEPS
from gamesweep.solvers.truel.rules import SEATS


def _by_seat(name: str, kind: pa.DataType, description: str) -> list[pa.Field]:
    return [column(f"{name}{seat}", kind, description.format(seat)) for seat in SEATS]


_FLOAT, _TEXT = pa.float64(), pa.string()

_KEYS = pa.schema(
    [
        column("firing", _TEXT, "Who fires when: fixed, random or simultaneous"),
        column("air", _TEXT, "Whether a shot into the air is allowed or forbidden"),
    ]
)
_PLAY = [
    *_by_seat("x", _FLOAT, "Seat {}'s accuracy: its chance of a hit"),
    *_by_seat("target", pa.int8(), "Seat {}'s target while three stand; 0 is the air"),
    *_by_seat("win", _FLOAT, "Seat {}'s chance of being the lone survivor"),
]
_MIDDLE = column("middle", _FLOAT, "The middle accuracy")
_STRONG = column("strong", _FLOAT, "The highest accuracy")
_CYCLE = column("cycle", _TEXT, "The order of turns from the weakest on: WMS or WSM")

TRUEL = Table(
    name="truel",
    description="A row for each point, with its reported equilibrium",
    keys=_KEYS,
    columns=pa.schema(
        [
            *_PLAY,
            column(
                "air_gain",
                _FLOAT,
                "What the weakest gains by taking the air and not firing at the strongest",
            ),
            column(
                "air_verdict", _TEXT, "The exact sign of air_gain: better, indifferent or worse"
            ),
            column(
                "peace_price",
                _FLOAT,
                "The least worth of an endless standoff at which all three hold their fire",
            ),
            column("weak", _FLOAT, "The lowest accuracy"),
            _MIDDLE,
            _STRONG,
            column("lineup", _TEXT, "The ranks in seat order, such as WMS or SWM"),
            _CYCLE,
        ]
    ),
    computed=("win1", "win2", "win3", "air_gain"),
)

FRONTIER = Table(
    name="truel_frontier",
    description=f"Where the air starts to pay in fixed order, on a mesh of step {1 / STEPS}",
    keys=pa.schema([]),
    columns=pa.schema(
        [
            _CYCLE,
            _MIDDLE,
            _STRONG,
            column(
                "threshold",
                _FLOAT,
                "The weakest takes the air from this accuracy up; above middle means never",
            ),
        ]
    ),
    computed=("threshold",),
)

EQUILIBRIA = Table(
    name="truel_equilibria",
    description="A row for each pure equilibrium of each point",
    keys=_KEYS,
    columns=pa.schema(
        [*_PLAY, column("chosen", pa.bool_(), "Whether this is the one that truel reports")]
    ),
    computed=("win1", "win2", "win3"),
)
