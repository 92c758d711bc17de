"""What docs/limits.md promises: lying files are refused cheaply, and honest ones near a limit load."""

import gzip
import os
import re
import resource
import struct
import time
from pathlib import Path

import numpy as np
import pytest
import rowcol
from envi_files import CUBE, write_envi
from image_checks import need_format
from image_files import COMPRESSION, LENGTH, STRIP_ROWS, WIDTH, noise, png, tiff
from mat_files import element, handmade, need_matio

MIB = 1 << 20
ARRAY = b"%%MatrixMarket matrix array real general\n"
SPARSE = b"%%MatrixMarket matrix coordinate real general\n"
ENVI = b"ENVI\nsamples = 1\nlines = 1\nbands = 1\ndata type = 1\n"
GREY = noise((4, 4))


def npy(shape, padding=0):
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".encode() + b" " * padding
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header + b"\7"


def bomb(start, filler):
    """Unpacks to 2 GiB."""
    return gzip.compress(start) + gzip.compress(filler * (4 * MIB // len(filler))) * 512


# Each file's bytes, made on demand, and what the message says.
REFUSED = {
    "claim.npy": (lambda: npy((10**6, 10**6)), "cut short"),
    "overflow.npy": (lambda: npy((2**62, 4)), "too large"),
    "rank.npy": (lambda: npy((1,) * 33), "at most 32 axes"),
    "header.npy": (lambda: npy((1,), MIB), "header passes the limit of 1 MiB"),
    "claim.mtx": (lambda: ARRAY + b"100000 100000\n1\n", "cut short"),
    "rows.mtx": (lambda: SPARSE + b"1000000000 1 1\n1 1 1\n", "rows for only 1 entries"),
    "header.mtx": (lambda: ARRAY + b"%\n" * 8 * MIB + b"1 1\n7\n", "header passes the limit of 16 MiB"),
    "number.mtx": (lambda: ARRAY + b"1 1\n" + "\u2212".encode() * MIB, "line 3: .* is not a number"),
    "zeros.mtx.gz": (lambda: bomb(b"", b"\0"), "zero byte"),
    "header.mtx.gz": (lambda: bomb(ARRAY, b"% comment\n"), "header passes the limit"),
    "excess.mtx.gz": (lambda: bomb(ARRAY + b"1 1\n", b"1\n"), "for 1 entries, which passes the limit"),
    "blank.mtx.gz": (lambda: bomb(ARRAY + b"9999 9999\n", b"\n"), "for 0 entries, which passes the limit"),
    "line.mtx.gz": (lambda: bomb(ARRAY + b"9999 9999\n", b"1"), "for 1 entries, which passes the limit"),
    "claim.mtx.gz": (lambda: bomb(ARRAY + b"99999 99999\n", b"1\n"), "cut short"),
    "claim.hdr": (lambda: ENVI.replace(b"s = 1", b"s = 99999"), "cut short"),
    "header.hdr": (lambda: ENVI + b" " * 32 * MIB, "header passes the limit of 32 MiB"),
    "keys.hdr": (lambda: ENVI + b"a=1\n" * 7 * MIB, "limit of 65536 keys"),
    "commas.hdr": (lambda: ENVI + b"major frame offsets = " + b"," * 31 * MIB, "not supported"),
    "claim.pgm": (lambda: b"P5 99999 99999 255\n7", "cut short"),
    "header.pgm": (lambda: b"P5 #" + b" " * 16 * MIB + b"\n1 1 255\n7", "header passes the limit of 16 MiB"),
    "claim.png": (lambda: png(GREY, 8, 0, claimed_shape=(99999, 99999)), "cut short"),
    "claim.tif": (
        lambda: tiff(GREY, {LENGTH: 25000, WIDTH: 25000, STRIP_ROWS: 25000, COMPRESSION: 8}, deflate=True),
        "damaged",
    ),
    "claim.mat": (
        lambda: handmade(Path("claim.mat"), 6, (99999, 99999), element(2, b"\7"), compress=True).read_bytes(),
        "holds 1 values",
    ),
    "number.csv": (lambda: b"1\n" + "\u2212".encode() * MIB, "line 2"),
    "ragged.csv": (lambda: b"1," * 99999 + b"1\n" * 99999, "line 2"),
}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("name", REFUSED)
def test_refused_within_a_second_and_a_gibibyte(command, name):
    (need_matio if name.endswith(".mat") else need_format)(name)
    make, message = REFUSED[name]
    Path(name).write_bytes(make())
    Path(name).with_suffix(".img").write_bytes(b"\7")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    # AddressSanitizer reserves terabytes, and is several times slower.
    is_sanitized = "ASAN_OPTIONS" in os.environ
    before = os.times()
    done = command(["sum", name, "--device", "cpu"], 1, preexec_fn=None if is_sanitized else cap)
    after = os.times()
    Path(name).unlink()
    assert re.search(message, done.stderr), done.stderr
    # The processor's time, which a busy machine does not stretch.
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    assert is_sanitized or seconds < 1


HONEST = {
    "rank.npy": (lambda: npy((1,) * 32), 7),
    "header.npy": (lambda: npy((1,), MIB - 100), 7),
    "header.mtx": (lambda: ARRAY + (b"%" * 1023 + b"\n") * 16383 + b"1 1\n" + b" " * MIB + b"7\n", 7),
    "padded.mtx.gz": (lambda: gzip.compress(ARRAY + b"500 500\n" + b"%200d\n" % 1 * 250000, 1), 250000),
    "wide.mtx.gz": (
        lambda: gzip.compress((ARRAY + b"400 400\n" + b"%200d\n" % 1 * 160000).decode().encode("utf-16"), 1),
        160000,
    ),
    "header.pgm": (lambda: b"P5 #" + b" " * (16 * MIB - 20) + b"\n99 1 255\n" + b"\1" * 99, 99),
    "wide.csv": (lambda: b"1," * MIB + b"1\n", MIB + 1),
}


@pytest.mark.parametrize("name", HONEST)
def test_a_file_within_the_limits_loads(tmp_path, name):
    make, total = HONEST[name]
    (tmp_path / name).write_bytes(make())
    assert rowcol.load(tmp_path / name).sum() == total
    (tmp_path / name).unlink()


@pytest.mark.filterwarnings("ignore::rowcol.FileWarning")
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("labels.txt", lambda: b"name 1 2\n" * MIB),
        ("quotes.csv", lambda: b'"a' + b'""' * 2 * MIB + b'"\n1\n'),
        ("infinite.mtx", lambda: ARRAY.replace(b"real", b"integer") + b"1024 1024\n" + b"inf     \n" * MIB),
    ],
)
def test_time_does_not_grow_with_the_square_of_the_length(tmp_path, name, make):
    (tmp_path / name).write_bytes(make())
    start = time.process_time()
    assert rowcol.load(tmp_path / name, dtype="float64").min() >= 1
    assert time.process_time() - start < 30  # It would take minutes.


def test_a_list_of_the_wrong_length_is_only_counted(tmp_path):
    path = write_envi(tmp_path, more="wavelength = {" + "," * 10 * MIB + "}")
    with pytest.warns(rowcol.FileWarning, match=f"{10 * MIB + 1} entries for 4 bands"):
        np.testing.assert_array_equal(rowcol.load(path), CUBE)


def test_a_header_that_could_not_be_read_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="passes the limit of 32 MiB"):
        rowcol.save(tmp_path / "a.hdr", CUBE, metadata={"description": "a" * 32 * MIB})
    assert not list(tmp_path.iterdir())
