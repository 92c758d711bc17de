"""Stacks of images, even windows and every border on the GPU, beside PyTorch and CuPy."""

from functools import partial
from typing import Any

import rowcol
from frameworks import MACHINE, RATE, Operation, cupy, gpu_seconds, ndimage, torch
from results import Result

LAST = (-2, -1)
functional = torch.nn.functional


def compare(operation: str, details: str, a: Any, ours: Operation, ways: dict[str, Operation]) -> None:
    name = f"{operation} {str(a.dtype).removeprefix('torch.')} {'x'.join(map(str, a.shape))}{details}"
    result = ours(a)
    peers = {}
    for peer, way in ways.items():
        work = partial(way, cupy.from_dlpack(a) if peer == "CuPy" else a)
        theirs = torch.from_dlpack(work())
        # The peers' tables lack the zeros, and CuPy truncates bytes after each axis.
        found = result[..., -theirs.shape[-2] :, -theirs.shape[-1] :]
        torch.testing.assert_close(
            found[::7].float(), theirs[::7].float(), rtol=1e-4, atol=2 if a.dtype == torch.uint8 else 1e-5
        )
        peers[peer] = gpu_seconds(work)
    floor = (a.nbytes + result.nbytes) / RATE
    Result("gpu stacks", MACHINE, operation, name, gpu_seconds(partial(ours, a)), floor, peers).record()


def bench_box_filter(a: Any, size: int, border: Any) -> None:
    def by_torch(a: Any) -> Any:
        for window in [(size, size)] if size <= 3 else [(size, 1), (1, size)]:
            a = functional.avg_pool2d(a, window, 1, (window[0] // 2, window[1] // 2), count_include_pad=False)
        return a

    sizes = (*[1] * (a.ndim - 2), size, size)
    ways: dict[str, Operation] = (
        {"PyTorch": by_torch}
        if border == "shrink"
        else {"CuPy": partial(ndimage.uniform_filter, size=sizes, mode=border)}
    )
    compare(
        "box filter",
        f" size {size} {border}",
        a,
        partial(rowcol.box_filter, size=size, border=border, axes=LAST),
        ways,
    )


def bench_stack(shape: tuple[int, ...]) -> None:
    a = torch.rand(shape, device="cuda")
    bench_box_filter(a, 3, "shrink")
    bench_box_filter(a, 4, "wrap")
    if shape[-1] > 21:
        bench_box_filter(a, 21, "shrink")
    for size, stride in ((2, 2), (3, 2)):
        ours = partial(rowcol.pool, size=size, stride=stride, axes=LAST)
        compare(
            "pool",
            f" max of {size} stride {stride}",
            a,
            ours,
            {"PyTorch": partial(functional.max_pool2d, kernel_size=size, stride=stride)},
        )
    ways: dict[str, Operation] = {"PyTorch": lambda a: a.cumsum(-1, dtype=torch.float64).cumsum(-2)}
    compare("summed area", "", a, partial(rowcol.summed_area, axes=LAST), ways)


def main() -> None:
    for shape in ((16, 3, 1080, 1920), (128, 64, 112, 112), (256, 256, 32, 32), (512, 1024, 14, 14)):
        bench_stack(shape)
    image = torch.rand(16384, 16384, device="cuda")
    for size, border in ((2, "reflect"), (16, "mirror"), (16, "wrap"), (100, "mirror"), (100, "wrap")):
        bench_box_filter(image, size, border)
    image = (256 * image).to(torch.uint8)
    for border in ("mirror", "wrap"):
        bench_box_filter(image, 3, border)
    bench_box_filter(image.reshape(-1, 32, 32), 3, "reflect")


if __name__ == "__main__":
    main()
