"""Teaches numba the records of `layout`, as bare pointers.

A kernel is given the address of a solid's head, and reaches every array through that. Beside
passing arrays, this spares reference counts, most of the cost of a call from Python and much of
the compile time, and no caller's dtype can start a second compile.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending
from numba.core import cgutils, imputils, types
from numba.core.typing import templates

from xpy.bsp.kernels.layout import HEADS, ITEMS, POOL, POOLS, Full
from xpy.geometry.kernels import kernel

F = TypeVar("F", bound=Callable[..., Any])
Record: TypeAlias = Any
Pool: TypeAlias = Any

_api: Any = extending
_utils: Any = cgutils
_types: Any = types
_lowering: Any = imputils
_typing: Any = templates
_config: Any = numba.config
_LAYOUTS = ITEMS | HEADS
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def helper(function: F) -> F:
    """A kernel that only kernels call."""
    made: Any = kernel(_nrt=False, cache=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)(
        function
    )
    # Otherwise each constant argument gets a compilation of its own.
    typed = made.get_call_template
    made.get_call_template = lambda args, named: typed(tuple(map(_types.unliteral, args)), named)
    return made  # type: ignore[no-any-return]


def entry(function: F) -> F:
    """A kernel that Python calls, with ints, floats and plain objects."""
    return kernel(_nrt=False, no_cfunc_wrapper=True)(function)


def ready(made: Any) -> Any:
    """Loads or compiles an entry, and gives the bare function, which converts numbers itself."""
    kinds = {int: _types.int64, float: _types.float64, object: OBJECT}
    parameters = inspect.signature(made.py_func).parameters.values()
    return made.compile(tuple(kinds[parameter.annotation] for parameter in parameters))


class _Pointer(_types.Type):  # type: ignore[misc]
    def __init__(self, layout: str, is_pool: bool = False) -> None:
        self.layout, self.is_pool = layout, is_pool
        super().__init__(f"bsp.{layout}{'[]' * is_pool}")

    def field(self, name: str) -> tuple[Any, Any, int]:
        """Its numba type, dtype and offset."""
        fields: Any = (POOL if self.is_pool else _LAYOUTS[self.layout]).fields
        dtype, offset = fields[name]
        if dtype == POOL:
            return _Pointer(POOLS[self.layout][name], True), dtype, offset
        return _value_type(dtype), dtype, offset

    def item(self) -> Any:
        dtype = ITEMS[self.layout]
        return _Pointer(self.layout) if dtype.names else _value_type(dtype)


class _Object(_types.Type):  # type: ignore[misc]
    """A Python object, borrowed for the length of a call."""


OBJECT = _Object("bsp.object")
_api.register_model(_Pointer)(_api.models.OpaqueModel)
_api.register_model(_Object)(_api.models.OpaqueModel)
_api.unbox(_Object)(lambda kind, given, context: _api.NativeValue(given))


def _value_type(dtype: np.dtype[Any]) -> Any:
    if dtype.shape:
        return _types.UniTuple(_types.float64, dtype.shape[0])
    return _types.float64 if dtype.kind == "f" else _types.int64


def _slot(context: Any, builder: Any, address: Any, dtype: Any) -> Any:
    stored = ir.IntType(32) if dtype == np.int32 else context.get_value_type(_value_type(dtype))
    return builder.bitcast(address, stored.as_pointer())


def _load(context: Any, builder: Any, address: Any, dtype: Any) -> Any:
    if dtype.names:
        return address
    if dtype.base == np.float32:
        singles = builder.bitcast(address, ir.FloatType().as_pointer())
        values = (builder.load(builder.gep(singles, [_WORD(i)])) for i in range(dtype.shape[0]))
        return _utils.pack_array(builder, [builder.fpext(one, ir.DoubleType()) for one in values])
    value = builder.load(_slot(context, builder, address, dtype))
    return builder.sext(value, _WORD) if dtype == np.int32 else value


def _store(context: Any, builder: Any, address: Any, dtype: Any, value: Any) -> None:
    if dtype.names:
        _utils.raw_memmove(builder, address, value, _WORD(dtype.itemsize), 1, align=8)
    else:
        value = builder.trunc(value, ir.IntType(32)) if dtype == np.int32 else value
        builder.store(value, _slot(context, builder, address, dtype))


def _header(builder: Any, pool: Any, name: str) -> Any:
    words = builder.bitcast(pool, _WORD.as_pointer())
    return builder.gep(words, [_WORD((POOL.names or ()).index(name))])


def _element(context: Any, builder: Any, kind: _Pointer, pool: Any, index: Any) -> Any:
    if _config.BOUNDSCHECK:
        beyond = builder.icmp_unsigned(">=", index, builder.load(_header(builder, pool, "used")))
        with builder.if_then(beyond, likely=False):
            context.call_conv.return_user_exc(builder, IndexError, (f"outside {kind}",))
    first = builder.load(builder.bitcast(pool, _BYTE.as_pointer().as_pointer()))
    return builder.gep(first, [builder.mul(index, _WORD(ITEMS[kind.layout].itemsize))])


@_typing.infer_getattr
class _Fields(_typing.AttributeTemplate):  # type: ignore[misc]
    key = _Pointer

    def generic_resolve(self, pointer: _Pointer, name: str) -> Any:
        return pointer.field(name)[0]


def _get_field(context: Any, builder: Any, kind: _Pointer, record: Any, name: str) -> Any:
    _, dtype, offset = kind.field(name)
    return _load(context, builder, builder.gep(record, [_WORD(offset)]), dtype)


def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, dtype, offset = signature.args[0].field(name)
    value = context.cast(builder, args[1], signature.args[1], kind)
    _store(context, builder, builder.gep(args[0], [_WORD(offset)]), dtype, value)


_lowering.lower_getattr_generic(_Pointer)(_get_field)
_lowering.lower_setattr_generic(_Pointer)(_set_field)


def _builtin(function: Any, first: Any, typed: Callable[..., Any], lowered: Any) -> None:
    """`typed` gives the types of the result and the later arguments, from the first's."""

    class Template(_typing.AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, named: Any) -> Any:
            if not isinstance(args[0], first):
                return None
            result, *rest = typed(args[0])
            return _typing.signature(result, _types.unliteral(args[0]), *rest)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = lowered(context, builder, signature.args[0], *args)
        return context.get_dummy_value() if result is None else result

    Template.key = function
    _typing.infer_global(function, _types.Function(Template))
    _lowering.lower_builtin(function, first, _types.VarArg(_types.Any))(lower)


