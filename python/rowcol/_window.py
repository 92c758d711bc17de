"""Operations on images: (rows, columns) or (rows, columns, channels). Channels do not mix.

A radius, size or stride is one number or (rows, columns).
"""

from rowcol import _core
from rowcol._dtypes import name_of_type
from rowcol._route import routed
from rowcol._types import Array, AxisPair, Border, PoolMode, Rounding, Stream


def summed_area(a: Array, *, out: Array = None, device: str | None = None, stream: Stream = None) -> Array:
    """Return the table whose cell (i, j) is `a[:i, :j].sum()`, one row and one column larger than `a`.

    Integers give int64, real floats float64 and complex numbers complex128.

    >>> rowcol.summed_area([[1, 2], [3, 4]]).tolist()
    [[0, 0, 0], [0, 1, 3], [0, 4, 10]]
    """
    return routed(_core.summed_area, a)(a, out, device, stream)


def rectangle_sums(
    table: Array,
    rectangles: Array,
    *,
    check: bool = True,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Return `a[top:bottom, left:right].sum()` for each (top, left, bottom, right), from `summed_area(a)`.

    A rectangle outside the table is an error, for which a call on GPU data waits. With `check=False` it does
    not, and such a rectangle gives NaN or the lowest int64.

    >>> rowcol.rectangle_sums(rowcol.summed_area([[1, 2], [3, 4]]), [[0, 0, 2, 1], [1, 0, 2, 2]])
    array([4, 7])
    """
    return _core.rectangle_sums(table, rectangles, check, out, device, stream)


def box_filter(
    a: Array,
    radius: AxisPair = 1,
    *,
    border: Border = "shrink",
    rounding: Rounding = "truncate",
    mask: Array = None,
    dtype: object = None,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Return the mean of the window around each pixel, in the input's type or in `dtype`.

    "shrink" averages the cells inside the image; the other borders are SciPy's, and "constant" is zero.
    Integer means are exact, then cut toward zero or, with "nearest", rounded half away from zero. A float
    result depends on its own window alone. Pixels false in `mask` join no mean and keep their value.

    >>> rowcol.box_filter([[1.0, 2.0, 6.0]])
    array([[1.5, 3. , 4. ]])
    >>> rowcol.box_filter([[1, 90, 4, 3]], radius=(0, 1), mask=[[True, False, True, True]])
    array([[ 1, 90,  3,  3]])
    """
    type_name = None if dtype is None else name_of_type("box_filter", dtype)
    return routed(_core.box_filter, a, mask)(
        a, radius, border, rounding, mask, type_name, out, device, stream
    )


def pool(
    a: Array,
    size: AxisPair,
    *,
    stride: AxisPair | None = None,
    mode: PoolMode = "max",
    dtype: object = None,
    rounding: Rounding = "truncate",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Reduce each window that fits whole. `stride` is by default the size.

    The result has the type that the reduction of that name gives, and a window with NaN gives NaN.
    Means also take `dtype` and `rounding`, as in `box_filter`.

    >>> rowcol.pool([[1, 5, 2, 0], [3, 4, 8, 1]], 2)
    array([[5, 8]])
    >>> rowcol.pool([[1, 5, 2, 0], [3, 4, 8, 1]], 2, stride=1, mode="mean")
    array([[3.25, 4.75, 2.75]])
    """
    type_name = None if dtype is None else name_of_type("pool", dtype)
    return routed(_core.pool, a)(a, size, stride, mode, type_name, rounding, out, device, stream)
