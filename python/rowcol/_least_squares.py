"""Least squares, pseudo-inverses and condition numbers, of one matrix or a batch along the leading axes."""

from typing import NamedTuple

from rowcol import _core
from rowcol._route import routed
from rowcol._types import Array, Stream

__all__ = ["LstsqResult", "cond", "lstsq", "pinv"]


class LstsqResult(NamedTuple):
    """The result of `lstsq`.

    Attributes:
        solution: Of the least norm.
        residuals: A sum of squares for each column of `b`. It is NaN unless `a` is tall and of full rank.
        rank: The number of singular values that count; -1 for a matrix that failed.
        singular_values: In descending order.
    """

    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


def _rcond(name: str, rcond: float | None) -> float | None:
    try:
        return None if rcond is None else float(rcond)
    except (TypeError, ValueError):
        raise TypeError(f"{name}: rcond must be one real number or None, not {rcond!r}") from None


def lstsq(
    a: Array,
    b: Array,
    rcond: float | None = None,
    check: bool = True,
    *,
    out: tuple[Array, Array, Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> LstsqResult:
    """Find the x of least norm that minimises the Euclidean norm of `a @ x - b`. Batch axes broadcast.

    Args:
        a: A matrix, or a batch of them along the leading axes.
        b: The right-hand sides, as columns. It is treated as a vector only if it has one axis.
        rcond: Singular values up to this share of the largest count as zero. By default it is the type's
            epsilon times the greater side of `a`. A negative value stands for the rounding unit.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The tuple (solution, residuals, rank, singular values), each with the axes of the broadcast batch.

    Raises:
        LinAlgError: `a` has fewer than two axes, or `check` is true and it holds NaN or infinity or the
            iteration does not converge.
        ValueError: The shapes of `a` and `b` do not match, or `rcond` is NaN.

    Examples:
        >>> fit = rowcol.lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 6])
        >>> fit.solution.round(9), fit.residuals.round(9), int(fit.rank)
        (array([0.5, 2.5]), array([1.5]), 2)
    """
    return LstsqResult(*routed(_core.lstsq, a, b)(a, b, _rcond("lstsq", rcond), check, out, device, stream))


def pinv(
    a: Array,
    rcond: float | None = None,
    check: bool = True,
    *,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the Moore-Penrose pseudo-inverse.

    Args:
        a: A matrix, or a batch of them along the leading axes.
        rcond: Singular values up to this share of the largest count as zero. By default it is 1e-15 in
            double precision, and in single precision the epsilon times the greater side of `a`.
        check: Raise an error for a matrix that fails, which means waiting for the GPU. If false, the results
            for such a matrix are NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The pseudo-inverses, with the last two sizes of `a` exchanged.

    Raises:
        LinAlgError: `a` has fewer than two axes, or `check` is true and it holds NaN or infinity or the
            iteration does not converge.
        ValueError: `rcond` is negative or NaN.

    Examples:
        >>> rowcol.pinv([[1, 1], [1, 1]]).round(9).tolist()
        [[0.25, 0.25], [0.25, 0.25]]
    """
    return routed(_core.pinv, a)(a, _rcond("pinv", rcond), check, out, device, stream)


def cond(a: Array, *, out: Array = None, device: str | None = None, stream: Stream = None) -> Array:
    """Compute the condition number in the 2-norm: the largest singular value over the smallest.

    Args:
        a: A matrix, or a batch of them along the leading axes.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        One number for each matrix. It is infinite if the smallest is zero, and NaN if `a` is not finite.

    Raises:
        LinAlgError: `a` has fewer than two axes, or its matrices are empty.

    Examples:
        >>> round(rowcol.cond([[0, 2], [8, 0]]))
        4
    """
    return routed(_core.cond, a)(a, out, device, stream)
