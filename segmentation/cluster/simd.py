"""SIMD vectors for kernels: several floats, the lanes, that one instruction works on at once.

LLVM vectorises simple loops by itself, but through memory. Keeping the distances of many rows to
a centre in registers is about three times faster. The values are LLVM's portable vectors, so they
compile for any processor, and `+`, `-` and `*` round exactly as scalar arithmetic does.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

DOUBLES = 16
SINGLES = 32
SHORT = 4  # Doubles, for working along a row, which may have few columns.

_INDEX = ir.IntType(32)


def lanes_of(precision: type) -> int:
    return SINGLES if precision is np.float32 else DOUBLES


def aligned(shape: tuple[int, ...], precision: type = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line. Loads that straddle two cost nearly double."""
    size = math.prod(shape)
    room: NDArray[Any] = np.zeros(size + DOUBLES, precision)
    skip = -room.ctypes.data % 64 // room.itemsize
    return room[skip : skip + size].reshape(shape)


class SimdVector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype = dtype
        single = dtype == types.float32
        self.count = count or (SINGLES if single else DOUBLES)
        self.vector = ir.VectorType(ir.FloatType() if single else ir.DoubleType(), self.count)
        self.suffix = f"v{self.count}f{dtype.bitwidth}"
        super().__init__(f"SimdVector({self.suffix})")


@register_model(SimdVector)
class _SimdModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: SimdVector) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """Makes an intrinsic of `define`, which maps types to a signature and a code generator."""
    return intrinsic(define)  # type: ignore[no-any-return]


def _emits(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, values: emit(builder, *values)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, kind: Any, place: Any, of: Any = None) -> Any:
    array, offset = place
    address = builder.gep(context.data_model_manager[kind].get(builder, array, "data"), [offset])
    return address if of is None else builder.bitcast(address, of.as_pointer())


def _repeat(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def _loader(count: int | None) -> Callable[..., Any]:
    def load(_: Any, array: Any, offset: Any) -> Any:
        """The lanes that start `offset` elements into a C-contiguous array."""
        lanes = SimdVector(array.dtype, count)

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, array, values, of=lanes.vector), align=4)

        return lanes(array, types.intp), emit

    return _operation(load)


def _splatter(count: int | None) -> Callable[..., Any]:
    def splat(_: Any, value: Any) -> Any:
        """A float in every lane."""
        lanes = SimdVector(value, count)
        return _emits(lanes(value), lambda builder, x: _repeat(builder, x, lanes.count))

    return _operation(splat)


load, load_short = _loader(None), _loader(SHORT)
splat, splat_short = _splatter(None), _splatter(SHORT)


@_operation
def lane_count(_: Any, array: Any) -> Any:
    """The lanes that `load` gives from this array, as a constant."""
    return _emits(types.intp(array), lambda *_: cgutils.intp_t(SimdVector(array.dtype).count))


@_operation
def load_padded(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """`load_short` of at most `count` elements, with 1.0 in the other lanes."""
    lanes = SimdVector(array.dtype, SHORT)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        count = _repeat(builder, values[2], SHORT)
        mask = builder.icmp_signed("<", count.type(list(range(SHORT))), count)
        address = _address(context, builder, array, values[:2], of=lanes.vector)
        name, ones = f"llvm.masked.load.{lanes.suffix}.p0", lanes.vector([1.0] * SHORT)
        return _call(builder, name, lanes.vector, address, _INDEX(4), mask, ones)

    return lanes(array, types.intp, types.intp), emit


@_operation
def load_whole(_: Any, array: Any, offset: Any) -> Any:
    """`load` from an int32 array, as float32."""
    lanes = SimdVector(types.float32)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, values, of=ir.VectorType(_INDEX, SINGLES))
        return builder.sitofp(builder.load(address, align=4), lanes.vector)

    return lanes(array, types.intp), emit


