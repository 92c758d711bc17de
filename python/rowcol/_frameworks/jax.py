"""JAX arrays. Only a callback learns XLA's stream, so any other call on the GPU waits for its own work."""

from __future__ import annotations

from typing import TYPE_CHECKING

import jax
import jax.dlpack
import jax.experimental

from rowcol import _core
from rowcol._frameworks.exchange import DlpackExchange, Exchange

if TYPE_CHECKING:
    from rowcol._types import Array, Description

enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64

# Which results of a call are positions in its first operand.
_POSITIONS = {
    "argmax": 0,
    "argmin": 0,
    "endmembers": 0,
    "lu": 1,
    "max_with_index": 1,
    "min_with_index": 1,
}


def narrows(name: str, result: int, operand_size: int) -> bool:
    """Whether this result is to be int32, since JAX cannot index with 64 bits without x64."""
    return _POSITIONS.get(name) == result and not jax.config.jax_enable_x64 and operand_size < 1 << 31


class JaxExchange(DlpackExchange):
    def __init__(self, name: str, lead: Array, stream: int | None) -> None:
        super().__init__(name, lead, stream)
        self.presented = 0
        if isinstance(lead, jax.core.Tracer):
            raise TypeError(
                f"{name}: this call needs the array's values, so it cannot run under jit, grad or vmap"
            )

    def present(self, result: Array) -> Array:
        is_narrow = narrows(self.name, self.presented, self.lead.size)
        self.presented += 1
        with enable_x64(True):  # JAX would cut 64-bit sums to 32 bits.
            array = jax.dlpack.from_dlpack(result)
            return array.astype("int32") if is_narrow else array


class BufferExchange(Exchange):
    """Serves a callback, whose operands and results are XLA's buffers. XLA orders and keeps them."""

    def describe(self, array: Array, *, is_out: bool) -> Description:
        described = _core.describe_capsule(array.__dlpack__())
        self.kept.append(described)
        return described
