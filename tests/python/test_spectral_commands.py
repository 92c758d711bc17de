"""The hyperspectral commands, their options and the folder that `unmix` fills."""

import base64
import csv
import io
import json
import os
import pty
import threading
import time
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import rowcol
from image_checks import lacks_format, need_format
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scenes import grow_simplex, mix

RANDOM = np.random.default_rng(9)
CUBE, SPECTRA = (part.astype(np.float32) for part in mix(RANDOM.random, RANDOM.standard_normal, 12, 20))
CUBE = CUBE[:9]
WAVELENGTHS = np.arange(400, 1000, 30)
MAP = {"map info": "UTM, 1, 1, 440720, 3751320, 60, 60, 11, North"}


@pytest.fixture(autouse=True)
def scene(command):
    rowcol.save(
        "scene.hdr",
        CUBE,
        metadata={"wavelengths": WAVELENGTHS, "wavelength_units": "nm", "map_information": MAP},
    )


def found(command, line):
    return json.loads(command(f"endmembers {line} --json").stdout)


def table(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("method", ["sga", "nfindr", "atgp", "vca"])
def test_endmembers_are_the_librarys(command, method):
    expected = rowcol.endmembers(CUBE, 4, method=method)
    result = found(command, f"scene.hdr --count 4 --method {method}")
    assert list(result) == ["indices", "spectra", "log_volumes"]
    for values, wanted in zip(result.values(), expected, strict=True):
        assert_array_equal(np.array(values, wanted.dtype), wanted)
    done = command(f"endmembers scene.img --count 4 --method {method}")
    assert_array_equal(np.loadtxt(io.StringIO(done.stdout), np.float32, delimiter=","), expected.spectra)
    row, column = divmod(expected.indices[1], 12)
    assert f"endmember 2: pixel {expected.indices[1]} (row {row}, column {column})" in done.stderr


def test_count_and_angles_are_the_librarys(command):
    assert int(command("count-endmembers scene.hdr").stdout) == rowcol.count_endmembers(CUBE)
    rowcol.save("columns.npy", SPECTRA[:3].T)
    command("spectral-angle scene.hdr columns.npy --bands 2-20 -o angles.npy")
    assert_array_equal(np.load("angles.npy"), rowcol.spectral_angle(CUBE, SPECTRA[:3], bands=range(1, 20)))


def test_bad_bands_ignored_values_and_masks_are_honoured(command):
    cube, mask = CUBE.copy(), RANDOM.random((9, 12)) < 0.7
    cube[..., 3], cube[2, :, 7] = np.nan, -9999
    rowcol.save("gaps.bsq", cube, metadata={"good_bands": np.arange(20) != 3, "ignore_value": -9999})
    rowcol.save("mask.hdr", mask)
    bands = [0, 1, 2, 4, 7, 9, 10]
    kept = np.flatnonzero(mask & (np.arange(9) != 2)[:, None])
    expected = kept[grow_simplex(np, cube.reshape(-1, 20)[kept][:, bands].astype(float), 5)]
    assert found(command, "gaps.hdr --count 5 --bands 1-5,8,10-11 --mask mask.hdr")["indices"] == list(
        expected
    )
    assert found(command, "gaps.hdr --count 1 --ignore-value nan")["indices"][0] // 12 == 2
    assert "band 4, in which no pixel" in command("endmembers gaps.hdr --count 1 --keep-bad-bands").stderr


def test_smoothing_is_masked_and_in_floating_point(command):
    cube = (CUBE * 1000).astype(np.int16)
    cube[4, 5, 6] = -9999
    rowcol.save("counts.hdr", cube, metadata={"ignore_value": -9999})
    kept = (cube != -9999).all(2)
    expected = rowcol.endmembers(rowcol.box_filter(cube, 1, mask=kept, dtype="float32"), 4, mask=kept)
    assert_array_equal(
        np.float32(found(command, "counts.hdr --count 4 --smooth 1")["spectra"]), expected.spectra
    )


@pytest.mark.parametrize("order", ["row", "column"])
def test_a_list_of_pixels_becomes_an_image(command, order):
    mask = RANDOM.random((9, 12)) < 0.7
    turn = (0, 1) if order == "row" else (1, 0)
    rowcol.save("list.npy", CUBE.transpose(2, *turn).reshape(20, -1))
    rowcol.save("mask.csv", mask.transpose(turn).ravel())
    layout = f"--bands-axis 0 --image-shape 9x12 --pixel-order {order}"
    command(f"unmix list.npy {layout} --mask mask.csv --count 3 -o a.npy")
    assert_allclose(
        np.load("a.npy"),
        rowcol.unmix(CUBE, rowcol.endmembers(CUBE, 3, mask=mask).spectra, mask=mask),
        atol=1e-6,
    )
    assert "give --bands-axis 0" in command("endmembers list.npy --count 2").stderr


def test_the_folder_holds_spectra_abundances_maps_and_a_page(command):
    need_format("map.png")
    mask = np.arange(108).reshape(9, 12) != 17
    rowcol.save("mask.npy", mask)
    command("unmix scene.hdr --count 4 --mask mask.npy -o out/result/")
    os.chdir("out/result")
    pictures = ["scene.png", *(f"abundance_{j}.png" for j in range(1, 5)), "residual.png"]
    assert set(os.listdir()) == {
        *pictures,
        "abundances.hdr",
        "abundances.img",
        "residual.hdr",
        "residual.img",
        "endmembers.csv",
        "summary.csv",
        "report.html",
    }

    indices, spectra, _ = rowcol.endmembers(CUBE, 4, mask=mask)
    abundances = rowcol.unmix(CUBE, spectra, mask=mask)
    assert table("endmembers.csv")[0][:2] == ["wavelength (nm)", "endmember 1"]
    assert_array_equal(np.float64(table("endmembers.csv")[1:]).T, [WAVELENGTHS, *spectra])
    assert [int(row[1]) for row in table("summary.csv")[1:]] == list(indices)
    assert_array_equal(rowcol.load("abundances.hdr"), abundances)
    assert rowcol.file_info("abundances.hdr").metadata.map_information == MAP

    residuals = np.sqrt(np.mean((CUBE - abundances @ spectra) ** 2, axis=2))
    for name, values in (("abundance_2.png", abundances[..., 1]), ("residual.png", residuals)):
        picture = np.array(Image.open(name))
        assert_array_equal(picture[..., 3], 255 * mask)
        assert np.corrcoef(picture[..., 1][mask], values[mask])[0, 1] > 0.99

    page = Page("report.html")
    sources = [tag[key] for tag in page.tags for key in ("src", "href") if key in tag]
    assert all(source.startswith("data:image/png;base64,") for source in sources)
    embedded = [base64.b64decode(source.partition(",")[2]) for source in sources]
    assert all(Path(name).read_bytes() in embedded for name in pictures)
    pins = [tag["style"] for tag in page.tags if tag.get("class") == "pin"]
    assert pins == [
        f"top: {(i // 12 + 0.5) / 0.09:.3f}%; left: {(i % 12 + 0.5) / 0.12:.3f}%" for i in indices
    ]
    assert sum(tag.get("class") == "spectrum" for tag in page.tags) == 4
    assert f"Residual{np.nanmedian(residuals):.3g}" in page.text

    command("unmix ../../scene.hdr endmembers.csv --mask ../../mask.npy -o again.hdr")
    assert_array_equal(rowcol.load("again.hdr"), abundances)
    assert rowcol.file_info("again.hdr").metadata.band_names[3] == "endmember 4"


def test_text_from_files_is_never_markup_or_a_formula(command):
    need_format("map.png")
    names = ['<script>alert("x")</script>', "=1+1", 'a "b" & c', "7"]
    rowcol.save("library.sli", SPECTRA[:4], metadata={"spectra_names": names})
    metadata = {"description": "<img src=x>", "wavelengths": WAVELENGTHS, "wavelength_units": "</text><b>"}
    rowcol.save("<i>.hdr", CUBE, metadata=metadata)
    command("unmix <i>.hdr library.sli --reference library.sli -o result")
    page = Page("result/report.html")
    assert all(text in page.text for text in [*names, "<img src=x>", "</text><b>", "<i>.hdr"])
    assert not [tag for tag in page.tags if tag["tag"] == "i" or tag.get("src") == "x"]
    assert sum(tag["tag"] == "script" for tag in page.tags) == 1
    labels = [names[0], "'=1+1", names[2], "'7"]
    assert (
        table("result/endmembers.csv")[0][1:] == [row[5] for row in table("result/summary.csv")[1:]] == labels
    )
    with pytest.warns(rowcol.FileWarning, match="heading"):
        assert list(rowcol.file_info("result/endmembers.csv").column_names[1:]) == labels


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("+A1", "'+A1"),
        ("-A1", "'-A1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\uff1dA1", "'\uff1dA1"),
        ('a;=A1; "@b;c-d', "a;'=A1;' \"@b;c-d"),
        ("a\t=A1", "a =A1"),
    ],
)
def test_no_separator_makes_a_formula_of_a_label(command, name, label):
    need_format("map.png")
    rowcol.save("library.sli", SPECTRA[:2], metadata={"spectra_names": [name, "b"]})
    command("unmix scene.hdr library.sli -o result")
    assert table("result/endmembers.csv")[0][1] == table("result/summary.csv")[1][0] == label


