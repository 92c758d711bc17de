"""Reductions with NumPy's options, and variances and norms, against NumPy."""

import warnings

import numpy as np
import pytest
import rowcol
from hypothesis import given
from hypothesis import strategies as st
from kinds import KINDS, need
from strided_arrays import draw_array

AxisError = getattr(np, "exceptions", np).AxisError
NAMES = ["sum", "mean", "var", "std", "norm", "max", "min", "argmax", "argmin"]


def by_numpy(name, a, axis, keepdims=False, skip_nan=False, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        wide = a.astype(np.promote_types(a.dtype, np.float64))
        if name == "norm":
            return np.sqrt(by_numpy("sum", abs(wide) ** 2, axis, keepdims, skip_nan))
        call = getattr(np, "nan" * skip_nan + name)
        return call(a if name == "sum" and a.dtype.kind in "iu" else wide, axis, keepdims=keepdims, **options)


def draw_call(draw, kind):
    shape = tuple(draw(st.lists(st.sampled_from([1, 2, 3, 9, 20]), max_size=4)))
    a, twin = draw_array(draw, kind, shape, special=[np.nan])
    name = draw(st.sampled_from(NAMES[:5] if twin.dtype.kind == "c" else NAMES))
    axes = st.sampled_from(range(-len(shape), len(shape))) if shape else st.nothing()
    several = st.lists(axes, unique_by=lambda axis: axis % len(shape)).map(tuple) if shape else st.just(())
    axis = draw(st.none() | axes if name.startswith("arg") else several | axes | st.none())
    options = {"keepdims": draw(st.booleans()), "skip_nan": draw(st.booleans())}
    if name in ("var", "std"):
        options["ddof"] = draw(st.sampled_from([0, 1, 1.5]))
    return name, a, twin, axis, options


def check_call(name, twin, axis, options, compute):
    try:
        expected = by_numpy(name, twin, axis, **options)
    except ValueError:
        with pytest.raises(ValueError, match="All-NaN"):
            compute()
        return
    found = compute()
    assert found.shape == expected.shape
    tolerance = 2 * np.finfo(found.dtype).eps + 1e-13 if found.dtype.kind in "fc" else 0
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


@given(st.data())
@pytest.mark.parametrize("batch", range(4))
def test_any_layout_and_options(kind, batch, data):
    data.draw(st.lists(st.integers(), min_size=batch, max_size=batch))
    name, a, twin, axis, options = draw_call(data.draw, kind)
    call = getattr(rowcol, name)
    check_call(name, twin, axis, options, lambda: kind.read(call(a, axis, device=kind.device, **options)))


@given(st.data())
@pytest.mark.parametrize("accuracy", ["standard", "high"])
@pytest.mark.parametrize("blocks", ["numpy", "cupy_gpu"])
def test_dask_arrays_in_any_chunks(blocks, accuracy, data):
    da, kind = need("dask.array"), KINDS[blocks]()
    name, a, twin, axis, options = draw_call(data.draw, kind)
    chunks = tuple(max(1, length // data.draw(st.integers(1, 3))) for length in twin.shape)
    extra = {"accuracy": accuracy} if name in ("sum", "mean") else {}
    lazy = getattr(rowcol, name)(da.from_array(a, chunks, asarray=False), axis, **options, **extra)

    def compute():
        found = kind.read(lazy.compute(scheduler="sync"))
        assert (found.shape, found.dtype) == (lazy.shape, lazy.dtype)
        return found

    check_call(name, twin, axis, options, compute)


@pytest.mark.parametrize("accuracy", ["standard", "high"])
def test_dask_skips_blocks_of_nan(accuracy):
    a = np.random.default_rng(1).integers(-3, 4, (40, 3, 90)).astype(np.float32)
    a[:20, :, :50] = a[:, 1] = np.nan
    lazy = need("dask.array").from_array(a, (10, 2, 25))
    for name, extra in [("mean", {"accuracy": accuracy}), ("max", {"magnitude": True}), ("var", {})]:
        found, expected = (getattr(rowcol, name)(each, (0, 2), skip_nan=True, **extra) for each in (lazy, a))
        np.testing.assert_array_equal(found.compute(), expected)
    with pytest.raises(ValueError, match="argmax: All-NaN slice"):
        rowcol.argmax(lazy, 0, skip_nan=True).compute()


def test_dask_neither_cancels_nor_overflows():
    da, steps = need("dask.array"), np.arange(1000) % 7
    assert rowcol.var(da.from_array(2**62 + steps, 90)).compute() == pytest.approx(steps.var(), rel=1e-14)
    assert rowcol.std(da.from_array(2.0**1000 * steps, 90)).compute() / 2.0**1000 == pytest.approx(
        steps.std(), rel=1e-14
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("axis", [2, -3, 2**70])
def test_a_bad_axis_is_numpys_error(name, axis):
    with pytest.raises(AxisError, match=f"^{name}: .*out of range"):
        getattr(rowcol, name)(np.ones((2, 3)), axis)


def test_other_bad_arguments():
    a = np.ones((2, 3))
    with pytest.raises(ValueError, match="axis 1 is repeated") as caught:
        rowcol.sum(a, (1, -1))
    assert not isinstance(caught.value, AxisError)
    with pytest.raises(TypeError, match="positions"):
        rowcol.max_with_index(a, (0,))
    with pytest.raises(TypeError, match="an axis must be an integer"):
        rowcol.var(a, (0, 1.0))
    with pytest.raises(TypeError, match="ddof"):
        rowcol.var(a, ddof="1")
    with pytest.raises(ValueError, match="ddof is NaN"):
        rowcol.std(a, ddof=np.nan)


def test_a_real_photograph_and_scene(kind, data):
    photograph = rowcol.load(data / "images/camera.png")
    cube = np.array(rowcol.load(next((data / "hyper/envi").rglob("*.hdr"))), np.float32)
    cube[cube <= np.median(cube)] = np.nan
    for a, axis in [(photograph, 0), (photograph, None), (cube, (0, 1)), (cube, -1)]:
        for name in NAMES[:7]:
            found = kind.read(getattr(rowcol, name)(kind.make(a), axis, skip_nan=True, device=kind.device))
            check_call(name, a, axis, {"skip_nan": True}, lambda found=found: found)


def test_the_commands(command):
    a = np.random.default_rng(1).random((3, 4, 5))
    a[1, 2, 3] = np.nan
    np.save("a.npy", a)
    for name in NAMES[:7]:
        command(f"{name} a.npy --axis 0,-1 --keepdims --skip-nan -o {name}.npy")
        check_call(
            name, a, (0, 2), {"keepdims": True, "skip_nan": True}, lambda name=name: np.load(f"{name}.npy")
        )
    assert float(command("var a.npy --ddof 1 --skip-nan").stdout) == pytest.approx(np.nanvar(a, ddof=1))
    assert "--axis" in command("sum a.npy --axis 0,", status=2).stderr
