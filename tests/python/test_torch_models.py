"""Whole functions and models that call rowcol, under autograd, torch.compile and torch.export."""

import gc
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import rowcol
from kinds import need


@pytest.fixture
def torch():
    torch = need("torch")
    torch.manual_seed(0)
    torch.compiler.reset()
    # The compiler's cache on disk would hide a change to a rule.
    with torch._functorch.config.patch(enable_autograd_cache=False):
        yield torch


def gaussian_process(torch, ours):
    """Return its loss, the negative log likelihood, written with rowcol's calls or with PyTorch's."""

    def loss(logs, x, y):
        length, signal, noise = logs.exp()
        distances = ((x[:, None] - x) ** 2).sum(-1)
        kernel = signal * (-distances / length).exp() + noise * torch.eye(len(x), device=x.device)
        if ours:
            factor = rowcol.cholesky(kernel, check=False)
            return rowcol.matmul(y, rowcol.cho_solve(factor, y)) / 2 + rowcol.sum(factor.diagonal().log())
        factor = torch.linalg.cholesky(kernel)
        return y @ torch.cholesky_solve(y[:, None], factor)[:, 0] / 2 + factor.diagonal().log().sum()

    return loss


def test_torch_compiled_gaussian_process_learns_its_noise(torch, torch_device):
    x = torch.rand(200, 2, dtype=torch.float64, device=torch_device)
    y = (6 * x[:, 0]).sin() * x[:, 1] + 0.1 * torch.randn_like(x[:, 0])

    def train(loss):
        logs = x.new_zeros(3).requires_grad_()
        optimizer = torch.optim.Adam([logs], lr=0.2)
        for _ in range(60):
            optimizer.zero_grad()
            loss(logs, x, y).backward()
            optimizer.step()
        return logs.detach()

    # On the CPU, Inductor would spend a minute in the C++ compiler.
    options = {"mode": "reduce-overhead"} if torch_device == "cuda" else {"backend": "aot_eager"}
    found = train(torch.compile(gaussian_process(torch, True), fullgraph=True, **options))
    torch.testing.assert_close(found, train(gaussian_process(torch, False)))
    assert found[2].exp().sqrt().item() == pytest.approx(0.1, rel=0.25)


def network(torch, torch_device):
    """A bit of each family."""

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.randn(5, 6, dtype=torch.float64, device=torch_device))
            self.graph = rowcol.SparseMatrix.from_coo((5, 2), [4, 0, 2], [0, 1, 1], [1.0, 2.0, 3.0])

        def forward(self, image):
            image = rowcol.pool(rowcol.box_filter(image, size=(3, 4), border="mirror"), 2)
            angles = rowcol.spectral_angle(image, self.weight, bands=slice(1, None))
            features = rowcol.std(rowcol.matmul(image, self.weight, op_b="transpose") + angles, 1)
            values, _ = rowcol.eigh(rowcol.matmul(features, features, op_a="adjoint", alpha=0.5))
            shares = rowcol.unmix(image, self.weight[:3], constraint="nonnegative")
            best = rowcol.max_with_index(rowcol.spmv(self.graph.T, features.mT), 0)[0]
            return best * values[-1] + rowcol.sum(rowcol.summed_area(shares)) + rowcol.svd(self.weight).S[0]

    return Network()


def image_of(torch, torch_device, rows, columns):
    return torch.rand(rows, columns, 6, dtype=torch.float64, device=torch_device, requires_grad=True)


def assert_same_values_and_gradients(torch, function, model, image):
    results = function(image), model(image)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*[torch.autograd.grad(x.square().sum(), image) for x in results])


def test_torch_compiles_one_graph_for_every_size(torch, torch_device):
    model = network(torch, torch_device)
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    assert_same_values_and_gradients(torch, compiled, model, image_of(torch, torch_device, 14, 9))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same_values_and_gradients(torch, compiled, model, image_of(torch, torch_device, 21, 16))


