"""One vector register of float32 as a Numba type.

LLVM vectorises plain loops, but will not keep a tile of sums in registers. These few operations
are generic LLVM instructions, so they compile for any CPU. None of them checks bounds.
A matrix of uint16 stands for one of float16, which Numba lacks, and needs a CPU with HAS_HALVES.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

from alcembed.kernels.compile import target_cpu


def _lanes() -> int:
    _, _, features = target_cpu()
    if "+avx512f" in features:
        return 16
    return 8 if "+avx" in features else 4


intrinsic: Any = extending.intrinsic  # its type hints count `typing` among the arguments
LANES = _lanes()
HAS_HALVES = "+f16c" in target_cpu()[2]
_FLOAT, _INT32 = ir.FloatType(), ir.IntType(32)
_REGISTER, _HALVES = ir.VectorType(_FLOAT, LANES), ir.VectorType(ir.HalfType(), LANES)


class _VectorType(types.Type):
    pass


_vector = _VectorType(f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _REGISTER)


def for_kernels(matrix: NDArray[Any]) -> NDArray[Any]:
    return matrix.view(np.uint16) if matrix.dtype == np.float16 else matrix


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    """Where matrix[row, column] lies, those being the first three arguments. A list is row 0."""
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    width = builder.extract_value(matrix.shape, signature.args[0].ndim - 1)
    row_start = builder.gep(matrix.data, [builder.mul(row, width)])
    return builder.bitcast(builder.gep(row_start, [column]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, args: Any, **options: Any) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, args, **options)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if matrix.dtype == types.uint16:
            halves = builder.load(_address(context, builder, signature, args, _HALVES), align=2)
            return builder.fpext(halves, _REGISTER)
        return builder.load(_address(context, builder, signature, args, _REGISTER), align=4)

    return _vector(matrix, row, column), build


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = builder.fptrunc(args[3], _HALVES) if matrix.dtype == types.uint16 else args[3]
        builder.store(value, _address(context, builder, signature, args, value.type), align=2)

    return types.void(matrix, row, column, vector), build


@intrinsic
def store_totals(typing: Any, matrix: Any, row: Any, column: Any, vectors: Any) -> Any:
    """Store the totals of four vectors side by side. Together they take a third of the work."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def add_picks(left: Any, right: Any, lanes: list[int], further: int) -> Any:
            masks = ([lane + shift for lane in lanes] for shift in (0, further))
            index = ir.VectorType(_INT32, len(lanes))
            return builder.fadd(*(builder.shuffle_vector(left, right, index(m)) for m in masks))

        # Lanes are mixed only within fours at first, which is the cheapest on every CPU.
        fours = range(0, LANES, 4)
        singly = [start + lane for start in fours for lane in (0, LANES, 1, LANES + 1)]
        doubly = [start + lane for start in fours for lane in (0, 1, LANES, LANES + 1)]
        a, b, c, d = cgutils.unpack_tuple(builder, args[3])
        sums = add_picks(add_picks(a, b, singly, 2), add_picks(c, d, singly, 2), doubly, 2)
        while (half := sums.type.count // 2) >= 4:
            sums = add_picks(sums, sums, list(range(half)), half)
        builder.store(sums, _address(context, builder, signature, args, sums.type), align=4)

    return types.void(matrix, row, column, vectors), build


def _prefetcher(to_write: bool) -> Any:
    def prefetch(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
            address = _address(context, builder, signature, args, ir.IntType(8))
            nearest_cache, as_data = _INT32(3), _INT32(1)
            arguments = [address, _INT32(int(to_write)), nearest_cache, as_data]
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), arguments)

        return types.void(matrix, row, column), build

    return intrinsic(prefetch)


# Both start to fetch one cache line. The second also takes it from any other core that has it,
# which a write would otherwise wait for.
prefetch, claim = _prefetcher(to_write=False), _prefetcher(to_write=True)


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
def absolute(typing: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fabs.v{LANES}f32", _REGISTER, args)

    return _vector(vector), build


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        return _call(builder, name, _FLOAT, [_FLOAT(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(vector), build
