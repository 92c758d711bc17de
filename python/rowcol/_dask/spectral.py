"""Abundances and angles of Dask arrays. A block holds all the bands of its pixels."""

from functools import partial

import dask.array as da

from rowcol._dask.blocks import lengthened, meta_of, rechunked
from rowcol._dask.call import Operations, PartialCall
from rowcol._outline import Outline
from rowcol._types import Array


def _only_block(operand: Array) -> Array:
    """`blockwise` passes a list of the blocks along each axis that the result lacks; here there is one."""
    return _only_block(operand[0]) if isinstance(operand, list) else operand


def _run_on_whole_bands(call: PartialCall, *operands: Array) -> Array:
    return call.run(*map(_only_block, operands))


def _by_pixels(
    call: PartialCall,
    result: Outline,
    cube: Array,
    spectra: Array,
    mask: Array = None,
    abundances: Array = None,
) -> Array:
    """The result has the cube's pixels, and perhaps an axis for the spectra."""
    cube = lengthened(cube, -1)
    pixels = ["rows", "columns"][: cube.ndim - 1]
    operands = [cube, [*pixels, "bands"], rechunked(spectra, -1), ["count", "bands"]]
    if abundances is not None:
        operands += [rechunked(abundances, (*cube.chunks[:-1], -1)), [*pixels, "count"]]
    if mask is not None:
        operands += [rechunked(mask, cube.chunks[:-1]), pixels]
    work, axes = partial(_run_on_whole_bands, call), [*pixels, "count"][: len(result.shape)]
    return da.blockwise(work, axes, *operands, meta=meta_of(cube, result), token=f"rowcol-{call.name}")


def residual(
    call: PartialCall, result: Outline, cube: Array, spectra: Array, abundances: Array, mask: Array = None
) -> Array:
    return _by_pixels(call, result, cube, spectra, mask, abundances)


def spectral_angle(call: PartialCall, result: Outline, a: Array, b: Array) -> Array:
    of_a, of_b = [f"a {axis}" for axis in range(a.ndim - 1)], [f"b {axis}" for axis in range(b.ndim - 1)]
    operands = lengthened(a, -1), [*of_a, "bands"], lengthened(b, -1), [*of_b, "bands"]
    work = partial(_run_on_whole_bands, call)
    return da.blockwise(work, of_a + of_b, *operands, meta=meta_of(a, result), token="rowcol-spectral-angle")


OPERATIONS: Operations = {
    "unmix": _by_pixels,
    "spectral_angle": spectral_angle,
    "classify": _by_pixels,
    "residual": residual,
}
