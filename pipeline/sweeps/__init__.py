"""The games. Each module here is a `pipeline.plan.Game`, named after its config section.

`GAMES` maps section names to games, and `TABLES` maps names to tables. A game is imported when it
is first needed, so listing them costs nothing.
"""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import cast

from pipeline.plan import Game, Table

__all__ = ["GAMES", "TABLES"]


class _Games(Mapping[str, Game]):
    _names = tuple(module.name for module in pkgutil.iter_modules(__path__))

    def __getitem__(self, name: str) -> Game:
        if name not in self._names:
            raise KeyError(name)
        return cast(Game, importlib.import_module(f"{__name__}.{name}"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _Tables(Mapping[str, Table]):
    def __getitem__(self, name: str) -> Table:
        return self._by_name()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name())

    def __len__(self) -> int:
        return len(self._by_name())

    @staticmethod
    def _by_name() -> dict[str, Table]:
        return {table.name: table for game in GAMES.values() for table in game.TABLES}


GAMES: Mapping[str, Game] = _Games()
TABLES: Mapping[str, Table] = _Tables()
