"""Windows on Dask arrays. Each task gets all the pixels that its outputs' windows cover."""

import operator
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Any

import dask.array as da
import numpy as np
from dask.array.reductions import cumreduction

from rowcol._dask.blocks import bounds_of, meta_of, rechunked, unchanged
from rowcol._dask.call import Operations, PartialCall
from rowcol._outline import Outline
from rowcol._types import Array

Spans = list[tuple[int, int]]
SpansByAxis = dict[int, Spans]


def _pair(value: Any) -> list[int]:
    return [operator.index(item) for item in (value if np.ndim(value) else (value, value))]


def _axes(call: PartialCall, a: Array) -> list[int]:
    return [axis % a.ndim for axis in _pair(call["axes"])]


def _spans(cuts: Iterable[int], length: int, shortest: int) -> Spans:
    """Cut an axis of the result, but not into pieces so short that they would be mostly overlap."""
    bounds = [0]
    for cut in cuts:
        if bounds[-1] + max(shortest, 1) <= cut < length:
            bounds.append(cut)
    return list(pairwise([*bounds, length]))


def _gathered(a: Array, spans: SpansByAxis) -> Array:
    """Return the array whose blocks are these spans of the rows and the columns, which may overlap."""
    for axis, along in spans.items():
        if along != list(pairwise(bounds_of(a.chunks[axis]))):
            strips = [a[(slice(None),) * axis + (slice(*span),)] for span in along]
            a = da.concatenate([rechunked(strip, {axis: -1}) for strip in strips], axis)
    return a


def _chunks(outputs: SpansByAxis, a: Array) -> list[tuple[int, ...]]:
    changed = {axis: tuple(stop - start for start, stop in along) for axis, along in outputs.items()}
    return [changed.get(axis, lengths) for axis, lengths in enumerate(a.chunks)]


def _wrapped(a: Array, margins: dict[int, int]) -> Array:
    """Return the array with cells from the opposite edge before and after it."""
    for axis, margin in margins.items():
        lead = (slice(None),) * axis
        a = da.concatenate([a[(*lead, slice(-margin, None))], a, a[(*lead, slice(margin))]], axis)
    return a


def _mask_like(mask: Array, a: Array, axes: list[int]) -> Array:
    """Cut the mask like the images of `a`, and give it as many axes."""
    mask = rechunked(mask, tuple(a.chunks[axis] for axis in axes))
    index = tuple(slice(None) if axis in axes else None for axis in range(a.ndim))
    return (mask if axes[0] < axes[1] else mask.T)[index]


def box_filter(call: PartialCall, result: Outline, a: Array, mask: Array = None) -> Array:
    axes = _axes(call, a)
    reaches = _pair(call["radius"]) if call["size"] is None else [size // 2 for size in _pair(call["size"])]
    outputs, inputs, crops, margins = {}, {}, {}, {}
    for axis, reach in zip(axes, reaches, strict=True):
        spans = outputs[axis] = _spans(bounds_of(a.chunks[axis]), a.shape[axis], reach)
        margin = reach if call["border"] == "wrap" and len(spans) > 1 else 0
        if margin:
            margins[axis] = margin
        spans = [(start + margin, stop + margin) for start, stop in spans]
        length = a.shape[axis] + 2 * margin
        inputs[axis] = [(max(start - reach, 0), min(stop + reach, length)) for start, stop in spans]
        crops[axis] = [slice(min(start, reach), min(start, reach) + stop - start) for start, stop in spans]
    operands = [a] if mask is None else [a, _mask_like(mask, a, axes)]
    return da.map_blocks(
        partial(_filter_block, call, axes, crops),
        *(_gathered(_wrapped(operand, margins), inputs) for operand in operands),
        chunks=_chunks(outputs, a),
        meta=meta_of(a, result),
    )


def _filter_block(
    call: PartialCall,
    axes: list[int],
    crops: dict[int, list[slice]],
    block: Array,
    mask: Array = None,
    block_id: Any = None,
) -> Array:
    if mask is None:
        filtered = call.run(block)
    else:
        mask = mask.reshape([block.shape[axis] for axis in sorted(axes)])
        filtered = call.run(block, mask if axes[0] < axes[1] else mask.T)
    # The border shows only at the image's own edges; at the others it is cropped away.
    return filtered[
        tuple(crops[axis][at] if axis in axes else slice(None) for axis, at in enumerate(block_id))
    ].copy()


def pool(call: PartialCall, result: Outline, a: Array) -> Array:
    sizes = _pair(call["size"])
    strides = sizes if call["stride"] is None else _pair(call["stride"])
    outputs, inputs = {}, {}
    for axis, size, stride in zip(_axes(call, a), sizes, strides, strict=True):
        cuts = (-(-bound // stride) for bound in bounds_of(a.chunks[axis]))
        spans = outputs[axis] = _spans(cuts, result.shape[axis], size // stride)
        inputs[axis] = [(start * stride, (stop - 1) * stride + size) for start, stop in spans]
    return da.map_blocks(call.run, _gathered(a, inputs), chunks=_chunks(outputs, a), meta=meta_of(a, result))


def summed_area(call: PartialCall, result: Outline, a: Array) -> Array:
    axes = _axes(call, a)
    chunks = [(first + (axis in axes), *rest) for axis, (first, *rest) in enumerate(a.chunks)]
    table = da.map_blocks(partial(_table_of_block, call, axes), a, chunks=chunks, meta=meta_of(a, result))
    for axis in sorted(axes, reverse=True):
        # The blocks are running sums already, so only their last lines remain to be carried on.
        table = cumreduction(unchanged, _add_carry, 0, table, axis, result.dtype)
    return table


def _table_of_block(call: PartialCall, axes: list[int], block: Array, block_id: Any = None) -> Array:
    """Only the first blocks keep their row or column of zeros."""
    return call.run(block)[
        tuple(slice(int(axis in axes and at > 0), None) for axis, at in enumerate(block_id))
    ]


def _add_carry(carry: Array, sums: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return carry + sums


OPERATIONS: Operations = {"box_filter": box_filter, "pool": pool, "summed_area": summed_area}
