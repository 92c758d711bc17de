"""`accelerate` against PyTorch's own kernels. CPU tensors are taken only when it is forced."""

import contextlib
import functools
import threading
import warnings

import pytest
import rowcol
from kinds import need

TYPES = ["float32", "float64", "complex64", "complex128"]
# PyTorch's name for a set of samples, and the operation that must take some of them.
SAMPLES = {
    **{name: name for name in ("mm", "addmm", "bmm", "baddbmm")},
    "matmul": "bmm",
    "nn.functional.linear": "addmm",
    **{
        f"linalg.{name}": name for name in ("inv", "solve", "det", "slogdet", "cholesky", "qr", "svd", "eigh")
    },
    **{f"linalg.{name}_ex": name for name in ("inv", "solve", "cholesky")},
    "linalg.svdvals": "svd",
    "linalg.eigvalsh": "eigh",
}


@pytest.fixture(params=["cpu", "cuda"])
def device(request, monkeypatch):
    monkeypatch.setenv("ROWCOL_ACCELERATE", "always")
    need("torch", gpu=request.param == "cuda").manual_seed(0)
    return request.param


@pytest.fixture
def torch():
    return need("torch")


@pytest.fixture
def large(torch):
    """A matrix on the GPU whose square is worth taking."""
    need("torch", gpu=True)
    return torch.randn(2048, 2048, device="cuda")


@functools.cache
def op_infos():
    torch = need("torch")
    need("expecttest")
    from torch.testing._internal.common_methods_invocations import op_db

    # That import forbids the plain setting of flags, which other tests do.
    vars(torch.backends.m)["__allow_nonbracketed_mutation_flag"] = True
    return {info.name: info for info in op_db if not info.variant_test_name}


def tensors_in(result):
    return list(result) if isinstance(result, tuple) else [result]


def without_gauge(name, results):
    """Vectors are unique only up to a phase, and those past the rank not at all."""
    if name == "linalg.eigh":
        values, vectors = results
        return [values, (vectors * values.unsqueeze(-2)) @ vectors.mH]
    if name == "linalg.svd":
        u, s, vh = results
        return [s, (u[..., : s.shape[-1]] * s.unsqueeze(-2)) @ vh[..., : s.shape[-1], :]]
    return results


def outcome_of(torch, info, sample):
    """The results' layouts, and their values followed by the gradients of a fixed function of them."""
    inputs = [t for t in (sample.input, *sample.args) if torch.is_tensor(t) and t.requires_grad]
    results = tensors_in(info.op(sample.input, *sample.args, **sample.kwargs))
    layouts = [(t.shape, t.stride() if t.numel() > 0 else None, t.dtype) for t in results]
    values = without_gauge(info.name, results)
    loss = sum((t + 1).abs().square().sum() for t in values if t.requires_grad)
    try:
        return layouts, [*values, *torch.autograd.grad(loss, inputs)]
    except RuntimeError as error:  # Such as for a complete QR decomposition.
        return [*layouts, str(error)], values


def assert_near(torch, found, wanted):
    tolerance = 2e-3 if wanted.dtype in (torch.float32, torch.complex64) else 1e-9
    scale = float(wanted.detach().abs().nan_to_num(0, 0, 0).max()) if wanted.numel() > 0 else 0
    torch.testing.assert_close(found, wanted, rtol=tolerance, atol=tolerance * max(scale, 1), equal_nan=True)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", SAMPLES)
def test_torch_own_samples(torch, device, name, dtype):
    info = op_infos()[name]
    samples = list(info.sample_inputs(device, getattr(torch, dtype), requires_grad=True))
    wanted = [outcome_of(torch, info, sample) for sample in samples]
    with rowcol.accelerate() as acceleration:
        found = [outcome_of(torch, info, sample) for sample in samples]
    assert acceleration.calls[SAMPLES[name]]["taken"] > 0, acceleration
    for (layouts, values), (wanted_layouts, wanted_values) in zip(found, wanted, strict=True):
        assert layouts == wanted_layouts
        for value, wanted_value in zip(values, wanted_values, strict=True):
            assert_near(torch, value, wanted_value)


