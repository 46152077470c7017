"""Print how the first moves of a shootout change as one player's accuracy `x` goes from 0 to 1."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from gamesweep.pipeline.cli.printing import print_table, show_json
from gamesweep.solvers.numbers import spell
from gamesweep.solvers.shootout import thresholds
from gamesweep.solvers.shootout.rules import AIR, AirBest
from gamesweep.solvers.shootout.survivors import Survivors
from gamesweep.solvers.shootout.thresholds import Interval


def show_as_json(intervals: Sequence[Interval], seat: int, survivors: Survivors) -> None:
    rows: list[dict[str, Any]] = [
        {
            "from": interval.start,
            "to": interval.stop,
            "targets": _targets(interval, survivors),
            "fire": survivors.by_seat(interval.fire, None),
            "settled": interval.settled,
            "air_best": survivors.by_seat(interval.air_best, None),
        }
        for interval in intervals
    ]
    show_json({"seat": seat, "intervals": rows, "step": 1 / thresholds.scanned(survivors.rules)})


def show(
    intervals: Sequence[Interval], known: Sequence[Fraction], seat: int, survivors: Survivors
) -> None:
    print(f"Each seat's opening, as the accuracy x of seat {seat} goes from 0 to 1")
    accuracies = {s: "x" if s == seat else spell(known[s - 1]) for s in survivors.alive}
    print_table(
        ["from", "to", *(f"seat {s} ({accuracy})" for s, accuracy in accuracies.items())],
        (
            [f"{interval.start:.9f}", f"{interval.stop:.9f}", *_openings(interval, survivors)]
            for interval in intervals
        ),
        align=">><",
    )
    print("", *_remarks(intervals, survivors), sep="\n")


def _targets(interval: Interval, survivors: Survivors) -> tuple[int | None, ...] | None:
    if interval.targets is None:
        return None
    return survivors.by_seat(
        [target and survivors.seat(target) for target in interval.targets], None
    )


def _openings(interval: Interval, survivors: Survivors) -> Iterator[str]:
    if interval.targets is None or interval.fire is None:
        yield from ["unsolved"] * len(survivors.alive)
        return
    bullets = survivors.rules.bullets
    seats = zip(interval.targets, interval.fire, interval.air_best or (), strict=True)
    for own, (target, fire, verdict) in enumerate(seats):
        aim = "several seats" if target is None else f"seat {survivors.seat(target)}"
        if bullets and not bullets[own]:
            aim = "no turn"
        elif target == AIR:
            aim = "the air"
        elif fire != 1:
            aim += " or the air" if fire is None else f" ({fire:.4g}) or the air"
        # Only a verdict that a reader would not take for granted is printed.
        is_implied = verdict in (None, AirBest.ALWAYS if target == AIR else AirBest.NEVER)
        yield aim if is_implied else f"{aim} [{verdict}]"


def _remarks(intervals: Sequence[Interval], survivors: Survivors) -> Iterator[str]:
    if any(any(interval.air_best or ()) for interval in intervals):
        yield (
            "Unless [brackets] give another verdict, the air is strictly best in every equilibrium "
            "for a seat that holds by choice, and in none for a seat that fires."
        )
    yield "The ends are found to 1e-9. Exactly at an end, a tie may give other openings."
    yield (
        f"An interval narrower than 1/{thresholds.scanned(survivors.rules):,} can be missed "
        "if the results on both sides of it are the same."
    )
    if not survivors.rules.has_kernel:
        yield "Under these rules, payoffs equal to 12 digits count as tied. That can shift an end."
    if any(interval.targets is None for interval in intervals):
        yield "Unsolved: no equilibrium was found there."
    if unsettled := [f"{i.start:.9f} to {i.stop:.9f}" for i in intervals if i.settled is False]:
        yield f"Not settled: rounding decided some near ties from {', '.join(unsettled)}."