def _get(context: Any, builder: Any, kind: _Pointer, pool: Any, index: Any) -> Any:
    address = _element(context, builder, kind, pool, index)
    return _load(context, builder, address, ITEMS[kind.layout])


def _set(context: Any, builder: Any, kind: _Pointer, pool: Any, index: Any, value: Any) -> None:
    address = _element(context, builder, kind, pool, index)
    _store(context, builder, address, ITEMS[kind.layout], value)


def _need(context: Any, builder: Any, kind: _Pointer, pool: Any, count: Any) -> Any:
    used = builder.load(_header(builder, pool, "used"))
    wanted = builder.add(used, count)
    short = builder.icmp_signed(">", wanted, builder.load(_header(builder, pool, "capacity")))
    with builder.if_then(short, likely=False):
        builder.store(wanted, _header(builder, pool, "wanted"))
        context.call_conv.return_user_exc(builder, Full, ())
    return used


def _take(context: Any, builder: Any, kind: _Pointer, pool: Any, count: Any) -> Any:
    used = _need(context, builder, kind, pool, count)
    builder.store(builder.add(used, count), _header(builder, pool, "used"))
    return used


def _push(context: Any, builder: Any, kind: _Pointer, pool: Any) -> Any:
    return _get(context, builder, kind, pool, _take(context, builder, kind, pool, _WORD(1)))


def _append(context: Any, builder: Any, kind: _Pointer, pool: Any, value: Any) -> None:
    _set(context, builder, kind, pool, _take(context, builder, kind, pool, _WORD(1)), value)


def _pop(context: Any, builder: Any, kind: _Pointer, pool: Any) -> Any:
    last = builder.sub(builder.load(_header(builder, pool, "used")), _WORD(1))
    item = _get(context, builder, kind, pool, last)
    builder.store(last, _header(builder, pool, "used"))
    return item


def _fetch(context: Any, builder: Any, kind: _Pointer, pool: Any, index: Any) -> None:
    address, number = _element(context, builder, kind, pool, index), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
    prefetch = _utils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for offset in (0, 39):
        builder.call(prefetch, [builder.gep(address, [_WORD(offset)]), *map(number, (0, 3, 1))])


def _at(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    return builder.inttoptr(address, _BYTE.as_pointer())


def _operation(first: Any, typed: Callable[..., Any], lowered: Any) -> Callable[..., Any]:
    def function(*arguments: Any) -> Any:
        raise TypeError("only a kernel can call this")

    _builtin(function, first, typed, lowered)
    return function


_INT, _NONE = _types.int64, _types.none
_builtin(operator.getitem, _Pointer, lambda pool: (pool.item(), _INT), _get)
_builtin(operator.setitem, _Pointer, lambda pool: (_NONE, _INT, pool.item()), _set)

need = _operation(_Pointer, lambda pool: (_INT, _INT), _need)
"""need(pool, count) raises Full unless that many more items fit."""
take = _operation(_Pointer, lambda pool: (_INT, _INT), _take)
"""take(pool, count) adds that many items, and gives the index of the first."""
push = _operation(_Pointer, lambda pool: (pool.item(),), _push)
"""push(pool) adds a record, and gives it to be filled in."""
append = _operation(_Pointer, lambda pool: (_NONE, pool.item()), _append)
pop = _operation(_Pointer, lambda pool: (pool.item(),), _pop)
"""pop(pool) gives the last item. A record is good only until the next push."""
fetch = _operation(_Pointer, lambda pool: (_NONE, _INT), _fetch)
"""fetch(pool, index) starts to bring an item's first 40 bytes into the cache."""
solid_at = _operation(_types.Integer, lambda address: (_Pointer("solid"),), _at)
work_at = _operation(_types.Integer, lambda address: (_Pointer("work"),), _at)
