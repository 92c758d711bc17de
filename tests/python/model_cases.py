"""Calls of every operator at points where it has derivatives, for the tests of PyTorch and JAX."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
import rowcol


@dataclass
class Case:
    function: Callable
    shapes: tuple
    is_complex: bool = False

    def operands(self, seed=0):
        """Random, with a heavy diagonal where that is needed for a good condition."""
        random = np.random.default_rng(seed)
        arrays = []
        for shape in self.shapes:
            array = random.normal(size=shape) + (1j * random.normal(size=shape) if self.is_complex else 0)
            arrays.append(array + 4 * np.eye(*shape[-2:]) if isinstance(shape, Heavy) else array)
        return arrays


class Heavy(tuple):
    pass


SQUARE, SQUARES = Heavy((3, 3)), Heavy((2, 3, 3))
IMAGE = (4, 5, 2)
CASES = {}


def add(name, function, *shapes, real=True, complex=True, **options):
    label = "-".join([name, *("x".join(map(str, shape)) for shape in shapes), *map(str, options.values())])
    for is_complex in [False] * real + [True] * complex:
        CASES[label.replace(" ", "") + "-complex" * is_complex] = Case(
            partial(function, **options), shapes, is_complex
        )


def add_call(name, *shapes, **options):
    add(name, getattr(rowcol, name), *shapes, **options)


def like(array, values):
    """A constant beside an operand. On the host it stays NumPy's, as a user may leave it."""
    return array.new_tensor(values, dtype=array.real.dtype) if getattr(array, "is_cuda", False) else values


def projector(columns):
    """It depends neither on the columns' phases nor on their basis."""
    return columns @ columns.mT.conj()


def eigh(a, upper):
    values, vectors = rowcol.eigh(a, upper)
    return values, projector(vectors[..., :1]), abs(vectors) ** 2


def svd(a, full_matrices):
    u, values, vh = rowcol.svd(a, full_matrices)
    first = u[..., :1] @ vh[..., :1, :]
    return values, first, projector(u[..., 1:]), projector(vh.mT[..., 1:])


def complete_qr(a):
    q, r = rowcol.qr(a, "complete")
    return q[..., :2], r, projector(q[..., 2:])


def lu_solve(packed, b, op):
    pivots = np.broadcast_to([2, 2, 2], tuple(packed.shape[:-1])).copy()
    if getattr(packed, "is_cuda", False):
        pivots = like(packed, pivots).long()
    return rowcol.lu_solve((packed, pivots), b, op=op)


def of_low_rank(function):
    return lambda left, right, *rest: function(left @ right, *rest, 1e-9)


def with_gaps(function):
    def call(a, **options):
        gaps = np.array([[0, np.nan, 0], [0, 0, 0]])
        return function(
            a + (a.new_tensor(gaps) if hasattr(a, "new_tensor") else gaps), skip_nan=True, **options
        )

    return call


def masked_box_filter(a, **options):
    return rowcol.box_filter(a, mask=like(a, MASK), **options)


def rectangle_sums(table, **options):
    return rowcol.rectangle_sums(table, like(table, RECTANGLES), **options)


MASK = np.random.default_rng(1).random(IMAGE[:2]) < 0.7
RECTANGLES = np.array([[[0, 0, 3, 4], [1, 2, 2, 3], [1, 1, 1, 3]]])
SPARSE = {
    is_complex: rowcol.SparseMatrix.from_coo(
        (3, 4), [0, 0, 2, 2], [1, 3, 0, 3], [1, -2, 3, 4 + 1j * is_complex if is_complex else 4.0]
    )
    for is_complex in (False, True)
}

for name in "sum", "mean":
    for axis in None, 0, -1:
        add_call(name, (2, 3, 2), axis=axis, complex=axis == 0)
add_call("sum", ())
for name in "max", "min", "max_with_index", "min_with_index", "argmax", "argmin":
    add_call(name, (3, 4), complex=False)
    add_call(name, (2, 3, 2), axis=1, magnitude=True)
for name in "var", "std":
    add_call(name, (3, 4), ddof=0.5, complex=False)
add_call("norm", (3, 4), keepdims=True, complex=False)
for name in "sum", "mean", "max", "var", "std", "norm":
    add(f"{name}-skip_nan", with_gaps(getattr(rowcol, name)), (2, 3), axis=-1, complex=name != "max")
    add_call(name, (2, 3, 2), axis=(-1, 0), keepdims=name != "sum", complex=name != "max")
add("min_with_index-skip_nan", with_gaps(rowcol.min_with_index), (2, 3), keepdims=True, complex=False)
add_call("mean", (2, 3), axis=(), real=False)

add_call("transpose", (2, 3, 4), conjugate=True)
for shapes in (
    [(2, 3), (3, 4)],
    [(3,), (3,)],
    [(3,), (2, 3, 4)],
    [(2, 4, 3), (3,)],
    [(2, 4, 3), (3, 2)],
    [(4, 3), (2, 3, 2)],
    [(2, 1, 2, 3), (2, 3, 2)],
):
    add_call("matmul", *shapes, real=len(shapes[0]) == 2)
