"""Carrying the photos' own pixels along the flow, so that prints and faces keep their sharpness."""

import cv2
import numpy as np

from ..conditioning.outfit import Source
from ..conditioning.shot import Shot
from ..conditioning.warp import Motion
from ..people.framing import Window
from ..people.masks import is_any, softened, spread
from ..people.parts import Part
from ..people.resampling import crop, reproject
from .layers import mixed

STRETCH_LIMITS = (1.8, 2.6)  # a flow that stretches or squeezes more than this, against the body's zoom, smears
VISIBILITY_LIMITS = (0.35, 0.6)
MOST_REFINEMENT = 8.0


def _ramp(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    return ((values - limits[0]) / (limits[1] - limits[0])).clip(0, 1)


def _trace(source: Source, motion: Motion, layout: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each window pixel lies in the source's window, [height, width, 2], and how far to trust that."""
    wanted = is_any(layout, parts)
    points = (motion.flow[0].permute(1, 2, 0).cpu().numpy() + 1) * np.array(source.window.size, np.float32) / 2
    # Continue the flow past the outline, so that it can be interpolated right up to the edge.
    grid = np.indices(layout.shape, np.float32)[::-1].transpose(1, 2, 0)
    points = grid + spread(points - grid, wanted)

    found = cv2.remap(source.parsing, points - 0.5, None, cv2.INTER_NEAREST)
    own = cv2.remap(softened(is_any(source.parsing, parts), 0.6), points - 0.5, None, cv2.INTER_LINEAR)
    (dx_dy, dy_dy), (dx_dx, dy_dx) = (np.gradient(points, axis=axis).transpose(2, 0, 1) for axis in (0, 1))
    # The singular values of the flow's Jacobian: how much it scales in its two principal directions.
    similar, shear = np.hypot(dx_dx + dy_dy, dy_dx - dx_dy) / 2, np.hypot(dx_dx - dy_dy, dy_dx + dx_dy) / 2
    zoom = max(float(np.median(similar[wanted])), 1e-3)
    distortion = np.maximum((similar + shear) / zoom, zoom / np.maximum(np.abs(similar - shear), 1e-3))

    trust = (found == layout) * _ramp(own, (0.6, 0.9)) * (1 - _ramp(distortion, STRETCH_LIMITS))
    trust = spread(trust * _ramp(motion.visible[0, 0].cpu().numpy(), VISIBILITY_LIMITS), wanted)
    trust = np.minimum(trust, _ramp(softened(trust, 1.0), (0.4, 1.0)))
    return points, (trust * (wanted | (layout == Part.BACKGROUND))).astype(np.float32)


def with_detail(drawn: np.ndarray, shot: Shot, canvas: Window) -> tuple[np.ndarray, np.ndarray]:
    """`drawn`, uint8 in `canvas`, with source pixels wherever they can be trusted; and that trust, in 0..1."""
    assert shot.layout is not None
    copied = np.zeros(drawn.shape[:2], np.float32)
    colour = np.zeros_like(drawn)
    for source, motion, shares in zip(shot.outfit.sources, shot.motions, shot.outfit.shares, strict=True):
        parts = np.flatnonzero(shares[1:]) + 1
        if not is_any(shot.layout, parts).any():
            continue
        points, trust = _trace(source, motion, shot.layout, parts)
        trust *= shares[spread(shot.layout, shot.layout != Part.BACKGROUND)]
        # Read the source at about the canvas's resolution: finer would alias, coarser would blur.
        refinement = min(shot.window.scale / canvas.scale, source.window.scale, MOST_REFINEMENT)
        pixels = crop(source.person.image, source.window.refined(refinement))
        positions = reproject(points * np.float32(refinement) - 0.5, shot.window, canvas)
        weight = reproject(trust, shot.window, canvas)
        copied += weight
        moved = cv2.remap(pixels, positions, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        colour = mixed(colour, moved, weight / np.maximum(copied, 1e-6))
    copied = copied.clip(0, 1)
    return mixed(drawn, colour, copied), copied
