"""No sample file escapes the comparisons, and those that cannot load say why."""

import pytest
import rowcol
from image_checks import sample
from kinds import need
from mat_files import need_matio

# What each format's own tests compare with NumPy, SciPy, Pillow or OpenCV.
COMPARED = [
    "**/*.npy",
    "formats/mtx/*/*.mtx",
    "sparse/**/*.mtx",
    "formats/png/*",
    "formats/pnm/*",
    "formats/tiff/*",
    "images/*",
    "formats/mat/v[67]*/*.mat",
    "hyper/**/*.mat",
    "hyper/envi/**/*",
    "hyper/headers_only/*.hdr",
]


def test_every_file_is_compared_somewhere(data):
    compared = {path for pattern in COMPARED for path in data.glob(pattern)}
    assert {path for path in data.rglob("*") if path.is_file() and path.suffix != ".md"} <= compared


def test_a_header_alone_names_the_missing_data(data):
    headers = sorted(sample(data, "hyper/headers_only").iterdir())
    assert headers
    for header in headers:
        with pytest.raises(FileNotFoundError, match="its data file is missing"):
            rowcol.load(header)


def test_variables_that_are_not_numbers_name_their_class(data, tmp_path):
    need_matio(tmp_path / "probe.mat")
    refused = 0
    for path in data.rglob("*.mat"):
        # SciPy does not read version 7.3, whose samples have the same variables.
        for name, _, matlab_class in need("scipy.io").whosmat(str(path).replace("/v7.3/", "/v7/")):
            if matlab_class in ("char", "cell", "struct"):
                with pytest.raises(TypeError, match=f'"{name}" is of class {matlab_class}, not numeric'):
                    rowcol.load(path, variable=name)
                refused += 1
    assert refused
