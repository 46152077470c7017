"""Notice a bot that remembers earlier rounds, and play it one whole game at a time.

Matches and best replies ask a policy about many games' positions at once, round by round. That is
right only if the answer depends on the arguments alone.
"""

import contextlib
import copy
import gc
import math
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.strategies.base import Rounds, Strategy
from gamesweep.solvers.bidding.strategies.user import DrawnBidsError, UserStrategy
from gamesweep.solvers.errors import InputError, TooLargeError
from gamesweep.solvers.progress import Progress

Question = tuple[Position, int, Rounds]
Player = Callable[[Position, int, Rounds], Mapping[int, float]]
Choose = Callable[[Mapping[int, float]], int]

_FIRST_GAMES, _MORE_GAMES = 20, 400
"""The games in which every bot is tested for memory, and those for one whose variables change."""
_MOST_OBJECTS = 5000


class Bot(UserStrategy):
    """A user's function of one position, which may keep notes between its calls."""

    def __init__(self, game: Game, policy: Callable[..., Any]) -> None:
        super().__init__(game, policy, batch=False)
        self._variables = _fingerprint(policy)
        self.has_changed = self._variables is None
        """Whether the bot's variables have changed. A cache changes them too."""
        self.after_asking = self._note_changes

    def _note_changes(self) -> None:
        self.has_changed = self.has_changed or _fingerprint(self.policy) != self._variables

    def remembers(self, rival: Strategy | None, thorough: bool) -> bool:
        """Play some whole games, and tell whether the same questions get other answers if shuffled.

        Without a `rival`, it plays against random bids. A `thorough` test has many more games.
        """
        chance, asked = random.Random(0), list[tuple[Question, Mapping[int, float]]]()
        against = player_of(rival) if rival else lambda seen, *_: dict.fromkeys(seen.mine, 1)

        def noting(position: Position, prize: int, history: Rounds) -> Mapping[int, float]:
            asked.append(((position, prize, history), self.ask_once(position, prize, history)))
            self._note_changes()
            return asked[-1][1]

        for _ in range(_MORE_GAMES if thorough else _FIRST_GAMES):
            play_one(self.game, noting, against, _drawing(chance))
        if self._answers_alike(chance.sample(asked, len(asked))):
            return False
        # A bot that only draws its bids changes no variable, and does not repeat a game.
        return self.has_changed or self._answers_alike(asked)

    def _answers_alike(self, asked: Sequence[tuple[Question, Mapping[int, float]]]) -> bool:
        with contextlib.suppress(Exception):  # Out of turn, a bot may fail in any way.
            answers = [self.ask_once(*question) for question, _ in asked]
            return answers == [answer for _, answer in asked]
        return False


@contextlib.contextmanager
def refusing_memory(strategies: Sequence[Strategy]) -> Iterator[None]:
    """Wrap a computation that asks out of turn, and raise `MemoryFoundError` if it was wrong to.

    With two strategies, each is tested against the other.
    """
    pairs = zip(strategies, strategies[::-1], strict=True)
    bots = [(bot, None if rival is bot else rival) for bot, rival in pairs if isinstance(bot, Bot)]

    def test(thorough: bool) -> None:
        for bot, rival in bots:
            shares = isinstance(rival, Bot) and rival.policy is bot.policy
            if (bot.has_changed or not thorough) and bot.remembers(
                None if shares else rival, thorough
            ):
                raise MemoryFoundError(
                    f"{bot.label} remembers earlier rounds, so it cannot be asked out of turn: "
                    "give it a parameter history, and let it keep no notes of its own"
                )

    test(thorough=False)
    try:
        yield
    except TooLargeError:
        raise
    except Exception:
        test(thorough=True)
        raise
    test(thorough=True)


class MemoryFoundError(InputError):
    pass


def player_of(strategy: Strategy) -> Player:
    if isinstance(strategy, Bot):
        return strategy.ask_once
    known: dict[Any, dict[int, float]] = {}

    def ask(position: Position, prize: int, history: Rounds) -> dict[int, float]:
        if (key := (position, prize, history * strategy.needs_history)) not in known:
            mix = strategy.mix_in(position, prize, history)
            known[key] = {bid: chance for bid, chance in mix.items() if chance}
        return known[key]

    return ask


