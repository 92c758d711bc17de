"""Summed-area tables, smoothing and pooling against NumPy and SciPy, from Python and the command line."""

from pathlib import Path

import numpy as np
import pytest
import rowcol
from hypothesis import given
from hypothesis import strategies as st
from image_checks import need_format
from kinds import need, need_gpu
from numpy.lib.stride_tricks import sliding_window_view
from strided_arrays import TYPES, draw_array

BORDERS = ["shrink", "reflect", "nearest", "constant", "mirror", "wrap"]
SIDES = st.integers(1, 6) | st.sampled_from([16, 37, 70])
SHAPES = st.tuples(SIDES, SIDES) | st.tuples(SIDES, SIDES, st.integers(1, 4))
RADII = st.integers(0, 3) | st.sampled_from([8, 9, 40])


def widened(a):
    return a.astype(np.result_type(a.dtype, "float64"))


def scipy_means(a, radius, border):
    """In float64. Shrunken windows are zero-padded ones over their share of real cells."""
    size = (*(2 * np.broadcast_to(radius, 2) + 1), 1)[: a.ndim]
    uniform_filter = need("scipy.ndimage").uniform_filter
    if border != "shrink":
        return uniform_filter(widened(a), size, mode=border)
    return uniform_filter(widened(a), size, mode="constant") / uniform_filter(
        np.ones(a.shape), size, mode="constant"
    )


def assert_are_means(found, means, dtype):
    """SciPy's running sums err a little; no mean of so few integers is that close to a whole number."""
    assert found.dtype == dtype
    if dtype.kind in "iu":
        np.testing.assert_array_equal(found, np.trunc(means + np.copysign(1e-7, means)))
    else:
        np.testing.assert_allclose(found, means, rtol=0, atol=1e-6 * max(1, abs(means).max()))


def numpy_table(a):
    sums = (a.astype("int64") if a.dtype.kind in "biu" else widened(a)).cumsum(0).cumsum(1)
    return np.pad(sums, [(1, 0), (1, 0), (0, 0)][: a.ndim])


@given(st.data(), SHAPES, RADII | st.tuples(RADII, RADII), st.sampled_from(BORDERS))
def test_box_filter(kind, drawn, shape, radius, border):
    a, twin = draw_array(drawn.draw, kind, shape, TYPES[1:])
    result = rowcol.box_filter(a, radius, border=border, device=kind.device)
    assert kind.owns(result)
    assert_are_means(kind.read(result), scipy_means(twin, radius, border), twin.dtype)


@given(st.data(), SHAPES, st.sampled_from(["max", "min", "mean", "sum"]))
def test_pool(kind, drawn, shape, mode):
    a, twin = draw_array(drawn.draw, kind, shape, TYPES[1:-2], special=[np.nan, np.inf])
    size = tuple(drawn.draw(st.integers(1, side)) for side in shape[:2])
    stride = drawn.draw(st.none() | st.tuples(st.integers(1, 3), st.integers(1, 3)))
    down, across = stride or size
    expected = getattr(np, mode)(sliding_window_view(twin, size, (0, 1))[::down, ::across], axis=(-2, -1))
    result = rowcol.pool(a, size, stride=stride, mode=mode, device=kind.device)
    assert kind.owns(result)
    np.testing.assert_allclose(kind.read(result), expected, rtol=1e-6 if mode == "mean" else 0, strict=True)


@given(st.data(), SHAPES)
def test_summed_area_and_its_rectangles(kind, drawn, shape):
    a, twin = draw_array(drawn.draw, kind, shape)
    table = rowcol.summed_area(a, device=kind.device)
    np.testing.assert_array_equal(kind.read(table), numpy_table(twin), strict=True)
    rectangles = np.sort(np.random.default_rng(0).integers(0, np.add(shape[:2], 1), (9, 2, 2)), 1).reshape(
        9, 4
    )
    sums = rowcol.rectangle_sums(table, kind.make(rectangles), device=kind.device)
    assert kind.owns(sums)
    expected = [widened(twin)[top:bottom, left:right].sum((0, 1)) for top, left, bottom, right in rectangles]
    np.testing.assert_array_equal(kind.read(sums), expected)


