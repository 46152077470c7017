"""The `Game` protocol, and a reader that validates what a game's methods return."""

import inspect
import itertools
import math
import numbers
import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from types import GeneratorType
from typing import Any, Protocol

import numpy as np

from gamesweep.solvers.errors import InputError, TooLargeError

Menu = tuple[tuple[Any, ...], ...]
"""Each player's actions in a state."""

CHANCE_TOLERANCE = 1e-9
"""How far from 1 the sum of some chances may be."""

_MEMBERS = ("players", "start", "actions", "outcomes", "payoffs")
_NUMBERS: Any = (float, int, numbers.Real, np.bool_, Decimal)
_SHORT = reprlib.Repr()
_SHORT.maxtuple = _SHORT.maxlist = _SHORT.maxfrozenset = 12
_SHORT.maxstring = _SHORT.maxother = 120


class Game(Protocol):
    """A finite stochastic game: any object with these members. A state is any hashable value.

    Three more members are optional. `rewards(state, chosen)` gives what each player gets at a
    step. `discount`, a number or one for each player, multiplies all that comes after each step.
    `preference(state)` gives each player a number for each action: of equally good actions, those
    with the lowest are played.
    """

    @property
    def players(self) -> int:
        """The number of players, who are counted from 0."""

    @property
    def start(self) -> Any:
        """The first state."""

    def actions(self, state: Any) -> Sequence[Sequence[Any]] | None:
        """Return each player's actions in a state, or None if the game is over.

        A player who does not move has no actions. If nobody moves, chance does.
        """

    def outcomes(self, state: Any, chosen: Any) -> Iterable[tuple[Any, Any]]:
        """Return pairs of a chance and the next state. `chosen` has each player's action."""

    def payoffs(self, state: Any) -> Sequence[Any]:
        """Return what each player gets if the game ends in a state, or circles through it."""


def is_game_class(candidate: object) -> bool:
    """Return whether something is a class that is meant as a game.

    Two of a game's three methods suffice, so that `Reader` gets to name a misspelt third.
    """
    methods = (getattr(candidate, name, None) for name in ("actions", "outcomes", "payoffs"))
    return isinstance(candidate, type) and sum(map(callable, methods)) >= 2


def show(value: object) -> str:
    """Return a state, an action or a number as a message shows it."""
    return _SHORT.repr(value)


def call(method: str, *arguments: object) -> str:
    """Return a call of one of the game's methods as a message shows it."""
    return f"{method}({', '.join(map(show, arguments))})"


def joint_actions(menu: Menu) -> Iterator[tuple[Any, ...]]:
    """Return every combination of the players' actions. The last player's changes fastest."""
    return itertools.product(*(actions or (None,) for actions in menu))


def _refuse_misread_members(game: Any) -> None:
    """Raise `InputError` for a slip that would otherwise solve another game without any error."""
    if inspect.isroutine(game.start):
        raise InputError("start is a method: make it the first state itself, or add @property")
    for slip, member in (("reward", "rewards"), ("preferences", "preference")):
        if inspect.isroutine(getattr(game, slip, None)) and not hasattr(game, member):
            raise InputError(
                f"the game has a method {slip}, which the solver would ignore: name it {member}, "
                f"or _{slip} if it is only a helper"
            )