def play_one(game: Game, first: Player, second: Player, choose: Choose) -> int:
    """Play a game to its end, and return the first player's margin."""
    mine, theirs = game.start, game.mirrored().start
    rounds: Rounds = ()
    mirrored: Rounds = ()
    while prizes := mine.prizes:
        shares = {each: prizes.count(each) / len(prizes) for each in prizes}
        prize = choose({prizes[0]: 1.0} if game.rules.face_up else shares)
        bid, rival_bid = choose(first(mine, prize, rounds)), choose(second(theirs, prize, mirrored))
        mine = mine.after(prize, bid, rival_bid, game.rules)
        theirs = replace(mine, mine=mine.theirs, theirs=mine.mine, lead=-mine.lead)
        rounds, mirrored = (*rounds, (prize, bid, rival_bid)), (*mirrored, (prize, rival_bid, bid))
    return mine.lead


def players_apart(first: Strategy, second: Strategy) -> tuple[Player, Player]:
    """Return the two players. A bot that plays against itself gets a copy with its own memory."""
    if isinstance(first, Bot) and isinstance(second, Bot) and first.policy == second.policy:
        (second := copy.copy(second)).policy = _private_copy(first.policy)
    return player_of(first), player_of(second)


def every_game(
    game: Game, players: tuple[Player, Player], most_games: float
) -> tuple[np.ndarray, np.ndarray]:
    """Play every possible game from its start. Return the margins, and the chance of each.

    Raises `TooLargeError` beyond `most_games`, and `DrawnBidsError` if a game does not repeat.
    """
    margins, chances, depth = list[int](), list[float](), 0
    path: list[tuple[list[tuple[int, float]], int]] = []
    """Each choice of the game being played: its options with their chances, and the one taken."""

    def choose(options: Mapping[int, float]) -> int:
        nonlocal depth
        if depth == len(path):
            path.append((list(options.items()), 0))
        listed, taken = path[depth]
        if listed != list(options.items()):
            raise DrawnBidsError
        depth += 1
        return listed[taken][0]

    for _ in range(2):  # The first game twice, since there may be no other to compare it with.
        depth = 0
        play_one(game, *players, choose)
    while path:
        if max(len(margins), math.prod(len(listed) for listed, _ in path)) > most_games:
            raise TooLargeError("these bots have too many games for an exact answer: sample them")
        depth = 0
        margins.append(play_one(game, *players, choose))
        chances.append(math.prod([listed[taken][1] for listed, taken in path]))
        while path and path[-1][1] + 1 == len(path[-1][0]):
            path.pop()
        if path:
            path[-1] = path[-1][0], path[-1][1] + 1
    return np.array(margins), np.array(chances)


def sampled_games(
    game: Game, players: tuple[Player, Player], count: int, seed: int, progress: Progress
) -> Iterator[np.ndarray]:
    """Yield the final margins of `count` seeded games, in batches."""
    progress.begin(f"Playing {count:,} games, one at a time", count)
    choose = _drawing(random.Random(seed))
    for start in range(0, count, 100):
        yield np.array([play_one(game, *players, choose) for _ in range(min(100, count - start))])
        progress.advance(100)


def _drawing(chance: random.Random) -> Choose:
    return lambda options: chance.choices(list(options), list(options.values()))[0]


def _private_copy(policy: Any) -> Any:
    """Copy a bot with its attributes, its closure and the globals of its module."""
    home = sys.modules.get(getattr(policy, "__module__", ""))
    is_listed = not home or home.__name__ in cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        if not is_listed:
            cloudpickle.register_pickle_by_value(home)
            stack.callback(cloudpickle.unregister_pickle_by_value, home)
        try:
            return pickle.loads(cloudpickle.dumps(policy))
        except Exception as error:
            raise InputError(
                f"a bot that keeps notes must be copied to play itself, which fails ({error}): "
                "give it a parameter history instead"
            ) from None


def _fingerprint(policy: Any) -> list[Any] | None:
    """List the values that a bot can reach, or return None if there are too many to compare."""
    values: list[Any] = []
    seen, waiting = set(), [policy]
    home = getattr(policy, "__module__", None)
    while waiting:
        if len(values) + len(waiting) > _MOST_OBJECTS:
            return None
        if isinstance(each := waiting.pop(), int | float | str | bytes | None):
            values.append(repr(each))
        elif id(each) not in seen and not isinstance(each, ModuleType):
            seen.add(id(each))
            is_foreign = isinstance(each, type | FunctionType) and each.__module__ != home
            if isinstance(each, np.ndarray):
                values.append(hash(each.tobytes()))
            elif type(each) is FunctionType and (each.__closure__ or not is_foreign):
                used = [] if is_foreign else map(each.__globals__.get, each.__code__.co_names)
                waiting += [each.__closure__, each.__defaults__, vars(each), *used]
            elif not is_foreign:
                values.append(type(each))
                waiting += gc.get_referents(each)
    return values
