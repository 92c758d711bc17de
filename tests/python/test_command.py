"""The `rowcol` command."""

import json
import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest
import rowcol
from image_checks import need_format
from kinds import need_gpu
from mat_files import need_matio


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_main_job(command, device):
    if device == "gpu":
        need_gpu()
    command("random --shape 600x600 --seed 1 -o matrix_A.bin")
    command("random --shape 600x600 --seed 2 -o matrix_B.bin")
    done = command(f"matmul matrix_A.bin matrix_B.bin -o matrix_C.bin --report --device {device}")
    a, b, c = (np.fromfile(f"matrix_{name}.bin").reshape(600, 600) for name in "ABC")
    np.testing.assert_allclose(c, a @ b, rtol=1e-13)
    assert done.stdout == ""
    assert "matrix_A.bin: taken as 600x600 float64" in done.stderr
    assert re.search(
        rf"matmul on {device}.*total .* ms, kernel .* ms, transfer .* ms, GPU memory", done.stderr
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sum a.csv", "-0.9\n"),
        ("sum a.csv --axis 0", "4\n-4.9\n"),
        ("mean --axis -1 a.csv", "-2\n1.55\n"),
        ("mean a.csv --accuracy high", "-0.225\n"),
        ("max a.csv --magnitude", "-5\n"),
        ("min a.csv --axis=1 --json", "[-5, 0.1]\n"),
        ("argmax a.csv", "2\n"),
        ("argmin a.csv", "1\n"),
        ("max-with-index a.csv --axis 1", "1\n3\n\n0\n0\n"),
        ("transpose a.csv", "1,3\n-5,0.1\n"),
        ("matmul a.csv a.csv --op-b transpose --alpha -2 --algorithm vendor", "-52,-5\n-5,-18.02\n"),
        ("convert a.csv --to complex64", "1+0j,-5+0j\n3+0j,0.1+0j\n"),
        ("info a.csv --dtype float32", "format: table\nshape: 2x2\ndtype: float32\n"),
    ],
)
def test_results_on_standard_output(command, line, expected):
    Path("a.csv").write_text("1,-5\n3,0.1\n")
    done = command(line)
    assert (done.stdout, done.stderr) == (expected, "")


def test_json_keeps_its_spacing(command):
    np.save("a.npy", np.eye(2))
    assert command("info a.npy --json").stdout.startswith(
        '{"format": "npy", "shape": [2, 2], "dtype": "float64"'
    )
    assert ', "indices": ' in command("max-with-index a.npy --json").stdout


def test_json_is_strict(command):
    np.save("a.npy", [[np.nan, 1j]])
    assert json.loads(command("transpose a.npy --conjugate --json").stdout) == [[["NaN", 0]], [[0, -1]]]
    assert json.loads(command("min-with-index a.npy --magnitude --json").stdout) == {
        "values": ["NaN", 0],
        "indices": 0,
    }
    assert json.loads(command("info a.npy --json").stdout) == {
        "format": "npy",
        "shape": [1, 2],
        "dtype": "complex128",
    }
    assert json.loads(command("devices --json").stdout)[0]["id"] == "cpu"


def test_two_outputs(command):
    np.save("a.npy", [[1, 7], [5, 2]])
    command("max-with-index a.npy --axis 0 -o values.npy --indices rows.npy")
    assert (np.load("values.npy").tolist(), np.load("rows.npy").tolist()) == ([5, 7], [1, 0])


def test_a_link_does_not_make_two_outputs_one(command):
    np.save("a.npy", [1])
    Path("link.npy").symlink_to("values.npy")
    assert "the same file" in command("max-with-index a.npy -o values.npy --indices link.npy", 2).stderr


def test_convert_does_not_overflow_silently(command):
    np.save("a.npy", [np.inf, np.nan, 1e300])
    assert "1e+300 is out of float32's range" in command("convert a.npy --to float32", 1).stderr


