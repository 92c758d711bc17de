"""What a gradient rule is, and the small steps that many share."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from rowcol._types import Array
    from rowcol.models._call import Call, Toolkit

Gradients = dict[str, Any]


@dataclass(frozen=True)
class Gradient:
    rule: Callable[..., Gradients]
    reads: Callable[[Call], tuple[str, ...]]


def reads(
    *names: str, when: Callable[[Call], object] = lambda _call: True
) -> Callable[[Callable[..., Gradients]], Gradient]:
    """Make a rule that reads these operands or "results". Other operands have only a shape and a type."""
    return lambda rule: Gradient(rule, lambda call: names if when(call) else ())


def summed(array: Array, axes: Iterable[int]) -> Array:
    """Keeps the axes. To PyTorch an empty tuple of them would mean all."""
    axes = tuple(axes)
    return array.sum(axis=axes, keepdims=True) if axes else array


def fitted(xp: Toolkit, grad: Array, operand: Array) -> Array:
    """Undo the broadcasting and the promotion of an operand."""
    shape = (1,) * (grad.ndim - len(operand.shape)) + tuple(operand.shape)
    grad = summed(grad, [axis for axis, size in enumerate(shape) if size == 1 and grad.shape[axis] != 1])
    if grad.ndim > len(operand.shape):
        grad = grad.reshape(operand.shape)
    return xp.cast(grad if xp.is_complex(operand) else real(xp, grad), operand.dtype)


def plus(*terms: Array) -> Array:
    """None stands for zeros."""
    given = [term for term in terms if term is not None]
    return sum(given[1:], given[0]) if given else None


def real(xp: Toolkit, array: Array) -> Array:
    return array.real if xp.is_complex(array) else array


def ratio(xp: Toolkit, numerator: Array, denominator: Array) -> Array:
    """0 where the denominator is, with no NaN in the next derivative either."""
    return xp.where(denominator == 0, 0, numerator / xp.where(denominator == 0, 1, denominator))


def adjoint(matrix: Array) -> Array:
    return matrix.mT.conj()


def applied(op: str, matrix: Array) -> Array:
    return matrix if op == "none" else matrix.mT if op == "transpose" else adjoint(matrix)


def by_adjoint(op: str, apply: Callable[[str, Array], Array], x: Array) -> Array:
    """Apply the adjoint of op(matrix), given a function that applies any op of that matrix."""
    if op == "transpose":
        return apply("none", x.conj()).conj()
    return apply("adjoint" if op == "none" else "none", x)


def diagonal(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def on_diagonal(xp: Toolkit, size: int) -> Array:
    return xp.arange(size)[:, None] == xp.arange(size)


def identity(xp: Toolkit, size: int, dtype: Any) -> Array:
    return xp.cast(on_diagonal(xp, size), dtype)


def with_diagonal(xp: Toolkit, matrix: Array, values: Array) -> Array:
    return xp.where(on_diagonal(xp, values.shape[-1]), xp.cast(values, matrix.dtype)[..., None], matrix)


def times(call: Call, a: Array, b: Array, op_a: str = "none", op_b: str = "none", **options: Any) -> Array:
    """A product with the call's own accuracy and algorithm, if it has them."""
    options |= {key: call[key] for key in ("accuracy", "algorithm") if key in call.arguments}
    return call.run("matmul", a, b, op_a=op_a, op_b=op_b, **options)


def outer(call: Call, x: Array, y: Array, rank: int, **options: Any) -> Array:
    """x @ yᴴ, for an operand of this rank. For one matrix, the product also sums over the batch."""
    if rank > 2 or max(x.ndim, y.ndim) == 2:
        return times(call, x, y, op_b="adjoint", **options)
    terms = math.prod(x.shape[:-2]) * x.shape[-1]
    x, y = (z.mT.reshape(terms, z.shape[-2]).mT for z in (x, y))
    return times(call, x, y, op_b="adjoint", **options)
