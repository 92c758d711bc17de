"""How well spectra explain a cube, and their abundances by class and without shade."""

from typing import NamedTuple

import numpy as np

from rowcol import _core
from rowcol._cubes import Cube, warn_of
from rowcol._labelled import is_data_array
from rowcol._route import routed
from rowcol._scene import on_host
from rowcol._spectral import _selection
from rowcol._types import Array, Bands, Constraint, Stream

__all__ = ["Fractions", "fractions", "residual"]


class Fractions(NamedTuple):
    """The result of `fractions`.

    Attributes:
        values: As the result of `unmix`, with one value for each name along the last axis.
        names: The classes in the order in which they first occur, or else the spectra.
        residual: Each pixel's root mean square misfit. It is that of the fit itself: before any division, and
            with the shade.
    """

    values: Array
    names: list[str]
    residual: Array


def _plain_abundances(cube: Cube, abundances: Array) -> Array:
    if is_data_array(abundances):
        if cube.labels is not None and set(cube.labels.dims[:-1]) < set(abundances.dims):
            abundances = abundances.transpose(*cube.labels.dims[:-1], ...)
        abundances = abundances.data
    is_masked = isinstance(abundances, np.ma.MaskedArray)
    return on_host(abundances) if is_masked or cube.scene is not None else abundances


def residual(
    cube: Array,
    spectra: Array,
    abundances: Array,
    *,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the root mean square, over the used bands, of what the mixture leaves of each pixel.

    "scaled" abundances have lost the pixel's brightness. The misfit of that model is the residual of the
    "nonnegative" ones, which `fractions` returns.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        spectra: The endmembers, of shape (count, bands). A `Library` or its path is first resampled to the
            cube's bands and units.
        abundances: As `unmix` returns them.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the cube's bands. That of a DataArray is found by its name.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        An array of the cube's shape without the bands, in the cube's units, or in a scene's scaled ones. It
        is float64 for a float64 cube and float32 otherwise. Pixels that are left out give NaN.

    Raises:
        ValueError: The shapes do not match.
        TypeError: An input is complex.

    Examples:
        >>> rowcol.residual([[1.0, 1.0], [4.0, -2.0]], [[1, 1]], [[1], [1]])
        array([0., 3.])
    """
    given = Cube("residual", cube, bands_axis, spectra)
    selection = _selection(given, mask, bands, ignore_value)
    abundances = _plain_abundances(given, abundances)
    if given.scene is None:
        operands = given.values, given.plain(spectra), abundances
        serve = routed(_core.residual, *operands)
        if serve is _core.residual:  # A route looks at three operands.
            serve = routed(_core.residual, given.values, selection[0])
        result = serve(*operands, *selection, out, device, stream)
    else:
        library = given.library(spectra)
        result, notes = _core.scene_residual(given.scene, library, abundances, (*selection, device), out)
        warn_of("residual: the library", notes)
    return given.like_cube(result) if out is None else result


def fractions(
    cube: Array,
    spectra: Array,
    *,
    constraint: Constraint = "full",
    shade: bool = False,
    classes: str | None = None,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    device: str | None = None,
) -> Fractions:
    """Unmix a cube in host memory, and return the share of each class or spectrum, and the residual.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        spectra: A `Library` or its path, or an array of shape (count, bands).
        constraint: As for `unmix`.
        shade: Fit a spectrum of zeros too, and divide the others' abundances by their sum. The constraint
            must be "full" or "sum".
        classes: The library's column of classes to sum the abundances by. "name" sums the spectra that have
            the same name.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".

    Returns:
        The fractions, their names, and the residual of the fit.

    Raises:
        ValueError: As for `unmix`; the library has no such column; or shade has no effect under the
            constraint.
        TypeError: The input is complex.

    Examples:
        >>> rowcol.fractions([[0.1, 0.3]], [[1, 0], [0, 1]], shade=True).values
        array([[0.25, 0.75]])
    """
    if classes is not None and not isinstance(classes, str):
        raise TypeError(f"fractions: classes must be the heading of a column, not {classes!r}")
    given = Cube("fractions", cube, bands_axis, spectra, as_scene=True)
    selection = (*_selection(given, mask, bands, ignore_value), device)
    assert given.scene is not None
    values, names, misfits, notes = _core.scene_fractions(
        given.scene, given.library(spectra), constraint, bool(shade), classes, selection
    )
    warn_of("fractions: the library", notes)
    return Fractions(given.like_cube(values, names), names, given.like_cube(misfits))
