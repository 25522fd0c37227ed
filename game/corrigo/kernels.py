"""Marking the functions that numba compiles. Importing this does not load numba.

A kernel is plain scalar Python for one run. Called from Python it runs as it is, on objects that
have its fields. Called from one of `world/entries.py` it is compiled, and runs on rows of arrays.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, get_origin, get_type_hints

import numpy as np

KERNELS: list[Callable[..., Any]] = []


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Let compiled code call this function, or this method of a vehicle."""
    KERNELS.append(function)
    return function


@cache
def dtype_of(row: type) -> np.dtype[Any]:
    """The record type with a class's fields. `Annotated[list[float], 3]` is three floats."""
    fields, annotated = list[Any](), get_type_hints(row, include_extras=True)
    for name, hint in get_type_hints(row).items():
        if get_origin(hint) is list:
            fields.append((name, hint.__args__[0], annotated[name].__metadata__))
        else:
            fields.append((name, hint))
    return np.dtype((np.record, fields))
