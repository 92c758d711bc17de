"""Tells a call that PyTorch has to follow from one that can go straight to the extension."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import Tensor, is_grad_enabled
from torch._C import (
    _are_functorch_transforms_active,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad

from rowcol._frameworks.torch import _is_recording_graph


def _is_followed(operand: Any) -> bool:
    return isinstance(operand, Tensor) and (
        (operand.requires_grad and is_grad_enabled())
        or type(operand).__torch_dispatch__ is not Tensor.__torch_dispatch__
    )


def route(native: Callable[..., Any], a: Any, b: Any, c: Any) -> Callable[..., Any]:
    # Every call on plain tensors makes these tests, so the usual operands are told without a further call.
    if not (
        ((type(a) is not Tensor or a.requires_grad) and _is_followed(a))
        or (b is not None and (type(b) is not Tensor or b.requires_grad) and _is_followed(b))
        or (c is not None and _is_followed(c))
        or _are_functorch_transforms_active()
        or _len_torch_dispatch_stack()
        or _is_tracing()
        or forward_ad._current_level >= 0
        or (_is_torch_function_mode_enabled() and _is_recording_graph())
    ):
        return native
    from rowcol.models._torch_entry import serve

    return partial(serve, native.__name__)
