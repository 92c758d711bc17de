"""Gradients of factorisations and spectra."""

from rowcol._types import Array
from rowcol.models._call import Arrays, Call, Toolkit
from rowcol.models._gradients.rule import (
    Gradients,
    adjoint,
    diagonal,
    identity,
    on_diagonal,
    plus,
    reads,
    real,
    times,
    with_diagonal,
)


def permuted(call: Call, pivots: Array, x: Array, op: str) -> Array:
    """Exchange rows as `lu` did, or with "transpose" undo that. It is a solution with L = U = 1."""
    xp, (*batch, count), rows = call.xp, pivots.shape, x.shape[-2]
    unmoved = xp.broadcast_to(xp.arange(rows)[count:], (*batch, rows - count))
    pivots = xp.concatenate([xp.cast(pivots, unmoved.dtype), unmoved], -1)
    return call.run(
        "lu_solve", xp.broadcast_to(identity(xp, rows, x.dtype), (*batch, rows, rows)), pivots, x, op=op
    )


def _corner(x: Array, rows: int, columns: int) -> Array:
    """The vmap behind PyTorch's `is_grads_batched` cannot take a slice of everything."""
    return x if tuple(x.shape[-2:]) == (rows, columns) else x[..., :rows, :columns]


def _over_adjoint(call: Call, x: Array, triangle: Array, *, lower: bool = False) -> Array:
    """x times the inverse of the triangle's adjoint."""
    return adjoint(call.run("solve_triangular", triangle, adjoint(x), lower))


def _in_triangle(call: Call, grad: Array) -> Array:
    """The gradient of a Hermitian matrix, for the one triangle that was read."""
    both = grad + adjoint(grad)
    triangle = call.xp.triu(both) if call["upper"] else call.xp.tril(both)
    return with_diagonal(call.xp, triangle, diagonal(both) / 2)


def _of_leading_columns(call: Call, basis: Array, grad: Array, count: int) -> tuple[Array, Array]:
    """Leave out a basis's further columns. They are arbitrary, and only turn to stay orthogonal to these."""
    leading = basis[..., :count]
    if grad is None or basis.shape[-1] == count:
        return leading, grad
    turn = times(call, basis[..., count:], times(call, grad[..., count:], leading, "adjoint"))
    return leading, grad[..., :count] - turn


def _is_used(grad: Array) -> Array:
    """Which vectors have a bearing on the loss."""
    return (grad != 0).any(-2)


def _over_gaps(xp: Toolkit, x: Array, gaps: Array, is_used: Array) -> Array:
    """Off the diagonal, x / gaps. At a gap of 0 there is no derivative, unless neither vector is used."""
    is_idle = on_diagonal(xp, x.shape[-1]) | ((gaps == 0) & ~is_used[..., None] & ~is_used[..., None, :])
    return xp.where(is_idle, 0, x / xp.where(is_idle, 1, gaps))


@reads("results")
def lu(call: Call, results: Arrays, grad: Array, _pivots: None) -> Gradients:
    xp, (packed, pivots) = call.xp, results
    (rows, columns), count = packed.shape[-2:], pivots.shape[-1]
    square, of_square = packed[..., :count, :count], _corner(grad, count, count)

    def under_lower(x: Array) -> Array:
        return call.run("solve_triangular", square, x, lower=True, op="adjoint", unit_diagonal=True)

    if rows < columns:
        rest = under_lower(grad[..., count:])
        of_square = of_square - xp.tril(times(call, rest, packed[..., count:], op_b="adjoint"), -1)
    elif rows > columns:
        rest = _over_adjoint(call, grad[..., count:, :], square)
        of_square = of_square - xp.triu(times(call, packed[..., count:, :], rest, "adjoint"))
    of_lower = xp.tril(of_square, -1)
    middle = xp.tril(of_lower + times(call, xp.tril(square, -1), of_lower, "adjoint"), -1)
    middle = middle + xp.triu(times(call, xp.triu(of_square), xp.triu(square), op_b="adjoint"))
    found = under_lower(_over_adjoint(call, middle, square))
    if rows != columns:
        found = xp.concatenate([found, rest], -1 if rows < columns else -2)
    return {"a": permuted(call, pivots, found, "transpose")}


@reads("results")
def cholesky(call: Call, results: Arrays, grad: Array) -> Gradients:
    lower, grad = (adjoint(x) if call["upper"] else x for x in (results[0], grad))
    middle = call.xp.tril(times(call, lower, call.xp.tril(grad), "adjoint"))
    middle = with_diagonal(call.xp, middle, diagonal(middle) / 2)
    for _side in range(2):
        middle = adjoint(call.run("solve_triangular", lower, middle, lower=True, op="adjoint"))
    return {"a": _in_triangle(call, middle)}


