"""Everything that retouching paints on a figure, from back to front."""

import numpy as np

from ..conditioning.retouching import Retouching
from ..people.framing import Box, Window
from ..people.parts import Part
from ..people.rig import ARMS, LEGS, Piece
from .close_ups import CloseUps
from .hips import add_hips, hips_box
from .layers import Painted
from .limbs import add_limbs, limb_box
from .overlays import add_overlay, overlay_box
from .skin import add_skin
from .tips import add_hand


def boxes_of(added: Retouching) -> list[Box]:
    """Round what may reach past the layout, in a shot's window."""
    overlays = (overlay_box(overlay, added.torso) for overlay in added.overlays)
    hips = [hips_box(added.hips, added.torso)] if added.hips else []
    return [*(hand.box for hand in added.hands), *map(limb_box, added.limbs), *overlays, *hips]


def add_retouches(
    figure: Painted,
    added: Retouching,
    layout: np.ndarray,
    close_ups: CloseUps,
    window: Window,
    canvas: Window,
    own: np.ndarray | None = None,
) -> None:
    """Paint on `figure`, which is in `canvas`. `own` is the wearer's parsing there, if they stay in place."""
    worn = np.zeros_like(figure.body)

    def limbs(*pieces: Piece) -> None:
        chosen = [each for each in added.limbs if each.piece in pieces]
        add_limbs(figure, chosen, added.outfit, worn, layout, close_ups, window, canvas)

    def overlays(*parts: Part) -> None:
        for overlay in (each for part in parts for each in added.overlays if each.part == part):
            add_overlay(figure, overlay, own, worn, added.torso, layout, close_ups, window, canvas)

    add_skin(figure, added, layout, window, canvas)
    if added.hips:
        add_hips(figure, added.hips, added.zones, layout, close_ups, window, canvas)
    limbs(*LEGS)
    overlays(Part.SHOES, Part.LOWER, Part.UPPER)
    limbs(*ARMS)
    overlays(Part.HAIR)
    for hand in added.hands:
        add_hand(figure, hand, added.outfit.giver_of(Part.ARMS).colour_of(Part.ARMS), layout, window, canvas)
