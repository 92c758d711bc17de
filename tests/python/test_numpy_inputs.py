"""Whatever NumPy users pass, and the errors that they get."""

import doctest
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rowcol

VALUES = np.arange(12.0).reshape(3, 4)


def unaligned(array):
    result = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    result[...] = array
    return result


def record_field(array):
    records = np.zeros(array.shape, [("tag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__

    __dlpack__ = __dlpack_device__ = None


FORMS = {
    "read-only": lambda a: np.broadcast_to(a, a.shape),
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "record field": record_field,
    "negative strides": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "nested lists": lambda a: a.tolist(),
    "subclass": lambda a: a.view(np.recarray),
    "buffer": memoryview,
    "DLPack alone": OnlyDlpack,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("values", [VALUES, VALUES * (1 + 2j)], ids=["real", "complex"])
def test_forms_of_input(form, values):
    a = FORMS[form](values)
    np.testing.assert_array_equal(rowcol.sum(a, 0), values.sum(0))
    np.testing.assert_array_equal(rowcol.transpose(a), values.T)
    np.testing.assert_array_equal(rowcol.matmul(a, values.T), values @ values.T)


def test_results_without_axes_are_scalars():
    assert type(rowcol.sum(VALUES)) is np.float64
    assert type(rowcol.argmax([3, 9])) is np.int64
    assert rowcol.mean(5) == 5


def test_out_may_be_unaligned_or_a_pair():
    values, indices = unaligned(np.zeros(4)), np.zeros(4, np.int64)
    found = rowcol.max_with_index(VALUES, np.int8(0), out=(values, indices))
    assert found[0] is values
    assert found[1] is indices
    assert (values.tolist(), indices.tolist()) == ([8, 9, 10, 11], [2, 2, 2, 2])
    assert rowcol.min_with_index(VALUES, 0, out=(None, indices))[0].tolist() == [0, 1, 2, 3]
    assert not indices.any()


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (
            lambda: rowcol.matmul(VALUES, np.ones((5, 2))),
            ValueError,
            "matmul: inner sizes differ: 3x4 times 5x2",
        ),
        (lambda: rowcol.matmul([1], [1]), TypeError, "matmul: both operands are integers"),
        (lambda: rowcol.matmul(VALUES, VALUES, op_a="T"), ValueError, 'matmul: unknown op "T"'),
        (lambda: rowcol.matmul(VALUES, VALUES, alpha="2"), TypeError, "matmul: alpha must be a number"),
        (lambda: rowcol.sum(VALUES, (0, 1.5)), TypeError, "sum: an axis must be an integer"),
        (lambda: rowcol.sum(VALUES, 2**32), ValueError, "sum: the axis is out of range"),
        (lambda: rowcol.sum(VALUES, device="cuda"), ValueError, 'sum: unknown device "cuda"'),
        (
            lambda: rowcol.sum(VALUES, device="gpu:99"),
            RuntimeError,
            "sum: (no usable GPU|there is no gpu:99)",
        ),
        (lambda: rowcol.sum(VALUES, stream="fast"), TypeError, "sum: stream must be"),
        (lambda: rowcol.sum(VALUES.astype("float16")), TypeError, "sum: the element type float16"),
        (lambda: rowcol.sum(np.zeros(2, "M8[s]")), TypeError, "sum: the element type datetime64"),
        (lambda: rowcol.sum(None), TypeError, "sum: the element type object"),
        (lambda: rowcol.sum([[1], [2, 3]]), ValueError, "sum: .*inhomogeneous"),
        (lambda: rowcol.sum(np.ma.masked_less(VALUES, 3)), TypeError, "sum: the mask"),
        (
            lambda: rowcol.sum(VALUES, 0, out=np.broadcast_to(np.zeros(4), 4)),
            ValueError,
            "sum: out is read-only",
        ),
        (lambda: rowcol.sum(VALUES, 0, out=np.zeros(4, ">f8")), TypeError, "sum: out holds >f8"),
        (lambda: rowcol.sum(VALUES, 0, out=[0.0] * 4), TypeError, "sum: out must be an ndarray"),
        (lambda: rowcol.sum(VALUES, accuracy="\udcff"), ValueError, "sum: unknown accuracy"),
        (lambda: rowcol.sum(VALUES, device="cpu\0"), ValueError, "sum: unknown device"),
        (lambda: rowcol.save("a\0.npy", VALUES), ValueError, "save: .* null character"),
        (
            lambda: rowcol.matmul(np.float32([1]), np.float32([1]), alpha=1e50),
            ValueError,
            "out of float32's range",
        ),
        (lambda: rowcol.max_with_index(VALUES, out=np.zeros(())), TypeError, "out must be a tuple of two"),
        (lambda: rowcol.transpose(np.broadcast_to(0.0, (2**28, 2**28))), MemoryError, "allocate"),
        (lambda: rowcol.load("no such file.npy"), FileNotFoundError, "load: no such file.npy"),
    ],
)
def test_errors(call, error, text):
    with pytest.raises(error, match=text):
        call()


def test_other_threads_run_during_a_call():
    a = np.broadcast_to(np.ones(1 << 14), (1 << 17, 1 << 14))
    ticks = []
    worker = threading.Thread(target=lambda: ticks.append(rowcol.sum(a, device="cpu")))
    worker.start()
    while worker.is_alive():
        ticks.append(None)
        time.sleep(0.0005)
    assert ticks.index(2**31) > 5


def threaded_work(scale):
    a = np.full((700, 700), float(scale))
    return float(rowcol.sum(rowcol.matmul(a, rowcol.transpose(a, device="cpu"), device="cpu"), device="cpu"))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_children_forked_while_they_run():
    expected = [700**3 * scale**2 for scale in range(24)]
    with ThreadPoolExecutor(3) as threads:
        assert threaded_work(1) == expected[1]
        running = threads.map(threaded_work, range(24))
        with multiprocessing.get_context("fork").Pool(2) as children:
            assert children.map_async(threaded_work, range(4)).get(timeout=60) == expected[:4]
        assert list(running) == expected


def run_python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True, check=True
    )


def test_import_and_small_calls_start_nothing():
    code = "import rowcol, sys; rowcol.sum([1]); print(open('/proc/self/maps').read(), *sys.modules)"
    done = run_python(code, ROWCOL_DEVICE="auto")
    assert not [
        name for name in ("libcuda.so", "libcublas", " torch", " jax", " cupy") if name in done.stdout
    ]
    assert done.stderr == ""


def test_log_prints_each_call():
    done = run_python("import rowcol; rowcol.mean([1])", ROWCOL_LOG="1", ROWCOL_DEVICE="cpu")
    assert done.stderr.startswith("rowcol: mean on cpu (")


@pytest.mark.parametrize(
    "module",
    [
        rowcol,
        rowcol._reduce,
        rowcol._linalg,
        rowcol._decompositions,
        rowcol._least_squares,
        rowcol._matrix,
        rowcol._spectral,
        rowcol._files,
        rowcol._file_info,
        rowcol._runtime,
    ],
)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(module, extraglobs={"rowcol": rowcol})
    assert result.attempted > 0
    assert result.failed == 0


def test_a_profile_can_be_read_while_it_records():
    a = np.ones(2000)
    done = threading.Event()
    with rowcol.profile() as profile, ThreadPoolExecutor(1) as pool:
        reader = pool.submit(
            lambda: {call.operation for _ in iter(done.is_set, True) for call in profile.calls}
        )
        for _ in range(200):
            rowcol.sum(a)
        done.set()
    assert reader.result() <= {"sum"}
    assert len(profile.calls) == 200


def test_read_only_arrays_and_old_producers_come_by_dlpack():
    assert rowcol.sum(OnlyDlpack(np.broadcast_to(VALUES, VALUES.shape))) == 66
    old = OnlyDlpack(VALUES)
    old.__dlpack__ = lambda stream=None: VALUES.__dlpack__()
    assert rowcol.sum(old) == 66


def test_numpy_elements_may_overlap_in_part():
    words = np.ndarray((5,), "<u4", bytes(range(8)), strides=(1,))
    assert rowcol.sum(words) == words.sum()