def test_the_nearest_reference_is_named(command):
    spectra = rowcol.endmembers(CUBE, 3).spectra
    lines = [
        ";".join(map(str, row))
        for row in zip(WAVELENGTHS / 1000, 0 * spectra[0], *(2 * spectra[::-1]), strict=True)
    ]
    Path("library.csv").write_text("\n".join(["µm;shade;c;b;a", *lines]), encoding="latin-1")
    nearest = found(command, "scene.hdr --count 3 --reference library.csv")["nearest"]
    assert [(match["index"], match["name"]) for match in nearest] == [(3, "a"), (2, "b"), (1, "c")]
    assert max(match["angle"] for match in nearest) < 1e-6


def test_a_librarys_own_gaps_are_honoured(command):
    holed = SPECTRA[:3].copy()
    holed[1, 4] = -9999
    good = np.arange(20) != 4
    rowcol.save("bad_band.sli", holed, metadata={"good_bands": good})
    rowcol.save("gap.sli", holed, metadata={"ignore_value": -9999})
    command("unmix scene.hdr bad_band.sli -o a.npy")
    assert_array_equal(np.load("a.npy"), rowcol.unmix(CUBE, holed, bands=good))
    assert "left out band 5 (520 nm)" in command("unmix scene.hdr gap.sli -o b.npy").stderr
    assert_array_equal(np.load("b.npy"), np.load("a.npy"))
    assert "1 of its spectra" in command("endmembers scene.hdr --count 2 --reference gap.sli").stderr
    assert (
        "spectrum 2, nearest to spectrum 2 at 0.0000"
        in command("unmix scene.hdr gap.sli --bands 6-20 --reference bad_band.sli").stderr
    )
    command("spectral-angle scene.hdr bad_band.sli -o angles.hdr")
    assert_array_equal(rowcol.load("angles.hdr"), rowcol.spectral_angle(CUBE, holed, bands=good))
    assert rowcol.file_info("angles.hdr").metadata.map_information == MAP


