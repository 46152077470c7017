"""`gamesweep bidding`: solve a bidding game from its start or any position, and show payoffs."""

from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any

import typer

import gamesweep
from gamesweep.pipeline.cli.bidding import options
from gamesweep.pipeline.cli.bidding.waiting import announce
from gamesweep.pipeline.cli.options import Force, Json
from gamesweep.pipeline.cli.printing import LONGEST_DENOMINATOR, bound, print_table, show_json
from gamesweep.solvers.bidding import Position, Solution, Upcard
from gamesweep.solvers.bidding.game import Game, read_game, read_upcard
from gamesweep.solvers.bidding.game.inputs import spell_cards
from gamesweep.solvers.bidding.optimal.solution import solve_start
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix.exact import Number
from gamesweep.solvers.matrix.precision import is_unique
from gamesweep.solvers.numbers import readable


@options.with_rules(tolerance=options.Tolerance)
def bidding(
    cards: options.Cards = None,
    mine: Annotated[
        str | None, typer.Option(metavar="LIST", help="My hand, such as A,2,3,K.")
    ] = None,
    theirs: Annotated[str | None, typer.Option(metavar="LIST", help="The rival's hand.")] = None,
    pot: Annotated[
        str | None, typer.Option(metavar="POINTS", help="The points carried over from ties.")
    ] = None,
    upcard: Annotated[
        str | None,
        typer.Option(metavar="PRIZE", help="The prize turned up. --prizes need not repeat it."),
    ] = None,
    exact: Annotated[
        bool | None,
        typer.Option(
            "--exact/--compiled", help="Solve in fractions (default up to 5 cards) or floats."
        ),
    ] = None,
    solved: options.Solved = None,
    ranges: Annotated[
        bool, typer.Option(help="Show each probability's range over all optimal mixes.")
    ] = True,
    force: Force = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Solve one bidding game (Goofspiel), from the opening or from any position."""
    prizes, lead = flags.pop("prizes"), flags.pop("lead")
    start = options.given(mine=mine, theirs=theirs, prizes=prizes, lead=lead, pot=pot)
    rules = options.given(**flags)
    if solved is None:
        announce(read_game(cards, upcard=upcard, **rules, **start), exact, force)
        solution = gamesweep.bidding.solve(
            cards, upcard=upcard, exact=exact, force=True, **rules, **start
        )
    elif exact:
        raise InputError(
            "a kept game is stored in floats, not fractions: leave out --exact or --solved"
        )
    else:
        solution = _look_up(solved, cards, rules, start, upcard)
    ranges = ranges and solution.upcards[0].has_ranges
    if as_json:
        show_json(_as_json(solution, ranges))
    else:
        _show(solution, ranges)


def _look_up(
    out: str, cards: str | None, rules: dict[str, Any], start: dict[str, Any], upcard: str | None
) -> Solution:
    """Read a position's solution from a bidding game that a sweep solved and saved in `out`.

    If no hands are given, the position is the start of the game with these prizes and lead.
    """
    from gamesweep.pipeline.store.locations import locate
    from gamesweep.pipeline.store.snapshot import Snapshot
    from gamesweep.pipeline.sweeps import GAMES
    from gamesweep.pipeline.sweeps.bidding.solved import find

    is_opening = not {"mine", "theirs"} & start.keys()
    deck = None
    if is_opening and "prizes" in start:
        typed = read_game(cards, prizes=start["prizes"], ordering="face-up", upcard=upcard)
        deck = typed.start.prizes
    kept = find([Snapshot.of(locate(out))], GAMES, cards, prizes=deck, **rules)
    if is_opening:
        first = kept.with_lead(start.get("lead")).game.start
        start = vars(first) | {"pot": start.get("pot", 0)}
    game = _position_in(
        kept.game, start, upcard, as_typed="face" in rules.get("ordering", "").lower()
    )
    prize = None if upcard is None else read_upcard(game, upcard)
    return solve_start(game, kept.open().upcard, prize)


def _position_in(whole: Game, start: dict[str, Any], upcard: str | None, as_typed: bool) -> Game:
    """Parse a typed position under the rules of `whole`, a bidding game that was solved and saved.

    Face-up prizes are put in that game's order, unless `as_typed` is true.
    """
    rules = whole.rules
    ordering = "face-up" if rules.face_up else "shuffled"
    game = read_game(
        **start,
        upcard=upcard,
        objective=rules.objective,
        ties=rules.ties,
        negative=rules.negative,
        ordering=ordering,
    )
    if as_typed or not rules.face_up:
        return game
    last = whole.start.prizes[-game.cards :]
    if sorted(last) != sorted(game.start.prizes):
        raise InputError(
            f"with {game.cards} cards in hand, the kept game has the prizes {spell_cards(last)} "
            "left: give those, or leave out --solved"
        )
    return replace(game, start=replace(game.start, prizes=last))


def _as_json(solution: Solution, ranges: bool) -> dict[str, Any]:
    return {
        "value": solution.value,
        "bids": solution.position.mine,
        "rival_bids": solution.position.theirs,
        "upcards": [_upcard_as_json(upcard, ranges) for upcard in solution.upcards],
        "error_bound": solution.error_bound,
    }


def _upcard_as_json(upcard: Upcard, ranges: bool) -> dict[str, Any]:
    fields = ("prize", "value", "strategy", "rival_strategy", "payoffs", "bid_values")
    answer = {field: getattr(upcard, field) for field in fields}
    if ranges:
        answer["probability_min"], answer["probability_max"] = zip(*upcard.ranges, strict=True)
    return answer


def _show(solution: Solution, ranges: bool) -> None:
    position = solution.position
    print(solution.rules.describe())
    print(
        f"I hold {spell_cards(position.mine)} against {spell_cards(position.theirs)}. "
        f"The prizes are {spell_cards(position.prizes)}."
        + (f" My lead is {position.lead}." if position.lead else "")
        + (f" The pot holds {position.pot}." if position.pot else "")
    )
    within = "" if solution.exact else f", computed to within {bound(solution.error_bound)}"
    print(f"Value to me: {readable(solution.value)}{within}")
    for upcard in solution.upcards:
        print(f"\nPrize {upcard.prize} turned up: value {readable(upcard.value)}")
        show_mix(position, upcard, ranges)
        _show_payoffs(position, upcard)
        if ranges and not is_unique(upcard.rival_ranges):
            within = "" if solution.exact else " to within the error bound"
            print(
                f"\nThe rival has other optimal mixes{within}.\nAgainst them, the bids that I do "
                "not play may be worth more or less. A sweep, or the other solver, may show one."
            )


def show_mix(position: Position, upcard: Upcard, ranges: bool) -> None:
    columns = {
        "my bid": list(map(str, position.mine)),
        "probability": list(map(readable, upcard.strategy)),
        "value against the rival's mix": list(map(readable, upcard.bid_values)),
    }
    if ranges and not is_unique(upcard.ranges):
        columns["over all optima"] = [f"{least:.4f} to {most:.4f}" for least, most in upcard.ranges]
    print()
    print_table(list(columns), zip(*columns.values(), strict=True))


def _show_payoffs(position: Position, upcard: Upcard) -> None:
    labels = [*(f"bidding {bid}" for bid in position.mine), "rival's mix"]
    cells = _cells([*upcard.payoffs, upcard.rival_strategy])
    print()
    print_table(
        ["my payoff", *(f"against {bid}" for bid in position.theirs)],
        [[label, *row] for label, row in zip(labels, cells, strict=True)],
    )


def _cells(rows: list[tuple[Number, ...]]) -> list[list[str]]:
    """Format the numbers as fractions if all are short, and otherwise as decimals."""
    short = all(_is_short(value) for row in rows for value in row)
    return [[str(value) if short else f"{float(value):z.4f}" for value in row] for row in rows]


def _is_short(value: Number) -> bool:
    return isinstance(value, Fraction) and value.denominator < LONGEST_DENOMINATOR
