"""Every public function says what it does."""

import inspect

import gamesweep
import gamesweep.openspiel
import gamesweep.report


def is_ours(member):
    return (getattr(member, "__module__", None) or "").startswith("gamesweep.")


def public_functions(name, member):
    """Yield the dotted name and the function of everything public below a module or class."""
    if inspect.ismodule(member):
        children = member.__all__
    elif inspect.isclass(member):
        children = [child for child in dir(member) if not child.startswith("_")]
        children = [child for child in children if inspect.isroutine(getattr(member, child, None))]
    else:
        children = []
        if callable(member) and is_ours(member):
            yield name, member
    for child in children:
        yield from public_functions(f"{name}.{child}", getattr(member, child))


FUNCTIONS = {
    name: function
    for module in (gamesweep, gamesweep.report, gamesweep.openspiel)
    for name, function in public_functions(module.__name__, module)
}


def test_every_public_function_has_a_docstring():
    assert [name for name, function in FUNCTIONS.items() if not inspect.getdoc(function)] == []


def test_functions_inherited_methods_and_optional_modules_are_all_found():
    expected = ["run", "truel.solve", "Results.sql", "report.write", "openspiel.Agent.step"]
    assert {f"gamesweep.{name}" for name in expected} <= FUNCTIONS.keys()
