"""LU, determinants, inverses, solutions and eigenvalues, of one matrix or a batch along the leading axes."""

from typing import NamedTuple

import numpy as np

from rowcol import _core
from rowcol._route import routed
from rowcol._types import Array, Op, Stream

__all__ = [
    "EighResult",
    "LinAlgError",
    "SlogdetResult",
    "det",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lu",
    "lu_solve",
    "slogdet",
    "solve",
]

Pair = tuple[Array, Array]


class LinAlgError(np.linalg.LinAlgError):
    """A matrix is singular, not positive definite, not square or not finite, or an iteration failed."""

    __module__ = "rowcol"


class SlogdetResult(NamedTuple):
    """The result of `slogdet`.

    Attributes:
        sign: Of magnitude 1; 0 for a singular matrix.
        logabsdet: The natural logarithm of the determinant's magnitude.
    """

    sign: Array
    logabsdet: Array


class EighResult(NamedTuple):
    """The result of `eigh`.

    Attributes:
        eigenvalues: Real and ascending.
        eigenvectors: Orthonormal columns.
    """

    eigenvalues: Array
    eigenvectors: Array


def triangle_flag(call: str, name: str, value: bool) -> bool:
    """Where this flag stands, NumPy and SciPy take a letter or a second matrix, which would count as true."""
    if isinstance(value, str | list | tuple) or getattr(value, "ndim", 0) > 0:
        given = repr(value) if isinstance(value, str) else "an array"
        raise TypeError(f"{call}: {name} must be True or False, not {given}")
    return value


def lu(a: Array, *, out: Pair | None = None, device: str | None = None, stream: Stream = None) -> Pair:
    """Compute the LU factorisation with partial pivoting, as SciPy's `lu_factor` does.

    Args:
        a: A matrix, or a batch along the leading axes. It may be rectangular or singular.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The pair (packed factors, pivots). U is on and above the diagonal, and L is below it without its unit
        diagonal. In step i, row i was exchanged with row `pivots[i]`.

    Raises:
        LinAlgError: `a` has fewer than two axes.

    Examples:
        >>> packed, pivots = rowcol.lu([[1, 3], [2, 4]])
        >>> packed.tolist(), pivots.tolist()
        ([[2.0, 4.0], [0.5, 1.0]], [1, 1])
    """
    return routed(_core.lu, a)(a, out, device, stream)


