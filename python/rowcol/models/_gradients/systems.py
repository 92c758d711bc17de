"""Gradients of solutions, inverses, determinants and least squares."""

from rowcol._types import Array
from rowcol.models._call import Arrays, Call
from rowcol.models._gradients.decompositions import of_singular_values, permuted
from rowcol.models._gradients.rule import (
    Gradients,
    adjoint,
    applied,
    by_adjoint,
    diagonal,
    identity,
    outer,
    plus,
    reads,
    times,
    with_diagonal,
)


def _as_columns(call: Call, x: Array) -> Array:
    return x[..., None] if len(call["b"].shape) == 1 else x


def _like_b(call: Call, x: Array) -> Array:
    return x[..., 0] if len(call["b"].shape) == 1 else x


def _system(call: Call, matrix: str, solution: Array, grad: Array) -> tuple[Array, Array]:
    """Return the gradients of the system's whole matrix, if it is wanted, and of `b`."""
    unchecked = {"check": False} if "check" in call.arguments else {}
    grad, op = _as_columns(call, grad), call.get("op") or "none"
    if "op" in call.arguments:
        of_b = by_adjoint(op, lambda op, b: call.again(b=b, op=op, **unchecked)[0], grad)
    else:
        (of_b,) = call.again(b=grad)
    if matrix not in call.wanted:
        return None, _like_b(call, of_b)
    of_matrix = outer(call, of_b, _as_columns(call, solution), call[matrix].ndim, alpha=-1)
    return applied(op, of_matrix), _like_b(call, of_b)


@reads("a", "results")
def solve(call: Call, results: Arrays, grad: Array) -> Gradients:
    of_a, of_b = _system(call, "a", results[0], grad)
    return {"a": of_a, "b": of_b}


@reads("a", "results")
def solve_triangular(call: Call, results: Arrays, grad: Array) -> Gradients:
    of_a, of_b = _system(call, "a", results[0], grad)
    if of_a is not None:
        offset = int(call["unit_diagonal"])
        of_a = call.xp.tril(of_a, -offset) if call["lower"] else call.xp.triu(of_a, offset)
    return {"a": of_a, "b": of_b}


@reads("factor", "results")
def cho_solve(call: Call, results: Arrays, grad: Array) -> Gradients:
    whole, of_b = _system(call, "factor", results[0], grad)
    if whole is None:
        return {"b": of_b}
    xp, both = call.xp, whole + adjoint(whole)
    if call["upper"]:
        return {"factor": xp.triu(times(call, xp.triu(call["factor"]), both)), "b": of_b}
    return {"factor": xp.tril(times(call, both, xp.tril(call["factor"]))), "b": of_b}


@reads("packed", "pivots", "results")
def lu_solve(call: Call, results: Arrays, grad: Array) -> Gradients:
    whole, of_b = _system(call, "packed", results[0], grad)
    if whole is None:
        return {"b": of_b}
    xp, packed, whole = call.xp, call["packed"], permuted(call, call["pivots"], whole, "none")
    of_lower = xp.tril(times(call, whole, xp.triu(packed), op_b="adjoint"), -1)
    of_upper = xp.triu(whole + times(call, xp.tril(packed, -1), whole, "adjoint"))
    return {"packed": of_lower + of_upper, "b": of_b}


@reads("results")
def inv(call: Call, results: Arrays, grad: Array) -> Gradients:
    left = times(call, results[0], grad, "adjoint", alpha=-1)
    return {"a": applied(call["op"], times(call, left, results[0], op_b="adjoint"))}


@reads("a", "results")
def det(call: Call, results: Arrays, grad: Array) -> Gradients:
    """The cofactors. A singular matrix gets those of a neighbour, with tiny pivots in place of 0."""
    xp, a = call.xp, call["a"]
    packed, pivots = call.run("lu", a)
    size, entries = a.shape[-1], diagonal(packed)
    scale = abs(a).mean((-2, -1))[..., None]
    tiny = xp.cast(xp.finfo(a.dtype).eps * xp.where(scale == 0, 1, scale), a.dtype)
    is_singular, entries = (entries == 0).any(-1), xp.where(entries == 0, tiny, entries)
    signed = xp.where(pivots == xp.arange(size), entries, -entries)
    value = xp.where(is_singular, xp.where(is_singular[..., None], signed, 1).prod(-1), results[0])
    factors = with_diagonal(xp, packed, entries), pivots
    inverse = call.run("lu_solve", *factors, identity(xp, size, a.dtype), op="adjoint")
    return {"a": (grad * value.conj())[..., None, None] * inverse}


@reads("a", "results")
def slogdet(call: Call, results: Arrays, of_sign: Array, of_logarithm: Array) -> Gradients:
    is_turned = of_sign is not None and call.xp.is_complex(of_sign)
    factor = plus(of_logarithm, 1j * (of_sign * results[0].conj()).imag if is_turned else None)
    return {} if factor is None else {"a": factor[..., None, None] * call.run("inv", call["a"], op="adjoint")}


def _pseudo_inverse(call: Call, a: Array) -> Array:
    """With the rank that `lstsq` finds, from the smaller identity."""
    if a.shape[-2] > a.shape[-1]:
        return adjoint(_pseudo_inverse(call, adjoint(a)))
    return call.run("lstsq", a, identity(call.xp, a.shape[-2], a.dtype), call["rcond"])[0]


@reads("a", "results")
def pinv(call: Call, results: Arrays, grad: Array) -> Gradients:
    """At constant rank. No square of the greater side is formed."""
    a, inverse = call["a"], results[0]
    is_wide = a.shape[-2] < a.shape[-1]
    if is_wide:
        a, inverse, grad = adjoint(a), adjoint(inverse), adjoint(grad)
    inner = times(call, grad, inverse, op_b="adjoint")
    outside = times(call, grad, times(call, inverse, inverse, op_b="adjoint"), "adjoint")
    outside = outside - times(call, a, times(call, inverse, outside))
    unseen = adjoint(inner) - times(call, inner, times(call, inverse, a), "adjoint")
    found = outside + times(call, inverse, unseen - inner, "adjoint")
    return {"a": adjoint(found) if is_wide else found}


@reads("a", "b", "results")
def lstsq(
    call: Call, results: Arrays, grad: Array, of_sums: Array, _rank: None, of_values: Array
) -> Gradients:
    """At constant rank."""
    xp, x = call.xp, _as_columns(call, results[0])
    a = xp.cast(call["a"], x.dtype)
    residual = _as_columns(call, call["b"]) - times(call, a, x)
    of_a = of_b = None
    if of_sums is not None:
        of_b = 2 * residual * xp.where(xp.isnan(results[1]), 0, of_sums)[..., None, :]
    if grad is not None:
        grad, inverse = _as_columns(call, grad), _pseudo_inverse(call, a)
        direct = times(call, inverse, grad, "adjoint")
        unseen = grad - times(call, a, direct, "adjoint")
        of_a = outer(call, residual, times(call, inverse, direct), a.ndim)
        of_a = of_a + outer(call, times(call, inverse, x, "adjoint"), unseen, a.ndim)
        of_b = plus(of_b, direct)
    if of_b is not None:
        of_a, of_b = plus(of_a, outer(call, of_b, x, a.ndim, alpha=-1)), _like_b(call, of_b)
    if of_values is not None:
        if a.ndim == 2 and of_values.ndim > 1:  # As `outer` does.
            of_values = of_values.sum(tuple(range(of_values.ndim - 1)))
        of_a = plus(of_a, of_singular_values(call, a, of_values))
    return {"a": of_a, "b": of_b}
