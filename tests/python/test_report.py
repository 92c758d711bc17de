"""The report of `unmix`, as a browser shows it."""

import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import rowcol
from browser import Browser
from geotiff_files import rasterio
from image_checks import need_format, sample
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(5)
WAVELENGTHS = np.arange(400, 1000, 15)
SPECTRA = 0.3 + 0.2 * np.sin(WAVELENGTHS / [[35], [60], [110]] + [[0], [2], [4]])
SHARES = RANDOM.dirichlet([0.5, 0.3, 0.2], (9, 12))
CUBE = SHARES @ SPECTRA + RANDOM.normal(0, 0.002, (9, 12, 40))
NAMES = ["grass", "soil", "roof"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def report(browser, command):
    """Run `unmix`, open its report, and return what it printed."""
    need_format("map.png")
    rowcol.save("scene.hdr", CUBE, metadata={"wavelengths": WAVELENGTHS, "wavelength_units": "nm"})
    rowcol.save("library.sli", SPECTRA, metadata={"spectra_names": NAMES, "wavelengths": WAVELENGTHS})

    def run(line, **window):
        done = command(["unmix", *shlex.split(line), "-o", "result/"], errors="replace")
        browser.open("result/report.html", **window)
        return done.stderr

    return run


def tip(browser):
    return dict(browser.each("#tip:not([hidden]) div", "[...element.children].map(part => part.textContent)"))


def at_pixel(browser, selector, row, column, shape=CUBE.shape):
    browser.point(selector, (column + 0.5) / shape[1], (row + 0.5) / shape[0])
    return tip(browser)


def cells(browser, table):
    return browser.each(f"{table} tr:has(td)", "[...element.cells].map(cell => cell.textContent.trim())")


def curves(browser, selector):
    return {
        name: np.array(values.split(), float)
        for name, values in browser.each(
            f"{selector} .plot path", "[element.dataset.name, element.dataset.values]"
        )
    }


def colours_of(browser, selector):
    """Of an image's pixels, as CSS writes them."""
    draw = """{
        const canvas = new OffscreenCanvas(element.naturalWidth, element.naturalHeight).getContext("2d");
        canvas.drawImage(element, 0, 0);
        return [...canvas.getImageData(0, 0, element.naturalWidth, element.naturalHeight).data];
    }"""
    pixels = np.reshape(browser.each(selector, draw)[0], (-1, 4))
    return [f"rgb({red}, {green}, {blue})" if alpha else None for red, green, blue, alpha in pixels]


def rms(cube):
    return np.sqrt(np.mean(cube**2, -1))


def test_pointing_at_a_pixel_tells_its_values(browser, report):
    mask = np.arange(108).reshape(9, 12) != 17
    np.save("mask.npy", mask)
    report("scene.hdr library.sli --mask mask.npy")
    abundances = rowcol.unmix(CUBE, SPECTRA)
    residuals = rms(CUBE - abundances @ SPECTRA)
    for selector, row, column in [
        ("#scene", 0, 0),
        ("#dominant", 8, 11),
        (".abundance", 2, 7),
        ("#relative", 6, 1),
    ]:
        told = at_pixel(browser, selector, row, column)
        assert f"row {row}, column {column}" in told
        assert_allclose([float(told.get(name, 0)) for name in NAMES], abundances[row, column], rtol=6e-3)
        residual, magnitude = residuals[row, column], rms(CUBE[row, column])
        assert_allclose(
            [float(told[key].rstrip("%")) for key in ("residual", "magnitude", "residual / magnitude")],
            [residual, magnitude, 100 * residual / magnitude],
            rtol=6e-3,
        )
    assert list(at_pixel(browser, "#scene", 1, 5)) == ["row 1, column 5", "left out"]
    browser.point("h1", 0.5, 0.5)
    assert not tip(browser)

    rows, dominant = cells(browser, ".shares"), abundances.argmax(2)
    assert_allclose([float(row[1]) for row in rows], abundances[mask].mean(0), atol=5e-4)
    assert [row[3] for row in rows] == [f"{np.mean(dominant[mask] == j):.1%}" for j in range(3)]
    legend = browser.each("#dominant + figcaption .swatch", "element.style.background")
    assert colours_of(browser, "#dominant img") == list(np.where(mask, np.array(legend)[dominant], None).flat)
    assert float(cells(browser, "#residuals")[1][1]) == pytest.approx(np.median(rms(CUBE)[mask]), 6e-3)


def test_pointing_at_a_line_tells_its_name_and_value(browser, report):
    report("scene.hdr library.sli --exclude-bands 5-8")
    used = np.delete(SPECTRA, range(4, 8), 1)
    for j, band in [(0, 14), (1, 0), (2, 33)]:
        browser.point("#spectra .plot > svg", band / 39, (used.max() - SPECTRA[j, band]) / np.ptp(used))
        told = tip(browser)
        assert float(told.pop(NAMES[j])) == pytest.approx(SPECTRA[j, band], 1e-4)
        assert told == {"wavelength (nm)": str(WAVELENGTHS[band]), "band": str(band + 1)}


def test_it_lists_the_command_the_bands_and_every_note(browser, report):
    report("scene.hdr --count 4")
    assert browser.each("#notes") == ["The run gave no warning or note.\n"]
    rowcol.save("short.sli", SPECTRA[:, 3:], metadata={"wavelengths": WAVELENGTHS[3:]})
    printed = report("scene.hdr short.sli --bands '1-20, 31-40'")
    assert "which it does not cover" in printed
    assert "left from an earlier run" in printed
    assert [f"rowcol: {note.strip()}" for note in browser.each("#notes li")] == printed.splitlines()
    facts = dict(zip(browser.each("dt"), map(str.strip, browser.each("dd")), strict=True))
    assert facts["Command"] == "rowcol unmix scene.hdr short.sli --bands '1-20, 31-40' -o result/"
    assert facts["Bands used"] == "27 of 40: bands 4-20 (445-685 nm), 31-40 (850-985 nm)"
    assert facts["CRS"] == "None is known."


def test_it_knows_the_map_and_the_units(browser, report, gdal):
    stored = np.rint((CUBE + 0.1) * 10000).astype("int16")
    grid = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 360000, 0, -30, 5800000)}
    with rasterio.open("a.tif", "w", "GTiff", 12, 9, 40, dtype="int16", **grid) as file:
        file.write(stored.transpose(2, 0, 1))
        file.scales, file.offsets = [1e-4] * 40, [-0.1] * 40
    report("a.tif --count 3")
    assert browser.each("#run summary") == ["WGS 84 / UTM zone 33N (EPSG:32633)"]
    told = at_pixel(browser, "#scene", 2, 7)
    assert "x 360225, y 5799925" in told
    assert float(told["magnitude"]) == pytest.approx(rms(CUBE[2, 7]), 6e-3)