@given(
    st.data(), st.lists(st.integers(1, 5) | st.just(21), min_size=2, max_size=4), st.sampled_from(BORDERS[1:])
)
def test_any_axes_and_sizes(kind, drawn, shape, border):
    a, twin = draw_array(drawn.draw, kind, tuple(shape), TYPES[1:-2])
    axes = tuple(drawn.draw(st.permutations(range(len(shape))))[:2])
    given_axes = axes[0] - len(shape), axes[1]
    size = drawn.draw(st.tuples(*[st.integers(1, 6) | st.sampled_from([18, 44])] * 2))
    sizes = [dict(zip(axes, size, strict=True)).get(axis, 1) for axis in range(len(shape))]
    smooth = rowcol.box_filter(a, size=size, axes=given_axes, border=border, device=kind.device)
    assert_are_means(
        kind.read(smooth), need("scipy.ndimage").uniform_filter(widened(twin), sizes, mode=border), twin.dtype
    )

    size = [min(length, shape[axis]) for length, axis in zip(size, axes, strict=True)]
    largest = rowcol.pool(a, size, stride=1, axes=given_axes, device=kind.device)
    np.testing.assert_array_equal(
        kind.read(largest), sliding_window_view(twin, size, axes).max((-2, -1)), strict=True
    )

    table = rowcol.summed_area(a, axes=given_axes, device=kind.device)
    sums = rowcol.rectangle_sums(table, kind.make([[0, 0, *size]]), axes=given_axes, device=kind.device)
    expected = np.moveaxis(widened(twin), axes, (0, 1))[: size[0], : size[1]].sum((0, 1))
    np.testing.assert_array_equal(kind.read(sums), np.expand_dims(expected, max(axes) - 1))


@pytest.mark.parametrize("place", ["cpu", "cuda"])
@pytest.mark.parametrize("layout", ["contiguous_format", "channels_last"])
def test_pytorchs_layout(place, layout):
    torch = need("torch", gpu=place == "cuda")
    functional = torch.nn.functional
    a = torch.randn(5, 6, 28, 30, device=place).to(memory_format=getattr(torch, layout))
    a[1, 2, 3, 4] = torch.nan
    for found, expected in [
        (rowcol.pool(a, 3, stride=2, axes=(-2, -1)), functional.max_pool2d(a, 3, 2)),
        (rowcol.pool(a, (2, 5), mode="mean", axes=(2, 3)), functional.avg_pool2d(a, (2, 5))),
        (rowcol.box_filter(a, 2, axes=(-2, -1)), functional.avg_pool2d(a, 5, 1, 2, count_include_pad=False)),
        (
            rowcol.box_filter(a, size=4, axes=(-2, -1)),
            functional.avg_pool2d(a, 4, 1, 2, count_include_pad=False)[..., :-1, :-1],
        ),
        (
            rowcol.box_filter(a, border="wrap", axes=(-2, -1)),
            functional.avg_pool2d(functional.pad(a, [1] * 4, "circular"), 3, 1),
        ),
        (rowcol.summed_area(a, axes=(-2, -1))[..., 1:, 1:], a.double().cumsum(2).cumsum(3)),
    ]:
        torch.testing.assert_close(found, expected, equal_nan=True)


def test_mask_rounding_dtype_and_out(kind):
    a, mask = kind.make(np.uint8([[1, 2, 90, 4]])), kind.make([[True, True, False, True]])
    smooth = rowcol.box_filter(a, rounding="nearest", mask=mask, device=kind.device)
    assert kind.read(smooth).tolist() == [[2, 2, 90, 4]]
    own_type = kind.make(np.float32(0)).dtype
    assert kind.read(rowcol.box_filter(a, mask=mask, dtype=own_type)).tolist() == [[1.5, 1.5, 90, 4]]
    if kind.writable:
        assert rowcol.box_filter(a, np.array([0, 1]), out=a, device=kind.device) is a
        assert kind.read(a).tolist() == [[1, 31, 32, 47]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: rowcol.box_filter(a, 1.5), TypeError, "box_filter: radius must be one integer or two"),
        (lambda a: rowcol.box_filter(a, (1, 2, 3)), TypeError, "radius must be one integer or two"),
        (lambda a: rowcol.box_filter(a, "12"), TypeError, "radius must be one integer or two"),
        (lambda a: rowcol.box_filter(a, 1 << 70), ValueError, "the radius is out of range"),
        (lambda a: rowcol.box_filter(a, border="tile"), ValueError, "unknown border"),
        (lambda a: rowcol.box_filter(a, 2, size=4), ValueError, "the radius or the size, not both"),
        (lambda a: rowcol.box_filter(a, size=0), ValueError, "the size is 0"),
        (lambda a: rowcol.box_filter(a, axes=1), TypeError, "box_filter: axes must be two integers"),
        (lambda a: rowcol.box_filter(a, axes=(0, 1.0)), TypeError, "axes must be two integers"),
        (lambda a: rowcol.pool(a, 1, axes=(0, -2)), ValueError, "two different ones"),
        (lambda a: rowcol.summed_area(a, axes=(1, 2)), ValueError, "axis 2 is out of"),
        (lambda a: rowcol.box_filter(a, dtype="float16"), TypeError, "box_filter: .*float16"),
        (lambda a: rowcol.box_filter(a, dtype="real"), TypeError, "box_filter: .*real"),
        (lambda a: rowcol.box_filter(a, mask=[True]), ValueError, "the mask is 1, but the image has 2x3"),
        (lambda a: rowcol.box_filter(a, mask=a[..., None]), ValueError, "a mask has no channels"),
        (lambda a: rowcol.pool(a, 1, dtype="float32"), ValueError, 'only the mode "mean"'),
        (lambda a: rowcol.pool(a, 1, mode="mean", dtype="uint8"), TypeError, "use a floating type"),
        (lambda a: rowcol.rectangle_sums(a[:0], [0, 0, 0, 0]), ValueError, "gives at least 1x1"),
        (lambda a: rowcol.pool(a, None), TypeError, "pool: size must be"),
        (lambda a: rowcol.pool(a, 3), ValueError, "a window of 3x3 does not fit"),
        (lambda a: rowcol.pool(a, 1, stride=0), ValueError, "the stride is 0x0"),
        (lambda a: rowcol.summed_area(a[0]), ValueError, "summed_area: the image must have rows and columns"),
        (lambda a: rowcol.rectangle_sums(a, [0, 0, 1, 3]), ValueError, "rectangle 0 is"),
    ],
)
def test_wrong_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(np.ones((2, 3)))


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        need_gpu()
    return request.param


