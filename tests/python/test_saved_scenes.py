"""Scenes and libraries as pandas, NumPy, xarray, rasterio and GDAL save them."""

from pathlib import Path

import numpy as np
import pytest
import rowcol
import scipy.io
from geotiff_files import rasterio, write_geotiff
from numpy.testing import assert_allclose, assert_array_equal

h5py = pytest.importorskip("h5py")
pandas = pytest.importorskip("pandas")
xarray = pytest.importorskip("xarray")
pytestmark = [pytest.mark.filterwarnings("ignore::rowcol.FileWarning"), pytest.mark.usefixtures("gdal")]

GRID = np.rint(400 + np.cumsum(np.linspace(8, 16, 60)))
NAMES = ["grass", "soil"]
TABLE = pandas.DataFrame([0.3 + 0.2 * np.sin(GRID / 40), 0.2 + 0.1 * np.cos(GRID / 25)], NAMES, GRID)
COLUMNS = TABLE.T.rename_axis("wavelength").reset_index()
ROWS = TABLE.reset_index(names="name")
NM = np.linspace(450.5, 1050.5, 9)
GRASS = np.linspace(0, 1, 20).reshape(4, 5)
TRUTH = np.stack([GRASS, 1 - GRASS], -1)
CUBE = TRUTH @ [np.interp(NM, GRID, spectrum) for spectrum in TABLE.to_numpy()]


@pytest.fixture(autouse=True)
def files(command):
    rowcol.save("scene.hdr", CUBE, metadata={"wavelengths": NM})
    COLUMNS.to_csv("library.csv", index=False)


def check(scene="scene.hdr", library="library.csv"):
    assert_allclose(rowcol.unmix(scene, library), TRUTH, atol=1e-6)


def before(table, **columns):
    return pandas.concat([pandas.DataFrame(columns), table], axis=1)


def envi_plot():
    names = "".join(f"Column {i + 2}: {name}~~{i}\n" for i, name in enumerate(NAMES))
    rows = COLUMNS.to_csv(sep=" ", header=False, index=False)
    return f"ENVI ASCII Plot File [Mon Jan 01 10:00:00 2024]\nColumn 1: Wavelength\n{names}{rows}"


LONG = COLUMNS.melt("wavelength", var_name="name", value_name="reflectance")
NAMED = {
    "index and names": ROWS.to_csv(),
    "places": before(ROWS, id=[7, 9], lat=52.4, lon=13.1).to_csv(index=False),
    "places, decimal commas": before(ROWS, lat=[52.4, 52.5]).to_csv(index=False, sep=";", decimal=","),
    "quoted": TABLE.rename(columns=str).rename_axis("name").to_csv(quoting=2),
    "exponents": TABLE.rename(columns="{:.6e}".format).rename_axis("name").to_csv(),
    "row of units": "wavelength,grass,soil\nAngstroms,%,%\n"
    + (COLUMNS * [10, 1, 1]).to_csv(index=False, header=False),
    "prefix": TABLE.add_prefix("R").to_csv(),
    "unit as prefix": TABLE.add_prefix("nm_").to_csv(),
    "total row": pandas.concat([TABLE, TABLE.sum().to_frame("Total").T]).to_csv(),
    "total column": COLUMNS.assign(Total=TABLE.sum().to_numpy()).to_csv(index=False),
    "index and wavelengths": COLUMNS.to_csv(),
    "band numbers": before(COLUMNS, band=range(1, 61)).to_csv(index=False),
    "widths and deviations": COLUMNS.assign(fwhm=10, grass_std=0.01).to_csv(index=False),
    "foreign heading": COLUMNS.assign(wavelength=GRID / 1000)
    .rename(columns={"wavelength": "x"})
    .to_csv(index=False),
    "long": LONG.to_csv(index=False),
    "long, interleaved and uneven": LONG.drop(0).sort_values(["wavelength", "name"]).iloc[1:].to_csv(),
    "comment": "# " + COLUMNS.to_csv(sep=" ", index=False),
    "envi plot": envi_plot(),
}
UNNAMED = {
    "index": (TABLE.reset_index(drop=True).to_csv(), ["0", "1"]),
    "ids": (TABLE.set_axis([7, 9]).rename_axis("id").to_csv(), ["7", "9"]),
    "numbered samples": (
        COLUMNS.set_axis(["wavelength", 101, 102], axis=1).to_csv(index=False),
        ["101", "102"],
    ),
    "empty labels": (TABLE.set_axis(["", ""]).rename_axis("Class").to_csv(), None),
    "empty labels and corner": (TABLE.set_axis(["", ""]).rename(columns=lambda nm: nm / 1000).to_csv(), None),
    "bare": (COLUMNS.assign(wavelength=GRID / 1000).to_csv(index=False, header=False), None),
}


