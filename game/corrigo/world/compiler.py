"""Compiling the simulator with numba, once, and loading it after that.

numba's own cache does not notice a change to a kernel in another file. So each version of the
sources gets a folder of its own, which is named by their digest.
"""

import hashlib
import inspect
import logging
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial, wraps
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import (
    Annotated,
    Any,
    NamedTuple,
    TypeAliasType,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
import platformdirs
from filelock import FileLock
from msgspec.structs import asdict

from corrigo.kernels import KERNELS, dtype_of
from corrigo.names import VEHICLES
from corrigo.world import entries
from corrigo.world.atlas import Atlas
from corrigo.world.vehicles.base import Vehicle

COMPILING = "Compiling the simulator. This is done once, and takes about half a minute."
OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "forceinline": True}
PACKAGE = Path(__file__).parents[1]
SOURCES = "kernels.py", "tracks/*.py", "world/**/*.py"
"""These hold every kernel, and every constant that a kernel reads."""

notes = logging.getLogger("corrigo")
_lock, _loading, _registered = threading.RLock(), threading.Event(), set[object]()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:10]


# This is read at import, so that it is of the code that runs even if that is then upgraded.
_SOURCES_DIGEST = _digest(*(x.read_bytes() for each in SOURCES for x in sorted(PACKAGE.glob(each))))


def compiled(vehicle: Vehicle) -> Any:
    """An object whose attributes are the functions of `entries`, compiled for this vehicle."""
    with _lock:
        return SimpleNamespace(**_load(None), **_load(type(vehicle)()))


def compiled_apart(*functions: Callable[..., Any]) -> Any:
    """The same for a few functions of one file, which are no part of the simulator."""
    path = Path(inspect.getfile(functions[0]))
    with _lock:
        return SimpleNamespace(**_compile(functions, _folder_for(path.stem, path.read_bytes())))


def compile_all() -> None:
    for name in VEHICLES:
        compiled(VEHICLES[name]())


@contextmanager
def loading_in_background(first: Callable[[], object]) -> Iterator[threading.Thread]:
    """Gives a thread to start. It calls `first` and loads the simulator, while the window draws."""

    def load() -> None:
        usual_s = sys.getswitchinterval()
        # Or a frame would wait for this thread after each of its many calls into a library.
        sys.setswitchinterval(usual_s / 50)
        try:
            first()
            if _root() and not is_compiled():
                # In this process, compiling and drawing would slow each other down.
                _say_so_once()
                command = [sys.executable, "-c", f"import {__name__} as c; c.compile_all()"]
                subprocess.run(command, cwd=PACKAGE.parent, stderr=subprocess.DEVNULL)
            if is_loading():
                compile_all()
        finally:
            sys.setswitchinterval(usual_s)
            _loading.clear()

    _loading.set()
    thread = threading.Thread(target=load)
    try:
        yield thread
    finally:
        _loading.clear()


def compile_if_needed() -> None:
    """Do this before starting processes, so that none of them spends its own time on it."""
    if not is_compiled():
        compile_all()


def is_loading() -> bool:
    """Whether a call into the simulator would have to wait for `loading_in_background`."""
    return _loading.is_set()


def is_compiled() -> bool:
    """Whether `compile_all` only has to load the simulator. Asking does not load numba."""
    folders = (_folder(each) for each in (None, *(VEHICLES[name]() for name in VEHICLES)))
    return all(map(_is_done, folders))


def constants_of(vehicle: Vehicle) -> tuple[Any, ...]:
    """What compiled code gets in place of the vehicle: a named tuple of its numbers."""
    constants = _constants_class(type(vehicle)())
    values = (getattr(vehicle, name) for name in constants._fields)
    made: tuple[Any, ...] = constants(*(x if isinstance(x, bool) else float(x) for x in values))
    return made


@cache
def _constants_class(standard: Any) -> Any:
    kind = type(standard)
    names = [name for name, value in asdict(standard).items() if isinstance(value, float | int)]
    fields = [(name, float) for name in (*names, "size")]
    kind.Constants = made = cast(Any, NamedTuple)(f"{kind.__name__}Constants", fields)
    # numba's cache pickles this class, so it must be found again by its name.
    made.__module__, made.__qualname__ = kind.__module__, f"{kind.__qualname__}.Constants"
    made.kind = kind
    return made


