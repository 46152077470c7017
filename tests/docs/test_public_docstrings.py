"""Every public function and method documents its parameters, its result and an example."""

import inspect
import re
import typing

import pytest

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


def sections(docstring):
    """Split a NumPy-style docstring into its sections, by heading."""
    _, *pieces = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def keywords_of(parameter):
    """Return a parameter's name or, for `**keywords: Unpack[...]`, the keywords that it takes."""
    if typing.get_origin(parameter.annotation) is typing.Unpack:
        return list(typing.get_args(parameter.annotation)[0].__annotations__)
    return [parameter.name]


def faults(function):
    """List what a function's docstring lacks."""
    found = sections(inspect.getdoc(function) or "")
    headings = re.findall(r"^[\w*][\w*, ]*", found.get("Parameters", ""), flags=re.MULTILINE)
    documented = set(re.findall(r"\w+", " ".join(headings)))
    signature = inspect.signature(function)
    lacking = [
        keyword
        for name, parameter in signature.parameters.items()
        if name not in {*documented, "self"}
        for keyword in keywords_of(parameter)
        if keyword not in documented
    ]
    if signature.return_annotation not in (None, "None") and not {"Returns", "Yields"} & {*found}:
        lacking.append("Returns")
    if ">>> " not in found.get("Examples", ""):
        lacking.append("Examples")
    return lacking


FUNCTIONS = {
    name: function
    for module in (gamesweep, gamesweep.report, gamesweep.openspiel)
    for name, function in public_functions(module.__name__, module)
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_its_parameters_result_and_an_example(name):
    assert faults(FUNCTIONS[name]) == []


def test_functions_inherited_methods_and_optional_modules_are_all_found():
    expected = ["run", "truel.solve", "Results.sql", "report.write", "openspiel.Agent.step"]
    assert {f"gamesweep.{name}" for name in expected} <= FUNCTIONS.keys()


def test_a_missing_parameter_or_section_is_a_fault():
    def add(first, second) -> int:
        """Add two numbers.

        Parameters
        ----------
        first : int
            Not the second.
        """

    assert faults(add) == ["second", "Returns", "Examples"]
