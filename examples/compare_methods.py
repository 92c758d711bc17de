"""compare_methods.py SCENE.mat...: each method's mean angle to the scenes' reference spectra.

A file holds `Y`, bands x pixels of a square image in column order, and the reference `GT`, one a row.
"""

import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
import rowcol
from scipy.optimize import linear_sum_assignment

SEEDS = 20


def mean_angle(cube: Any, reference: Any, method: Any, seed: int) -> float:
    """Pair the endmembers one to one with the reference, so that the mean is least."""
    found = rowcol.endmembers(cube, len(reference), method=method, seed=seed)
    angles = rowcol.spectral_angle(found.spectra, reference)
    return float(angles[linear_sum_assignment(angles)].mean())


def main() -> None:
    columns = {}
    for path in sys.argv[1:]:
        pixels, reference = (rowcol.load(path, variable=name) for name in ("Y", "GT"))
        side = math.isqrt(pixels.shape[1])
        cube = pixels.T.reshape(side, side, -1, order="F")
        columns[Path(path).stem] = cube, reference
        columns[f"{Path(path).stem}, smoothed"] = rowcol.box_filter(cube, 1, dtype="float64"), reference
    print("| Method |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for method in ("purified", "sga", "nfindr", "atgp", "vca"):
        seeds = range(SEEDS if method == "vca" else 1)
        medians = [
            np.median([mean_angle(*scene, method, seed) for seed in seeds]) for scene in columns.values()
        ]
        print(f"| {method} |", " | ".join(f"{angle:.4f}" for angle in medians), "|")


if __name__ == "__main__":
    main()
