"""What a file keeps when it is replaced, and which files are never touched."""

import os
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import rowcol
from image_checks import need_format
from image_files import noise

ACL = "system.posix_acl_access"
OWNER, GUEST, TEAM = 4240, 4241, 4242
CUBE = noise((6, 6, 5), "float32")
# Just too large to be copied when it is loaded.
MAPPED = (16 << 20) + 1
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it acts as other users")


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip(f"the file system has no {name}")


def allow_guest(path, name=ACL):
    """Do what `chmod 600` and `setfacl -m u:GUEST:rw` do."""
    unset = 2**32 - 1
    entries = [(1, 6, unset), (2, 6, GUEST), (4, 0, unset), (16, 6, unset), (32, 0, unset)]
    set_attribute(path, name, struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *row) for row in entries))


def rights(path):
    status = os.stat(path)
    return (
        status.st_uid,
        status.st_gid,
        status.st_mode,
        {key: os.getxattr(path, key) for key in os.listxattr(path)},
    )


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(params=["a.npy", "a.csv", "a.hdr", "a.mat:v", "a.pgm --normalize", "folder"])
def write(request, command):
    """Write one kind of output into out/. Each count gives other contents."""

    def run(count):
        np.save("in.npy", count * (CUBE if request.param == "folder" else CUBE[:count, :, 0]))
        os.makedirs("out", exist_ok=True)
        if request.param != "folder":
            return command(f"convert in.npy -o out/{request.param}")
        need_format("map.png")
        return command(f"unmix in.npy --count {count} -o out/")

    return run


def test_rights_and_attributes_stay(write):
    write(2)
    for path in Path("out").iterdir():
        allow_guest(path)
        set_attribute(path, "user.origin", b"field trip")
        if os.geteuid() == 0:
            os.chown(path, OWNER, TEAM)
    before = {path: rights(path) for path in Path("out").iterdir()}
    old = contents("out")
    write(3)
    assert {path: rights(path) for path in before} == before
    assert contents("out") != old


def test_a_private_file_does_not_inherit_its_folders_access_list(write):
    write(2)
    for path in Path("out").iterdir():
        path.chmod(0o640)
    allow_guest("out", "system.posix_acl_default")
    before = {path: rights(path) for path in Path("out").iterdir()}
    write(3)
    assert {path: rights(path) for path in before} == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_stay(write, link):
    write(2)
    os.rename("out", "store")
    shutil.copytree(Path("store").resolve(), "out", copy_function=link)
    old = contents("store")
    write(3)
    assert all(path.samefile(Path("out", path.name)) for path in old)
    new = contents("store")
    assert new.keys() == old.keys()
    assert new != old
    assert not list(Path("out").glob(".rowcol*"))


@pytest.mark.parametrize("size", [3, MAPPED])
def test_arrays_keep_their_values_when_a_linked_file_is_rewritten(tmp_path, size):
    path, twin = tmp_path / "a.npy", tmp_path / "twin.npy"
    rowcol.save(path, np.ones(size, "uint8"))
    os.link(path, twin)
    loaded = rowcol.load(twin)
    loaded[0] = 5
    created = rowcol.create(path, 2, "uint8")
    created[:] = 7
    assert np.load(twin).tolist() == [7, 7]
    rowcol.save(path, [9])
    assert (loaded.sum(), created.tolist(), np.load(twin).tolist()) == (size + 4, [7, 7], [9])


