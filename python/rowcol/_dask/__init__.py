"""Takes over a call that has a Dask array among its operands."""

import copy
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from rowcol import _core
from rowcol._dask import endmembers, matrix, reduce, spectral, window
from rowcol._dask.blocks import as_blocks, library_of, meta_of
from rowcol._dask.call import PartialCall
from rowcol._frameworks.exchange import Exchange
from rowcol._outline import Outline
from rowcol._types import Array

_OPERANDS = ("a", "b", "cube", "spectra", "abundances", "mask")
_LAZY = {
    **matrix.OPERATIONS,
    **reduce.OPERATIONS,
    **spectral.OPERATIONS,
    **window.OPERATIONS,
}


def route(native: Callable[..., Any], *_operands: object) -> Callable[..., Any]:
    """The extension itself refuses a Dask array in the other calls."""
    name = native.__name__
    return partial(hand_over, name) if name in _LAZY or name in endmembers.OPERATIONS else native


def hand_over(name: str, *values: Any) -> Any:
    """Serve the arguments of the extension's function of this name."""
    call, operands = _take_apart(name, values)
    if name in endmembers.OPERATIONS:  # These compute at once.
        return endmembers.OPERATIONS[name](call, *operands)
    result = call.check(*operands)
    if any(operand.size == 0 for operand in operands):
        return _without_terms(call, operands[0], result)
    return _LAZY[name](call, result, *map(as_blocks, operands))


def _take_apart(name: str, values: tuple[Any, ...]) -> tuple[PartialCall, list[Array]]:
    arguments = dict(zip(_core.PARAMETERS[name], values, strict=True))
    if arguments.get("out") is not None:
        raise TypeError(f"{name}: out cannot be used with a Dask array; use the result, or dask.array.store")
    if arguments["stream"] is not None:
        raise TypeError(f"{name}: stream cannot be used with a Dask array; each worker uses its current one")
    operands = {
        role: _checked_operand(name, role, value)
        for role, value in arguments.items()
        if role in _OPERANDS and not (role == "mask" and value is None)
    }
    if len({library_of(operand) for operand in operands.values()}) > 1:
        places = ", ".join(f"{role} is {library_of(value).__name__}" for role, value in operands.items())
        raise ValueError(f"{name}: the inputs are in different places: {places}")
    # The caller may change a list of options before the graph runs.
    options = {role: None if role in operands else copy.copy(value) for role, value in arguments.items()}
    return PartialCall(name, options, tuple(operands)), list(operands.values())


def _checked_operand(name: str, role: str, operand: Array) -> Array:
    is_lazy = isinstance(operand, da.Array)
    if is_lazy and any(map(math.isnan, operand.shape)):
        raise ValueError(f"{name}: the chunk sizes of {role} are unknown; call .compute_chunk_sizes() first")
    sample = operand._meta if is_lazy else operand
    if type(sample).__module__.partition(".")[0] == "cupy":
        return operand
    if not isinstance(sample, np.ndarray | np.generic) and (is_lazy or hasattr(sample, "__dlpack_device__")):
        raise TypeError(f"{name}: with Dask, {role} must be of NumPy or CuPy, not {type(sample).__name__}")
    described = Exchange(name, sample, None).describe(sample, is_out=False)
    return operand if is_lazy else described


def _without_terms(call: PartialCall, lead: Array, result: Outline) -> Any:
    """Return the result for an empty operand, on which no block has any bearing."""
    nan = complex(math.nan, math.nan) if result.dtype.kind == "c" else math.nan
    is_nan = call.name == "mean" or (call.name in ("var", "std") and call["ddof"] >= 0)
    chunks = "auto" if math.prod(result.shape) else -1

    def filled(dtype: np.dtype[Any]) -> Array:
        meta = meta_of(lead, Outline(result.shape, dtype))
        host = da.full(result.shape, nan if is_nan else 0, dtype=dtype, chunks=chunks)
        return host.map_blocks(library_of(lead).array, meta=meta)

    values = filled(result.dtype)
    return (values, filled(np.dtype(np.int64))) if call.name.endswith("_with_index") else values