def test_references_are_scaled_to_their_endmembers(browser, report):
    rowcol.save(
        "known.sli", 50 * SPECTRA[:, 3:], metadata={"spectra_names": NAMES, "wavelengths": WAVELENGTHS[3:]}
    )
    report("scene.hdr --count 3 --reference known.sli")
    for j, spectrum in enumerate(rowcol.endmembers(CUBE, 3).spectra):
        figure = f"#references figure:nth-child({j + 1})"
        angles = rowcol.spectral_angle(spectrum[3:], SPECTRA[:, 3:])
        drawn = curves(browser, figure)
        assert_allclose(drawn[f"endmember {j + 1}"], spectrum, 1e-4)
        for caption, kind, k in zip(
            browser.each(f"{figure} .match"), ("nearest", "runner-up"), np.argsort(angles)[:2], strict=True
        ):
            assert caption == f"{kind}: {NAMES[k]}, {angles[k]:.4f}"
            known = SPECTRA[k, 3:]
            fitted = known * (known @ spectrum[3:]) / (known @ known)
            assert_allclose(drawn[f"{NAMES[k]}, scaled"], [np.nan] * 3 + list(fitted), 1e-4)
    report("scene.hdr --count 4 --reference known.sli")
    assert len(browser.each(".doubt")) == 2