@pytest.fixture
def as_guest(command):
    """Run the command as another user of the team, in a folder that all may write to."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        os.chdir(folder)
        np.save("new.npy", [2])
        np.save("a.npy", [1])
        os.chmod("new.npy", 0o644)
        user = {"user": GUEST, "group": GUEST, "extra_groups": [TEAM]}
        try:
            command("--version", **user)
        except (PermissionError, AssertionError):
            pytest.skip("other users cannot run this build")
        yield lambda line, status=0: command(line, status, **user)


@needs_root
@pytest.mark.parametrize(
    ("group", "mode", "folder_mode", "owner"),
    [
        (TEAM, 0o660, 0o777, GUEST),
        (OWNER, 0o666, 0o777, OWNER),
        (TEAM, 0o660, 0o1777, OWNER),
        (TEAM, None, 0o777, OWNER),
    ],
    ids=["own group", "other group", "sticky folder", "access list"],
)
def test_another_users_file_keeps_its_group_and_rights(as_guest, group, mode, folder_mode, owner):
    os.chown("a.npy", OWNER, group)
    os.chmod("a.npy", mode) if mode else allow_guest("a.npy")
    os.chmod(".", folder_mode)
    before = rights("a.npy")
    as_guest("convert new.npy -o a.npy")
    assert rights("a.npy") == (owner, *before[1:])
    assert (np.load("a.npy").tolist(), sorted(os.listdir())) == ([2], ["a.npy", "new.npy"])


@needs_root
def test_read_only_files_and_folders_are_refused(as_guest):
    need_format("map.png")
    np.save("cube.npy", CUBE)
    os.chmod("cube.npy", 0o644)
    as_guest("unmix cube.npy --count 2 -o result/")
    os.chmod("result/report.html", 0o444)
    before = contents()
    assert "report.html: cannot write it" in as_guest("unmix cube.npy --count 3 -o result/", 1).stderr
    os.chmod("a.npy", 0o666)
    os.chmod(".", 0o555)
    assert "in its folder: Permission denied" in as_guest("convert new.npy -o a.npy", 1).stderr
    assert "Permission denied" in as_guest("unmix cube.npy --count 2 -o other/", 1).stderr
    assert contents() == before


def test_two_results_cannot_be_links_to_one_file(command):
    np.save("a.npy", np.eye(2))
    np.save("x.npy", [1])
    os.link("x.npy", "y.npy")
    assert "the same file" in command("lu a.npy -o x.npy --pivots y.npy", 2).stderr
    need_format("map.png")
    np.save("cube.npy", CUBE)
    os.mkdir("r")
    os.symlink("summary.csv", "r/report.html")
    assert "the same file as another result" in command("unmix cube.npy --count 2 -o r/", 1).stderr
    assert os.listdir("r") == ["report.html"]


@pytest.mark.parametrize(
    ("data", "header"),
    [("bsq", "hdr"), ("img", "hdr"), ("img", "img.hdr"), ("dat", "HDR"), ("img", "HDR")],
)
@pytest.mark.parametrize("given", ["data", "header", "links"])
def test_unmix_keeps_both_files_of_its_input(command, data, header, given):
    os.mkdir("r")
    rowcol.save(f"r/abundances.{data}", CUBE)
    os.rename("r/abundances.hdr", f"r/abundances.{header}")
    os.symlink(f"r/abundances.{data}", "scene.img")
    os.symlink(f"r/abundances.{header}", "scene.hdr")
    before = contents()
    name = {"data": f"r/abundances.{data}", "header": f"r/abundances.{header}", "links": "scene.hdr"}[given]
    assert "abundances" in command(f"unmix {name} --count 2 -o r/", 1).stderr
    assert contents() == before


def test_unmix_keeps_a_mask_among_its_results(command):
    need_format("map.png")
    np.save("cube.npy", CUBE)
    os.mkdir("r")
    rowcol.save("r/abundance_2.png", np.ones((6, 6), "uint8"))
    before = contents()
    assert "is an input" in command("unmix cube.npy --mask r/abundance_2.png --count 2 -o r/", 1).stderr
    assert contents() == before


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_folder_may_hold_more_files_than_can_be_open(command):
    need_format("map.png")
    np.save("cube.npy", CUBE)
    np.save("spectra.npy", noise((120, 5), "float32"))
    command(
        "unmix cube.npy spectra.npy --device cpu -o r/",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)),
    )
    assert len(os.listdir("r")) == 129


@pytest.mark.parametrize("header", [None, "a.hdr", "a.img.hdr"], ids=["alone", "not ENVI", "own header"])
def test_a_header_does_not_claim_a_file_that_is_not_its_data(command, header):
    rowcol.save("a.img.hdr", CUBE)
    if header != "a.img.hdr":
        os.remove("a.img.hdr")
    if header == "a.hdr":
        Path("a.hdr").write_bytes(struct.pack("<i344x", 348))  # As in the Analyze format.
    before = contents()
    with pytest.raises(ValueError, match=r"a\.img beside it is not its data"):
        rowcol.save("a.hdr", CUBE[1:])
    assert contents() == before


def test_a_linked_header_goes_on_fitting_the_other_data(command):
    rowcol.save("a.hdr", CUBE)
    shutil.copy("a.img", "b.img")
    os.symlink("a.hdr", "b.hdr")
    rowcol.save("b.img", CUBE + 1)
    with pytest.raises(ValueError, match=r"a link to the header of a\.img"):
        rowcol.save("b.img", CUBE[1:])
    assert np.array_equal(rowcol.load("b.img"), CUBE + 1)
    os.remove("b.hdr")
    os.link("a.hdr", "b.hdr")
    with pytest.warns(rowcol.FileWarning, match="other hard links keep the old contents"):
        rowcol.save("b.img", CUBE[1:])
    assert np.array_equal(rowcol.load("b.img"), CUBE[1:])
    assert np.array_equal(rowcol.load("a.img"), CUBE)


def test_linked_data_renews_the_header_beside_its_target(command):
    rowcol.save("a.hdr", CUBE)
    os.symlink("a.img", "b.img")
    rowcol.save("b.img", CUBE[1:])
    for name in ("a.hdr", "b.hdr"):
        assert np.array_equal(rowcol.load(name), CUBE[1:])


@pytest.mark.parametrize(
    ("fifo", "line"),
    [
        ("f.hdr", "convert a.npy -o f.hdr"),
        ("f.hdr", "convert a.npy -o f.img"),
        ("f.img", "convert a.npy -o f.hdr"),
        ("f.hdr", "lu a.npy -o x.npy --pivots f.hdr"),
        ("abundances.hdr", "unmix a.npy --count 1 -o ./"),
        ("f.hdr", "info f.hdr"),
        ("f.img", "sum f.img"),
    ],
)
def test_envi_refuses_a_fifo(command, fifo, line):
    np.save("a.npy", np.eye(2))
    os.mkfifo(fifo)
    assert f"ordinary files, which {fifo} is not" in command(line, 1, timeout=60).stderr


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("state", ["closed", "full", "broken pipe"])
def test_a_useless_standard_error_does_not_stop_the_job(command, state):
    need_format("map.png")

    def spoil():
        if state == "closed":
            return os.close(2)
        return os.dup2(os.open("/dev/full", os.O_WRONLY) if state == "full" else os.pipe()[1], 2)

    Path("t.csv").write_text("a,b\n1,2\n")
    assert command("sum t.csv --report", preexec_fn=spoil).stdout == "3\n"
    np.save("cube.npy", CUBE)
    command("unmix cube.npy --count 2 -o r/")
    Path("r").rename("expected")  # The report quotes the command.
    command("unmix cube.npy --count 2 -o r/", preexec_fn=spoil)
    assert sorted(contents("r").values()) == sorted(contents("expected").values())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_closed_standard_output_fails_only_if_it_is_used(command):
    np.save("a.npy", [1])
    command("convert a.npy -o b.npy", preexec_fn=lambda: os.close(1))
    assert np.load("b.npy").tolist() == [1]
    assert "cannot write the output" in command("sum a.npy", 1, preexec_fn=lambda: os.close(1)).stderr


@pytest.mark.parametrize("name", ["a.npy", "a.bin", "a.img", "a.bil"])
@pytest.mark.parametrize("side", [2, 1000])
def test_a_small_file_is_not_left_mapped(tmp_path, name, side):
    values = noise((side, side, 2), "float64")
    rowcol.save(tmp_path / name, values)
    loaded = rowcol.load(tmp_path / name, shape=values.shape, dtype="float64")
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()
    with open(tmp_path / name, "wb") as file:
        np.save(file, loaded)
    assert np.array_equal(np.load(tmp_path / name), values)


def test_letter_case_does_not_follow_a_turkish_locale(command):
    words = ["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", "./tr"]
    if not shutil.which(words[0]) or subprocess.run(words, capture_output=True, check=False).returncode:
        pytest.skip("cannot build the locale")
    code = """import locale, rowcol
locale.setlocale(locale.LC_ALL, "")
for name in ("A.HDR", "B.BIL", "C.BIN.HDR"):
    rowcol.save(name, [[1.5]], metadata={"wavelengths": [0.5]})
for name in ("A.HDR", "B.HDR", "C.BIN"):
    print(rowcol.sum(rowcol.load(name)), *rowcol.file_info(name).metadata.wavelengths)"""
    environment = os.environ | {"LOCPATH": os.getcwd(), "LC_ALL": "tr", "ROWCOL_GPU_MEMORY": "4gib"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=False)
    assert done.stdout == b"1.5 0.5\n" * 3, done.stderr
