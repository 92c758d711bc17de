"""Hyperspectral cubes for the benchmarks, and simplex growing as NumPy or PyTorch can do it."""

from typing import Any

SOURCES = 30
# Each interleave's axes in memory, of rows, columns and bands.
INTERLEAVES = {"BIP": (0, 1, 2), "BIL": (0, 2, 1), "BSQ": (2, 0, 1)}


def mix(uniform: Any, normal: Any, side: int, bands: int, sources: int = SOURCES) -> tuple[Any, Any]:
    """Return a cube of random spectra mixed, plus noise, and those spectra. The arguments draw a shape."""
    spectra = uniform((sources, bands))
    shares = uniform((side * side, sources)) ** 4
    pixels = shares / shares.sum(1)[:, None] @ spectra
    pixels += 0.01 * normal((side * side, bands))
    return pixels.reshape(side, side, bands), spectra


def mix_similar(uniform: Any, normal: Any, side: int, bands: int, count: int) -> tuple[Any, Any]:
    """Like `mix`, but as a real library is: smooth, correlated spectra, of which a pixel holds a few."""
    # Random walks, each less important than the one before.
    shapes = normal((bands, bands)).cumsum(1) / bands**0.5
    weights = normal((count, bands)) / (0 * shapes[:1] + 1).cumsum(1) ** 1.5
    spectra = 0.2 + 0.2 * uniform((count, 1)) + 0.1 * weights @ shapes
    shares = uniform((side * side, count)) ** count
    pixels = shares / (shares.sum(1)[:, None] + 1e-30) @ spectra
    pixels += 0.005 * normal((side * side, bands))
    return pixels.reshape(side, side, bands), spectra


def grow_simplex(library: Any, pixels: Any, count: int) -> Any:
    """One matrix-vector product for each vertex, and nothing that waits for a GPU."""
    lengths = library.einsum("ij,ij->i", pixels, pixels)

    def squares_from(point: Any) -> Any:
        return lengths - 2 * (pixels @ point) + point @ point

    found = [squares_from(pixels.mean(0)).argmax().reshape(1)]
    origin = pixels[found[0]][0]
    squares = squares_from(origin)
    directions = library.zeros_like(pixels[:count])
    for vertex in range(1, count):
        found.append(squares.argmax().reshape(1))
        if vertex + 1 == count:
            break
        direction = pixels[found[-1]][0] - origin
        for _ in range(2):
            direction -= (directions @ direction) @ directions
        directions[vertex] = direction = direction / (direction @ direction) ** 0.5
        squares -= (pixels @ direction - origin @ direction) ** 2
    return library.concatenate(found)