@pytest.fixture
def many():
    """A library of 30 spectra with two columns of classes."""
    spectra = np.repeat(SPECTRA, 10, 0) + np.random.default_rng(6).normal(0, 0.01, (30, 40))
    names = [f"{NAMES[j // 10]} {j}" for j in range(30)]
    rows = [f"{name},{NAMES[j // 10]},site {j // 2}" for j, name in enumerate(names)]
    rowcol.save("many.sli", spectra, metadata={"spectra_names": names, "wavelengths": WAVELENGTHS})
    Path("many.csv").write_text("\n".join(["name,cover,site", *rows]))
    return names


def test_many_spectra_are_grouped_by_class(browser, report, many):
    report("scene.hdr many.sli")
    abundances = rowcol.load("result/abundances.hdr")
    fractions = abundances.reshape(9, 12, 3, 10).sum(3)
    assert browser.each(".abundance", "element.dataset.name") == browser.each("#spectra b") == NAMES
    assert_allclose(
        [float(row[1]) for row in cells(browser, ".shares")[:3]], fractions.mean((0, 1)), atol=5e-4
    )
    assert set(curves(browser, "#spectra figure:nth-child(2)")) == set(many[10:20])
    told = at_pixel(browser, "#dominant", 4, 3)
    assert_allclose([float(told.get(name, 0)) for name in NAMES], fractions[4, 3], 6e-3)
    assert f"dominant spectrum: {many[abundances[4, 3].argmax()]}" in told


def test_classes_that_the_run_sums_are_the_materials(browser, report, many):
    report("scene.hdr many.sli --classes site --reference library.sli")
    fractions = rowcol.load("result/abundances.hdr")
    order = np.argsort(-fractions.mean((0, 1)), kind="stable")
    assert browser.each(".shares td > bdi") == [f"site {j}" for j in order]
    assert set(curves(browser, "#spectra figure:first-child")) == set(many[2 * order[0] :][:2])
    assert len(curves(browser, "#spectra figure:last-child")) == 2 * (15 - 12)
    assert f"dominant class: site {fractions[4, 3].argmax()}" in at_pixel(browser, "#dominant", 4, 3)


@pytest.mark.parametrize("option", ["--shade", "--constraint scaled"])
def test_shading_is_no_residual(browser, report, option):
    np.save("dim.npy", SHARES @ SPECTRA * np.linspace(0.2, 0.9, 12)[:, None])
    report(f"dim.npy library.sli {option}")
    told = at_pixel(browser, "#residual", 5, 0)
    assert_allclose([float(told[name]) for name in NAMES], SHARES[5, 0], 6e-3)
    assert float(told["magnitude"]) == pytest.approx(0.2 * rms(SHARES[5, 0] @ SPECTRA), 6e-3)
    assert float(told["residual"]) < 1e-9


def test_a_suggested_count_comes_with_its_misfits(browser, report, data):
    scene = f"{sample(data, 'hyper/jasper/Jasper.mat')}:Y --bands-axis 0"
    report(scene)
    assert "the count, 4, is only a suggestion" in browser.each("#notes")[0]
    misfits = curves(browser, "#count")["misfit"]
    assert misfits[3] < 0.75 * misfits[2]
    browser.point("#count .chosen", 0.5, 0.5)
    assert tip(browser) == {"misfit": str(misfits[3]), "count": "4"}


def test_without_classes_the_most_abundant_get_maps(browser, report, many):
    os.remove("many.csv")
    report("scene.hdr many.sli --reference library.sli")
    order = np.argsort(-rowcol.load("result/abundances.hdr").mean((0, 1)), kind="stable")
    assert browser.each(".abundance", "element.dataset.name") == [many[j] for j in order[:12]]
    assert browser.each(".shares td > bdi") == [many[j] for j in order]
    assert len(curves(browser, "#spectra")) == 30


