"""Scaled and sum-only abundances, residuals, shade and classes, in Python and in the command."""

from pathlib import Path

import numpy as np
import pytest
import rowcol
from image_checks import need_format
from numpy.testing import assert_allclose, assert_array_equal
from scenes import mix, mix_similar
from scipy.io import loadmat
from scipy.optimize import nnls

RANDOM = np.random.default_rng(4)
MIXED, SPECTRA = mix(RANDOM.random, RANDOM.standard_normal, 6, 20, 4)
CUBE = MIXED * RANDOM.uniform(0.4, 1, (6, 6, 1))
BY_CLASS = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1]])


def misfit(cube, spectra, abundances):
    return np.sqrt(((cube - abundances @ spectra) ** 2).mean(-1))


def shares(abundances):
    return abundances / abundances.sum(-1, keepdims=True)


def nonnegative(cube, spectra):
    return np.apply_along_axis(lambda pixel: nnls(spectra.T, pixel, maxiter=10000)[0], -1, cube)


def shaded_fit(cube):
    return rowcol.unmix(cube, np.vstack([SPECTRA, np.zeros(20)]))[..., :-1]


@pytest.fixture
def files(command):
    rowcol.save("scene.hdr", CUBE)
    rowcol.save("library.sli", SPECTRA, metadata={"spectra_names": ["oak", "tile", "oak", "loam"]})
    Path("library.csv").write_text("names,cover\noak,tree\ntile,roof\noak,tree\nloam,soil\n")


@pytest.mark.parametrize(("make", "count"), [(mix, 30), (mix, 75), (mix_similar, 30), (mix_similar, 75)])
def test_many_spectra_agree_with_scipy(device, make, count):
    cube, spectra = make(RANDOM.random, RANDOM.standard_normal, 12, 120, count)
    expected = nonnegative(cube, spectra)
    assert_allclose(rowcol.unmix(cube, spectra, constraint="nonnegative", device=device), expected, atol=1e-8)
    assert_allclose(
        rowcol.unmix(cube, spectra, constraint="scaled", device=device), shares(expected), atol=1e-8
    )
    full = rowcol.unmix(cube, spectra, device=device)
    slopes = (full @ spectra - cube) @ spectra.T
    assert_allclose(full.sum(-1), 1, atol=1e-13)
    assert full.min() >= 0
    assert (slopes - slopes.min(-1, keepdims=True))[full > 0].max() < 1e-11
    assert_array_equal(rowcol.unmix(cube, spectra, device=device), full)


def test_sum_alone_is_least_squares_of_the_differences(device):
    rest = (CUBE - SPECTRA[0]) @ np.linalg.pinv(SPECTRA[1:] - SPECTRA[0])
    expected = np.concatenate([1 - rest.sum(-1, keepdims=True), rest], -1)
    assert_allclose(rowcol.unmix(CUBE, SPECTRA, constraint="sum", device=device), expected, atol=1e-13)


@pytest.mark.parametrize(("name", "error"), [("Samson", 0.003), ("Jasper", 0.006)])
def test_scaled_abundances_are_the_published_ones(data, device, name, error):
    file = loadmat(data / "hyper" / name.lower() / f"{name}.mat")
    spectra = file["GT"] / file["GT"].max(1, keepdims=True)
    found = rowcol.unmix(file["Y"], spectra, constraint="scaled", bands_axis=0, device=device)
    published = file["S_GT"].reshape(found.shape, order="F")
    assert np.sqrt(((found - published) ** 2).mean()) < error


def test_residual_takes_every_kind_of_cube(device):
    abundances = rowcol.unmix(CUBE, SPECTRA)
    expected = misfit(CUBE, SPECTRA, abundances)
    turned = np.moveaxis(CUBE, -1, 0)
    assert_allclose(rowcol.residual(turned, SPECTRA, abundances, bands_axis=0, device=device), expected)
    masked = np.ma.masked_array(CUBE, np.arange(CUBE.size).reshape(CUBE.shape) == 3)
    found = rowcol.residual(masked, SPECTRA, rowcol.unmix(masked, SPECTRA), device=device)
    assert np.flatnonzero(found.mask).tolist() == [0]
    assert_allclose(found.compressed(), expected.ravel()[1:])
    xarray = pytest.importorskip("xarray")
    labelled = xarray.DataArray(turned, dims=["band", "y", "x"])
    found = rowcol.residual(labelled, SPECTRA, rowcol.unmix(labelled, SPECTRA).transpose(), device=device)
    assert found.dims == ("y", "x")
    assert_allclose(found, expected)