class Reader:
    """Calls a game's methods, and checks the form of what they return."""

    def __init__(self, game: Any) -> None:
        if isinstance(game, type):
            raise InputError(f"{game.__name__} is a class: pass a game, as in {game.__name__}(...)")
        if missing := [member for member in _MEMBERS if not hasattr(game, member)]:
            raise InputError(
                f"{type(game).__name__} is not a game, since it lacks {', '.join(missing)}: "
                f"a game has {', '.join(_MEMBERS)}"
            )
        if not isinstance(game.players, numbers.Integral) or game.players < 1:
            raise InputError(f"players is {show(game.players)}: give their number, from 1 up")
        _refuse_misread_members(game)
        self.game, self.players = game, int(game.players)
        self.has_rewards = hasattr(game, "rewards")
        self.has_preference = hasattr(game, "preference")
        discount: Any = getattr(game, "discount", 1)
        self.discounts = list(discount) if _is_sequence(discount) else [discount] * self.players
        if len(self.discounts) != self.players or not all(
            isinstance(own, _NUMBERS) and 0 <= own <= 1 for own in self.discounts
        ):
            raise InputError(
                f"discount is {show(discount)}: give a number from 0 to 1, or one for each player"
            )
        self.start = hashable_state(game.start, "start")
        self._menus: dict[Menu, Menu] = {}

    def menu(self, state: Hashable) -> Menu | None:
        given = self._call("actions", state)
        if given is None:
            return None
        if isinstance(given, Iterator):
            given = list(given)
        if not _is_sequence(given) or len(given) != self.players:
            raise InputError(
                f"{call('actions', state)} gave {show(given)}: give one sequence of actions for "
                f"each of the {self.players} players, or None if the game is over"
            )
        for actions in given:
            if not _is_sequence(actions):
                raise InputError(
                    f"{call('actions', state)} gave a player {show(actions)}: give a list, tuple "
                    "or range of actions, whose order settles ties, and () if there are none"
                )
            if len(actions) > 10**7:
                raise TooLargeError(
                    f"{call('actions', state)} gave a player over 10,000,000 actions"
                )
        menu = tuple(map(tuple, given))
        try:
            known = self._menus.get(menu)
        except TypeError:
            raise InputError(
                f"{call('actions', state)} gave an action that is not hashable, in {show(given)}: "
                "use tuples in place of lists"
            ) from None
        if known is None:
            if any(len(set(actions)) < len(actions) for actions in menu):
                raise InputError(
                    f"{call('actions', state)} gave a player the same action twice, in "
                    f"{show(given)}: list each action once"
                )
            known = self._menus[menu] = menu
        return known

    def outcomes(self, state: Hashable, chosen: tuple[Any, ...]) -> dict[Hashable, Any]:
        """Return the chance of each next state that can follow. The sum is not checked here."""
        given = self._call("outcomes", state, chosen)
        if type(given) is not list and (
            isinstance(given, Mapping) or not isinstance(given, Iterable)
        ):
            raise _not_pairs(state, chosen, given)
        chances: dict[Hashable, Any] = {}
        for pair in given:
            try:
                chance, following = pair
            except (TypeError, ValueError):
                raise _not_pairs(state, chosen, pair) from None
            if not isinstance(chance, _NUMBERS):
                raise _not_pairs(state, chosen, pair)
            if chance:
                try:
                    earlier = chances.get(following)
                except TypeError:
                    hashable_state(following, f"a next state of {call('outcomes', state, chosen)}")
                    raise
                chances[following] = chance if earlier is None else earlier + chance
        if not chances:
            raise wrong_chances(call("outcomes", state, chosen), [])
        return chances

    def payoffs(self, state: Hashable) -> list[Any]:
        return self._one_each("payoffs", state)

    def rewards(self, state: Hashable, chosen: tuple[Any, ...]) -> list[Any]:
        return self._one_each("rewards", state, chosen)

    def preference(self, state: Hashable, menu: Menu) -> list[Any]:
        """Return the game's tie-breaking number for each action in a state, as one flat list.

        A player who does not move gets a single 0.
        """
        given = self._call("preference", state)
        if not (
            _is_sequence(given)
            and [len(own) if _is_sequence(own) else -1 for own in given] == list(map(len, menu))
            and all(isinstance(number, _NUMBERS) for own in given for number in own)
        ):
            raise InputError(
                f"{call('preference', state)} gave {show(given)}: give each player a sequence "
                f"with one number for each of the actions {show(menu)}"
            )
        return [number for own in given for number in (own if len(own) else [0])]

    def _one_each(self, method: str, *arguments: Any) -> list[Any]:
        given = self._call(method, *arguments)
        amounts = list(given) if isinstance(given, Iterator) or _is_sequence(given) else []
        if len(amounts) != self.players or not all(isinstance(x, _NUMBERS) for x in amounts):
            raise InputError(
                f"{call(method, *arguments)} gave {show(amounts or given)}: give one number for "
                f"each of the {self.players} players"
            )
        return amounts

    def _call(self, method: str, *arguments: Any) -> Any:
        try:
            given = getattr(self.game, method)(*arguments)
            return list(given) if type(given) is GeneratorType else given
        except Exception as error:
            error.add_note(f"The game raised this in {call(method, *arguments)}.")
            raise


def hashable_state(state: object, source: str) -> Hashable:
    try:
        hash(state)
    except TypeError:
        raise InputError(
            f"{source} is {show(state)}, which is not hashable: build states from tuples and "
            "frozensets, and not from lists, sets, dicts or arrays"
        ) from None
    return state


def check_chances(source: str, chances: Iterable[Any]) -> None:
    """Raise `InputError` unless the chances are numbers, none negative, that sum to 1."""
    chances = list(chances)
    if not (
        all(isinstance(chance, _NUMBERS) and chance >= 0 for chance in chances)
        and abs(math.fsum(chances) - 1) <= CHANCE_TOLERANCE
    ):
        raise wrong_chances(source, chances)


def wrong_chances(source: str, chances: list[Any]) -> InputError:
    for chance in chances:
        if not isinstance(chance, _NUMBERS) or not chance >= 0:
            return InputError(f"{source} gave the chance {chance}: give numbers from 0 to 1")
    return InputError(f"{source} gave chances that sum to {sum(chances)}: they must sum to 1")


def _is_sequence(value: object) -> bool:
    if type(value) in (tuple, list, range):
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _not_pairs(state: Hashable, chosen: tuple[Any, ...], given: object) -> InputError:
    return InputError(
        f"{call('outcomes', state, chosen)} gave {show(given)}: give a list of pairs, each a "
        "chance and then the next state, as in [(0.5, state), (0.5, other)]"
    )