def test_raw_shapes_and_beta(command):
    a, b = np.arange(6, dtype="float32").reshape(2, 3), np.ones((3, 4), "float32")
    a.tofile("a.bin")
    b.tofile("b.bin")
    np.save("b.npy", b)
    done = command("matmul a.bin b.bin --shape 2x3 --shape 3x4 --dtype float32 -o c.bin")
    assert "read it back with --shape 2x4 --dtype float32" in done.stderr
    command("matmul --shape 2x3 a.bin b.npy --dtype float32 --beta 2 -o c.bin")
    np.testing.assert_array_equal(np.fromfile("c.bin", "float32").reshape(2, 4), 3 * a @ b)


def test_every_command_has_an_example_that_works(command):
    examples = re.findall(r"^  rowcol (.*)$", command("--help").stdout, re.MULTILINE)
    assert len(examples) == len(re.findall(r"^  [a-z][a-z-]+  ", command("--help").stdout, re.MULTILINE))
    for name in ("matrix_A.bin", "matrix_B.bin", "data.csv", "data.npy", "a.npy"):
        rowcol.save(name, np.eye(3))
    np.ones((300, 200)).tofile("a.bin")
    need_format("photo.png")
    rowcol.save("photo.png", np.eye(4, dtype="uint8"))
    rowcol.save("matrix.mtx", rowcol.SparseMatrix.from_coo((1, 1), [0], [0], [2]))
    rowcol.save("x.npy", [1])
    rowcol.save("rectangles.csv", [[0, 0, 2, 3]])
    rowcol.save("scene.hdr", np.random.default_rng(0).random((8, 8, 12)))
    rowcol.save("cube.npy", np.ones((2, 2, 2)))
    rowcol.save("library.sli", np.eye(2, 12), metadata=rowcol.Metadata(spectra_names=["grass", "soil"]))
    Path("train.py").touch()
    for example in examples:
        assert f"rowcol {example}" in command([example.split()[0], "--help"]).stdout
        command(example)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("sum missing.npy", 1, "missing.npy: cannot open it: No such file or directory"),
        ("sum short.bin --shape 2x3", 1, "holds 40 bytes, but 2x3 of float64 takes 48"),
        ("sum a.doc", 1, "a.doc: cannot open it"),
        ("sum /dev/zero", 1, 'the extension "" names no format'),
        ("matmul a.npy a.npy -o old.npy", 1, "matmul: inner sizes differ: 2x3 times 2x3"),
        ("sum a.npy --axis 2 -o old.npy", 1, "axis 2 is out of range"),
        ("sum a.npy -o nowhere/b.npy", 1, "nowhere/b.npy: cannot write it: No such file"),
        ("convert a.npy --to int8 -o old.npy", 1, "could lose values"),
        ("random --shape 2x2x2 -o b.csv", 1, "a table cannot keep the shape 2x2x2"),
        ("box-filter a.npy -o b.pgm", 1, "--normalize"),
        ("box-filter a.npy --mask missing.npy -o old.npy", 1, "missing.npy: cannot open it"),
        ("pool a.npy --size 3 -o old.npy", 1, "a window of 3x3 does not fit"),
        ("pool a.npy", 2, "--size is required"),
        ("pool a.npy --size 2x0", 2, '--size: "2x0" is not a whole number from 1 up'),
        ("box-filter a.npy --radius=-1", 2, '--radius: "-1" is not a whole number from 0 up'),
        ("box-filter a.npy --border fold", 2, "unknown border"),
        ("", 2, "name a command"),
        ("add a.npy", 2, "add"),
        ("matmul a.npy", 2, "B is required"),
        ("sum a.npy --axis x", 2, "--axis"),
        ("sum a.npy --device tpu", 2, "unknown device"),
        ("sum short.bin --shape 2by3", 2, "not a shape"),
        ("sum short.bin --shape 5 --shape 5", 2, "given 2 times"),
        ("matmul a.npy a.npy --accuracy best", 2, "unknown accuracy"),
        ("matmul a.npy a.npy --beta 1", 2, "--beta needs --output"),
        ("max-with-index a.npy -o old.npy", 2, "two results"),
        ("max-with-index a.npy -o old.npy --indices ./old.npy", 2, "the same file"),
    ],
)
def test_failures_name_the_cause_and_lose_nothing(command, line, status, message):
    np.save("a.npy", np.ones((2, 3)))
    Path("short.bin").write_bytes(bytes(40))
    Path("old.npy").write_text("precious")
    assert message in command(line, status).stderr
    assert Path("old.npy").read_text() == "precious"
    assert sorted(os.listdir()) == ["a.npy", "old.npy", "short.bin"]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("name", ["old.npy", "old.csv"])
