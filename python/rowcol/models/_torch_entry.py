"""Turns a call of the extension into one of a PyTorch operator. torch.compile traces this code."""

from typing import Any

import numpy as np
import torch

from rowcol import _core
from rowcol._types import Array
from rowcol.models._parameters import NATIVE_PARAMETERS, OPERANDS, PARAMETERS, plain
from rowcol.models._sparse_handle import SparseHandle
from rowcol.models.torch import OVERLOADS, apply, untraced


@untraced  # type: ignore[untyped-decorator]
def _outside_graph(name: str, *values: Any) -> Any:
    """The extension refuses whatever PyTorch would lose track of."""
    return getattr(_core, name)(*[x.matrix() if isinstance(x, SparseHandle) else x for x in values])


def _tensor(operand: Array) -> Array:
    if operand is None or isinstance(operand, torch.Tensor):
        return operand
    if not isinstance(operand, np.ndarray) and hasattr(operand, "__dlpack__"):
        return torch.from_dlpack(operand)
    return torch.from_numpy(np.array(operand))


def _with_tensor_key(s: SparseHandle) -> SparseHandle:
    if torch.compiler.is_compiling():  # A NumPy array fails in inference mode, and in a strict export.
        return SparseHandle(torch.full((1,), s.number, dtype=torch.int64, device="cpu"), s.shape, s.dtype)
    return SparseHandle(torch.from_numpy(s.key), s.shape, s.dtype)


def _is_operator_call(name: str, given: dict[str, Any]) -> bool:
    if name not in OVERLOADS or given["stream"] is not None or isinstance(given.get("beta"), torch.Tensor):
        return False
    if isinstance(given.get("alpha"), torch.Tensor) and given["alpha"].requires_grad:
        return False
    operands = [given[key] for key in PARAMETERS[name] if key in OPERANDS]
    return any(isinstance(x, torch.Tensor) for x in operands) and not any(
        isinstance(x, np.ma.MaskedArray) for x in operands
    )


def _delivered(name: str, result: Array, out: Array, beta: complex) -> Array:
    if out is None:
        if beta != 0:
            raise ValueError(f"{name}: beta is not 0, so out is needed")
        return result
    if not isinstance(out, torch.Tensor) or out.dtype != result.dtype:
        raise TypeError(f"{name}: out must be a tensor of {result.dtype}")
    if out.shape != result.shape or out.device != result.device:
        raise ValueError(f"{name}: out must have the shape {tuple(result.shape)} and be on {result.device}")
    return out.copy_(result if beta == 0 else result + beta * out)


def serve(name: str, *values: Any) -> Any:
    """Serve the arguments of the extension's function of this name."""
    given = dict(zip(NATIVE_PARAMETERS[name], values, strict=True))
    if not _is_operator_call(name, given):
        return _outside_graph(name, *values)
    arguments: dict[str, Any] = {}
    for key in PARAMETERS[name]:
        value = given[key]
        if key == "s":
            arguments[key] = _with_tensor_key(value)
        else:
            arguments[key] = _tensor(value) if key in OPERANDS else plain(name, key, value)
    results, out = apply(name, arguments), given["out"]
    if len(results) == 1 and not isinstance(out, tuple):
        return _delivered(name, results[0], out, given.get("beta", 0))
    if out is not None and not (isinstance(out, tuple) and len(out) == len(results) > 1):
        raise TypeError(f"{name}: out must have one array for each result")
    return results if out is None else tuple([_delivered(name, x, out[i], 0) for i, x in enumerate(results)])