@pytest.mark.parametrize("folder", ["images", "formats/png", "formats/pnm", "formats/tiff"])
@pytest.mark.filterwarnings("ignore::rowcol.FileWarning")
def test_sample_images(data, device, folder):
    paths = sorted((data / folder).glob("*.[pt]*"))
    assert paths
    for path in paths:
        need_format(path.name)
        image = rowcol.load(path)
        np.testing.assert_array_equal(rowcol.summed_area(image, device=device), numpy_table(image))
        for border in BORDERS:
            for radius in (1, 3, 25):
                smooth = rowcol.box_filter(image, radius, border=border, device=device)
                assert_are_means(smooth, scipy_means(image, radius, border), image.dtype)
        largest = need("scipy.ndimage").maximum_filter(image, (5, 5, 1)[: image.ndim])[2:-2, 2:-2]
        np.testing.assert_array_equal(rowcol.pool(image, 5, stride=1, device=device), largest, strict=True)


def test_the_command_takes_a_stack_of_pages(command):
    need_format("stack.tif")
    stack = np.arange(72, dtype="uint8").reshape(3, 4, 6)
    need("tifffile").imwrite("stack.tif", stack, photometric="minisblack")
    command("pool stack.tif --pages all --size 2 --axes -2,-1 -o small.npy")
    np.testing.assert_array_equal(np.load("small.npy"), stack[:, 1::2, 1::2])


def test_the_command_smooths_a_photograph(command, data, device):
    need_format("smooth.png")
    photo = data / "images/camera.png"
    done = command(["box-filter", photo, "--radius", "3", "-o", "smooth.png", "--device", device, "--report"])
    assert f"box_filter on {device}" in done.stderr
    assert_are_means(
        rowcol.load("smooth.png"), scipy_means(rowcol.load(photo), 3, "shrink"), np.dtype("uint8")
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("box-filter a.pgm", "3,3,4\n3,3,4\n"),
        ("box-filter a.pgm --radius 0x1 --rounding nearest", "2,2,3\n5,5,6\n"),
        ("box-filter a.pgm --radius 0,1 --border constant", "1,2,1\n3,5,3\n"),
        ("box-filter a.pgm --mask mask.csv --to float32", "2.5,2,4.5\n2.5,5,4.5\n"),
        ("box-filter a.pgm --mask mask.raw --shape 2x3 --dtype uint8", "2,2,4\n2,5,4\n"),
        ("pool a.pgm --size 1x2 --mode mean --to uint8 --rounding nearest", "2\n5\n"),
        ("box-filter a.pgm --size 1x2 --border wrap --to float32", "2,1.5,2.5\n5,4.5,5.5\n"),
        ("box-filter a.pgm --radius 1x0 --axes 1,0 --border mirror", "1,2,2\n4,5,5\n"),
        ("pool a.pgm --size 3x1 --axes -1,-2", "3\n6\n"),
        ("rectangle-sums table.npy corner.csv --axes=-1,0", "3\n"),
        ("pool a.pgm --size 2", "5\n"),
        ("pool a.pgm --size 1x2 --stride 1 --mode mean", "1.5,2.5\n4.5,5.5\n"),
        ("summed-area a.pgm --json", "[[0, 0, 0, 0], [0, 1, 3, 6], [0, 5, 12, 21]]\n"),
        ("rectangle-sums table.npy rectangles.csv", "21\n11\n"),
    ],
)
def test_commands(command, line, expected):
    Path("a.pgm").write_text("P2 3 2 255 1 2 3 4 5 6\n")
    Path("mask.csv").write_text("1,0,1\n1,0,1\n")
    Path("mask.raw").write_bytes(bytes([1, 0, 1, 1, 0, 1]))
    Path("rectangles.csv").write_text("0,0,2,3\n1,1,2,3\n")
    Path("corner.csv").write_text("0,0,2,1\n")
    command("summed-area a.pgm -o table.npy")
    done = command(line)
    assert (done.stdout, done.stderr) == (expected, "")
