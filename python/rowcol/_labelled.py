"""What xarray's and pandas' labels say of the bands."""

from __future__ import annotations

import operator
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rowcol import _core
from rowcol._frameworks import is_imported

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_WAVELENGTHS = ("wavelength", "wavelengths", "wl", "wvl", "lambda")
_BANDS = (*_WAVELENGTHS, "band", "bands", "channel", "channels")


class Description(NamedTuple):
    wavelengths: Sequence[float] = ()
    unit: str = ""
    fwhm: Sequence[float] = ()
    good_bands: Sequence[bool] = ()
    ignore_value: float | None = None
    scales: Sequence[float] = ()
    offsets: Sequence[float] = ()
    fwhm_unit: str = ""


def is_data_array(thing: object) -> bool:
    """Do not import xarray unasked."""
    if not is_imported("xarray"):
        return False
    import xarray

    return isinstance(thing, xarray.DataArray)


def is_pandas(thing: object) -> bool:
    if not is_imported("pandas"):
        return False
    import pandas

    return isinstance(thing, (pandas.DataFrame, pandas.Series))


def _numbers_in(labels: Iterable[Any]) -> list[float]:
    """Return none unless all are numbers, which `read_csv` leaves as text in a heading."""
    try:
        return [float(str(label)) for label in labels]
    except ValueError:
        return []


def checked_axis(name: str, axis: int, rank: int) -> int:
    try:
        axis = operator.index(axis)
    except TypeError:
        raise TypeError(f"{name}: bands_axis must be an integer, not {axis!r}") from None
    if not -rank <= axis < rank:
        raise ValueError(f"{name}: bands_axis is {axis}, but the cube has {rank} axes")
    return axis % rank


def _unit_of(coordinate: Any) -> str:
    return "" if coordinate is None else str(coordinate.attrs.get("units", ""))


def _wavelengths_of(array: Any) -> Any:
    vectors = {str(key).lower(): values for key, values in array.coords.items() if values.ndim == 1}
    for name in _BANDS:
        values = vectors.get(name)
        if values is not None and (
            name in _WAVELENGTHS or _core.are_wavelengths(_numbers_in(values.values), _unit_of(values))
        ):
            return values
    return None


def with_bands_last(name: str, array: Any, axis: int = -1) -> Any:
    """Find a DataArray's band axis by its name, unless `axis` is given."""
    band = array.dims[checked_axis(name, axis, array.ndim)]
    if axis == -1:
        wavelengths = _wavelengths_of(array)
        named = [dim for dim in array.dims if str(dim).lower() in _BANDS]
        band = wavelengths.dims[0] if wavelengths is not None else named[-1] if named else band
    return array.transpose(..., band)


def description_of(array: Any) -> Description:
    """Return what a DataArray with the bands last says of them, as xarray and rioxarray name it."""
    if not is_data_array(array):
        return Description()

    def along_bands(values: Any) -> list[float]:
        is_list = values is not None and values.dims == array.dims[-1:] and values.dtype.kind in "biuf"
        return [float(value) for value in values.values] if is_list else []

    def for_each_band(key: str, default: float) -> list[float]:
        return [float(value) for value in np.broadcast_to(array.attrs.get(key, default), array.shape[-1:])]

    wavelengths = _wavelengths_of(array)
    scales, offsets = for_each_band("scale_factor", 1), for_each_band("add_offset", 0)
    is_scaled = any(scale != 1 for scale in scales) or any(offsets)
    nodata = array.attrs.get("_FillValue", array.attrs.get("nodata"))
    return Description(
        along_bands(wavelengths),
        _unit_of(wavelengths),
        along_bands(array.coords.get("fwhm")),
        [flag != 0 for flag in along_bands(array.coords.get("good_wavelengths"))],
        None if nodata is None else float(nodata),
        scales if is_scaled else [],
        offsets if is_scaled else [],
        _unit_of(array.coords.get("fwhm")),
    )


def _is_axis_name(name: object) -> bool:
    """A name such as "wl_450" is that of one band."""
    first, *rest = re.split(r"[ _(\[/]+", str(name).lower())
    return first in _WAVELENGTHS and not (rest and rest[0][:1].isdigit())


def _names_bands(name: object) -> bool:
    return _is_axis_name(name) or str(name).lower() in _BANDS


def _axis_in(labels: Any) -> list[float]:
    """Return a pandas index as wavelengths. Small whole numbers rather count, unless its name says so."""
    numbers = _numbers_in(labels)
    is_fractional = any(number % 1 for number in numbers)
    return (
        numbers if _is_axis_name(labels.name) or is_fractional or _core.are_wavelengths(numbers, "") else []
    )


def spectra_in(table: Any) -> tuple[Any, Description]:
    """Return a DataFrame with a spectrum in each row, or a Series, and its wavelengths."""
    if table.ndim == 1:
        return table, Description(_axis_in(table.index))
    counters = [name for name in table.select_dtypes("number").columns if _names_bands(name)]
    axes = [name for name in table.columns if _is_axis_name(name) or name in counters]
    if axes:
        axis = max(axes, key=_is_axis_name)
        table = table.drop(columns=[name for name in axes if name != axis])
        table = table.set_index(axis) if not _is_axis_name(table.index.name) else table.drop(columns=[axis])
    table = table.select_dtypes("number") if len(table.select_dtypes("number").columns) else table
    has_bands_in_rows = _names_bands(table.index.name) or _axis_in(table.index)
    if _is_axis_name(table.index.name) or (has_bands_in_rows and not _axis_in(table.columns)):
        table = table.T
    return table, Description(_axis_in(table.columns))


def spectra_on_bands(name: str, table: Any, bands: int) -> tuple[Any, Description]:
    """As `spectra_in`, for a cube whose bands are matched in order."""
    spectra, description = spectra_in(table)
    if table.ndim == 1 or spectra.shape[1] == bands:
        return spectra, description
    if _names_bands(spectra.columns.name) and spectra.columns.name != table.columns.name:
        raise ValueError(
            f'{name}: the table has a spectrum in each column, as "{spectra.columns.name}" shows, but its '
            f"{len(table)} rows are not the cube's {bands} bands"
        )
    # Numbers of samples may look like wavelengths.
    return (table, Description()) if table.shape[1] == bands else (spectra, description)
