"""SIMD values for kernels: 128 bytes of floats that stay in registers and compute lane by lane.

LLVM vectorises simple loops by itself, but through memory. Keeping the distances of many rows to
a centre in registers is about three times faster. The values are LLVM's portable vectors, so they
compile for any processor, and `+`, `-` and `*` round exactly as scalar arithmetic does.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

DOUBLES = 16
SINGLES = 32

_INDEX = ir.IntType(32)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        single = dtype == types.float32
        self.count = SINGLES if single else DOUBLES
        self.vector = ir.VectorType(ir.FloatType() if single else ir.DoubleType(), self.count)
        self.suffix = f"v{self.count}f{dtype.bitwidth}"
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """Makes an intrinsic of `define`, which maps types to a signature and a code generator."""
    return intrinsic(define)  # type: ignore[no-any-return]


def _emits(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, values: emit(builder, *values)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(data, [offset])


def _vector_address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    address = _address(context, builder, array_type, array, offset)
    return builder.bitcast(address, Lanes(array_type.dtype).vector.as_pointer())


def _repeat(builder: Any, lanes: Lanes, value: Any) -> Any:
    first = builder.insert_element(lanes.vector(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes.count)(None))


@_operation
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start `offset` elements into a C-contiguous array."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_vector_address(context, builder, array, *values), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


@_operation
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Writes lanes `offset` elements into a C-contiguous array."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _vector_address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, Lanes(array.dtype)), emit


@_operation
def element(_: Any, array: Any, offset: Any) -> Any:
    """`array.flat[offset]` of a C-contiguous array, without the test for a negative index."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values))

    return array.dtype(array, types.intp), emit


@_operation
def splat(_: Any, value: Any) -> Any:
    """A float in every lane."""
    lanes = Lanes(value)
    return _emits(lanes(value), lambda builder, x: _repeat(builder, lanes, x))


@_operation
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, fused where the processor can."""
    name = f"llvm.fmuladd.{a.suffix}"
    return _emits(a(a, a, a), lambda builder, *values: _call(builder, name, a.vector, *values))


@_operation
def sqrt(_: Any, a: Any) -> Any:
    return _emits(a(a), lambda builder, x: _call(builder, f"llvm.sqrt.{a.suffix}", a.vector, x))


@_operation
def absolute(_: Any, a: Any) -> Any:
    return _emits(a(a), lambda builder, x: _call(builder, f"llvm.fabs.{a.suffix}", a.vector, x))


@_operation
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` where `a < b`, and `otherwise` elsewhere."""

    def emit(builder: Any, x: Any, y: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", x, y), yes, no)

    return _emits(a(a, a, a, a), emit)


@_operation
def not_above(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set unless `a > b` in lane i."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("<=", x, y), ir.IntType(a.count))
        return builder.zext(bits, ir.IntType(64))

    return _emits(types.int64(a, a), emit)


def _fold(lanes: Lanes, combine: Callable[..., Any]) -> Any:
    """Combines the two halves until one lane is left: the same order on every processor."""

    def emit(builder: Any, x: Any) -> Any:
        while half := x.type.count // 2:
            picks = [ir.VectorType(_INDEX, half)(list(range(at, at + half))) for at in (0, half)]
            x = combine(builder, *(builder.shuffle_vector(x, x, pick) for pick in picks))
        return builder.extract_element(x, _INDEX(0))

    return _emits(lanes.dtype(lanes), emit)


@_operation
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes."""
    return _fold(a, lambda builder, x, y: builder.fadd(x, y))


@_operation
def lowest(_: Any, a: Any) -> Any:
    """The least of the lanes."""
    return _fold(a, lambda builder, x, y: builder.select(builder.fcmp_ordered("<", x, y), x, y))


def _define_operator(function: Any, instruction: str) -> None:
    def result_type(a: Any, b: Any) -> Any:
        return a if isinstance(a, Lanes) and a == b else None

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    type_callable(function)(lambda context: result_type)
    lower_builtin(function, Lanes, Lanes)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
