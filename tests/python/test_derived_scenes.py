"""Converted libraries, and filtered and pooled scenes, keep what unmixing needs."""

import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
import rowcol
from image_checks import need_format, sample
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::rowcol.FileWarning")

NM = [500, 800, 1200]
SPECTRA = np.array([[0.1, 0.2, 0.6], [0.5, 0.4, 0.2]])
GRASS = np.linspace(0, 1, 16).reshape(4, 4)
CUBE = np.stack([GRASS, 1 - GRASS], -1) @ SPECTRA
ROWS = "Class,500,800,1200\ngrass,0.1,0.2,0.6\nsoil,0.5,0.4,0.2\n"
COLUMNS = "wavelength (um),grass,soil\n0.5,0.1,0.5\n0.8,0.2,0.4\n1.2,0.6,0.2\n"
ECOSTRESS = "Name: grass\nX Units: micrometers\nY Units: percent\n\n0.5 10\n0.8 20\n1.2 60\n"


@pytest.fixture(autouse=True)
def files(command):
    rowcol.save("scene.hdr", CUBE, metadata={"wavelengths": NM})
    Path("rows.csv").write_text(ROWS)


@pytest.mark.parametrize("text", [ROWS, COLUMNS])
def test_a_converted_table_keeps_its_names_and_wavelengths(command, text):
    Path("t.csv").write_text(text)
    assert command("convert t.csv -o a.sli").stderr == ""
    library = rowcol.open_library("a.sli")
    assert (library.names, list(library.wavelengths), library.scale) == (["grass", "soil"], NM, None)
    assert_array_equal(library.spectra, SPECTRA)
    command("convert - -o piped.sli", input=text)
    assert Path("piped.hdr").read_text() == Path("a.hdr").read_text()
    for other in ("a.csv", "a.npy"):
        assert "only ENVI (.sli) has" in command(f"convert a.sli -o {other}").stderr


def test_a_converted_text_keeps_its_scale(command):
    Path("a.txt").write_text(ECOSTRESS)
    command("convert a.txt --to float32 -o a.SLI")
    library = rowcol.open_library("a.SLI")
    assert (library.names, library.scale, library.spectra.tolist()) == (["grass"], 0.01, [[10, 20, 60]])
    command("convert rows.csv --library-scale 0.5 -o b.sli")
    assert rowcol.open_library("b.sli").scale == 0.5
    command("convert rows.csv --library-scale 0.5 -o b.npy", 2)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1,2,3\n4,6,5\n", ""),
        ("1+2j,2\n3,4\n", ""),
        ("a,b,c\n1,2,3\n4,6,5\n", "took each row as a spectrum"),
        ("500,0.1\n800,0.2\n1200,0.6\n", "is written as values"),
    ],
)
def test_a_plain_matrix_converts_as_it_is(command, text, note):
    Path("t.csv").write_text(text)
    assert note in command("convert t.csv -o a.sli").stderr
    assert_array_equal(rowcol.load("a.sli"), rowcol.load("t.csv"))


def test_bands_matched_in_order_get_a_note(command):
    np.save("cube.npy", CUBE)
    np.save("spectra.npy", SPECTRA)
    for cube, spectra in (("cube.npy", "rows.csv"), ("scene.hdr", "spectra.npy"), ("scene.hdr", "cube.npy")):
        assert "matched in order" in command(f"spectral-angle {cube} {spectra} -o a.npy").stderr
    for cube, spectra in (("scene.hdr", "rows.csv"), ("cube.npy", "spectra.npy")):
        assert "in order" not in command(f"unmix {cube} {spectra}").stderr
    with pytest.warns(rowcol.FileWarning, match="matched in order"):
        rowcol.unmix(CUBE, rowcol.open_library("rows.csv"))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rowcol.unmix("scene.hdr", SPECTRA)
    table = pytest.importorskip("pandas").DataFrame(SPECTRA, columns=NM)
    with pytest.warns(rowcol.FileWarning, match="matched in order"):
        rowcol.unmix(CUBE, table)


