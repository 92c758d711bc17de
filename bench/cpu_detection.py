"""Components, detectors and classes on the CPU beside Spectral Python, whose results check rowcol's."""

import importlib.util
import os
import sys
import time
import timeit
from functools import partial
from typing import Any

os.environ.update(OPENBLAS_NUM_THREADS="1", ROWCOL_THREADS="1")
import numpy as np
import rowcol
from cpu_spectral import BANDS, RANDOM, SIDE
from host import MACHINE
from results import Result
from scenes import mix

COUNT = 10


def processor_seconds(work: Any, cube: Any) -> float:
    """Return the least of three times. Other programs disturb it less than the clock's."""
    return min(timeit.repeat(partial(work, cube), timer=time.process_time, number=1, repeat=3))


def cases(spectra: Any) -> dict[str, tuple[Any, Any]]:
    """Return rowcol's call and Spectral Python's for each name."""
    spy: Any = importlib.import_module("spectral")
    target = spectra[0]
    detect = partial(rowcol.detect, device="cpu")
    return {
        f"PCA, {COUNT} components": (
            lambda cube: rowcol.pca(cube, COUNT, device="cpu").scores,
            lambda cube: spy.principal_components(cube).reduce(num=COUNT).transform(cube),
        ),
        f"MNF, {COUNT} components": (
            lambda cube: rowcol.mnf(cube, COUNT, device="cpu").scores,
            lambda cube: spy.mnf(spy.calc_stats(cube), spy.noise_from_diffs(cube)).reduce(cube, num=COUNT),
        ),
        "RX": (detect, spy.rx),
        "ACE": (partial(detect, target=target), partial(spy.ace, target=target)),
        "matched filter": (
            partial(detect, target=target, method="matched"),
            partial(spy.matched_filter, target=target),
        ),
        f"classes of {len(spectra)} spectra": (
            partial(rowcol.classify, spectra=spectra, device="cpu"),
            lambda cube: spy.spectral_angles(cube, spectra).argmin(-1),
        ),
    }


def main() -> None:
    if importlib.util.find_spec("spectral") is None:
        print("The benchmark beside Spectral Python skipped: it is not installed", file=sys.stderr)
        return
    draws = (partial(draw, dtype=np.float32) for draw in (RANDOM.random, RANDOM.standard_normal))
    cube, spectra = mix(next(draws), next(draws), SIDE, BANDS)
    for name, (ours, theirs) in cases(spectra).items():
        # Its mean has the cube's type, and its components have any sign.
        expected = np.abs(theirs(cube.astype(np.float64)))
        if not np.abs(np.abs(ours(cube)) - expected).max() <= 1e-6 * expected.max():
            raise RuntimeError(f"wrong result: {name}")
        peers = {"Spectral Python": processor_seconds(theirs, cube)}
        Result("cpu detection", MACHINE, "detection", name, processor_seconds(ours, cube), 0, peers).record()


if __name__ == "__main__":
    main()
