"""Gradients of the operations on images."""

import math

from rowcol._types import Array
from rowcol.models._call import Arrays, Call, Toolkit
from rowcol.models._gradients.rule import Gradients, ratio, reads
from rowcol.models._shapes import image_axes, resized


@reads()
def summed_area(call: Call, _results: Arrays, grad: Array) -> Gradients:
    """Each pixel gets the sum of the cells below and to the right of it."""
    axes = image_axes(call)
    inner = tuple(slice(1, -1) if axis in axes else slice(None) for axis in range(grad.ndim))
    return {"a": call.xp.flip(call.again(a=call.xp.flip(grad, axes))[0][inner], axes)}


@reads("rectangles")
def rectangle_sums(call: Call, _results: Arrays, grad: Array) -> Gradients:
    xp, axes, shape = call.xp, image_axes(call), call["table"].shape
    rows, columns = (shape[axis] for axis in axes)
    others, place = [size for axis, size in enumerate(shape) if axis not in axes], max(axes) - 1
    count = math.prod(call["rectangles"].shape[:-1])
    bounds = call["rectangles"].reshape(count, 4)
    whole = xp.cast(bounds, xp.int64)
    top, left, bottom, right = (whole[:, side] for side in range(4))
    is_inside = (
        (top >= 0) & (top <= bottom) & (bottom < rows) & (left >= 0) & (left <= right) & (right < columns)
    )
    is_inside = is_inside & (xp.cast(whole, bounds.dtype) == bounds).all(1)
    corners = (bottom, right), (top, left), (top, right), (bottom, left)
    cells = xp.concatenate([xp.where(is_inside, row * columns + column, 0) for row, column in corners])
    grad = xp.where(
        is_inside[:, None], grad.reshape(math.prod(others[:place]), count, math.prod(others[place:])), 0
    )
    sums = xp.add_at(xp.concatenate([grad, grad, -grad, -grad], 1), cells, 1, rows * columns)
    sums = sums.reshape(*others[:place], rows, columns, *others[place:])
    return {"table": xp.moveaxis(sums, (place, place + 1), axes)}


def _sources(xp: Toolkit, border: str, positions: Array, length: int) -> Array:
    """The pixel that each position of an extended line repeats."""
    if border == "nearest":
        return xp.where(positions < 0, 0, xp.where(positions < length, positions, length - 1))
    if border == "wrap":
        return positions % length
    period = 2 * length if border == "reflect" else max(2 * length - 2, 1)
    turned = positions % period
    return xp.where(turned < length, turned, period - turned - (1 if border == "reflect" else 0))


def _adjoint_of_means(call: Call, border: str, sizes: tuple[int, ...], image: Array) -> Array:
    xp = call.xp
    if border in ("constant", "reflect", "wrap") and all(size % 2 for size in sizes):  # It is symmetric.
        return call.run("box_filter", image, border=border, size=sizes, axes=call["axes"])
    for axis, size, window in zip(image_axes(call), sizes, [(sizes[0], 1), (1, sizes[1])], strict=True):
        length, before = image.shape[axis], size // 2
        image = call.run(
            "pool", xp.pad(image, axis, size - 1, size - 1), window, (1, 1), "mean", axes=call["axes"]
        )
        if border == "constant":
            image = xp.take(image, xp.arange(length) + before, axis)
        else:
            sources = _sources(xp, border, xp.arange(length + size - 1) - before, length)
            image = xp.add_at(image, sources, axis, length)
    return image


@reads("mask")
def box_filter(call: Call, _results: Arrays, grad: Array) -> Gradients:
    """The filter is mean(mask * a) / mean(mask), where a border that shrinks is a masked one."""
    xp, axes, border, mask = call.xp, image_axes(call), call["border"], call["mask"]
    if 0 in grad.shape:
        return {"a": grad}
    sizes = call["size"] or tuple(2 * radius + 1 for radius in call["radius"])
    if border == "shrink":  # A longer window covers no more.
        sizes = tuple(min(size, 2 * grad.shape[axis] + 1) for size, axis in zip(sizes, axes, strict=True))
    elif mask is None:
        return {"a": _adjoint_of_means(call, border, sizes, grad)}
    extended = "constant" if border == "shrink" else border
    rows, columns = (xp.arange(grad.shape[axis]) >= 0 for axis in axes)
    is_used = rows[:, None] & columns if mask is None else mask != 0
    # The zeros of a constant border count, so there it is the masked pixels that are averaged.
    weights = xp.cast(~is_used if border == "constant" else is_used, xp.float64)
    share = call.run("box_filter", weights, border=extended, size=sizes)
    share = xp.cast(1 - share if border == "constant" else share, grad.dtype)
    shape = resized((1,) * grad.ndim, {axis: grad.shape[axis] for axis in axes})
    is_used, share = ((x if axes[0] < axes[1] else x.mT).reshape(shape) for x in (is_used, share))
    spread = _adjoint_of_means(call, extended, sizes, xp.where(is_used, ratio(xp, grad, share), 0))
    return {"a": xp.where(is_used, spread, grad)}


def _picks(call: Call) -> bool:
    return call["mode"] in ("max", "min")


@reads("a", when=_picks)
def pool(call: Call, _results: Arrays, grad: Array) -> Gradients:
    """Undoes a pool down the columns and then one along the rows. The first of equal pixels gets it all."""
    xp, sizes = call.xp, call["size"]
    strides = call["stride"] or sizes
    across = call.again(size=(1, sizes[1]), stride=(1, strides[1]))[0] if _picks(call) else None
    for axis, size, stride, image in zip(image_axes(call), sizes, strides, (across, call["a"]), strict=True):
        before, count, after = grad.shape[:axis], grad.shape[axis], grad.shape[axis + 1 :]
        cells = (xp.arange(count)[:, None] * stride + xp.arange(size)).reshape(count * size)
        grad = grad.reshape(*before, count, 1, *after)
        if _picks(call):
            windows = xp.take(image, cells, axis).reshape(*before, count, size, *after)
            first = call.run("arg" + call["mode"], windows, (axis + 1,)).reshape(grad.shape)
            grad = xp.where(first == xp.arange(size).reshape(size, *[1] * len(after)), grad, 0)
        else:
            grad = grad / size if call["mode"] == "mean" else grad
            grad = xp.broadcast_to(grad, (*before, count, size, *after))
        grad = xp.add_at(grad.reshape(*before, count * size, *after), cells, axis, call["a"].shape[axis])
    return {"a": grad}