@pytest.mark.parametrize("layout", [*NAMED, *UNNAMED])
def test_a_table_gives_its_spectra_and_no_others(layout):
    text, names = UNNAMED.get(layout) or (NAMED[layout], NAMES)
    Path("t.csv").write_text(text)
    library = rowcol.open_library("t.csv")
    assert library.names == (names or ["spectrum 1", "spectrum 2"])
    check(library=library)
    check(library="t.csv")


def test_what_a_table_holds_besides_is_kept_or_named(command):
    Path("t.csv").write_text(NAMED["places"])
    assert rowcol.open_library("t.csv").classes == {
        "id": ["7", "9"],
        "lat": ["52.4"] * 2,
        "lon": ["13.1"] * 2,
    }
    assert 'no band from the numbers under "lat", "lon"' in command("unmix scene.hdr t.csv").stderr
    Path("t.csv").write_text(ROWS.rename(columns={GRID[9]: "oops"}).to_csv(index=False))
    command("unmix scene.hdr t.csv", 1)
    Path("t.csv").write_text(NAMED["total row"])
    assert 'took no spectrum from "Total"' in command("unmix scene.hdr t.csv").stderr
    Path("t.csv").write_text(LONG.drop(columns="name").to_csv(index=False))
    assert "its wavelengths repeat" in command("unmix scene.hdr t.csv", 1).stderr
    Path("t.csv").write_text(COLUMNS.assign(soil=COLUMNS.soil.mask(GRID < 500, -9999)).to_csv(index=False))
    assert "left out band 1 (450 nm)" in command("unmix scene.hdr t.csv").stderr
    check(library="t.csv")


def test_spectra_without_a_heading_stay_whole():
    for text in ("grass,0.1,0.2,0.3\nsoil,0.5,0.4,0.1\n", ",0.1,0.2,0.3\n,0.5,0.4,0.1\n"):
        Path("t.csv").write_text(text)
        assert_array_equal(rowcol.open_library("t.csv").spectra, [[0.1, 0.2, 0.3], [0.5, 0.4, 0.1]])


def test_a_folder_says_each_thing_once(command):
    Path("lib").mkdir()
    for name in NAMES:
        np.savetxt(f"lib/{name}.txt", np.c_[GRID / 1000, TABLE.loc[name]])
    assert "grass.txt and 1 more: took its first" in command("unmix scene.hdr lib").stderr
    check(library="lib")


def test_wavelengths_may_be_a_variable_beside_the_spectra():
    np.savez("a.npz", spectra=TABLE.to_numpy(), wavelengths=GRID)
    scipy.io.savemat("a.mat", {"M": TABLE.to_numpy().T, "wl": GRID / 1000})
    packing = {"spectra": {"dtype": "int32", "scale_factor": 1e-9, "_FillValue": -1}}
    xarray.DataArray(TABLE, dims=["name", "wavelength"], name="spectra").to_netcdf("a.nc", encoding=packing)
    for path in ("a.npz", "a.mat", "a.nc"):
        check(library=path)


