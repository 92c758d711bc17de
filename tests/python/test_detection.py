"""Classes, components and detectors from Python and the command, against Spectral Python."""

import json

import numpy as np
import pytest
import rowcol
import scipy.io
from image_checks import sample
from numpy.testing import assert_allclose, assert_array_equal
from scenes import mix

pytestmark = pytest.mark.filterwarnings("ignore::rowcol.FileWarning")

RANDOM = np.random.default_rng(8)
CUBE, SPECTRA = mix(RANDOM.random, RANDOM.standard_normal, 30, 40, 6)


@pytest.fixture
def spy():
    return pytest.importorskip("spectral")


@pytest.fixture(params=["Samson", "Jasper", "corn", "EnMAP"])
def real_cube(request, data):
    if request.param == "corn":
        return rowcol.load(data / "hyper/envi/corn-kernel-hyperspectral.hdr")[..., ::2].astype(float)
    if request.param == "EnMAP":
        request.getfixturevalue("gdal")
        scene = rowcol.open_scene(sample(data.parent, "scenes/enmap_potsdam_tile_128_96.tif"))
        return scene.cube[..., scene.good_bands].astype(float)
    pixels = scipy.io.loadmat(data / "hyper" / request.param.lower() / f"{request.param}.mat")["Y"].T
    side = round(len(pixels) ** 0.5)
    return pixels.reshape(side, side, -1).astype(float)


def assert_close(found, expected, share=1e-6):
    assert_allclose(found, expected, rtol=0, atol=share * np.nanmax(np.abs(expected)))


def assert_close_but_for_signs(found, expected):
    assert_close(found, expected * np.sign(np.nansum(found * expected, (0, 1))))


def test_real_scenes_match_spectral_python(spy, real_cube, device):
    cube, spectra = real_cube, real_cube[5, ::4]
    target, on = spectra.mean(0), {"device": device}
    assert_close(rowcol.detect(cube, **on), spy.rx(cube))
    assert_close(rowcol.detect(cube, target, **on), spy.ace(cube, target))
    assert_close(rowcol.detect(cube, spectra, **on), spy.ace(cube, spectra))
    assert_close(rowcol.detect(cube, target, "matched", **on), spy.matched_filter(cube, target))
    assert_array_equal(rowcol.classify(cube, spectra, **on), spy.spectral_angles(cube, spectra).argmin(-1))

    ours, theirs = rowcol.pca(cube, 20, **on), spy.principal_components(cube).reduce(num=20)
    assert_allclose(ours.variances, theirs.eigenvalues, 1e-8)
    assert_close(ours.mean, theirs.mean, 1e-13)
    assert_close_but_for_signs(ours.scores, theirs.transform(cube))
    ours, theirs = rowcol.mnf(cube, 20, **on), spy.mnf(spy.calc_stats(cube), spy.noise_from_diffs(cube))
    assert_allclose(ours.variances, theirs.napc.eigenvalues[:20], 1e-7)
    assert_close_but_for_signs(ours.scores, theirs.reduce(cube, num=20))
    assert_close(ours.scores, (cube - ours.mean) @ ours.components.T, 1e-11)
    assert_close(ours.components, rowcol.mnf(cube, 20, device="cpu").components)


def test_singular_covariances_take_the_pseudo_inverse(spy, real_cube, device):
    plain = real_cube[..., ::3]
    cube = np.dstack([plain, np.full(plain.shape[:2], 7.0), plain[..., 3:5]])
    target = cube[5, 5] * np.linspace(0.9, 1.1, cube.shape[-1])
    matched = spy.matched_filter(cube, target)
    assert_close(rowcol.detect(cube, device=device), spy.rx(cube))
    assert_close(rowcol.detect(cube, target, "matched", device=device), matched)
    # Its ACE and MNF take the root of the inverse, which does not exist here.
    length = spy.rx(target, spy.calc_stats(cube))
    assert_close(rowcol.detect(cube, target, device=device), matched**2 * length / spy.rx(cube))
    assert_close_but_for_signs(rowcol.mnf(cube, 5, device=device).scores, rowcol.mnf(plain, 5).scores)


