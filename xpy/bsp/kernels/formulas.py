"""Arithmetic that is written as plain Python and expanded in place in the kernels that use it.

A formula is run once for each use, on numbers that emit instructions. It cannot branch, and it
compiles in no time, where a kernel of the same size takes a twentieth of a second.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import imputils, types
from numba.core.typing import templates

F = TypeVar("F", bound=Callable[..., Any])

_types: Any = types
_typing: Any = templates
_lowering: Any = imputils
_DOUBLE = ir.DoubleType()


def _binary(instruction: str, *leading: str, swapped: bool = False) -> Any:
    def method(self: "_Number", other: Any) -> "_Number":
        pair = self.value, _raw(other)
        emit = getattr(self.builder, instruction)
        return _Number(self.builder, emit(*leading, *(pair[::-1] if swapped else pair)))

    return method


class _Number:
    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    __add__ = __radd__ = _binary("fadd")
    __mul__ = __rmul__ = _binary("fmul")
    __sub__, __rsub__ = _binary("fsub"), _binary("fsub", swapped=True)
    __truediv__, __rtruediv__ = _binary("fdiv"), _binary("fdiv", swapped=True)
    __lt__, __le__ = _binary("fcmp_ordered", "<"), _binary("fcmp_ordered", "<=")
    __gt__ = _binary("fcmp_ordered", ">")
    __and__ = _binary("and_")

    def __neg__(self) -> "_Number":
        return _Number(self.builder, self.builder.fneg(self.value))

    def __abs__(self) -> "_Number":
        return self.through("llvm.fabs")

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch")

    def through(self, name: str) -> "_Number":
        function = self.builder.module.declare_intrinsic(name, [_DOUBLE])
        return _Number(self.builder, self.builder.call(function, [self.value]))


def _raw(number: Any) -> Any:
    return number.value if isinstance(number, _Number) else _DOUBLE(float(number))


def either(test: Any, yes: float, no: float) -> Any:
    """Inside a formula, `yes if test else no`."""
    return _Number(test.builder, test.builder.select(test.value, _raw(yes), _raw(no)))


def root(number: Any) -> Any:
    """Inside a formula, the square root."""
    return number.through("llvm.sqrt")


def _type(annotation: Any) -> Any:
    if parts := get_args(annotation):
        return _types.UniTuple(_type(parts[0]), len(parts))
    return {float: _types.float64, bool: _types.boolean}[annotation]


def _unpacked(builder: Any, value: Any) -> Any:
    if not isinstance(value.type, ir.ArrayType):
        return _Number(builder, value)
    return tuple(
        _unpacked(builder, builder.extract_value(value, i)) for i in range(len(value.type))
    )


def _packed(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if not isinstance(value, tuple):
        return _raw(value)
    parts = [_packed(context, builder, kind.dtype, part) for part in value]
    return context.make_tuple(builder, kind, parts)


def formula(function: F) -> F:
    """Its annotations are floats, bools and tuples of them."""
    written = inspect.signature(function)
    given = (_type(parameter.annotation) for parameter in written.parameters.values())
    signature = _typing.signature(_type(written.return_annotation), *given)

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        result = function(*(_unpacked(builder, value) for value in args))
        return _packed(context, builder, signature.return_type, result)

    template = type("Formula", (_typing.ConcreteTemplate,), {"cases": [signature], "key": function})
    _typing.infer_global(function, _types.Function(template))
    _lowering.lower_builtin(function, *signature.args)(lower)
    return function
