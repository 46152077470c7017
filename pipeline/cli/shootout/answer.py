"""The answer of `gamesweep shootout` about one fight, as tables or as JSON."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from gamesweep.pipeline.cli.printing import bound, print_table
from gamesweep.pipeline.cli.shootout import reasons as shootout_reasons
from gamesweep.solvers.numbers import readable, spell
from gamesweep.solvers.shootout import Move, Opening, Simulation, Solution
from gamesweep.solvers.shootout.exact import rounded
from gamesweep.solvers.shootout.inputs import spell_rules
from gamesweep.solvers.shootout.reasons import Explanation
from gamesweep.solvers.shootout.rules import AIR, AirBest, Behaviour, Firing, Status, ranks
from gamesweep.solvers.shootout.solution import Number, describe, spaced
from gamesweep.solvers.shootout.survivors import Survivors

_LONGEST_DENOMINATOR = 10**7
_NO_EQUILIBRIUM = "Unsolved: no equilibrium was found for some set of survivors. There may be none."
_TOO_LARGE_TO_SOLVE = (
    "Unsolved: floats are not precise enough for these accuracies, and the fight is too large to "
    "solve exactly by default. --exact solves it in fractions."
)
_UNSETTLED = (
    "Not settled: some payoffs are too close for floats to compare, and the fight is too large to "
    "solve exactly by default. Rounding decided those near ties, so --exact may give very "
    "different targets and chances."
)


@dataclass
class Answer:
    """A shootout's solution, and any list of moves, explanation or simulation that was asked for.

    Players keep their original seat numbers, even if some have already fallen.
    """

    solution: Solution
    moves: Sequence[tuple[Move, Sequence[Number]]] | None = None
    """The move in each position of the shootout, with every player's expected payoff from there."""
    explanation: Explanation | None = None
    simulation: Simulation | None = None


def as_json(answer: Answer, policy: bool, why: bool) -> dict[str, Any]:
    solution = answer.solution
    fields = ("status", "payoffs", "wins", "survivals", "turns", "regret", "several", "settled")
    shown = {field: getattr(solution, field) for field in fields}
    if solution.turns == math.inf:  # JSON has no such number.
        shown["turns"] = "inf"
    shown["openings"] = solution.openings and [
        opening and {"target": opening.target, "fire": opening.fire, **asdict(opening)}
        for opening in solution.openings
    ]
    if policy:
        shown["policy"] = answer.moves and [
            shootout_reasons.move_as_json(move)
            | {"value": payoffs[move.seat - 1], "payoffs": payoffs}
            for move, payoffs in answer.moves
        ]
    if why:
        shown["why"] = answer.explanation and shootout_reasons.as_json(answer.explanation)
    return shown | ({"simulation": asdict(answer.simulation)} if answer.simulation else {})


def show(x: tuple[Fraction, ...], survivors: Survivors, answer: Answer) -> None:
    solution = answer.solution
    show_heading(survivors)
    if solution.policy is None:
        print(_TOO_LARGE_TO_SOLVE if solution.settled is False else _NO_EQUILIBRIUM)
        return
    _show_seats(x, survivors, solution)
    _show_options(survivors, solution)
    _show_verdicts(solution)
    if answer.explanation:
        shootout_reasons.show(answer.explanation, survivors.full_rules)
    if answer.moves:
        _show_policy(answer.moves)
    if answer.simulation:
        _show_simulation(answer.simulation)
    print("", *_remarks(survivors, solution, bool(answer.explanation)), sep="\n")


def show_heading(survivors: Survivors) -> None:
    rules = survivors.full_rules
    spelt = ", ".join(f"{rule} {value}" for rule, value in spell_rules(rules).items())
    print(f"A shootout of {rules.players}: {spelt}")
    if not survivors.are_all:
        armed = [s for s in survivors.alive if not rules.bullets or rules.bullets[s - 1]]
        turn = f" Seat {armed[0]} has the turn." if armed and rules.firing is Firing.FIXED else ""
        given = rules.bullets or max(rules.lives) > 1
        left = " Each has the bullets and lives given above." if given else ""
        print(f"From the position in which only seats {spaced(survivors.alive)} stand.{turn}{left}")
    print()


def _show_seats(x: tuple[Fraction, ...], survivors: Survivors, solution: Solution) -> None:
    outcomes = zip(
        solution.payoffs or (), solution.wins or (), solution.survivals or (), strict=True
    )
    seats = zip(
        x,
        survivors.by_seat(ranks(survivors.select(x)), ""),
        solution.openings or (),
        outcomes,
        strict=True,
    )
    print_table(
        ["seat", "accuracy", "rank", "opening", "payoff", "win", "survival"],
        (
            [
                seat,
                spell(accuracy),
                rank,
                describe(opening.aim if opening else None) if seat in survivors.alive else "fallen",
                *map(_number, outcome),
            ]
            for seat, (accuracy, rank, opening, outcome) in enumerate(seats, 1)
        ),
        align=">>><>",
    )


