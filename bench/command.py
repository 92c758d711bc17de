"""A product of two files as a whole process, start-up included."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import rowcol
from results import Result
from timing import in_turns, median_seconds

SIDE = 4096
FILES = ["matrix_A.bin", "matrix_B.bin", "matrix_C.bin"]
NUMPY_SCRIPT = f"""import sys, numpy
a, b = (numpy.fromfile(path).reshape({SIDE}, {SIDE}) for path in sys.argv[1:3])
(a @ b).tofile(sys.argv[3])"""


def main() -> None:
    commands = {
        "rowcol": ["rowcol", "matmul", *FILES[:2], "-o", FILES[2]],
        "NumPy": [sys.executable, "-c", NUMPY_SCRIPT, *FILES],
    }
    if shutil.which("plain_cublas") and rowcol.gpu_available():
        commands["cudaMemcpy and cuBLAS"] = ["plain_cublas", *FILES, str(SIDE)]
    a, b = np.random.default_rng(0).random((2, SIDE, SIDE))
    with tempfile.TemporaryDirectory(dir=".") as folder:
        a.tofile(Path(folder, FILES[0]))
        b.tofile(Path(folder, FILES[1]))
        runs = {
            name: partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
            for name, words in commands.items()
        }
        for name, run in runs.items():
            run()
            if not np.allclose(np.fromfile(Path(folder, FILES[2]), count=SIDE), a[0] @ b):
                raise RuntimeError(f"wrong result: {name}")
        seconds = in_turns(runs, partial(median_seconds, repeats=3))
    machine = " with ".join(
        device.description.split(",")[0] for device in rowcol.devices() if not device.problem
    )
    Result(
        "command", machine, "command", f"matmul float64 {SIDE}³", seconds.pop("rowcol"), 0, seconds
    ).record()


if __name__ == "__main__":
    main()
