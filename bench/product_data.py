"""Kinds of operands that try the float16 split, for the accuracy benchmark and the tests."""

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


# These must stay on the fast path.
SUITABLE: dict[str, Maker] = {
    "normal": both(normal),
    "uniform 0..1": both(uniform),
    "half zeros": sparse(0.5),
    "rows and columns times 1e±15": scaled_outside,
}

ALL: dict[str, Maker] = {
    **SUITABLE,
    "constant": both(lambda random, shape: np.full(shape, 0.1 + random.random(), np.float32)),
    "integers -8..8": both(lambda random, shape: random.integers(-8, 9, shape).astype(np.float32)),
    "10% non-zero": sparse(0.1),
    "0.1% non-zero": sparse(0.001),
    **{f"normal·exp({s}·normal)": spread(normal, s) for s in (1, 2, 4, 8)},
    **{f"uniform·exp({s}·normal)": spread(uniform, s) for s in (1, 2)},
    "inner index times 1e±9": scaled_inside,
    "two late terms dominate": late_terms,
    "subnormal times 1e30": subnormal,
    "permutation": permutation,
}
