"""A NumPy array in and a new NumPy array out, by whichever way each peer is faster."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rowcol
from frameworks import MACHINE, Operation, cupy, gpu_seconds, random, torch
from results import Result
from timing import seconds_within

HUGE = 32768


def on_host(dtype: str, side: int) -> Any:
    array = np.empty((side, side), dtype)
    torch.from_numpy(array).copy_(random(dtype, side, side))
    return array


def rested(work: Callable[[], object]) -> float:
    time.sleep(0.2)  # Each library's idle threads spin for a while, and would slow the next.
    return seconds_within(work, 0.6)


def compare(name: str, arrays: list[Any], ours: Operation, in_numpy: Operation, in_torch: Operation) -> None:
    def through_cupy() -> Any:
        return in_numpy(*map(cupy.asarray, arrays)).get()

    def through_torch(device: str) -> Any:
        return in_torch(*(torch.from_numpy(array).to(device) for array in arrays)).cpu().numpy()

    with rowcol.profile() as profile:
        found = ours(*arrays)
    if not np.allclose(found[..., :64], through_cupy()[..., :64], rtol=1e-4, atol=1e-2):
        raise RuntimeError(f"wrong result: {name}")
    peers = {
        "NumPy": rested(partial(in_numpy, *arrays)),
        "PyTorch": min(rested(partial(through_torch, device)) for device in ("cpu", "cuda")),
        "CuPy": rested(through_cupy),
    }
    label = f"{name}, on the {profile.calls[0].device[:3].upper()}"
    Result("host data", MACHINE, "peers", label, rested(partial(ours, *arrays)), 0, peers).record()


def compare_limited() -> None:
    a, b = on_host("float32", HUGE), on_host("float32", HUGE)
    work = partial(rowcol.matmul, a, b, device="gpu")
    resident = [torch.from_numpy(array).cuda() for array in (a, b)]
    expected = (resident[0][::4001] @ resident[1]).cpu().numpy()
    peers = {
        "No limit": seconds_within(work, 2),
        "GPU arrays": gpu_seconds(partial(rowcol.matmul, *resident)),
    }
    rowcol.release_gpu_memory()
    rowcol.set_gpu_memory_limit(2 << 30)
    if not np.allclose(work()[::4001], expected, atol=0.05):
        raise RuntimeError("wrong result: the product under a limit")
    Result(
        "host data", MACHINE, "limit", f"matmul float32 {HUGE}³ in 2 GiB", seconds_within(work, 3), 0, peers
    ).record()
    rowcol.set_gpu_memory_limit(None)


def main() -> None:
    for dtype, side in (("float64", 4096), ("float32", 4096), ("float32", 8192)):
        arrays = [on_host(dtype, side), on_host(dtype, side)]
        compare(f"matmul {dtype} {side}³", arrays, rowcol.matmul, lambda a, b: a @ b, torch.matmul)
    arrays = [on_host("float32", 16384)]
    for name, ours, in_numpy, in_torch in (
        ("column sums", partial(rowcol.sum, axis=0), lambda a: a.sum(0), lambda a: a.sum(0)),
        ("column argmax", partial(rowcol.argmax, axis=0), lambda a: a.argmax(0), lambda a: a.argmax(0)),
        ("row argmax", partial(rowcol.argmax, axis=1), lambda a: a.argmax(1), lambda a: a.argmax(1)),
        ("transpose", rowcol.transpose, lambda a: a.T.copy(), lambda a: a.T.contiguous()),
    ):
        compare(f"{name} float32 16384²", arrays, ours, in_numpy, in_torch)
    compare_limited()


if __name__ == "__main__":
    main()
