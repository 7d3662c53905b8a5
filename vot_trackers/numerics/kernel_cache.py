"""Numba's disk cache, made to notice what a kernel takes from other files, and to bear damage.

Numba compiles a kernel's helpers and constants into it, but checks only the kernel's own file for changes. The cache
only saves time: what cannot be read from it is compiled again, and what cannot be written stays in memory.
"""

import hashlib
import pickle
import zlib
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class KernelCache(FunctionCache):
    def __init__(self, function: Any, compiler: bytes) -> None:
        """`compiler` stands for all that shapes the code without being named in it: options and instructions."""
        super().__init__(function)
        self._function, self._compiler = function, compiler
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first load its whole compiler, for a third of a second. Stored code needs only the allocator."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        parts = repr([self._compiler, *_ingredients(_parts(self._function), set())])
        return super()._index_key(sig, codegen), hashlib.sha256(parts.encode()).hexdigest()


class _CheckedFiles:
    """Numba's index and data files. Code is stored with its key and a checksum, and is used only if both are right.

    Damaged machine code would crash the process. And since Numba writes the index first, a full disk can leave that
    pointing at the code of an older version.
    """

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # A damaged pickle can raise any error.
            checksum, stored = self._files.load(key)
            if checksum == zlib.crc32(stored):
                stored_key, code = pickle.loads(stored)
                return code if stored_key == key else None
        return None

    def save(self, key: Any, code: Any) -> None:
        stored = dumps((key, code))
        entry = zlib.crc32(stored), stored
        try:
            self._files.save(key, entry)
        except OSError:
            raise
        except Exception:  # The index is damaged, so start a new one.
            self.flush()
            self._files.save(key, entry)


def _ingredients(value: Any, seen: set[Any]) -> Iterator[Any]:
    """The bytecode and constants that a value brings into a kernel. Comments and line numbers are no part of them."""
    if isinstance(value, Dispatcher) and value not in seen:
        seen.add(value)
        yield from _ingredients(_parts(value.py_func), seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _ingredients(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype.str, value.shape, value.tobytes()
    elif isinstance(value, int | float | complex | str | slice | np.generic | None):
        yield value


def _parts(function: FunctionType) -> tuple[Any, ...]:
    """A function's code, and the globals that it names, directly or as attributes of this package's modules."""
    names = list(_names(function.__code__))
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    ours = [v for v in values if isinstance(v, ModuleType) and v.__name__.startswith("vot_trackers.")]
    values += [vars(module)[name] for module in ours for name in names if name in vars(module)]
    return function.__code__, function.__defaults__, *values


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
