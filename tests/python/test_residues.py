"""Large float64 products by residues: their error on many kinds of data, and their exact cases."""

import numpy as np
import pytest
import rowcol
from kinds import need, need_gpu
from product_data import FLOAT64


@pytest.fixture(autouse=True)
def residues(monkeypatch):
    need_gpu()
    if rowcol.devices()[1].description.endswith("7.5"):
        pytest.skip("residues need compute capability 8.0")
    monkeypatch.setenv("ROWCOL_RESIDUES", "always")


def product(a, b, **options):
    with rowcol.profile() as profile:
        result = rowcol.matmul(a, b, device="gpu", **options)
    return result, profile.calls[0].algorithm


def operands(name, dtype, shape):
    a, b = FLOAT64[name](np.random.default_rng(1), *shape)
    return (a * (0.6 + 0.8j), b + 1j * b[:, ::-1]) if dtype == "complex128" else (a, b)


def error(a, b, result):
    """Return the largest, relative to |A|·|B|. The CPU's compensated product shares no code with residues."""
    lost = rowcol.matmul(a, b, beta=-1, out=result.copy(), accuracy="high", device="cpu")
    return (abs(lost) / np.maximum(abs(a) @ abs(b), 1e-290)).max()


@pytest.mark.parametrize("name", FLOAT64)
@pytest.mark.parametrize(
    ("dtype", "shape"), [("float64", (2040, 1500, 2060)), ("complex128", (1400, 700, 1500))]
)
def test_it_is_never_much_worse_than_cublas(name, dtype, shape):
    """On smaller results cuBLAS lowers its error by sharing out k, but residues leave those to it."""
    a, b = operands(name, dtype, shape)
    result, algorithm = product(a, b)
    ours, theirs = (error(a[::29], b, c[::29]) for c in (result, product(a, b, algorithm="vendor")[0]))
    assert ours <= max(2**-50, 2 * theirs)
    if name in ("normal", "uniform 0..1"):
        assert ours < theirs
        assert algorithm == "int8 residues"


@pytest.mark.parametrize("name", FLOAT64)
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_high_accuracy_keeps_its_bound(name, dtype):
    a, b = operands(name, dtype, (200, 400, 190))
    ours = product(a, b, accuracy="high")[0]
    exact = rowcol.matmul(a, b, accuracy="high", device="cpu")
    assert (abs(ours - exact) <= 2**-52 * abs(exact) + 2**-74 * (abs(a) @ abs(b))).all()


@pytest.mark.parametrize(
    "name",
    ["half zeros", "10% non-zero", "triangular", "normal·exp(1·normal)", "Gaussian kernel times normal"],
)
def test_structure_alone_stays_on_residues(name):
    assert product(*operands(name, "float64", (2048, 2048, 1024)))[1].startswith("int8 residues")


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("name", ["normal", "triangular", "graded along k, 1e±1"])
def test_wgmma_and_cublas_give_the_same_bits_each_time(dtype, name, monkeypatch):
    torch = need("torch", gpu=True)
    a, b = (torch.from_numpy(values).cuda() for values in operands(name, dtype, (2900, 1500, 2500)))
    first = rowcol.matmul(a, b)
    for use in ("always", "cublas") if name == "normal" else ("always", "always"):
        monkeypatch.setenv("ROWCOL_RESIDUES", use)
        assert torch.equal(rowcol.matmul(a, b), first)
    assert ((first - a @ b).abs() <= 2**-46 * (a.abs() @ b.abs())).all()


def test_a_graph_decides_anew_at_each_replay():
    torch = need("torch", gpu=True)
    a, b, out = (torch.randn(700, 700, dtype=torch.float64, device="cuda") for _ in range(3))
    rowcol.matmul(a, b, out=out)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        rowcol.matmul(a, b, out=out)
    for name in ("graded along k, 1e±8", "triangular", "normal"):
        for tensor, values in zip((a, b), operands(name, "float64", (700, 700, 700)), strict=True):
            tensor.copy_(torch.from_numpy(values))
        graph.replay()
        assert torch.equal(out, rowcol.matmul(a, b))
        assert ((out - a @ b).abs() <= 2**-46 * (a.abs() @ b.abs())).all()


def test_the_longest_sums_do_not_overflow():
    """All terms of a plane are equal, and in some line its residue is -128."""
    a = np.linspace(1, 2, 300)[:, None].repeat(130944, 1)
    result, algorithm = product(a, a.T, accuracy="high")
    assert algorithm == "int8 residues"
    np.testing.assert_allclose(result, 130944 * np.outer(a[:, 0], a[:, 0]), rtol=2**-51)


def test_large_products_of_host_data_take_it_unasked(monkeypatch):
    monkeypatch.delenv("ROWCOL_RESIDUES")
    if not rowcol.devices()[1].description.endswith("9.0"):
        pytest.skip("the sizes that pay depend on the card")
    a, b = operands("integers -8..8", "float64", (8192, 4096, 4096))
    a, b = a + 1j * a[::-1], b - 1j * b[::-1]
    result, algorithm = product(a, b)
    assert algorithm.startswith("int8 residues")
    np.testing.assert_array_equal(result[::97], a[::97] @ b)


@pytest.mark.parametrize(
    ("shape", "transposes"), [((300001, 198), True), ((511, 40001), False), ((2304, 2304), False)]
)
def test_a_gram_matrix_takes_one_triangle(shape, transposes, monkeypatch):
    monkeypatch.delenv("ROWCOL_RESIDUES")
    if not rowcol.devices()[1].description.endswith("9.0"):
        pytest.skip("only Hopper takes one triangle")
    torch = need("torch", gpu=True)
    x = torch.randint(-9, 10, shape, device="cuda").double()
    x = x.T if transposes else x
    result, algorithm = product(x, x.T)
    assert algorithm == "float64, one triangle"
    assert torch.equal(result, x @ x.T)
    old = torch.randint(-9, 10, result.shape, device="cuda").double()
    assert torch.equal(rowcol.matmul(x, x.T, alpha=2, beta=-3, out=old.clone()), 2 * result - 3 * old)
    x[5, 7] = torch.nan
    assert torch.equal(rowcol.matmul(x, x.T).isnan(), (x @ x.T).isnan())
