"""What is particular to PyTorch, CuPy and JAX, above all the order of work on streams."""

import os
import subprocess
import sys

import numpy as np
import pytest
import rowcol
from kinds import need

HALF_A_SECOND = 1_000_000_000  # In GPU clock cycles.
SIDE = 2048


@pytest.fixture
def torch():
    torch = need("torch", gpu=True)
    # Loading a kernel waits for the GPU, which would hide a missing dependency.
    warm = torch.zeros(SIDE, SIDE, device="cuda").fill_(2)
    rowcol.sum(warm)
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    return torch


@pytest.fixture
def cupy():
    cupy = need("cupy", gpu=True)
    warm = cupy.zeros((SIDE, SIDE), "float32")
    warm.fill(2)
    rowcol.sum(warm)
    spin(cupy, 1)
    cupy.cuda.runtime.deviceSynchronize()
    return cupy


def spin(cupy, cycles=HALF_A_SECOND):
    code = 'extern "C" __global__ void spin(long long n) { for (n += clock64(); clock64() < n;) {} }'
    cupy.RawKernel(code, "spin")((1,), (1,), (np.int64(cycles),))


def test_inputs_are_not_copied(kind):
    a = kind.make(np.ones((512, 512), "float32"))
    with rowcol.profile() as profile:
        rowcol.sum(a, 0)
    assert profile.calls[0].transfer_seconds == 0
    assert profile.calls[0].peak_gpu_bytes < 512 * 512


def test_save_takes_every_kind(kind, tmp_path):
    rowcol.save(tmp_path / "a.npy", kind.make(np.eye(3)))
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), np.eye(3))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_views_and_refusals(device):
    torch = need("torch", gpu=device == "cuda")
    a = torch.tensor([[1 + 2j, 3 + 4j]], device=device)
    assert rowcol.sum(a.conj()).item() == 4 - 6j
    assert rowcol.sum(a.conj().imag).item() == -6
    assert rowcol.matmul(a, a.mH).item() == 30
    with pytest.raises(ValueError, match="out is a lazily conjugated"):
        rowcol.sum(a, 0, out=a[0].conj())
    with pytest.raises(ValueError, match=r"sum: a tensor requires gradients.*detach"):
        rowcol.sum(a, 0, out=torch.nn.Parameter(a[0]))
    with pytest.raises(TypeError, match="bfloat16 is not supported"):
        rowcol.sum(a.real.bfloat16())
    with pytest.raises(TypeError, match="must be dense"):
        rowcol.sum(a.to_sparse())
    with pytest.raises(MemoryError if device == "cuda" else (MemoryError, RuntimeError), match="allocate"):
        rowcol.transpose(a[:, :1].expand(2**24, 2**24))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_torch_never_loses_a_call_from_a_graph_or_a_derivative():
    torch = need("torch")
    forward_ad = need("torch.autograd.forward_ad")
    make_fx = need("torch.fx.experimental.proxy_tensor").make_fx

    class Inverse(torch.nn.Module):
        def __init__(self, stream=None):
            super().__init__()
            self.stream = stream

        def forward(self, a):
            return rowcol.inv(a, stream=self.stream)

    eye = torch.eye(2)
    for record in (
        lambda model: need("torch.jit._trace").trace(model, eye),
        lambda model: make_fx(model)(eye),
        lambda model: make_fx(model, pre_dispatch=True)(eye),
        lambda model: torch.export.export(model, (eye,), strict=False).module(),
    ):
        assert record(Inverse())(2 * eye)[0, 0] == 0.5
        with pytest.raises(RuntimeError, match="inv: PyTorch cannot trace"):
            record(Inverse(stream=0))
    with pytest.raises(ValueError, match="matmul: alpha requires gradients"):
        rowcol.matmul(eye, eye, alpha=torch.tensor(2.0, requires_grad=True))
    with forward_ad.dual_level():
        assert rowcol.sum(eye) == 2
        with pytest.raises(ValueError, match="sum: a tensor has a tangent"):
            rowcol.sum(forward_ad.make_dual(eye, eye))
    for transform in (torch.vmap, torch.func.functionalize, torch.func.jacfwd, torch.func.grad):
        with pytest.raises((TypeError, ValueError), match="sum: "):
            transform(lambda a: rowcol.sum(a, stream=0))(eye)
    compiled = torch.compile(Inverse(), backend="eager")
    assert [compiled(scale * eye)[0, 0] for scale in (1, 2)] == [1, 0.5]


@pytest.mark.parametrize("mode", ["no_grad", "inference_mode"])
def test_torch_parameters_work_without_gradients(mode):
    torch = need("torch")
    weight = torch.nn.Parameter(torch.ones(2, 3))
    with getattr(torch, mode)():
        total = rowcol.sum(weight)
        rowcol.transpose(torch.full((3, 2), 4.0), out=weight)
    assert total == 6
    assert not total.requires_grad
    assert weight.detach().sum() == 24