def observed(torch, call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return tensors_in(call()), [str(warning.message) for warning in caught]
        except (RuntimeError, IndexError) as error:
            return [], [type(error), str(error)]


def awkward_calls(torch, device):
    a, b = (torch.randn(5, 5, dtype=torch.complex128, device=device) for _ in range(2))
    x, nan = a.real.contiguous(), torch.full((5, 5), torch.nan, dtype=torch.float64, device=device)
    stack, linalg = torch.stack([x @ x.T, 0 * x, -x @ x.T]), torch.linalg
    return {
        "conjugates": lambda: (
            a.mH @ b,
            a.conj() @ b.mH,
            torch.addmm(a.conj(), a, b.conj(), alpha=2j, beta=1j),
        ),
        "subclass": lambda: (a.as_subclass(type("Own", (torch.Tensor,), {})).mH @ b).as_subclass(
            torch.Tensor
        ),
        "negated": lambda: (a.conj().imag @ x, linalg.inv(a.conj().imag), linalg.solve(a.conj(), b.mH)),
        "strides": lambda: (
            x[::2] @ x[:, ::2],
            x[:1].expand(4, 5) @ x,
            linalg.det(x.T),
            linalg.det(x[::2, ::2]),
        ),
        "in place": lambda: (
            x.clone().addmm_(x, x, beta=2),
            stack.clone().mT.baddbmm_(stack, stack, alpha=3),
        ),
        "out": lambda: (torch.mm(x, x, out=nan.clone().T), torch.addmm(x[0], x, x, out=nan.clone())),
        "resized out": lambda: (torch.mm(x, x, out=x.new_empty(0)), torch.mm(x, x, out=x.new_empty(2))),
        "zero scalars": lambda: (torch.addmm(nan, x, x, beta=0), torch.addmm(x, x, x, alpha=0)),
        "not finite": lambda: (nan @ x, linalg.cholesky_ex(nan)[1]),
        "singular": lambda: (
            linalg.inv_ex(stack)[1],
            linalg.solve_ex(stack, stack)[1],
            *linalg.slogdet(stack),
        ),
        "indefinite": lambda: linalg.cholesky_ex(stack)[1],
        "other types": lambda: x.bfloat16() @ x.bfloat16(),
        "inv error": lambda: linalg.inv(stack),
        "solve error": lambda: linalg.solve(stack, x[0]),
        "cholesky error": lambda: linalg.cholesky(stack),
        "sizes": lambda: torch.mm(x, x[:2]),
        "ranks": lambda: torch.bmm(x, x),
        "batches": lambda: torch.bmm(stack, stack[:1]),
        "mixed types": lambda: x @ x.float(),
        "addend's shape": lambda: torch.addmm(stack, x, x, beta=0),
        "in place, too small": lambda: x[0].clone().addmm_(x, x),
        "complex scalar": lambda: torch.addmm(x, x, x, alpha=1j),
        "complex beta": lambda: torch.addmm(x, x, x, beta=1j),
        "out's type": lambda: torch.mm(x, x, out=a.clone()),
        "not square": lambda: linalg.inv(x[:2]),
        "rows of b": lambda: linalg.solve(x, x[:2]),
        "mode": lambda: linalg.qr(x, mode="raw"),
        "triangle": lambda: linalg.eigh(x, UPLO="X"),
        "vector": lambda: linalg.svd(x[0]),
    }


def test_torch_gives_the_same_on_awkward_and_wrong_calls(torch, device):
    for name, call in awkward_calls(torch, device).items():
        wanted, wanted_messages = observed(torch, call)
        with rowcol.accelerate():
            found, messages = observed(torch, call)
        assert messages == wanted_messages, name
        for value, wanted_value in zip(found, wanted, strict=True):
            assert value.stride() == wanted_value.stride(), name
            assert_near(torch, value, wanted_value)


def test_torch_determinant_of_nan_is_nan(torch, device):
    """PyTorch 2.11's own is 0 on a GPU."""
    with rowcol.accelerate():
        assert torch.full((5, 5), torch.nan, device=device).det().isnan()


def test_torch_counts_nests_and_undoes(torch, device):
    a = torch.eye(3, device=device)
    before = torch._C._dispatch_dump("aten::mm")
    outer = rowcol.accelerate()
    with rowcol.accelerate() as inner:
        a @ a, a.bfloat16() @ a.bfloat16()
    thread = threading.Thread(target=lambda: a @ a)
    thread.start()
    thread.join()
    outer.undo()
    outer.undo()
    a @ a
    assert inner.calls == {"mm": {"taken": 1, "declined": 1}}
    assert outer.calls == {"mm": {"taken": 2, "declined": 1}}
    assert "another type" in str(outer)
    assert torch._C._dispatch_dump("aten::mm") == before


def test_torch_cpu_tensors_are_left_alone(torch):
    with rowcol.accelerate() as acceleration:
        torch.eye(3) @ torch.eye(3)
    assert acceleration.calls == {}


def test_torch_too_old_gets_a_message(torch, monkeypatch):
    monkeypatch.delattr(torch.library, "get_kernel")
    with pytest.raises(RuntimeError, match=r"needs PyTorch 2\.11 or later, and this is \d"):
        rowcol.accelerate()


@contextlib.contextmanager
def deterministic(torch):
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("way", ["vmap", "grad", "jvp", "compile", "trace", "inference", "deterministic"])
@pytest.mark.filterwarnings("ignore")
def test_torch_transforms(torch, device, way):
    from torch.fx.experimental.proxy_tensor import make_fx

    def function(x):
        return torch.linalg.solve(x @ x.mT + torch.eye(6, device=device), torch.addmm(x[0], x, x)).sum()

    def within(scope):
        with scope:
            return function(a)

    a = torch.randn(6, 6, device=device)
    backend = "inductor" if device == "cuda" else "aot_eager"
    call = {
        "vmap": lambda: torch.vmap(function)(torch.stack([a, 2 * a])),
        "grad": lambda: torch.func.grad(function)(a),
        "jvp": lambda: torch.func.jvp(function, (a,), (a.T,))[1],
        "compile": lambda: torch.compile(function, fullgraph=True, backend=backend)(a),
        "trace": lambda: make_fx(function)(0 * a)(a),
        "inference": lambda: within(torch.inference_mode()),
        "deterministic": lambda: within(deterministic(torch)),
    }[way]
    with rowcol.accelerate() as acceleration:
        found = call()
    assert acceleration.calls["solve"]["taken"] > 0
    assert acceleration.calls["bmm" if way == "vmap" else "mm"]["taken"] > 0
    assert_near(torch, found, call())


def test_torch_trains_to_the_same_losses(torch, device):
    width = 1024 if device == "cuda" else 32

    def losses():
        torch.manual_seed(0)
        layers = [torch.nn.Linear(width, width), torch.nn.Tanh(), torch.nn.Linear(width, width)]
        model, x = torch.nn.Sequential(*layers).to(device), torch.rand(4 * width, width, device=device)
        adam = torch.optim.Adam(model.parameters(), 3e-4)
        for _ in range(20):
            adam.zero_grad()
            (loss := (model(x) - x).square().mean()).backward()
            adam.step()
            yield loss.item()

    with rowcol.accelerate() as acceleration:
        found = list(losses())
    assert acceleration.calls == {"addmm": {"taken": 40, "declined": 0}, "mm": {"taken": 60, "declined": 0}}
    assert found == pytest.approx(list(losses()), rel=2e-6)


def test_torch_keeps_small_products_and_tf32(torch, large, monkeypatch):
    with rowcol.accelerate() as acceleration:
        large[:8, :8] @ large[:8, :8]
        monkeypatch.setattr(torch.backends.cuda.matmul, "allow_tf32", True)
        large @ large
    assert acceleration.calls == {"mm": {"taken": 0, "declined": 2}}
    assert "TF32 is allowed" in str(acceleration)


def test_torch_streams_and_graphs(torch, large):
    stream, graph, a = torch.cuda.Stream(), torch.cuda.CUDAGraph(), torch.zeros_like(large)
    wanted = large @ large
    torch.cuda.synchronize()
    with rowcol.accelerate() as acceleration:
        with torch.cuda.stream(stream):
            a @ a
            torch.cuda._sleep(200_000_000)
            on_stream = a.copy_(large) @ large
        torch.cuda.synchronize()
        with torch.cuda.graph(graph):
            replayed = a @ a
    a *= 2
    graph.replay()
    assert acceleration.calls == {"mm": {"taken": 3, "declined": 0}}
    assert_near(torch, on_stream, wanted)
    assert torch.equal(replayed, 4 * on_stream)


def test_torch_lends_the_memory_and_may_refuse(torch, large):
    a = large.repeat(2, 2)
    out, wanted = torch.ones_like(a), a @ a + 1
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    held = torch.cuda.memory_allocated()
    with rowcol.accelerate():
        torch.mm(a, a, out=torch.empty_like(a))
        assert torch.cuda.max_memory_allocated() > held + 2 * a.nbytes
        assert torch.cuda.memory_allocated() == held
    # Float64 has no method without scratch.
    a, out = a.double(), out.double()
    a @ a
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        with rowcol.accelerate() as acceleration:
            out.addmm_(a, a)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "out of memory" in str(acceleration)
    assert_near(torch, out.float(), wanted)
