"""Let compiled functions pass a named tuple of arrays by its address.

Numba passes a tuple as all the fields of all its arrays, which makes 300 arguments of one call
here. That doubles the time to compile, and slows the solving of small games.
"""

from typing import Any, TypeVar

from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate

T = TypeVar("T")


def by_reference(arrays: T) -> T:
    """Return a named tuple for passing to a large `subroutine`, which LLVM does not inline.

    Its fields are read as constants, which they are only once the tuple has been stored. A
    field that is a named tuple is read as a reference too.
    """
    return arrays


class _Reference(types.Type):
    def __init__(self, arrays: Any) -> None:
        self.arrays = arrays
        super().__init__(f"Reference({arrays.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.arrays


@extending.register_model(_Reference)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.arrays).get_value_type().as_pointer())


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        field = dict(zip(kind.arrays.fields, kind.arrays, strict=True)).get(name)
        return _Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@extending.lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    place = kind.arrays.fields.index(name)
    address = cgutils.gep_inbounds(builder, address, 0, place)
    if isinstance(kind.arrays[place], types.BaseNamedTuple):
        return address
    field = builder.load(address)
    field.set_metadata("invariant.load", builder.module.add_metadata([]))  # Loops may keep it.
    return imputils.impl_ret_borrowed(context, builder, kind.arrays[place], field)


@extending.type_callable(by_reference)
def _type_of_reference(_: Any) -> Any:
    return lambda arrays: _Reference(arrays)


@extending.lower_builtin(by_reference, types.BaseNamedTuple)
def _store(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    return cgutils.alloca_once_value(builder, arguments[0])
