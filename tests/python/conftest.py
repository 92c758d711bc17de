import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import rowcol
from hypothesis import HealthCheck, settings
from image_checks import lacks_format, need_format
from kinds import KINDS, need, need_gpu

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
# A shell's background jobs inherit an ignored Ctrl-C, and would pass it on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=KINDS, scope="session")
def kind(request):
    """Each framework on each device; skipped where it is missing."""
    return KINDS[request.param]()


@pytest.fixture(params=["cpu", "cuda"])
def torch_device(request):
    need("torch", gpu=request.param == "cuda")
    return request.param


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ROWCOL_TEST_DATA")
    if not folder:
        pytest.skip("ROWCOL_TEST_DATA does not name the folder of sample files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def gdal(tmp_path_factory):
    """Skipped if rowcol cannot load GDAL. rasterio's own copy does not count."""
    path = tmp_path_factory.mktemp("gdal") / "a.nc"
    path.write_bytes(b"CDF\x01" + bytes(28))
    try:
        rowcol.file_info(path)
    except (RuntimeError, ValueError) as error:
        if "GDAL did not load" in str(error):
            lacks_format(error)


@pytest.fixture
def image_file(tmp_path):
    """Write a file's bytes and return its path; skipped if the library for its format is missing."""

    def write(name, content=b""):
        need_format(name)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        need_gpu()
    return request.param


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `rowcol` in an empty folder, and check its exit status."""
    program = os.path.abspath(shutil.which("rowcol"))
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, environment=None, **options):
        words = line.split() if isinstance(line, str) else line
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "env": os.environ | (environment or {}),
        } | options
        done = subprocess.run([program, *words], text=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done

    return run