@_operation
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Writes lanes `offset` elements into a C-contiguous array, narrowing doubles if need be."""
    target = SimdVector(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        value = values[2] if lanes == target else builder.fptrunc(values[2], target.vector)
        builder.store(
            value, _address(context, builder, array, values[:2], of=target.vector), align=4
        )

    return types.none(array, types.intp, lanes), emit


@_operation
def gather(_: Any, array: Any, offset: Any, steps: Any, first: Any) -> Any:
    """The lanes `array.flat[offset + steps[first + i]]`."""
    lanes = SimdVector(array.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        base = _address(context, builder, array, values[:2])
        step = _address(context, builder, steps, values[2:])
        result = lanes.vector(ir.Undefined)
        for lane in map(_INDEX, range(lanes.count)):
            value = builder.load(builder.gep(base, [builder.load(builder.gep(step, [lane]))]))
            result = builder.insert_element(result, value, lane)
        return result

    return lanes(array, types.intp, steps, types.intp), emit


@_operation
def transpose(_: Any, source: Any, offset: Any, stride: Any, target: Any, at: Any) -> Any:
    """Copies SHORT columns of DOUBLES rows, `stride` apart, to `target.flat[at:]` as vectors."""
    row, column = SimdVector(source.dtype, SHORT), SimdVector(source.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        def pick(a: Any, b: Any, lanes: range) -> Any:
            return builder.shuffle_vector(a, b, ir.VectorType(_INDEX, len(lanes))(list(lanes)))

        array, first, step, into, place = values
        starts = (builder.add(first, builder.mul(step, step.type(r))) for r in range(DOUBLES))
        addresses = (_address(context, builder, source, (array, s), of=row.vector) for s in starts)
        parts = [builder.load(address, align=8) for address in addresses]
        while len(parts) > 2:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [pick(a, b, range(2 * a.type.count)) for a, b in pairs]
        vectors = _address(context, builder, target, (into, place), of=column.vector)
        for j in range(SHORT):
            lanes = pick(parts[0], parts[1], range(j, SHORT * DOUBLES, SHORT))
            builder.store(lanes, builder.gep(vectors, [_INDEX(j)]), align=8)

    return types.none(source, types.intp, types.intp, target, types.intp), emit


@_operation
def element(_: Any, array: Any, offset: Any) -> Any:
    """`array.flat[offset]` of a C-contiguous array, without the test for a negative index."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values))

    return array.dtype(array, types.intp), emit


@_operation
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Starts to bring `array.flat[offset]` into the cache."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, array, values, of=ir.IntType(8))
        read, keep, data = _INDEX(0), _INDEX(3), _INDEX(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, data)

    return types.none(array, types.intp), emit


@_operation
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, fused where the processor can."""
    name = f"llvm.fmuladd.{a.suffix}"
    return _emits(a(a, a, a), lambda builder, *values: _call(builder, name, a.vector, *values))


@_operation
def polynomial(_: Any, terms: Any, x: Any) -> Any:
    """Its value by Estrin's scheme, whose steps need not wait for each other. Lowest term first."""

    def emit(builder: Any, given: Any, power: Any) -> Any:
        parts = [_repeat(builder, term, x.count) for term in cgutils.unpack_tuple(builder, given)]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=False)
            name, odd = f"llvm.fmuladd.{x.suffix}", parts[len(parts) // 2 * 2 :]
            parts = [_call(builder, name, x.vector, b, power, a) for a, b in pairs] + odd
            power = builder.fmul(power, power)
        return parts[0]

    return _emits(x(terms, x), emit)


@_operation
def sqrt(_: Any, a: Any) -> Any:
    return _emits(a(a), lambda builder, x: _call(builder, f"llvm.sqrt.{a.suffix}", a.vector, x))


@_operation
def split_binary(_: Any, a: Any) -> Any:
    """Positive doubles as fractions from 1 to 2, and the powers of two that multiply those."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = ir.VectorType(ir.IntType(64), a.count)
        bits = builder.bitcast(values[0], whole)
        fraction = builder.or_(builder.and_(bits, whole(2**52 - 1)), whole(1023 << 52))
        # Under the exponent of 2 ** 52, the low bits read as a whole number.
        power = builder.or_(builder.lshr(bits, whole(52)), whole(1075 << 52))
        power = builder.fsub(builder.bitcast(power, a.vector), a.vector(2.0**52 + 1023))
        parts = [builder.bitcast(fraction, a.vector), power]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(a, 2)(a), emit


@_operation
def power_of_two(_: Any, a: Any) -> Any:
    """For doubles that are whole numbers from -1022 to 1023."""

    def emit(builder: Any, x: Any) -> Any:
        whole = ir.VectorType(ir.IntType(64), a.count)
        bits = builder.bitcast(builder.fadd(x, a.vector(2.0**52 + 1023)), whole)
        return builder.bitcast(builder.shl(bits, whole(52)), a.vector)

    return _emits(a(a), emit)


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
def least(_: Any, a: Any, b: Any) -> Any:
    """The lesser in each lane."""
    return _emits(a(a, a), _lesser)


def _lesser(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), x, y)


@_operation
def not_above(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set unless `a > b` in lane i."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("<=", x, y), ir.IntType(a.count))
        return builder.zext(bits, ir.IntType(64))

    return _emits(types.int64(a, a), emit)


@_operation
def bit_count(_: Any, bits: Any) -> Any:
    return _emits(bits(bits), lambda builder, x: builder.ctpop(x))


@_operation
def first_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return _emits(bits(bits), lambda builder, x: builder.cttz(x, cgutils.true_bit))


def _fold(lanes: SimdVector, combine: Callable[..., Any]) -> Any:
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
    return _fold(a, _lesser)


def _define_operator(function: Any, instruction: str) -> None:
    def result_type(a: Any, b: Any) -> Any:
        return a if isinstance(a, SimdVector) and a == b else None

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    type_callable(function)(lambda context: result_type)
    lower_builtin(function, SimdVector, SimdVector)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
