"""`rowcol run`. Without a GPU, a stand-in for cuBLAS shows that calls pass through unchanged."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from kinds import need, need_gpu

ALWAYS = {"ROWCOL_ACCELERATE": "always"}
FAKE_CUBLAS = r"""
#include <stdio.h>
int cublasGetStream_v2(void* handle, void** stream) { *stream = 0; return 0; }
int cublasGetPointerMode_v2(void* handle, int* mode) { *mode = 0; return 0; }
int cublasGetMathMode(int* handle, int* mode) { *mode = *handle; return 0; }
int cublasDgemm_v2_64(void* handle, int op_a, int op_b, long m, long n, long k, double* alpha, long a,
                      long lda, long b, long ldb, double* beta, long c, long ldc) {
  printf("%d: %d %d %ld %ld %ld %g %ld %ld %ld %ld %g %ld %ld\n", VERSION, op_a, op_b, m, n, k, *alpha, a,
         lda, b, ldb, *beta, c, ldc);
  return VERSION;
}
"""
CALLER = r"""
int cublasDgemm_v2_64(void*, int, int, long, long, long, double*, long, long, long, long, double*,
                      long, long);
int call(int mode, long n) {
  double alpha = 2, beta = 3;
  return cublasDgemm_v2_64(&mode, 1, 0, n, n + 1, n + 2, &alpha, 80, n + 3, 160, n + 4, &beta, 240, n + 5);
}
"""


@pytest.fixture
def run(command):
    if not (Path(shutil.which("rowcol")).parents[1] / "lib" / "rowcol-run").is_dir():
        pytest.skip("this build has no CUDA")
    return lambda *program, **options: command(["run", "--report", "--", *program], **options)


def counts_in(report):
    rows = re.findall(r"^(\S+) +(\d+) +[\d.]*  (\D.*)$", report, re.MULTILINE)
    return {(operation, outcome): int(calls) for operation, calls, outcome in rows}


def by_outcome(report):
    counts = counts_in(report)
    return {outcome: sum(n for key, n in counts.items() if key[1] == outcome) for _, outcome in counts}


@pytest.mark.parametrize("options", [[], ["--"], ["--report", "--"]])
def test_words_streams_and_status_are_the_programs(command, options):
    script = 'cat; printf "<%s>" "$@"; echo oops >&2; exit 7'
    words = ["--help", "", "[a,b]", "--", "x y"]
    done = command(["run", *options, "sh", "-c", script, "sh", *words], status=7, input="in")
    assert done.stdout == "in<--help><><[a,b]><--><x y>"
    assert "oops\n" in done.stderr
    assert ("JAX" in done.stderr) == ("--report" in options)


def test_wrong_usage_and_a_missing_program(command):
    assert "name a program" in command("run --report", status=2).stderr
    assert "--reprot" in command("run --reprot -- true", status=2).stderr
    assert "No such file" in command("run -- no-such-program", status=127).stderr
    assert "No such file" in command("run --report -- no-such-program", status=127).stderr


def test_a_signal_reaches_the_program_and_the_report_still_comes(run):
    words = ["rowcol", "run", "--report", "--", "sh", "-c", "echo up; exec sleep 60"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "up\n"
        process.terminate()
        assert "made no call" in process.communicate(timeout=30)[1]
    assert process.returncode == -signal.SIGTERM


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(run, send):
    code = """import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
for _ in range(8):
    print(flush=True)
    assert signal.sigtimedwait([signal.SIGUSR1], 30) and not signal.sigtimedwait([signal.SIGUSR1], 0.05)"""
    words = ["rowcol", "run", "--report", sys.executable, "-c", code]
    with subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True) as process:
        for _ in process.stdout:
            send(process.pid, signal.SIGUSR1)
    assert process.returncode == 0


def test_a_malformed_setting_is_named_to_torch(run):
    need("torch")
    assert (
        "ROWCOL_THREADS"
        in run(sys.executable, "-c", "import torch", environment={"ROWCOL_THREADS": "x"}).stderr
    )


def test_other_preloads_and_sitecustomize_stay(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("mark = 5")
    code = "import os, sitecustomize; print(sitecustomize.mark, os.environ['LD_PRELOAD'].split(':')[1:])"
    done = run(
        sys.executable, "-c", code, environment={"PYTHONPATH": str(tmp_path), "LD_PRELOAD": "libm.so.6"}
    )
    assert done.stdout == "5 ['libm.so.6']\n"


def test_the_preloaded_library_brings_no_cpp_runtime(run):
    maps = run("cat", "/proc/self/maps").stdout
    assert "librowcol_preload" in maps
    assert "libstdc++" not in maps


def test_declined_calls_reach_the_version_that_the_caller_linked(run, tmp_path):
    for version in (12, 13):
        name = f"libcublas.so.{version}"
        (tmp_path / "versions").write_text(f"{name} {{ global: *; }};")
        for source, flags in {
            FAKE_CUBLAS: f"-o {name} -DVERSION={version} -Wl,-soname,{name},--version-script=versions",
            CALLER: f"-x none ./{name} -o caller{version}.so -Wl,--disable-new-dtags,-rpath,{tmp_path}",
        }.items():
            words = ["cc", "-shared", "-fPIC", "-x", "c", "-", *flags.split()]
            subprocess.run(words, input=source, text=True, check=True)
    code = """import ctypes, os
for version in (12, 13):
    call = ctypes.CDLL(f"./caller{version}.so").call
    assert [call(0, 2), call(1, 5000), call(0, 5000)] == [version] * 3
