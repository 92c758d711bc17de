"""Devices, GPU memory and profiling."""

from __future__ import annotations

from dataclasses import dataclass

from rowcol import _core


@dataclass(frozen=True, kw_only=True)
class DeviceInfo:
    """A device. `id` is what `device=` takes; `problem` is empty if the device is usable."""

    id: str
    description: str
    problem: str
    blas: str


def devices() -> list[DeviceInfo]:
    """List the CPU, then each GPU or the reason why there is none.

    >>> rowcol.devices()[0].id
    'cpu'
    """
    return [
        DeviceInfo(id=name, description=description, problem=problem, blas=blas)
        for name, description, problem, blas in _core.devices()
    ]


def gpu_available() -> bool:
    """Tell whether `device="gpu"` would work."""
    return _core.gpu_available()


def thread_count() -> int:
    """Return the threads that work on the CPU may use: the process's cores, capped by ROWCOL_THREADS.

    >>> rowcol.thread_count() > 0
    True
    """
    return _core.thread_count()


def count_gpu_startup(enabled: bool) -> None:
    """Make "auto" charge each call with the GPU's start-up, as suits a script that makes one call."""
    _core.count_gpu_startup(bool(enabled))


def set_gpu_memory_limit(size: int | None) -> None:
    """Cap the bytes that rowcol holds on each GPU, in place of ROWCOL_GPU_MEMORY. None lifts the cap."""
    _core.set_gpu_memory_limit(-1 if size is None else size)


def release_gpu_memory() -> None:
    """Hand the GPU memory that rowcol keeps for later calls back to the driver."""
    _core.release_gpu_memory()


class Profile:
    """The calls that this thread made within a `with` block."""

    def __init__(self) -> None:
        self._recording: _core.Profile | None = None

    def __enter__(self) -> Profile:
        self._recording = _core.Profile()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._recording is not None:
            self._recording.stop()

    @property
    def calls(self) -> list[_core.CallReport]:
        """Each call's operation, device, algorithm, times and GPU memory."""
        return [] if self._recording is None else self._recording.calls


def profile() -> Profile:
    """Record calls. A recorded GPU call waits for its kernels.

    >>> with rowcol.profile() as p:
    ...     _ = rowcol.sum([1, 2], device="cpu")
    >>> p.calls[0].operation, p.calls[0].device
    ('sum', 'cpu')
    """
    return Profile()
