"""Calls under JAX's jit, vmap and grad."""

from functools import partial

import numpy as np
import pytest
import rowcol
from kinds import need
from model_cases import listed, some_cases


@pytest.fixture(params=["cpu", "gpu"])
def jax(request):
    jax = need("jax", gpu=request.param == "gpu")
    with jax.default_device(jax.devices(request.param)[0]):
        yield jax


def is_inexact(array):
    return array.dtype.kind in "fc"


@some_cases
def test_jax_batches_and_gradients_under_jit(jax, case):
    """Against plain calls on NumPy arrays, and their central differences."""

    def loss(*operands):
        results = listed(case.function(*operands))
        terms = [x.real + x.real * x.imag + x.real**2 for x in results if is_inexact(x)]
        return sum(x.sum() for x in terms) + 0 * operands[0].real.sum(), results

    members, directions, step = [case.operands(seed) for seed in range(2)], case.operands(9), 1e-6
    with jax.enable_x64(True):
        run = jax.jit(jax.vmap(jax.grad(loss, range(len(directions)), has_aux=True)))
        grads, results = jax.device_get(run(*map(np.stack, zip(*members, strict=True))))
    for place, member in enumerate(members):
        for result, expected in zip(results, loss(*member)[1], strict=True):
            np.testing.assert_allclose(result[place], expected, atol=1e-10, strict=True)
        after, before = (
            loss(*[x + length * d for x, d in zip(member, directions, strict=True)])[0]
            for length in (step, -step)
        )
        slope = sum((grad[place] * d).real.sum() for grad, d in zip(grads, directions, strict=True))
        assert slope == pytest.approx((after - before) / (2 * step), rel=1e-5, abs=1e-6)


def test_jax_types_without_x64_are_those_outside_jit(jax):
    def calls(a, image):
        table = rowcol.summed_area(image)
        sums = rowcol.rectangle_sums(table, jax.numpy.array([0, 0, 2, 1]))
        return (
            rowcol.sum(a),
            *rowcol.max_with_index(a, 0),
            a[rowcol.argmin(a, 0)],
            table,
            sums,
            rowcol.sum(a > 0),
        )

    operands = jax.numpy.full((2, 2), 2**30), jax.numpy.array([[2.0**24, 0], [1, 0]])
    for result, expected in zip(jax.jit(calls)(*operands), calls(*operands), strict=True):
        np.testing.assert_array_equal(np.asarray(result), np.asarray(expected), strict=True)
    assert np.asarray(jax.jit(rowcol.sum)(operands[0])) == 2**32
    assert jax.vmap(rowcol.argmax)(operands[1]).dtype == "int32"


@pytest.mark.parametrize(
    "name", ["summed_area", "box_filter", "spectral_angle", "unmix", "pool", "det", "max"]
)
def test_jax_gradients_without_x64(jax, name):
    def loss(a):
        extra = {"spectral_angle": [a[:2] + 1], "unmix": [a[:2] + 1], "pool": [2]}.get(name, [])
        return (getattr(rowcol, name)(a, *extra).astype(a.dtype) ** 2).sum()

    a = np.random.default_rng(0).normal(size=(4, 4))
    with jax.enable_x64(True):
        expected = np.asarray(jax.grad(loss)(a))
    for gradient in jax.grad(loss), jax.jit(jax.grad(loss)):
        found = gradient(a.astype("float32"))
        assert found.dtype == "float32"
        np.testing.assert_allclose(found, expected, atol=1e-4 * abs(expected).max())


