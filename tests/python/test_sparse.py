"""Sparse matrices against SciPy, for every kind of array."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rowcol
from hypothesis import given
from hypothesis import strategies as st
from kinds import need, need_gpu
from strided_arrays import FLOATING, TYPES, draw_array

DENSE = np.array([[0, 2j, 0], [3, 0, -1]], "complex64")


@given(
    st.data(), st.integers(1, 40), st.integers(1, 40), st.integers(0, 300), st.sampled_from([(), (1,), (5,)])
)
def test_products(kind, drawn, rows, columns, entries, vectors):
    positions = np.random.default_rng(entries).integers(0, [[rows], [columns]], (2, entries))
    values, twin = draw_array(drawn.draw, kind, (entries,), FLOATING)
    s = rowcol.SparseMatrix.from_coo((rows, columns), *map(kind.make, positions), values, device=kind.device)
    expected = need("scipy.sparse").csr_array((twin, tuple(positions)), (rows, columns))
    assert (s.shape, s.nnz, s.dtype) == (expected.shape, expected.nnz, expected.dtype)
    for found, wanted in zip(
        (*s.to_csr(), s.to_dense()),
        (expected.indptr, expected.indices, expected.data, expected.toarray()),
        strict=True,
    ):
        assert kind.owns(found)
        np.testing.assert_array_equal(kind.read(found), wanted)
    for op, matrix in {"none": expected, "transpose": expected.T, "adjoint": expected.conj().T}.items():
        x, x_twin = draw_array(drawn.draw, kind, (matrix.shape[1], *vectors), TYPES)
        y = rowcol.spmv(s, x, op=op, alpha=2)
        assert kind.owns(y)
        np.testing.assert_array_equal(kind.read(y), 2 * (matrix @ x_twin), strict=True)


def test_vectors_and_values_may_be_of_another_kind(kind):
    s = rowcol.SparseMatrix(need("scipy.sparse").csr_array(DENSE), device=kind.device)
    assert kind.read(s @ kind.make([1, 1, 1])).tolist() == [2j, 2]
    assert s.with_values(kind.make([1, 2, 3])).to_dense().tolist() == [[0, 1, 0], [2, 0, 3]]
    assert (rowcol.SparseMatrix.from_csr((1, 1), *map(kind.make, ([0, 1], [0], [4.0]))) @ [2]).tolist() == [8]


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_scipy_sources(form):
    sparse = need("scipy.sparse")
    for source in (sparse.coo_array(DENSE).asformat(form), sparse.coo_matrix(DENSE).asformat(form)):
        np.testing.assert_array_equal(rowcol.SparseMatrix(source).to_dense(), DENSE, strict=True)


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_cupy_sources(form):
    cupy = need("cupy", gpu=True)
    s = rowcol.SparseMatrix(need("cupyx.scipy.sparse").csr_matrix(cupy.array(DENSE)).asformat(form))
    assert s.device == "gpu:0"
    np.testing.assert_array_equal(s.to_dense().get(), DENSE, strict=True)


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_sources(device, tmp_path):
    torch = need("torch", gpu=device == "cuda")
    dense = torch.from_numpy(DENSE).to(device)
    doubled = torch.sparse_coo_tensor([[1, 0, 1, 1], [0, 1, 2, 0]], [1, 2j, -1, 2], (2, 3), device=device)
    for source in (dense.to_sparse_csr(), dense.to_sparse_csc(), dense.to_sparse_coo(), doubled):
        assert torch.equal(rowcol.SparseMatrix(source).to_dense(), dense)
        rowcol.save(tmp_path / "a.mtx", source)
        np.testing.assert_array_equal(rowcol.load(tmp_path / "a.mtx").to_dense(), DENSE)
    with pytest.raises(TypeError, match="the tensor is dense"):
        rowcol.SparseMatrix(dense)
    with pytest.raises(ValueError, match="requires gradients"):
        rowcol.SparseMatrix(dense.to_sparse_coo().requires_grad_())


@pytest.mark.parametrize("shape", [(3000, 200_000), (200_000, 50), (1, 2_000_000)])
def test_a_transpose_that_the_cpus_threads_share(shape):
    random = np.random.default_rng(0)
    rows, columns = ((random.random(600_000) ** 4 * side).astype(int) for side in shape)
    a = need("scipy.sparse").csr_array(
        (random.integers(1, 9, rows.size).astype(float), (rows, columns)), shape
    )
    x = random.integers(9, size=shape[0]).astype(float)
    s = rowcol.SparseMatrix(a, device="cpu")
    np.testing.assert_array_equal(rowcol.spmv(s, x, op="transpose", device="cpu"), a.T @ x)
    turned = s.with_values(1j * a.data)
    np.testing.assert_array_equal(rowcol.spmv(turned, x, op="adjoint", device="cpu"), -1j * (a.T @ x))


def test_spare_room_and_bare_dlpack():
    class Bare:
        __dlpack__, __dlpack_device__ = np.ones(1).__dlpack__, np.ones(1).__dlpack_device__

    source = need("scipy.sparse").csr_array(DENSE)
    source.indices, source.data = np.append(source.indices, 99), np.append(source.data, 1)
    np.testing.assert_array_equal(rowcol.SparseMatrix(source).to_dense(), DENSE)
    assert rowcol.SparseMatrix.from_coo((1, 2), [0], [1], Bare()).to_dense().tolist() == [[0, 1]]


def test_outs_copies_and_pickles(tmp_path):
    s = rowcol.SparseMatrix.from_coo((2, 2), [1], [0], [3])
    indices = np.zeros(1, "int64") + 9
    assert [part.tolist() for part in s.to_csr(out=(None, indices, None))] == [[0, 0, 1], [0], [3]]
    assert indices[0] == 0
    y = np.ones(2)
    assert rowcol.spmv(s, [1, 1], beta=5, out=y) is y
    assert y.tolist() == [5, 8]
    for twin in (rowcol.SparseMatrix(s), pickle.loads(pickle.dumps(s)), copy.deepcopy(s)):
        assert twin.to_dense().tolist() == [[0, 0], [3, 0]]
    assert (rowcol.SparseMatrix.from_coo((2, 1), [], [], []) @ [np.nan]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: rowcol.SparseMatrix(DENSE), TypeError, "must be a SciPy, CuPy or PyTorch sparse matrix"),
        (lambda s: rowcol.SparseMatrix.from_coo(3, [], [], []), TypeError, "the shape must be two integers"),
        (lambda s: rowcol.SparseMatrix.from_coo((3, -1), [], [], []), ValueError, r"the shape is \(3, -1\)"),
        (lambda s: rowcol.SparseMatrix.from_coo((2, 2), [0.5], [0], [1]), TypeError, "rows holds float64"),
        (lambda s: rowcol.spmv(DENSE, [1, 1, 1]), TypeError, "s must be a rowcol.SparseMatrix"),
        (lambda s: s @ s, TypeError, "x must be dense"),
        (lambda s: s @ [1, 2, 3], ValueError, "inner sizes differ: 2x2 times 3"),
        (lambda s: s.to_csr(out=np.ones(3)), TypeError, "a tuple of three arrays"),
        (lambda s: rowcol.spmv(s, [1, 1], op="conjugate"), ValueError, "spmv: unknown op"),
        (lambda s: rowcol.sum(s), TypeError, "to_dense"),
    ],
)
def test_wrong_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(rowcol.SparseMatrix.from_coo((2, 2), [1], [0], [3]))


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_command(command, device):
    if device == "gpu":
        need_gpu()
    rowcol.save("a.mtx", need("scipy.sparse").csr_array(DENSE))
    Path("x.csv").write_text("1\n10\n")
    done = command(f"spmv a.mtx x.csv --op adjoint --device {device} --report")
    assert done.stdout == "30+0j\n0-2j\n-10+0j\n"
    assert f"spmv on {device}" in done.stderr
    np.save("x.npy", [1, 1, 1])
    for name in ("y.bin", "y.mtx"):
        command(f"spmv a.mtx x.npy -o {name} --device {device}")
        command(f"spmv a.mtx x.npy -o {name} --alpha 1j --beta 10 --device {device}")
        assert rowcol.load(name, shape=2, dtype=complex).tolist() == [-2 + 20j, 20 + 2j]
    assert "x.npy holds a dense array" in command("spmv x.npy x.npy", 1).stderr


def test_the_example_solves_a_complex_system(data):
    example = Path(__file__).parents[2] / "examples/solve_sparse.py"
    output = subprocess.check_output([sys.executable, example, data / "sparse/young1c.mtx"], text=True)
    assert float(output.split()[-1]) < 1e-6


@pytest.mark.parametrize(
    "dense",
    [DENSE.astype("complex128"), DENSE.real + 1, np.zeros((0, 2), "float32")],
    ids=["complex", "real", "empty"],
)
@pytest.mark.parametrize("turns", ["", "T", "H", "TT", "HH", "TH", "HT", "THT"])
def test_transposes_are_matrices(kind, dense, turns):
    s = rowcol.SparseMatrix.from_coo(
        dense.shape, *map(kind.make, (*dense.nonzero(), dense[dense.nonzero()])), device=kind.device
    )
    for turn in turns:
        s, dense = getattr(s, turn), dense.T if turn == "T" else dense.T.conj()
    assert (s.shape, s.ndim, s.nnz, s.dtype) == (dense.shape, 2, np.count_nonzero(dense), dense.dtype)
    x, y = (np.arange(2 * length, dtype="float32").reshape(length, 2) + 1j for length in dense.shape[::-1])
    for found, expected in [
        (s.matvec(kind.make(x[:, 0])), dense @ x[:, 0]),
        (s.matmat(kind.make(x)), dense @ x),
        (s.rmatvec(kind.make(y[:, 0])), dense.T.conj() @ y[:, 0]),
        (kind.make(y[:, 1]) @ s, y[:, 1] @ dense),
        (kind.make(y.T) @ s, y.T @ dense),
        (s.to_dense(), dense),
        *((s.diagonal(k), dense.diagonal(k)) for k in range(-4, 5)),
    ]:
        assert kind.owns(found)
        np.testing.assert_array_equal(kind.read(found), expected, strict=True)
    np.testing.assert_array_equal(s.to_scipy().toarray(), dense, strict=True)


def test_a_transpose_shares_the_copy_that_products_keep():
    s = rowcol.SparseMatrix(need("scipy.sparse").csr_array(DENSE))
    assert ([1, 1] @ s).tolist() == (s.T @ [1, 1]).tolist() == [3, 2j, -1]
    assert s.T.nbytes == s.nbytes
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(s.H)).to_dense(), DENSE.T.conj())
    with pytest.raises(ValueError, match=r"a vector of 2 values or rows of them, not \(3,\)"):
        [1, 1, 1] @ s
    with pytest.raises(ValueError, match="unknown op"):
        rowcol.spmv(s.T, [1, 1], op="turn")


@pytest.mark.parametrize("library", ["scipy", "cupyx.scipy"])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_solvers_take_it_as_their_operator(library, dtype):
    is_gpu = library != "scipy"
    solvers, arrays = need(f"{library}.sparse.linalg", gpu=is_gpu), need("cupy") if is_gpu else np
    read = arrays.asnumpy if is_gpu else np.asarray
    random = np.random.default_rng(3)
    parts = random.standard_normal((2, 60, 60)) * (random.random((60, 60)) < 0.1)
    general = parts[0] + (1j * parts[1] if dtype == "complex128" else 0) + 9 * np.eye(60)
    hermitian, b = general + general.T.conj(), random.standard_normal(60).astype(dtype)

    def operator(dense):
        return rowcol.SparseMatrix(need(f"{library}.sparse").csr_matrix(arrays.array(dense)))

    for solve, dense in [(solvers.cg, hermitian), (solvers.gmres, general)]:
        x, status = solve(operator(dense), arrays.array(b))
        assert status == 0
        np.testing.assert_allclose(dense @ read(x), b, atol=1e-3)
    if dtype == "float64":
        x = solvers.lsmr(operator(general[:, :40]), arrays.array(b))[0]
        np.testing.assert_allclose(read(x), np.linalg.lstsq(general[:, :40], b, rcond=None)[0], atol=1e-4)
    values = solvers.eigsh(operator(hermitian), 3, return_eigenvectors=False)
    np.testing.assert_allclose(np.sort(read(values)), np.linalg.eigvalsh(hermitian)[-3:])
    values = solvers.svds(operator(general[:40]), 3)[1]
    np.testing.assert_allclose(np.sort(read(values)), np.linalg.svd(general[:40])[1][2::-1])
