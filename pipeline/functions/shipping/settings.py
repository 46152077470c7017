"""Copy the settings that a script can change inside Python or a library, and that alter results."""

import decimal
import importlib
import locale
import os
import sys
import warnings
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple


class _Setting(NamedTuple):
    module: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], object]


_DECIMAL = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp", "traps")


def _write_decimal(module: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():  # In place, since a variable may hold the context.
        setattr(module.getcontext(), name, value)


def _read_decimal(module: Any) -> dict[str, Any]:
    context = decimal.getcontext()
    return {name: getattr(context, name) for name in _DECIMAL} | {"traps": dict(context.traps)}


def _write_filters(module: Any, filters: list[Any]) -> None:
    warnings.resetwarnings()
    module.filters[:] = filters


def _read_pandas(module: Any) -> dict[str, Any]:
    groups = {group: getattr(module.options, group).d for group in ("compute", "future", "mode")}
    return {f"{group}.{name}": value for group in groups for name, value in groups[group].items()}


def _write_pandas(module: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items() - _read_pandas(module).items():
        module.set_option(name, value)


_SETTINGS = {
    "sys.argv": _Setting("sys", lambda m: m.argv, lambda m, v: setattr(m, "argv", list(v))),
    "the recursion limit": _Setting(
        "sys", lambda m: m.getrecursionlimit(), lambda m, v: m.setrecursionlimit(v)
    ),
    "the longest integer": _Setting(
        "sys", lambda m: m.get_int_max_str_digits(), lambda m, v: m.set_int_max_str_digits(v)
    ),
    "the locale": _Setting(
        "locale",
        lambda m: m.setlocale(locale.LC_NUMERIC),
        lambda m, v: m.setlocale(locale.LC_NUMERIC, v),
    ),
    "the filters of warnings": _Setting(
        "warnings",
        # A library's filter for its own category would only make the worker import that library.
        lambda m: [f for f in m.filters if f[0] == "error" or f[2].__module__ == "builtins"],
        _write_filters,
    ),
    "decimal's context": _Setting("decimal", _read_decimal, _write_decimal),
    "numpy.seterr": _Setting("numpy", lambda m: m.geterr(), lambda m, v: m.seterr(**v)),
    "NumPy's print options": _Setting(
        "numpy",
        lambda m: {k: v for k, v in m.get_printoptions().items() if type(v) in (int, bool, str)},
        lambda m, v: m.set_printoptions(**v),
    ),
    "mpmath's precision": _Setting(
        "mpmath", lambda m: m.mp.prec, lambda m, v: setattr(m.mp, "prec", v)
    ),
    "pandas' options": _Setting("pandas", _read_pandas, _write_pandas),
    "scikit-learn's configuration": _Setting(
        "sklearn", lambda m: m.get_config(), lambda m, v: m.set_config(**v)
    ),
    "PyTorch's gradient mode": _Setting(
        "torch", lambda m: m.is_grad_enabled(), lambda m, v: m.set_grad_enabled(v)
    ),
    "JAX's precision": _Setting(
        "jax", lambda m: m.config.jax_enable_x64, lambda m, v: m.config.update("jax_enable_x64", v)
    ),
    "PyTorch's precision": _Setting(
        "torch",
        lambda m: str(m.get_default_dtype()).removeprefix("torch."),
        lambda m, v: m.set_default_dtype(getattr(m, v)),
    ),
}


def read_settings(names: Collection[str]) -> dict[str, Any]:
    """Return this process's settings, and as `$NAME` the environment variables among `names`."""
    loaded = {name: each for name, each in _SETTINGS.items() if sys.modules.get(each.module)}
    # Each machine has its own keys to a bucket.
    variables = {f"${n}": v for n, v in os.environ.items() if n in names and n[:4] != "AWS_"}
    return {name: each.read(sys.modules[each.module]) for name, each in loaded.items()} | variables


def write_settings(settings: Mapping[str, Any], libraries: Collection[str] = ()) -> None:
    """Apply the settings of the modules that are loaded or are among `libraries`."""
    for name, value in settings.items():
        if name.startswith("$"):
            os.environ[name[1:]] = value
        elif (each := _SETTINGS[name]).module in sys.modules or each.module in libraries:
            module = importlib.import_module(each.module)
            if each.read(module) != value:
                each.write(module, value)