@cache
def _load(standard: Vehicle | None) -> dict[str, Callable[..., Any]]:
    """The entries for this kind of vehicle, or with None those that all vehicles share."""
    if not _is_done(folder := _folder(standard)):
        _say_so_once()
    functions = entries.FOR_EACH_VEHICLE if standard else entries.FOR_ALL_VEHICLES
    return _compile(functions, folder, standard)


def _compile(
    functions: Sequence[Callable[..., Any]], folder: Path | None, vehicle: Vehicle | None = None
) -> dict[str, Callable[..., Any]]:
    numba = _numba()
    _register_kernels()
    with _caching_in(folder):
        return {
            each.__name__: numba.njit(_signature(each, vehicle), cache=bool(folder), **OPTIONS)(
                each
            )
            for each in functions
        }


def _is_done(folder: Path | None) -> bool:
    return bool(folder and (folder / "done").exists())


@contextmanager
def _caching_in(folder: Path | None) -> Iterator[None]:
    """Have numba keep its work in this folder. Other processes wait for it meanwhile."""
    config = _numba().config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder or "")
    try:
        if folder is None or _is_done(folder):
            yield
        else:
            with FileLock(folder.parent / "lock"):
                versions = folder.parent.glob(folder.name.rpartition("-")[0] + "-*")
                for stale in set(versions) - {folder}:
                    shutil.rmtree(stale, ignore_errors=True)
                folder.mkdir(exist_ok=True)
                yield
                (folder / "done").touch()
    finally:
        config.CACHE_DIR = usual


@cache
def _say_so_once() -> None:
    notes.warning(COMPILING)


def _folder(vehicle: Vehicle | None) -> Path | None:
    """Where this vehicle's compiled code is kept, or with None the code that all vehicles share."""
    own = Path(inspect.getfile(type(vehicle))).read_bytes() if vehicle else b""
    return _folder_for(vehicle.kind if vehicle else "all", _SOURCES_DIGEST.encode(), own)


def _folder_for(name: str, *sources: bytes) -> Path | None:
    digest = _digest(f"{version('numba')} {version('numpy')}".encode(), *sources)
    return (root := _root()) and root / f"{name}.{sys.version_info.minor}-{digest}"


@cache
def _root() -> Path | None:
    """A folder in the package, or if that is read-only in the user's cache, or else none."""
    users = platformdirs.user_cache_path("corrigo", appauthor=False) / _digest(bytes(PACKAGE))
    # Windows allows few characters in a path, so these names are short.
    for root in (PACKAGE / "__pycache__", users):
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return root
    return None


def _numba() -> Any:
    """Importing it takes a third of a second, so it waits until something is simulated."""
    import_module("numba.extending")
    return sys.modules["numba"]


def _register_kernels() -> None:
    """Tell numba of the kernels that have been imported since the last call."""
    numba = _numba()
    for each in KERNELS:
        is_method = "self" in inspect.signature(each).parameters
        if (key := each.__name__ if is_method else each) in _registered:
            continue
        _registered.add(key)
        if is_method:
            method_of = partial(numba.extending.overload_method, jit_options=OPTIONS, strict=False)
            method_of(numba.types.BaseNamedTuple, key)(_method_like(each))
        else:
            numba.extending.register_jitable(**OPTIONS)(each)


def _method_like(method: Callable[..., Any]) -> Callable[..., Any]:
    """What numba asks for the method of this name, given the types of a vehicle's constants."""

    @wraps(method)
    def of_vehicle(self: Any, *_: object) -> object:
        return getattr(getattr(self.instance_class, "kind", None), method.__name__, None)

    return of_vehicle


def _signature(entry: Callable[..., Any], vehicle: Vehicle | None) -> tuple[Any, ...]:
    """The types of an entry's parameters, from its annotations. So no call ever compiles again."""
    numba = _numba()

    def type_of(hint: Any) -> Any:
        if isinstance(hint, TypeAliasType):
            return type_of(hint.__value__)
        if hint is Vehicle and vehicle:
            return numba.typeof(constants_of(vehicle))
        if get_origin(hint) is Annotated:
            return numba.from_dtype(hint.__metadata__[0])[:, ::1]
        if get_origin(hint):
            return type_of(get_args(hint)[0])[::1]
        if hint is Atlas:
            return numba.types.NamedTuple([*map(type_of, get_type_hints(hint).values())], hint)
        return numba.from_dtype(np.dtype(hint) if hint in (float, int, bool) else dtype_of(hint))

    hints = get_type_hints(entry, include_extras=True)
    return tuple(type_of(hint) for name, hint in hints.items() if name != "return")
