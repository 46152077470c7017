"""Print `gamesweep shootout --why`: the outcomes and payoff of each first move of one player."""

from dataclasses import asdict
from typing import Any

from gamesweep.pipeline.cli.printing import print_table
from gamesweep.solvers.shootout.dissent import Dissent
from gamesweep.solvers.shootout.reasons import Choice, Explanation
from gamesweep.solvers.shootout.rules import AIR, AirBest, Behaviour, Firing, Rules
from gamesweep.solvers.shootout.solution import Move, describe, spaced

_MOST_ROWS = 8
_VERDICTS = {
    AirBest.ALWAYS: "Holding is strictly best in every equilibrium.",
    AirBest.NEVER: "Holding is strictly best in no equilibrium.",
    AirBest.OPEN: "Whether another equilibrium disagrees is open.",
}


def as_json(explanation: Explanation) -> dict[str, Any]:
    answer = asdict(explanation)
    for choice in answer["choices"]:
        for outcome in choice["outcomes"]:
            outcome["hits"] = [hit._asdict() for hit in outcome["hits"]]
    if explanation.dissent:
        pairs = zip(answer["dissent"]["witnesses"], explanation.dissent.witnesses, strict=True)
        for shown, witness in pairs:
            shown["moves"] = list(map(move_as_json, witness.moves))
    return answer


def move_as_json(move: Move) -> dict[str, Any]:
    return move._asdict() | vars(move)


def show(explanation: Explanation, rules: Rules) -> None:
    seat, choices = explanation.seat, explanation.choices
    print(f"\nWhy seat {seat} {' or '.join(map(_action, explanation.aim))}")
    for choice in choices:
        print(f"\nIf it {_action(choice.target)}, its payoff is {float(choice.payoff):.6f}:")
        _show_outcomes(choice, seat)
    print(f"\n{_conclusion(explanation, rules)}")
    if rules.discount < 1:
        print("Each payoff is also discounted for the turns up to the next hit.")
    if explanation.dissent:
        _show_dissent(explanation.dissent, seat)
    elif explanation.air_best:
        print(_VERDICTS[explanation.air_best])


def _show_dissent(dissent: Dissent, seat: int) -> None:
    moves = dissent.witnesses[0].moves
    print("\nBut that depends on the equilibrium. Here are two that disagree:")
    print_table(
        ["equilibrium", *map(_mover, moves), f"seat {seat} holds", "fires", "the air gains"],
        (
            [name, *(describe(move.aim) for move in own.moves)]
            + [f"{n:z.6f}" for n in (own.holding, own.firing, own.holding - own.firing)]
            for name, own in zip("AB", dissent.witnesses, strict=True)
        ),
        indent=2,
        align="<" * (1 + len(moves)) + ">",
    )
    first = moves[0]
    left = (("bullets", first.bullets), ("lives", first.lives))
    place = f"They part where seats {spaced(first.alive)} stand"
    place += "".join(f", with {name} {spaced(counts)} left" for name, counts in left if counts)
    if dissent.is_tie:
        print(
            f"{place}.\nSeat {first.seat} gets the same either way, so nothing but habit decides."
        )
    else:
        print(f"{place}.\nIn each, those aims are best replies to each other.")


def _mover(move: Move) -> str:
    waiting = f" (before {spaced(move.waiting)})" if move.waiting else ""
    return f"seat {move.seat}{waiting} aims at"


def _show_outcomes(choice: Choice, seat: int) -> None:
    outcomes = choice.outcomes
    rows = [(each.describe(), float(each.chance), float(each.value)) for each in outcomes]
    if len(rows) > _MOST_ROWS:
        rows, rest = rows[: _MOST_ROWS - 1], outcomes[_MOST_ROWS - 1 :]
        chance = sum(each.chance for each in rest)
        value = sum(each.chance * each.value for each in rest) / chance
        rows.append((f"{len(rest)} less likely ways, on average", float(chance), float(value)))
    print_table(
        ["the next hit", "chance", f"then worth to seat {seat}"],
        ([hits, f"{chance:.6f}", f"{value:.6f}"] for hits, chance, value in rows),
        indent=2,
        align="<>",
    )


def _conclusion(explanation: Explanation, rules: Rules) -> str:
    seat, behaviour = explanation.seat, rules.behaviour[explanation.seat - 1]
    if len(explanation.choices) == 1:
        return f"The rules leave seat {seat} no other choice."
    if behaviour is not Behaviour.BEST:
        return f"Seat {seat} follows the script '{behaviour}', whatever the payoffs."
    if len(explanation.aim) > 1 and rules.firing is Firing.LOT:
        return "These are means over the orders, and the seat's choice depends on the order drawn."
    if len(explanation.aim) > 1:
        return f"Seat {seat} gets the same from each target that it takes, and draws among them."
    (target,) = explanation.aim
    taken = next(choice for choice in explanation.choices if choice.target == target)
    (other,) = (choice for choice in explanation.choices if choice is not taken)
    gain = taken.payoff - other.payoff
    if isinstance(gain, float) and gain <= 1e-12 * taken.payoff:
        return "The two payoffs agree to twelve digits: a tie rule or a tiny difference decides."
    if not gain:
        return "The two payoffs are equal, so the tie rules decide."
    return f"So seat {seat} {_action(target)}, which gains it {float(gain):.6g}."


def _action(target: int) -> str:
    return "holds" if target == AIR else f"fires at seat {target}"