ctypes.CDLL("./libcublas.so.12", ctypes.RTLD_GLOBAL)
by_name, one = ctypes.CDLL(None).cublasDgemm_v2_64, ctypes.byref(ctypes.c_double(1))
sizes = [ctypes.c_long(2)] * 4
assert by_name(None, 0, 0, *sizes[:3], one, *sizes, one, *sizes[:2]) == 12
ctypes.CDLL(None).fflush(None)
os._exit(0)"""
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    done = run(sys.executable, "-c", code, environment=hidden)
    assert done.stdout == subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | hidden
    )
    assert done.stdout.startswith("12: 1 0 2 3 4 2 80 5 160 6 3 240 7\n")
    outcomes = ["too small", "the handle has another math mode", 'no usable GPU; see "rowcol devices"']
    assert counts_in(done.stderr) == {
        ("cublasDgemm_v2_64", outcome): n for outcome, n in zip(outcomes, [3, 2, 2], strict=True)
    }


@pytest.mark.parametrize("first", ["torch", "rowcol._frameworks.torch"])
def test_a_program_that_imports_torch_is_accelerated(run, first):
    need("torch")
    code = f"import {first}, torch; a = torch.eye(500); print((a @ a).sum().item(), a.det().item())"
    done = run(sys.executable, "-c", code, environment=ALWAYS)
    assert done.stdout == "500.0 1.0\n"
    assert counts_in(done.stderr) == {("torch.mm", "taken"): 1, ("torch.det", "taken"): 1}
    assert re.search(r"torch\.mm +1 +0\.2  taken", done.stderr)


def test_a_torch_that_is_too_old_gets_one_message(run, tmp_path):
    (tmp_path / "torch.py").write_text("library, __version__ = None, '2.4.1'")
    done = run(sys.executable, "-c", "import torch; print('ran')")
    assert done.stdout == "ran\n"
    assert done.stderr.count("needs PyTorch 2.11 or later, and this is 2.4.1") == 1


class TestOnTheGpu:
    PEDANTIC = "the handle has another math mode"

    @pytest.fixture(autouse=True)
    def _gpu(self):
        need_gpu()

    def test_every_form_and_type(self, run):
        report = run("cublas_program", environment=ALWAYS).stderr
        assert by_outcome(report) == {"taken": 64, self.PEDANTIC: 64}
        assert len(counts_in(report)) == 2 * 20

    def test_large_products_are_taken_unforced(self, run):
        assert by_outcome(run("cublas_program", "large").stderr) == {"taken": 8, self.PEDANTIC: 8}

    def test_the_handles_settings_are_honoured(self, run):
        reasons = [self.PEDANTIC, "TF32 is allowed", "in a CUDA graph", "unusual arguments"]
        reasons.append("alpha and beta are on the GPU")
        assert by_outcome(run("cublas_program", "settings").stderr) == dict.fromkeys(reasons, 1)

    def test_a_context_of_the_programs_own_stays_current(self, run):
        outcomes = by_outcome(run("cublas_program", "context").stderr)
        assert outcomes == {"the program has a CUDA context of its own": 8, self.PEDANTIC: 8}

    def test_a_caller_that_uses_dlsym(self, run):
        """As CuPy does from 14.3 on."""
        need("cupy")
        code = """import ctypes, cupy
a, c = cupy.ones((2048, 2048), "float32"), cupy.empty((2048, 2048), "float32")
handle, x, y = map(ctypes.c_void_p, (cupy.cuda.device.get_cublas_handle(), a.data.ptr, c.data.ptr))
one, zero = (ctypes.byref(ctypes.c_float(value)) for value in (1, 0))
assert ctypes.CDLL(None).cublasSgemm_v2(handle, 0, 0, *[2048] * 3, one, x, 2048, x, 2048, zero, y, 2048) == 0
assert (c == 2048).all()"""
        assert by_outcome(run(sys.executable, "-c", code).stderr) == {"taken": 1}

    def test_cupy(self, run):
        need("cupy")
        code = """import cupy, numpy
for dtype, n in [("float32", 2048), ("complex64", 1024), ("float64", 4096), ("float32", 8)]:
    a = numpy.random.default_rng(0).integers(-4, 5, (n, n)).astype(dtype)
    with cupy.cuda.Stream(non_blocking=True):
        b = cupy.array(a)
        assert ((b @ b.T)[:8].get() == a[:8] @ a.T).all()"""
        assert by_outcome(run(sys.executable, "-c", code).stderr) == {"taken": 3, "too small": 1}

    def test_torch(self, run):
        need("torch")
        code = "import torch; a = torch.ones(2048, 2048, device='cuda'); print((a @ a).mean().item())"
        done = run(sys.executable, "-c", code)
        assert (done.stdout, counts_in(done.stderr)) == ("2048.0\n", {("torch.mm", "taken"): 1})
        # Without its site hooks, Python's PyTorch is reached through cuBLAS alone.
        done = run(sys.executable, "-E", "-c", code)
        assert (done.stdout, by_outcome(done.stderr)) == ("2048.0\n", {"taken": 1})
        assert "torch." not in done.stderr

    def test_rowcols_own_calls_do_not_come_back(self, run):
        code = """import numpy, rowcol
a = numpy.random.default_rng(0).random((3000, 3000), "float32")
rowcol.matmul(a, a, algorithm="vendor", device="gpu")
rowcol.qr(a, device="gpu"), rowcol.lu(a, device="gpu")"""
        assert "made no call" in run(sys.executable, "-c", code, environment=ALWAYS).stderr

    def test_a_direct_call_leaves_the_callers_context_current(self):
        code = """import ctypes, rowcol
driver, own, current = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
assert driver.cuInit(0) == driver.cuCtxCreate_v2(ctypes.byref(own), 0, 0) == 0
assert rowcol.sum([1.0, 2.0], device="gpu") == 3
driver.cuCtxGetCurrent(ctypes.byref(current))
assert current.value == own.value"""
        subprocess.run([sys.executable, "-c", code], check=True)
