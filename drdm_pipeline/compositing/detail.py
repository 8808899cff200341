"""Carrying the photos' own pixels along the flow, so that prints and faces keep their sharpness."""

import cv2
import numpy as np

from ..conditioning.cutting import NOBODY
from ..conditioning.motion import as_points
from ..conditioning.outfit import Outfit
from ..conditioning.shot import Plan, Shot
from ..people.framing import Box, Window
from ..people.masks import grown, is_any, pixel_centres, ramp, softened, spread
from ..people.parts import Part
from ..people.resampling import reproject
from .close_ups import CloseUps
from .layers import mixed, outline

STRETCH_LIMITS = (1.8, 2.6)  # a flow that stretches or squeezes more than this, against the body's zoom, smears
VISIBILITY_LIMITS = (0.35, 0.6)
MARGIN = 3  # window pixels round a part that its soft edge can reach


def _groups(outfit: Outfit) -> list[tuple[Part, ...]]:
    """The parts, grouped where they move as one."""
    parts: list[tuple[Part, ...]] = [(part,) for part in list(Part)[1:]]
    one_head = np.array_equal(outfit.shares[:, Part.HAIR], outfit.shares[:, Part.FACE])
    return [(Part.HAIR, Part.FACE), *parts[2:]] if one_head else parts


def _distortion(points: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """How much more a flow stretches or squeezes at each pixel than it does over `wanted` as a whole."""
    (dx_dy, dy_dy), (dx_dx, dy_dx) = (np.gradient(points, axis=axis).transpose(2, 0, 1) for axis in (0, 1))
    # The sum and difference of these are the singular values of the Jacobian.
    turning, mirroring = np.hypot(dx_dx + dy_dy, dy_dx - dx_dy) / 2, np.hypot(dx_dx - dy_dy, dy_dx + dx_dy) / 2
    zoom = max(float(np.median(np.maximum(turning, mirroring)[wanted])), 1e-3)
    return np.maximum((turning + mirroring) / zoom, zoom / np.maximum(np.abs(turning - mirroring), 1e-3))


def _follow(motion: np.ndarray, wanted: np.ndarray, offered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the `wanted` pixels lie in the source's window, whose mask is `offered`, and how far to trust that.

    Both go on past the border of `wanted`, so that they can be enlarged right up to it.
    """
    centres = pixel_centres(wanted.shape)
    points = as_points(motion, offered.shape[::-1])
    points = centres + spread(points - centres, wanted)
    on_part = cv2.remap(softened(offered, 0.6), points - 0.5, None, cv2.INTER_LINEAR)
    trust = ramp(on_part, (0.6, 0.9)) * ramp(motion[2], VISIBILITY_LIMITS)
    trust = spread(trust * (1 - ramp(_distortion(points, wanted), STRETCH_LIMITS)), wanted)
    return points, np.minimum(trust, ramp(softened(trust, 1.0), (0.4, 1.0)))


def with_detail(
    drawn: np.ndarray, shot: Shot, plan: Plan, close_ups: CloseUps, canvas: Window
) -> tuple[np.ndarray, np.ndarray]:
    """`drawn`, uint8 in `canvas`, with source pixels wherever they can be trusted; and how far each is a true copy."""
    window, redrawn = shot.window, grown(plan.redrawn, MARGIN)
    if plan.cutouts is not None:  # they will be laid on top
        redrawn &= grown((plan.cutouts.pieces == NOBODY) & (plan.layout != Part.BACKGROUND), MARGIN)
    layout = spread(plan.layout, plan.layout != Part.BACKGROUND)  # the outline is cut later
    colour, copied = np.zeros_like(drawn), np.zeros(drawn.shape[:2], np.float32)
    faithful = np.zeros(layout.shape, np.float32)
    for trace in plan.traces:
        source, close_up = trace.source, close_ups(trace.source)
        for parts in _groups(shot.outfit):
            wanted = is_any(plan.layout, parts)
            if not (needed := wanted & redrawn & (trace.share > 0)).any():
                continue
            near, cells = window.section(Box.of_mask(needed).grown(MARGIN))
            points, trust = _follow(trace.motion[:, *cells], wanted[cells], is_any(source.parsing, parts))
            trust *= spread(trace.share[cells], wanted[cells])
            mine = is_any(layout[cells], parts)
            faithful[cells] += trust * mine * ~trace.patched[cells]
            area, region = canvas.section(near.seen_from(canvas).box)
            if not trust.any() or 0 in area.size:
                continue
            moved = close_up.read(close_up.pixels, points, near, area)
            weight = reproject(trust, near, area) * outline(mine, near, area)
            copied[region] += weight
            colour[region] = mixed(colour[region], moved, weight / np.maximum(copied[region], 1e-6))
    return mixed(drawn, colour, copied.clip(0, 1)), reproject(faithful.clip(0, 1), window, canvas)
