"""The operators behind torch.linalg's calls. Their matrices are column-major, as LAPACK leaves them.

A matrix that fails raises `LinAlgError` here, and the call then goes to PyTorch. So `info` is always zero,
and errors and partial results are PyTorch's own.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import torch

from rowcol import _core
from rowcol._accelerate.products import CODES, has_names
from rowcol._accelerate.thresholds import pays

if TYPE_CHECKING:
    from rowcol._accelerate.overrides import Attempt
    from rowcol._types import Array

_UNUSUAL = "unusual arguments"
_WAITING = ("inv", "solve", "cholesky", "svd", "eigh")


def _run(name: str, *arguments: Any, out: Any = None) -> Any:
    device = "gpu" if arguments[0].is_cuda else "cpu"
    return _core.run_as_kernel(getattr(_core, name), *arguments, out, device, None)


def _column_major(like: Array, *shape: int) -> Array:
    return like.new_empty(*shape[:-2], shape[-1], shape[-2]).mT


def _no_failures(a: Array) -> Array:
    return a.new_zeros(a.shape[:-2], dtype=torch.int32)


def _lapack_factors(packed: Array, pivots: Array) -> tuple[Array, Array]:
    from_one = torch.add(pivots, 1, out=torch.empty_like(pivots, dtype=torch.int32))
    return _run("transpose", packed, False).mT, from_one


def _factors_transposes(operator: Any, operands: int) -> bool:
    """Whether it returns the LU factors of a row-major real matrix's transpose.

    That varies with the version, and the backward pass reads those factors.
    """
    a = torch.tensor([[4.0, 1.0], [2.0, 3.0]], dtype=torch.float32, device="cpu")
    packed = next(result for result in reversed(operator(*[a] * operands)) if result.ndim == 2)
    return bool(packed[0, 1] == 2)


def _lu(a: Array, may_transpose: bool) -> tuple[Array, Array, bool]:
    transposes = may_transpose and a.is_contiguous() and not a.is_complex()
    packed, pivots = _run("lu", a.mT if transposes else a)
    return packed, pivots, transposes


def _inv(a: Array, check_errors: bool = False) -> Any:
    return _run("inv", a, True, "none", out=_column_major(a, *a.shape)), _no_failures(a)


def _solve(may_transpose: bool, a: Array, b: Array, left: bool = True, check_errors: bool = False) -> Any:
    is_vector = b.ndim == 1 or b.shape == a.shape[:-1]
    if (
        b.dtype != a.dtype
        or b.device != a.device
        or b.ndim == 0
        or b.numel() == 0
        or (is_vector and not left)
    ):
        return _UNUSUAL
    b = b.resolve_conj().resolve_neg()
    columns = b.unsqueeze(-1) if is_vector else b if left else b.mT
    packed, pivots, is_transposed = _lu(a, may_transpose)
    x = _run("lu_solve", packed, pivots, columns, True, "transpose" if is_transposed == left else "none")
    x = x.squeeze(-1) if is_vector else x
    x = x if x.ndim < 2 else _run("transpose", x, False)
    return x.mT if left and x.ndim > 1 else x, *_lapack_factors(packed, pivots), _no_failures(a)


def _determinant_parts(a: Array, may_transpose: bool) -> tuple[Array, Array, tuple[Array, Array]]:
    """Return the permutation's sign, U's diagonal and the factors, from which PyTorch too gets its result."""
    packed, pivots, _ = _lu(a, may_transpose)
    swaps = (pivots != torch.arange(a.shape[-1], device=a.device)).sum(-1)
    return 1 - 2 * (swaps & 1), packed.diagonal(0, -2, -1), _lapack_factors(packed, pivots)


def _det(may_transpose: bool, a: Array) -> Any:
    sign, diagonal, factors = _determinant_parts(a, may_transpose)
    return sign * diagonal.prod(-1), *factors


def _slogdet(may_transpose: bool, a: Array) -> Any:
    sign, diagonal, factors = _determinant_parts(a, may_transpose)
    return sign * diagonal.sgn().prod(-1), diagonal.abs().log_().sum(-1), *factors


def _cholesky(a: Array, upper: bool = False, check_errors: bool = False) -> Any:
    return _run("cholesky", a, upper, True, out=_column_major(a, *a.shape)), _no_failures(a)


def _qr(a: Array, mode: str = "reduced") -> Any:
    *batch, m, n = a.shape
    inner = m if mode == "complete" else min(m, n)
    q = None if mode == "r" else _column_major(a, *batch, m, inner)
    _, r = _run("qr", a, mode, out=(q, _column_major(a, *batch, inner, n)))
    return a.new_empty(0) if q is None else q, r


def _svd(a: Array, full_matrices: bool = False, compute_uv: bool = True, driver: str | None = None) -> Any:
    if driver is not None:
        return "a driver is named"
    if not compute_uv:
        return a.new_empty(0), _run("svdvals", a, True), a.new_empty(0)
    *batch, m, n = a.shape
    u = _column_major(a, *batch, m, m if full_matrices else min(m, n))
    # cuSOLVER gives V, whose transpose is row-major.
    vh = None if a.is_cuda else _column_major(a, *batch, n if full_matrices else min(m, n), n)
    return _run("svd", a, full_matrices, True, out=(u, None, vh))


def _eigh(a: Array, triangle: str = "L", compute_v: bool = True) -> Any:
    if triangle.upper() not in ("L", "U"):
        return _UNUSUAL
    upper = triangle.upper() == "U"
    if not compute_v:
        return _run("eigvalsh", a, upper, True), a.new_empty(0)
    return _run("eigh", a, upper, True, out=(None, _column_major(a, *a.shape)))


def _guarded(name: str, compute: Attempt, is_forced: bool) -> tuple[str, Attempt]:
    def attempt(a: Array, *arguments: Any, **keywords: Any) -> Any:
        if a.dtype not in CODES:
            return "another type"
        if not (is_forced or pays(name, a.dtype, a.shape, a.get_device())):
            return "not faster for this shape on this GPU"
        if a.ndim < 2 or a.numel() == 0 or has_names(a):
            return _UNUSUAL
        if name not in ("qr", "svd") and a.shape[-1] != a.shape[-2]:
            return _UNUSUAL
        if name in _WAITING and a.is_cuda and torch.cuda.is_current_stream_capturing():
            return "in a CUDA graph"
        return compute(a.resolve_conj().resolve_neg(), *arguments, **keywords)

    return name, attempt


def attempts(is_forced: bool) -> dict[str, tuple[str, Attempt]]:
    """By operator, the name under which its calls are counted, and rowcol's attempt at it."""
    aten = torch.ops.aten
    computations: dict[str, tuple[str, Attempt]] = {
        "linalg_inv_ex": ("inv", _inv),
        "_linalg_solve_ex": ("solve", partial(_solve, _factors_transposes(aten._linalg_solve_ex, 2))),
        "_linalg_det": ("det", partial(_det, _factors_transposes(aten._linalg_det, 1))),
        "_linalg_slogdet": ("slogdet", partial(_slogdet, _factors_transposes(aten._linalg_slogdet, 1))),
        "linalg_cholesky_ex": ("cholesky", _cholesky),
        "linalg_qr": ("qr", _qr),
        "_linalg_svd": ("svd", _svd),
        "_linalg_eigh": ("eigh", _eigh),
    }
    return {operator: _guarded(*named, is_forced) for operator, named in computations.items()}
