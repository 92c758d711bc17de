"""Matrix operations at full speed on GPU and CPU.

NumPy, PyTorch, CuPy and JAX arrays go in and come out as their own kind, without a copy. Reductions,
`transpose`, `matmul` and the calls on images and cubes also take Dask arrays.

>>> import rowcol
>>> rowcol.sum([[1, 2], [3, 4]], axis=0)
array([4, 6])

Every operation also takes these keywords:

out
    A writable array of exactly the result's shape and type; a tuple for several. It may overlap an input.
device
    "auto", "cpu", "gpu" or "gpu:N". The default is ROWCOL_DEVICE, else "auto": GPU data stays on its GPU, and
    host data goes wherever it finishes first.
stream
    The CUDA stream for the work, as a PyTorch or CuPy stream or a handle. The default is the input
    framework's current stream.
"""

from rowcol import _core
from rowcol._core import CallReport
from rowcol._file_info import FileInfo, Metadata, Variable
from rowcol._files import FileWarning, create, file_info, load, save
from rowcol._linalg import LinAlgError, det, eigh, eigvals, inv, lu, lu_solve, slogdet, solve
from rowcol._matrix import matmul, transpose
from rowcol._reduce import argmax, argmin, max, max_with_index, mean, min, min_with_index, sum
from rowcol._runtime import (
    DeviceInfo,
    Profile,
    count_gpu_startup,
    devices,
    gpu_available,
    profile,
    release_gpu_memory,
    set_gpu_memory_limit,
    thread_count,
)
from rowcol._sparse import SparseMatrix, spmv
from rowcol._spectral import Endmembers, count_endmembers, endmembers, spectral_angle, unmix
from rowcol._window import box_filter, pool, rectangle_sums, summed_area

__version__: str = _core.VERSION

__all__ = [
    "CallReport",
    "DeviceInfo",
    "Endmembers",
    "FileInfo",
    "FileWarning",
    "LinAlgError",
    "Metadata",
    "Profile",
    "SparseMatrix",
    "Variable",
    "argmax",
    "argmin",
    "box_filter",
    "count_endmembers",
    "count_gpu_startup",
    "create",
    "det",
    "devices",
    "eigh",
    "eigvals",
    "endmembers",
    "file_info",
    "gpu_available",
    "inv",
    "load",
    "lu",
    "lu_solve",
    "matmul",
    "max",
    "max_with_index",
    "mean",
    "min",
    "min_with_index",
    "pool",
    "profile",
    "rectangle_sums",
    "release_gpu_memory",
    "save",
    "set_gpu_memory_limit",
    "slogdet",
    "solve",
    "spectral_angle",
    "spmv",
    "sum",
    "summed_area",
    "thread_count",
    "transpose",
    "unmix",
]