def test_pandas_tables_are_matched_by_wavelength():
    for table in (
        TABLE,
        TABLE.T,
        TABLE.rename(columns=str),
        ROWS,
        COLUMNS,
        TABLE.rename(columns=lambda nm: nm / 1e3),
    ):
        check(library=table)
    assert rowcol.spectral_angle("scene.hdr", TABLE.loc["soil"])[0, 0] < 1e-6
    library = rowcol.open_library("library.csv")
    assert_allclose(
        rowcol.spectral_angle(library, library), rowcol.spectral_angle(TABLE.values, TABLE.values)
    )
    with pytest.raises(TypeError, match="a dict is no array"):
        rowcol.unmix("scene.hdr", {})


@pytest.mark.filterwarnings("ignore:.*matched in order")
@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_plain_cube_takes_spectra_from_a_tables_columns(count):
    """With 3 or 4 spectra of 4 bands, the table's rows would fit too."""
    random = np.random.default_rng(count)
    spectra, shares = random.random((count, 4)), random.dirichlet(np.ones(count), 5)
    cube, wavelengths = shares @ spectra, [450, 550, 650, 850]
    columns = pandas.DataFrame(spectra.T, wavelengths).add_prefix("s")
    numbered = columns.set_axis([1, 2, 3, 4]).rename_axis("band")
    for table in (
        columns,
        columns.rename_axis("wavelength").reset_index(),
        numbered,
        numbered.reset_index(),
        numbered.reset_index().assign(wavelength=wavelengths),
        columns.T.add_prefix("wl_"),
        columns.T.assign(kind="soil"),
        pandas.DataFrame(spectra),
    ):
        assert_allclose(rowcol.unmix(cube, table), shares, atol=1e-9)
        assert_allclose(rowcol.spectral_angle(cube, table), rowcol.spectral_angle(cube, spectra))


def test_a_tables_rows_are_no_spectra_if_they_are_named_as_bands():
    cube, rows = np.ones((5, 4)), pandas.DataFrame(np.eye(3, 4), [450, 550, 650])
    assert rowcol.unmix(cube, rows).shape == (5, 3)
    with pytest.raises(ValueError, match='each column, as "wavelength" shows, but its 3 rows are not'):
        rowcol.unmix(cube, rows.rename_axis("wavelength"))


def test_a_note_stays_whatever_words_it_quotes():
    Path("b.csv").write_text("name,x,y may hold totals\na,1,2\nb,4,3\nTotal,5,5\n")
    with pytest.warns(rowcol.FileWarning) as notes:
        assert list(rowcol.open_library("b.csv").names) == ["a", "b"]
    assert any("as a heading: name,x,y may hold totals" in str(note.message) for note in notes)
    assert not any("read line 4" in str(note.message) for note in notes)


def test_resampled_spectra_may_lack_bands_of_a_masked_cube():
    spectra = rowcol.resample(TABLE.to_numpy()[:, 9:], GRID[9:], NM)
    assert np.isnan(spectra[0, 0])
    assert_allclose(rowcol.unmix(np.ma.masked_array(CUBE), spectra).filled(9), TRUTH, atol=1e-9)
    with pytest.warns(RuntimeWarning, match="the same unit"):
        rowcol.resample(TABLE, GRID / 1000, NM)


def write_bands(path, cube, descriptions=None, **options):
    write_geotiff(path, cube, **options)
    with rasterio.open(path, "r+") as file:
        file.descriptions = descriptions or [str(nm) for nm in NM]


def test_another_sensors_library_shares_no_offset_or_odd_scale(command):
    (COLUMNS * [1, 10000, 10000]).to_csv("counts.csv", index=False)
    (COLUMNS * [1, 100, 100]).to_csv("percent.csv", index=False)
    for path, scale in (("round.tif", 1e-4), ("odd.tif", 3e-5)):
        write_bands(path, (CUBE + 0.1) / scale)
        with rasterio.open(path, "r+") as file:
            file.scales, file.offsets = [scale] * 9, [-0.1] * 9
    check("round.tif", "counts.csv")
    assert "without its offset" in command("unmix round.tif counts.csv").stderr
    check("odd.tif", rowcol.load("odd.tif")[[3, 0], [4, 0]])
    assert "perhaps --library-scale 0.0001" in command("unmix odd.tif counts.csv", 1).stderr
    message = command("unmix round.tif percent.csv", 1).stderr
    assert "values are about 29.8" in message
    assert "perhaps --library-scale 0.01" in message


