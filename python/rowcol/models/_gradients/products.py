"""Gradients of transposes and products."""

from rowcol._types import Array
from rowcol.models._call import Arrays, Call
from rowcol.models._gradients.rule import Gradients, applied, by_adjoint, outer, reads


@reads()
def transpose(call: Call, _results: Arrays, grad: Array) -> Gradients:
    return {"a": call.again(a=grad)[0]}


def _conjugate_alpha(call: Call) -> complex:
    alpha: complex = call["alpha"]
    return alpha.conjugate() if isinstance(alpha, complex) else alpha


@reads("a", "b")
def matmul(call: Call, _results: Arrays, grad: Array) -> Gradients:
    a, b, op_a, op_b = call["a"], call["b"], call["op_a"], call["op_b"]
    if b.ndim == 1:
        b, grad = b[:, None] if op_b == "none" else b[None], grad[..., None]
    if a.ndim == 1:
        a, grad = a[None] if op_a == "none" else a[:, None], grad[..., None, :]
    alpha, found = _conjugate_alpha(call), {}
    if "a" in call.wanted:
        found["a"] = applied(op_a, outer(call, grad, applied(op_b, b), a.ndim, alpha=alpha))
    if "b" in call.wanted:
        found["b"] = applied(op_b, outer(call, grad.mT, applied(op_a, a).mT, b.ndim, alpha=alpha).mT)
    return {key: x.reshape(call[key].shape) if call[key].ndim == 1 else x for key, x in found.items()}


@reads()
def spmv(call: Call, _results: Arrays, grad: Array) -> Gradients:
    alpha = call["alpha"] if call["op"] == "transpose" else _conjugate_alpha(call)
    return {"x": by_adjoint(call["op"], lambda op, x: call.again(x=x, op=op, alpha=alpha)[0], grad)}
