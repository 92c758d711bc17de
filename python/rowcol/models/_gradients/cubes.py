"""Gradients of the operations on cubes. Their arithmetic is float64, and pixels that were left out get 0."""

import math

from rowcol._types import Array
from rowcol.models._call import Arrays, Call
from rowcol.models._gradients.rule import Gradients, on_diagonal, plus, ratio, reads, times


def _bands(call: Call) -> Array:
    return call.xp.integers(call["bands"])


def _rows(call: Call, spectra: Array) -> Array:
    """Return the used bands, with a row for each spectrum and 0 for what is not finite."""
    xp = call.xp
    rows = xp.cast(spectra.reshape(math.prod(spectra.shape[:-1]), spectra.shape[-1]), xp.float64)
    rows = rows if call["bands"] is None else xp.take(rows, _bands(call), 1)
    return xp.where(xp.isfinite(rows), rows, 0)


def _in_all_bands(call: Call, rows: Array, shape: tuple[int, ...]) -> Array:
    return (rows if call["bands"] is None else call.xp.add_at(rows, _bands(call), 1, shape[-1])).reshape(
        shape
    )


def _directions(call: Call, spectra: Array) -> tuple[Array, Array]:
    """Return unit vectors, and the reciprocals of the lengths."""
    rows = _rows(call, spectra)
    scale = call.run("max", abs(rows), (1,))[:, None]  # So that no square overflows.
    squares = (ratio(call.xp, rows, scale) ** 2).sum(1)[:, None]
    reciprocals = ratio(call.xp, 1, scale * call.xp.where(squares == 0, 1, squares) ** 0.5)
    return rows * reciprocals, reciprocals


@reads("a", "b", "results")
def spectral_angle(call: Call, results: Arrays, grad: Array) -> Gradients:
    xp = call.xp
    (a, over_a), (b, over_b) = _directions(call, call["a"]), _directions(call, call["b"])
    angles, grad = (xp.cast(x.reshape(a.shape[0], b.shape[0]), xp.float64) for x in (results[0], grad))
    angles = xp.where(xp.isnan(angles), 0, angles)
    weights, found = ratio(xp, grad, xp.sin(angles)), {}
    for key, own, other, over_own, op in ("a", a, b, over_a, "none"), ("b", b, a, over_b, "transpose"):
        if key in call.wanted:
            pull = times(call, weights, other, op)
            across = own * (own * pull).sum(1)[:, None] - pull
            found[key] = _in_all_bands(call, across * over_own, call[key].shape)
    return found


@reads("cube", "spectra", "results")
def unmix(call: Call, results: Arrays, grad: Array) -> Gradients:
    """Differentiates the conditions for the optimum. An abundance that is held at 0 stays there."""
    xp, constraint = call.xp, call["constraint"]
    pixels, spectra = _rows(call, call["cube"]), _rows(call, call["spectra"])
    count = spectra.shape[0]
    x, grad = (xp.cast(y.reshape(pixels.shape[0], count), xp.float64) for y in (results[0], grad))
    x, grad = xp.where(xp.isnan(x), 0, x), xp.where(xp.isnan(x), 0, grad)
    if constraint == "scaled":
        # The fit is the multiple of this mixture that is nearest to the pixel.
        mixtures = times(call, x, spectra)
        sums = ratio(xp, (mixtures * pixels).sum(1), (mixtures * mixtures).sum(1))[:, None]
        x, grad = x * sums, ratio(xp, grad - (grad * x).sum(1)[:, None], sums)
    gram = times(call, spectra, spectra, op_b="transpose")
    is_affine = constraint in ("full", "sum")
    # With a fixed sum a constant changes nothing, and it lets the spectra be linearly dependent.
    gram = gram + gram.diagonal().mean() if is_affine else gram
    if constraint in ("none", "sum"):
        step = call.run("solve", gram, grad.mT).mT
        level: Array = call.run("solve", gram, gram[:, :1] * 0 + 1).mT if is_affine else None
    else:
        is_free = x > 0
        free = xp.cast(is_free, xp.float64)
        system = xp.where(
            is_free[:, None] & is_free[..., None], gram, xp.cast(on_diagonal(xp, count), xp.float64)
        )
        both = call.run("solve", system, xp.stack([grad * free, free], -1))
        step, level = both[..., 0], both[..., 1]
    if is_affine:
        step = step - level * ratio(xp, step.sum(1), level.sum(1))[:, None]
    of_pixels = times(call, step, spectra)
    found = {"cube": _in_all_bands(call, of_pixels, call["cube"].shape)}
    if "spectra" in call.wanted:
        residuals = pixels - times(call, x, spectra)
        of_spectra = times(call, step, residuals, "transpose") - times(call, x, of_pixels, "transpose")
        found["spectra"] = _in_all_bands(call, of_spectra, call["spectra"].shape)
    return found


@reads("cube", "spectra", "abundances", "results")
def residual(call: Call, results: Arrays, grad: Array) -> Gradients:
    xp = call.xp
    pixels, spectra = _rows(call, call["cube"]), _rows(call, call["spectra"])
    x = xp.cast(call["abundances"].reshape(pixels.shape[0], spectra.shape[0]), xp.float64)
    x = xp.where(xp.isfinite(x), x, 0)
    misfits, grad = (xp.cast(y.reshape(pixels.shape[0], 1), xp.float64) for y in (results[0], grad))
    misfits = xp.where(xp.isnan(misfits), 0, misfits)
    of_pixels = (pixels - times(call, x, spectra)) * ratio(xp, grad, misfits * pixels.shape[1])
    found = {"cube": _in_all_bands(call, of_pixels, call["cube"].shape)}
    if "spectra" in call.wanted:
        of_spectra = -times(call, x, of_pixels, "transpose")
        found["spectra"] = _in_all_bands(call, of_spectra, call["spectra"].shape)
    if "abundances" in call.wanted:
        of_abundances = -times(call, of_pixels, spectra, op_b="transpose")
        found["abundances"] = of_abundances.reshape(call["abundances"].shape)
    return found


@reads("results")
def endmembers(
    call: Call, results: Arrays, _indices: None, of_spectra: Array, of_volumes: Array
) -> Gradients:
    """The choice of pixels is constant. Each height of the simplex is on the diagonal of its edges' R."""
    xp, shape, (indices, spectra, _) = call.xp, call["cube"].shape, results
    if call["method"] not in ("sga", "nfindr", "atgp", "vca"):
        raise NotImplementedError(f"endmembers: rowcol has no rule for the gradient with {call['method']!r}")
    if of_volumes is not None:
        vertices = _rows(call, spectra)
        q, r = call.run("qr", (vertices[1:] - vertices[:1]).mT)
        of_heights = xp.flip(xp.cumsum(xp.flip(of_volumes[1:], (0,)), 0), (0,))
        of_edges = call.run("solve_triangular", r, (q * of_heights).mT)
        of_vertices = xp.concatenate([-of_edges.sum(0)[None], of_edges])
        of_spectra = plus(of_spectra, _in_all_bands(call, of_vertices, spectra.shape))
    return {"cube": xp.add_at(of_spectra, indices, 0, math.prod(shape[:-1])).reshape(shape)}
