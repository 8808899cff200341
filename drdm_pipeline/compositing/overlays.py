"""Painting a donor's part over the figure, with the outline that it has in their photo."""

import cv2
import numpy as np

from ..conditioning.overlays import Overlay
from ..people.framing import Box, Window
from ..people.masks import grown, is_any, ramp, softened
from ..people.resampling import reproject
from .close_ups import CloseUps
from .cutouts import MATTE, as_pairs
from .layers import SHADOW_REACH, Painted, lit, outline, shadow_of

SHADOW_SHARE = 0.3  # of a limb's shadow, since cloth and hair lie close to the body


def overlay_box(overlay: Overlay, torso: float) -> Box:
    return Box.of_mask(overlay.room).grown(SHADOW_REACH * torso)


def _in_front(overlay: Overlay, layout: np.ndarray, own: np.ndarray | None, window: Window, area: Window) -> np.ndarray:
    """The opacity of what hides `overlay`, in `area`. `own` is the wearer's parsing there, if they stay in place."""
    mask = overlay.in_front
    if own is None:
        return outline(mask, window, area)
    parts = np.unique(layout[mask])
    near = grown(mask, 2) & (mask | ~is_any(layout, parts))
    return softened(is_any(own, parts), 0.8) * outline(near, window, area)


def _laid_on(overlay: Overlay, close_ups: CloseUps, window: Window, area: Window) -> Painted:
    """`overlay` alone, in `area`."""
    close_up = close_ups(overlay.source)
    matte = cv2.convertScaleAbs(ramp(softened(close_up.parsing == overlay.part, 1.2), MATTE), alpha=255)
    laid = close_up.read(cv2.merge([close_up.pixels, matte]), as_pairs(overlay.points), window, area)
    opacity = laid[..., 3] / np.float32(255) * outline(overlay.room, window, area)
    made_up = overlay.source.is_made_up_at(overlay.points) | overlay.repeated
    is_copy = reproject(softened(~made_up, 0.5), window, area)
    return Painted(cv2.cvtColor(laid, cv2.COLOR_RGBA2RGB), opacity, is_copy)


def add_overlay(
    figure: Painted,
    overlay: Overlay,
    own: np.ndarray | None,
    worn: np.ndarray,
    torso: float,
    layout: np.ndarray,
    close_ups: CloseUps,
    window: Window,
    canvas: Window,
) -> None:
    """Paint on `figure`, and add to the opacity of all that is `worn`. They are in `canvas`, like `own`."""
    if not (found := canvas.section_at(window.to_picture(overlay_box(overlay, torso)))):
        return
    area, region = found
    colour, opacity, is_copy = _laid_on(overlay, close_ups, window, area)
    behind = figure.body[region] * _in_front(overlay, layout, None if own is None else own[region], window, area)
    light = shadow_of(opacity * (1 - behind), torso * window.scale / area.scale)
    figure.pixels[region] = lit(figure.pixels[region], 1 + (light - 1) * (1 - behind) * SHADOW_SHARE)
    figure.lay_over(region, colour, opacity, is_copy, behind=behind)
    worn[region] = np.maximum(worn[region], opacity)
