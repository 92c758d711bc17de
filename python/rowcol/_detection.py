"""Classes, components and detectors of hyperspectral cubes. They take cubes as `_spectral` describes them."""

from typing import NamedTuple

import numpy as np

from rowcol import _core
from rowcol._cubes import Cube, warn_of
from rowcol._route import routed
from rowcol._spectral import _integer, _selection
from rowcol._types import Array, Bands, Detector, Stream

__all__ = ["Components", "classify", "detect", "mnf", "pca"]


class Components(NamedTuple):
    """The result of `pca` and `mnf`. The scores are `(cube - mean) @ components.T`.

    Attributes:
        scores: The cube's shape without the bands, and a last axis for the components. They are float64 for
            a float64 cube and float32 otherwise, and NaN for the pixels that are left out.
        components: float64, of shape (count, bands), with zeros in the unused bands. The entry of largest
            magnitude in each is positive.
        variances: Those of the scores, in descending order and with n - 1 as the divisor.
        mean: The mean spectrum, with zeros in the unused bands.
    """

    scores: Array
    components: Array
    variances: Array
    mean: Array


def classify(
    cube: Array,
    spectra: Array,
    max_angle: float | None = None,
    *,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find for each pixel the spectrum at the smallest angle, as the spectral angle mapper does.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        spectra: An array of shape (count, bands). A `Library` or its path is first resampled to the cube's
            bands.
        max_angle: In radians. A pixel that is farther from every spectrum stays unclassified.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The spectra's numbers from 0 as int32, in the cube's shape without the bands. Of equal angles the
        first wins. A pixel that is unclassified, zero or left out gets -1.

    Raises:
        ValueError: The numbers of bands differ, there is no spectrum, or `max_angle` is negative or NaN.
        TypeError: The input is complex.

    Examples:
        >>> rowcol.classify([[9, 1], [1, 1], [0, 2]], [[1, 0], [0, 1]], max_angle=0.5)
        array([ 0, -1,  1], dtype=int32)
    """
    if max_angle is not None and not hasattr(max_angle, "__float__"):
        raise TypeError(f"classify: max_angle must be a real number, not {max_angle!r}")
    max_angle = None if max_angle is None else float(max_angle)
    given = Cube("classify", cube, bands_axis, spectra)
    selection = _selection(given, mask, bands, ignore_value)
    if given.scene is None:
        spectra = given.plain(spectra)
        find = routed(_core.classify, given.values, spectra, selection[0])
        result = find(given.values, spectra, max_angle, *selection, out, device, stream)
    else:
        library = given.library(spectra)
        result, notes = _core.scene_classify(given.scene, library, max_angle, (*selection, device), out)
        warn_of("classify: the library", notes)
    if out is not None:
        return result
    return given.like_cube(result) if given.missing is None else np.ma.masked_less(result, 0)


def _components(
    given: Cube,
    count: int,
    selection: tuple[Array, list[int] | None, float | None],
    out: tuple[Array, ...] | None,
    device: str | None,
    stream: Stream,
) -> Components:
    count = _integer(given.name, "count", count)
    if given.scene is None:
        find = routed(_core.pca if given.name == "pca" else _core.mnf, given.values, selection[0])
        scores, *rest = find(given.values, count, *selection, out, device, stream)
    else:
        if out is not None and not (isinstance(out, tuple) and len(out) == 4):
            raise TypeError(f"{given.name}: out must be a tuple of four arrays")
        scores, *rest = _core.scene_components(
            given.scene, given.name == "mnf", count, (*selection, device), out or (None,) * 4
        )
    return Components(given.like_cube(scores, axis="component") if out is None else scores, *rest)


def pca(
    cube: Array,
    count: int,
    *,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: tuple[Array, Array, Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> Components:
    """Compute the principal components of a cube: the unit directions of largest variance.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        count: How many to keep, from 1 to the number of used bands.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The scores, the components, their variances and the mean. A scene's are in its scaled units.

    Raises:
        ValueError: `count` is out of range, or fewer than two pixels are left.
        TypeError: The input is complex.

    Examples:
        >>> scores, components, variances, mean = rowcol.pca([[0, 0], [3, 4], [6, 8]], 1)
        >>> components.round(6), variances.round(6), mean
        (array([[0.6, 0.8]]), array([25.]), array([3., 4.]))
    """
    given = Cube("pca", cube, bands_axis)
    return _components(given, count, _selection(given, mask, bands, ignore_value), out, device, stream)


def mnf(
    cube: Array,
    count: int,
    *,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: tuple[Array, Array, Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> Components:
    """Compute the minimum noise fraction transform, which orders its components by signal to noise.

    The noise's covariance is half that of the differences between each pixel and its neighbour to the lower
    right. In each component the noise has the variance 1.

    Args:
        cube: A real array of shape (rows, columns, bands), a `Scene`, or its path.
        count: How many to keep, from 1 to the rank of the noise's covariance.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The scores, the components, their variances and the mean. A variance less 1 is that component's
        ratio of signal to noise.

    Raises:
        ValueError: `count` is out of range, the cube is no image, or fewer than two pairs of pixels are left.
        TypeError: The input is complex.

    Examples:
        >>> rowcol.mnf([[[0], [1], [5]], [[4], [2], [3]], [[7], [6], [8]]], 1).variances.round(6)
        array([3.75])
    """
    given = Cube("mnf", cube, bands_axis)
    return _components(given, count, _selection(given, mask, bands, ignore_value), out, device, stream)


def detect(
    cube: Array,
    target: Array = None,
    method: Detector | None = None,
    *,
    mask: Array = None,
    bands: Bands | None = None,
    ignore_value: float | None = None,
    bands_axis: int = -1,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Score each pixel as an anomaly or as a target, against the mean and covariance of all pixels.

    Args:
        cube: A real array of shape (rows, columns, bands) or (pixels, bands), a `Scene`, or its path.
        target: A spectrum. "ace" also takes several, of shape (count, bands), and looks for any of their
            mixtures. A `Library` or its path is first resampled to the cube's bands and units.
        method: "rx", the default without a target, is the squared Mahalanobis distance from the mean. "ace",
            the default with one, is the squared cosine between the pixel and the target after whitening.
            "matched" is the linear filter that gives 0 for the mean and 1 for the target.
        mask: An array of the cube's shape without the bands. Pixels where it is false are left out.
        bands: The bands to use: their numbers from 0, a slice, or a bool for each band.
        ignore_value: A no-data value. Pixels that hold it, NaN or infinity in a used band are left out.
        bands_axis: The axis of the bands. That of a DataArray is found by its name.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The scores, in the cube's shape without the bands. They are float64 for a float64 cube and float32
        otherwise. Pixels that are left out give NaN.

    Raises:
        ValueError: The target does not suit the method, has other bands, is not finite or is the cube's
            mean; or fewer than two pixels are left.
        TypeError: The input is complex.

    Examples:
        >>> rowcol.detect([[0], [0], [0], [4]])
        array([0.25, 0.25, 0.25, 2.25], dtype=float32)
    """
    given = Cube("detect", cube, bands_axis, target)
    selection = _selection(given, mask, bands, ignore_value)
    chosen = "auto" if method is None else method
    if given.scene is None:
        target = None if target is None else given.plain(target)
        score = routed(_core.detect, given.values, target, selection[0])
        result = score(given.values, target, chosen, *selection, out, device, stream)
    else:
        library = None if target is None else given.library(target)
        result, notes = _core.scene_detect(given.scene, library, chosen, (*selection, device), out)
        warn_of("detect: the target", notes)
    return given.like_cube(result) if out is None else result
