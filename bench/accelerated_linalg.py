"""torch.linalg with and without `accelerate`, over sizes and batches. It records the calls that are taken.

With ROWCOL_ACCELERATE=always that is every call, which is how the thresholds are found.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import rowcol
from frameworks import MACHINE, torch
from results import Result
from timing import median_seconds

OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "inv": torch.linalg.inv,
    "solve": lambda a: torch.linalg.solve(a, a[..., :2]),
    "det": torch.linalg.det,
    "cholesky": torch.linalg.cholesky,
    "qr": torch.linalg.qr,
    "svd": torch.linalg.svd,
    "eigh": torch.linalg.eigh,
}
BATCHES = {
    3: (1, 4096, 262144),
    12: (1, 1024, 32768),
    32: (1, 256, 8192),
    48: (1, 16, 512, 16384),
    128: (1, 16, 512),
    160: (16, 1024),
    400: (1, 16, 128),
    2048: (1,),
    4096: (1,),
    8192: (1,),
}


def is_too_slow(name: str, count: int, n: int) -> bool:
    """For PyTorch, which takes a second or so on these, or fails."""
    if name == "eigh" and count > 8192:
        return True
    if name == "qr":
        return count > 256 or n > 400 or (count > 16 and n > 128)
    return name in ("svd", "eigh") and (
        n > 400 or (count > 16 and n > 32) or (name == "svd" and count > 1 and n > 160)
    )


def seconds_of(work: Callable[[], object]) -> float:
    timed = partial(median_seconds, work, lambda _: torch.cuda.synchronize())
    once = timed(repeats=1)
    return once if once > 0.002 else timed(repeats=9)


def compare(name: str, dtype: str, count: int, n: int) -> None:
    a = torch.randn(count, n, n, dtype=getattr(torch, dtype), device="cuda").squeeze(0)
    a = a + a.mH + 4 * (n**0.5 + 3) * torch.eye(n, device="cuda")
    work = partial(OPERATIONS[name], a)
    with rowcol.accelerate() as acceleration:
        work()
        if acceleration.calls[name]["taken"] == 0:
            return
        ours = seconds_of(work)
    case = f"{dtype} {count} of {n}x{n}"
    Result("accelerated linalg", MACHINE, name, case, ours, peers={"PyTorch": seconds_of(work)}).record()


def main() -> None:
    for dtype in ("float32", "float64", "complex64", "complex128"):
        for name in OPERATIONS:
            for n, counts in BATCHES.items():
                for count in counts:
                    if not is_too_slow(name, count, n):
                        compare(name, dtype, count, n)


if __name__ == "__main__":
    main()
