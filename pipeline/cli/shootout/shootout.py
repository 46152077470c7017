"""`gamesweep shootout`: one fight of 2 to 16 seats, with the reason for each target."""

import sys
from typing import Annotated

import typer

from gamesweep.pipeline import units
from gamesweep.pipeline.cli.options import (
    Force,
    Json,
    Simulate,
    SimulationSeed,
    add_options,
    require_simulation,
)
from gamesweep.pipeline.cli.printing import show_json
from gamesweep.pipeline.cli.shootout import answer as shootout_answer
from gamesweep.pipeline.cli.shootout import intervals as shootout_intervals
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.shootout import api, cost, reasons, thresholds
from gamesweep.solvers.shootout.inputs import read_accuracies
from gamesweep.solvers.shootout.rules import RULES
from gamesweep.solvers.shootout.survivors import Survivors
from gamesweep.solvers.shootout.values import PolicyValues

_NOTICEABLE_SECONDS = 5
_RULE_OPTIONS = {
    name: (Annotated[str, typer.Option(help=f"{rule.description}.")], rule.default)
    for name, rule in RULES.items()
}


@add_options("accuracies", _RULE_OPTIONS)
def shootout(
    accuracies: Annotated[
        list[str],
        typer.Argument(
            metavar="X1 X2 ...",
            help="Each seat's chance of a hit: 0.3, 1/3 or 30%. "
            "Give x for one of them to list the intervals of x, with the openings in each.",
        ),
    ],
    exact: Annotated[
        bool | None,
        typer.Option(
            "--exact/--compiled", help="Solve in fractions (default for small fights) or floats."
        ),
    ] = None,
    simulate: Simulate = None,
    seed: SimulationSeed = None,
    policy: Annotated[
        bool, typer.Option("--policy", help="List every position's move and its value.")
    ] = False,
    why: Annotated[
        str | None,
        typer.Option(metavar="SEAT", help="Explain this seat's opening: who is hit next, and how."),
    ] = None,
    alive: Annotated[
        str | None,
        typer.Option(
            metavar="SEATS",
            help="Ask about the later position in which only these stand, such as 1,3,4. "
            "--bullets and --lives then say what each seat has left.",
        ),
    ] = None,
    force: Force = False,
    as_json: Json = False,
    **given_rules: str,
) -> None:
    """Solve one shootout of 2 to 16 players: who fires at whom, who holds, and who survives."""
    require_simulation(simulate, seed)
    if any(map(thresholds.is_unknown, accuracies)):
        _refuse_beside_x(exact=exact, simulate=simulate, policy=policy, why=why)
        return _find_intervals(accuracies, alive, given_rules, force, as_json)
    everyone = read_accuracies(accuracies)
    survivors = Survivors.read(alive, len(everyone), given_rules)
    x, rules = survivors.select(everyone), survivors.rules
    seat = None if why is None else reasons.read_seat("--why", why, survivors)
    trial = None if simulate is None else api.read_trial(simulate, 0 if seed is None else seed)
    exact, needed = api.plan(x, rules, exact, force)
    if policy:
        cost.require(cost.listing(rules), force, "leave out --policy")
    _announce(needed)
    solution = api.solve_checked(x, rules, exact, force, _announce_settling)

    answer = shootout_answer.Answer(survivors.solution(solution))
    if solution.policy:
        values = PolicyValues(x, rules, solution.policy, solution._is_exact)
        if policy:
            answer.moves = [(survivors.move(m), survivors.by_team(p)) for m, p in values.moves()]
        if seat:
            answer.explanation = reasons.explanation(x, values, solution, seat, survivors)
        if trial:
            answer.simulation = survivors.simulation(api.play_out(x, rules, solution, *trial))
    if as_json:
        return show_json(shootout_answer.as_json(answer, policy, seat is not None))
    return shootout_answer.show(everyone, survivors, answer)


def _refuse_beside_x(**options: object) -> None:
    for name, value in options.items():
        if value not in (None, False):
            raise InputError(
                f"--{name} asks about one fight: leave it out, or give a number in place of x"
            )


def _find_intervals(
    accuracies: list[str], alive: str | None, rules: dict[str, str], force: bool, as_json: bool
) -> None:
    known, seat = thresholds.read_with_unknown(accuracies)
    survivors = Survivors.read(alive, len(known), rules)
    if seat not in survivors.alive:
        raise InputError(f"x is the accuracy of seat {seat}, which has fallen: add it to --alive")
    _announce(thresholds.require_affordable(survivors.select(known), survivors.rules, force))
    own = survivors.alive.index(seat) + 1
    intervals = thresholds.search(survivors.select(known), own, survivors.rules)
    if as_json:
        return shootout_intervals.show_as_json(intervals, seat, survivors)
    shootout_answer.show_heading(survivors)
    return shootout_intervals.show(intervals, known, seat, survivors)


def _announce_settling(seconds: float) -> None:
    if seconds > _NOTICEABLE_SECONDS:
        print(f"Deciding near ties exactly: roughly {units.duration(seconds)}.", file=sys.stderr)


def _announce(needed: cost.Cost) -> None:
    if needed.seconds > _NOTICEABLE_SECONDS:
        print(f"Solving: roughly {units.duration(needed.seconds)}.", file=sys.stderr)
