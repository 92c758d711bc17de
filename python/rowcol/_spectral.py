"""Hyperspectral cubes: (rows, columns, bands) or (pixels, bands), of any real type and any strides.

`bands` names the bands to use, without a copy: their numbers from 0, a slice, or a bool for each band.
A pixel is left out if it is false in `mask`, or holds NaN, infinity or `ignore_value` in a used band.
A cube may also be a `Scene`, a path, a masked array or xarray's DataArray.
"""

import operator
from typing import NamedTuple

import numpy as np

from rowcol import _core
from rowcol._cubes import Cube, is_path, warn_of
from rowcol._route import routed
from rowcol._scene import Library, Scene
from rowcol._types import Array, Bands, Constraint, CountMethod, EndmemberMethod, Stream

__all__ = ["Endmembers", "count_endmembers", "endmembers", "spectral_angle", "unmix"]


class Endmembers(NamedTuple):
    """The result of `endmembers`.

    Attributes:
        indices: The flat row-major positions of the chosen pixels, in the order found. For "purified" they
            are the pixels of greatest weight.
        spectra: Those pixels, in the cube's type and with all its bands. For "purified" they are means:
            float32 for a float32 cube, else float64. Those of a scene with scales are scaled, and float64.
        log_volumes: The natural logarithm of the simplex's volume after each spectrum was added.
    """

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
    cube: Cube, mask: Array, bands: Bands | None, ignore_value: float | None
) -> tuple[Array, list[int] | None, float | None]:
    if ignore_value is not None and not hasattr(ignore_value, "__float__"):
        raise TypeError(f"{cube.name}: ignore_value must be a real number, not {ignore_value!r}")
    numbers = None if bands is None else _band_numbers(cube.name, cube.values, bands)
    return *cube.narrowed(mask, numbers), None if ignore_value is None else float(ignore_value)


