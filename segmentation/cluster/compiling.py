"""Compiles kernels with Numba, and keeps them on disk for as long as their source is unchanged."""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel anew for each integer type and each literal that it is called with.
# Passing arguments through these keeps it to one version.
index = cast(Callable[[Any], int], np.intp)
flag = cast(Callable[[bool], bool], np.bool_)

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from segmentry\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /, **options: Any) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` that releases the GIL and caches on disk. `options` are Numba's."""
    if function is None:
        return partial(kernel, **options)
    defaults = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(**defaults | options)(function)
    with suppress(RuntimeError):  # No folder can be written to, so each process compiles.
        compiled._cache = _Cache(function)
    return compiled


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so compiles and runs without reference counting."""
    return kernel(function, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """A lean kernel that is inlined in other kernels. Python must not call it."""
    return kernel(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def is_compiled() -> bool:
    """Whether k-means can start without compiling first."""
    slowest = cast(Any, import_module("segmentry.cluster.moves")).make_moves
    on_disk = isinstance(slowest._cache, _Cache) and slowest._cache._cache_file._load_index()
    return bool(slowest.signatures or on_disk)


@cache
def _fingerprint(source: Path) -> str:
    """A hash of a module and of every Segmentry module that it imports, directly or not."""
    text = source.read_bytes()
    digest = hashlib.sha256(text)
    for module, names in _IMPORT.findall(text):
        path = _PACKAGE.joinpath(*module.decode().split("."))
        inside = [path / name for name in re.findall(r"\w+", names.decode())]
        for imported in inside if path.is_dir() else [path]:
            if imported.with_suffix(".py").is_file():
                digest.update(_fingerprint(imported.with_suffix(".py")).encode())
    return digest.hexdigest()


class _TemporaryLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The last resort, for containers in which neither the package nor the home is writable."""

    def __init__(self, function: Any, source: str) -> None:
        super().__init__(function, source)
        user = os.getuid() if os.name == "posix" else None
        root = Path(tempfile.gettempdir(), f"segmentry-kernels-{user}")
        with suppress(OSError):
            root.mkdir(mode=0o700)
        found = root.lstat() if os.path.lexists(root) else None
        # The cache holds machine code, so a folder that someone else can write is never read.
        if not found or (user is not None and found.st_uid != user):
            raise RuntimeError(f"{root} is not this user's")
        if user is not None and found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise RuntimeError(f"{root} is not private")
        self._cache_path = str(root / self.get_suitable_cache_subpath(source))


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _TemporaryLocator)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Files

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, yet compiles in whatever the kernel calls.
        self._cache_file._source_stamp = _fingerprint(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy with it. Loading needs only this.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