@reads("a", "results")
def qr(call: Call, results: Arrays, of_q: Array, of_r: Array) -> Gradients:
    xp, a = call.xp, call["a"]
    (q, r), of_q = (call.run("qr", a), None) if call["mode"] == "r" else (results, of_q)
    count = min(a.shape[-2:])
    q, of_q = _of_leading_columns(call, q, of_q, count)
    of_q = xp.zeros_like(q) if of_q is None else of_q
    of_r = xp.triu(_corner(xp.zeros_like(r) if of_r is None else of_r, count, a.shape[-1]))
    square, is_wide = r[..., :count, :count], a.shape[-1] > count
    if is_wide:
        of_q = of_q + times(call, a[..., count:], of_r[..., count:], op_b="adjoint")
    middle = xp.triu(
        times(call, _corner(of_r, count, count), square, op_b="adjoint") - times(call, q, of_q, "adjoint")
    )
    middle = with_diagonal(xp, middle + adjoint(middle), real(xp, diagonal(middle)))
    found = _over_adjoint(call, of_q + times(call, q, middle), square)
    return {"a": xp.concatenate([found, times(call, q, of_r[..., count:])], -1) if is_wide else found}


@reads("results")
def eigh(call: Call, results: Arrays, of_values: Array, of_vectors: Array) -> Gradients:
    values, vectors = results
    left = None if of_values is None else vectors * of_values[..., None, :]
    if of_vectors is not None:
        turn = times(call, vectors, of_vectors, "adjoint")
        gaps = values[..., None, :] - values[..., None]
        turn = _over_gaps(call.xp, (turn - adjoint(turn)) / 2, gaps, _is_used(of_vectors))
        left = plus(left, times(call, vectors, turn))
    return {"a": _in_triangle(call, times(call, left, vectors, op_b="adjoint"))}


@reads("a")
def eigvalsh(call: Call, _results: Arrays, grad: Array) -> Gradients:
    return eigh.rule(call, call.run("eigh", call["a"], call["upper"]), grad, None)


@reads("a", "results")
def eigvals(call: Call, results: Arrays, grad: Array) -> Gradients:
    """rowcol has no general eigenvectors, so they are the framework's. Each goes with the nearest value."""
    values, vectors = call.xp.linalg.eig(call["a"])
    nearest = abs(values[..., None] - results[0][..., None, :]).argmin(-1)
    grad = call.xp.where(nearest[..., None] == call.xp.arange(grad.shape[-1]), grad[..., None, :], 0).sum(-1)
    return {"a": call.run("solve", vectors, grad[..., None] * adjoint(vectors), op="adjoint")}


def of_singular_values(call: Call, a: Array, grad: Array) -> Array:
    u, _, vh = call.run("svd", a, full_matrices=False)
    return times(call, u * grad[..., None, :], vh)


@reads("a")
def svdvals(call: Call, _results: Arrays, grad: Array) -> Gradients:
    return {"a": of_singular_values(call, call["a"], grad)}


@reads("a", "results")
def cond(call: Call, results: Arrays, grad: Array) -> Gradients:
    u, values, vh = call.run("svd", call["a"], full_matrices=False)
    largest, smallest = (u[..., :, end, None] * vh[..., end, None, :] for end in (0, -1))
    return {
        "a": (grad / values[..., -1])[..., None, None] * (largest - results[0][..., None, None] * smallest)
    }


@reads("results")
def svd(call: Call, results: Arrays, of_u: Array, of_values: Array, of_vh: Array) -> Gradients:
    xp, values = call.xp, results[1]
    u, of_u = _of_leading_columns(call, results[0], of_u, values.shape[-1])
    v, of_v = _of_leading_columns(
        call, adjoint(results[2]), None if of_vh is None else adjoint(of_vh), values.shape[-1]
    )
    left = None if of_values is None else u * of_values[..., None, :]
    if of_u is None and of_v is None:
        return {"a": times(call, left, v, op_b="adjoint")}
    of_u, of_v = (xp.zeros_like(basis) if grad is None else grad for basis, grad in ((u, of_u), (v, of_v)))
    is_used = _is_used(of_u) | _is_used(of_v)
    divisors = xp.where(is_used | (values != 0), values, 1)[..., None, :]
    along_u, along_v = times(call, u, of_u, "adjoint"), times(call, v, of_v, "adjoint")
    turn_u, turn_v = ((along - adjoint(along)) / 2 for along in (along_u, along_v))
    middle = _over_gaps(xp, turn_u + turn_v, values[..., None, :] - values[..., None], is_used)
    middle = middle + _over_gaps(xp, turn_u - turn_v, values[..., None, :] + values[..., None], is_used)
    if xp.is_complex(u):
        middle = with_diagonal(xp, middle, diagonal(turn_u - turn_v) / (2 * divisors[..., 0, :]))
    left = plus(left, times(call, u, middle))
    if u.shape[-2] > v.shape[-2]:
        left = left + (of_u - times(call, u, along_u)) / divisors
    found = times(call, left, v, op_b="adjoint")
    if u.shape[-2] < v.shape[-2]:
        found = found + times(call, u, (of_v - times(call, v, along_v)) / divisors, op_b="adjoint")
    return {"a": found}
