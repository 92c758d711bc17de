"""Where rowcol's linear algebra beats PyTorch's."""

from functools import lru_cache
from typing import Any


@lru_cache(maxsize=4096)
def pays(name: str, dtype: Any, shape: tuple[int, ...], gpu: int) -> bool:
    return False
