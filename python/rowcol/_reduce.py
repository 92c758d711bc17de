"""Reductions. `axis` is NumPy's: 0 gives one result a column, 1 one a row, None one for all."""

import numpy as np

from rowcol import _core
from rowcol._route import routed
from rowcol._types import Accuracy, Array, Stream

__all__ = [
    "argmax",
    "argmin",
    "max",
    "max_with_index",
    "mean",
    "min",
    "min_with_index",
    "norm",
    "std",
    "sum",
    "var",
]

Axes = int | tuple[int, ...] | None

# The extension raises it. NumPy 1.24 has no `exceptions` yet.
AxisError: type[ValueError] = getattr(np, "exceptions", np).AxisError


def sum(
    a: Array,
    axis: Axes = None,
    *,
    accuracy: Accuracy = "standard",
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Sum the elements along an axis, or all of them.

    float32 is accumulated in float64, and float64 with compensated summation.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        accuracy: "standard", or "high" for the exact result rounded once, which is the same on every device.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nansum` does.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The sums. Integer input gives int64 or uint64, and floating-point input keeps its type.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated.
        TypeError: The element type is not supported, such as float16.

    Examples:
        >>> rowcol.sum([[1, -9], [3, 4]], axis=1)
        array([-8,  7])
        >>> float(rowcol.sum([1e308, 1e308, -1e308, -1e308, 1], accuracy="high"))
        1.0
    """
    return routed(_core.sum, a)(a, axis, accuracy, keepdims, skip_nan, out, device, stream)


def mean(
    a: Array,
    axis: Axes = None,
    *,
    accuracy: Accuracy = "standard",
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Average the elements along an axis, or all of them.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        accuracy: "standard", or "high" for the exact result rounded once, which is the same on every device.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanmean` does. If nothing is left, the mean is NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The means. Integer input gives float64, and an empty axis gives NaN.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated.
        TypeError: The element type is not supported, such as float16.

    Examples:
        >>> rowcol.mean([[1, -9], [3, 4]], axis=0)
        array([ 2. , -2.5])
    """
    return routed(_core.mean, a)(a, axis, accuracy, keepdims, skip_nan, out, device, stream)


def var(
    a: Array,
    axis: Axes = None,
    ddof: float = 0,
    *,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the variance along an axis, or of the whole array, in one pass without cancellation.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        ddof: The divisor is the number of terms less this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanvar` does.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The variances, which are real. Integer input gives float64.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated, or `ddof` is NaN.
        TypeError: The element type is not supported, such as float16.

    Examples:
        >>> rowcol.var([[1e9 + 1, 4], [1e9 + 3, 8]], axis=0, ddof=1)
        array([2., 8.])
    """
    return routed(_core.var, a)(a, axis, ddof, keepdims, skip_nan, out, device, stream)


def std(
    a: Array,
    axis: Axes = None,
    ddof: float = 0,
    *,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the standard deviation, the root of `var`. It overflows only if the result does.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        ddof: The divisor is the number of terms less this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanstd` does.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The standard deviations, which are real. Integer input gives float64.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated, or `ddof` is NaN.
        TypeError: The element type is not supported, such as float16.

    Examples:
        >>> rowcol.std([[1, float("nan"), 3]], axis=1, keepdims=True, skip_nan=True)
        array([[1.]])
    """
    return routed(_core.std, a)(a, axis, ddof, keepdims, skip_nan, out, device, stream)


def norm(
    a: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Compute the Euclidean norm along an axis, or of all elements. It overflows only if the result does.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The norms, which are real. Integer input gives float64.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated.
        TypeError: The element type is not supported, such as float16.

    Examples:
        >>> rowcol.norm([[3, 4], [5, 12]], axis=1)
        array([ 5., 13.])
    """
    return routed(_core.norm, a)(a, axis, keepdims, skip_nan, out, device, stream)


def max(
    a: Array,
    axis: Axes = None,
    *,
    magnitude: bool = False,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the largest element along an axis, or of the whole array.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        magnitude: Compare absolute values. Complex input requires this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanmax` does. If nothing is left, the result is NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The largest elements, in the type of `a`. A NaN wins over every number.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated or has no elements.
        TypeError: `a` is complex and `magnitude` is false.

    Examples:
        >>> rowcol.max([[1, -9], [3, 4]], axis=0, magnitude=True)
        array([ 3, -9])
    """
    return routed(_core.max, a)(a, axis, magnitude, keepdims, skip_nan, out, device, stream)


def min(
    a: Array,
    axis: Axes = None,
    *,
    magnitude: bool = False,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the smallest element along an axis, or of the whole array.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, or a tuple of axes, as in NumPy. None reduces the whole array.
        magnitude: Compare absolute values. Complex input requires this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanmin` does. If nothing is left, the result is NaN.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The smallest elements, in the type of `a`. A NaN wins over every number.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: An axis is repeated or has no elements.
        TypeError: `a` is complex and `magnitude` is false.

    Examples:
        >>> rowcol.min([[1, -9], [3, 4]], axis=0)
        array([ 1, -9])
    """
    return routed(_core.min, a)(a, axis, magnitude, keepdims, skip_nan, out, device, stream)


def argmax(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the position of the largest element. The first NaN wins, and then the first of equal values.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, as in NumPy. None reduces the whole array.
        magnitude: Compare absolute values. Complex input requires this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanargmax` does. The call then waits for the GPU.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        int64 positions along the axis, or the flat row-major position if `axis` is None.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: The axis has no elements, or `skip_nan` leaves none.
        TypeError: `a` is complex and `magnitude` is false.

    Examples:
        >>> rowcol.argmax([[1, -9], [3, 4]], axis=1)
        array([0, 1])
    """
    return routed(_core.argmax, a)(a, axis, magnitude, keepdims, skip_nan, out, device, stream)


def argmin(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the position of the smallest element. The first NaN wins, and then the first of equal values.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, as in NumPy. None reduces the whole array.
        magnitude: Compare absolute values. Complex input requires this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN, as `numpy.nanargmin` does. The call then waits for the GPU.
        out: An existing array to receive the result, of exactly its shape and type.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        int64 positions along the axis, or the flat row-major position if `axis` is None.

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: The axis has no elements, or `skip_nan` leaves none.
        TypeError: `a` is complex and `magnitude` is false.

    Examples:
        >>> rowcol.argmin([[1, -9], [3, 4]], axis=0)
        array([0, 0])
    """
    return routed(_core.argmin, a)(a, axis, magnitude, keepdims, skip_nan, out, device, stream)


def max_with_index(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: tuple[Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> tuple[Array, Array]:
    """Compute `max` and `argmax` together, in one pass over the data.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, as in NumPy. None reduces the whole array.
        magnitude: Compare absolute values. Complex input requires this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN. If nothing is left, the result is NaN at position 0.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The pair (values, positions).

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: The axis has no elements.
        TypeError: `a` is complex and `magnitude` is false.

    Examples:
        >>> rowcol.max_with_index([[1, -9], [3, 4]], axis=1)
        (array([1, 4]), array([0, 1]))
    """
    return routed(_core.max_with_index, a)(a, axis, magnitude, keepdims, skip_nan, out, device, stream)


def min_with_index(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    keepdims: bool = False,
    skip_nan: bool = False,
    out: tuple[Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> tuple[Array, Array]:
    """Compute `min` and `argmin` together, in one pass over the data.

    Args:
        a: The array to reduce.
        axis: The axis to reduce, as in NumPy. None reduces the whole array.
        magnitude: Compare absolute values. Complex input requires this.
        keepdims: Keep the reduced axes, with length 1.
        skip_nan: Leave out NaN. If nothing is left, the result is NaN at position 0.
        out: A tuple of existing arrays to receive the results.
        device: Where to compute: "auto", "cpu", "gpu" or "gpu:N".
        stream: The CUDA stream to use, by default the framework's current one.

    Returns:
        The pair (values, positions).

    Raises:
        AxisError: An axis is out of range. This is NumPy's class, which is a `ValueError`.
        ValueError: The axis has no elements.
        TypeError: `a` is complex and `magnitude` is false.

    Examples:
        >>> rowcol.min_with_index([[1, -9], [3, 4]], axis=1)
        (array([-9,  3]), array([1, 0]))
    """
    return routed(_core.min_with_index, a)(a, axis, magnitude, keepdims, skip_nan, out, device, stream)
