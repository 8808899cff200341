"""The layout of a person in their donors' parts. Layouts are [height, width] of `Part` values."""

import numpy as np

from ..people.masks import grown, is_any, smoothed, spread
from ..people.parts import SKIN, Part
from ..people.rig import Rig
from .cover import closed, covered_after_moving
from .cutting import NOBODY
from .draping import draped
from .dresses import is_skirt
from .footwear import shod
from .hips import out_of_skirt, with_own_hips
from .layout import with_part
from .motion import Moved
from .outfit import Outfit
from .overlays import Dressed
from .source import Source
from .wigs import in_wig

OUTLINE_SMOOTHING = 1.4  # pixels; the aligner's outlines ripple with its 4x4 cells
ARM_GAP = 0.25  # torsos
FRINGE = 1.5  # pixels of backdrop round a replaced part that may still hold its colour
WISPS = 0.09  # torsos round hair, likewise


def _covered(wearer: Source, own: Moved, rig: Rig) -> np.ndarray:
    """Their layout in a new pose, covered as in the photo."""
    covered = covered_after_moving(wearer.parsing, wearer.zones, rig.zones)
    if own.cutouts is not None and not wearer.is_other_side:
        # Skin that is copied is bare in the photo too, and so is a gap between a copied arm and the body.
        copied = own.cutouts.pieces != NOBODY
        gaps = spread(copied, own.layout != Part.BACKGROUND) & ~own.cutouts.crowded & rig.zones.arms(ARM_GAP)
        covered &= ~(copied | gaps)
    return closed(own.layout, covered, rig.zones)


def _overlaid(layout: np.ndarray, outfit: Outfit, part: Part, moved: Moved, rig: Rig) -> Dressed | None:
    donor = outfit.cuts[part]
    if outfit.shares[donor, part] < 1:  # a blend has no outline of its own
        return None
    source = outfit.sources[donor]
    if part == Part.HAIR:
        return in_wig(layout, source, rig)
    if part == Part.SHOES:
        return shod(layout, source, rig)
    return draped(layout, moved.redrawn, source, part, rig, outfit.sources[0].figure.lacks)


def dressed(outfit: Outfit, moved: list[Moved], rig: Rig, *, keeps_pose: bool, with_overlays: bool) -> Dressed:
    """`moved` holds each of the outfit's sources in the pose of `rig`."""
    own, overlays = moved[0], []
    layout = own.layout if keeps_pose else _covered(outfit.sources[0], own, rig)
    for part, donor in outfit.cuts.items():
        if with_overlays and (found := _overlaid(layout, outfit, part, moved[donor], rig)):
            layout = closed(found.layout, ~is_any(layout, (*SKIN, Part.BACKGROUND)), rig.zones)
            overlays += found.overlays
        else:
            offered = moved[donor].layout if part == Part.HAIR else moved[donor].redrawn
            was_skirt = part == Part.LOWER and is_skirt(layout, rig.zones)
            layout = with_part(layout, offered, part, rig.zones)
            if was_skirt and outfit.has_new_trousers:
                layout = out_of_skirt(layout, rig.zones)
    if Part.UPPER in outfit.cuts and Part.LOWER not in outfit.cuts:
        layout = with_own_hips(layout, own.layout, rig.zones)
    # Merging and closing leave steps, which enlarging would show.
    reworked = grown(layout != own.layout, OUTLINE_SMOOTHING)
    if not reworked.any():
        return Dressed(layout, overlays)
    smooth = smoothed(layout, OUTLINE_SMOOTHING)
    between_new = is_any(layout, outfit.changed_parts) | is_any(smooth, outfit.changed_parts) | (not keeps_pose)
    return Dressed(np.where(reworked & between_new, smooth, layout), overlays)


def as_edit(wearer: Source, layout: np.ndarray, parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    """For a `wearer` who stays in place and changes these `parts`: their final layout, and the pixels to redraw.

    The pixels just outside an old part still hold some of its colour, so they are redrawn too: as the new part
    where that reaches them.
    """
    before = wearer.parsing
    old, new = is_any(before, parts), is_any(layout, parts)
    rim = grown(old, 1) & ~old
    layout = np.where(rim & grown(new, 1) & (layout != Part.BACKGROUND), spread(layout, new), layout)
    redrawn = old | rim | (layout != before)
    if wearer.guessed is not None:
        redrawn |= wearer.guessed
    fringe = grown(redrawn, FRINGE) | grown(old & (before == Part.HAIR), WISPS * wearer.zones.torso)
    return layout, redrawn | (fringe & (layout == Part.BACKGROUND))
