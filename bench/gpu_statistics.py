"""Variances, norms, several axes and skipped NaN, and sums of a middle size, beside PyTorch, CuPy and JAX."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import rowcol
from frameworks import MACHINE, RATE, cupy, gpu_seconds, jax, jnp, random, torch, wait
from results import Result
from timing import in_turns, median_seconds

Axes = int | tuple[int, ...] | None


def label(axis: Axes) -> str:
    return "all" if axis is None else f"axis {axis}"


def by_torch(name: str, a: Any, axis: Axes) -> Any:
    a = a if a.is_floating_point() or a.is_complex() else a.float()
    if name == "norm":
        return torch.linalg.vector_norm(a, dim=axis)
    if name == "nanmax":
        return torch.amax(a.nan_to_num(-math.inf), dim=axis)
    return getattr(torch, name)(a, dim=axis, **({"correction": 0} if name in ("var", "std") else {}))


def bench_large(name: str, dtype: str, shape: tuple[int, ...], axis: Axes) -> None:
    a = random(dtype, shape[0], math.prod(shape[1:])).reshape(shape)
    skip_nan = name.startswith("nan")
    if skip_nan:
        a.view(-1)[::101] = math.nan
    ours = partial(getattr(rowcol, name.removeprefix("nan")), a, axis, skip_nan=skip_nan)
    result, expected = ours(), by_torch(name, a.to(torch.promote_types(a.dtype, torch.float64)), axis)
    if not (result - expected).abs().max() <= 1000 * torch.finfo(result.dtype).eps * expected.abs().max():
        raise RuntimeError(f"wrong result: {name}")
    of_cupy, of_jax = (getattr(module.linalg if name == "norm" else module, name) for module in (cupy, jnp))
    works = {
        "rowcol": ours,
        "PyTorch": partial(by_torch, name, a, axis),
        "CuPy": partial(of_cupy, cupy.from_dlpack(a), axis=axis),
        "JAX": partial(jax.jit(partial(of_jax, axis=axis)), jax.dlpack.from_dlpack(a)),
    }
    peers = in_turns(works, partial(gpu_seconds, stretch=0.01))
    case = f"{name} {dtype} {'x'.join(map(str, shape))} {label(axis)}"
    Result(
        "gpu statistics",
        MACHINE,
        "large",
        case,
        peers.pop("rowcol"),
        (a.nbytes + result.nbytes) / RATE,
        peers,
    ).record()


def queued_seconds(work: Callable[[], object], calls: int = 200) -> float:
    """Time the GPU alone, which is held up until all the calls are queued."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(30_000_000)
    start.record()
    for _ in range(calls):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / calls


def bench_middle(side: int, axis: Axes) -> None:
    a = random("float32", side, side)
    torch.testing.assert_close(rowcol.sum(a, axis), a.double().sum(axis).float())
    works = {"rowcol": lambda: rowcol.sum(a, axis), "PyTorch": lambda: torch.sum(a, axis)}
    for part, seconds_of in (
        ("whole call", partial(median_seconds, wait=wait, calls=1000)),
        ("GPU alone", queued_seconds),
    ):
        peers = in_turns(works, seconds_of)
        case = f"sum float32 {side}x{side} {label(axis)}, {part}"
        Result("gpu statistics", MACHINE, "middle", case, peers.pop("rowcol"), 0, peers).record()


def main() -> None:
    for side in (1024, 2048, 4096):
        for axis in (0, 1, None):
            bench_middle(side, axis)
    for axis in (0, 1, None):
        bench_large("var", "float32", (16384, 16384), axis)
        bench_large("std", "float64", (11585, 11585), axis)
    for axis in (0, 1):
        for name in ("norm", "nanmean", "nanmax"):
            bench_large(name, "float32", (16384, 16384), axis)
    bench_large("norm", "float32", (89478485, 3), 1)
    bench_large("var", "complex64", (11585, 11585), 1)
    bench_large("std", "uint8", (16384, 16384), 0)
    for name in ("mean", "var"):
        bench_large(name, "float32", (256, 256, 64, 64), (0, 2, 3))


if __name__ == "__main__":
    main()
