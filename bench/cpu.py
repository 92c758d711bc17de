"""rowcol on the CPU beside NumPy, which also checks the results."""

import math
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rowcol
from host import MACHINE, SIDE, copy_bytes_per_second, rested_seconds
from results import Result
from timing import in_turns, median_seconds


def compare(
    group: str, name: str, ours: Callable[[], Any], theirs: Callable[[], Any], floor: float = 0
) -> None:
    np.testing.assert_allclose(ours(), theirs(), rtol=0 if "max" in name or "transpose" in name else 1e-4)
    peers = in_turns(
        {"rowcol": ours, "NumPy": theirs},
        lambda work: rested_seconds(work, 21 if floor and work is ours else 3),
    )
    Result("cpu", MACHINE, group, name, peers.pop("rowcol"), floor, peers).record()


def bench_exact_sum(a: Any, axis: int, floor: float) -> None:
    exact = partial(rowcol.sum, a, axis, accuracy="high", device="cpu")
    if exact()[0] != a.dtype.type(math.fsum(a.take(0, 1 - axis))):
        raise RuntimeError("wrong exact sum")
    peers = {"standard sum": rested_seconds(partial(rowcol.sum, a, axis, device="cpu"), 21)}
    name = f"exact sum {a.dtype} {SIDE}x{SIDE} axis {axis}"
    Result("cpu", MACHINE, "exact sums", name, rested_seconds(exact, 21), floor, peers).record()


def bench_large() -> None:
    a = np.random.default_rng(1).random((SIDE, SIDE), np.float32)
    floor = a.nbytes / copy_bytes_per_second(a)
    case = f"float32 {SIDE}x{SIDE}"
    for operation in ("sum", "max", "argmax"):
        for axis in (0, 1, None):
            name = f"{operation} {case} {'all' if axis is None else f'axis {axis}'}"
            ours = partial(getattr(rowcol, operation), a, axis, device="cpu")
            compare("reduce", name, ours, partial(getattr(np, operation), a, axis), floor)
    for operation in ("var", "norm", "nanmean", "nanmax"):
        ours_of, theirs = (
            getattr(rowcol, operation.removeprefix("nan")),
            getattr(np.linalg if operation == "norm" else np, operation),
        )
        for axis in (0, 1):
            ours = partial(ours_of, a, axis, skip_nan=operation.startswith("nan"), device="cpu")
            compare("reduce", f"{operation} {case} axis {axis}", ours, partial(theirs, a, axis=axis), floor)
    for axis in (0, 1):
        bench_exact_sum(np.random.default_rng(1).standard_normal(a.shape, np.float32), axis, floor)
        bench_exact_sum(np.random.default_rng(1).standard_normal(a.shape), axis, 2 * floor)
    compare("transpose", f"transpose {case}", lambda: rowcol.transpose(a, device="cpu"), a.T.copy, 2 * floor)
    compare("matmul", f"matmul {case}x{SIDE}", lambda: rowcol.matmul(a, a, device="cpu"), lambda: a @ a)


def bench_products_in_turns() -> None:
    """Idle threads of either library could hold up the other's."""
    a = np.random.default_rng(1).random((256, 256), np.float32)
    ours, theirs = partial(rowcol.matmul, a, a, device="cpu"), partial(np.matmul, a, a)
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-4)
    peers = {"each alone, added": rested_seconds(ours, 501) + rested_seconds(theirs, 501)}
    seconds = rested_seconds(lambda: (ours(), theirs()), 501)
    name = "matmul float32 256x256x256 by NumPy and rowcol in turns"
    Result("cpu", MACHINE, "threads", name, seconds, 0, peers).record()


def import_seconds(modules: str) -> float:
    code = f"import time; start = time.perf_counter(); import {modules}; print(time.perf_counter() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))


def bench_small() -> None:
    a = np.random.default_rng(1).random((10, 10))
    np.testing.assert_allclose(rowcol.sum(a), a.sum())
    seconds = median_seconds(lambda: rowcol.sum(a), calls=20000)
    peers = {"NumPy": median_seconds(lambda: a.sum(), calls=20000)}
    Result("small", MACHINE, "host", "sum of a 10x10 NumPy array", seconds, 0, peers).record()
    peers = {"NumPy": import_seconds("numpy")}
    Result(
        "small", MACHINE, "host", "import, with NumPy's", import_seconds("numpy, rowcol"), 0, peers
    ).record()


if __name__ == "__main__":
    bench_large()
    bench_products_in_turns()
    bench_small()
