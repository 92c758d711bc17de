"""Purified endmembers in NumPy and SciPy, step by step as docs/hyperspectral.md defines them."""

from typing import Any

import numpy as np
from scipy.optimize import nnls


def unit(rows: Any) -> Any:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def across(rows: Any, spanning: Any) -> Any:
    """What is left of the rows without their parts in the span."""
    basis = np.linalg.qr(spanning.T)[0]
    return rows - rows @ basis @ basis.T


def squares(rows: Any) -> Any:
    return np.einsum("ij,ij->i", rows, rows)


def amounts(pixels: Any, spectra: Any) -> Any:
    basis, triangle = np.linalg.qr(spectra.T)
    return np.array([nnls(triangle, pixel)[0] for pixel in pixels @ basis])


def targets(points: Any, count: int) -> list[int]:
    found: list[int] = []
    while len(found) < count:
        found.append(squares(across(points, points[found])).argmax())
    return found


def largest_simplex(points: Any) -> list[int]:
    count, first = points.shape[1], squares(points - points.mean(0)).argmax()
    found, turn, settled = [first, *targets(points - points[first], count - 1)], 0, 0
    while count > 1 and settled < count:
        facet = np.delete(points[found], turn, 0)
        heights = squares(across(points - facet[0], facet[1:] - facet[0]))
        if heights.max() > heights[found[turn]] * (1 + 1e-9):
            found[turn], settled = heights.argmax(), 0
        turn, settled = (turn + 1) % count, settled + 1
    return found


def purify(z: Any, start: list[int]) -> tuple[float, Any]:
    """Return the misfit and the spectra."""
    x, spectra = unit(z), z[start] * (np.arange(z.shape[1]) < len(start))
    for _ in range(5):
        shares, rests = amounts(x, unit(spectra)), across(x, spectra)
        shares /= np.maximum(shares.sum(1, keepdims=True), 1e-300)
        moments = [(rests.T * weights) @ rests / weights.sum() for weights in shares.T**4]
        widths = np.clip(10 * np.sqrt(np.linalg.eigvalsh(moments)[:, -1]), 1e-6, 0.25)
        weights = np.maximum(0, 1 - ((shares.max(0) - shares) / widths) ** 2)
        spectra = (weights / weights.sum(0)).T @ z
    sines = np.sqrt(squares(x - amounts(x, unit(spectra)) @ unit(spectra)))
    return np.average(sines, weights=squares(z) ** 0.25), spectra


def purified_spectra(pixels: Any, count: int) -> Any:
    pixels = pixels[pixels.any(1)].astype(np.float64)
    bands, moments = pixels.shape[1], pixels.T @ pixels
    if len(pixels) >= 10 * bands:
        inverse = np.linalg.inv(moments + 1e-12 * moments.trace() * np.eye(bands))
        pixels = pixels[np.einsum("ij,ij->i", pixels @ inverse, pixels) <= 0.5]
    values, vectors = np.linalg.eigh(pixels.T @ pixels)
    axes = vectors.T[::-1][: count + 12]
    z = pixels @ axes.T
    first = purify(z, largest_simplex(z[:, :count]))
    second = purify(z, targets(z[:, :count] / squares(z)[:, None] ** 0.25, count))
    spectra = (second if 1.2 * second[0] < first[0] else first)[1]
    signal = max(count, np.sum(values > 1.2 * (1 + np.sqrt(bands / len(pixels))) ** 2 * np.median(values)))
    return spectra[:, :signal] @ axes[:signal]
