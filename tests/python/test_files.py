"""File formats, against NumPy."""

import io
import os
import warnings

import numpy as np
import pytest
import rowcol
from hypothesis import given
from hypothesis.extra import numpy as arrays

DTYPES = (
    arrays.integer_dtypes()
    | arrays.unsigned_integer_dtypes()
    | arrays.floating_dtypes(sizes=(32, 64))
    | arrays.complex_number_dtypes()
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def load_text(folder, content, name="t.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return rowcol.load(folder / name, **options), " ".join(str(warning.message) for warning in caught)


@given(a=arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)))
def test_npy_both_ways(folder, a):
    native = a.astype(a.dtype.newbyteorder("="))
    for written in (a, a.T):
        np.save(folder / "theirs.npy", written)
        np.testing.assert_array_equal(
            rowcol.load(folder / "theirs.npy"), written.astype(native.dtype), strict=True
        )
    rowcol.save(folder / "ours.npy", a)
    np.testing.assert_array_equal(np.load(folder / "ours.npy"), native, strict=True)


@pytest.mark.parametrize("name", ["a.csv", "a.TSV", "a.txt", "a.bin"])
@given(a=arrays.arrays(DTYPES, arrays.array_shapes(min_dims=2, max_dims=2)))
def test_text_and_raw_read_back_exactly(folder, name, a):
    rowcol.save(folder / name, a)
    found = rowcol.load(folder / name, shape=a.shape, dtype=a.dtype.name)
    np.testing.assert_array_equal(found.real, a.real)
    np.testing.assert_array_equal(found.imag, a.imag)


def test_sample_npy_files(data, command):
    paths = sorted(data.rglob("*.npy"))
    assert paths
    for path in paths:
        expected = np.load(path)
        np.testing.assert_array_equal(rowcol.load(path), expected)
        total = complex(command(["sum", str(path)]).stdout)
        assert total == pytest.approx(expected.sum(), rel=1e-14)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("\ufeff1.5,-2\n3,400\n", ""),
        ("1.5,-2\r\n3,400", ""),
        ("1.5\t-2\r3\t400\r".encode("utf-16"), ""),
        ("  1.5   \u22122\n\n +3  4D+02\n", ""),
        ('"1.5", "-2",\n"3", "400",\n', "ignored the empty cells"),
        ("# made on Monday\n1.5|-2\n3|400\n", ""),
        ("1,5;-2\n3;400\n", "decimal marks, first on line 1"),
        ('Results for 2024\nx,"y, z"\n1.5,-2\n3,400\n', "skipped line 2 as a heading"),
        ("1.5,-2\n,\n# 7,8\n3,400\n", "skipped 2 comment or empty rows"),
    ],
)
def test_tables_as_people_save_them(folder, content, note):
    table, notes = load_text(folder, content)
    assert table.tolist() == [[1.5, -2], [3, 400]]
    assert note in notes if note else notes == ""


def test_special_cells(folder):
    table, notes = load_text(folder, "NaN,NA,,-Inf,1e-400\n#N/A,1,2,3,4\n")
    np.testing.assert_array_equal(table, [[np.nan, np.nan, np.nan, -np.inf, 0], [np.nan, 1, 2, 3, 4]])
    assert "1 empty cells as NaN" in notes
    assert load_text(folder, "1+2i, (1e+1-2e-1j), 3j, 1 + 2i, 4\n")[0].tolist() == [
        [1 + 2j, 10 - 0.2j, 3j, 1 + 2j, 4]
    ]
    assert "not as a group of thousands" in load_text(folder, "1 000\n2 500\n")[1]
    assert "heading of 1 cells above rows of 2" in load_text(folder, "x\n1,250\n")[1]
    assert "rounded 1 long integers" in load_text(folder, f"{2**53 + 1}\n")[1]
    assert load_text(folder, f"{2**53 + 1}\n", dtype="int64")[0] == 2**53 + 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no numbers"),
        ("a,b\nc,d\n", "no line up to 2 is all numbers"),
        ("1,2\n3\n", "line 2 has 1 and line 1 has 2"),
        ("1,2\n3,x\n", 'line 2, column 2: "x" is not a number'),
        ("1,2\n3,(4)\n", "line 2, column 2: .* is not a number"),
        ("1,x\n3,4\n", 'line 1 mixes numbers with "x"'),
        ("1,2\n3,1e999\n", "not a number that float64 can hold"),
        ('"1,234",2\n', "line 1 has a comma within a value"),
        ("1,5;2.5\n", "line 1 has a comma within a value"),
        (",0,1\n0,5,6\n", "line 1 starts with an empty cell"),
        (b"12\x00\x01", "not UTF-8 or UTF-16"),
    ],
)
def test_bad_tables(folder, content, message):
    with pytest.raises(ValueError, match=message):
        load_text(folder, content)


def npy_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_every_truncation_of_an_npy_file_is_an_error(folder):
    whole = npy_bytes(np.ones((2, 2)))
    for size in range(len(whole)):
        with pytest.raises(ValueError, match=r"empty|does not start|cut short"):
            load_text(folder, whole[:size], "short.npy")


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (npy_bytes(np.ones(2, "float16")), TypeError, '"<f2" is not supported'),
        (npy_bytes(np.zeros(2, [("x", "f4")])), TypeError, "named fields"),
        (
            npy_bytes(np.ones(2)).replace(b"(2,), }" + b" " * 24, b"(4294967296,4294967296), }     "),
            ValueError,
            "too large",
        ),
        (npy_bytes(np.ones(2)).replace(b"(2,)", b"(-2)"), ValueError, "negative size"),
        (npy_bytes(np.ones(2)).replace(b"False", b"Maybe"), ValueError, "header is damaged"),
    ],
    ids=["half", "records", "huge", "negative", "damaged"],
)
def test_bad_npy_files(folder, content, error, message):
    with pytest.raises(error, match=message):
        load_text(folder, content, "bad.npy")


def test_raw_files_say_what_was_assumed(folder):
    assert "taken as 2x2 float64" in load_text(folder, bytes(32), "a.raw")[1]
    with pytest.raises(ValueError, match="24 bytes are no square matrix"):
        load_text(folder, bytes(24), "a.raw")
    with pytest.raises(ValueError, match="holds 24 bytes, but 2x2 of float64 takes 32"):
        load_text(folder, bytes(24), "a.raw", shape=(2, 2))


def test_saving_keeps_links_modes_and_loaded_arrays(tmp_path):
    rowcol.save(tmp_path / "real.npy", [1.0])
    (tmp_path / "real.npy").chmod(0o640)
    (tmp_path / "link.npy").symlink_to("real.npy")
    before = rowcol.load(tmp_path / "link.npy")
    rowcol.save(tmp_path / "link.npy", [2.0])
    assert (before[0], np.load(tmp_path / "real.npy")[0]) == (1, 2)
    assert (tmp_path / "real.npy").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["link.npy", "real.npy"]
