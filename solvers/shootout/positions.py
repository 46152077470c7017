"""Lists of a fight's positions, found by following the rules in `game.py`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from gamesweep.solvers.shooting import Firing
from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import Position, Turn
from gamesweep.solvers.shootout.rules import Rules, Seats


def all_positions(rules: Rules) -> list[Position]:
    """List the positions that some play can reach, each before those that follow a hit in it."""
    if rules.has_kernel and rules.bullets is None:
        return [position for alive in sets(rules) for position in positions_of_set(rules, alive)]
    pending = game.starts(rules)
    found = set(pending)
    while pending:
        fresh = set(successors(rules, pending.pop())) - found
        found |= fresh
        pending += fresh
    return sorted(found, key=lambda p: (-sum(p.bullets or ()), _lives_lost(rules, p), p))


def all_turns(rules: Rules) -> list[Turn]:
    """List the states of the game that some play can lead to, including its ends."""
    return [turn for position in all_positions(rules) for turn in game.turns(rules, position)]


def opening_turns(rules: Rules) -> dict[int, list[Turn]]:
    """Return each armed seat's first turn, if nobody has been hit by then.

    Where the order is drawn, that is the turn for which the seat is drawn first of all. An order
    drawn by lot has one such turn for each order of the other seats.
    """
    found: dict[int, list[Turn]] = defaultdict(list)
    turns = [turn for start in game.starts(rules) for turn in game.turns(rules, start)]
    while turns[0].shooters and turns[0].shooters[0] not in found:
        for turn in turns:
            for seat in turn.shooters:
                found[seat].append(turn)
        turns = game.turns(rules, game.after(rules, *turns[0]))
    return dict(found)


def openings(rules: Rules) -> dict[int, Position]:
    """Return the position of each seat's opening turn. The order must not be drawn by lot."""
    return {seat: turn.position for seat, (turn,) in opening_turns(rules).items()}


def loop_through(rules: Rules, turn: Turn) -> list[Turn]:
    """List the shootout turns that repeat for as long as nobody is hit, starting with this one.

    No turn recurs where bullets are limited, since each spends one.
    """
    loop = [turn] if rules.bullets is None else []
    seen = set(loop)
    for known in loop:
        loop += [then for then in game.turns(rules, game.after(rules, *known)) if then not in seen]
        seen.update(loop[len(seen) :])
    return loop


def sets(rules: Rules) -> list[Seats]:
    """List every set of survivors, the largest first."""
    return [alive for size in rules.seats[::-1] for alive in combinations(rules.seats, size)]


def positions_of_set(rules: Rules, alive: Seats) -> list[Position]:
    """List the positions with these survivors, for unlimited bullets in fixed or random order."""
    return sorted({game.after(rules, Position(alive, (), None), (last,)) for last in alive})


def is_possible(rules: Rules, position: Position) -> bool:
    """Return whether a shootout in fixed or random order can reach this position.

    The rules must be ones that the compiled solver covers, and the seats to move must have bullets.
    """
    alive, movers, left, _ = position
    if len(set(alive) & set(rules.seats)) != len(alive) or len(alive) < 2:
        return False
    if rules.bullets is None or left is None or len(left) != rules.players:
        return rules.bullets is None and left is None
    spent = {seat: rules.bullets[seat - 1] - left[seat - 1] for seat in alive}
    if rules.firing is Firing.RANDOM:
        return all(0 <= spent[seat] <= rules.bullets[seat - 1] for seat in alive)
    rounds = {seat: spent[movers[0]] + (seat < movers[0]) for seat in alive}
    return all(0 <= spent[s] == min(rounds[s], rules.bullets[s - 1]) for s in alive)


def successors(rules: Rules, position: Position) -> Iterator[Position]:
    """Yield the positions that can follow one turn in this one, some of them repeatedly."""
    for turn in game.turns(rules, position) if position.movers else ():
        landed: set[Seats] = {()}
        for seat in turn.shooters:
            victims = game.victims(rules, position.alive, seat)
            landed |= {game.with_hit(rules, hits, victim) for victim in victims for hits in landed}
        yield from (game.after(rules, *turn, hits) for hits in landed)


def _lives_lost(rules: Rules, position: Position) -> int:
    """Return a sort key that grows with the lives lost, or 0 if bullets are limited.

    Then the bullets left already order the positions, since each turn spends one.
    """
    if rules.bullets:
        return 0
    return len(position.wounds) - sum(rules.lives[seat - 1] for seat in position.alive)