def test_band_names_may_be_wavelengths_but_not_years():
    rowcol.save("a.hdr", CUBE, metadata={"band_names": [f"band 1 ({nm} Nanometers)" for nm in NM]})
    check("a.hdr")
    write_bands("a.tif", CUBE, [str(year) for year in range(2001, 2010)])
    assert rowcol.open_scene("a.tif").wavelengths is None


def test_gdal_keeps_an_envi_files_bands_in_a_side_car(command):
    write_geotiff("a.img", CUBE, driver="ENVI")
    with rasterio.open("a.img", "r+") as file:
        for band, nm in enumerate(NM, 1):
            file.set_band_description(band, f"b{band}")
            file.update_tags(band, wavelength=nm, fwhm=0.01, bbl=int(band != 2))
    scene = rowcol.open_scene("a.hdr")
    assert (list(scene.wavelengths), scene.fwhm[0], list(scene.good_bands[:2])) == (
        list(NM),
        0.01,
        [True, False],
    )
    rowcol.save("a.hdr", CUBE)
    assert rowcol.open_scene("a.hdr").wavelengths is None
    Path("b.vrt").write_text('<VRTDataset rasterXSize="5" rasterYSize="4">\n</VRTDataset>\n')
    assert "gdal_translate" in command("info b.vrt", 1).stderr


def test_undeclared_fill_and_patchy_bands_are_named(command):
    cube = CUBE.copy()
    cube[0, 1], cube[..., 4] = -9999, -32768
    write_bands("a.tif", cube)
    messages = command("unmix a.tif library.csv -o a.npy").stderr
    assert "band 5 (750 nm), in which no pixel has data" in messages
    assert "1 pixel of a fill value" in messages
    assert_allclose(np.load("a.npy")[0, :3, 0], [0, np.nan, GRASS[0, 2]], atol=1e-9)
    cube = CUBE.copy()
    cube[1:, :, 2] = np.nan
    write_bands("a.tif", cube)
    assert (
        "75% of its pixels lack only some values, mostly in band 3"
        in command("unmix a.tif library.csv").stderr
    )


def test_widths_may_have_another_unit():
    coords = {
        "wavelength": ("wavelength", NM / 1000, {"units": "um"}),
        "fwhm": ("wavelength", [0.01] * 9, {"units": "nm"}),
    }
    cube = xarray.DataArray(CUBE, coords, ["y", "x", "wavelength"], name="reflectance")
    cube.to_netcdf("a.nc")
    assert_allclose(rowcol.open_scene("a.nc").fwhm, 0.01)
    assert_allclose(rowcol.unmix(cube, "library.csv"), TRUTH, atol=1e-5)
    rowcol.save("a.hdr", CUBE, metadata={"wavelengths": NM / 1000, "fwhm": [10] * 9})
    assert_allclose(rowcol.open_scene("a.hdr").fwhm, 10)


def test_a_band_coordinate_a_single_time_and_neons_scale():
    cube = xarray.DataArray(CUBE, {"band": NM}, ["y", "x", "band"], name="reflectance")
    check(cube)
    cube.transpose("band", ...).expand_dims(time=[0]).to_netcdf("a.nc")
    check("a.nc")
    cube.assign_coords(band=range(5, 14)).to_netcdf("b.nc")
    assert rowcol.open_scene("b.nc").wavelengths is None
    with h5py.File("a.h5", "w") as file:
        file["SITE/Reflectance_Data"], file["SITE/Metadata/Wavelength"] = CUBE * 10000, NM
        file["SITE/Reflectance_Data"].attrs["Scale_Factor"] = 10000.0
    check("a.h5")
