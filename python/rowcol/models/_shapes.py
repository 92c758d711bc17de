"""The shapes of each operation's results. Unlike a dry run they take symbols as sizes, and check nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    from rowcol.models._call import Call, Shape

    Rule = Callable[[Call], list[Shape]]


def reduced_axes(call: Call) -> tuple[int, ...]:
    rank = len(call["a"].shape)
    return tuple(range(rank) if call["axis"] is None else sorted(axis % rank for axis in call["axis"]))


def image_axes(call: Call) -> tuple[int, int]:
    rank = len(next(iter(call.operands.values())).shape)
    rows, columns = (axis % rank for axis in call["axes"])
    return rows, columns


def resized(shape: Shape, sizes: dict[int, int]) -> Shape:
    return tuple(sizes.get(axis, size) for axis, size in enumerate(shape))


def each(*rules: Rule) -> Rule:
    return lambda call: [shape for rule in rules for shape in rule(call)]


def same(call: Call) -> list[Shape]:
    return [call["a"].shape]


def swapped(call: Call) -> list[Shape]:
    *batch, rows, columns = call["a"].shape
    return [(*batch, columns, rows)]


def reduced(call: Call) -> list[Shape]:
    shape, axes = call["a"].shape, reduced_axes(call)
    if call["keepdims"]:
        return [resized(shape, dict.fromkeys(axes, 1))]
    return [tuple(size for axis, size in enumerate(shape) if axis not in axes)]


def product(call: Call) -> list[Shape]:
    a, b = call["a"].shape, call["b"].shape
    rows = [a[-2 if call["op_a"] == "none" else -1]] if len(a) > 1 else []
    columns = [b[-1 if call["op_b"] == "none" else -2]] if len(b) > 1 else []
    return [(*call.xp.broadcast_shapes(a[:-2], b[:-2]), *rows, *columns)]


def sparse_product(call: Call) -> list[Shape]:
    return [(call["s"].shape[0 if call["op"] == "none" else 1], *call["x"].shape[1:])]


def table(call: Call) -> list[Shape]:
    shape = call["a"].shape
    return [resized(shape, {axis: shape[axis] + 1 for axis in image_axes(call)})]


def rectangles(call: Call) -> list[Shape]:
    shape, (early, late) = call["table"].shape, sorted(image_axes(call))
    return [(*shape[:early], *shape[early + 1 : late], *call["rectangles"].shape[:-1], *shape[late + 1 :])]


def pooled(call: Call) -> list[Shape]:
    shape = call["a"].shape
    windows = zip(image_axes(call), call["size"], call["stride"] or call["size"], strict=True)
    return [resized(shape, {axis: (shape[axis] - size) // stride + 1 for axis, size, stride in windows})]


def numbers(call: Call) -> list[Shape]:
    """One for each matrix."""
    return [call["a"].shape[:-2]]


def diagonals(call: Call) -> list[Shape]:
    *batch, rows, columns = call["a"].shape
    return [(*batch, call.xp.least(rows, columns))]


def solution(call: Call) -> list[Shape]:
    a, b = next(iter(call.operands.values())).shape, call["b"].shape
    return [(*call.xp.broadcast_shapes(a[:-2], b[:-2]), a[-1], *(b[-1:] if len(b) > 1 else ()))]


def qr(call: Call) -> list[Shape]:
    *batch, rows, columns = call["a"].shape
    inner = rows if call["mode"] == "complete" else call.xp.least(rows, columns)
    return [(*batch, rows, 0 if call["mode"] == "r" else inner), (*batch, inner, columns)]


def svd(call: Call) -> list[Shape]:
    *batch, rows, columns = call["a"].shape
    inner = call.xp.least(rows, columns)
    left, right = (rows, columns) if call["full_matrices"] else (inner, inner)
    return [(*batch, rows, left), (*batch, inner), (*batch, right, columns)]


def fit(call: Call) -> list[Shape]:
    a, b = call["a"].shape, call["b"].shape
    batch = tuple(call.xp.broadcast_shapes(a[:-2], b[:-2]))
    return [*solution(call), (*batch, b[-1] if len(b) > 1 else 1), batch, (*batch, call.xp.least(*a[-2:]))]


def endmembers(call: Call) -> list[Shape]:
    count = call["count"]
    if count is None:
        count = call.xp.unknown_size("endmembers: the results' shapes depend on the data; give count")
    return [(count,), (count, call["cube"].shape[-1]), (count,)]


def abundances(call: Call) -> list[Shape]:
    return [(*call["cube"].shape[:-1], call["spectra"].shape[0])]


def misfits(call: Call) -> list[Shape]:
    return [tuple(call["cube"].shape[:-1])]


def angles(call: Call) -> list[Shape]:
    return [(*call["a"].shape[:-1], *call["b"].shape[:-1])]


def pixel_map(call: Call) -> list[Shape]:
    return [call["cube"].shape[:-1]]


def components(call: Call) -> list[Shape]:
    *image, bands = call["cube"].shape
    return [(*image, call["count"]), (call["count"], bands), (call["count"],), (bands,)]
