"""The code that `play` and `advise` share: the policy, the prompts and the cost of each bid."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import gamesweep
from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.bidding.waiting import announce
from gamesweep.pipeline.cli.printing import bound
from gamesweep.solvers.bidding import OptimalPolicy, Position, Upcard
from gamesweep.solvers.bidding.game import read_game
from gamesweep.solvers.bidding.game.inputs import FACES, is_order
from gamesweep.solvers.errors import InputError

T = TypeVar("T")

_DIGITS = 4


class Round(NamedTuple):
    position: Position
    upcard: Upcard
    bid: int
    rival_bid: int

    def after(self, policy: OptimalPolicy) -> Position:
        return self.position.after(self.upcard.prize, self.bid, self.rival_bid, policy.rules)

    def cost(self, bid: int) -> float:
        """Return the expected payoff that a bid loses against the rival's optimal mix."""
        bid_value = self.upcard.bid_values[self.position.mine.index(bid)]
        return max(float(self.upcard.value - bid_value), 0.0)

    def rival_cost(self) -> float:
        upcard, column = self.upcard, self.position.theirs.index(self.rival_bid)
        pairs = zip(upcard.strategy, upcard.payoffs, strict=True)
        return max(float(sum(weight * row[column] for weight, row in pairs) - upcard.value), 0.0)

    def taker(self, policy: OptimalPolicy, rival: str) -> str:
        """Return words for who wins this round's prize: "you take", "<rival> takes" and so on."""
        if self.bid == self.rival_bid:
            return "nobody takes"
        stake = self.upcard.prize + self.position.pot
        lower_bid_takes = policy.rules.swing(stake) != stake
        return "you take" if (self.bid < self.rival_bid) == lower_bid_takes else f"{rival} takes"


def open_policy(
    solved: str | None, cards: str | None, usual_cards: int, rules: dict[str, Any], force: bool
) -> OptimalPolicy:
    if solved is not None:
        return open_results(solved).policy(cards, **rules)
    if cards is None and "prizes" not in rules and not is_order(rules.get("ordering", "")):
        cards = str(usual_cards)
    announce(read_game(cards, **rules), None, force, whole=True)
    return gamesweep.bidding.optimal_policy(cards, force=True, **rules)


def ask(prompt: str, read: Callable[[str], T | None], policy: OptimalPolicy) -> T | None:
    """Prompt until `read` accepts the answer. Returns None if the user quits.

    `q` also quits, unless the game has a queen.
    """
    has_queen = FACES["Q"] in (*policy.start.mine, *policy.start.prizes)
    while True:
        try:
            answer = input(prompt).strip().lower()
        except EOFError:
            print()
            return None
        if answer in ("quit", "exit") or (answer == "q" and not has_queen):
            return None
        try:
            if (taken := read(answer)) is not None:
                return taken
        except InputError as error:
            print(error)


def show_cards(position: Position, rivals: str) -> None:
    held = {"Prizes left": position.prizes, rivals: position.theirs, "Your cards": position.mine}
    for label, cards in held.items():
        print(f"  {label + ':':17}", *cards)


def outcome(end: Position) -> str:
    if not end.lead:
        return "A draw."
    return f"You {'win' if end.lead > 0 else 'lose'} by {abs(end.lead)}."


def format_value(value: float) -> str:
    return f"{value:z.{_DIGITS}f}"


def error_note(rounds: Sequence[Round]) -> str:
    """Return a sentence on the precision of the bids' costs, or "" if all printed digits hold."""
    error = 2 * max(played.upcard.error_bound for played in rounds)
    return f" Each cost is right to within {bound(error)}." if error > 10**-_DIGITS / 2 else ""
