"""Sixteen float32 values that a kernel handles as one.

The rows of a factor table are so short that a loop left to Numba spends most of its time on
checks and leftovers. Here the vectors are explicit, and LLVM maps them to whatever the processor
has. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from mfcore.numerics.arrays import Floats
from mfcore.numerics.compiled import FAST_MATH

LANES = 16

# Numba's own hints count the typing context as an argument of each call.
intrinsic: Callable[[Any], Any] = extending.intrinsic

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


def padded_table(rows: int, columns: int) -> Floats:
    """Zeros, with the columns rounded up to whole lanes and each row starting a cache line."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + LANES, dtype=np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[skip : skip + rows * width].reshape(rows, width)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table_type = signature.args[0]
    table = context.make_array(table_type)(context, builder, arguments[0])
    cell = cgutils.get_item_pointer(context, builder, table_type, table, arguments[1:3])
    return builder.bitcast(cell, _VECTOR.as_pointer())


def _is_table(table: Any) -> bool:
    return bool((table.dtype, table.ndim, table.layout) == (types.float32, 2, "C"))


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + LANES]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_LANES(table, types.intp, types.intp), generate) if _is_table(table) else None


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`table[row, column : column + LANES] = lanes`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    signature = types.void(table, types.intp, types.intp, _LANES)
    return (signature, generate) if _is_table(table) else None


@intrinsic
def repeated(_: Any, value: Any) -> Any:
    """The value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return _LANES(types.float32), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = _VECTOR.element
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(scalar, [scalar, _VECTOR]),
            f"llvm.vector.reduce.fadd.v{LANES}f32",
        )
        return builder.call(reduce, [scalar(-0.0), arguments[0]], fastmath=FAST_MATH)

    return types.float32(_LANES), generate


def _define_operator(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=FAST_MATH)

        return _LANES(_LANES, _LANES), generate

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # Numba wants the same annotations here as on the lambda, which can have none.
        return (lambda left, right: apply(left, right)) if left == right == _LANES else None


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.mul, "fmul")
_define_operator(operator.sub, "fsub")