@pytest.mark.parametrize("constraint", ["none", "sum"])
def test_abundances_beyond_0_and_1_are_shown(browser, report, constraint):
    shares = 3 * SHARES - 2 / 3
    np.save("far.npy", shares @ SPECTRA)
    report(f"far.npy library.sli --constraint {constraint}")
    shown = [[float(row[i]) for i in (1, 3, 4)] for row in cells(browser, ".shares")]
    assert_allclose(shown, np.transpose([each(shares, (0, 1)) for each in (np.mean, np.min, np.max)]), 6e-3)
    low, high = re.fullmatch(
        r"Abundance: (\S+) or less +0 +(\S+) or more", browser.each("p.scale")[0]
    ).groups()
    assert shares.min() - 0.01 < float(low) < -0.5
    assert 2 < float(high) < shares.max() + 0.01
    red, green = np.array(
        [re.findall(r"\d+", colour)[:2] for colour in colours_of(browser, ".abundance img")], int
    ).T
    clear = abs(shares[..., 0].ravel()) > 0.1
    assert_array_equal((red > green + 20)[clear], (shares[..., 0].ravel() < 0)[clear])


def test_odd_names_stay_text_and_fit_a_narrow_window(browser, report):
    names = [
        "</script><script>alert(1)</script>",
        "\"'><img src=x onerror=alert(1)> <!-- &amp;",
        "é" + "w" * 200,
    ]
    rowcol.save("odd.sli", SPECTRA, metadata={"spectra_names": names})
    path = os.fsdecode(b"{{source}}<b>\xff\n'.npy")
    np.save(path, CUBE)
    report(f"{shlex.quote(path)} odd.sli --reference odd.sli", width=360)
    assert browser.each("h1") == ["Unmixing of {{source}}<b>\ufffd '.npy"]
    assert r"$'\x7b\x7bsource\x7d\x7d\x3cb\x3e\xff\x0a\x27.npy'" in browser.each("#run code")[0]
    Path("result/report.html").read_text("utf-8")
    assert len(browser.each("script")) == 1
    assert set(curves(browser, "#spectra")) == set(names)
    row, column = np.unravel_index(SHARES.min(2).argmax(), (9, 12))
    assert set(names) < set(at_pixel(browser, "#scene", row, column))
    right_edges = browser.each("#tip, .map, .plot, dd, .wide", "element.getBoundingClientRect().right")
    assert max(*right_edges, browser.evaluate("document.documentElement.scrollWidth")) <= 360


def test_a_large_scene_gives_a_small_page(browser, report):
    cube = RANDOM.random((700, 601, 4), "float32")
    np.save("large.npy", cube)
    report("large.npy --count 3")
    assert os.path.getsize("result/report.html") < 10e6
    assert rowcol.load("result/scene.png").shape[:2] == (700, 601)
    told = at_pixel(browser, "#scene", 200, 100, (350, 301))
    row, column = map(int, re.findall(r"\d+", next(iter(told))))
    assert abs(row - 400) + abs(column - 200) <= 4
    assert float(told["magnitude"]) == pytest.approx(rms(cube[row, column]), 6e-3)


def test_a_list_of_pixels_and_an_empty_scene_have_reports(browser, report):
    np.save("list.npy", CUBE.reshape(-1, 40))
    report("list.npy library.sli")
    assert "has no maps" in browser.each("#notes")[0]
    assert_allclose([float(row[1]) for row in cells(browser, ".shares")], SHARES.mean((0, 1)), atol=3e-3)
    np.save("mask.npy", np.zeros((9, 12)))
    report("scene.hdr library.sli --mask mask.npy")
    assert [row[1] for row in cells(browser, ".shares")] == ["none"] * 3
    assert "left out" in at_pixel(browser, "#dominant", 3, 3)


def test_a_scripts_error_would_fail_these_tests(browser, tmp_path):
    (tmp_path / "a.html").write_text("<p onpointermove='missing()'>text")
    browser.open(tmp_path / "a.html")
    with pytest.raises(AssertionError):
        browser.point("p", 0.5, 0.5)
