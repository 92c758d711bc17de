"""Where rowcol's linear algebra beats PyTorch's, with its copies to column-major order and its wait.

These come from bench/accelerated_linalg.py on an H200.
"""

import math
from functools import lru_cache
from typing import Any

import torch


@lru_cache(maxsize=4096)
def pays(name: str, dtype: Any, shape: tuple[int, ...], gpu: int) -> bool:
    if len(shape) < 2:
        return False
    count, n, longer = math.prod(shape[:-2]), min(shape[-2:]), max(shape[-2:])
    if longer <= 128:
        is_vendors = dtype == torch.complex128 and n > 112
        return not is_vendors and _pays_in_own_kernels(name, count, n)
    if name in ("qr", "svd"):
        return count >= 8 and longer <= 512
    # Larger matrices gain from rowcol's products, which need Hopper.
    if name == "eigh" or torch.cuda.get_device_capability(gpu) != (9, 0):
        return False
    if n <= 1024:
        return count >= 16 and (name != "cholesky" or (count * n * n >= 2e7 and dtype != torch.complex128))
    return n >= 4096 if name == "inv" else n >= 8192 and dtype != torch.float64


def _pays_in_own_kernels(name: str, count: int, n: int) -> bool:
    entries = count * n * n
    if name == "inv":
        return n > 16 or entries >= 2e6
    if name == "cholesky":
        return entries >= (2e6 if n <= 32 else 2e7)
    if name in ("solve", "det", "slogdet"):
        # These must return LU factors too, which takes small matrices as long as rowcol saves.
        return entries >= 1e6 if n > 32 else name == "solve" and n <= 4 and entries >= 2e6
    # These sizes have only a warp for each matrix, so a few of them leave the GPU idle.
    return not 16 < n <= 32 or count >= (1024 if name == "svd" else 256)
