"""Endmembers and abundances from Python, against NumPy, SciPy and the public scenes."""

import numpy as np
import pytest
import rowcol
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal
from scenes import grow_simplex, mix
from scipy.optimize import linear_sum_assignment, nnls

RANDOM = np.random.default_rng(8)
CUBE, SPECTRA = mix(RANDOM.random, RANDOM.standard_normal, 30, 40)
PIXELS = CUBE.reshape(-1, 40)


def public_scene(data, name):
    variables = scipy.io.loadmat(data / "hyper" / name.lower() / f"{name}.mat")
    return variables["Y"].T, variables["GT"]


def mean_angle(spectra, reference):
    angles = rowcol.spectral_angle(spectra, reference)
    return angles[linear_sum_assignment(angles)].mean()


def test_each_kind_of_array_matches_numpy_and_scipy(kind):
    cube, on = kind.make(CUBE), {"device": kind.device}
    found = rowcol.endmembers(cube, 12, mask=kind.make(np.ones((30, 30), bool)), **on)
    abundances = rowcol.unmix(cube, found.spectra, constraint="nonnegative", **on)
    angles = rowcol.spectral_angle(cube, kind.make(SPECTRA), **on)
    assert all(map(kind.owns, (*found, abundances, angles)))

    expected = grow_simplex(np, PIXELS, 12)
    assert_array_equal(kind.read(found.indices), expected)
    assert_array_equal(kind.read(found.spectra), PIXELS[expected])
    edges = PIXELS[expected[1:]] - PIXELS[expected[0]]
    volume = np.linalg.det(edges @ edges.T) ** 0.5 / np.prod(np.arange(1, 12))
    assert_allclose(kind.read(found.log_volumes)[-1], np.log(volume))
    wanted = [nnls(PIXELS[expected].T, pixel)[0] for pixel in PIXELS]
    assert_allclose(kind.read(abundances).reshape(-1, 12), wanted, atol=1e-12)
    cosines = CUBE @ SPECTRA.T / np.linalg.norm(CUBE, axis=2)[..., None] / np.linalg.norm(SPECTRA, axis=1)
    assert_allclose(kind.read(angles), np.arccos(cosines))
    assert rowcol.count_endmembers(cube, **on) == rowcol.count_endmembers(CUBE, device="cpu")


@pytest.mark.parametrize(
    ("name", "pixels", "angle"),
    [
        ("Samson", [3944, 95, 2824, 3704, 3938, 8926, 6005, 4102, 2448, 3457, 0, 3931], 0.0642),
        ("Jasper", [5245, 4081, 8931, 6864, 5452, 666, 7525, 969, 8715, 9864, 1085, 2106], 0.1626),
    ],
)
def test_simplex_growing_picks_the_known_pixels(data, device, name, pixels, angle):
    cube, reference = public_scene(data, name)
    for stored in (np.ascontiguousarray(cube), np.asfortranarray(cube), cube.astype(np.float32)):
        found = rowcol.endmembers(stored, 12, device=device)
        assert found.indices.tolist() == pixels
    assert mean_angle(found.spectra[: len(reference)], reference) == pytest.approx(angle, abs=5e-5)


def test_nfindr_improves_on_jasper_ridge(data, device):
    cube, reference = public_scene(data, "Jasper")
    found = rowcol.endmembers(cube, 4, method="nfindr", device=device)
    assert mean_angle(found.spectra, reference) == pytest.approx(0.1257, abs=5e-5)


@pytest.mark.parametrize("name", ["Samson", "Jasper"])
def test_the_count_is_that_of_one_regression_for_each_band(data, device, name):
    pixels = public_scene(data, name)[0][::5, ::2].astype(np.float64)
    noise = np.empty_like(pixels)
    for band, values in enumerate(pixels.T):
        others = np.delete(pixels, band, axis=1)
        noise[:, band] = values - others @ np.linalg.solve(others.T @ others, others.T @ values)
    signal = pixels - noise
    directions = np.linalg.eigh(signal.T @ signal)[1]
    noise_power = ((noise**2).mean(0) + 1e-5 * (signal**2).mean()) @ directions**2
    expected = (((pixels @ directions) ** 2).mean(0) > 2 * noise_power).sum()
    assert rowcol.count_endmembers(pixels, device=device) == expected
    assert len(rowcol.endmembers(pixels, device=device).indices) == expected


@pytest.mark.parametrize(
    "bands",
    [slice(4, None, 2), range(4, 40, 2), np.arange(38, 3, -2), [b > 3 and b % 2 == 0 for b in range(40)]],
)
def test_bands_in_every_form_act_as_a_copy_would(bands):
    part = np.s_[..., 4::2]
    found = rowcol.endmembers(CUBE, 5, bands=bands)
    assert_array_equal(found.indices, rowcol.endmembers(CUBE[part], 5).indices)
    assert_allclose(
        rowcol.unmix(CUBE, found.spectra, bands=bands),
        rowcol.unmix(CUBE[part], found.spectra[part]),
        atol=1e-12,
    )
    assert rowcol.count_endmembers(CUBE, bands=bands) == rowcol.count_endmembers(CUBE[part])


def test_vca_does_not_blame_the_data_for_its_own_failure():
    random = np.random.default_rng(48)
    spectra = random.random((3, 20))
    lit = random.dirichlet(np.ones(3), 300) @ spectra * random.uniform(0.3, 1, (300, 1))
    with pytest.raises(ValueError, match="spans only 4 of the 5"):
        rowcol.endmembers(lit, 5, method="vca")
    with pytest.raises(ValueError, match="5000 bands are too many"):
        rowcol.endmembers(random.random((3, 5000)), 2, method="vca")


def test_vca_takes_a_pixel_whose_score_overflows():
    pixels = [[1, 0.5], [1, -0.5], [1e-200, 1], [1e-200, -1]]
    assert sorted(rowcol.endmembers(pixels, 2, method="vca").indices) == [2, 3]


def test_out_takes_three_arrays():
    out = np.empty(3, np.int64), np.empty((3, 40)), np.empty(3)
    found = rowcol.endmembers(CUBE, 3, out=out)
    assert all(result is given for result, given in zip(found, out, strict=True))
    assert_array_equal(out[0], grow_simplex(np, PIXELS, 3))


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"count": 2.5}, TypeError, "count must be an integer"),
        ({"count": 1 << 70}, ValueError, "count is out of range"),
        ({"seed": -1}, ValueError, "seed is out of range"),
        ({"method": "ppi"}, ValueError, 'unknown method "ppi"'),
        ({"bands": [True, False]}, ValueError, "2 flags, but there are 40 bands"),
        ({"bands": 3}, TypeError, "a sequence or a slice"),
        ({"bands": [1.5]}, TypeError, "a band must be an integer"),
        ({"bands": np.ones(40, np.uint8)}, ValueError, "band numbers, not a mask"),
        ({"ignore_value": "0"}, TypeError, "ignore_value must be a real number"),
    ],
)
def test_wrong_arguments_are_named(arguments, error, text):
    with pytest.raises(error, match=f"^endmembers: .*{text}"):
        rowcol.endmembers(CUBE, **{"count": 2} | arguments)
