"""The person alone, at the result's resolution: the networks' picture, with all that can improve on it."""

from functools import cache

import cv2
import numpy as np

from ..conditioning.cutting import NOBODY
from ..conditioning.retouching import Retouching
from ..conditioning.shot import Plan, Shot
from ..people.framing import Window
from ..people.masks import softened
from ..people.parts import Part
from ..people.resampling import reproject
from ..people.rig import ARMS
from .close_ups import CloseUp
from .cloth import with_cloth_kept
from .cutouts import laid_out
from .detail import with_detail
from .heads import add_head
from .layers import Painted, mixed, silhouette, with_soft_borders
from .limbs import add_limb, smooth_shoulder
from .strands import add_strands
from .tips import add_hand


def add_limbs(figure: Painted, added: Retouching, layout: np.ndarray, window: Window, canvas: Window) -> None:
    close_up, trunk = cache(lambda source: CloseUp(source, window.scale / canvas.scale)), figure.body.copy()
    for limb in added.limbs:
        add_limb(figure, trunk, limb, added.outfit, close_up, window, canvas)
        if limb.piece in ARMS:
            smooth_shoulder(figure, limb.limb, layout, window, canvas)
    for hand in added.hands:
        add_hand(figure, hand, added.outfit.giver_of(Part.ARMS).skin_colours[Part.ARMS], layout, window, canvas)


def painted(drawn: np.ndarray, shot: Shot, plan: Plan, canvas: Window) -> Painted:
    """`drawn` is uint8 [height, width, 3] in the shot's window."""
    window, outfit = shot.window, shot.outfit
    drawn = with_soft_borders(with_cloth_kept(drawn, shot, plan.layout), plan.layout)
    close_ups = {trace.source: CloseUp(trace.source, window.scale / canvas.scale) for trace in plan.traces}
    pixels, copied = with_detail(reproject(drawn, window, canvas, cv2.INTER_CUBIC), shot, plan, close_ups, canvas)
    body = silhouette(plan.layout != Part.BACKGROUND, window, canvas)
    if plan.cutouts is not None and (plan.cutouts.pieces != NOBODY).any():
        laid = laid_out(plan.cutouts, plan.layout, close_ups[outfit.sources[0]], window, canvas)
        is_seen = reproject(softened(~plan.cutouts.patched, 0.5), window, canvas) * (
            not outfit.sources[0].is_other_side
        )
        pixels = mixed(pixels, laid.pixels, laid.opacity)
        body, copied = body + (laid.body - body) * laid.opacity, np.maximum(copied, laid.opacity * is_seen)
    figure = Painted(pixels, body, copied)
    if (added := plan.retouching) and shot.pose is not None:
        if added.head:
            add_head(figure, added.head, plan.layout, window, canvas)
        add_strands(figure, plan.layout, added.torso, outfit.giver_of(Part.HAIR), window, canvas)
        add_limbs(figure, added, plan.layout, window, canvas)
    return figure
