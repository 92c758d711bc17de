"""What the calls on cubes take besides plain arrays: scenes, paths, masked arrays and xarray's DataArray."""

from __future__ import annotations

import os
import sys
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from rowcol import _core
from rowcol._files import FileWarning, _checked
from rowcol._labelled import (
    Description,
    checked_axis,
    description_of,
    is_data_array,
    is_pandas,
    spectra_in,
    spectra_on_bands,
    with_bands_last,
)
from rowcol._scene import Library, Scene, on_host, open_scene

if TYPE_CHECKING:
    from rowcol._types import Array


def is_path(thing: object) -> bool:
    return isinstance(thing, str | os.PathLike)


def warn_of(name: str, notes: list[str]) -> None:
    for note in notes:
        warnings.warn(f"{name}: {note}", FileWarning, stacklevel=4)


class Cube:
    """The first operand of a call, with its bands last."""

    def __init__(
        self, name: str, cube: Array, bands_axis: int, spectra: object = None, *, as_scene: bool = False
    ) -> None:
        self.name = name
        self.scene: _core.Scene | None = None  # Set if the library is to match bands and units.
        self.labels: Any = None
        self.missing: Any = None
        if is_path(cube) or isinstance(cube, Scene):
            self._take_scene(cube if isinstance(cube, Scene) else open_scene(cube), bands_axis)
            return
        if isinstance(cube, Library):
            self._take_library(cube)
            return
        if is_data_array(cube):
            self.labels = with_bands_last(name, cube, bands_axis)
            cube = self.labels.data
        elif bands_axis != -1:
            cube = cube if hasattr(cube, "swapaxes") else np.asarray(cube)
            for axis in range(checked_axis(name, bands_axis, cube.ndim), cube.ndim - 1):
                cube = cube.swapaxes(axis, axis + 1)
        if isinstance(cube, np.ma.MaskedArray):
            self.missing, cube = np.ma.getmaskarray(cube), cube.data
        self.values = cube
        description = description_of(self.labels)
        is_described = self.labels is not None and (isinstance(cube, np.ndarray) or any(description[3:7]))
        # Spectra that were resampled to a masked cube's bands are NaN in those that they do not cover.
        is_described |= (
            self.missing is not None and isinstance(spectra, np.ndarray) and bool(np.isnan(spectra).any())
        )
        if as_scene or is_described or is_path(spectra) or isinstance(spectra, Library | Scene):
            self.values = on_host(cube)
            self.scene, notes = _core.scene_of(self.values, description)
            warn_of(name, notes)

    def _take_library(self, library: Library) -> None:
        self.values = library.spectra
        scales = [] if library.scale is None else [library.scale] * self.values.shape[1]
        description = Description(library._native.wavelengths(), "nm", scales=scales)
        self.scene, notes = _core.scene_of(self.values, description)
        warn_of(self.name, notes)

    def _take_scene(self, scene: Scene, bands_axis: int) -> None:
        self.scene, self.values = scene._native, scene.cube
        if checked_axis(self.name, bands_axis, self.values.ndim) != self.values.ndim - 1:
            raise ValueError(
                f"{self.name}: a scene has its bands last; give bands_axis with the array from load"
            )

    def narrowed(self, mask: Array, bands: list[int] | None) -> tuple[Array, list[int] | None]:
        """Return the mask and the bands without what a masked array hides."""
        if is_data_array(mask):
            if self.labels is not None and set(mask.dims) == set(self.labels.dims[:-1]):
                mask = mask.transpose(*self.labels.dims[:-1])
            mask = mask.data
        if isinstance(mask, np.ma.MaskedArray):
            mask = mask.filled(0)
        if self.missing is not None and self.missing.any():
            is_empty = self.missing.all(axis=tuple(range(self.missing.ndim - 1)))
            wanted = range(len(is_empty)) if bands is None else bands
            if any(band not in range(len(is_empty)) for band in wanted):
                raise ValueError(f"{self.name}: bands must be from 0 to {len(is_empty) - 1}")
            empty = [band for band in wanted if is_empty[band]]
            if empty and len(empty) < len(wanted):
                warn_of(self.name, [f"left out the bands {empty} (from 0), in which all pixels are masked"])
                wanted = bands = [band for band in wanted if not is_empty[band]]
            kept = ~self.missing.any(axis=-1, where=np.isin(np.arange(len(is_empty)), wanted))
            if mask is not None and np.shape(mask) != kept.shape:
                raise ValueError(
                    f"{self.name}: the mask is {np.shape(mask)}, but the pixels are {kept.shape}"
                )
            mask = kept if mask is None else kept & (np.asarray(mask) != 0)
        return (mask if mask is None or self.scene is None else on_host(mask)), bands

    def library(self, spectra: Array, *, may_be_cube: bool = False) -> _core.Library:
        """Return the second operand for a call on `scene`."""
        assert self.scene is not None
        if isinstance(spectra, Library):
            return spectra._native
        if isinstance(spectra, Scene):
            if not may_be_cube:
                raise TypeError(f"{self.name}: the spectra are a Scene; open them with open_library")
            return _core.scene_as_library(spectra._native)
        if is_path(spectra):
            library, notes = _core.library_for(self.scene, _checked(self.name, spectra), may_be_cube)
            warn_of(os.fspath(spectra), notes)
            return library
        spectra, description = self._described(spectra)
        self._spectra = on_host(spectra)  # The library borrows its memory.
        return _core.library_of(self._spectra, description, may_be_cube)

    def plain(self, spectra: Array) -> Array:
        """Return the second operand for a call on `values`."""
        if is_pandas(spectra) and np.shape(self.values):
            arranged, description = spectra_on_bands(self.name, spectra, np.shape(self.values)[-1])
        else:
            arranged, description = self._described(spectra)
        if description.wavelengths and not description_of(self.labels).wavelengths:
            note = "the spectra have wavelengths and the cube has none, so the bands are matched in order"
            warn_of(self.name, [f"{note}; that is right only if they are the same bands"])
        if is_data_array(spectra):
            return arranged.data
        return on_host(spectra) if isinstance(spectra, np.ma.MaskedArray) else arranged

    def _described(self, spectra: Array) -> tuple[Array, Description]:
        """Return the spectra with the bands last, and what their labels say of the bands."""
        if is_pandas(spectra):
            return spectra_in(spectra)
        if is_data_array(spectra):
            spectra = with_bands_last(self.name, spectra)
        return spectra, description_of(spectra)

    def like_cube(self, result: Array, names: list[str] | None = None, axis: str = "spectrum") -> Array:
        """Give a result for each pixel the cube's own kind, with its coordinates."""
        if self.missing is not None:
            return np.ma.masked_array(result, np.isnan(result))
        if self.labels is None:
            return result
        *pixel_dims, band = self.labels.dims
        added = np.ndim(result) - len(pixel_dims)
        name = axis if axis not in pixel_dims else f"other_{axis}"
        own = [name] if added == 1 else [f"{name}_{number}" for number in range(added)]
        coords = {key: values for key, values in self.labels.coords.items() if band not in values.dims}
        if names and added == 1:
            coords[name] = names
        attrs = {
            key: self.labels.attrs[key]
            for key in ("crs", "transform", "grid_mapping")
            if key in self.labels.attrs
        }
        labelled = sys.modules["xarray"].DataArray(result, coords, [*pixel_dims, *own], attrs=attrs)
        if "grid_mapping" in self.labels.encoding:
            labelled.encoding["grid_mapping"] = self.labels.encoding["grid_mapping"]
        return labelled
