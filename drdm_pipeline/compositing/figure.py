"""The person alone, at the result's resolution: the networks' picture, with all that can improve on it."""

import cv2
import numpy as np

from ..conditioning.cutting import NOBODY
from ..conditioning.shot import Plan, Shot
from ..people.framing import Window
from ..people.masks import softened
from ..people.parts import Part
from ..people.resampling import reproject
from .close_ups import CloseUps
from .cloth import with_cloth_kept
from .cutouts import laid_out
from .detail import with_detail
from .heads import add_head
from .layers import Painted, mixed, silhouette, with_soft_borders
from .retouches import add_retouches
from .strands import add_strands


def painted(drawn: np.ndarray, shot: Shot, plan: Plan, close_ups: CloseUps, canvas: Window) -> Painted:
    """`drawn` is uint8 [height, width, 3] in the shot's window. Limbs are left to `edited` if the pose is kept."""
    window, outfit, wearer = shot.window, shot.outfit, shot.outfit.sources[0]
    drawn = with_soft_borders(with_cloth_kept(drawn, shot, plan.layout), plan.layout)
    pixels, copied = with_detail(reproject(drawn, window, canvas, cv2.INTER_CUBIC), shot, plan, close_ups, canvas)
    body = silhouette(plan.layout != Part.BACKGROUND, window, canvas)
    if plan.cutouts is not None and (plan.cutouts.pieces != NOBODY).any():
        laid = laid_out(plan.cutouts, plan.layout, outfit.changed_parts, close_ups(wearer), window, canvas)
        is_seen = reproject(softened(~(plan.cutouts.patched | wearer.is_other_side), 0.5), window, canvas)
        pixels = mixed(pixels, laid.pixels, laid.opacity)
        body, copied = body + (laid.body - body) * laid.opacity, np.maximum(copied, laid.opacity * is_seen)
    figure = Painted(pixels, body, copied)
    if (added := plan.retouching) and shot.pose is not None:
        if added.head:
            add_head(figure, added.head, plan.layout, window, canvas)
        add_strands(figure, plan.layout, added.torso, outfit, window, canvas)
        add_retouches(figure, added, plan.layout, close_ups, window, canvas)
    return figure
