"""Turns what users pass into what the kernels take, or refuses it with the reason."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.errors import InputError

# Squared distances, summed over any matrix that fits in memory, stay within float64.
LARGEST = 1e140


def as_floats(X: Any, name: str = "X") -> Floats:
    """A C-contiguous float64 matrix with at least one row and column. Its values are unchecked."""
    try:
        if (X := np.asarray(X)).dtype.kind in "cmM":
            raise TypeError(f"its type is {X.dtype}")
        # Numba would compile every kernel a second time for read-only arrays.
        is_ready = X.dtype == np.float64 and X.flags.carray
        matrix: Floats = X if is_ready else np.array(X, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} must be a dense matrix of real numbers, with none missing ({error})."
        ) from None
    if matrix.ndim != 2:
        raise InputError(
            f"{name} must have one row a point, but its shape is {matrix.shape}. "
            "Reshape your data with .reshape(-1, 1) if it is a single feature."
        )
    if matrix.size == 0:
        raise InputError(f"{name} is empty (shape {matrix.shape}): there is nothing to cluster.")
    return matrix


def as_matrix(X: Any, name: str = "X") -> Floats:
    """`as_floats`, with every value finite."""
    matrix = as_floats(X, name)
    if not -LARGEST <= matrix.min() <= matrix.max() <= LARGEST:
        raise bad_value(matrix, name)
    return matrix


def bad_value(matrix: Floats, name: str = "X") -> InputError:
    """The error for a matrix that is known to hold NaN, infinity or a value past `LARGEST`."""
    row, column = np.unravel_index(np.argmin(np.abs(matrix) <= LARGEST), matrix.shape)
    value, place = matrix[row, column], f"in row {row}, column {column}"
    if np.isfinite(value):
        return InputError(f"{name} holds {value:g} {place}, too large to square. Rescale it.")
    kind = "NaN" if np.isnan(value) else "infinity"
    return InputError(f"{name} contains {kind} {place}. Drop such rows or fill them in.")


def check_span(width: float) -> None:
    """Refuses rows whose widest column is so narrow that their squared distances would vanish."""
    if 0 < width < 1 / LARGEST:
        raise InputError(f"X spans only {width:g}, too little to square. Rescale it.")


def as_weights(sample_weight: Any, rows: int) -> Floats:
    """One weight a row, none negative and not all zero. None weighs every row 1."""
    if sample_weight is None:
        return np.ones(rows)
    weights = np.asarray(sample_weight)
    if weights.shape not in ((), (rows,)):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {rows} rows.")
    weights = as_matrix(np.broadcast_to(weights, rows)[:, None], "sample_weight")[:, 0]
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight must have no negative weight, and not be all zero.")
    return weights


def as_seed(random_state: Any) -> int:
    """A seed from an integer, a NumPy generator, or None for a fresh one."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**63))
    return as_count(random_state, "random_state", least=0)


def as_count(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def as_ks(ks: Any, distinct: int) -> list[int]:
    """The Ks in rising order, without those above the number of distinct points."""
    wanted = sorted({as_count(k, "K") for k in ks}) if isinstance(ks, Iterable) else []
    if not wanted:
        raise InputError(f"Pass the Ks to try, such as range(1, 11), and not {ks!r}.")
    check_distinct(wanted[0], distinct)
    return [k for k in wanted if k <= distinct]


def as_amount(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(f"{name} must be a number of at least 0, not {value!r}.")
    return float(value)


def check_told_apart(cost: float, k: int, distinct: int) -> None:
    """Fewer clusters than points cost nothing only if some of their distances have vanished."""
    if cost == 0 and k < distinct:
        raise InputError("Some rows of X differ by too little to square. Round or rescale it.")


def check_distinct(k: int, distinct: int) -> None:
    if k > distinct:
        found = "is only 1 distinct point" if distinct == 1 else f"are {distinct} distinct points"
        raise InputError(f"Cannot make {k} clusters: there {found}. Ask for at most {distinct}.")