def test_equal_variances_give_orthonormal_components():
    cube = np.vstack([np.eye(64), -np.eye(64)])
    found = rowcol.pca(cube, 5)
    assert_allclose(found.variances, 2 / 127)
    assert_close(found.components @ found.components.T, np.eye(5), 1e-12)
    assert_array_equal(rowcol.pca(np.ones((9, 64)), 2).variances, 0)


@pytest.mark.parametrize("ratio", [0.01, 0.3, 1 - 1e-4, 1 - 1e-10, 1 - 1e-14])
@pytest.mark.parametrize("rank", [3, 8, 96])
@pytest.mark.parametrize("is_diagonal", [False, True])
def test_a_few_components_are_eigenvectors_whatever_the_gaps(ratio, rank, is_diagonal):
    axes = np.eye(96)[::-1] if is_diagonal else np.linalg.qr(RANDOM.standard_normal((96, 96)))[0]
    half = (axes * np.sqrt(ratio) ** np.arange(96)[:, None])[:rank]
    cube = np.vstack([half, -half])
    found, covariance = rowcol.pca(cube, 8), np.cov(cube.T)
    assert_close(found.variances, np.linalg.eigvalsh(covariance)[:-9:-1], 1e-13)
    assert_close(found.components @ found.components.T, np.eye(8), 1e-12)
    assert_close(found.components @ covariance, found.variances[:, None] * found.components, 1e-12)


def test_fewer_pixels_than_bands(device):
    assert_allclose(rowcol.detect(CUBE[0, :9], device=device), 8 * 8 / 9)


@pytest.mark.parametrize("bands", [224, 285, 416, 425, 800])
@pytest.mark.parametrize("dtype", ["float32", "int16", "int32"])
def test_many_bands_and_pixels(device, bands, dtype):
    cube = (1000 * mix(RANDOM.random, RANDOM.standard_normal, 75, bands)[0]).astype(dtype)
    pixels = cube.reshape(-1, bands) - cube.mean((0, 1), float)
    expected = np.einsum("ij,ji->i", pixels, np.linalg.solve(np.cov(pixels.T), pixels.T))
    noise = np.cov((cube[:-1, :-1].astype(float) - cube[1:, 1:]).reshape(-1, bands).T) / 2
    for stored in cube, np.ascontiguousarray(cube.transpose(2, 0, 1)).transpose(1, 2, 0):
        assert_close(rowcol.detect(stored, device=device).ravel(), expected)
        components = rowcol.mnf(stored, 3, device=device).components
        assert_close(components @ noise @ components.T, np.eye(3), 1e-9)


def test_pixels_that_are_left_out_join_no_background(spy, device):
    cube, kept = CUBE.copy(), RANDOM.random((30, 30)) < 0.8
    cube[3, 4, 5], cube[7, 1, 0] = np.nan, -1
    found = rowcol.detect(cube, mask=kept, ignore_value=-1, device=device)
    kept[3, 4] = kept[7, 1] = False
    assert_close(found, np.where(kept, spy.rx(CUBE, spy.calc_stats(CUBE, kept)), np.nan))
    hidden = np.ma.masked_array(CUBE, np.broadcast_to(~kept[..., None], CUBE.shape))
    assert_close(rowcol.detect(hidden).filled(np.nan), found)
    assert_array_equal(rowcol.classify(hidden, SPECTRA).mask, ~kept)
    assert_array_equal(rowcol.pca(hidden, 1).scores.mask[..., 0], ~kept)


def test_each_kind_of_array(kind):
    cube, spectra, on = kind.make(CUBE), kind.make(SPECTRA), {"device": kind.device}
    found = (
        rowcol.classify(cube, spectra, **on),
        rowcol.detect(cube, spectra, **on),
        *rowcol.mnf(cube, 3, **on),
    )
    assert all(map(kind.owns, found))
    expected = rowcol.classify(CUBE, SPECTRA), rowcol.detect(CUBE, SPECTRA), *rowcol.mnf(CUBE, 3)
    for ours, theirs in zip(found, expected, strict=True):
        assert_close(kind.read(ours), theirs)