@pytest.mark.filterwarnings("ignore:.*its values are already scaled")
def test_a_scene_is_fitted_in_its_scaled_units(command):
    extra = {"data gain values": [0.001] * 20, "data offset values": [-0.25] * 20}
    rowcol.save("stored.hdr", (CUBE + 0.25) * 1000)
    with Path("stored.hdr").open("a") as header:
        header.writelines(f"{key} = {{{', '.join(map(str, values))}}}\n" for key, values in extra.items())
    fit = shaded_fit(CUBE)
    found = rowcol.fractions("stored.hdr", SPECTRA, shade=True)
    assert_allclose(found.values, shares(fit), atol=1e-12)
    assert_allclose(found.residual, misfit(CUBE, SPECTRA, fit))
    out = np.empty((6, 6))
    assert rowcol.residual("stored.hdr", SPECTRA, fit, out=out) is out
    assert_allclose(out, found.residual)


@pytest.mark.parametrize(
    ("options", "flags", "fit"),
    [
        ({}, "", rowcol.unmix(CUBE, SPECTRA)),
        ({"shade": True}, "--shade", shaded_fit(CUBE)),
        ({"constraint": "scaled"}, "--constraint scaled", nonnegative(CUBE, SPECTRA)),
        ({"constraint": "sum", "shade": True}, "--constraint sum --shade", CUBE @ np.linalg.pinv(SPECTRA)),
    ],
)
@pytest.mark.parametrize("classes", [None, "cover"])
def test_the_residual_is_that_of_the_fit_behind_the_shares(command, files, options, flags, fit, classes):
    need_format("map.png")
    expected = shares(fit) @ BY_CLASS if classes else shares(fit)
    names = ["tree", "roof", "soil"] if classes else ["oak", "tile", "oak", "loam"]
    found = rowcol.fractions("scene.hdr", "library.sli", classes=classes, **options)
    assert found.names == names
    assert_allclose(found.values, expected, atol=1e-12)
    assert_allclose(found.residual, misfit(CUBE, SPECTRA, fit))

    flags += " --classes cover" if classes else ""
    command(f"unmix scene.hdr library.sli {flags} -o result/")
    command(f"unmix scene.hdr library.sli {flags} -o alone.hdr")
    for path in ("result/abundances.hdr", "alone.hdr"):
        assert_allclose(rowcol.load(path), expected, atol=1e-12)
        assert list(rowcol.file_info(path).metadata.band_names) == names
    assert_allclose(rowcol.load("result/residual.hdr").reshape(6, 6), found.residual)


def test_pixels_without_shares(files):
    cube = np.stack([CUBE[0, 0], -CUBE[0, 0], CUBE[0, 0], np.full(20, np.nan)])
    found = rowcol.fractions(cube, "library.sli", shade=True, classes="name", mask=[1, 1, 0, 1])
    assert found.names == ["oak", "tile", "loam"]
    assert_allclose(found.values.sum(1), [1, 0, np.nan, np.nan])
    assert_array_equal(np.isnan(found.residual), [False, False, True, True])


def test_useless_options_are_refused(command, files):
    with pytest.raises(ValueError, match="needs the constraint full or sum"):
        rowcol.fractions(CUBE, SPECTRA, shade=True, constraint="scaled")
    with pytest.raises(ValueError, match='no column of classes named "kind"; give "cover", or "name"'):
        rowcol.fractions(CUBE, "library.sli", classes="kind")
    assert "--constraint full or sum" in command("unmix scene.hdr --shade --constraint none", status=2).stderr
    assert "is for a library" in command("unmix scene.hdr --classes cover", status=2).stderr
    assert '"cover"' in command("unmix scene.hdr library.sli --classes kind -o result/", status=1).stderr
    assert not Path("result").exists()
