"""`gamesweep truel`: one truel, solved exactly, with the reason for each target."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from typing import Annotated, Any

import typer

import gamesweep
from gamesweep.pipeline.cli.options import Json, Simulate, SimulationSeed, require_simulation
from gamesweep.pipeline.cli.printing import print_table, show_json
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_chance, parse_word, readable, spell
from gamesweep.solvers.truel import Play, Simulation, Solution
from gamesweep.solvers.truel.rules import (
    RANKS,
    SEATS,
    Air,
    Firing,
    Rules,
    Targets,
    Verdict,
    fight_ends,
    parse_firing,
    spell_target,
)

_LONGEST_DENOMINATOR = 10**12


def truel(
    accuracies: Annotated[
        list[str],
        typer.Argument(metavar="X1 X2 X3", help="Each seat's chance of a hit: 0.3, 1/3 or 30%."),
    ],
    firing: Annotated[str, typer.Option(help="fixed, random or simultaneous.")] = "fixed",
    air: Annotated[str, typer.Option(help="allowed or forbidden.")] = "allowed",
    targets: Annotated[
        str | None,
        typer.Option(help="Evaluate this play, such as 0,3,2: each seat's target; 0 is the air."),
    ] = None,
    simulate: Simulate = None,
    seed: SimulationSeed = None,
    as_json: Json = False,
) -> None:
    """Solve one truel exactly: whom each seat should fire at, and who survives."""
    require_simulation(simulate, seed)
    x = tuple(map(parse_chance, accuracies))
    if len(x) != len(SEATS):
        raise InputError(f"give three accuracies, not {len(x)}, as in: gamesweep truel 1/3 2/3 1")
    rules = Rules(parse_firing(firing), parse_word(air, Air))
    solution = gamesweep.truel.solve(x, firing=firing, air=air)
    shown = (
        solution.targets if targets is None else re.split(r"\s*,\s*|\s+", targets.strip("[( )]"))
    )
    play = simulation = None
    if shown is not None:
        play = gamesweep.truel.evaluate(x, shown, firing=firing, air=air)
        if simulate is not None:
            simulation = gamesweep.truel.simulate(
                x, play.targets, simulate, seed=0 if seed is None else seed, firing=firing
            )
    if as_json:
        show_json(_as_json(solution, play, simulation))
    else:
        _show(x, rules, solution, play, simulation)


def _as_json(solution: Solution, play: Play | None, simulation: Simulation | None) -> Any:
    answer = {
        "targets": play and play.targets,
        "wins": play and play.wins,
        "air_gain": solution.air_gain,
        "equilibria": solution.equilibria,
        "is_equilibrium": play and play.is_equilibrium,
        "options": play and play.options,
        "air_verdict": solution.air_verdict,
        "peace_price": solution.peace_price,
        "lineup": solution.lineup,
    }
    return answer | ({"simulation": asdict(simulation)} if simulation else {})


def _show(
    x: tuple[Fraction, ...],
    rules: Rules,
    solution: Solution,
    play: Play | None,
    simulation: Simulation | None,
) -> None:
    if play:
        _show_table(
            f"The truel with {rules.firing} firing, the air {rules.air}",
            ("seat", "accuracy", "rank", "target", "wins"),
            SEATS,
            map(spell, x),
            map(RANKS.get, solution.lineup),
            map(spell_target, play.targets),
            map(_number, play.wins),
        )
        moment = "its own turn" if rules.firing is Firing.FIXED else "the start"
        _show_table(
            f"Each seat's chance from {moment}, if it alone changes target (* its own)",
            ("seat", "target", "chance"),
            *zip(*_options(play), strict=True),
        )
    if play and simulation:
        _show_table(
            f"{simulation.fights:,} fights, shot by shot, with seed {simulation.seed}",
            ("seat", "frequency", "95% confidence interval", "exact"),
            SEATS,
            (f"{frequency:.6f}" for frequency in simulation.frequencies),
            (f"{low:.6f} to {high:.6f}" for low, high in simulation.intervals),
            map(_number, play.wins),
        )
    for sentence in (*_about_the_play(x, play), *_about_the_point(solution)):
        print(sentence)


def _show_table(caption: str, headings: Sequence[str], *columns: Iterable[object]) -> None:
    print(caption, end="\n\n")
    print_table(headings, zip(*columns, strict=True), indent=2)
    print()


def _options(play: Play) -> Iterator[tuple[str, str, str]]:
    for seat, own, chances in zip(SEATS, play.targets, play.options, strict=True):
        for place, (option, chance) in enumerate(chances.items()):
            target = spell_target(option) + " *" * (option == own)
            yield "" if place else str(seat), target, _number(chance)


def _about_the_play(x: tuple[Fraction, ...], play: Play | None) -> list[str]:
    if play is None:
        return ["There is no pure equilibrium."]
    sentences = []
    if not fight_ends(x, play.targets):
        sentences.append("The fight never ends.")
    elif sum(play.wins) < 1:
        sentences.append(f"Nobody survives with chance {_number(1 - sum(play.wins, Fraction()))}.")
    for seat, own, chances in zip(SEATS, play.targets, play.options, strict=True):
        best = max(chances, key=chances.__getitem__)
        if chances[best] > chances[own]:
            sentences.append(
                f"No equilibrium: seat {seat} does better to aim at {spell_target(best)}."
            )
    return sentences


def _about_the_point(solution: Solution) -> list[str]:
    sentences = []
    if solution.targets is not None:
        others = [_listed(way) for way in solution.equilibria if way != solution.targets]
        which = "reported equilibrium" if others else "only pure equilibrium"
        sentences.append(f"The {which} has the targets {_listed(solution.targets)} (0 is the air).")
        if others:
            sentences.append(f"Other equilibria: {'; '.join(others)}.")
    if solution.air_gain is not None:
        change = "gains" if solution.air_verdict is Verdict.BETTER else "loses"
        amount = _number(abs(solution.air_gain)) if solution.air_gain else "nothing"
        sentences.append(f"In equilibrium the weakest {change} {amount} by taking the air.")
    if solution.peace_price is not None:
        sentences.append(f"The price of peace is {_number(solution.peace_price)}.")
    return sentences


def _listed(targets: Targets) -> str:
    return ",".join(map(str, targets))


def _number(chance: Fraction) -> str:
    return readable(chance, _LONGEST_DENOMINATOR)
