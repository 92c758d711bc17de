"""Endmembers and abundances on the CPU beside NumPy and SciPy, whose results check rowcol's."""

import time
from functools import partial
from typing import Any

import numpy as np
import rowcol
from host import MACHINE, rested_seconds
from purifying import purified_spectra
from results import Result
from scenes import INTERLEAVES, SOURCES, grow_simplex, mix, mix_similar
from scipy.optimize import nnls

RANDOM = np.random.default_rng(1)
SIDE, BANDS = 512, 224
SAMPLE = 4096


def record(name: str, ours: Any, peers: dict[str, float]) -> None:
    Result("cpu", MACHINE, "spectral", name, rested_seconds(ours, 5), 0, peers).record()


def compare_endmembers(cube: Any) -> None:
    # NumPy's conversion to float64 is not timed.
    theirs = partial(grow_simplex, np, cube.reshape(-1, BANDS).astype(np.float64), SOURCES)
    peers, expected = {"NumPy": rested_seconds(theirs, 3)}, theirs()
    for name, axes in INTERLEAVES.items():
        stored = np.ascontiguousarray(cube.transpose(axes)).transpose(np.argsort(axes))
        ours = partial(rowcol.endmembers, stored, SOURCES, device="cpu")
        if not np.array_equal(ours().indices, expected):
            raise RuntimeError(f"wrong result: endmembers of {name}")
        record(f"{SOURCES} endmembers, {name}", ours, peers)


def compare_purified(cube: Any, count: int) -> None:
    """NumPy and SciPy take most of a minute, and so are timed once."""
    start = time.perf_counter()
    expected = purified_spectra(cube.reshape(-1, BANDS), count)
    peers = {"SciPy": time.perf_counter() - start}
    ours = partial(rowcol.endmembers, cube, count, method="purified", device="cpu")
    if not np.allclose(ours().spectra, expected, atol=1e-6):
        raise RuntimeError("wrong result: purified endmembers")
    record(f"{count} purified endmembers", ours, peers)


def compare_abundances(cube: Any, spectra: Any, constraint: Any, name: str) -> None:
    """SciPy's loop is timed on a sample. A heavy extra band makes its abundances sum to one."""
    weight = 1e4 * (constraint == "full")
    matrix, sample = (
        np.pad(rows.astype(np.float64), ((0, 0), (0, 1)), constant_values=weight)
        for rows in (spectra, cube.reshape(-1, BANDS)[:SAMPLE])
    )
    columns = np.ascontiguousarray(matrix.T)

    def theirs() -> list[Any]:
        return [nnls(columns, pixel)[0] for pixel in sample]

    ours = partial(rowcol.unmix, cube, spectra, constraint=constraint, device="cpu")
    if not np.allclose(ours().reshape(SIDE * SIDE, -1)[:SAMPLE], theirs(), atol=1e-5):
        raise RuntimeError(f"wrong result: {constraint} abundances")
    peers = {"SciPy": rested_seconds(theirs, 3) * SIDE * SIDE / SAMPLE}
    record(f"{constraint} abundances of {name}", ours, peers)


def main() -> None:
    uniform, normal = (partial(draw, dtype=np.float32) for draw in (RANDOM.random, RANDOM.standard_normal))
    scene = partial(mix, uniform, normal, SIDE, BANDS)
    cube, spectra = scene()
    compare_endmembers(cube)
    compare_abundances(cube, spectra[:10], "full", f"10 of {SOURCES} spectra")
    compare_abundances(cube, spectra, "full", f"all {SOURCES} spectra")
    compare_abundances(*mix_similar(uniform, normal, SIDE, BANDS, 75), "full", "75 similar spectra")
    cube, spectra = scene(10)
    compare_purified(cube, 10)
    for constraint in ("full", "nonnegative"):
        compare_abundances(cube, spectra, constraint, "all 10 spectra")


if __name__ == "__main__":
    main()