def test_torch_deterministic_fill_comes_before_the_work(torch):
    side = torch.cuda.Stream()
    ones = torch.ones(8192, 8192, device="cuda")
    torch.use_deterministic_algorithms(True)
    try:
        for _ in range(5):
            torch.cuda._sleep(HALF_A_SECOND // 10)
            result = rowcol.transpose(ones, stream=side)
            torch.cuda.synchronize()
            assert torch.equal(result, ones)
    finally:
        torch.use_deterministic_algorithms(False)


def test_torch_with_the_asynchronous_allocator(torch, cupy):
    program = """
import cupy, rowcol, torch
for a in torch.ones(4, 4, device="cuda"), torch.from_dlpack(cupy.ones((4, 4))):
    for stream in None, torch.cuda.Stream():
        total = rowcol.sum(a, stream=stream)
        torch.cuda.synchronize()
        assert total.item() == 16
"""
    environment = os.environ | {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "record_stream" not in done.stderr


@pytest.mark.parametrize("x64", [False, True])
def test_jax_can_index_with_the_positions(x64):
    jax = need("jax")
    with jax.enable_x64(x64):
        x = jax.numpy.array([[3, 9, 4], [8, 1, 2]])
        assert x[0][rowcol.argmax(x[0])] == 9
        values, columns = rowcol.min_with_index(x, 1)
        assert x[jax.numpy.arange(2), columns].tolist() == values.tolist() == [3, 1]
        assert x[rowcol.lu(x)[1]][0].tolist() == [8, 1, 2]
        assert columns.dtype == ("int64" if x64 else "int32")


def test_jax_keeps_64_bits_and_refuses_what_it_cannot_do():
    jax = need("jax")
    a = jax.numpy.full((2, 2), 2**30)
    assert np.asarray(rowcol.sum(a)) == 2**32
    with pytest.raises(TypeError, match="out must be a writable array"):
        rowcol.transpose(a, out=a)


def test_kinds_may_mix_but_places_may_not(torch, cupy):
    a = torch.eye(2, device="cuda")
    assert rowcol.matmul(a, cupy.ones(2, "float32")).tolist() == [1, 1]
    assert isinstance(rowcol.matmul(cupy.ones(2), a), cupy.ndarray)
    lazy = torch.tensor([1 + 2j], device="cuda").conj()
    assert rowcol.matmul(cupy.ones(1), lazy).item() == 1 - 2j
    assert rowcol.matmul(cupy.ones(1), lazy.imag).item() == -2
    with pytest.raises(ValueError, match="different places"):
        rowcol.matmul(a, np.eye(2))


@pytest.mark.parametrize("explicit", [False, True])
def test_torch_slow_producer(torch, explicit):
    a = torch.zeros(SIDE, SIDE, device="cuda")
    producer, other = torch.cuda.Stream(), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(producer):
        out = torch.empty((), device="cuda")
        torch.cuda._sleep(HALF_A_SECOND)
        a.fill_(2)
        rowcol.sum(a, out=out, stream=other if explicit else None)
        assert not producer.query()
    torch.cuda.synchronize()
    assert out.item() == 2 * SIDE**2


@pytest.mark.parametrize("explicit", [False, True])
def test_cupy_slow_producer(cupy, explicit):
    a = cupy.zeros((SIDE, SIDE), "float32")
    producer, other = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.runtime.deviceSynchronize()
    with producer:
        out = cupy.empty((), "float32")
        spin(cupy)
        a.fill(2)
        rowcol.sum(a, out=out, stream=other if explicit else None)
        assert not producer.done
    cupy.cuda.runtime.deviceSynchronize()
    assert out.item() == 2 * SIDE**2


def test_jax_slow_producer():
    jax = need("jax", gpu=True)

    @jax.jit
    def slowly(a):
        for _ in range(8):
            a = jax.numpy.matmul(a, a, precision="highest") / 8192
        return 2 * a

    ones = jax.numpy.ones((8192, 8192))
    rowcol.min(slowly(ones).block_until_ready() * 0)
    late = slowly(ones)
    assert not late.is_ready()
    assert rowcol.min(late) == 2


def test_torch_operand_outlives_its_last_reference(torch):
    a = torch.full((SIDE, SIDE), 2.0, device="cuda")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(HALF_A_SECOND)
    total = rowcol.sum(a, stream=stream.cuda_stream)
    del a
    torch.empty(SIDE, SIDE, device="cuda").fill_(7)
    torch.cuda.synchronize()
    assert total.item() == 2 * SIDE**2


def test_cupy_operand_outlives_its_last_reference(cupy):
    a = cupy.full((SIDE, SIDE), 2, "float32")
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        spin(cupy)
    total = rowcol.sum(a, stream=stream)
    del a
    cupy.empty((SIDE, SIDE), "float32").fill(7)
    cupy.cuda.runtime.deviceSynchronize()
    assert total.item() == 2 * SIDE**2


def test_torch_graph_capture(torch):
    a = torch.ones(SIDE, SIDE, device="cuda")
    rowcol.sum(rowcol.matmul(a, a))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = rowcol.sum(rowcol.matmul(a, a))
    a.fill_(3)
    graph.replay()
    assert total.item() == 9 * SIDE**3


def test_python_ends_only_after_the_kept_operands_are_released():
    program = """
import time
from rowcol._frameworks.keeper import keep_until
class Event:
    def synchronize(self):
        time.sleep(0.3)
        print("waited")
keep_until(Event(), None)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "waited\n"