add_call("matmul", (2, 3, 2), (4, 3), op_a="adjoint", op_b="transpose", alpha=2 - 1j, real=False)
add_call("matmul", (3, 2), (2, 4, 3), op_a="transpose", op_b="adjoint", alpha=-2, accuracy="high")
add_call("matmul", (3,), (3,), op_a="adjoint", op_b="adjoint", real=False)
add("spmv", lambda x: SPARSE[False] @ x, (4,))
add("spmv-complex-matrix", lambda x: SPARSE[True] @ x, (4, 2), complex=False)
add("spmv-from-the-left", lambda x: x @ SPARSE[True].H, (2, 4), real=False)
for op in "transpose", "adjoint":
    add("spmv", partial(rowcol.spmv, SPARSE[True]), (3, 2), op=op, alpha=2j, real=False)

add_call("summed_area", IMAGE)
add("rectangle_sums", rectangle_sums, IMAGE)
for border in "shrink", "reflect", "nearest", "constant", "mirror", "wrap":
    add_call("box_filter", (2, 3, 4), size=(2, 8), axes=(-1, 1), border=border, complex=False)
    add_call("box_filter", IMAGE, radius=(1, 6), border=border, complex=border == "shrink")
    add("box_filter-masked", masked_box_filter, IMAGE, border=border, complex=False)
for border in "shrink", "mirror":
    add(
        "box_filter-masked",
        masked_box_filter,
        (5, 2, 4),
        size=(4, 3),
        axes=(2, 0),
        border=border,
        complex=False,
    )
add_call("box_filter", (1, 3), size=(3, 2), border="mirror")
add_call("summed_area", (2, 3, 2, 2), axes=(3, 1), complex=False)
add("rectangle_sums", rectangle_sums, (2, 5, 2, 4), axes=(-1, 1), complex=False)
for mode in "max", "min", "mean", "sum":
    add_call("pool", (5, 6, 2), size=(2, 3), stride=(2, 1), mode=mode, complex=mode == "mean")
add_call("pool", (5, 5), size=2, complex=False)
add_call("pool", (2, 1, 4, 5), size=(3, 2), stride=1, axes=(-1, -2), complex=False)

for shape in (2, 3, 3), (4, 2), (2, 4):
    add_call("lu", shape)
    add_call("qr", shape)
    add_call("pinv", shape)
    add("svd", svd, shape, full_matrices=True)
add("svd", svd, (2, 4, 3), full_matrices=False)
add("qr-complete", complete_qr, (4, 2))
add_call("qr", (4, 3), mode="r")
for name in "det", "slogdet", "eigvals":
    add_call(name, (2, 3, 3), real=name != "eigvals")
add("eigvals", lambda a: rowcol.sum(rowcol.eigvals(a) ** 3), (3, 3), complex=False)
add_call("svdvals", (2, 3, 4))
add_call("cond", (2, 4, 3))
for op in "none", "transpose", "adjoint":
    add_call("inv", SQUARES, op=op, real=op == "none")
    add_call("solve", SQUARE, (2, 3, 2), op=op, real=op == "none")
    add("lu_solve", lu_solve, SQUARES, (3, 2), op=op, real=op == "none")
    add_call("solve_triangular", SQUARES, (3,), lower=op != "none", op=op, unit_diagonal=op == "adjoint")
add_call("solve", SQUARE, (3,))
for upper in False, True:
    add("eigh", eigh, (2, 3, 3), upper=upper)
    add_call("eigvalsh", (3, 3), upper=upper)
    add("cholesky", lambda a, upper: rowcol.cholesky(a / 4 + a.mT.conj() / 2, upper), SQUARES, upper=upper)
    add_call("cho_solve", SQUARES, (3, 2), upper=upper)
add_call("lstsq", (2, 4, 2), (4,))
add("lstsq", lambda a, b: rowcol.lstsq(a, b)[::3], (2, 4), (2, 2))
add("lstsq-low-rank", lambda *operands: of_low_rank(rowcol.lstsq)(*operands)[0], (4, 2), (2, 3), (4,))
add_call("lstsq", (4, 2), (2, 4, 2))
add("pinv-low-rank", of_low_rank(rowcol.pinv), (4, 2), (2, 3))

add_call("residual", (2, 3, 5), (3, 5), (2, 3, 3), complex=False)
add_call("residual", (4, 6), (2, 6), (4, 2), bands=[0, 1, 3, 5], complex=False)
add_call("spectral_angle", (2, 2, 4), (3, 4), complex=False)
add_call("spectral_angle", (5,), (2, 5), bands=[0, 3, 4], complex=False)
for constraint in "full", "nonnegative", "none", "scaled", "sum":
    add_call("unmix", (2, 3, 5), (3, 5), constraint=constraint, complex=False)
add_call("unmix", (4, 6), (3, 6), bands=[0, 1, 3, 5], complex=False)
add_call("endmembers", (3, 3, 5), count=3, bands=[0, 1, 3, 4], complex=False)

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
# For the slow checks: the last case of each name, which is a complex one if there is any.
_CHOSEN = dict({label.split("-")[0]: (label, case) for label, case in CASES.items()}.values())
if os.environ.get("ROWCOL_TEST_ALL_CASES"):
    _CHOSEN = CASES
some_cases = pytest.mark.parametrize("case", _CHOSEN.values(), ids=_CHOSEN)


def listed(results):
    return list(results) if isinstance(results, tuple) else [results]