@pytest.mark.parametrize(
    ("heading", "first", "count", "note"),
    [
        ("nm", WAVELENGTHS, 2, ""),
        ("Lambda [nm]", WAVELENGTHS + 9, 2, ""),
        ("", np.arange(20), 2, ""),
        ("wavellite", SPECTRA[5], 3, ""),
        ("x", WAVELENGTHS, 2, "took its first spectrum as the axis"),
        ("x", WAVELENGTHS / 1000, 3, "only rises or falls"),
    ],
)
def test_a_tables_axis_is_no_spectrum(command, heading, first, count, note):
    np.save("cube.npy", CUBE)
    np.savetxt(
        "s.csv", np.column_stack([first, *SPECTRA[:2]]), delimiter=",", header=f"{heading},a,b", comments=""
    )
    assert note in command("unmix cube.npy s.csv -o a.npy").stderr
    assert np.load("a.npy").shape == (9, 12, count)
    if count == 2 and not note:
        command("spectral-angle s.csv s.csv -o a.npy")
        assert_allclose(np.load("a.npy"), rowcol.spectral_angle(SPECTRA[:2], SPECTRA[:2]), atol=1e-7)


@pytest.mark.parametrize("names", [["None", "NA"], ["nan", "b"], ["inf", "2j"], ["7", "1D3"], ["#7", "#N/A"]])
def test_unmix_reads_its_own_endmembers(command, names):
    need_format("map.png")
    rowcol.save("library.sli", SPECTRA[:2], metadata={"spectra_names": names})
    command("unmix scene.hdr library.sli -o result/")
    command("unmix scene.hdr result/endmembers.csv -o again.npy")
    assert_allclose(np.load("again.npy"), rowcol.load("result/abundances.hdr"), atol=1e-6)


