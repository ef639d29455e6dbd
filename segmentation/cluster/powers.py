"""Exponentials and logarithms of lanes of doubles, which LLVM would take one lane at a time."""

import math
from typing import Any

from segmentry.cluster.compiling import inner_kernel
from segmentry.cluster.simd import (
    absolute,
    fma,
    if_less,
    polynomial,
    power_of_two,
    splat,
    split_binary,
)

# Taylor series: of 2 ** x, and of log2((1 + x) / (1 - x)) / x in x squared.
_EXP2 = tuple(math.log(2) ** n / math.factorial(n) for n in range(13))
_LOG2 = tuple(2 / math.log(2) / n for n in range(1, 20, 2))
_ROUNDER = 1.5 * 2.0**52  # Adding this leaves no digits after the point.
_ROOT_TWO = math.sqrt(2)


@inner_kernel
def exp2(x: Any) -> Any:
    """For x up to 1023. Below -1020 it is 0."""
    whole = (x + splat(_ROUNDER)) - splat(_ROUNDER)
    result = polynomial(_EXP2, x - whole) * power_of_two(whole)
    return if_less(x, splat(-1020.0), splat(0.0), result)


@inner_kernel
def power(x: Any, exponent: float) -> Any:
    """For x of at least 0. Below 1e-307 it counts as 0."""
    fraction, whole = split_binary(x)
    root = splat(_ROOT_TWO)  # Dividing the fraction by it brings that close to 1.
    ratio = (fraction - root) / (fraction + root)
    log2 = fma(ratio, polynomial(_LOG2, ratio * ratio), whole + splat(0.5))
    result = if_less(x, splat(1e-307), splat(0.0), exp2(log2 * splat(exponent)))
    # The series errs in the last digit, which at 1 a huge exponent would magnify.
    return if_less(splat(0.0), absolute(x - splat(1.0)), result, x)
