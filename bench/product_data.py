"""Kinds of operands that try the split and the residues, for the accuracy benchmark and the tests."""

from collections.abc import Callable
from typing import Any

import numpy as np

Pair = tuple[Any, Any]
Maker = Callable[[np.random.Generator, int, int, int], Pair]


def both(make: Callable[[np.random.Generator, tuple[int, int]], Any]) -> Maker:
    return lambda random, m, k, n: (make(random, (m, k)), make(random, (k, n)))


def normal(random: np.random.Generator, shape: tuple[int, int]) -> Any:
    return random.standard_normal(shape, np.float32)


def uniform(random: np.random.Generator, shape: tuple[int, int]) -> Any:
    return random.random(shape, np.float32)


def spread(base: Callable[..., Any], s: float) -> Maker:
    return both(lambda random, shape: base(random, shape) * np.exp(s * normal(random, shape)))


def sparse(density: float) -> Maker:
    return both(lambda random, shape: normal(random, shape) * (uniform(random, shape) < density))


def scales(random: np.random.Generator, shape: tuple[int, int], decades: int) -> Any:
    return 10 ** (decades * (2 * uniform(random, shape) - 1))


def scaled_outside(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    return normal(random, (m, k)) * scales(random, (m, 1), 15), normal(random, (k, n)) * scales(
        random, (1, n), 15
    )


def scaled_inside(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    scale = scales(random, (1, k), 9)
    return normal(random, (m, k)) * scale, normal(random, (k, n)) / scale.T


def late_terms(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    """The tensor cores would truncate the terms beside the dominant ones, while cuBLAS rounds only a few."""
    a, b = uniform(random, (m, k)) + np.float32(0.1), uniform(random, (k, n)) + np.float32(0.1)
    a[:, [-62, -6]] *= 3000
    b[[-62, -6]] *= 3000
    return a, b


def subnormal(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    return normal(random, (m, k)) * np.float32(1e-40), normal(random, (k, n)) * np.float32(1e30)


def permutation(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    return normal(random, (m, k)), np.eye(k, dtype=np.float32)[:, random.permutation(n) % k]


def gaussian_kernel(random: np.random.Generator, rows: int, columns: int) -> Any:
    points = uniform(random, (max(rows, columns), 3))
    squares = sum(np.subtract.outer(points[:rows, i], points[:columns, i]) ** 2 for i in range(3))
    return np.exp(squares * np.float32(-50))


def banded(random: np.random.Generator, shape: tuple[int, int]) -> Any:
    return np.triu(np.tril(normal(random, shape), 100), -100)


def dead_units(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    """A weight gradient behind ReLU units, from some that are never active to some that always are."""
    active = normal(random, (m, k)) > 3 * normal(random, (m, 1))
    return normal(random, (m, k)) * active, np.maximum(normal(random, (k, n)), 0)


def softmax_gradient(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    shares = np.exp(5 * normal(random, (m, k)))
    shares /= shares.sum(1, keepdims=True)
    shares[np.arange(m), random.integers(k, size=m)] -= 1
    return shares, normal(random, (k, n))


def partly_wide(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    """Half the runs of 64 terms, at random, have a range that float16 cannot hold."""
    scale = scales(random, (1, k), 9) ** (uniform(random, (1, k // 64 + 1)) < 0.5).repeat(64, 1)[:, :k]
    return normal(random, (m, k)) * scale, normal(random, (k, n)) / scale.T


# The error's bound is the larger of 2^-20 and twice cuBLAS's error.
EVEN: dict[str, Maker] = {
    "normal": both(normal),
    "uniform 0..1": both(uniform),
    "half zeros": sparse(0.5),
    "rows and columns times 1e±15": scaled_outside,
    "constant": both(lambda random, shape: np.full(shape, 0.1 + random.random(), np.float32)),
    "integers -8..8": both(lambda random, shape: random.integers(-8, 9, shape).astype(np.float32)),
    "10% non-zero": sparse(0.1),
    "0.1% non-zero": sparse(0.001),
    "triangular": lambda random, m, k, n: (np.tril(normal(random, (m, k))), normal(random, (k, n))),
    "banded": both(banded),
    "dead units": dead_units,
    "inner index times 1e±9": scaled_inside,
    "half the runs times 1e±9": partly_wide,
    "subnormal times 1e30": subnormal,
    "permutation": permutation,
}

# A few terms dominate each result, and 2^-19 takes the place of 2^-20.
DOMINATED: dict[str, Maker] = {
    **{f"normal·exp({s}·normal)": spread(normal, s) for s in (1, 2, 4, 8)},
    **{f"uniform·exp({s}·normal)": spread(uniform, s) for s in (1, 2)},
    "two late terms dominate": late_terms,
    "softmax gradient times normal": softmax_gradient,
    "Gaussian kernel times normal": lambda random, m, k, n: (
        gaussian_kernel(random, m, k),
        normal(random, (k, n)),
    ),
    "two Gaussian kernels": lambda random, m, k, n: (
        gaussian_kernel(random, m, k),
        gaussian_kernel(random, k, n),
    ),
}

ALL = EVEN | DOMINATED


def in_float64(name: str) -> Maker:
    """Fill the 29 further bits, unless the kind's point is that they are zero."""

    def widened(random: np.random.Generator, values: Any) -> Any:
        if name.startswith("integers") or (name == "permutation" and values.min() == 0):
            return values.astype(float)
        return values.astype(float) * (
            1 + 2**-23 * random.random(None if name == "constant" else values.shape)
        )

    def make(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
        a, b = ALL[name](random, m, k, n)
        return widened(random, a), widened(random, b)

    return make


def graded(decades: float, rotated: bool = False) -> Maker:
    """x·D times D⁻¹·y, where D's diagonal falls evenly, and perhaps is rotated by one place in each line."""

    def make(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
        scale = np.logspace(decades, -decades, k)

        def lines(count: int, power: int) -> Any:
            turned = np.lib.stride_tricks.sliding_window_view(np.resize(scale**power, count + k - 1), k)
            return random.standard_normal((count, k)) * (turned if rotated else scale**power)

        return lines(m, 1), lines(n, -1).T

    return make


def float64_subnormal(random: np.random.Generator, m: int, k: int, n: int) -> Pair:
    return random.standard_normal((m, k)) * 1e-312, random.standard_normal((k, n)) * 1e100


# The error's bound is the larger of 2^-50 and twice cuBLAS's error.
FLOAT64: dict[str, Maker] = {
    **{name: in_float64(name) for name in ALL if not name.startswith("subnormal")},
    **{f"graded along k, 1e±{decades}": graded(decades) for decades in (1, 2, 8)},
    **{f"graded and rotated, 1e±{decades}": graded(decades, rotated=True) for decades in (1, 8)},
    "subnormal times 1e100": float64_subnormal,
}


def error_bound(name: str, cublas_error: float) -> float:
    """Return the most that the split may be off on that kind of data, relative to |A|·|B|."""
    return min(max(2**-19 if name in DOMINATED else 2**-20, 2 * cublas_error), 2**-17)
