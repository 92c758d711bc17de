"""Runs the Python and the commands of the README and the manual, among the files that they name."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import rowcol
from image_checks import need_format, sample
from kinds import need

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]
GPU_PAGE = ROOT / "docs" / "gpu.md"
PYTHON = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command, and the lines below it that a "$" marks as its output.
COMMAND = re.compile(r"^    (\$ )?rowcol ((?:.*\\\n)*.*)\n((?:    [^$].*\n)*)", re.MULTILINE)


def pages_with(pattern):
    return [pytest.param(page, id=page.name) for page in PAGES if pattern.search(page.read_text())]


@pytest.fixture
def files(command):
    """Fill the current folder, and return the variables that snippets take as given."""
    need_format("photo.png")
    need_format("movie.tif")
    random = np.random.default_rng(0)
    square = random.random((8, 8))
    cube = random.dirichlet(np.ones(4), (20, 20)) @ random.random((4, 198))
    image = random.integers(256, size=(80, 80), dtype="uint8")
    for names, array in {
        "matrix_A.bin matrix_B.bin data.csv a.npy b.csv a.mtx heights.npy scene.mat:Y": square,
        "scene.hdr other.hdr": cube,
        "photo.png cells.tif movie.tif": image,
        "counts.hdr": (cube * 4000).astype("int16"),
        "library.sli": cube[0, :4],
        "a.bin": np.ones((300, 200), "float32"),
        "b.bin": np.ones((200, 50), "float32"),
        "x.npy": square[0],
        "young1c.mtx": rowcol.SparseMatrix.from_coo((8, 8), [0, 3], [1, 2], [1j, 2]),
    }.items():
        for name in names.split():
            path, _, variable = name.partition(":")
            rowcol.save(path, array, variable=variable or None)
    np.savez("weights.npz", kernel=square)
    np.savez("matrix.npz", format="coo", shape=(8, 8), row=[0], col=[1], data=[2.0])
    return {"np": np, "rowcol": rowcol, "a": square, "b": square, "x": square[0] + 0j, "image": image}


@pytest.mark.parametrize(
    "page", [page for page in pages_with(PYTHON) if page.id not in ("gpu.md", "models.md")]
)
def test_python_snippets_run(page, files):
    if page.name == "dask.md":
        pytest.importorskip("dask.array")
    with rowcol.profile() as profile:
        for snippet in PYTHON.findall(page.read_text()):
            exec(snippet, files)
    assert profile.calls


@pytest.mark.skipif(not GPU_PAGE.exists(), reason="the manual is not here")
def test_torch_and_jax_programs_give_gradients():
    torch, _ = need("torch"), need("jax")
    variables = {}
    with torch.compiler.set_stance(force_backend="aot_eager"):
        for program in PYTHON.findall((ROOT / "docs" / "models.md").read_text()):
            exec(program, variables)
    assert variables["noise"].grad.isfinite()
    np.testing.assert_allclose(
        variables["gradients"][0].T, np.linalg.inv(variables["matrices"][0]), atol=1e-3
    )


@pytest.mark.skipif(not GPU_PAGE.exists(), reason="the manual is not here")
class TestFirstGpuPrograms:
    @pytest.mark.parametrize("framework", ["torch", "cupy"])
    def test_python_program_runs_on_the_gpu(self, framework):
        need(framework, gpu=True)
        (program,) = (code for code in PYTHON.findall(GPU_PAGE.read_text()) if f"import {framework}" in code)
        variables = {}
        exec(program, variables)
        assert type(variables["sums"]).__module__.startswith(framework)
        assert tuple(variables["sums"].shape) == (2048,)

    def test_cuda_program_is_the_example_file(self):
        assert (ROOT / "examples" / "first_gpu_program.cu").read_text() in GPU_PAGE.read_text()


@pytest.mark.parametrize("page", pages_with(COMMAND))
def test_commands_run_and_print_what_is_shown(page, files, command, request):
    text = page.read_text()
    if "Jasper.mat" in text:
        shutil.copy(sample(request.getfixturevalue("data"), "hyper/jasper/Jasper.mat"), ".")
    position = 0
    while found := COMMAND.search(text, position):
        done = command(shlex.split(found[2].replace("\\\n", "")))
        for shown in found[3].splitlines() if found[1] else []:
            assert shown.strip() == "..." or shown.strip() in done.stdout + done.stderr
        position = found.end(2)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
