"""PyTorch's own products and linear algebra on rowcol. Importing this does not import PyTorch."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["Acceleration", "accelerate"]


class Acceleration:
    """What `accelerate` returns. As a context manager, it ends with its block.

    Printing it shows how many calls were taken, and why the others were declined.
    """

    def __init__(self) -> None:
        import torch

        if not (hasattr(torch.library, "get_kernel") and hasattr(torch.Tensor, "__dlpack_c_exchange_api__")):
            raise RuntimeError(f"accelerate: it needs PyTorch 2.11 or later, and this is {torch.__version__}")
        from rowcol._accelerate.overrides import OVERRIDES

        self._overrides = OVERRIDES
        self._before = OVERRIDES.outcomes()
        self._final: Counter[tuple[str, str]] | None = None
        OVERRIDES.acquire(self)

    def __enter__(self) -> Acceleration:
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    def __repr__(self) -> str:
        rows = [
            f"{name:<10} {count:>10}  {outcome}"
            for (name, outcome), count in sorted(self._outcomes().items())
        ]
        if not rows:
            return "No products or linear algebra on CUDA tensors have been seen."
        return "\n".join([f"{'Operation':<10} {'Calls':>10}  Outcome", *rows])

    @property
    def calls(self) -> dict[str, dict[str, int]]:
        """The calls of all threads so far, such as `{"mm": {"taken": 3, "declined": 1}}`."""
        calls: dict[str, dict[str, int]] = {}
        for (name, outcome), count in self._outcomes().items():
            counts = calls.setdefault(name, {"taken": 0, "declined": 0})
            counts["taken" if outcome == "taken" else "declined"] += count
        return calls

    def undo(self) -> None:
        """Give PyTorch its own kernels back, unless another acceleration is still in force.

        This function raises no errors of its own, and a second call does nothing.

        Examples:
            >>> acceleration = rowcol.accelerate()  # doctest: +SKIP
            >>> acceleration.undo()  # doctest: +SKIP
        """
        self._final = self._outcomes()
        self._overrides.release(self)

    def _outcomes(self) -> Counter[tuple[str, str]]:
        return self._overrides.outcomes() - self._before if self._final is None else self._final


def accelerate() -> Acceleration:
    """Run PyTorch's products and `torch.linalg` calls on CUDA tensors on rowcol, wherever that is faster.

    It holds for all threads, until `undo` or the end of a `with` block. Every other call goes to PyTorch's
    own kernel.

    Returns:
        An object with the counts of the calls, and `undo`.

    Raises:
        ImportError: PyTorch is not installed.
        RuntimeError: PyTorch is older than 2.11.
        ValueError: One of rowcol's environment variables is malformed.

    Examples:
        >>> with rowcol.accelerate() as acceleration:  # doctest: +SKIP
        ...     model(batch).sum().backward()
        >>> acceleration.calls  # doctest: +SKIP
        {'addmm': {'taken': 2, 'declined': 1}, 'mm': {'taken': 4, 'declined': 1}}
    """
    return Acceleration()


def accelerate_program(report: Callable[[str, str, float], None] | None) -> None:
    """For `rowcol run`. `report` gets each call's operation, outcome and floating-point operations."""
    accelerate()._overrides.report = report
