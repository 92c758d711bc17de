"""Picks the exchange for a call that is not on plain NumPy arrays alone. The extension calls this."""

from __future__ import annotations

import importlib
from functools import cache
from typing import TYPE_CHECKING

from rowcol._frameworks.exchange import DlpackExchange, Exchange
from rowcol._outline import Outline, OutlineExchange

if TYPE_CHECKING:
    from rowcol._types import Array, Stream

# By the package that defines the array's class or a base of it, so that no framework is imported unasked.
_FRAMEWORKS = {
    "numpy": ("rowcol._frameworks.exchange", "Exchange"),
    "torch": ("rowcol._frameworks.torch", "TorchExchange"),
    "cupy": ("rowcol._frameworks.cupy", "CupyExchange"),
    "jax": ("rowcol._frameworks.jax", "JaxExchange"),
    "jaxlib": ("rowcol._frameworks.jax", "JaxExchange"),
}


@cache
def _exchange_for(kind: type) -> type[Exchange]:
    if kind is Outline:
        return OutlineExchange
    if kind.__module__.startswith("jax") and kind.__name__ == "Buffer":
        from rowcol._frameworks.jax import BufferExchange

        return BufferExchange
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0]
        if package in _FRAMEWORKS and hasattr(kind, "__dlpack__"):
            module, name = _FRAMEWORKS[package]
            found: type[Exchange] = getattr(importlib.import_module(module), name)
            return found
    return DlpackExchange if hasattr(kind, "__dlpack_device__") else Exchange


def _handle_of(name: str, stream: Stream) -> int:
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if type(handle) is not int or not 0 <= handle < 1 << 64:
        raise TypeError(f"{name}: stream must be a CUDA stream or its handle, not {stream!r}")
    return handle


def open_exchange(
    name: str, inputs: list[Array], outs: list[Array], stream: Stream
) -> tuple[Exchange, int, bool, bool, list[object]]:
    """Return the exchange, its stream, its two flags, and the inputs and outs as described."""
    for lead in inputs:
        kind: type = type(lead)
        exchange_type = _exchange_for(kind)
        if exchange_type is not Exchange:
            break
    exchange = exchange_type(name, lead, None if stream is None else _handle_of(name, stream))
    described: list[object] = []
    for array in inputs:
        described.append(exchange.describe(array, is_out=False))
    for array in outs:
        described.append(exchange.describe(array, is_out=True))
    return exchange, exchange.stream, exchange.exports_results, exchange.is_dry_run, described