@pytest.mark.parametrize("strict", [False, True])
def test_torch_exports_with_dynamic_sizes(torch, torch_device, strict):
    model, free = network(torch, torch_device), torch.export.Dim.DYNAMIC
    example = image_of(torch, torch_device, 14, 9)
    program = torch.export.export(model, (example,), dynamic_shapes=[{0: free, 1: free}], strict=strict)
    assert "rowcol.box_filter" in program.graph_module.code
    assert_same_values_and_gradients(torch, program.module(), model, image_of(torch, torch_device, 21, 16))


def test_torch_is_not_imported_and_may_first_be_met_while_compiling(torch, tmp_path):
    class Inverse(torch.nn.Module):
        def forward(self, a):
            return rowcol.inv(a)

    torch.export.save(torch.export.export(Inverse(), (torch.eye(2),)), tmp_path / "inverse.pt2")
    program = """
import sys, rowcol
rowcol.inv([[2]])
assert not {"torch", "jax"} & set(sys.modules)
import torch
assert rowcol.sum(torch.ones(2)) == 2 and "rowcol.models.torch" not in sys.modules
double = torch.compile(lambda a: 2 * rowcol.sum(a), fullgraph=True, backend="eager")
assert double(torch.ones(3)) == 6
with torch.compiler.set_stance("fail_on_recompile"):
    assert double(torch.zeros(3)) == 0
assert torch.export.load(sys.argv[1]).module()(4 * torch.eye(2))[0, 0] == 0.25
"""
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "inverse.pt2"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("mode", ["enable_grad", "inference_mode"])
def test_torch_compiled_product_takes_any_number_of_matrices(torch, mode):
    compiled = torch.compile(lambda s, x: rowcol.spmv(s, x), fullgraph=True, backend="aot_eager")
    x = torch.ones(1, requires_grad=True)
    matrices = [rowcol.SparseMatrix.from_coo((1, 1), [0], [0], [n]) for n in range(12)]
    with getattr(torch, mode)():
        results = [compiled(s, x) for s in matrices]
    assert torch.cat(results).tolist() == list(range(12))
    if mode == "enable_grad":
        assert torch.autograd.grad(results, x)[0] == sum(range(12))
        last = compiled(rowcol.SparseMatrix.from_coo((1, 1), [0], [0], [1]), x)
        gc.collect()
        with pytest.raises(ValueError, match="the SparseMatrix is gone"):
            last.backward()


