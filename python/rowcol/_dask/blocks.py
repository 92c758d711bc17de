"""Ways to cut Dask arrays and to merge their blocks, for blocks of NumPy and CuPy alike."""

import importlib
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.core import flatten
from dask.utils import parse_bytes

from rowcol import _core
from rowcol._outline import Outline
from rowcol._types import Array

# A block that has to grow stays under this share of its array, so that there is work for several workers.
_LARGEST_SHARE = 1 / 8


def library_of(array: Array) -> Any:
    """Return NumPy or CuPy."""
    sample = array._meta if isinstance(array, da.Array) else array
    return np if isinstance(sample, np.ndarray | np.generic) else importlib.import_module("cupy")


def on_host(block: Array) -> Any:
    return block if library_of(block) is np else block.get()


def meta_of(lead: Array, result: Outline) -> Array:
    return library_of(lead).empty((0,) * len(result.shape), result.dtype)


def bounds_of(lengths: Sequence[int]) -> list[int]:
    return [0, *accumulate(lengths)]


def as_blocks(operand: Array) -> Array:
    """Return a Dask array that has no empty block, from an array that is not empty."""
    if not isinstance(operand, da.Array):
        return da.from_array(operand, asarray=False, name=False)
    for axis, lengths in enumerate(operand.chunks):
        if 0 in lengths:
            operand = operand.blocks[(slice(None),) * axis + (np.flatnonzero(lengths).tolist(),)]
    return operand


def _block_limit(a: Array) -> int:
    """Return the bytes to which a block may grow."""
    allowed = min(parse_bytes(dask.config.get("array.chunk-size")), a.nbytes * _LARGEST_SHARE)
    return int(max(math.prod(a.chunksize) * a.itemsize, allowed))


def rechunked(a: Array, chunks: object) -> Array:
    # Plain tasks serve any kind of block, and after a worker's loss only its own are repeated.
    return a.rechunk(chunks, block_size_limit=_block_limit(a), method="tasks")


def lengthened(a: Array, axis: int, length: int | None = None) -> Array:
    """Make the chunks of one axis this long, or whole, and cut the others so that the blocks stay small."""
    axis %= a.ndim
    length = length or a.shape[axis]
    if a.chunksize[axis] >= length:
        return a
    excess = math.prod(a.chunksize) * a.itemsize / a.chunksize[axis] * length / _block_limit(a)
    chunks = {axis: length}
    for other in sorted(set(range(a.ndim)) - {axis}, key=lambda other: -a.chunksize[other]):
        if excess > 1:
            chunks[other] = math.ceil(a.chunksize[other] / math.ceil(excess))
            excess *= chunks[other] / a.chunksize[other]
    return rechunked(a, chunks)


def aligned_mask(mask: Array, a: Array) -> Array:
    """Cut a mask of the leading axes like `a`, and give it as many axes."""
    mask = rechunked(mask, a.chunks[: mask.ndim])
    return mask[..., None] if mask.ndim < a.ndim else mask


def parts_of(work: Callable[..., object], axes: Sequence[int], a: Array, *others: Array) -> Array:
    """Return a grid that holds any object for each block of `a`, for `merged` to reduce along these axes."""
    chunks = [(1,) * len(lengths) if axis in axes else lengths for axis, lengths in enumerate(a.chunks)]
    return da.map_blocks(work, a, *others, chunks=chunks, meta=a._meta)


def unchanged(part: Any, **_: object) -> Any:
    return part


def _merge_group(
    merge: Callable[[list[Any]], Any], finish: Callable[[Any], Any], group: Any, **_: object
) -> Any:
    parts = list(flatten([group]))
    return finish(parts[0] if len(parts) == 1 else merge(parts))


def merged(
    parts: Array,
    axes: Sequence[int],
    merge: Callable[[list[Any]], Any],
    meta: Array,
    finish: Callable[[Any], Any] = unchanged,
) -> Array:
    """Merge neighbours in a tree that depends on the grid alone. Along one axis they come in order."""
    return da.reduction(
        parts,
        unchanged,
        partial(_merge_group, merge, finish),
        combine=partial(_merge_group, merge, unchanged),
        axis=tuple(axes),
        dtype=meta.dtype,
        meta=meta,
        concatenate=False,
        split_every=4,
        name="rowcol-merge",
    )


def add_parts(device: str | None, parts: list[Array]) -> Array:
    return _core.sum(library_of(parts[0]).stack(parts), 0, "standard", False, False, None, device, None)
