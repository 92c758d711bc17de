"""PyTorch tensors. Results come from PyTorch's own allocator."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import torch
from torch.autograd import forward_ad

from rowcol import _core
from rowcol._frameworks.exchange import Exchange
from rowcol._frameworks.keeper import keep_until

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rowcol._types import Array, Description

_TYPES = {code: getattr(torch, name) for name, code in _core.DTYPE_CODES.items() if hasattr(torch, name)}
_CODES = {dtype: code for code, dtype in _TYPES.items()}
_INPUT_CODES = {**_CODES, torch.bool: _core.BOOL_CODE}

# The private function takes a twentieth of the public one's time.
_current_handle = getattr(
    torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
)


@lru_cache(maxsize=256)
def _stream_of(gpu: int, handle: int) -> Any:
    return torch.cuda.ExternalStream(handle, gpu) if handle else torch.cuda.default_stream(gpu)


@cache
def _can_record_streams() -> bool:
    """Other allocators warn about a tensor's own stream, and fail on memory that is not theirs."""
    return bool(torch.cuda.get_allocator_backend() == "native")


def _is_recording_graph() -> bool:
    """A tracer sees the allocation of a result and not the work, so its graph would return that memory."""
    if torch.jit.is_tracing():
        return True
    if torch._C._len_torch_dispatch_stack() == 0 and not torch._C._is_torch_function_mode_enabled():
        return False
    from torch.fx.experimental.proxy_tensor import get_proxy_mode

    return get_proxy_mode() is not None


def _follow_current_stream(gpu: int, handle: int) -> None:
    current = torch.cuda.current_stream(gpu)
    with torch.cuda.stream(_stream_of(gpu, handle)):
        if not torch.cuda.is_current_stream_capturing():
            _stream_of(gpu, handle).wait_stream(current)


class TorchExchange(Exchange):
    def __init__(self, name: str, lead: Array, stream: int | None) -> None:
        super().__init__(name, lead, stream)
        if _is_recording_graph():
            raise RuntimeError(
                f"{name}: PyTorch cannot trace or export this call, or any with a stream; call it outside"
            )
        self.gpu: int = lead.get_device() if lead.is_cuda else -1
        self.tensors: list[Array] = []
        self.is_current_stream = True
        if self.gpu >= 0:
            current = _current_handle(self.gpu)
            self.stream = current if stream is None else stream
            self.is_current_stream = self.stream == current
            if not self.is_current_stream:
                _follow_current_stream(self.gpu, self.stream)

    def describe(self, array: Array, *, is_out: bool) -> Description | NDArray[Any]:
        if not isinstance(array, torch.Tensor):
            return super().describe(array, is_out=is_out)
        self._check_derivatives(array)
        if array.layout is not torch.strided or array.is_nested or not (array.is_cuda or array.is_cpu):
            raise TypeError(
                f"{self.name}: a tensor is {array.layout} on {array.device}; it must be dense, on CPU or CUDA"
            )
        dtype = array.dtype
        code = (_CODES if is_out else _INPUT_CODES).get(dtype)
        if code is None:
            raise self.unsupported(array.dtype)
        if array.is_conj() or array.is_neg():
            array = self._resolved(array, is_out=is_out)
        if is_out:
            torch.autograd.graph.increment_version(array)
        self.tensors.append(array)
        return (
            self._address(array),
            code,
            array.shape,
            array.stride(),
            dtype.itemsize,
            array.get_device(),
            None,
        )

    def _check_derivatives(self, array: Array) -> None:
        if array.requires_grad and torch.is_grad_enabled():
            raise ValueError(
                f"{self.name}: a tensor requires gradients, which rowcol cannot give for this argument, or "
                "for a call with stream= or a tensor as alpha or beta; pass tensor.detach()"
            )
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(array).tangent is not None:
            raise ValueError(
                f"{self.name}: a tensor has a tangent, which rowcol cannot carry on; pass tensor.detach()"
            )

    def _address(self, array: Array) -> int:
        is_plain = type(array).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
        if not is_plain or torch._C._functorch.is_functorch_wrapped_tensor(array):
            raise TypeError(
                f"{self.name}: this call needs the tensor's own memory, so it cannot run under torch.func or "
                "on a subclass that defines __torch_dispatch__"
            )
        address: int = array.data_ptr()
        return address

    def _resolved(self, array: Array, *, is_out: bool) -> Array:
        if is_out:
            raise ValueError(f"{self.name}: out is a lazily conjugated or negated view; pass a plain tensor")
        array = array.resolve_conj().resolve_neg()
        if not self.is_current_stream:
            _follow_current_stream(self.gpu, self.stream)
        return array

    def allocate(self, shape: tuple[int, ...], code: int) -> tuple[Array, int]:
        try:
            # PyTorch parses separate sizes faster than a tuple of them.
            result = self.lead.new_empty(*(shape or [()]), dtype=_TYPES[code])
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError(f"{self.name}: {error}") from error
        if not self.is_current_stream:
            self.tensors.append(result)
            if torch.are_deterministic_algorithms_enabled():  # PyTorch then fills it, on the current stream.
                _follow_current_stream(self.gpu, self.stream)
        return result, result.data_ptr()

    def close(self) -> None:
        if self.gpu >= 0 and _can_record_streams():
            stream = _stream_of(self.gpu, self.stream)
            for tensor in self.tensors:
                tensor.record_stream(stream)
        elif self.gpu >= 0:
            with torch.cuda.stream(_stream_of(self.gpu, self.stream)):
                if not torch.cuda.is_current_stream_capturing():
                    event = torch.cuda.Event(blocking=True)
                    event.record()
                    keep_until(event, self.tensors)
        super().close()

    def present(self, result: Array) -> Array:
        return result


class _Glue:
    """What the extension needs in order to serve plain tensors without an exchange."""

    tensor = torch.Tensor
    parameter = torch.nn.Parameter
    out_of_memory = torch.cuda.OutOfMemoryError
    forward_ad = forward_ad
    # While any of these holds, a call needs more than its tensors' memory.
    modes = (
        torch._C._is_tracing,
        torch._C._len_torch_dispatch_stack,
        torch._C._is_torch_function_mode_enabled,
        torch._C._are_functorch_transforms_active,
    )
    increment_version = torch.autograd.graph.increment_version

    @staticmethod
    @lru_cache(maxsize=256)
    def stream_to_record(gpu: int, handle: int) -> Any:
        return _stream_of(gpu, handle) if _can_record_streams() else None

    @staticmethod
    def new_tensor(lead: Array, shape: tuple[int, ...], code: int) -> Array:
        return lead.new_empty(shape, dtype=_TYPES[code])

    @staticmethod
    def new_scratch(gpu: int, size: int) -> tuple[Any, int]:
        """Unlike a tensor, a storage is not filled in deterministic mode."""
        storage = torch.UntypedStorage(size, device=torch.device("cuda", gpu))
        return storage, storage.data_ptr()


_core.know_torch(_Glue)
