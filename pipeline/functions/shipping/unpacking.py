"""Rebuild a user's modules and function in a child process. Pickles call the public functions."""

import __future__

import ast
import builtins
import contextlib
import importlib
import importlib.machinery
import linecache
import os
import pickle
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions.inputs import FileWatcher
from gamesweep.pipeline.functions.loading import user_traceback
from gamesweep.pipeline.functions.randomness import SharedGenerators
from gamesweep.pipeline.functions.shipping.settings import write_settings

PYTHON = "{}.{}".format(*sys.version_info)


class Source(NamedTuple):
    text: str
    file: str | None
    folders: list[str] | None
    """Where a package's modules are, or None for a module that is no package."""


class Parcel(NamedTuple):
    python: str
    packed_at: int
    """The client's time, in nanoseconds."""
    directory: str
    import_path: list[str]
    sources: Mapping[str, Source]
    lines: Mapping[str, list[str]]
    imports: Sequence[str]
    """The user's modules to import, in the order in which the client did."""
    libraries: Collection[str]
    named_files: Sequence[str]
    """The strings in the user's code that are the paths of files, other than of code."""
    settings: bytes
    objects: bytes


def unpack(packed: bytes) -> tuple[Callable[..., Any], SharedGenerators, FileWatcher]:
    """Load a user's function. This changes the whole process, so use a child process."""
    parcel: Parcel = pickle.loads(packed)
    if parcel.python != PYTHON:  # Another version's bytecode would crash this process.
        raise RunError(f"A worker has Python {PYTHON}. It needs the client's, {parcel.python}.")
    with contextlib.suppress(OSError):  # Another machine may lack this directory.
        os.chdir(parcel.directory)
    sys.path[:0] = parcel.import_path
    sys.meta_path.insert(0, _Importer(parcel.sources))
    for file, lines in parcel.lines.items():
        linecache.cache[file] = (0, None, lines, file)
    try:
        write_settings(settings := pickle.loads(parcel.settings))
        for name in parcel.imports:
            importlib.import_module(name)
        function, variables, generators = pickle.loads(parcel.objects)
        for holder, values in variables:
            for name, value in values.items():
                if vars(holder).get(name, holder) is not value:
                    with contextlib.suppress(AttributeError, TypeError):  # It is read-only.
                        setattr(holder, name, value)
        write_settings(settings, parcel.libraries)
    except Exception as error:
        raise RunError(
            f"A worker cannot load the function:\n{user_traceback(error)}\n"
            "Install what it imports on the workers."
        ) from None
    sys.meta_path.insert(0, shared := SharedGenerators(generators))
    return function, shared, FileWatcher(parcel.packed_at, parcel.named_files)


class _Importer:
    """Imports the user's modules from the source that came with the function."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources

    def find_spec(self, name: str, *where: object) -> importlib.machinery.ModuleSpec | None:
        if not (source := self._sources.get(name)):
            return None
        spec = importlib.machinery.ModuleSpec(name, self, origin=source.file)  # type: ignore[arg-type]
        spec.submodule_search_locations, spec.has_location = source.folders, bool(source.file)
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def get_resource_reader(self, name: str) -> Any:
        """Let `importlib.resources` find a package's data files."""
        file = self._sources[name].file or ""
        return importlib.machinery.SourceFileLoader(name, file).get_resource_reader(name)

    def exec_module(self, module: ModuleType) -> None:
        """Run a module's top level, statement by statement.

        A statement that worked on the client may fail here, such as one that makes a folder or
        reads the keyboard. It is skipped, since the client's variables arrive afterwards.
        """
        text, file = self._sources[module.__name__].text, vars(module).get("__file__") or ""
        linecache.cache[file] = (0, None, text.splitlines(keepends=True), file)
        tree = ast.parse(text, file)
        is_lazy = __future__.annotations.compiler_flag
        flags = compile(tree, file, "exec", dont_inherit=True).co_flags & is_lazy
        for statement in tree.body:
            code = compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True)
            try:
                exec(code, vars(module))
            except (Exception, SystemExit) as error:
                print(f"A worker skips line {statement.lineno} of {file}: {error!r}")
        module.__doc__ = ast.get_docstring(tree, clean=False)


def new_module(fields: Mapping[str, Any], is_listed: bool) -> ModuleType:
    """Make the empty module of a script or a notebook, in which its functions then live."""
    module = ModuleType(fields.get("__name__", ""))
    vars(module).update(fields, __builtins__=builtins)
    if is_listed:
        sys.modules[module.__name__] = module
    return module


def new_function(code: CodeType, module: ModuleType, cells: Any) -> FunctionType:
    return FunctionType(code, vars(module), closure=cells)


def complete(function: FunctionType, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    """Give a function its fields and its globals, which may refer to the function itself."""
    fields, variables = state
    for name, value in fields.items():
        setattr(function, name, value)
    function.__globals__.update(variables)


def fill(cell: CellType, state: tuple[Any]) -> None:
    (cell.cell_contents,) = state


def stand_in(holder: Any, path: Sequence[Any], kind: str, is_changed: bool = False) -> Any:
    """Return this process's own object at `path`, in place of one that cannot be pickled."""
    found = holder
    with contextlib.suppress(LookupError, TypeError):
        for step in path:
            found = found[step[0]] if isinstance(step, tuple) else vars(found)[step]
        if type(found).__name__ == kind and not is_changed:
            return found
    changed = " that your script may have replaced or changed" * is_changed
    return _Unavailable(f"{path[0]} holds a {kind}{changed}")


class _Unavailable:
    """Stands for an object that could not be sent, and fails only if the function uses it."""

    def __init__(self, what: str) -> None:
        self._what = what

    def _fail(self, *arguments: object, **keywords: object) -> NoReturn:
        raise RunError(
            f"{self._what}, which cannot be sent to the workers. Make it inside the function, or "
            "at the top of an imported module, where only the function uses it."
        )

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # Python asks for these as it loads the other objects.
            raise AttributeError(name)
        self._fail()

    __call__ = __bool__ = __iter__ = __next__ = __getitem__ = __enter__ = __exit__ = _fail