def test_the_folder_never_replaces_an_input(command):
    need_format("map.png")
    command("unmix scene.hdr --count 3 -o result/")
    mine = "# mine\n" + Path("result/endmembers.csv").read_text()
    Path("result/endmembers.csv").write_text(mine)
    np.save("list.npy", np.ones(108))
    command("unmix scene.hdr result/endmembers.csv --mask list.npy -o result/")
    assert Path("result/endmembers.csv").read_text() == mine
    assert "is an input" in command("unmix result/abundances.hdr --count 2 -o result/", 1).stderr
    assert "earlier run: abundance_3.png\n" in command("unmix scene.hdr --count 2 -o result/").stderr


def test_a_failure_leaves_an_earlier_result(command):
    need_format("map.png")
    command("unmix scene.hdr --count 3 -o result/")
    Path("result/scene.png").unlink()
    Path("result/scene.png").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in Path("result").iterdir()}
    assert "spans only 21" in command("unmix scene.hdr --count 30 -o result/", 1).stderr
    assert "scene.png: cannot write it" in command("unmix scene.hdr --count 2 -o result/", 1).stderr
    assert {path: path.is_file() and path.read_bytes() for path in Path("result").iterdir()} == before
    command("unmix scene.hdr --count 30 -o new/", 1)
    assert not Path("new").exists()


def test_a_slow_run_shows_progress_on_a_terminal_alone(command):
    def slowly(**options):
        def feed():
            with open("slow.npy", "wb") as pipe:
                time.sleep(0.5)
                pipe.write(Path("cube.npy").read_bytes())

        threading.Thread(target=feed, daemon=True).start()
        return command("unmix slow.npy --count 4 -o a.npy", **options)

    np.save("cube.npy", CUBE)
    os.mkfifo("slow.npy")
    assert "%" not in slowly().stderr
    screen, terminal = pty.openpty()
    slowly(stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert "finding endmembers: 50%" in shown


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("unmix scene.hdr short.npy", 1, "the bands differ: the cube has 20, but these spectra are 3x19"),
        ("endmembers scene.hdr --count 2 --reference short.npy", 1, "short.npy: the bands differ"),
        ("unmix scene.hdr holed.npy", 1, '"spectrum 1" has no value'),
        ("unmix scene.hdr holed.npy --count 2", 2, "--count is for finding spectra"),
        ("unmix scene.hdr --count 2 -o short.npy/", 1, "cannot write it"),
        ("endmembers scene.hdr --bands 0-5", 2, "bands count from 1"),
        ("endmembers scene.hdr --bands 5-2", 2, "is not a list such as"),
        ("endmembers scene.hdr --bands 3-21", 1, "--bands names band 21, but there are 20"),
        ("endmembers scene.hdr --count 0", 2, "--count: it must be 1 or more"),
        ("endmembers scene.hdr --seed 1", 2, "--seed is for --method vca"),
        ("endmembers scene.hdr --bands-axis 3", 1, "has no axis 3"),
        ("endmembers scene.hdr --image-shape 9x12", 1, "is for a list of pixels"),
        ("endmembers short.npy --image-shape 2x2", 1, "--image-shape is 2x2, but there are 3 pixels"),
        ("endmembers short.npy --pixel-order column", 2, "needs --image-shape"),
        ("endmembers short.npy --count 2 --smooth 1", 1, "--smooth needs an image"),
        ("endmembers scene.hdr --mask short.npy", 1, "the mask is 3x19, but the cube's pixels are 9x12"),
    ],
)
def test_faults_are_named(command, line, status, message):
    np.save("short.npy", SPECTRA[:3, 1:])
    np.save("holed.npy", SPECTRA[:3] * np.nan)
    assert message in command(line, status).stderr


