"""Lets a kernel read three numbers straight from a Python object.

A ray takes less time to cast than its ends take to unpack in Python.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending
from numba.core import cgutils, types

from xpy.bsp.kernels.records import OBJECT

_api: Any = extending
_utils: Any = cgutils
_types: Any = types
_WORD, _DOUBLE = ir.IntType(64), ir.DoubleType()
# In words: where an object has its type, and where numpy's PyArrayObject has its fields.
_TYPE = object.__basicsize__ // 8 - 1
_DATA, _RANK, _SHAPE, _STRIDES, _, _DTYPE = range(_TYPE + 1, _TYPE + 7)


def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    given, array_type, double = args
    python = context.get_python_api(builder)
    slots = [_utils.alloca_once_value(builder, _DOUBLE(float("nan"))) for _ in range(3)]
    done = builder.append_basic_block()

    def load(address: Any, kind: Any = _WORD) -> Any:
        return builder.load(builder.inttoptr(address, kind.as_pointer()))

    def field(place: int, kind: Any = _WORD) -> Any:
        return load(builder.add(builder.ptrtoint(given, _WORD), _WORD(8 * place)), kind)

    def when(one: Any, other: Any) -> Any:
        return builder.if_then(builder.icmp_signed("==", one, other))

    with (
        when(field(_TYPE), array_type),
        when(field(_DTYPE), double),
        when(field(_RANK, ir.IntType(32)), ir.IntType(32)(1)),
        when(load(field(_SHAPE)), _WORD(3)),
    ):
        for i, slot in enumerate(slots):
            offset = builder.mul(load(field(_STRIDES)), _WORD(i))
            builder.store(load(builder.add(field(_DATA), offset), _DOUBLE), slot)
        builder.branch(done)

    def call(name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return builder.call(_utils.get_or_insert_function(builder.module, kind, name), arguments)

    with when(call("PySequence_Size", _WORD, given), _WORD(3)):
        for i, slot in enumerate(slots):
            item = call("PySequence_GetItem", given.type, given, _WORD(i))
            with builder.if_then(_utils.is_not_null(builder, item)):
                builder.store(python.float_as_double(item), slot)
                python.decref(item)
    with builder.if_then(python.c_api_error()):
        python.err_clear()
        builder.store(_DOUBLE(float("nan")), slots[0])
    builder.branch(done)
    builder.position_at_end(done)
    return context.make_tuple(builder, signature.return_type, [builder.load(s) for s in slots])


def _typed(context: Any, given: Any, array_type: Any, double: Any) -> Any:
    return _types.UniTuple(_types.float64, 3)(OBJECT, _types.int64, _types.int64), _read


vector_in = _api.intrinsic(_typed)
"""vector_in(object, id of ndarray, id of its float64 dtype) has a NaN unless it is a vector."""
