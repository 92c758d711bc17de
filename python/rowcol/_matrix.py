"""Products and transposes."""

from rowcol import _core
from rowcol._route import routed
from rowcol._types import Accuracy, Algorithm, Array, Op, Stream


def transpose(
    a: Array, *, conjugate: bool = False, out: Array = None, device: str | None = None, stream: Stream = None
) -> Array:
    """Return a new row-major array with the last two axes swapped.

    >>> rowcol.transpose([[1, 2, 3], [4, 5, 6]]).tolist()
    [[1, 4], [2, 5], [3, 6]]
    """
    return routed(_core.transpose, a)(a, conjugate, out, device, stream)


def matmul(
    a: Array,
    b: Array,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    out: Array = None,
    op_a: Op = "none",
    op_b: Op = "none",
    accuracy: Accuracy = "standard",
    algorithm: Algorithm = "auto",
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Return `alpha * op(a) @ op(b) + beta * out`, with vectors, batches and promotion as in NumPy.

    `beta=0` ignores what `out` held; any other value needs `out`. One operand must be of a floating type.
    `accuracy="high"` accumulates in twice the precision. `algorithm="vendor"` is plain BLAS or cuBLAS
    arithmetic, where "auto" may run float32 faster and more accurately on the float16 tensor cores.

    >>> rowcol.matmul([[1.0, 2.0], [3.0, 4.0]], [1, 1], alpha=10, op_a="transpose")
    array([40., 60.])
    """
    return routed(_core.matmul, a, b)(a, b, alpha, beta, op_a, op_b, accuracy, algorithm, out, device, stream)
