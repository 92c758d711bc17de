"""Cholesky, substitution, LU and inverses of large matrices beside PyTorch, which calls cuSOLVER and cuBLAS.

Each result's residual is checked as in LAPACK's tests, on a few random vectors.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import rowcol
from frameworks import MACHINE, Operation, cupy, gpu_seconds, random, torch
from results import Result

RATIO_LIMIT = 30


def wide(a: Any) -> Any:
    return a.to(torch.promote_types(a.dtype, torch.float64))


def general(a: Any) -> list[Any]:
    return [a]


def definite(a: Any) -> list[Any]:
    """The lowest eigenvalue of `a + a.mH` is near -2.83·√n, and now and then below -3·√n."""
    a = a + a.mH
    a.diagonal(dim1=-2, dim2=-1).add_(4 * a.shape[-1] ** 0.5)
    return [a]


def triangular(a: Any) -> list[Any]:
    return [definite(a)[0].triu_(), a]


def with_vector(a: Any) -> list[Any]:
    return [a, torch.randn_like(a[..., :1])]


def residual_ratio(left: Any, right: Any, product: Any) -> float:
    """Of `left @ right = product`, where None is the identity."""
    probes = wide(torch.randn(right.shape[-1], 4, dtype=right.dtype, device="cuda"))
    middle = wide(right) @ probes
    residual = wide(left) @ middle - (probes if product is None else wide(product) @ probes)
    sizes = torch.linalg.matrix_norm(left, 1) * torch.linalg.matrix_norm(middle, 1)
    return float((torch.linalg.matrix_norm(residual, 1) / sizes).max() / torch.finfo(left.dtype).eps)


@dataclass
class Job:
    name: str
    inputs: Callable[[Any], list[Any]]
    ours: Operation
    pytorch: Operation
    cupy: Operation | None  # For batches, where it picks other routines than PyTorch.
    ratio: Callable[..., float]  # Of the result and the inputs.


CHOLESKY = Job(
    "cholesky",
    definite,
    partial(rowcol.cholesky, check=False),
    lambda a: torch.linalg.cholesky_ex(a)[0],
    cupy.linalg.cholesky,
    lambda factor, a: residual_ratio(factor, factor.mH, a),
)
SUBSTITUTION = Job(
    "solve_triangular",
    triangular,
    partial(rowcol.solve_triangular, check=False),
    partial(torch.linalg.solve_triangular, upper=True),
    None,
    lambda x, a, b: residual_ratio(a, x, b),
)
INV = Job(
    "inv",
    general,
    partial(rowcol.inv, check=False),
    lambda a: torch.linalg.inv_ex(a)[0],
    cupy.linalg.inv,
    lambda x, a: residual_ratio(a, x, None),
)
SOLVE = Job(
    "solve",
    with_vector,
    partial(rowcol.solve, check=False),
    lambda a, b: torch.linalg.solve_ex(a, b)[0],
    cupy.linalg.solve,
    lambda x, a, b: residual_ratio(a, x, b),
)


def compare(job: Job, dtype: str, n: int, count: int = 1) -> None:
    inputs = job.inputs(random(dtype, count * n, n).reshape(count, n, n).squeeze(0))
    name = f"{job.name} {dtype} {f'{count} of ' * (count > 1)}{n}x{n}"
    errors = {"rowcol": job.ratio(job.ours(*inputs), *inputs) / n}
    if not errors["rowcol"] < RATIO_LIMIT:
        raise RuntimeError(f"wrong result: {name}")
    peers = {"PyTorch": gpu_seconds(partial(job.pytorch, *inputs), 0.005)}
    if count > 1 and job.cupy is not None:
        peers["CuPy"] = gpu_seconds(partial(job.cupy, *map(cupy.from_dlpack, inputs)), 0.005)
    seconds = gpu_seconds(partial(job.ours, *inputs), 0.005)
    group = "batches" if count > 1 else "one matrix"
    Result("gpu large decompositions", MACHINE, group, name, seconds, 0, peers, errors).record()


def main() -> None:
    for job in (CHOLESKY, SUBSTITUTION, INV, SOLVE):
        for n in (256, 1024, 2048, 4096, 5000, 8192, 16384):
            compare(job, "float32", n)
    compare(CHOLESKY, "float32", 32768)
    for dtype in ("float64", "complex64", "complex128"):
        for job in (CHOLESKY, SUBSTITUTION, INV):
            for n in (2048, 8192):
                compare(job, dtype, n)
    for job in (CHOLESKY, INV, SOLVE):
        for count, n in ((512, 160), (64, 256), (16, 512), (256, 512), (4, 1024), (32, 1024)):
            compare(job, "float32", n, count)
        compare(job, "float64", 512, 16)


if __name__ == "__main__":
    main()
