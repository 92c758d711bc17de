"""Endmembers and abundances on PyTorch's GPU tensors. The floor is one read of the cube."""

from functools import partial
from typing import Any

import rowcol
from frameworks import MACHINE, RATE, gpu_seconds, torch
from results import Result
from scenes import INTERLEAVES, SOURCES, grow_simplex, mix, mix_similar


def interleaved(cube: Any, name: str) -> Any:
    axes = INTERLEAVES[name]
    return cube.permute(axes).contiguous().permute([axes.index(axis) for axis in range(3)])


def record(name: str, cube: Any, ours: Any, peers: dict[str, float]) -> None:
    label = f"{name}, {'x'.join(map(str, cube.shape))} {str(cube.dtype).removeprefix('torch.')}"
    Result("gpu spectral", MACHINE, "spectral", label, gpu_seconds(ours), cube.nbytes / RATE, peers).record()


def compare_endmembers(cube: Any, count: int) -> None:
    pixels = cube.flatten(0, 1)
    expected = grow_simplex(torch, pixels.double(), count)
    peers = {"PyTorch": gpu_seconds(partial(grow_simplex, torch, pixels.float(), count))}
    for name in INTERLEAVES:
        ours = partial(rowcol.endmembers, interleaved(cube, name), count)
        if not torch.equal(ours().indices, expected):
            raise RuntimeError(f"wrong result: endmembers of {name}")
        record(f"{count} endmembers, {name}", cube, ours, peers)


def time_purified(cube: Any, count: int, label: str) -> None:
    expected = rowcol.endmembers(cube[:256], count, method="purified", device="cpu").spectra
    for name in ("BIP", "BSQ"):
        stored = interleaved(cube, name)
        ours = partial(rowcol.endmembers, count=count, method="purified")
        if not torch.allclose(ours(stored[:256]).spectra, expected, atol=1e-6):
            raise RuntimeError(f"wrong result: purified endmembers of {name}")
        record(f"{label}, {name}", cube, partial(ours, stored), {})


def time_abundances(cube: Any, spectra: Any, label: str) -> None:
    expected = rowcol.unmix(cube[-2:], spectra, device="cpu")
    for name in ("BIP", "BSQ"):
        ours = partial(rowcol.unmix, interleaved(cube, name), spectra)
        if not torch.allclose(ours()[-2:], expected, atol=1e-6):
            raise RuntimeError(f"wrong result: abundances of {name}")
        record(f"abundances of {label}, {name}", cube, ours, {})


def time_residual(cube: Any, spectra: Any) -> None:
    abundances = rowcol.unmix(cube, spectra)

    def theirs() -> Any:
        return torch.linalg.vector_norm(cube - abundances @ spectra, dim=-1) / cube.shape[-1] ** 0.5

    for name in ("BIP", "BSQ"):
        ours = partial(rowcol.residual, interleaved(cube, name), spectra, abundances)
        if not torch.allclose(ours(), theirs(), rtol=1e-3):
            raise RuntimeError(f"wrong result: residual of {name}")
        record(f"residual of {len(spectra)} spectra, {name}", cube, ours, {"PyTorch": gpu_seconds(theirs)})


def main() -> None:
    draws = partial(torch.rand, device="cuda"), partial(torch.randn, device="cuda")
    scene = partial(mix, *draws)
    compare_endmembers(scene(350, 188)[0], 22)
    cube, spectra = scene(2048, 224)
    compare_endmembers(cube, SOURCES)
    compare_endmembers((cube * 10000).short(), SOURCES)
    time_abundances(cube, spectra[:10], f"10 of {SOURCES} spectra")
    time_purified(cube, 10, f"10 purified endmembers of {SOURCES} spectra")
    time_purified(scene(2048, 224, 10)[0], 10, "10 purified endmembers of 10 spectra")
    for count in (4, 10, SOURCES, 75):
        time_abundances(*scene(2048, 224, count), f"all {count} spectra")
    for count in (SOURCES, 75):
        time_abundances(*mix_similar(*draws, 2048, 224, count), f"{count} similar spectra")
    time_residual(cube, spectra[:10])


if __name__ == "__main__":
    main()