def _names(spectra: Array, library: _core.Library) -> list[str] | None:
    return library.names() if is_path(spectra) or isinstance(spectra, Library) else None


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
    bands_axis: int = -1,
    out: tuple[Array, Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> Endmembers:
    """Find the endmembers of a hyperspectral cube, that is, its purest pixels.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        count: How many to find. The default is the estimate of `count_endmembers`, and at least 1: by
            "misfit" for "purified", else by "hysime".
        method: "sga" (simplex growing) repeatedly adds the pixel farthest from the affine hull of those
            chosen. "nfindr" then swaps vertices until no swap increases the volume. "atgp" uses the distance
            from their linear span. "vca" is vertex component analysis. "purified" gives weighted means of
            the nearly pure pixels, which lie nearer to the materials than any extreme pixel does.
        first: The flat position of the first pixel. The default is the pixel farthest from the mean, or the
            brightest for "atgp".
        seed: The seed of the random directions of "vca".
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The positions of the chosen pixels, their spectra and the volumes of the growing simplex.

    Raises:
        ValueError: The data spans fewer than `count` vertices, or `first` is out of range or is given with
            "vca" or "purified".
        TypeError: The input is complex.

    Examples:
        >>> rowcol.endmembers([[1, 1], [0, 0], [4, 0], [0, 3]], 3).indices
        array([2, 3, 1])
        >>> shaded = [[4, 0], [2, 0], [0, 1], [0, 3], [1, 1]]
        >>> rowcol.endmembers(shaded, 2, method="purified").spectra.round(6) + 0
        array([[3., 0.],
               [0., 2.]])
    """
    name = "endmembers"
    count = None if count is None else _integer(name, "count", count)
    first = None if first is None else _integer(name, "first", first)
    seed = _integer(name, "seed", seed, range(1 << 64))
    given = Cube(name, cube, bands_axis)
    selection = _selection(given, mask, bands, ignore_value)
    if given.scene is None:
        search = routed(_core.endmembers, given.values, selection[0])
        return Endmembers(*search(given.values, count, method, first, seed, *selection, out, device, stream))
    found = _core.scene_endmembers(given.scene, count, method, first, seed, (*selection, device))
    if out is None:
        return Endmembers(*found)
    for room, values in zip(out, found, strict=True):
        if np.shape(room) != values.shape:
            raise ValueError(f"{name}: out is {np.shape(room)}, but the result is {values.shape}")
        np.copyto(room, values, "no")
    return Endmembers(*out)


def count_endmembers(
    cube: Array,
    *,
    method: CountMethod = "hysime",
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    device: str | None = None,
    stream: Stream = None,
) -> int:
    """Estimate the number of endmembers in a hyperspectral cube.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        method: "hysime" counts the directions in which the signal is stronger than the noise, which on real
            scenes are often far more than the materials. "misfit" suggests a count from how well purified
            endmembers fit; on real scenes it may be too low.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The estimate.

    Raises:
        ValueError: For "hysime", the cube does not have more pixels than bands.
        TypeError: The input is complex.

    Examples:
        >>> ramp = [1.0, 2.0, 3.0, 4.0]
        >>> rowcol.count_endmembers([[light * value for value in ramp] for light in range(9)])
        1
    """
    given = Cube("count_endmembers", cube, bands_axis)
    selection = _selection(given, mask, bands, ignore_value)
    if given.scene is not None:
        return _core.scene_count(given.scene, method, (*selection, device))
    return routed(_core.count_endmembers, given.values, selection[0])(
        given.values, method, *selection, device, stream
    )


def unmix(
    cube: Array,
    spectra: Array,
    *,
    constraint: Constraint = "full",
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute how much of each spectrum each pixel contains, by least squares.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        spectra: The endmembers, of shape (count, bands). A `Library` or its path is first resampled to the
            cube's bands and units.
        constraint: "full" makes the abundances non-negative and sum to one, "nonnegative" and "sum" each keep
            one of these conditions, and "none" leaves them free. "scaled" divides the non-negative ones by
            their sum, so that shading does not matter.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The abundances, without the cube's band axis and with a last one for the spectra. They are float64
        for a float64 cube and float32 otherwise. Pixels that are left out give NaN.

    Raises:
        ValueError: `cube` and `spectra` have different numbers of bands. With a scene or a library, they
            share no band, or their units differ and the abundances must sum to one.
        TypeError: The input is complex.

    Examples:
        >>> rowcol.unmix([[0.25, 0.75], [1.2, -0.2]], [[1, 0], [0, 1]])
        array([[0.25, 0.75],
               [1.  , 0.  ]])
    """
    given = Cube("unmix", cube, bands_axis, spectra)
    selection = _selection(given, mask, bands, ignore_value)
    if given.scene is None:
        spectra, names = given.plain(spectra), None
        solve = routed(_core.unmix, given.values, spectra, selection[0])
        result = solve(given.values, spectra, constraint, *selection, out, device, stream)
    else:
        library = given.library(spectra)
        result, notes = _core.scene_unmix(given.scene, library, constraint, (*selection, device), out)
        names = _names(spectra, library)
        warn_of("unmix: the library", notes)
    return given.like_cube(result, names) if out is None else result


def spectral_angle(
    a: Array,
    b: Array,
    *,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the angle between every spectrum of `a` and every spectrum of `b`.

    Args:
        a: A spectrum or an array of spectra, with the bands along the last axis; a `Scene`, or its path.
        b: Another such array, or a `Library` or its path.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Spectra of `a` that hold it in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        Angles in radians. The shape is that of `a` followed by that of `b`, without the bands. A spectrum
        that is zero or left out gives NaN.

    Raises:
        ValueError: `a` and `b` have different numbers of bands.
        TypeError: The input is complex.

    Examples:
        >>> rowcol.spectral_angle([[1, 0], [3, 3]], [1, 1]).round(4)
        array([0.7854, 0.    ])
    """
    given = Cube("spectral_angle", a, bands_axis, b)
    kept, *selection = _selection(given, None, bands, ignore_value)
    if given.scene is None:
        b, names = given.plain(b), None
        result = routed(_core.spectral_angle, given.values, b)(
            given.values, b, *selection, out, device, stream
        )
    else:
        library = given.library(b, may_be_cube=True)
        # A library has an axis for its spectra, even if it was made of one.
        is_single = not is_path(b) and not isinstance(b, Library | Scene) and np.ndim(b) == 1
        room = out[..., None] if is_single and out is not None else out
        result, notes = _core.scene_angles(given.scene, library, (None, *selection, device), room)
        result = out if out is not None else result[..., 0] if is_single else result
        names = _names(b, library)
        warn_of("spectral_angle: the library", notes)
    if kept is not None:
        result = np.asarray(result)
        result[~np.asarray(kept, bool)] = np.nan
    return given.like_cube(result, names) if out is None else result