def test_a_given_scale_is_for_the_files_of_a_folder_that_lack_one(command):
    Path("lib").mkdir()
    Path("lib/a.txt").write_text(ECOSTRESS)
    rowcol.save("lib/b.sli", SPECTRA[1:] * 10000, metadata={"wavelengths": NM})
    assert "--library-scale" in command("unmix scene.hdr lib", 1).stderr
    command("unmix scene.hdr lib --library-scale 0.0001 -o a.npy")
    assert_allclose(np.load("a.npy")[..., 0], GRASS, atol=1e-9)
    assert_allclose(rowcol.open_library("lib", scale=1e-4).spectra, SPECTRA)
    command("convert lib --library-scale 0.0001 -o all.sli")
    assert_allclose(rowcol.open_library("all.sli").spectra, SPECTRA)
    command("spectral-angle scene.hdr lib -o a.npy")
    assert_allclose(np.load("a.npy"), rowcol.spectral_angle(CUBE, SPECTRA), atol=1e-7)
    assert_allclose(rowcol.spectral_angle("scene.hdr", "lib"), np.load("a.npy"), atol=1e-7)


@pytest.mark.parametrize(("dtype", "blank"), [("int16", -9999), ("int16", None), ("float32", None)])
def test_pixels_without_data_do_not_leak(dtype, blank):
    counts = np.rint(CUBE * 10000).astype(dtype)
    counts[0, 1] = blank or 0
    rowcol.save("holes.hdr", counts, metadata={"wavelengths": NM, "ignore_value": blank})
    scene, kept = rowcol.open_scene("holes.hdr"), counts[..., 0] > 0
    assert_array_equal(rowcol.box_filter(scene).cube, rowcol.box_filter(counts, mask=kept))
    mask = GRASS < 0.9
    assert_array_equal(rowcol.box_filter(scene, mask=mask).cube, rowcol.box_filter(counts, mask=kept & mask))
    for mode in ("max", "mean", "sum"):
        rowcol.save("half.hdr", rowcol.pool(scene, 2, mode=mode))
        half = rowcol.open_scene("half.hdr")
        assert list(half.wavelengths) == NM
        assert_array_equal(half.cube[1], rowcol.pool(counts, 2, mode=mode)[1])
        assert_array_equal(np.isnan(rowcol.spectral_angle(half, SPECTRA[0])), [[1, 0], [0, 0]])


def test_saving_a_cube_as_a_result_names_the_way():
    scene = rowcol.open_scene("scene.hdr")
    with pytest.warns(rowcol.FileWarning, match="without its wavelengths.*box_filter"):
        scene.save("a.hdr", rowcol.box_filter(scene.cube))
    with pytest.raises(ValueError, match="pooled scene"):
        scene.save("a.hdr", rowcol.pool(scene.cube, 2))
    with pytest.raises(TypeError, match="takes no out"):
        rowcol.box_filter(scene, out=CUBE.copy())
    with pytest.raises(TypeError, match="takes no options"):
        rowcol.save("a.hdr", scene, normalize=True)


def test_an_enmap_tile_gives_the_same_abundances_by_each_route(command, data, gdal):
    need_format("a.tif")
    tile = sample(data.parent, "scenes/enmap_potsdam_tile_128_96.tif")
    shutil.copy(tile.parent / "basic_endmember_library.csv", "b.csv")
    scene = rowcol.open_scene(tile)
    command("convert b.csv -o library.sli")
    assert_array_equal(rowcol.unmix(scene, "library.sli"), rowcol.unmix(scene, "b.csv"))
    for words, result in (("box-filter", rowcol.box_filter(scene)), ("pool --size 2", rowcol.pool(scene, 2))):
        command([*words.split(), str(tile), "-o", "command.tif"])
        rowcol.save("call.tif", result)
        assert rowcol.open_scene("call.tif").geotransform == rowcol.open_scene("command.tif").geotransform
        for same in (result, "call.tif"):
            assert_allclose(rowcol.unmix(same, "b.csv"), rowcol.unmix("command.tif", "b.csv"), atol=1e-6)


def test_a_scene_takes_sizes_and_borders_but_no_other_axes(command):
    scene = rowcol.open_scene("scene.hdr")
    smooth = rowcol.box_filter(scene, size=2, border="wrap", axes=(-3, -2))
    assert_array_equal(smooth.cube, rowcol.box_filter(CUBE, size=2, border="wrap"))
    for call in (rowcol.box_filter, rowcol.pool):
        with pytest.raises(ValueError, match=r"the axes of a Scene are \(0, 1\)"):
            call(scene, 1, axes=(-2, -1))
    assert "since the axes are not 0,1" in command("pool scene.hdr --size 2 --axes 1,2 -o a.hdr").stderr
    assert rowcol.open_scene("a.hdr").wavelengths is None