def lu_solve(
    factors: Pair,
    b: Array,
    *,
    check: bool = True,
    op: Op = "none",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Solve `a @ x = b`, given the LU factorisation of `a`.

    Args:
        factors: The pair (packed factors, pivots) that `lu` returned.
        b: The right-hand sides, as columns. It is treated as a vector only if it has one axis.
        check: Raise an error for a singular matrix, which means waiting for the GPU. If false, the result for
            such a matrix is NaN.
        op: What to apply to `a` first: "none", "transpose" or "adjoint".
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The solution x.

    Raises:
        LinAlgError: The matrix is not square, or is singular and `check` is true.
        ValueError: The shapes do not match, or a pivot is out of range and `check` is true.
        TypeError: `factors` is not a pair.

    Examples:
        >>> rowcol.lu_solve(rowcol.lu([[1, 3], [2, 4]]), [7, 10])
        array([1., 2.])
    """
    if not isinstance(factors, tuple | list) or len(factors) != 2:
        raise TypeError("lu_solve: factors must be the pair (packed factors, pivots) that lu returns")
    return routed(_core.lu_solve, *factors, b)(*factors, b, check, op, out, device, stream)


def det(a: Array, *, out: Array = None, device: str | None = None, stream: Stream = None) -> Array:
    """Compute the determinant. The product of the pivots cannot overflow unless the result does.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        One determinant for each matrix. Integer input gives float64.

    Raises:
        LinAlgError: `a` is not square.

    Examples:
        >>> float(rowcol.det([[1, 3], [2, 4]]))
        -2.0
    """
    return routed(_core.det, a)(a, out, device, stream)


def slogdet(
    a: Array, *, out: Pair | None = None, device: str | None = None, stream: Stream = None
) -> SlogdetResult:
    """Compute the sign of the determinant and the natural logarithm of its absolute value.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The pair (signs, logarithms). A singular matrix gives 0 and -inf.

    Raises:
        LinAlgError: `a` is not square.

    Examples:
        >>> sign, log = rowcol.slogdet([[0, 1e300], [1e300, 0]])
        >>> float(sign), round(log)
        (-1.0, 1382)
    """
    return SlogdetResult(*routed(_core.slogdet, a)(a, out, device, stream))


def inv(
    a: Array,
    *,
    check: bool = True,
    op: Op = "none",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the inverse of a matrix.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        check: Raise an error for a singular matrix, which means waiting for the GPU. If false, the result for
            such a matrix is NaN.
        op: What to apply to `a` first: "none", "transpose" or "adjoint".
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The inverses. Integer input gives float64.

    Raises:
        LinAlgError: `a` is not square, or is singular and `check` is true.

    Examples:
        >>> rowcol.inv([[1, 3], [2, 4]]).tolist()
        [[-2.0, 1.5], [1.0, -0.5]]
    """
    return routed(_core.inv, a)(a, check, op, out, device, stream)


def solve(
    a: Array,
    b: Array,
    *,
    check: bool = True,
    op: Op = "none",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Solve the linear system `a @ x = b`. Batch axes broadcast as in NumPy.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        b: The right-hand sides, as columns. It is treated as a vector only if it has one axis.
        check: Raise an error for a singular matrix, which means waiting for the GPU. If false, the result for
            such a matrix is NaN.
        op: What to apply to `a` first: "none", "transpose" or "adjoint".
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The solution x.

    Raises:
        LinAlgError: `a` is not square, or is singular and `check` is true.
        ValueError: The shapes of `a` and `b` do not match.

    Examples:
        >>> rowcol.solve([[1, 3], [2, 4]], [7, 10])
        array([1., 2.])
    """
    return routed(_core.solve, a, b)(a, b, check, op, out, device, stream)


def eigvals(a: Array, *, out: Array = None, device: str | None = None, stream: Stream = None) -> Array:
    """Compute the eigenvalues of a general matrix.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        Complex eigenvalues, sorted by real part and then by imaginary part.

    Raises:
        LinAlgError: `a` is not square, holds NaN or infinity, or the iteration does not converge.

    Examples:
        >>> rowcol.eigvals([[0, -1], [1, 0]]).imag
        array([-1.,  1.])
    """
    return routed(_core.eigvals, a)(a, out, device, stream)


def eigh(
    a: Array,
    upper: bool = False,
    check: bool = True,
    *,
    out: Pair | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> EighResult:
    """Compute the eigenvalues and eigenvectors of a symmetric or Hermitian matrix.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        upper: Read the upper triangle, not the lower. Of the diagonal, only the real part is read.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The pair (eigenvalues in ascending order, eigenvectors as columns).

    Raises:
        LinAlgError: `a` is not square, or `check` is true and it holds NaN or infinity or the iteration does
            not converge.

    Examples:
        >>> rowcol.eigh([[2, 0], [1, 2]]).eigenvalues.round(9)
        array([1., 3.])
    """
    return EighResult(
        *routed(_core.eigh, a)(a, triangle_flag("eigh", "upper", upper), check, out, device, stream)
    )


def eigvalsh(
    a: Array,
    upper: bool = False,
    check: bool = True,
    *,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the eigenvalues of a symmetric or Hermitian matrix alone.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        upper: Read the upper triangle, not the lower. Of the diagonal, only the real part is read.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The eigenvalues, in ascending order.

    Raises:
        LinAlgError: `a` is not square, or `check` is true and it holds NaN or infinity or the iteration does
            not converge.

    Examples:
        >>> rowcol.eigvalsh([[2, 1], [0, 2]], upper=True).round(9)
        array([1., 3.])
    """
    return routed(_core.eigvalsh, a)(a, triangle_flag("eigvalsh", "upper", upper), check, out, device, stream)
