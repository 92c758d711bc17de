"""Abundances and angles of Dask arrays. A block holds all the bands of its pixels."""

from functools import partial

import dask.array as da

from rowcol._dask.blocks import lengthened, meta_of, rechunked
from rowcol._dask.call import Operations, PartialCall
from rowcol._outline import Outline
from rowcol._types import Array


def _run_on_whole_bands(call: PartialCall, *operands: Array) -> Array:
    """`blockwise` passes a list of the blocks along an axis that the result lacks; here there is one."""
    return call.run(*(operand[0] if isinstance(operand, list) else operand for operand in operands))


def unmix(call: PartialCall, result: Outline, cube: Array, spectra: Array, mask: Array = None) -> Array:
    cube = lengthened(cube, -1)
    pixels = ["rows", "columns"][: cube.ndim - 1]
    operands = [cube, [*pixels, "bands"], rechunked(spectra, -1), ["count", "bands"]]
    if mask is not None:
        operands += [rechunked(mask, cube.chunks[:-1]), pixels]
    work = partial(_run_on_whole_bands, call)
    return da.blockwise(work, [*pixels, "count"], *operands, meta=meta_of(cube, result), token="rowcol-unmix")


def spectral_angle(call: PartialCall, result: Outline, a: Array, b: Array) -> Array:
    of_a, of_b = [f"a {axis}" for axis in range(a.ndim - 1)], [f"b {axis}" for axis in range(b.ndim - 1)]
    operands = lengthened(a, -1), [*of_a, "bands"], lengthened(b, -1), [*of_b, "bands"]
    work = partial(_run_on_whole_bands, call)
    return da.blockwise(work, of_a + of_b, *operands, meta=meta_of(a, result), token="rowcol-spectral-angle")


def classify(call: PartialCall, result: Outline, cube: Array, spectra: Array, mask: Array = None) -> Array:
    cube = lengthened(cube, -1)
    pixels = ["rows", "columns"][: cube.ndim - 1]
    operands = [cube, [*pixels, "bands"], rechunked(spectra, -1), ["count", "bands"]]
    if mask is not None:
        operands += [rechunked(mask, cube.chunks[:-1]), pixels]
    return da.blockwise(
        call.run, pixels, *operands, concatenate=True, meta=meta_of(cube, result), token="rowcol-classify"
    )


OPERATIONS: Operations = {"unmix": unmix, "spectral_angle": spectral_angle, "classify": classify}