def test_torch_transforms_nest_and_compile(torch, torch_device):
    a = torch.randn(4, 3, 3, dtype=torch.float64, device=torch_device)
    grad, jacrev = torch.func.grad, torch.func.jacrev
    each = torch.compile(torch.vmap(grad(lambda a: rowcol.det(a))), fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(each(a), torch.vmap(grad(torch.linalg.det))(a))
    torch.testing.assert_close(jacrev(jacrev(rowcol.inv))(a[0]), jacrev(jacrev(torch.linalg.inv))(a[0]))
    torch.testing.assert_close(torch.func.functionalize(rowcol.inv)(a), a.inverse())
    checkpoint = need("torch.utils.checkpoint").checkpoint
    results = checkpoint(rowcol.inv, a.requires_grad_(), use_reentrant=False), a.inverse()
    torch.testing.assert_close(*[torch.autograd.grad(x.sum(), a) for x in results])


def test_torch_compiles_out_and_sizes_that_depend_on_the_data(torch):
    def calls(a, out):
        rowcol.matmul(a, [[1.0, 0], [0, 2]], beta=10, out=out)
        return rowcol.qr(a, "r"), rowcol.sum(a[a[:, 0] > 0], 0), rowcol.endmembers(a).spectra

    a, outs = torch.randn(9, 2, dtype=torch.float64), torch.ones(2, 9, 2, dtype=torch.float64)
    compiled = torch.compile(calls, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(a, outs[0]), calls(a, outs[1]))
    torch.testing.assert_close(outs[0], outs[1])

    def between_graphs(a):
        return rowcol.count_endmembers(a + 1), rowcol.sum(a, stream=0), rowcol.matmul(a.T, a, alpha=a[0, 0])

    torch.testing.assert_close(torch.compile(between_graphs, backend="eager")(a), between_graphs(a))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("shape", [(500, 6, 6), (9, 70, 70), (200, 200)], ids=str)
def test_torch_gradients_equal_its_own_at_each_kernels_sizes(torch, torch_device, shape, dtype):
    def losses(linalg, a):
        definite = a @ a.mH + torch.eye(shape[-1], device=torch_device)
        u, _, vh = linalg.svd(a)
        values, vectors = linalg.eigh(definite)
        results = [linalg.matmul(a, a), linalg.inv(a), linalg.solve(a, definite), linalg.slogdet(a)[1]]
        results += [linalg.cholesky(definite), abs(linalg.qr(a)[1]) ** 2, linalg.pinv(a[..., :4]), u @ vh]
        return [(x * weights).real.sum() if x.shape == shape else abs(x).sum() for x in results] + [
            values.sqrt().sum() + (abs(vectors[..., -1]) ** 2 * weights.real[..., 0]).sum()
        ]

    exact = torch.promote_types(getattr(torch, dtype), torch.float64)
    noise, weights = torch.randn(2, *shape, dtype=exact, device=torch_device)
    a = noise / shape[-1] + torch.linspace(1, 4, shape[-1], device=torch_device).diag()
    ours, theirs = a.to(getattr(torch, dtype), copy=True).requires_grad_(), a.requires_grad_()
    for loss, reference in zip(losses(rowcol, ours), losses(torch.linalg, theirs), strict=True):
        (found,) = torch.autograd.grad(loss, ours, retain_graph=True)
        (expected,) = torch.autograd.grad(reference, theirs, retain_graph=True)
        assert (found - expected).norm() <= (2e-3 if dtype == "float32" else 1e-9) * expected.norm()


def test_torch_gradients_at_awkward_points(torch, torch_device):
    def gradient(function, values):
        a = torch.tensor(values, dtype=torch.float64, device=torch_device, requires_grad=True)
        return torch.autograd.grad(function(a).sum(), a)[0].cpu().numpy()

    close, nan = np.testing.assert_allclose, float("nan")
    close(gradient(rowcol.det, [[1, 2], [2, 4]]), [[4, -2], [-2, 1]])
    close(gradient(rowcol.det, np.zeros((3, 3))), 0, atol=1e-20)
    close(gradient(rowcol.max, [1, 3, 3]), [0, 0.5, 0.5])
    close(gradient(rowcol.max, [1, nan, 3]), [0, 1, 0])
    close(gradient(lambda a: rowcol.max_with_index(a)[0], [1, 3, 3]), [0, 1, 0])
    close(gradient(lambda a: rowcol.pool(a, 2), [[1, 3], [3, 3]]), [[0, 1], [0, 0]])
    close(gradient(rowcol.norm, [0, 0]), [0, 0])
    close(gradient(rowcol.norm, [3e200, 4e200]), [0.6, 0.8])
    close(gradient(rowcol.std, [2, 2]), [0, 0])
    for name, slopes in ("mean", [0.5, 0.5]), ("var", [-2, 2]), ("std", [-0.5, 0.5]), ("min", [1, 0]):
        reduce = partial(getattr(rowcol, name), axis=1, skip_nan=True)
        close(gradient(reduce, [[nan, nan, nan], [nan, 1, 5]]), [[0, 0, 0], [0, *slopes]])
    close(gradient(rowcol.mean, np.zeros((0, 2))), np.zeros((0, 2)))
    close(gradient(lambda a: rowcol.box_filter(a, 2**40), [[1, 2]]), [[1, 1]])
    # Repeated values do no harm while their vectors are not used, and never give a wrong number.
    close(gradient(rowcol.eigvalsh, np.eye(2)), np.eye(2))
    for vectors in lambda a: rowcol.eigh(a).eigenvectors[:, 2], lambda a: rowcol.svd(a).U[:, 0]:
        assert np.isfinite(gradient(vectors, np.diag([0, 0, 1]))).all()
        assert not np.isfinite(gradient(vectors, np.eye(3))).all()

    axes = torch.eye(2, dtype=torch.float64, device=torch_device)
    angles = gradient(lambda a: rowcol.spectral_angle(a, axes[0]), [[0, 1e200], [0, 0], [nan, 1], [3, 0]])
    close(angles * 1e200, [[-1, 0], [0, 0], [0, 0], [0, 0]], atol=1e-15)
    shares = gradient(lambda a: rowcol.unmix(a, axes)[:, 0], [[0.5, 0.5], [nan, 1], [5, 0]])
    close(shares, [[0.5, -0.5], [0, 0], [0, 0]], atol=1e-15)
    outside = axes.new_tensor([[0, 0, 1, 1], [0, 0, 5, 1]])
    close(
        gradient(lambda a: rowcol.rectangle_sums(a, outside, check=False), np.ones((2, 2))),
        [[1, -1], [-1, 1]],
    )


def test_torch_gradients_have_the_operands_types(torch, torch_device):
    a = torch.ones(2, 2, device=torch_device, requires_grad=True)
    integers = torch.tensor([[1, 2], [3, 4]], device=torch_device)
    for result, expected in [
        (rowcol.matmul(a, integers), [[3, 7], [3, 7]]),
        (rowcol.matmul(a, 1j * integers.double()).imag, [[3, 7], [3, 7]]),
        (rowcol.summed_area(a), [[4, 2], [2, 1]]),
        (rowcol.box_filter(a, dtype=torch.float64), [[1, 1], [1, 1]]),
        (rowcol.solve(integers, a), [[-0.5, -0.5], [0.5, 0.5]]),
    ]:
        torch.testing.assert_close(torch.autograd.grad(result.sum(), a)[0], a.new_tensor(expected))


def test_torch_saves_only_what_the_gradient_reads(torch):
    x = torch.ones(2, requires_grad=True)
    y = rowcol.matmul(torch.eye(2), rowcol.SparseMatrix.from_coo((2, 2), [0], [1], [3.0]) @ x).relu_()
    gc.collect()
    y.sum().backward()
    assert x.grad.tolist() == [0, 3]
    inverse = rowcol.inv(torch.eye(2, requires_grad=True)).mul_(2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        inverse.sum().backward()


def test_torch_errors_name_the_cause(torch):
    a = torch.ones(2, 3, requires_grad=True)
    sparse = rowcol.SparseMatrix.from_coo((2, 2), [0], [1], [3.0])
    for error, message, function in [
        (ValueError, "matmul: inner sizes differ: 2x3 times 2x3", lambda a: rowcol.matmul(a, a)),
        (ValueError, "out of range", torch.vmap(lambda a: rowcol.sum(a, -2))),
        (ValueError, "spmv: x has the shape .3,., but the matrix needs 2", torch.vmap(sparse.__matmul__)),
        (rowcol.LinAlgError, "inv: the matrix is singular", lambda a: rowcol.inv(a[:, :2])),
        (TypeError, "sum: axis must be made of integers", lambda a: rowcol.sum(a, 1.5)),
        (TypeError, "sum: the element type .*float16", lambda a: rowcol.sum(a.half())),
        (TypeError, "sum: the element type .*bfloat16", lambda a: torch.vmap(rowcol.sum)(a.bfloat16())),
        (TypeError, "mask of a masked array", lambda a: rowcol.matmul(np.ma.ones(2), a)),
        (ValueError, "sum: out must have the shape", lambda a: rowcol.sum(a, out=torch.ones(2))),
        (ValueError, "sum: .* for a call with stream=", lambda a: rowcol.sum(a, stream=0)),
        (ValueError, "sum: .* no forward mode", torch.func.jacfwd(rowcol.sum)),
    ]:
        with pytest.raises(error, match=message):
            function(a)