def _show_options(survivors: Survivors, solution: Solution) -> None:
    rules = survivors.rules
    span = "while all stand" if rules.has_kernel else "whenever that turn comes up"
    span = "for that turn" if rules.bullets else span
    print(
        "\nEach seat's payoff from its first turn, if nobody has been hit by then\n"
        f"and it alone changes target {span} (* marks its own target)"
    )
    has_air = any(opening and AIR in opening.options for opening in solution.openings or ())
    targets = (AIR,) * has_air + survivors.alive
    print_table(
        ["seat", *("the air" if target == AIR else f"seat {target}" for target in targets)],
        (
            [seat]
            + [
                f"{float(opening.options[target]):.6f}{' *' * (target in opening.aim)}"
                if target in opening.options
                else "-"
                for target in targets
            ]
            for seat, opening in enumerate(solution.openings or (), 1)
            if opening
        ),
        align="><",
    )


def _show_verdicts(solution: Solution) -> None:
    judged = [
        (seat, own) for seat, own in enumerate(solution.openings or (), 1) if own and own.air_best
    ]
    if not judged:
        return
    print("\nWhether holding is strictly best in every equilibrium, and what it gains over firing")
    print_table(
        ["seat", "air is best", "gain here", "gain in any equilibrium"],
        ([seat, own.air_best, _gains(own.air_gain), _range(own)] for seat, own in judged),
        align="><>",
    )


def _range(opening: Opening) -> str:
    found = _gains(*opening.air_gains_found or ())
    if opening.air_gain_bounds is None:
        return f"{found} in those found; no bound proved"
    bounds = _gains(*opening.air_gain_bounds)
    return found if found == bounds else f"within {bounds}; found {found}"


def _gains(*ends: Number | None) -> str:
    return " to ".join(dict.fromkeys(f"{rounded(end or 0):.6g}" for end in ends))


def _show_policy(moves: Sequence[tuple[Move, Sequence[Number]]]) -> None:
    print("\nThe move in every position, and its value: the seat's payoff from that turn on")
    further = list(vars(moves[0][0]))
    print_table(
        ["alive", "bullets", *further, "seat", "aim", "value"],
        (
            [
                spaced(move.alive),
                spaced(move.bullets or ["unlimited"]),
                *(spaced(getattr(move, name) or ["nobody"]) for name in further),
                move.seat,
                describe(move.aim),
                f"{float(payoffs[move.seat - 1]):.6f}",
            ]
            for move, payoffs in moves
        ),
        align="<<" + "<" * len(further) + "><>",
    )


def _show_simulation(simulation: Simulation) -> None:
    print(f"\n{simulation.fights:,} fights, shot by shot, with seed {simulation.seed}")
    means = simulation.payoffs, simulation.errors, simulation.wins, simulation.survivals
    print_table(
        ["seat", "payoff", "standard error", "win", "survival"],
        ([seat, *map(readable, row)] for seat, row in enumerate(zip(*means, strict=True), 1)),
    )


def _remarks(survivors: Survivors, solution: Solution, explains: bool) -> Iterator[str]:
    regret = bound(float(solution.regret)) if solution.regret else "0"
    scripted = [
        s for s in survivors.alive if survivors.full_rules.behaviour[s - 1] is not Behaviour.BEST
    ]
    if len(scripted) == len(survivors.alive):
        yield "Every seat follows a script, so this play need not be an equilibrium."
    elif solution.status is Status.MIXED:
        yield f"Some set of survivors has no pure equilibrium, and mixes. Regret: {regret}."
    else:
        yield f"The equilibrium is pure. Regret: {regret}."
    if 0 < len(scripted) < len(survivors.alive):
        yield f"That covers only the seats that choose. Scripted seats: {spaced(scripted)}."
    if solution.settled is False:
        yield _UNSETTLED
    if solution.several:
        yield "The equilibrium was chosen among several, which pay differently."
    verdicts = {own.air_best for own in solution.openings or () if own}
    if AirBest.DEPENDS in verdicts and not explains:
        yield "Where the verdict is 'depends', --why SEAT shows two equilibria that disagree."
    if AirBest.OPEN in verdicts:
        yield "'open' means that nothing was proved, and that no two equilibria found disagree."
    if solution.turns is None:
        yield "The fight may never end."
    elif solution.turns > sys.float_info.max:
        yield "The expected number of turns is over 1e308."
    else:
        yield f"The expected number of turns is {_number(solution.turns)}."


def _number(value: Fraction | float) -> str:
    return readable(value, _LONGEST_DENOMINATOR)
