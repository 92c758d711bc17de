"""Puts rowcol's attempts in front of PyTorch's kernels, and counts what becomes of each call."""

from __future__ import annotations

import os
import threading
import warnings
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

import rowcol._frameworks.torch  # It introduces PyTorch to the extension.
from rowcol._accelerate import linalg, products

if TYPE_CHECKING:
    from collections.abc import Callable

    # It takes the operator's arguments, and returns its result or the reason for declining.
    Attempt = Callable[..., Any]


def _is_forced() -> bool:
    setting = os.environ.get("ROWCOL_ACCELERATE") or "auto"
    if setting not in ("auto", "always"):
        raise ValueError(f'accelerate: ROWCOL_ACCELERATE must be "auto" or "always", not "{setting}"')
    return setting == "always"


class Overrides:
    """They stay registered for as long as they have a user."""

    def __init__(self) -> None:
        self.report: Callable[[str, str, float], None] | None = None
        self._counts: defaultdict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._users: set[object] = set()
        self._library: Any = None
        self._lock = threading.Lock()

    def outcomes(self) -> Counter[tuple[str, str]]:
        """The calls so far, by operation and outcome."""
        by_name = self._counts.copy().items()
        return Counter(
            {(name, outcome): n for name, counts in by_name for outcome, n in counts.copy().items()}
        )

    def acquire(self, user: object) -> None:
        with self._lock:
            if not self._users:
                self._register(_is_forced())
            self._users.add(user)

    def release(self, user: object) -> None:
        with self._lock:
            if self._users == {user}:
                self._library._destroy()
            self._users.discard(user)

    def _register(self, is_forced: bool) -> None:
        rowcol.thread_count()  # It names a malformed setting, which would otherwise only decline each call.
        attempts = products.attempts(is_forced) | linalg.attempts(is_forced)
        # All are found before any is replaced, so that a failure changes nothing.
        kernels = {
            (operator, key): self._kernel(
                name, attempt, torch.library.get_kernel(f"aten::{operator}", key), is_forced
            )
            for operator, (name, attempt) in attempts.items()
            for key in (("CUDA", "CPU") if is_forced else ("CUDA",))
        }
        self._library = torch.library.Library("aten", "IMPL")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            for (operator, key), kernel in kernels.items():
                self._library.impl(operator, kernel, key, with_keyset=True, allow_override=True)

    def _kernel(self, name: str, attempt: Attempt, original: Any, is_forced: bool) -> Callable[..., Any]:
        counts, call_original = self._counts[name], original.call_boxed
        least = 0 if is_forced or name not in products.NAMES else products.LEAST_ELEMENTS

        def kernel(keyset: object, *arguments: Any, **keywords: Any) -> Any:
            # The host's time matters most in the smallest products, so they are told first.
            if least and arguments[-1].numel() < least and arguments[-2].numel() < least:
                result = "too small"
            else:
                try:
                    result = attempt(*arguments, **keywords)
                except (MemoryError, torch.cuda.OutOfMemoryError):
                    result = "out of memory"
                except np.linalg.LinAlgError:
                    result = "a matrix failed, which PyTorch reports"
                except (TypeError, ValueError):
                    result = "unusual arguments"
            outcome = result if type(result) is str else "taken"
            counts[outcome] += 1
            if self.report is not None:
                self.report(name, outcome, products.flops_of(name, arguments))
            return call_original(keyset, *arguments, **keywords) if outcome is result else result

        return kernel


OVERRIDES = Overrides()
