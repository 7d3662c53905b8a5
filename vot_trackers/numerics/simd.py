"""Compiled kernels, and the float vectors that they compute with.

Channels are the last axis of every feature map and spectrum, so one vector operation serves many channels. `load` and
`splat` give a vector of `LANES` floats on any CPU, for kernels with a fixed set of channels. `load_native` and
`splat_native` give one of `NATIVE` floats, which fits a register, for kernels that take any `padded` number of them.
Loads and stores take a flat index into a C-contiguous float32 array and check no bounds. The index may be a pair,
to be added. If a loop changes only the second, the CPU adds them for nothing.
"""

import hashlib
import math
import operator
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from vot_trackers.core.types import Floats
from vot_trackers.numerics.kernel_cache import KernelCache

_FEATURES = getattr(config, "CPU_FEATURES", None)  # None stands for this CPU's.
LANES = 16
NATIVE = LANES if "+avx512f" in (codegen.get_host_cpu_features() if _FEATURES is None else _FEATURES) else 8
Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz", "arcp"}, "error_model": "numpy", "nogil": True}
_OPTIONS["no_cfunc_wrapper"] = True  # No C code calls a kernel, and the wrapper takes time to compile.
_INDEX, _PAIR = ir.IntType(32), types.UniTuple(types.intp, 2)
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


def uncounted(function: Function) -> Function:
    """A helper for other kernels that makes no array, and so need not count references to those that it is given."""
    options: dict[str, Any] = {**_OPTIONS, "_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def padded(channels: int) -> int:
    """The length of a channel axis, whose spare entries are zero."""
    return -(-channels // NATIVE) * NATIVE


class _Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        super().__init__(f"Vector{lanes}")
        self.lanes = lanes


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.FloatType(), vector.lanes))


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    if kind == vector:
        return value
    blank = context.get_value_type(vector)(None)
    first = builder.insert_element(blank, context.cast(builder, value, kind, types.float32), _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, vector.lanes)(None))


def _arithmetic(operation: Any, instruction: str) -> None:
    """Define an operator between two vectors of one length, or a vector and a number."""

    def result(left: Any, right: Any) -> _Vector | None:
        vectors = {kind for kind in (left, right) if isinstance(kind, _Vector)}
        return vectors.pop() if len(vectors) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        left, right = (_spread(context, builder, value, kind, signature.return_type) for value, kind in pairs)
        return getattr(builder, instruction)(left, right, flags=("contract",))

    type_callable(operation)(lambda _: result)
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


def _pointer(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    pointer = context.make_array(signature.args[0])(context, builder, args[0]).data
    for offset in cgutils.unpack_tuple(builder, args[1]) if signature.args[1] == _PAIR else [args[1]]:
        pointer = builder.gep(pointer, [offset])
    return builder.bitcast(pointer, context.get_value_type(kind).as_pointer())


def _index(given: Any) -> Any:
    return _PAIR if isinstance(given, types.BaseTuple) else types.intp


def _call(builder: Any, name: str, result: Any, args: Any, flags: tuple[str, ...] = ()) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{args[-1].type.count}f32")
    return builder.call(function, args, fastmath=flags)


def _sources(lanes: int) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The instructions that make a vector of this length: from an array, and with one number in every lane."""
    vector = _Vector(lanes)

    def load(_: Any, array: Any, index: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_pointer(context, builder, signature, args, vector), align=4)

        return (vector(array, _index(index)), lower) if _is_buffer(array) else None

    def splat(_: Any, number: Any) -> Any:
        return vector(number), lambda context, builder, _, args: _spread(context, builder, args[0], number, vector)

    return _instruction(load), _instruction(splat)


load, splat = _sources(LANES)
load_native, splat_native = _sources(NATIVE)


@_instruction
def item(_: Any, array: Any, index: Any) -> Any:
    """One float, without the arithmetic that Numba spends on each axis and on negative indices."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args, types.float32))

    return (types.float32(array, _index(index)), lower) if _is_buffer(array) else None


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args, value), align=4)

    return (
        (types.void(array, _index(index), value), lower) if _is_buffer(array) and isinstance(value, _Vector) else None
    )


@_instruction
def total(_: Any, value: Any) -> Any:
    """The sum of a vector's lanes."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), [ir.FloatType()(-0.0), args[0]], ("reassoc",))

    return types.float32(value), lower


def _choice(comparison: str) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, *args), *args)

    return _instruction(lambda _, left, right: (left(left, left), lower))


minimum, maximum = _choice("<"), _choice(">")


@_instruction
def root(_: Any, value: Any) -> Any:
    return value(value), lambda context, builder, _, args: _call(builder, "sqrt", args[0].type, args)


@kernel
def allocate(size: int) -> Floats:
    """Uninitialised floats that start on a cache line, so that no vector straddles two."""
    memory = np.empty(size + LANES, np.float32)
    start = (LANES - np.intp(memory.ctypes.data) // 4 % LANES) % LANES
    return memory[start : start + size]


def empty(*shape: int) -> Floats:
    return allocate(math.prod(shape)).reshape(shape)


def zeros(*shape: int) -> Floats:
    array = empty(*shape)
    array.fill(0)
    return array
