"""The same stride in machine code, for walls and floors of many triangles."""

from inspect import isfunction
from typing import Any

from numba import extending

from xpy.geometry.kernels import kernel
from xpy.geometry.walking import stride as plain

_allow: Any = extending.register_jitable
for _helper in filter(isfunction, vars(plain).values()):
    _allow(_helper)

stride: Any = kernel(plain.stride)
