"""How one call serves a whole batch under vmap.

A rule gets a call whose `batched` operands have a new first axis. Its results have that axis first too, and
may differ from their final shape by a reshape.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from rowcol.models._shapes import image_axes, reduced_axes

if TYPE_CHECKING:
    from collections.abc import Callable

    from rowcol._types import Array
    from rowcol.models._call import Arrays, Call

    # It also gets the call on one member, whose operands have only a shape and a type.
    Rule = Callable[[Call, list[str], Call], Arrays]


def loop(call: Call, batched: list[str], _member: Call) -> Arrays:
    return call.xp.loop(
        lambda *members: call.again(**dict(zip(batched, members, strict=True))),
        [call[key] for key in batched],
    )


def matrices(call: Call, _batched: list[str], _member: Call) -> Arrays:
    """For one operand whose leading axes are a batch already."""
    return call.again()


def reduction(call: Call, _batched: list[str], member: Call) -> Arrays:
    a = call["a"]
    if call["axis"] is None:  # A position is then a flat one.
        return call.again(a=a.reshape(a.shape[0], math.prod(a.shape[1:])), axis=(1,))
    return call.again(axis=tuple(axis + 1 for axis in reduced_axes(member)))


def images(call: Call, batched: list[str], member: Call) -> Arrays:
    if batched == ["rectangles"]:
        return (call.xp.moveaxis(call.again()[0], max(image_axes(member)) - 1, 0),)
    if batched not in (["a"], ["table"]):
        return loop(call, batched, member)
    return call.again(axes=tuple(axis + 1 for axis in image_axes(member)))


def pixels(call: Call, batched: list[str], member: Call) -> Arrays:
    """For an operation that treats each pixel of its first operand alone."""
    cube = next(iter(call.operands))
    if not set(batched) <= {cube, "mask"}:
        return loop(call, batched, member)
    shape = (call[batched[0]].shape[0], *member[cube].shape)
    count = math.prod(shape[:-1])
    flat = {cube: call.xp.broadcast_to(call[cube], shape).reshape(count, shape[-1])}
    if call.get("mask") is not None:
        flat["mask"] = call.xp.broadcast_to(call["mask"], shape[:-1]).reshape(count)
    return call.again(**flat)


def columns(operand: str) -> Rule:
    """For an operand whose columns are treated alone: the batch becomes more columns."""

    def rule(call: Call, _batched: list[str], _member: Call) -> Arrays:
        size, rows, *rest = call[operand].shape
        wide = call.xp.moveaxis(call[operand], 0, 1).reshape(rows, size * math.prod(rest))
        (result,) = call.again(**{operand: wide})
        return (call.xp.moveaxis(result.reshape(result.shape[0], size, *rest), 1, 0),)

    return rule


def _aligned(batched: list[str], operands: dict[str, Array]) -> dict[str, Array]:
    """Give the batched ones axes of size 1, so that the new axis broadcasts with nothing else."""
    rank = max(matrix.ndim - (key in batched) for key, matrix in operands.items())
    return {
        key: matrix.reshape(matrix.shape[0], *[1] * (rank + 1 - matrix.ndim), *matrix.shape[1:])
        if key in batched
        else matrix
        for key, matrix in operands.items()
    }


def product(call: Call, batched: list[str], member: Call) -> Arrays:
    a, b = call["a"], call["b"]
    a_rank, b_rank = len(member["a"].shape), len(member["b"].shape)
    if batched == ["a"] and a_rank == 1 and b_rank <= 2:
        return call.again(a=a if call["op_a"] == "none" else a.mT)
    if batched == ["b"] and b_rank == 1 and a_rank <= 2:
        return (call.xp.moveaxis(call.again(b=b.mT if call["op_b"] == "none" else b)[0], -1, 0),)
    if a_rank == 1:
        a = a[..., None, :] if call["op_a"] == "none" else a[..., None]
    if b_rank == 1:
        b = b[..., None] if call["op_b"] == "none" else b[..., None, :]
    return call.again(**_aligned(batched, {"a": a, "b": b}))


def system(call: Call, batched: list[str], member: Call) -> Arrays:
    """For a matrix, perhaps with pivots, and the right-hand sides `b`."""
    operands = call.operands
    if batched == ["b"] and call.name != "lstsq" and all(len(x.shape) <= 2 for x in member.operands.values()):
        return columns("b")(call, batched, member)
    if len(member["b"].shape) == 1:
        operands["b"] = operands["b"][..., None]
    if "pivots" not in operands:
        return call.again(**_aligned(batched, operands))
    operands = _aligned(batched, operands | {"pivots": operands["pivots"][..., None]})
    batch = call.xp.broadcast_shapes(operands["packed"].shape[:-2], operands["pivots"].shape[:-2])
    for key in "packed", "pivots":  # These two do not broadcast with each other.
        operands[key] = call.xp.broadcast_to(operands[key], (*batch, *operands[key].shape[-2:]))
    return call.again(**operands | {"pivots": operands["pivots"][..., 0]})
