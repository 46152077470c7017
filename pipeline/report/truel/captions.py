"""The notes under a map of the truel, which say what was chosen and what was left out."""

from collections.abc import Sequence

from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.report.truel.cube import Cube, Slice, rules_held
from gamesweep.pipeline.report.words import left_out

COUNTED = "In fixed order the gain is counted from the weakest's turn, and else from the start."
ONE_EQUILIBRIUM = "Simultaneous fire often has several equilibria, and the reported one is shown."
NEEDS_THE_AIR = (
    'It has no value with the air forbidden: report.winner_map draws that, with air="forbidden".'
)


def notes(
    source: Source, figure: str, cube: Cube, slices: Sequence[Slice], **others: Sequence[object]
) -> list[str]:
    """Return a truel map's notes on the data it leaves out, and the options that would draw it."""
    said = cube.notes(slices) + [ONE_EQUILIBRIUM] * (cube.firing == "simultaneous")
    held = other_rules(source, cube)
    strong = [round(p.high, 15) for p in cube.slices if p not in slices]
    said += left_out(figure, **{"firing": held["firing"], **others, "strong": strong})
    if figure in ("air_map", "peace_map") and any(a != cube.air for _, a in rules_held(source)):
        said.append(NEEDS_THE_AIR)
    return said


def other_rules(source: Source, cube: Cube) -> dict[str, list[str]]:
    """Return the run's alternatives to each of the two truel rules `firing` and `air`."""
    held = rules_held(source)
    return {
        "firing": [firing for firing, air in held if air == cube.air and firing != cube.firing],
        "air": [air for firing, air in held if firing == cube.firing and air != cube.air],
    }
