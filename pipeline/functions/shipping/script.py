"""Tell whether a script or notebook may have changed an object since its module was imported.

An object that cannot be pickled, such as a connection, is made again by the worker's import. That
is the wrong object after `model.DB = connect("other.db")` or `model.DB.execute("insert ...")`.
Two such objects cannot be compared, so the script's code is searched for their names.
"""

import dis
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from types import CodeType

from gamesweep.pipeline.functions.identity import codes_in
from gamesweep.pipeline.functions.loading import is_user_code, user_modules
from gamesweep.pipeline.functions.shipping.modules import compiled, source_of

_LOADS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "LOAD_CONST")


class Script:
    """The user's running code, a notebook's earlier cells, and the functions that they name."""

    def __init__(self, swept: Collection[CodeType]) -> None:
        """`swept` is the function's own code, which may use an object, as it does on a worker."""
        frames = (f for top in sys._current_frames().values() for f, _ in traceback.walk_stack(top))
        cells = getattr(sys.modules["__main__"], "_ih", ())  # IPython's history
        started = [f.f_code for f in frames if is_user_code(f.f_globals)]
        started += filter(None, map(compiled, cells))
        files = filter(None, (compiled(source_of(module)) for module in user_modules().values()))
        defined = [code for top in (*started, *files) for code in codes_in(top)]
        run, own = _reached(started, defined), {c.co_qualname for c in _reached(swept, defined)}
        self._used = {name for code in run if code.co_qualname not in own for name in _loaded(code)}
        steps = (step for code in run for step in dis.get_instructions(code))
        self._assigned = {s.argval for s in steps if s.opname in ("STORE_ATTR", "STORE_GLOBAL")}
        # Python's own prompt keeps no earlier lines.
        self._is_unknown = "setattr" in self._used or (hasattr(sys, "ps1") and not cells)

    def may_have_changed(self, names: Sequence[str]) -> bool:
        """Tell it for the object that a module's variable and then these attributes lead to."""
        return self._is_unknown or names[-1] in self._used or not self._assigned.isdisjoint(names)


def _reached(start: Iterable[CodeType], defined: Sequence[CodeType]) -> set[CodeType]:
    """Return this code, with every function that it may call by name, directly or not."""
    reached, new = set[CodeType](), set(start)
    while new:
        reached |= new
        names = {name for code in new for name in _loaded(code)}
        constants = (each for code in new for each in code.co_consts if type(each) is CodeType)
        inner = {code for code in constants if "<" in code.co_qualname}  # Such as lambdas
        new = (inner | {code for code in defined if code.co_name in names}) - reached
    return reached


def _loaded(code: CodeType) -> Iterator[str]:
    """Yield the variables, attributes and strings that code reads, or imports under a new name."""
    for step, following in pairwise(dis.get_instructions(code)):
        is_renamed = step.opname == "IMPORT_FROM" and following.argval != step.argval
        if (step.opname in _LOADS or is_renamed) and isinstance(step.argval, str):
            yield step.argval
