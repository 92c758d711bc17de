"""In every format, a write that cannot finish leaves the old files as they were."""

import errno
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import rowcol
from image_checks import need_format
from image_files import noise

NAMES = ["a.npy", "a.bin", "a.csv", "a.mtx", "a.mtx.gz", "a.hdr", "a.bil", "a.mat", "a.png", "a.pgm", "a.tif"]

# Past the limit a write fails as on a full disk, or its signal kills the process there and then.
WRITER = """import resource, signal, sys, numpy, rowcol
values = numpy.random.default_rng(0).integers(0, 256, (300, 300), "uint8")
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))
rowcol.save(sys.argv[1], values)"""


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("is_killed", [False, True], ids=["full", "killed"])
def test_the_old_files_stay_whole(tmp_path, name, is_killed):
    need_format(name)
    rowcol.save(tmp_path / name, noise((3, 3)))
    before = files_in(tmp_path)
    words = [sys.executable, "-B", "-c", WRITER, tmp_path / name, "SIG_DFL" if is_killed else "SIG_IGN"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if is_killed:
        assert done.returncode == -signal.SIGXFSZ
        # Only some file systems have files without a name.
        for draft in tmp_path.glob(".rowcol-*.tmp"):
            draft.unlink()
    else:
        assert f"OSError: [Errno {errno.EFBIG}]" in done.stderr
    assert files_in(tmp_path) == before


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_full_disk_leaves_an_earlier_result_folder(command):
    need_format("map.png")
    rowcol.save("scene.npy", noise((6, 6, 5), "float32"))
    command("unmix scene.npy --count 2 -o result/")
    before = files_in(Path("result"))
    # Only the page, which is written last, passes this.
    done = command(
        "unmix scene.npy --count 3 -o result/",
        1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert "report.html: cannot write it: File too large" in done.stderr
    assert files_in(Path("result")) == before
