"""Dask arrays against the same calls on one machine, over many chunkings."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
import rowcol
from kinds import KINDS
from numpy.testing import assert_allclose, assert_array_equal
from scenes import mix

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EXTREMA = [
    getattr(rowcol, name) for name in ("max", "min", "argmax", "argmin", "max_with_index", "min_with_index")
]
METHODS = ["sga", "nfindr", "atgp", "vca"]


class Blocks:
    """Cuts arrays at random, into blocks of one kind, and compares calls on them with calls on the whole."""

    def __init__(self, kind):
        self.kind = kind
        self.random = np.random.default_rng(5)

    def values(self, shape, dtype):
        if np.dtype(dtype).kind in "iu":
            limits = np.iinfo(dtype)
            return self.random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        real, imaginary = self.random.standard_normal((2, *shape))
        return np.asarray({"b": real > 0, "f": real, "c": real + 1j * imaginary}[np.dtype(dtype).kind], dtype)

    def cut(self, a, chunks=None):
        """By default the chunks are uneven, and some are empty."""
        if chunks is None:
            cuts = [np.sort(self.random.integers(0, n + 1, self.random.integers(4))) for n in a.shape]
            chunks = tuple(tuple(np.diff([0, *at, n]).tolist()) for at, n in zip(cuts, a.shape, strict=True))
        return da.from_array(self.kind.make(a), chunks=chunks, asarray=False, name=False)

    def compare(self, function, *arguments, chunks=None, tolerance=0, **options):
        def cut(value):
            return self.cut(value, chunks) if isinstance(value, np.ndarray) else value

        expected = function(*arguments, **options)
        with dask.config.set(scheduler=refuse_to_compute):
            lazy = function(*map(cut, arguments), **{name: cut(value) for name, value in options.items()})
        pairs = zip(lazy, expected, strict=True) if isinstance(lazy, tuple) else [(lazy, expected)]
        for result, wanted in pairs:
            self.check(result, wanted, tolerance)

    def check(self, result, wanted, tolerance=0):
        assert (result.shape, result.dtype) == (wanted.shape, wanted.dtype)
        assert self.kind.owns(result._meta)
        computed, blocks = dask.compute(result, list(result.to_delayed().flat))
        assert [block.shape for block in blocks] == list(itertools.product(*result.chunks))
        assert all(self.kind.owns(block) and block.dtype == wanted.dtype for block in blocks)
        if tolerance:
            assert_allclose(self.kind.read(computed), wanted, rtol=tolerance, atol=tolerance)
        else:
            assert_array_equal(self.kind.read(computed), wanted)

    def compare_endmembers(self, cube, count, chunks=None, mask=None, **options):
        expected = rowcol.endmembers(cube, count, mask=mask, **options)
        mask = None if mask is None else self.cut(mask)
        found = rowcol.endmembers(self.cut(cube, chunks), count, mask=mask, **options)
        assert all(map(self.kind.owns, found))
        assert_array_equal(self.kind.read(found.indices), expected.indices, strict=True)
        assert_array_equal(self.kind.read(found.spectra), expected.spectra, strict=True)
        assert_allclose(self.kind.read(found.log_volumes), expected.log_volumes, atol=1e-9)

    def cube(self):
        return mix(self.random.random, self.random.standard_normal, 14, 9, 5)[0]


def refuse_to_compute(*arguments, **options):
    pytest.fail("the call computed something")


@pytest.fixture(params=["numpy", "cupy_gpu"])
def blocks(request):
    with dask.config.set(scheduler="synchronous"):
        yield Blocks(KINDS[request.param]())


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "uint64", "float32", "float64", "complex64"])
def test_sums_and_means(blocks, dtype):
    a = blocks.values((7, 6, 5), dtype)
    for function, axis in itertools.product([rowcol.sum, rowcol.mean], [None, 0, -1]):
        blocks.compare(function, a, axis, tolerance=1e-7 if a.dtype.kind in "fc" else 0)
        blocks.compare(function, a, axis, accuracy="high")


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64", "complex128"])
def test_exact_sums_along_a_long_axis(blocks, dtype):
    a = blocks.values((3000, 4), dtype)
    if a.dtype.kind != "i":
        a *= 10.0 ** blocks.random.integers(-30, 30, a.shape)
        a[1500:2990] = -a[:1490]
        a[5, 1], a[5, 2], a[2500, 2] = np.inf, np.inf, -np.inf
    for function, chunks in itertools.product([rowcol.sum, rowcol.mean], [None, (700, 3), (1100, 4)]):
        blocks.compare(function, a, 0, accuracy="high", chunks=chunks)
        blocks.compare(function, a[:, 0], accuracy="high")


def test_partial_sums_are_neither_rounded_nor_overflow(blocks):
    blocks.compare(rowcol.sum, np.float32([1e8, 1, -1e8, 1]), chunks=2)
    blocks.compare(rowcol.mean, np.float32([3e38] * 4), chunks=2)
    blocks.compare(rowcol.sum, np.float32([3e38] * 4), chunks=2)
    blocks.compare(rowcol.mean, np.complex64([np.inf, 1j]), chunks=1)
    blocks.compare(rowcol.sum, np.array([1e308, 1e308, -1e308, -1e308, 1]), accuracy="high", chunks=2)


@pytest.mark.parametrize("function", EXTREMA)
def test_the_first_nan_or_the_first_of_equals_wins(blocks, function):
    ties = blocks.random.integers(-2, 3, (6, 7, 4))
    holes = np.where(blocks.random.random(ties.shape) < 0.05, np.nan, ties)
    for axis in (None, 1):
        blocks.compare(function, ties > 0, axis)
        blocks.compare(function, holes, axis)
        blocks.compare(function, ties.astype(np.int8), axis, magnitude=True)
        blocks.compare(function, ties + 1j * ties[::-1], axis, magnitude=True)
    blocks.compare(function, np.array([[0, 0, 1, -1], [1, -1, 0, 0]]), chunks=(2, 2))


def test_arrays_without_axes_or_elements(blocks):
    for function in (rowcol.sum, rowcol.mean, rowcol.max_with_index):
        blocks.compare(function, np.array(3))
        blocks.compare(function, np.ones((0, 3), np.float32), 1)
    empty = np.ones((0, 3))
    for function in (rowcol.sum, rowcol.mean, rowcol.transpose, rowcol.summed_area, rowcol.box_filter):
        blocks.compare(function, empty)
    blocks.compare(rowcol.mean, empty + 1j, 0)
    blocks.compare(rowcol.matmul, empty.T, empty)
    blocks.compare(rowcol.unmix, empty, np.eye(3))


def test_transpose(blocks):
    blocks.compare(rowcol.transpose, blocks.values((9, 5), "bool"))
    blocks.compare(rowcol.transpose, blocks.values((3, 9, 5), "complex64"), conjugate=True)


@pytest.mark.parametrize("accuracy", ["standard", "high"])
def test_matmul(blocks, accuracy):
    options = {"accuracy": accuracy, "tolerance": 1e-13}
    for left, right in itertools.product([(7,), (5, 7), (2, 1, 5, 7)], [(7,), (7, 4), (3, 7, 4)]):
        a, b = blocks.values(left, "float64"), blocks.values(right, "float32")
        blocks.compare(rowcol.matmul, a, b, alpha=-2, **options)
    a, b = blocks.values((2, 6, 6), "complex128"), blocks.values((6, 6), "complex128")
    for op_a, op_b in [("adjoint", "none"), ("none", "transpose"), ("transpose", "adjoint")]:
        blocks.compare(rowcol.matmul, a, b, op_a=op_a, op_b=op_b, alpha=1j, **options)
    blocks.compare(rowcol.matmul, b[0], b, op_a="adjoint", **options)
    blocks.compare(rowcol.matmul, a * np.nan, b, alpha=0, **options)


def test_an_accurate_product_adds_no_rounded_parts(blocks):
    a, ones = np.float32([[1e8, 1, -1e8, 1]] * 3), np.ones((4, 2), np.float32)
    blocks.compare(rowcol.matmul, a, ones, accuracy="high", chunks=2)


@pytest.mark.parametrize("border", ["shrink", "reflect", "nearest", "constant", "mirror", "wrap"])
def test_box_filter(blocks, border):
    image, mask = blocks.values((17, 13, 2), "uint8"), blocks.random.random((17, 13)) < 0.8
    floats = blocks.values((17, 13), "float64")
    floats[3, 4] = np.nan
    for radius in (1, (0, 5), (7, 2), 40):
        blocks.compare(rowcol.box_filter, image, radius, border=border, rounding="nearest", mask=mask)
        blocks.compare(rowcol.box_filter, floats, radius, border=border, tolerance=1e-13)
    blocks.compare(rowcol.box_filter, image[..., 0], 4, border=border, mask=mask, dtype="int32", chunks=3)


@pytest.mark.parametrize("mode", ["max", "min", "mean", "sum"])
def test_pool(blocks, mode):
    image = blocks.values((17, 13, 2), "int16")
    for size, stride in [(2, None), (3, 1), ((2, 5), (5, 3)), (13, 2), (1, 10**12)]:
        blocks.compare(rowcol.pool, image, size, stride=stride, mode=mode)
    blocks.compare(rowcol.pool, image[..., 0], 7, stride=2, mode=mode, chunks=3)


@pytest.mark.parametrize("axes", [(-2, -1), (3, 1), (0, 1)])
def test_windows_along_any_axes(blocks, axes):
    stack = blocks.values((5, 9, 7, 8), "int16")
    mask = blocks.random.random([stack.shape[axis] for axis in axes]) < 0.8
    for border in ("shrink", "mirror", "wrap"):
        blocks.compare(rowcol.box_filter, stack, size=(2, 6), axes=axes, border=border, mask=mask)
    blocks.compare(rowcol.pool, stack, (2, 3), stride=(1, 2), axes=axes)
    blocks.compare(rowcol.summed_area, stack, axes=axes)


def test_summed_area(blocks):
    for dtype in ("bool", "uint8", "int64", "uint64"):
        blocks.compare(rowcol.summed_area, blocks.values((11, 9, 2), dtype))
    blocks.compare(rowcol.summed_area, blocks.values((11, 9), "complex64"), tolerance=1e-13)
    floats = blocks.values((11, 9), "float32")
    floats[8, 2], floats[2, 6], floats[4, 4] = np.nan, np.inf, -np.inf
    for chunks in (None, (1, 4), 3):
        blocks.compare(rowcol.summed_area, floats, tolerance=1e-13, chunks=chunks)


def test_unmix_and_angles(blocks):
    cube, mask = blocks.cube(), blocks.random.random((14, 14)) < 0.8
    spectra = rowcol.endmembers(cube, 4).spectra
    cube[2, 3, 4] = -1
    options = {"bands": slice(1, None), "ignore_value": -1, "tolerance": 1e-9}
    for constraint in ("full", "nonnegative", "none", "scaled", "sum"):
        blocks.compare(rowcol.unmix, cube, spectra, constraint=constraint, mask=mask, **options)
    abundances = blocks.random.random((14, 14, 4))
    blocks.compare(rowcol.residual, cube, spectra, abundances, mask=mask, **options)
    blocks.compare(rowcol.residual, cube[0], spectra, abundances[0], **options)
    blocks.compare(rowcol.unmix, cube[0].astype(np.float32), spectra, mask=mask[0], tolerance=1e-6)
    blocks.compare(rowcol.classify, cube, spectra, max_angle=0.2, mask=mask, **options)
    for a, b in [(cube, spectra + 1), (cube[0], spectra[0] + 1), (spectra[0], spectra[1])]:
        blocks.compare(rowcol.spectral_angle, a, b, **options)


def test_one_dask_operand_is_enough(blocks):
    a, mask, make = blocks.values((6, 6), "float64"), np.eye(6) == 0, blocks.kind.make
    blocks.check(rowcol.matmul(make(a), blocks.cut(a)), a @ a, 1e-13)
    blocks.check(rowcol.box_filter(make(a), mask=blocks.cut(mask)), rowcol.box_filter(a, mask=mask), 1e-13)
    blocks.check(rowcol.unmix(blocks.cut(a), make(a[:2]), device="cpu"), rowcol.unmix(a, a[:2]), 1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_endmembers(blocks, method):
    cube, mask = blocks.cube(), blocks.random.random((14, 14)) < 0.8
    mask[:7, :7] = False
    mask[9, 9] = True
    options = {"method": method, "seed": 3}
    blocks.compare_endmembers(cube, 6, **options)
    blocks.compare_endmembers(cube, 1, **options)
    blocks.compare_endmembers(cube, None, chunks=(14, 14, 2), **options)
    blocks.compare_endmembers(cube[0].astype(np.float32), 4, chunks=(1, 9), **options)
    blocks.compare_endmembers(np.tile((cube[:5, :5] * 999).astype(np.int16), (2, 3, 1)), 5, **options)
    cube[8, 1, 0], cube[10, 2, 3], cube[11, 11, 8] = np.nan, -1, np.nan
    options |= {"mask": mask, "bands": range(8), "ignore_value": -1}
    blocks.compare_endmembers(cube, 5, chunks=(7, 7, 9), **options)
    if method != "vca":
        blocks.compare_endmembers(cube, 5, first=9 * 14 + 9, **options)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fill", [0, -0.1])
def test_a_block_that_is_all_dark(blocks, method, fill):
    cube = blocks.cube()
    cube[:4, :4] = fill
    blocks.compare_endmembers(cube, 5, chunks=(4, 4, 9), method=method)


def test_count_endmembers(blocks):
    cube, mask = blocks.cube(), blocks.random.random((14, 14)) < 0.8
    counted = rowcol.count_endmembers(blocks.cut(cube), mask=blocks.cut(mask), bands=range(8))
    assert counted == rowcol.count_endmembers(cube, mask=mask, bands=range(8))


@pytest.mark.parametrize(("name", "side"), [("Samson", 95), ("Jasper", 100)])
def test_public_scenes(blocks, data, name, side):
    stored = pytest.importorskip("scipy.io").loadmat(data / "hyper" / name.lower() / f"{name}.mat")
    cube = stored["Y"].T.reshape(side, side, -1)
    for method in METHODS:
        blocks.compare_endmembers(cube, 6, chunks=(40, 60, -1), method=method)
    assert rowcol.count_endmembers(blocks.cut(cube)) == rowcol.count_endmembers(cube)


@pytest.mark.parametrize(
    ("call", "chunks"),
    [
        (lambda a: rowcol.sum(a, 0, accuracy="high"), (4, 64)),
        (lambda a: rowcol.matmul(a, a, accuracy="high"), (64, 4)),
        (lambda a: rowcol.unmix(a, np.eye(2, 64)), (64, 4)),
        (lambda a: rowcol.box_filter(a, 9), 8),
        (lambda a: rowcol.pool(a, 2, stride=60), 8),
        (rowcol.summed_area, 8),
    ],
)
def test_no_task_holds_the_whole_array(call, chunks):
    sizes = []
    with dask.callbacks.Callback(posttask=lambda key, block, *_: sizes.append(getattr(block, "size", 0))):
        dask.persist(call(da.ones((64, 64), chunks=chunks)), scheduler="synchronous", optimize_graph=False)
    assert 0 < max(sizes) <= 64 * 64 / 2


def test_importing_rowcol_does_not_import_dask():
    code = "import rowcol, sys; rowcol.sum([1]); assert 'dask' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
