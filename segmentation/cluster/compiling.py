"""Compiles kernels with Numba, and keeps them on disk until any kernel's source changes.

Two things here are private to Numba, and have no public equal: the option `_nrt`, and `_cache`.
"""

import hashlib
import inspect
import os
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core.caching import FunctionCache

from segmentry.cluster.codegen import KernelCompiler
from segmentry.errors import SegmentryError

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel anew for each integer type and each literal that it is called with.
# Passing arguments through these keeps it to one version.
index = cast(Callable[[Any], int], np.intp)
flag = cast(Callable[[bool], bool], np.bool_)

_PACKAGE = Path(__file__).parents[1]
# Without `_nrt` a kernel cannot allocate, and so compiles and runs without reference counting.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}


def kernel(function: Function) -> Function:
    """Compiles a function that releases the GIL, and caches it. Call it with one set of types."""
    if numba.config.DISABLE_JIT:
        raise SegmentryError("Segmentry's kernels cannot run uncompiled. Unset NUMBA_DISABLE_JIT.")
    # Numba checks only the kernel's own file, not those of the kernels that it calls. It names
    # cache files by `__qualname__`, so the key there gives each version files of its own.
    function.__qualname__ += "_" + _cache_key()
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # No folder can be written to: each process compiles.
        compiled._cache = _cache_for(function)
    return cast(Function, compiled)


def twin(compiled: Function, name: str) -> Function:
    """A kernel's code once more, for a second set of types, with cache files of its own."""
    source = inspect.unwrap(compiled)
    function = FunctionType(source.__code__, source.__globals__, name)
    function.__qualname__ = name
    return cast(Function, kernel(function))


def inner_kernel(function: Function) -> Function:
    """A function that is inlined in kernels. Python must not call it."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


def subroutine(function: Function) -> Function:
    """A long function that kernels call, and do not inline. Python must not call it."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def is_compiled() -> bool:
    """Whether k-means can start without compiling first."""
    slowest = import_module("segmentry.cluster.perturbations").descend_all
    folder, files = slowest.stats.cache_path, f"*.{slowest.__qualname__}-*.nbc"
    return bool(slowest.signatures or (folder and any(Path(folder).glob(files))))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, but loading a kernel does not first import the whole compiler and SciPy."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _cache_for(function: Callable[..., Any]) -> _KernelCache:
    try:
        return _KernelCache(function)
    except RuntimeError:  # As in containers in which neither the package nor the home is writable.
        given, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _private_folder()
        try:
            return _KernelCache(function)
        finally:
            numba.config.CACHE_DIR = given


def _private_folder() -> str:
    """The cache holds machine code, so a folder that someone else can write is never read."""
    if sys.platform == "win32":  # Each user has a temporary folder of their own.
        return str(Path(tempfile.gettempdir(), "segmentry-kernels"))
    folder = Path(tempfile.gettempdir(), f"segmentry-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(f"{folder} is not private")
    return str(folder)


def kernel_sources() -> list[Path]:
    """The modules, in any of Segmentry's packages, that import from this one, `simd` or Numba.

    Numba copies the constants that a kernel reads into its code, so those must be defined in
    these modules too. Links are not resolved, because an editable install is a tree of them.
    """
    texts = {path: b"\n" + path.read_bytes() for path in _PACKAGE.rglob("*.py") if path.is_file()}
    modules = b"segmentry.cluster.compiling", b"segmentry.cluster.simd", b"numba"
    signs = b"\nimport numba", *(b"\nfrom " + module for module in modules)
    return sorted(path for path, text in texts.items() if any(sign in text for sign in signs))


@cache
def _cache_key() -> str:
    """A hash of all kernel sources, and of the compiler and processor: machines share caches."""
    processor = numba.config.CPU_NAME or binding.get_host_cpu_name(), numba.config.CPU_FEATURES
    digest = hashlib.sha256(repr((numba.__version__, processor)).encode())
    for path in kernel_sources():
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