def test_labelled_and_lazy_arrays():
    xarray, da = pytest.importorskip("xarray"), pytest.importorskip("dask.array")
    cube = xarray.DataArray(CUBE, dims=("y", "x", "band")).transpose("band", ...)
    assert rowcol.pca(cube, 2).scores.dims == ("y", "x", "component")
    assert rowcol.classify(cube, SPECTRA).dims == rowcol.detect(cube, SPECTRA[0]).dims == ("y", "x")
    assert_close(rowcol.detect(cube), rowcol.detect(CUBE))
    for call in rowcol.detect, lambda a: rowcol.pca(a, 2), lambda a: rowcol.mnf(a, 2):
        with pytest.raises(TypeError, match="Dask collection would be computed whole"):
            call(da.from_array(CUBE))


def test_torch_traces_them():
    torch = pytest.importorskip("torch")
    cubes, spectra = torch.tensor(np.stack([CUBE, CUBE**2])), torch.tensor(SPECTRA)

    def study(cube):
        return (
            rowcol.classify(cube, spectra, 0.3),
            rowcol.detect(cube),
            rowcol.detect(cube, spectra[0]),
            *rowcol.pca(cube, 2),
            *rowcol.mnf(cube, 2),
        )

    compiled = torch.compile(study, backend="aot_eager", fullgraph=True)(cubes[1])
    for batched, traced, plain in zip(torch.vmap(study)(cubes), compiled, study(cubes[1]), strict=True):
        assert_array_equal(batched[1], plain)
        assert_array_equal(traced, plain)
    with pytest.raises(NotImplementedError, match="detect: rowcol has no rule"):
        rowcol.detect(cubes[0].requires_grad_()).sum().backward()


@pytest.fixture
def files(command):
    """A scene that is stored as 1000 times its values less 1, and a library on its bands."""
    wavelengths = np.arange(400.0, 800, 10)
    rowcol.save("scene.hdr", 1000 * (CUBE - 1), metadata=rowcol.Metadata(wavelengths=wavelengths))
    with open("scene.hdr", "a") as header:
        header.write("map info = {UTM, 1, 1, 500000, 4000000, 30, 30, 33, North, WGS-84}\n")
        header.write(f"data gain values = {{{', '.join(['0.001'] * 40)}}}\n")
        header.write(f"data offset values = {{{', '.join(['1'] * 40)}}}\n")
    names = rowcol.Metadata(wavelengths=wavelengths[::-1], spectra_names=list("abcdef"))
    rowcol.save("library.sli", SPECTRA[:, ::-1], metadata=names)
    return rowcol.open_scene("scene.hdr")


def test_scenes_are_taken_in_their_scaled_units(files):
    for call in rowcol.pca, rowcol.mnf:
        expected = call(CUBE, 3)
        room = tuple(map(np.empty_like, expected))
        assert call(files, 3, out=room).mean is room[3]
        for ours, written, theirs in zip(call(files, 3), room, expected, strict=True):
            assert_close(ours, theirs, 1e-9)
            assert_array_equal(ours, written)
    assert_close(rowcol.detect(files), rowcol.detect(CUBE))
    assert_close(rowcol.detect(files, SPECTRA[1], "matched"), rowcol.detect(CUBE, SPECTRA[1], "matched"))
    assert_close(rowcol.detect("scene.hdr", "library.sli"), rowcol.detect(CUBE, SPECTRA))
    assert_array_equal(rowcol.classify(files, "library.sli", 0.2), rowcol.classify(CUBE, SPECTRA, 0.2))


