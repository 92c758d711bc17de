"""Files, by their extension: .npy, .npz, raw (.bin, .raw), tables (.csv, .tsv, .txt), Matrix Market, images.

ENVI goes by its header (.hdr) or its data file, and MATLAB by .mat.
The images are PNG (.png), Netpbm (.pgm, .ppm, .pnm, and .pbm for reading) and TIFF (.tif, .tiff).
"""

from __future__ import annotations

import operator
import os
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from rowcol import _core
from rowcol._dtypes import name_of_type
from rowcol._file_info import FileInfo, Metadata, Variable
from rowcol._frameworks.sparse import is_sparse_source
from rowcol._sparse import SparseMatrix

__all__ = ["FileWarning", "create", "file_info", "load", "save"]

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from numpy.typing import DTypeLike, NDArray

    from rowcol._types import Array, Pixels


class FileWarning(UserWarning):
    """Something was assumed or skipped while a file was read or written."""


def _checked(name: str, path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{name}: the path {path!r} has a null character")
    return encoded


def _sizes(shape: int | Sequence[int]) -> Sequence[int]:
    return (int(shape),) if isinstance(shape, int | np.integer) else shape


def _layout(
    name: str, shape: int | Sequence[int] | None, dtype: DTypeLike | None
) -> tuple[Sequence[int] | None, str | None]:
    return None if shape is None else _sizes(shape), None if dtype is None else name_of_type(name, dtype)


def _variable(name: str, variable: str | None) -> str:
    if not isinstance(variable, str | None):
        raise TypeError(f"{name}: variable must be a string")
    return variable or ""


def _table(
    name: str,
    separator: str | None,
    decimal: str | None,
    comments: str | Sequence[str] | None,
    *skipped: int | None,
) -> list[int | str | None]:
    marks = separator, decimal
    if not all(mark is None or (isinstance(mark, str) and len(mark.encode()) == 1) for mark in marks):
        raise ValueError(f"{name}: separator and decimal must each be one character")
    if not all(
        count is None or (isinstance(count, int | np.integer) and abs(count) < 1 << 63) for count in skipped
    ):
        raise TypeError(f"{name}: skip_rows, skip_columns and skip_footer must be integers")
    if comments is not None and not isinstance(comments, str):
        if not isinstance(comments, list | tuple) or not all(isinstance(mark, str) for mark in comments):
            raise TypeError(f"{name}: comments must be a string or a list of strings")
        comments = " ".join(comments)
    return [*(None if mark is None else ord(mark) for mark in marks), *skipped, comments]


def _pages(name: str, pages: str | Iterable[int] | None) -> str:
    if pages is None:
        return ""
    try:
        listed = pages if isinstance(pages, str) else ",".join(str(operator.index(page)) for page in pages)
    except TypeError:
        raise TypeError(f'{name}: pages must be "all" or a list of integers') from None
    if not listed:
        raise ValueError(f"{name}: pages is empty")
    return listed


def _fields(metadata: Metadata | Mapping[str, Any] | None) -> dict[str, Any]:
    if metadata is None:
        return {}
    return (metadata if isinstance(metadata, Metadata) else Metadata(**metadata))._present()


def _dtype(name: str) -> np.dtype[Any] | None:
    return np.dtype(name) if name else None


def _warn(path: str | os.PathLike[str], notes: list[str]) -> None:
    for note in notes:
        warnings.warn(f"{os.fspath(path)}: {note}", FileWarning, stacklevel=3)


def load(
    path: str | os.PathLike[str],
    *,
    variable: str | None = None,
    shape: int | Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    skip_rows: int | None = None,
    skip_columns: int | None = None,
    pixels: Pixels = "displayed",
    pages: str | Iterable[int] | None = None,
    comments: str | Sequence[str] | None = None,
    skip_footer: int = 0,
) -> Any:
    """Read an array or a sparse matrix from a file.

    An image has the shape (rows, columns) or (rows, columns, channels), at its full bit depth. An ENVI file
    has the shape (rows, columns, bands), or (spectra, bands) for a spectral library. Anything that the reader
    assumes or skips is reported as a `FileWarning`.

    Args:
        path: The file's path. Its extension selects the format, but a text table may have another.
        variable: The variable of a .mat or .npz file, or a field such as "Problem.A". The default is the only
            numeric variable that is not a scalar.
        shape: The shape of a raw file, which is square by default. Any other file must have this shape.
        dtype: The element type of a raw or text file, float64 by default. Any other file must have this type.
        separator: The character between a table's cells. By default it is detected.
        decimal: A table's decimal mark, "." or ",". By default it is detected.
        skip_rows: The number of lines to skip at the top of a table. By default it is detected.
        skip_columns: The number of columns to skip at the left of a table. By default it is detected.
        pixels: "displayed" gives an image as a viewer shows it, so a palette becomes colours. "stored" gives
            the file's own numbers. "mask" gives a palette's indices, and any other image as displayed.
        pages: "all" or a list of the pages of a TIFF file, which are stacked along a new first axis. By
            default the first page is read, without that axis.
        comments: The marks that start a table's comments, as a list or with spaces between them;
            empty for none. By default they are #, % and //, and a line that could also be a row is an error.
        skip_footer: The number of lines to skip at the bottom of a table.

    Returns:
        A NumPy array, or a `SparseMatrix` for a sparse file. Writing to the array never changes the file. An
        array of over 16 MiB may be a view of the memory-mapped file, so copy it before `numpy.save` or
        another program rewrites that file.

    Raises:
        OSError: The file cannot be opened or read.
        ValueError: The format is unknown, or the content is malformed or does not match the arguments.

    Examples:
        >>> rowcol.save("a.bin", [[1.0, 2.0, 3.0]])
        >>> rowcol.load("a.bin", shape=(1, 3), dtype="float64")
        array([[1., 2., 3.]])
    """
    table = _table("load", separator, decimal, comments, skip_rows, skip_columns, skip_footer)
    array, notes = _core.load(
        _checked("load", path),
        *_layout("load", shape, dtype),
        _variable("load", variable),
        table,
        (pixels, _pages("load", pages)),
    )
    _warn(path, notes)
    return SparseMatrix._wrap(array) if isinstance(array, _core.Sparse) else array


def file_info(
    path: str | os.PathLike[str],
    *,
    variable: str | None = None,
    shape: int | Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    skip_rows: int | None = None,
    skip_columns: int | None = None,
    pixels: Pixels = "displayed",
    pages: str | Iterable[int] | None = None,
    comments: str | Sequence[str] | None = None,
    skip_footer: int = 0,
) -> FileInfo:
    """Describe a file as `load` would read it, without reading the values of a binary file.

    Args:
        path: The file's path. Its extension selects the format, but a text table may have another.
        variable: The variable of a .mat or .npz file, or a field such as "Problem.A". The default is the only
            numeric variable that is not a scalar.
        shape: The shape of a raw file, which is square by default. Any other file must have this shape.
        dtype: The element type of a raw or text file, float64 by default. Any other file must have this type.
        separator: The character between a table's cells. By default it is detected.
        decimal: A table's decimal mark, "." or ",". By default it is detected.
        skip_rows: The number of lines to skip at the top of a table. By default it is detected.
        skip_columns: The number of columns to skip at the left of a table. By default it is detected.
        pixels: "displayed" gives an image as a viewer shows it, so a palette becomes colours. "stored" gives
            the file's own numbers. "mask" gives a palette's indices, and any other image as displayed.
        pages: "all" or a list of the pages of a TIFF file, which are stacked along a new first axis. By
            default the first page is read, without that axis.
        comments: The marks that start a table's comments, as a list or with spaces between them;
            empty for none. By default they are #, % and //, and a line that could also be a row is an error.
        skip_footer: The number of lines to skip at the bottom of a table.

    Returns:
        The format, shape, type and metadata.

    Raises:
        OSError: The file cannot be opened or read.
        ValueError: The format is unknown, or the content is malformed or does not match the arguments.

    Examples:
        >>> rowcol.save("cube.hdr", [[[1.0, 2.0]]], metadata={"wavelengths": [450, 550]})
        >>> info = rowcol.file_info("cube.hdr")
        >>> info.format, info.shape, info.dtype, info.metadata
        ('envi', (1, 1, 2), dtype('float64'), Metadata(wavelengths=(450.0, 550.0)))
    """
    table = _table("file_info", separator, decimal, comments, skip_rows, skip_columns, skip_footer)
    file_format, sizes, type_name, is_sparse, fields, listed, chosen, columns, alpha, notes = _core.file_info(
        _checked("file_info", path),
        *_layout("file_info", shape, dtype),
        _variable("file_info", variable),
        table,
        (pixels, _pages("file_info", pages)),
    )
    _warn(path, notes)
    variables = tuple(
        Variable(name=row[0], shape=row[1], dtype=_dtype(row[2]), is_sparse=row[3], matlab_class=row[4])
        for row in listed
    )
    return FileInfo(
        format=file_format,
        shape=sizes if type_name else None,
        dtype=_dtype(type_name),
        is_sparse=is_sparse,
        metadata=Metadata(**fields),
        variables=variables,
        variable=chosen or None,
        column_names=tuple(columns),
        alpha=alpha,
    )


def save(
    path: str | os.PathLike[str],
    array: Array,
    *,
    metadata: Metadata | Mapping[str, Any] | None = None,
    variable: str | None = None,
    normalize: bool = False,
    alpha: bool | None = None,
) -> None:
    """Write an array, a sparse matrix or a scene to a file.

    An existing file is replaced once the new one is complete, and keeps its mode, group, access list and
    links. Threads and processes that write the same file take turns.

    Args:
        path: The file's path. Its extension selects the format.
        array: A host or GPU array, or a sparse matrix. A `Scene` is written with its wavelengths, scales,
            nodata and map, and takes none of the options.
        metadata: A `Metadata`, or a dict of its fields. ENVI and TIFF hold it; other formats issue a
            `FileWarning`.
        variable: The variable to add to a .mat file or replace in it; the others are kept. By default the
            file holds only "data".
        normalize: Scale an image's finite values to 0..255 if they have 8 bits, and otherwise to 0..65535.
            NaN becomes 0, with a `FileWarning`.
        alpha: Whether a TIFF file marks the last of two or four channels as alpha. By default it does so for
            uint8.

    Raises:
        OSError: The file cannot be written.
        ValueError: The format is unknown or cannot hold this shape.
        TypeError: The format cannot hold this type. PNG, PGM and PPM hold only uint8 and uint16.

    Examples:
        >>> rowcol.save("table.csv", [[1.5, 2.0]])
        >>> rowcol.save("ramp.pgm", [[-1.0, 0.0, 4.0]], normalize=True)
        >>> rowcol.load("ramp.pgm")
        array([[    0, 13107, 65535]], dtype=uint16)
    """
    if isinstance(scene := getattr(array, "_native", None), _core.Scene):
        if normalize or any(option is not None for option in (metadata, variable, alpha)):
            raise TypeError("save: a Scene takes no options; give them with its cube")
        _warn(path, _core.save_scene(_checked("save", path), scene))
        return
    if is_sparse_source(array):
        array = SparseMatrix(array, device="auto")
    described = _fields(metadata), _variable("save", variable)
    if isinstance(array, SparseMatrix):
        _warn(path, _core.save_sparse(_checked("save", path), array._matrix, bool(normalize), *described))
    else:
        has_alpha = None if alpha is None else bool(alpha)
        _warn(path, _core.save(_checked("save", path), array, normalize, *described, has_alpha))


def create(
    path: str | os.PathLike[str],
    shape: int | Sequence[int],
    dtype: DTypeLike,
    *,
    metadata: Metadata | Mapping[str, Any] | None = None,
) -> NDArray[Any]:
    """Create a .npy, raw or ENVI file of zeros and map it into memory, for use as `out`.

    An existing file is replaced at once.

    Args:
        path: The file's path. Its extension selects the format.
        shape: The array's shape.
        dtype: The array's element type.
        metadata: A `Metadata`, or a dict of its fields. ENVI files hold it; other formats issue a
            `FileWarning`.

    Returns:
        A NumPy array. Writing to it writes to the file.

    Raises:
        OSError: The file cannot be written.
        ValueError: The format is unknown or cannot be mapped.

    Examples:
        >>> rowcol.transpose([[1.0], [2.0]], out=rowcol.create("turned.npy", (1, 2), "float64"))
        array([[1., 2.]])
    """
    array, notes = _core.create(
        _checked("create", path), _sizes(shape), name_of_type("create", dtype), _fields(metadata)
    )
    _warn(path, notes)
    return array
