"""Names for the annotations."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

# The frameworks share no base class, and a result's kind follows the input's.
Array: TypeAlias = Any
Stream: TypeAlias = Any
Accuracy: TypeAlias = Literal["standard", "high"]
Algorithm: TypeAlias = Literal["auto", "vendor"]
Pixels: TypeAlias = Literal["displayed", "stored", "mask"]
Op: TypeAlias = Literal["none", "transpose", "adjoint"]
Detector: TypeAlias = Literal["rx", "ace", "matched"]
QrMode: TypeAlias = Literal["reduced", "complete", "r"]
EndmemberMethod: TypeAlias = Literal["sga", "nfindr", "atgp", "vca", "purified"]
CountMethod: TypeAlias = Literal["hysime", "misfit"]
Constraint: TypeAlias = Literal["full", "nonnegative", "none", "scaled", "sum"]
Bands: TypeAlias = Sequence[int] | slice | Array

# Address, type code, shape, strides, bytes in a unit of stride, GPU index or -1, and the memory's keeper.
Description: TypeAlias = tuple[int, int, tuple[int, ...], tuple[int, ...], int, int, object]
