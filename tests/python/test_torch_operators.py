"""Each operator under PyTorch's own checks."""

import itertools

import pytest
import rowcol
from kinds import need
from model_cases import CASES, each_case, listed, some_cases
from rowcol import _core


@pytest.fixture
def torch():
    return need("torch")


def tensors(torch, case, torch_device, seed=0):
    return [torch.tensor(array, device=torch_device, requires_grad=True) for array in case.operands(seed)]


def operator_calls(torch, case, operands):
    calls = []

    class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            if operator.namespace == "rowcol":
                calls.append((operator, arguments))
            return operator(*arguments, **keywords or {})

    with Recorder():
        case.function(*operands)
    return calls


def test_every_operation_has_a_torch_operator_and_a_case(torch):
    met = {
        operator.name().removeprefix("rowcol::")
        for case in CASES.values()
        for operator, _ in operator_calls(torch, case, tensors(torch, case, "cpu"))
    }
    # These have no gradient to check, and test_detection.py traces them.
    without_gradient = {"classify", "detect", "mnf", "pca"}
    assert set(_core.PARAMETERS) - met - without_gradient == {"count_endmembers"}


@each_case
def test_torch_first_and_second_derivatives(torch, case, torch_device):
    operands = tensors(torch, case, torch_device)
    expected = listed(case.function(*[operand.detach() for operand in operands]))
    results = listed(case.function(*operands))
    torch.testing.assert_close(results, expected, equal_nan=True)
    assert [x.requires_grad for x in results] == [x.is_floating_point() or x.is_complex() for x in results]
    if any(x.requires_grad for x in results):
        checks = {"fast_mode": True, "atol": 1e-6, "rtol": 1e-5, "nondet_tol": 1e-12}
        assert torch.autograd.gradcheck(case.function, operands, check_batched_grad=True, **checks)
        assert torch.autograd.gradgradcheck(case.function, operands, **checks)


@each_case
def test_torch_vmap_equals_a_loop(torch, case, torch_device):
    members = [[x.detach() for x in tensors(torch, case, torch_device, seed)] for seed in range(3)]
    for axes in itertools.product([-1, None], repeat=len(case.shapes)):
        if set(axes) != {None}:
            columns = [
                column if axis else column[:1] * 3
                for axis, column in zip(axes, zip(*members, strict=True), strict=True)
            ]
            operands = [torch.stack(x, -1) if axis else x[0] for axis, x in zip(axes, columns, strict=True)]
            looped = zip(
                *[listed(case.function(*member)) for member in zip(*columns, strict=True)], strict=True
            )
            results = listed(torch.vmap(case.function, axes)(*operands))
            torch.testing.assert_close(results, [torch.stack(x) for x in looped])


@some_cases
def test_torch_func_gives_each_members_gradient(torch, case, torch_device):
    def loss(*operands):
        results = [x for x in listed(case.function(*operands)) if x.is_floating_point() or x.is_complex()]
        return sum(x.real.sin().sum() for x in [*results, *operands])

    members = [tensors(torch, case, torch_device, seed) for seed in range(2)]
    expected = [
        torch.stack(x) for x in zip(*[torch.autograd.grad(loss(*x), x) for x in members], strict=True)
    ]
    stacked = [torch.stack(x).detach() for x in zip(*members, strict=True)]
    every = tuple(range(len(stacked)))
    torch.testing.assert_close(list(torch.vmap(torch.func.grad(loss, every))(*stacked)), expected)
    total = torch.func.grad(lambda *operands: torch.vmap(loss)(*operands).sum(), every)
    torch.testing.assert_close(list(total(*stacked)), expected)


@some_cases
def test_torch_opcheck(torch, case, torch_device):
    operator, arguments = operator_calls(torch, case, tensors(torch, case, torch_device))[0]
    arguments = [x.detach().requires_grad_(x.requires_grad) if torch.is_tensor(x) else x for x in arguments]
    checks = ["test_schema", "test_autograd_registration", "test_faketensor", "test_aot_dispatch_dynamic"]
    if operator is torch.ops.rowcol.endmembers.default:  # The last check adds all results to the first.
        checks.pop()
    assert torch.library.opcheck(operator, arguments, test_utils=checks) == dict.fromkeys(checks, "SUCCESS")


@pytest.mark.parametrize("skip_nan", [False, True])
def test_torch_gradient_of_std_survives_a_large_offset(skip_nan):
    a = (need("torch").tensor([0.0, 1, 1]) + 1e7).requires_grad_()
    rowcol.std(a, skip_nan=skip_nan).backward()
    assert a.grad.tolist() == pytest.approx([-(2**0.5) / 3, 2**0.5 / 6, 2**0.5 / 6])
