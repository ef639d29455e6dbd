"""Compiles kernels with Numba, and keeps them on disk for as long as their source is unchanged.

Two things here are private to Numba, and have no public equal: the option `_nrt`, and `_Cache`.
"""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core.caching import FunctionCache

from segmentry.errors import SegmentryError

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel anew for each integer type and each literal that it is called with.
# Passing arguments through these keeps it to one version.
index = cast(Callable[[Any], int], np.intp)
flag = cast(Callable[[bool], bool], np.bool_)

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from segmentry\.(cluster|selection)\.?(\w*) import (\([^)]*|.*)", re.M)
# Without `_nrt` a kernel cannot allocate, and so compiles and runs without reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compiles a function that releases the GIL, and caches it. Call it with one set of types."""
    if numba.config.DISABLE_JIT:
        raise SegmentryError("Segmentry's kernels cannot run uncompiled. Unset NUMBA_DISABLE_JIT.")
    # Numba watches only the kernel's own file, and it lists a cache file before writing it, so
    # another process can find an earlier version's code there. Files are named by `__qualname__`.
    source = _fingerprint(Path(function.__code__.co_filename))
    function.__qualname__ += "_" + hashlib.sha256(source + _target()).hexdigest()[:12]
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # No folder can be written to: each process compiles.
        compiled._cache = _cache_for(function)
    return cast(Function, compiled)


def inner_kernel(function: Function) -> Function:
    """A function that is inlined in kernels. Python must not call it."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


def is_compiled() -> bool:
    """Whether k-means can start without compiling first."""
    slowest = import_module("segmentry.cluster.perturbations").make_moves
    folder, files = slowest.stats.cache_path, f"*.{slowest.__qualname__}-*.nbc"
    return bool(slowest.signatures or (folder and any(Path(folder).glob(files))))


class _Cache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` gives, less the import of the whole compiler and SciPy before a load."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _cache_for(function: Callable[..., Any]) -> _Cache:
    try:
        return _Cache(function)
    except RuntimeError:  # As in containers in which neither the package nor the home is writable.
        given, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _private_folder()
        try:
            return _Cache(function)
        finally:
            numba.config.CACHE_DIR = given


def _private_folder() -> str:
    """The cache holds machine code, so a folder that someone else can write is never read."""
    folder = Path(tempfile.gettempdir(), f"segmentry-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(f"{folder} is not private")
    return str(folder)


@cache
def _fingerprint(source: Path) -> bytes:
    """A hash of a module and of every module of kernels that it imports, directly or not."""
    text = source.read_bytes()
    digest = hashlib.sha256(text)
    for package, module, names in _IMPORT.findall(text):
        for name in re.findall(rb"\w+", module or names):
            digest.update(_fingerprint(_PACKAGE / package.decode() / f"{name.decode()}.py"))
    return digest.digest()


@cache
def _target() -> bytes:
    """What the code is compiled by and for. Machines of several kinds may share a cache."""
    asked = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    return repr((numba.__version__, binding.get_host_cpu_name(), asked)).encode()
