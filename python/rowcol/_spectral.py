"""Hyperspectral cubes: (rows, columns, bands) or (pixels, bands), of any real type and any strides.

`bands` names the bands to use, without a copy: their numbers from 0, a slice, or a bool for each band.
A pixel is left out if it is false in `mask`, or holds NaN, infinity or `ignore_value` in a used band.
"""

import operator
from typing import NamedTuple

import numpy as np

from rowcol import _core
from rowcol._route import routed
from rowcol._types import Array, Bands, Constraint, EndmemberMethod, Stream


class Endmembers(NamedTuple):
    """The pixels' flat row-major positions, their spectra, and the log of the simplex's volume after each."""

    indices: Array
    spectra: Array
    log_volumes: Array


def _integer(name: str, argument: str, value: int, allowed: range = range(-(1 << 63), 1 << 63)) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: {argument} must be an integer, not {value!r}") from None
    if whole not in allowed:
        raise ValueError(f"{name}: {argument} is out of range: {whole}")
    return whole


def _band_numbers(name: str, cube: Array, bands: Bands) -> list[int]:
    count = (tuple(np.shape(cube)) or (0,))[-1]
    if isinstance(bands, slice):
        return list(range(count)[bands])
    try:
        items = list(bands.tolist() if hasattr(bands, "tolist") else bands)
    except TypeError:
        raise TypeError(f"{name}: bands must be a sequence or a slice, not {bands!r}") from None
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != count:
            raise ValueError(f"{name}: bands has {len(items)} flags, but there are {count} bands")
        return [band for band, is_used in enumerate(items) if is_used]
    return [_integer(name, "a band", item) for item in items]


def _selection(
    name: str, cube: Array, bands: Bands | None, ignore_value: float | None
) -> tuple[list[int] | None, float | None]:
    if ignore_value is not None and not hasattr(ignore_value, "__float__"):
        raise TypeError(f"{name}: ignore_value must be a real number, not {ignore_value!r}")
    return (
        None if bands is None else _band_numbers(name, cube, bands),
        None if ignore_value is None else float(ignore_value),
    )


def endmembers(
    cube: Array,
    count: int | None = None,
    *,
    method: EndmemberMethod = "sga",
    first: int | None = None,
    seed: int = 0,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    out: tuple[Array, Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> Endmembers:
    """Find the `count` purest pixels; by default as many as `count_endmembers` gives, and at least one.

    "sga" (simplex growing) starts from pixel `first`, by default the farthest from the mean, and adds the
    pixel farthest from the hull so far. "nfindr" then swaps vertices until none grows the volume. "atgp"
    starts from the brightest pixel. "vca" is random, with `seed`. The spectra keep the cube's type and all
    its bands. It is an error if the data spans fewer than `count`.

    >>> rowcol.endmembers([[1, 1], [0, 0], [4, 0], [0, 3]], 3).indices
    array([2, 3, 1])
    """
    name = "endmembers"
    count = None if count is None else _integer(name, "count", count)
    first = None if first is None else _integer(name, "first", first)
    seed = _integer(name, "seed", seed, range(1 << 64))
    selection = _selection(name, cube, bands, ignore_value)
    search = routed(_core.endmembers, cube, mask)
    return Endmembers(*search(cube, count, method, first, seed, mask, *selection, out, device, stream))


def count_endmembers(
    cube: Array,
    *,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> int:
    """Estimate the number of endmembers by HySime, which needs more pixels than bands.

    >>> ramp = [1.0, 2.0, 3.0, 4.0]
    >>> rowcol.count_endmembers([[light * value for value in ramp] for light in range(9)])
    1
    """
    selection = _selection("count_endmembers", cube, bands, ignore_value)
    return routed(_core.count_endmembers, cube, mask)(cube, mask, *selection, device, stream)


def unmix(
    cube: Array,
    spectra: Array,
    *,
    constraint: Constraint = "full",
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Return each pixel's least-squares abundances of `spectra` (count, bands), or NaN if it is left out.

    They are non-negative and sum to one ("full"), "nonnegative", or free ("none"). The result is float64 for
    a float64 cube, else float32.

    >>> rowcol.unmix([[0.25, 0.75], [1.2, -0.2]], [[1, 0], [0, 1]])
    array([[0.25, 0.75],
           [1.  , 0.  ]])
    """
    selection = _selection("unmix", cube, bands, ignore_value)
    solve = routed(_core.unmix, cube, spectra, mask)
    return solve(cube, spectra, constraint, mask, *selection, out, device, stream)


def spectral_angle(
    a: Array,
    b: Array,
    *,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Return the radians between every spectrum of `a` and every spectrum of `b`.

    The result has `a`'s shape and then `b`'s, without the bands. A zero or left-out spectrum gives NaN.
    `ignore_value` is for `a` alone.

    >>> rowcol.spectral_angle([[1, 0], [3, 3]], [1, 1]).round(4)
    array([0.7854, 0.    ])
    """
    selection = _selection("spectral_angle", a, bands, ignore_value)
    return routed(_core.spectral_angle, a, b)(a, b, *selection, out, device, stream)
