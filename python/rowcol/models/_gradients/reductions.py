"""Gradients of reductions."""

import math

from rowcol._types import Array
from rowcol.models._call import Arrays, Call
from rowcol.models._gradients.rule import Gradients, ratio, reads, summed
from rowcol.models._shapes import reduced_axes, resized


def _skips(call: Call) -> bool:
    return bool(call["skip_nan"])


def _with_axes(call: Call, result: Array) -> Array:
    return result.reshape(resized(call["a"].shape, dict.fromkeys(reduced_axes(call), 1)))


def _spread(call: Call, values: Array) -> Array:
    """Give them the operand's shape, with 0 for each element that was skipped."""
    if _skips(call):
        return call.xp.where(call.xp.isnan(call["a"]), 0, values)
    return call.xp.broadcast_to(values, call["a"].shape)


def _count(call: Call) -> Array:
    if _skips(call):
        return summed(~call.xp.isnan(call["a"]), reduced_axes(call))
    return math.prod(call["a"].shape[axis] for axis in reduced_axes(call))


@reads("a", when=_skips)
def total(call: Call, _results: Arrays, grad: Array) -> Gradients:
    return {"a": _spread(call, _with_axes(call, grad))}


@reads("a", when=_skips)
def mean(call: Call, _results: Arrays, grad: Array) -> Gradients:
    grad, count = _with_axes(call, grad), _count(call)
    return {"a": _spread(call, ratio(call.xp, grad, count) if _skips(call) else grad / count)}


def _numbers(call: Call) -> Array:
    return call.xp.where(call.xp.isnan(call["a"]), 0, call["a"]) if _skips(call) else call["a"]


def _deviations(call: Call, grad: Array) -> tuple[Array, Array]:
    """Return those from the mean, and the gradient over the divisor."""
    xp, count, grad = call.xp, _count(call), _with_axes(call, grad)
    mean = call.run("mean", call["a"], call["axis"], keepdims=True, skip_nan=call["skip_nan"])
    # The mean's rounding error can be as large as the deviations.
    rest = call.run("mean", call["a"] - mean, call["axis"], keepdims=True, skip_nan=call["skip_nan"])
    if not _skips(call):
        return call["a"] - mean - rest, grad / (count - call["ddof"])
    divisor = xp.cast(count, grad.dtype) - call["ddof"]
    deviations = _numbers(call) - xp.where(count == 0, 0, mean) - xp.where(count == 0, 0, rest)
    return deviations, ratio(xp, grad, xp.where(divisor > 0, divisor, 0))


@reads("a")
def var(call: Call, _results: Arrays, grad: Array) -> Gradients:
    deviations, grad = _deviations(call, grad)
    return {"a": _spread(call, 2 * grad * deviations)}


@reads("a", "results")
def std(call: Call, results: Arrays, grad: Array) -> Gradients:
    deviations, grad = _deviations(call, grad)
    lengths = _with_axes(call, results[0])
    if _skips(call):
        lengths = call.xp.where(_count(call) > call["ddof"], lengths, 0)
    return {"a": _spread(call, grad * ratio(call.xp, deviations, lengths))}


@reads("a", "results")
def norm(call: Call, results: Arrays, grad: Array) -> Gradients:
    direction = ratio(call.xp, _numbers(call), _with_axes(call, results[0]))
    return {"a": _spread(call, _with_axes(call, grad) * direction)}


@reads("a", "results")
def extreme(call: Call, results: Arrays, grad: Array) -> Gradients:
    """Equal elements share it."""
    xp, a, found = call.xp, call["a"], _with_axes(call, results[0])
    ties = a == found if _skips(call) else (a == found) | xp.isnan(a)
    return {"a": xp.where(ties, ratio(xp, _with_axes(call, grad), summed(ties, reduced_axes(call))), 0)}


@reads("results")
def chosen(call: Call, results: Arrays, grad: Array, _positions: None) -> Gradients:
    shape = [size if axis in reduced_axes(call) else 1 for axis, size in enumerate(call["a"].shape)]
    positions = call.xp.arange(math.prod(shape)).reshape(shape)
    return {"a": call.xp.where(positions == _with_axes(call, results[1]), _with_axes(call, grad), 0)}
