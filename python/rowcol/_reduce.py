"""Reductions. `axis` is NumPy's: 0 gives one result a column, 1 one a row, None one for all."""

from rowcol import _core
from rowcol._route import routed
from rowcol._types import Accuracy, Array, Stream


def sum(
    a: Array,
    axis: int | None = None,
    *,
    accuracy: Accuracy = "standard",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Sum along an axis or over all.

    Integers give int64 or uint64. float32 accumulates in float64, and float64 with compensation.
    `accuracy="high"` gives the exact sum rounded once, and so the same bits on every device.

    >>> rowcol.sum([[1, -9], [3, 4]], axis=1)
    array([-8,  7])
    >>> float(rowcol.sum([1e308, 1e308, -1e308, -1e308, 1], accuracy="high"))
    1.0
    """
    return routed(_core.sum, a)(a, axis, accuracy, out, device, stream)


def mean(
    a: Array,
    axis: int | None = None,
    *,
    accuracy: Accuracy = "standard",
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Average along an axis or over all. Integers give float64, and an empty axis NaN.

    `accuracy="high"` gives the exact mean rounded once.

    >>> rowcol.mean([[1, -9], [3, 4]], axis=0)
    array([ 2. , -2.5])
    """
    return routed(_core.mean, a)(a, axis, accuracy, out, device, stream)


def max(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the largest element, or the first NaN.

    `magnitude` compares absolute values, which complex input requires. An empty axis is an error.

    >>> rowcol.max([[1, -9], [3, 4]], axis=0, magnitude=True)
    array([ 3, -9])
    """
    return routed(_core.max, a)(a, axis, magnitude, out, device, stream)


def min(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the smallest element, as `max` does the largest.

    >>> rowcol.min([[1, -9], [3, 4]], axis=0)
    array([ 1, -9])
    """
    return routed(_core.min, a)(a, axis, magnitude, out, device, stream)


def argmax(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the int64 position of the first NaN, else of the first largest element.

    Without an axis it is the flat row-major position.

    >>> rowcol.argmax([[1, -9], [3, 4]], axis=1)
    array([0, 1])
    """
    return routed(_core.argmax, a)(a, axis, magnitude, out, device, stream)


def argmin(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    out: Array = None,
    device: str | None = None,
    stream: Stream = None,
) -> Array:
    """Find the position of the smallest element, as `argmax` does the largest.

    >>> rowcol.argmin([[1, -9], [3, 4]], axis=0)
    array([0, 0])
    """
    return routed(_core.argmin, a)(a, axis, magnitude, out, device, stream)


def max_with_index(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    out: tuple[Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> tuple[Array, Array]:
    """Return `max` and `argmax` from one pass.

    >>> rowcol.max_with_index([[1, -9], [3, 4]], axis=1)
    (array([1, 4]), array([0, 1]))
    """
    return routed(_core.max_with_index, a)(a, axis, magnitude, out, device, stream)


def min_with_index(
    a: Array,
    axis: int | None = None,
    *,
    magnitude: bool = False,
    out: tuple[Array, Array] | None = None,
    device: str | None = None,
    stream: Stream = None,
) -> tuple[Array, Array]:
    """Return `min` and `argmin` from one pass.

    >>> rowcol.min_with_index([[1, -9], [3, 4]], axis=1)
    (array([-9,  3]), array([1, 0]))
    """
    return routed(_core.min_with_index, a)(a, axis, magnitude, out, device, stream)