def test_a_write_that_runs_out_of_room_leaves_the_old_file(command, name):
    Path(name).write_text("precious")
    done = command(
        f"random --shape 100x100 -o {name}",
        1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "cannot write it: File too large" in done.stderr
    assert (Path(name).read_text(), os.listdir()) == ("precious", [name])


@pytest.mark.parametrize("line", ["random --shape 2", "devices"])
def test_a_full_standard_output_is_a_failure(command, line):
    with open("/dev/full", "w") as full:
        assert "No space left" in command(line, 1, stdout=full).stderr


def test_a_missing_gpu_is_explained(command):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    reason = command("devices", environment=hidden).stdout.split("unusable: ")[1].strip()
    np.save("a.npy", [1])
    assert reason in command("sum a.npy --device gpu", 1, hidden).stderr
    assert reason in command("sum a.npy", 1, hidden | {"ROWCOL_DEVICE": "gpu"}).stderr
    assert 'ROWCOL_THREADS: "many"' in command("sum a.npy", 1, {"ROWCOL_THREADS": "many"}).stderr


def test_too_little_gpu_memory(command):
    need_gpu()
    command("random --shape 1000x1000 -o a.npy")
    limit = {"ROWCOL_GPU_MEMORY": "4M"}
    assert "out of GPU memory" in command("inv a.npy -o b.npy --device gpu", 1, limit).stderr
    assert os.listdir() == ["a.npy"]
    command("matmul a.npy a.npy -o b.npy --device gpu", 0, limit)
    np.testing.assert_allclose(np.load("b.npy"), np.load("a.npy") @ np.load("a.npy"), atol=1e-9)


@pytest.mark.parametrize("name", ["y.npy", "y.bin", "y.csv", "y.mtx", "y.mat", "y.hdr"])
def test_beta_adds_to_its_own_vector(command, name):
    if name == "y.mat":
        need_matio(name)
    np.save("a.npy", np.diag([1.0, 2, 3]))
    np.save("x.npy", np.ones(3))
    command(f"matmul a.npy x.npy -o {name}")
    command(f"matmul a.npy x.npy -o {name} --beta 2")
    assert rowcol.load(name, shape=3, dtype="float64").tolist() == [3, 6, 9]
    with pytest.raises(ValueError, match="2x1"):
        rowcol.load(name, shape=(2, 1), dtype="float64")


def test_beta_keeps_what_else_the_file_holds(command):
    need_matio("probe.mat")
    np.save("a.npy", np.eye(2))
    rowcol.save("c.mat", np.ones((2, 2)), variable="C")
    rowcol.save("c.mat", 7.0, variable="n")
    rowcol.save("c.hdr", np.ones((2, 2)), metadata={"description": "totals"})
    for name in ("c.mat", "c.hdr"):
        command(f"matmul a.npy a.npy -o {name} --beta 1")
        assert rowcol.load(name, shape=(2, 2)).tolist() == [[2, 1], [1, 2]]
    assert [variable.name for variable in rowcol.file_info("c.mat").variables] in (["C", "n"], ["n", "C"])
    assert rowcol.file_info("c.hdr").metadata.description == "totals"


@pytest.mark.parametrize(
    "names", ["x.bsq x.bsq.hdr", "x.bin x.bin.hdr", "x.img x.hdr", "x.dat.hdr x.dat", "x.bil x.bip"]
)
def test_two_outputs_share_no_envi_file(command, names):
    np.save("a.npy", np.eye(2))
    assert "the same file" in command("lu a.npy -o {} --pivots {}".format(*names.split()), 2).stderr
    command("lu a.npy -o x.1.hdr --pivots x.2.hdr")