@pytest.mark.filterwarnings("ignore::rowcol.FileWarning")
def test_every_sample_cube_is_unmixed(command, data):
    need_format("map.png")
    headers = sorted((data / "hyper/envi").rglob("*.hdr"))
    assert len(headers) == 9
    for header in headers:
        command(["unmix", header, "--count", "2", "-o", f"{header.stem}/"])
        totals = np.where(np.any(rowcol.open_scene(header).cube, 2), 1, np.nan)
        assert_allclose(rowcol.load(f"{header.stem}/abundances.hdr").sum(2), totals, atol=1e-6)


@pytest.mark.parametrize(
    ("file", "side", "positions", "angle"),
    [
        ("jasper/Jasper.mat", 100, [5245, 4081, 8931, 6864], 0.1626),
        ("samson/Samson.mat", 95, [3944, 95, 2824], 0.0642),
    ],
)
def test_the_benchmark_scenes_are_unmixed_from_their_mat_files(command, data, file, side, positions, angle):
    need_format("map.png")
    path = data / "hyper" / file
    try:
        rowcol.file_info(path)
    except RuntimeError as error:
        lacks_format(error)
    layout = ["--bands-axis", "0", "--image-shape", f"{side}x{side}", "--pixel-order", "column"]
    count = ["--count", str(len(positions))]
    command(["unmix", f"{path}:Y", *layout, *count, "--reference", f"{path}:GT", "-o", "result/"])
    rows = table("result/summary.csv")[1:]
    assert [side * int(row[3]) + int(row[2]) for row in rows] == positions
    assert np.mean([float(row[6]) for row in rows]) == pytest.approx(angle, abs=5e-5)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        (",a,b\n0,9,0\n1,0,8\n2,1,1\n", "--bands-axis 1"),
        ('"a","b"\n"1",9,0\n"2",0,8\n"3",1,1\n', ""),
        ("wavelength,p,q,r\n400,9,0,1\n500,0,8,1\n", "--bands-axis 0"),
        (",p,q,r\n400,9,0,1\n500,0,8,1\n", "--bands-axis 0"),
    ],
)
def test_a_tables_index_is_neither_band_nor_pixel(command, text, option):
    Path("t.csv").write_text(text)
    assert sorted(found(command, f"t.csv --count 2 {option}")["spectra"]) == [[0, 8], [9, 0]]


def test_an_envi_library_is_never_turned(command):
    rowcol.save("other.sli", RANDOM.random((20, 7)))
    assert "the bands differ" in command("unmix scene.hdr other.sli", 1).stderr


def test_lists_of_other_bands_are_dropped(command):
    rowcol.save("one.hdr", RANDOM.random((4, 5, 1)), metadata={"wavelengths": [500]})
    command("unmix one.hdr --shape 4x5 --count 2 -o result/")
    assert [row[0] for row in table("result/endmembers.csv")] == ["band", "1", "2", "3", "4", "5"]


@pytest.mark.parametrize("job", ["spectral-angle", "unmix"])
def test_spectra_may_come_through_a_pipe(command, job):
    text = "".join(f"name,{','.join(map(str, spectrum))}\n" for spectrum in SPECTRA[:3])
    Path("file.csv").write_text(text)
    os.mkfifo("pipe.csv")
    threading.Thread(target=Path("pipe.csv").write_text, args=[text], daemon=True).start()
    piped = command(f"{job} scene.hdr pipe.csv", timeout=60)
    assert piped.stdout == command(f"{job} scene.hdr file.csv").stdout
