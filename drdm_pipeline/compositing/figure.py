"""The person alone, at the result's resolution: the networks' picture, with all that can improve on it."""

import cv2
import numpy as np

from ..conditioning.cutting import NOBODY
from ..conditioning.shot import Plan, Shot
from ..people.framing import Window
from ..people.parts import Part
from ..people.resampling import reproject
from .close_ups import CloseUp
from .cloth import with_cloth_kept
from .cutouts import laid_out
from .detail import with_detail
from .hands import add_hand
from .heads import add_head
from .layers import Painted, mixed, silhouette, with_soft_borders
from .strands import add_strands


def painted(drawn: np.ndarray, shot: Shot, plan: Plan, canvas: Window) -> Painted:
    """`drawn` is uint8 [height, width, 3] in the shot's window."""
    window, outfit = shot.window, shot.outfit
    drawn = with_soft_borders(with_cloth_kept(drawn, shot, plan.layout), plan.layout)
    close_ups = {trace.source: CloseUp(trace.source, window.scale / canvas.scale) for trace in plan.traces}
    pixels, copied = with_detail(reproject(drawn, window, canvas, cv2.INTER_CUBIC), shot, plan, close_ups, canvas)
    body = silhouette(plan.layout != Part.BACKGROUND, window, canvas)
    if plan.cutouts is not None and (plan.cutouts.pieces != NOBODY).any():
        laid = laid_out(plan.cutouts, plan.layout, close_ups[outfit.sources[0]], window, canvas)
        is_seen = not outfit.sources[0].is_other_side
        pixels = mixed(pixels, laid.pixels, laid.opacity)
        body, copied = body + (laid.body - body) * laid.opacity, np.maximum(copied, laid.opacity * is_seen)
    figure = Painted(pixels, body, copied)
    if plan.retouching:
        hands, head, torso = plan.retouching
        if head:
            add_head(figure, head, plan.layout, window, canvas)
        add_strands(figure, plan.layout, torso, outfit.giver_of(Part.HAIR), window, canvas)
        for hand in hands:
            add_hand(figure, hand, plan.layout, window, canvas)
    return figure
