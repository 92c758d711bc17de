"""Components, detectors and classes on the GPU, beside the same steps in float64 PyTorch."""

from functools import partial
from typing import Any

import rowcol
from frameworks import MACHINE, gpu_seconds, torch
from gpu_spectral import interleaved
from results import Result
from scenes import mix

COUNT = 10


def centred(cube: Any) -> tuple[Any, Any, Any]:
    """Return the pixels less their mean, their covariance, and the mean."""
    pixels = cube.flatten(0, 1).to(torch.float64, copy=True)
    mean = pixels.mean(0)
    pixels -= mean
    return pixels, pixels.T @ pixels / (len(pixels) - 1), mean


def whitening(covariance: Any) -> Any:
    return torch.linalg.inv(torch.linalg.cholesky(covariance))


def scores(pixels: Any, components: Any) -> Any:
    return pixels @ (components * components.gather(0, components.abs().argmax(0, keepdim=True)).sign())


def leading(covariance: Any) -> Any:
    return torch.linalg.eigh(covariance)[1][:, -COUNT:].flip(1)


def pca(cube: Any) -> Any:
    pixels, covariance, _ = centred(cube)
    return scores(pixels, leading(covariance))


def mnf(cube: Any) -> Any:
    differences = cube[:-1, :-1].double().sub_(cube[1:, 1:]).flatten(0, 1)
    differences -= differences.mean(0)
    white = whitening(differences.T @ differences / (2 * len(differences) - 2))
    pixels, covariance, _ = centred(cube)
    return scores(pixels, white.T @ leading(white @ covariance @ white.T))


def detect(cube: Any, target: Any, method: str) -> Any:
    pixels, covariance, mean = centred(cube)
    white = whitening(covariance)
    if method != "rx":
        direction = white @ (target - mean)
        along = pixels @ (white.T @ direction / direction.norm())
        if method == "matched":
            return along / direction.norm()
    lengths = torch.linalg.vector_norm(pixels @ white.T, dim=1) ** 2
    return lengths if method == "rx" else along**2 / lengths


def classify(cube: Any, spectra: Any) -> Any:
    return (cube.flatten(0, 1).double() @ torch.nn.functional.normalize(spectra.double()).T).argmax(1)


def compare(name: str, cubes: dict[str, Any], ours: Any, theirs: Any) -> None:
    expected = theirs(cubes["BIP"]).flatten()
    peers = {"PyTorch": gpu_seconds(partial(theirs, cubes["BIP"]))}
    for layout, cube in cubes.items():
        if not (ours(cube).flatten() - expected).abs().max() <= 1e-6 * expected.abs().max():
            raise RuntimeError(f"wrong result: {name} of {layout}")
        seconds = gpu_seconds(partial(ours, cube))
        Result("gpu detection", MACHINE, "detection", f"{name}, {layout}", seconds, 0, peers).record()


def main() -> None:
    cube, spectra = mix(partial(torch.rand, device="cuda"), partial(torch.randn, device="cuda"), 2048, 224)
    cubes = {name: interleaved(cube, name) for name in ("BIP", "BSQ")}
    compare(f"PCA, {COUNT} components", cubes, lambda cube: rowcol.pca(cube, COUNT).scores, pca)
    compare(f"MNF, {COUNT} components", cubes, lambda cube: rowcol.mnf(cube, COUNT).scores, mnf)
    for method, name in {"rx": "RX", "ace": "ACE", "matched": "matched filter"}.items():
        chosen: dict[str, Any] = {"target": None if method == "rx" else spectra[0], "method": method}
        compare(name, cubes, partial(rowcol.detect, **chosen), partial(detect, **chosen))
    ours, theirs = (partial(call, spectra=spectra) for call in (rowcol.classify, classify))
    compare(f"classes of {len(spectra)} spectra", cubes, ours, theirs)


if __name__ == "__main__":
    main()
