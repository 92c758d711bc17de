"""Host arrays beyond the GPU's memory, and results that go straight into their files."""

import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import rowcol
from kinds import need_gpu

SIDE = 8192  # Of float32, it is the size from which the command line maps its output.


@pytest.fixture
def small_gpu():
    need_gpu()
    rowcol.release_gpu_memory()
    rowcol.set_gpu_memory_limit(1 << 20)
    yield
    rowcol.set_gpu_memory_limit(None)


def test_ctrl_c_ends_a_call_and_the_next_one_works(small_gpu):
    a = np.broadcast_to(np.ones(4096, np.float32), (1 << 22, 4096))
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        rowcol.sum(a, axis=0, device="gpu")
    assert time.monotonic() - start < 5
    with rowcol.profile() as profile:
        assert np.array_equal(rowcol.sum(a[:1000], axis=0, device="gpu"), np.full(4096, 1000))
    assert "tiles" in profile.calls[0].algorithm


@pytest.fixture
def factors(tmp_path):
    left = np.arange(SIDE, dtype=np.float32).reshape(-1, 1) % 100
    np.save(tmp_path / "left.npy", left)
    np.save(tmp_path / "right.npy", left.T + 1)
    return left, left.T + 1


@pytest.mark.parametrize("name", ["large.npy", "large.hdr"])
def test_a_large_result_is_written_in_place(command, factors, name):
    command(f"matmul left.npy right.npy -o {name}")
    assert np.array_equal(rowcol.load(name).squeeze()[::97], factors[0][::97] * factors[1])
    if name.endswith(".npy"):
        command(f"matmul left.npy right.npy --beta 2 -o {name}")
        command(f"transpose {name} -o {name}")
        assert np.array_equal(np.load(name, "r").T[::97], 3 * factors[0][::97] * factors[1])
    assert not list(Path().glob(".rowcol*"))


def test_a_failure_while_filling_leaves_the_old_file(command, tmp_path):
    rowcol.create(tmp_path / "zeros.npy", (SIDE * SIDE // 16, 4, 4), "float32")
    Path("out.npy").write_text("old")
    assert (
        "rowcol: inv: the matrix at [0] is singular" in command("inv zeros.npy -o out.npy", status=1).stderr
    )
    assert Path("out.npy").read_text() == "old"
    assert sorted(os.listdir()) == ["out.npy", "zeros.npy"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_while_filling_leaves_the_old_file(command, tmp_path, stop):
    rowcol.create(tmp_path / "zeros.npy", (SIDE, SIDE), "float64")
    Path("out.npy").write_text("old")
    words = "rowcol matmul zeros.npy zeros.npy --accuracy high --device cpu -o out.npy"
    with subprocess.Popen(words.split()) as process:
        maps = Path(f"/proc/{process.pid}/maps")
        while not any(" rw-s " in line and str(tmp_path) in line for line in maps.read_text().splitlines()):
            assert process.poll() is None
            time.sleep(0.01)
        has_name = bool(list(Path().glob(".rowcol*")))
        process.send_signal(stop)
    assert process.returncode == -stop
    assert Path("out.npy").read_text() == "old"
    assert has_name or sorted(os.listdir()) == ["out.npy", "zeros.npy"]
