"""`box_filter` and `pool` of a scene, whose pixels without data must not leak into the others."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rowcol import _core
from rowcol._cubes import warn_of
from rowcol._scene import Scene, on_host

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from numpy.typing import NDArray

    from rowcol._types import Array


def _kept_pixels(name: str, scene: Scene, axes: Sequence[int], out: Array) -> NDArray[np.bool_]:
    if scene.cube.ndim != 3:
        raise ValueError(f"{name}: the scene is a list of pixels, not an image")
    if np.shape(axes) != (2,) or axes[0] not in (0, -3) or axes[1] not in (1, -2):
        raise ValueError(
            f"{name}: the axes of a Scene are (0, 1), not {axes}; give them with the scene's cube"
        )
    if out is not None:
        raise TypeError(f"{name}: a Scene takes no out; give it with the scene's cube")
    kept: NDArray[np.bool_] = ~np.isnan(_core.scene_probe(scene._native)[..., 0])
    return kept


def _blank_of(scene: Scene) -> float:
    """Return what marks a pixel without data. Integers without a nodata value have only all zeros."""
    dtype, value = scene.cube.dtype, scene.ignore_value
    if dtype.kind == "f":
        return np.nan if value is None else value
    is_held = value is not None and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max and value % 1 == 0
    return value if is_held and value is not None else 0


def filtered(
    scene: Scene, mask: Array, axes: Sequence[int], out: Array, smooth: Callable[[Array], Array]
) -> Scene:
    """Return the scene with the cube that `smooth` makes under a mask."""
    kept = _kept_pixels("box_filter", scene, axes, out)
    if mask is not None:
        if np.shape(mask) != kept.shape:
            raise ValueError(f"box_filter: the mask is {np.shape(mask)}, but the pixels are {kept.shape}")
        kept &= on_host(np.ma.filled(mask, 0)) != 0
    result = Scene()
    result._native = _core.filtered_scene(scene._native, smooth(None if kept.all() else kept))
    return result


def pooled(
    scene: Scene,
    size: int | Sequence[int],
    stride: int | Sequence[int] | None,
    mode: str,
    axes: Sequence[int],
    out: Array,
    reduce: Callable[[], NDArray[Any]],
) -> Scene:
    """Return the scene with the cube from `reduce`, and no data in each window where a pixel has none."""
    kept = _kept_pixels("pool", scene, axes, out)
    cube = reduce()
    window, step = (np.broadcast_to(pair, 2).tolist() for pair in (size, size if stride is None else stride))
    result = Scene()
    result._native, notes = _core.pooled_scene(scene._native, cube, window, step, mode)
    warn_of("pool", notes)
    whole = _core.pool(kept.view(np.uint8), size, stride, "min", None, "truncate", (0, 1), None, "cpu", None)
    result.cube[whole == 0] = _blank_of(result)
    return result
