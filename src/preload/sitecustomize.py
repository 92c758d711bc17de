"""`rowcol run` puts this on Python's path, so that a program that imports PyTorch gets `rowcol.accelerate()`.

It runs in the program's own Python, which may be an old one or may lack rowcol.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False  # Importing `typing` would slow every start of Python.
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _counter() -> Callable[[str, str, float], None]:
    import ctypes

    count = ctypes.PyDLL(None).rowcol_preload_count
    count.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_double]
    return lambda operation, outcome, flops: count(f"torch.{operation}".encode(), outcome.encode(), flops)


def _accelerate() -> None:
    try:
        from rowcol._accelerate import accelerate_program

        accelerate_program(_counter() if "ROWCOL_RUN_COUNTS" in os.environ else None)
    except Exception as error:  # The program goes on, and still has its cuBLAS calls taken.
        print(f"rowcol run: PyTorch runs without rowcol.accelerate(): {error}", file=sys.stderr)


class _TorchFinder:
    """Lets the other finders find PyTorch, and accelerates it as soon as it has loaded."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "torch":
            return None
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_accelerate(module: ModuleType) -> None:
                load(module)
                _accelerate()

            spec.loader.exec_module = load_and_accelerate  # type: ignore[method-assign]
        return spec


def _run_hidden_namesake() -> None:
    """Debian and others have a sitecustomize of their own, which this one hides."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != here])
    if spec is not None and spec.loader is not None:
        sys.modules[__name__] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, _TorchFinder())
_run_hidden_namesake()
