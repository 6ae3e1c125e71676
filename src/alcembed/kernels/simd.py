"""One vector register of float32 as a Numba type.

LLVM vectorises plain loops, but will not keep a tile of sums in registers. These few operations
are generic LLVM instructions, so they compile for any CPU. None of them checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from alcembed.kernels.compile import target_cpu


def _lanes() -> int:
    _, _, features = target_cpu()
    if "+avx512f" in features:
        return 16
    return 8 if "+avx" in features else 4


intrinsic: Any = extending.intrinsic  # its type hints count `typing` among the arguments
LANES = _lanes()
_FLOAT, _INT32 = ir.FloatType(), ir.IntType(32)
_REGISTER = ir.VectorType(_FLOAT, LANES)


class _VectorType(types.Type):
    pass


_vector = _VectorType(f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _REGISTER)


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    """Where matrix[row, column] lies, those being the first three arguments."""
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    width = builder.extract_value(matrix.shape, 1)
    row_start = builder.gep(matrix.data, [builder.mul(row, width)])
    return builder.bitcast(builder.gep(row_start, [column]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, args: Any, **options: Any) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, args, **options)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _REGISTER), align=4)

    return _vector(matrix, row, column), build


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args, _REGISTER), align=4)

    return types.void(matrix, row, column, vector), build


@intrinsic
def prefetch(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to fetch one cache line."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, ir.IntType(8))
        for_reading, nearest_cache, as_data = _INT32(0), _INT32(3), _INT32(1)
        arguments = [address, for_reading, nearest_cache, as_data]
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), arguments)

    return types.void(matrix, row, column), build


@intrinsic
def broadcast(typing: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first_lane = builder.insert_element(_REGISTER(None), args[0], _INT32(0))
        return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(_INT32, LANES)(None))

    return _vector(types.float32), build


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _REGISTER, args)

    return _vector(left, right, addend), build


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    return _vector(left, right), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        return _call(builder, name, _FLOAT, [_FLOAT(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(vector), build
