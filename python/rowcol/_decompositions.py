"""Cholesky, QR and singular value decompositions, of one matrix or a batch along the leading axes."""

from typing import Any, NamedTuple

import numpy as np

from rowcol import _core
from rowcol._linalg import triangle_flag
from rowcol._route import routed
from rowcol._types import Array, Op, QrMode, Stream

__all__ = ["QRResult", "SVDResult", "cho_solve", "cholesky", "qr", "solve_triangular", "svd", "svdvals"]


class QRResult(NamedTuple):
    """The result of `qr`.

    Attributes:
        Q: Orthonormal columns.
        R: Upper triangular, with a real diagonal.
    """

    Q: Array
    R: Array


class SVDResult(NamedTuple):
    """The result of `svd`.

    Attributes:
        U: Orthonormal columns, at any rank.
        S: The singular values, in descending order.
        Vh: Orthonormal rows, at any rank.
    """

    U: Array
    S: Array
    Vh: Array


def cholesky(
    a: Array,
    upper: bool = False,
    check: bool = True,
    *,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the Cholesky factor of a symmetric or Hermitian positive definite matrix.

    Args:
        a: A square matrix, or a batch of them along the leading axes. Only the factor's triangle and the
            real part of the diagonal are read.
        upper: Give U with `a = U.H @ U`, in place of L with `a = L @ L.H`.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The factor, with zeros in the other triangle.

    Raises:
        LinAlgError: `a` is not square, or `check` is true and it is not finite or not positive definite.

    Examples:
        >>> rowcol.cholesky([[4, 2], [2, 10]]).round(9).tolist()
        [[2.0, 0.0], [1.0, 3.0]]
    """
    return routed(_core.cholesky, a)(a, triangle_flag("cholesky", "upper", upper), check, out, device, stream)


def cho_solve(
    factor: Array,
    b: Array,
    upper: bool = False,
    *,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Solve `a @ x = b`, given the Cholesky factor of `a`. Batch axes broadcast as in NumPy.

    Args:
        factor: The result of `cholesky`, whose other triangle is not read. It may also be the pair (factor,
            lower) from SciPy's `cho_factor`, which then settles `upper`.
        b: The right-hand sides, as columns. It is treated as a vector only if it has one axis.
        upper: As it was for `cholesky`.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The solution x. It is NaN if the factor has a zero on its diagonal.

    Raises:
        LinAlgError: The factor is not square.
        ValueError: The shapes do not match.

    Examples:
        >>> rowcol.cho_solve(rowcol.cholesky([[4, 2], [2, 10]]), [8, 22]).round(9)
        array([1., 2.])
    """
    if isinstance(factor, tuple) and len(factor) == 2 and np.ndim(factor[1]) == 0:
        factor, upper = factor[0], not factor[1]
    return routed(_core.cho_solve, factor, b)(
        factor, b, triangle_flag("cho_solve", "upper", upper), out, device, stream
    )


def solve_triangular(
    a: Array,
    b: Array,
    lower: bool = False,
    op: Op = "none",
    unit_diagonal: bool = False,
    check: bool = True,
    *,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Solve the triangular system `op(a) @ x = b`. Batch axes broadcast as in NumPy.

    Args:
        a: A square matrix, or a batch of them along the leading axes.
        b: The right-hand sides, as columns. It is treated as a vector only if it has one axis.
        lower: Read the lower triangle, not the upper.
        op: What to apply to `a` first: "none", "transpose" or "adjoint".
        unit_diagonal: Take the diagonal as 1, without reading it.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The solution x.

    Raises:
        LinAlgError: `a` is not square, or has a zero on its diagonal and `check` is true.
        ValueError: The shapes of `a` and `b` do not match.

    Examples:
        >>> rowcol.solve_triangular([[2, 0], [1, 4]], [2, 9], lower=True)
        array([1., 2.])
    """
    lower = triangle_flag("solve_triangular", "lower", lower)
    return routed(_core.solve_triangular, a, b)(a, b, lower, op, unit_diagonal, check, out, device, stream)


def qr(
    a: Array, mode: QrMode = "reduced", *, out: Any = None, device: str | None = None, stream: Stream = None
) -> Any:
    """Compute the QR factorisation by Householder reflections, with LAPACK's signs.

    Args:
        a: A matrix, or a batch of them along the leading axes.
        mode: For m x n matrices and k = min(m, n), "reduced" makes Q m x k, "complete" makes it m x m, and
            "r" leaves it out.
        out: A tuple of existing arrays to receive the results, or with mode "r" one array.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The `QRResult` (Q, R), or with mode "r" R alone.

    Raises:
        LinAlgError: `a` has fewer than two axes.

    Examples:
        >>> q, r = rowcol.qr([[3], [4]])
        >>> q.round(9).tolist(), r.round(9).tolist()
        ([[-0.6], [-0.8]], [[-5.0]])
    """
    if mode == "r":
        return routed(_core.qr, a)(a, mode, (None, out), device, stream)[1]
    return QRResult(*routed(_core.qr, a)(a, mode, out, device, stream))


def svd(
    a: Array,
    full_matrices: bool = True,
    check: bool = True,
    *,
    out: tuple[Array, Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> SVDResult:
    """Compute the singular value decomposition `a = U @ diag(S) @ Vh`.

    Args:
        a: A matrix, or a batch of them along the leading axes.
        full_matrices: Make U and Vh square. If false, their inner size is the lesser side of `a`.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The triple (U, S, Vh).

    Raises:
        LinAlgError: `a` has fewer than two axes, or `check` is true and it holds NaN or infinity or the
            iteration does not converge.

    Examples:
        >>> u, s, vh = rowcol.svd([[0, 2], [3, 0], [0, 0]], full_matrices=False)
        >>> u.shape, s.round(9), vh.shape
        ((3, 2), array([3., 2.]), (2, 2))
    """
    return SVDResult(*routed(_core.svd, a)(a, full_matrices, check, out, device, stream))


def svdvals(
    a: Array, check: bool = True, *, out: Array = None, device: str | None = None, stream: Stream = None
) -> Array:
    """Compute the singular values alone.

    Args:
        a: A matrix, or a batch of them along the leading axes.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The singular values, in descending order.

    Raises:
        LinAlgError: `a` has fewer than two axes, or `check` is true and it holds NaN or infinity or the
            iteration does not converge.

    Examples:
        >>> rowcol.svdvals([[0, 2], [3, 0]]).round(9)
        array([3., 2.])
    """
    return routed(_core.svdvals, a)(a, check, out, device, stream)
