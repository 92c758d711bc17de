"""Operations on images, which lie along two `axes` of an array. Channels, or images of a stack, do not mix.

A radius, size or stride is one number or (rows, columns).
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from rowcol import _core
from rowcol._dtypes import name_of_type
from rowcol._route import routed
from rowcol._scene import Scene
from rowcol._scene_windows import filtered, pooled
from rowcol._types import Array, Stream

__all__ = ["box_filter", "pool", "rectangle_sums", "summed_area"]

Border: TypeAlias = Literal["shrink", "reflect", "nearest", "constant", "mirror", "wrap"]
Rounding: TypeAlias = Literal["truncate", "nearest"]
PoolMode: TypeAlias = Literal["max", "min", "mean", "sum"]
AxisPair: TypeAlias = int | Sequence[int]


def summed_area(
    a: Array,
    *,
    axes: Sequence[int] = (0, 1),
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the summed-area table (integral image), whose cell (i, j) is the sum of `a[:i, :j]`.

    Args:
        a: An image, or several.
        axes: The axes of the rows and the columns. (-2, -1) suits a stack of images, or PyTorch's layout.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        A table with one more row and column than `a`. Integers give int64, real floats give float64, and
        complex numbers give complex128.

    Raises:
        ValueError: `axes` are not two different axes of `a`.

    Examples:
        >>> rowcol.summed_area([[1, 2], [3, 4]]).tolist()
        [[0, 0, 0], [0, 1, 3], [0, 4, 10]]
    """
    return routed(_core.summed_area, a)(a, axes, out, device, stream)


def rectangle_sums(
    table: Array,
    rectangles: Array,
    *,
    check: bool = True,
    axes: Sequence[int] = (0, 1),
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Look up the sums of rectangles of an image in its summed-area table.

    Args:
        table: The result of `summed_area(a)`.
        rectangles: An array whose last axis holds (top, left, bottom, right).
        check: Raise an error for a rectangle outside the table, which means waiting for the GPU. If false,
            such a rectangle gives NaN or the lowest int64.
        axes: Those with which the table was made.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The sum of `a[top:bottom, left:right]` for each rectangle. The result has the table's other axes, and
        the rectangles' leading axes in place of the later of `axes`.

    Raises:
        ValueError: The last axis of `rectangles` is not 4 long, or a rectangle is outside the table and
            `check` is true.
        TypeError: `table` is not int64, float64 or complex128.

    Examples:
        >>> rowcol.rectangle_sums(rowcol.summed_area([[1, 2], [3, 4]]), [[0, 0, 2, 1], [1, 0, 2, 2]])
        array([4, 7])
    """
    return routed(_core.rectangle_sums, table, rectangles)(
        table, rectangles, check, axes, out, device, stream
    )


def box_filter(
    a: Array,
    radius: AxisPair = 1,
    *,
    size: AxisPair | None = None,
    axes: Sequence[int] = (0, 1),
    border: Border = "shrink",
    rounding: Rounding = "truncate",
    mask: Array = None,
    dtype: object = None,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Replace each pixel by the mean of the window around it.

    Integer means are exact before rounding. A floating-point result depends only on its own window.

    Args:
        a: An image, or several, or a `Scene`. A scene's pixels without data join no mean, and stay as they
            are.
        radius: How far the window reaches on each side of the pixel: one number or (rows, columns).
        size: The window's size, in place of `radius`. As in SciPy, an even window has one more pixel before
            its centre than after.
        axes: The axes of the rows and the columns. (-2, -1) suits a stack of images, or PyTorch's layout.
        border: "shrink" averages only the pixels inside the image. "reflect", "mirror", "nearest", "wrap" and
            "constant" (zero) extend the image as in SciPy.
        rounding: How a mean becomes an integer: "truncate" rounds toward zero, and "nearest" rounds halves
            away from zero.
        mask: A (rows, columns) array for all the images. Pixels where it is false are left out of every mean
            and keep their value.
        dtype: The result's type, by default that of `a`. It is a floating type, or an integer type that holds
            every value of the input's type.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        An image of the same shape as `a`, or a `Scene` with the same bands, scales and map.

    Raises:
        ValueError: `axes` are not two different axes of `a`, the radius is negative, the size is below 1,
            both are given, or the mask has the wrong shape.
        TypeError: `dtype` cannot hold the means.

    Examples:
        >>> rowcol.box_filter([[1.0, 2.0, 6.0]])
        array([[1.5, 3. , 4. ]])
        >>> rowcol.box_filter([[1, 90, 4, 3]], radius=(0, 1), mask=[[True, False, True, True]])
        array([[ 1, 90,  3,  3]])
        >>> rowcol.box_filter([[[0, 2, 8]], [[4, 4, 0]]], size=(1, 2), axes=(-2, -1), border="wrap").tolist()
        [[[4, 1, 5]], [[2, 4, 2]]]
    """
    type_name = None if dtype is None else name_of_type("box_filter", dtype)
    if isinstance(a, Scene):
        options = type_name, size, axes, None, device, stream
        return filtered(
            a,
            mask,
            axes,
            out,
            lambda kept: _core.box_filter(a.cube, radius, border, rounding, kept, *options),
        )
    return routed(_core.box_filter, a, mask)(
        a, radius, border, rounding, mask, type_name, size, axes, out, device, stream
    )


def pool(
    a: Array,
    size: AxisPair,
    *,
    stride: AxisPair | None = None,
    axes: Sequence[int] = (0, 1),
    mode: PoolMode = "max",
    dtype: object = None,
    rounding: Rounding = "truncate",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Reduce each window of an image to one value. Windows that do not fit completely are left out.

    Args:
        a: An image, or several, or a `Scene`.
        size: The window's size: one number or (rows, columns).
        stride: The distance between windows, by default their size.
        axes: The axes of the rows and the columns. (-2, -1) suits a stack of images, or PyTorch's layout.
        mode: "max", "min", "mean" or "sum".
        dtype: The result's type for means: a floating type, or an integer type that holds every value of the
            input's type.
        rounding: How a mean becomes an integer: "truncate" rounds toward zero, and "nearest" rounds halves
            away from zero.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        One value for each window, of the type that the reduction named by `mode` gives. A window that holds
        NaN gives NaN. A `Scene` gives one with the same bands and scales and a coarser map, and a window has
        no data if one of its pixels has none.

    Raises:
        ValueError: `axes` are not two different axes of `a`, the size or stride is below 1, the window is
            larger than the image, or `dtype` is given without the mode "mean".
        TypeError: The mode is "max" or "min" and `a` is complex.

    Examples:
        >>> rowcol.pool([[1, 5, 2, 0], [3, 4, 8, 1]], 2)
        array([[5, 8]])
        >>> rowcol.pool([[1, 5, 2, 0], [3, 4, 8, 1]], 2, stride=1, mode="mean")
        array([[3.25, 4.75, 2.75]])
    """
    type_name = None if dtype is None else name_of_type("pool", dtype)
    if isinstance(a, Scene):
        options = type_name, rounding, axes, None, device, stream
        return pooled(
            a, size, stride, mode, axes, out, lambda: _core.pool(a.cube, size, stride, mode, *options)
        )
    return routed(_core.pool, a)(a, size, stride, mode, type_name, rounding, axes, out, device, stream)
