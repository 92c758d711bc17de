"""Whole steps of PyTorch programs with and without `accelerate`, and what a declined call costs."""

import subprocess
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import rowcol
from frameworks import MACHINE, gpu_seconds, torch, wait
from program_steps import PROGRAMS, Step, perceptron, trained
from results import Result
from timing import in_turns, median_seconds

SUITE = "unchanged programs"


def compare(group: str, name: str, step: Step, seconds_of: Callable[[Step], float]) -> None:
    def seconds_within(scope: Callable[[], object]) -> float:
        with scope():  # type: ignore[attr-defined]
            return seconds_of(step)

    times = in_turns({"rowcol": rowcol.accelerate, "PyTorch": nullcontext}, seconds_within)
    Result(SUITE, MACHINE, group, name, times.pop("rowcol"), peers=times).record()


def bench_declined_calls() -> None:
    on_host = partial(median_seconds, wait=wait, calls=500)
    a, half = torch.eye(32, device="cuda"), torch.eye(32, device="cuda").half()
    compare("declined", "mm float32 32x32x32", lambda: torch.mm(a, a), on_host)
    compare("declined", "addmm float16 32x32x32", lambda: torch.addmm(half, half, half), on_host)
    model = perceptron([32] * 9, torch.nn.Tanh).cuda()
    step = trained(model.parameters(), lambda: model(a).square().mean(), 3)
    compare(
        "declined", "Training eight layers of width 32", step, partial(median_seconds, wait=wait, calls=20)
    )
    for line in subprocess.check_output(["rowcol", "run", "declined_cublas"], text=True).splitlines():
        shape, ours, plain = line.split()
        name = f"cublasSgemm {shape} under rowcol run"
        Result(SUITE, MACHINE, "declined", name, float(ours), peers={"cuBLAS": float(plain)}).record()


def main() -> None:
    bench_declined_calls()
    for name, prepare in PROGRAMS.items():
        torch.manual_seed(0)
        with torch.device("cuda"):
            step = prepare()
            compare("steps", name, step, partial(gpu_seconds, stretch=0.1))


if __name__ == "__main__":
    main()
