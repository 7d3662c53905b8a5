"""Compiled kernels, and the 16-float vector that they compute with.

Channels are the last axis of every feature map and spectrum, padded with zeros to a multiple of `LANES`, so one
vector operation serves 16 channels. LLVM maps the vector onto whatever the CPU has (AVX-512, AVX2, SSE, NEON).
`load` and `store` take a flat index into a C-contiguous float32 array and check no bounds.
"""

import hashlib
import operator
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from vot_trackers.core.kernel_cache import KernelCache
from vot_trackers.core.types import Floats

LANES = 16
Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz", "arcp"}, "error_model": "numpy", "nogil": True}
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_SOURCE = hashlib.sha256(Path(__file__).read_bytes()).digest()


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the code beside the source or else in the user's cache folder."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither folder is writable: compile in every process.
        compiled._cache = KernelCache(function, _SOURCE)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def padded(channels: int) -> int:
    return -(-channels // LANES) * LANES


class _Vector(types.Type):
    pass


_vector = _Vector("Vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Any) -> None:
        super().__init__(manager, vector, _VECTOR)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _vector:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _arithmetic(operation: Any, instruction: str) -> None:
    """Define an operator between two vectors, or a vector and a number."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (_spread(context, builder, *pair) for pair in zip(args, signature.args, strict=True))
        return getattr(builder, instruction)(left, right, flags=("contract",))

    type_callable(operation)(lambda _: lambda left, right: _vector if _vector in (left, right) else None)
    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(operation, *operands)(lower)


for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _arithmetic(getattr(operator, _name), _opcode)
    _arithmetic(getattr(operator, f"i{_name}"), _opcode)


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`, typed as kernels call it: without the first parameter."""
    return intrinsic(definition)


def _is_buffer(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, args: Any, flags: tuple[str, ...] = ()) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, fastmath=flags)


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args), align=4)

    return (_vector(array, types.intp), lower) if _is_buffer(array) else None


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args), align=4)

    return (types.void(array, types.intp, _vector), lower) if _is_buffer(array) else None


@_instruction
def splat(_: Any, number: Any) -> Any:
    """The vector with this number in every lane."""
    return _vector(number), lambda context, builder, _, args: _spread(context, builder, args[0], number)


@_instruction
def total(_: Any, value: Any) -> Any:
    """The sum of a vector's lanes."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), [ir.FloatType()(-0.0), args[0]], ("reassoc",))

    return types.float32(_vector), lower


@_instruction
def minimum(_: Any, left: Any, right: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _vector(_vector, _vector), lower


@_instruction
def root(_: Any, value: Any) -> Any:
    return _vector(_vector), lambda context, builder, _, args: _call(builder, "sqrt", _VECTOR, args)


@kernel
def allocate(size: int) -> Floats:
    """Uninitialised floats that start on a cache line, so that no vector straddles two."""
    memory = np.empty(size + LANES, np.float32)
    start = (LANES - np.intp(memory.ctypes.data) // 4 % LANES) % LANES
    return memory[start : start + size]


def zeros(*shape: int) -> Floats:
    array = allocate(int(np.prod(shape))).reshape(shape)
    array.fill(0)
    return array
