"""What is refused on Dask arrays, and how early."""

import numpy as np
import pytest
import rowcol
from kinds import need

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

MATRIX = np.random.default_rng(2).random((6, 4))
CUBE = np.random.default_rng(3).random((6, 5, 4))
HOLED = np.where(np.arange(30).reshape(6, 5, 1) == 17, 0, CUBE)


@pytest.fixture
def nothing_computes():
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("the call computed something")):
        yield


def assert_same_error(call, a):
    with pytest.raises((TypeError, ValueError)) as expected:
        call(a)
    with pytest.raises(expected.type) as raised:
        call(da.from_array(a, chunks=3))
    assert str(raised.value) == str(expected.value)


@pytest.mark.parametrize(
    ("call", "a"),
    [
        (lambda a: rowcol.sum(a, 2), MATRIX),
        (lambda a: rowcol.sum(a, (0, 0)), MATRIX),
        (lambda a: rowcol.sum(a, device="tpu"), MATRIX),
        (lambda a: rowcol.mean(a, accuracy="best"), MATRIX),
        (rowcol.sum, MATRIX.astype(np.float16)),
        (rowcol.sum, np.ma.masked_less(MATRIX, 0.5)),
        (rowcol.max, MATRIX + 1j),
        (lambda a: rowcol.argmin(a, 0), MATRIX[:0]),
        (rowcol.transpose, MATRIX[0]),
        (lambda a: rowcol.matmul(a, a), MATRIX),
        (lambda a: rowcol.matmul(a, None), MATRIX),
        (lambda a: rowcol.matmul(a, a.T), MATRIX.astype(int)),
        (lambda a: rowcol.matmul(a, a.T, beta=1), MATRIX),
        (lambda a: rowcol.matmul(a, a.T, alpha=1j), MATRIX),
        (lambda a: rowcol.box_filter(a, -1), MATRIX),
        (lambda a: rowcol.box_filter(a, mask=a.T), MATRIX),
        (lambda a: rowcol.box_filter(a, dtype="uint8"), MATRIX),
        (lambda a: rowcol.pool(a, 5), MATRIX),
        (rowcol.summed_area, MATRIX[0]),
        (lambda a: rowcol.unmix(a, MATRIX.T), CUBE),
        (lambda a: rowcol.spectral_angle(a, MATRIX, bands=[4]), CUBE),
        (lambda a: rowcol.endmembers(a, 0), CUBE),
        (lambda a: rowcol.endmembers(a, 2, first=30), CUBE),
        (lambda a: rowcol.endmembers(a, 2, first=0, method="vca"), CUBE),
        (lambda a: rowcol.endmembers(a, 2, method="ppi"), CUBE),
        (lambda a: rowcol.endmembers(a, 2, mask=MATRIX), CUBE),
        (lambda a: rowcol.endmembers(a, 2, device="tpu"), CUBE),
        (rowcol.endmembers, CUBE[:0]),
        (rowcol.endmembers, CUBE + 1j),
        (rowcol.count_endmembers, MATRIX[0]),
        (lambda a: rowcol.count_endmembers(a, bands=[1, 1]), CUBE),
    ],
)
def test_wrong_arguments_fail_at_once_as_on_one_machine(nothing_computes, call, a):
    assert_same_error(call, a)


@pytest.mark.parametrize(
    ("call", "a"),
    [
        (lambda a: rowcol.endmembers(a, 2), CUBE * np.nan),
        (lambda a: rowcol.count_endmembers(a, mask=np.zeros((6, 5))), CUBE),
        (lambda a: rowcol.endmembers(a, 2, first=17, ignore_value=0), HOLED),
        (lambda a: rowcol.endmembers(a, 2, first=17, mask=HOLED[..., 0]), CUBE),
        (lambda a: rowcol.endmembers(a, 2, first=17, method="atgp"), HOLED),
        (lambda a: rowcol.endmembers(a, 2), CUBE * 0),
        (lambda a: rowcol.endmembers(a, 2, method="vca"), CUBE * 0),
        (lambda a: rowcol.endmembers(a, 9), CUBE),
        (lambda a: rowcol.endmembers(a, 9, method="atgp"), CUBE),
        (lambda a: rowcol.endmembers(a, 9, method="vca"), CUBE),
        (rowcol.endmembers, MATRIX.T),
        (rowcol.count_endmembers, MATRIX.T),
    ],
)
def test_unfit_pixels_fail_as_on_one_machine(call, a):
    assert_same_error(call, a)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda a: rowcol.sum(a, 0, out=np.empty(4)), TypeError, "sum: out cannot"),
        (lambda a: rowcol.endmembers(a, stream=0), TypeError, "endmembers: stream cannot"),
        (lambda a: rowcol.sum(a[a > 0]), ValueError, "sum: the chunk sizes of a are unknown"),
        (lambda a: rowcol.det(a[:4]), TypeError, r"det: .*\.compute\(\)"),
        (lambda a: rowcol.solve(np.eye(6), a), TypeError, r"solve: .*\.compute\(\)"),
        (lambda a: rowcol.rectangle_sums(a, [0, 0, 1, 1]), TypeError, r"\.compute\(\)"),
        (lambda a: rowcol.SparseMatrix.from_coo((1, 6), [0], [0], [1.0]) @ a, TypeError, r"\.compute\(\)"),
        (lambda a: rowcol.save("never.npy", a), TypeError, r"save: .*\.compute\(\)"),
    ],
)
def test_what_dask_cannot_serve_is_refused(nothing_computes, call, kind, words):
    with pytest.raises(kind, match=words):
        call(da.from_array(MATRIX, chunks=3))


def test_the_device_is_left_to_the_workers():
    lazy = rowcol.sum(da.from_array(MATRIX, chunks=3), device="gpu:99")
    with pytest.raises((RuntimeError, ValueError), match=r"(?i)gpu"):
        lazy.compute()


def test_numpy_and_cupy_do_not_mix():
    cupy = need("cupy", gpu=True)
    with pytest.raises(ValueError, match="different places"):
        rowcol.matmul(da.from_array(MATRIX), cupy.ones(4))