def test_the_commands_keep_the_map(gdal, command, files):
    command("detect scene.hdr -o rx.hdr")
    command("detect scene.hdr library.sli --spectrum b --method matched -o matched.hdr")
    assert "all its 6 spectra are targets" in command("detect scene.hdr library.sli -o ace.hdr").stderr
    command("pca scene.hdr --count 3 -o pca.hdr --variances variances.csv")
    command("mnf scene.hdr --count 2 -o mnf.hdr --components components.npy")
    for name, expected in {
        "rx": rowcol.detect(CUBE),
        "matched": rowcol.detect(CUBE, SPECTRA[1], "matched"),
        "ace": rowcol.detect(CUBE, SPECTRA),
        "pca": rowcol.pca(CUBE, 3).scores,
        "mnf": rowcol.mnf(CUBE, 2).scores,
    }.items():
        result = rowcol.open_scene(f"{name}.hdr")
        assert_close(result.cube.squeeze(), expected)
        assert result.geotransform == files.geotransform is not None
        assert np.isnan(result.ignore_value)
    assert_close(np.loadtxt("variances.csv"), rowcol.pca(CUBE, 3).variances)
    assert_close(np.load("components.npy"), rowcol.mnf(CUBE, 2).components)
    assert_close(json.loads(command("pca scene.hdr --count 1 --json").stdout)["mean"], CUBE.mean((0, 1)))
    assert '0 of its spectra are named "z"' in command("detect scene.hdr library.sli --spectrum z", 1).stderr
    assert "needs a TARGET" in command("detect scene.hdr --spectrum b", 2).stderr
    assert "--count" in command("pca scene.hdr", 2).stderr


def test_class_files_name_their_classes(command, files, spy):
    expected = rowcol.classify(CUBE, SPECTRA, 0.2)
    assert -1 in expected
    command("classify scene.hdr library.sli --max-angle 0.2 -o classes.hdr")
    theirs = spy.envi.open("classes.hdr")
    assert theirs.metadata["class names"] == ["Unclassified", *"abcdef"]
    assert theirs.metadata["file type"] == "ENVI Classification"
    ours = rowcol.open_scene("classes.hdr")
    assert (ours.cube.dtype, ours.ignore_value, ours.geotransform) == (np.uint8, 0, files.geotransform)
    assert_array_equal(theirs.read_band(0), expected + 1)
    command("classify scene.hdr library.sli --max-angle 0.2 -o classes.npy")
    assert_array_equal(np.load("classes.npy"), expected.astype(np.int8), strict=True)
    np.save("pixels.npy", CUBE.reshape(-1, 40)[:256])
    command("classify pixels.npy pixels.npy -o many.hdr")
    assert_array_equal(rowcol.load("many.hdr").ravel(), np.arange(1, 257, dtype=np.uint16), strict=True)


def test_a_real_tile_and_library_give_a_geotiff_of_classes(command, data, gdal):
    rasterio = pytest.importorskip("rasterio")
    tile = sample(data.parent, "scenes/enmap_potsdam_tile_128_96.tif")
    library = tile.parent / "library_berlin.sli"
    command(["classify", str(tile), str(library), "-o", "classes.tif"])
    with pytest.warns(rowcol.FileWarning):
        expected = rowcol.classify(tile, library)
    with rasterio.open(tile) as scene, rasterio.open("classes.tif") as result:
        assert (result.crs, result.transform, result.nodata) == (scene.crs, scene.transform, 0)
        assert_array_equal(result.read(1), (expected + 1).astype(np.uint8), strict=True)
        assert rowcol.open_library(library).names[0] in result.tags(1).values()


@pytest.mark.parametrize("scale", [0.025, 1e-4])
@pytest.mark.parametrize("is_stored", [True, False])
def test_a_dark_pixel_of_the_scene_is_found_in_either_unit(tmp_path, scale, is_stored):
    random = np.random.default_rng(0)
    cube = random.uniform(1000, 3000, (30, 30, 12))
    cube[:3] = random.uniform(5, 15, (3, 30, 12))
    path = tmp_path / "dark.hdr"
    rowcol.save(path, cube)
    path.write_text(path.read_text() + f"data gain values = {{{', '.join([str(scale)] * 12)}}}\n")
    with pytest.warns(rowcol.FileWarning, match="stored like" if is_stored else "already scaled") as notes:
        scores = rowcol.detect(rowcol.open_scene(path), cube[1, 5] * (1 if is_stored else scale), "matched")
    assert scores[1, 5] == pytest.approx(1)
    assert len(notes) == 1


def test_an_angle_in_degrees_is_refused():
    with pytest.raises(ValueError, match="radians, not degrees"):
        rowcol.classify(CUBE, SPECTRA, 5)
