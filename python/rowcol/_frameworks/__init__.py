"""How each array library's arrays and streams reach rowcol, and how results go back."""

import sys


def is_imported(module: str) -> bool:
    return module in sys.modules


# As by torch.compiler.assume_constant_result. Tracing sys.modules fails when it changes meanwhile.
is_imported._dynamo_marked_constant = True  # type: ignore[attr-defined]