def test_jax_scan_second_derivatives_and_shared_operands(jax):
    jnp = jax.numpy
    a = jnp.array([[2.0, 1], [0, 4]])
    power, _ = jax.lax.scan(lambda x, _: (rowcol.matmul(x, a), None), jnp.eye(2), length=3)
    np.testing.assert_array_equal(power, [[8, 28], [0, 64]])
    hessian = jax.jacrev(jax.grad(lambda a: rowcol.slogdet(a).logabsdet))(a)
    np.testing.assert_allclose(hessian, jax.hessian(lambda a: jnp.linalg.slogdet(a)[1])(a), atol=1e-6)
    solutions = jax.vmap(jax.vmap(rowcol.solve, (None, 0)), (0, None))(jnp.stack([a, 2 * a]), a.T)
    np.testing.assert_allclose(solutions, [np.eye(2), np.eye(2) / 2], atol=1e-6)
    assert jax.jit(rowcol.sum)(jnp.ones((0, 3))) == 0


def test_jax_large_matrices_between_xlas_own_kernels(jax):
    @jax.jit
    def residuals(a):
        a = rowcol.matmul(a + 1, a + 1, op_b="transpose") / len(a) + jax.numpy.eye(len(a))
        values, vectors = rowcol.eigh(a, check=False)
        restored = rowcol.matmul(vectors * values, vectors, op_b="transpose")
        return (restored - a) / values[-1], rowcol.solve(a, 2 * a, check=False) - 2 * jax.numpy.eye(len(a))

    for residual in residuals(np.random.default_rng(0).normal(size=(300, 300)).astype("float32")):
        assert abs(residual).max() < 1e-3


def test_jax_shard_map_knows_that_results_differ_between_devices(jax):
    spec = jax.sharding.PartitionSpec
    mesh = jax.sharding.Mesh(np.array(list(jax.numpy.ones(1).devices())), ("rows",))
    mapped = partial(jax.shard_map, mesh=mesh, in_specs=(spec("rows"), spec()))
    a, weights = np.ones((2, 3), "float32"), np.ones((3, 2), "float32")
    product = mapped(lambda a, b: rowcol.matmul(a, b), out_specs=spec("rows"))
    np.testing.assert_array_equal(jax.jit(jax.grad(lambda b: product(a, b).sum()))(weights), 2 * weights)
    with pytest.raises(ValueError, match="replicat"):
        jax.jit(mapped(lambda a, b: rowcol.matmul(a, b), out_specs=spec()))(a, weights)


def test_jax_errors_name_the_cause(jax):
    a = jax.numpy.ones((2, 3))
    for error, message, function in [
        (ValueError, "matmul: inner sizes differ: 2x3 times 2x3", lambda a: rowcol.matmul(a, a)),
        (ValueError, "out of range", jax.vmap(lambda a: rowcol.sum(a, 1))),
        (TypeError, "sum: the element type bfloat16", lambda a: rowcol.sum(a.astype("bfloat16"))),
        (TypeError, "sum: out, beta and stream cannot", lambda a: rowcol.sum(a, out=a)),
        (TypeError, "alpha must be a constant", lambda a: rowcol.matmul(a, a.T, alpha=a[0, 0])),
        (TypeError, "endmembers: .* give count", rowcol.endmembers),
        (TypeError, "count_endmembers: .* cannot run under jit", rowcol.count_endmembers),
        (TypeError, "forward-mode", jax.jacfwd(rowcol.sum)),
        (jax.errors.JaxRuntimeError, "inv: the matrix is singular", lambda a: rowcol.inv(a[:, :2])),
    ]:
        with pytest.raises(error, match=message):
            jax.jit(function)(a).block_until_ready()
    assert np.isnan(jax.jit(lambda a: rowcol.inv(a[:, :2], check=False))(a)).all()


def test_jax_work_is_queued_on_its_own_stream():
    jax = need("jax", gpu=True)

    @jax.jit
    def slowly(a):
        for _ in range(8):
            a = jax.numpy.matmul(a, a, precision="highest") / 8192
        return rowcol.min(rowcol.transpose(2 * a)) + 1

    ones = jax.numpy.ones((8192, 8192))
    assert slowly(0 * ones) == 1
    late = slowly(ones)
    assert not late.is_ready()
    assert late == 3
