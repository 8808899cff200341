"""Where each pixel of a layout is read, and in which photo. Maps are [height, width]."""

from typing import NamedTuple

import cv2
import numpy as np

from ..people.masks import grown, is_any, softened
from ..people.parts import GARMENTS, NUM_PARTS, Part
from ..people.rig import Rig
from .cutting import cut
from .motion import MENDABLE, Cutouts, Moved, as_motion, as_points, mend, mirror
from .sightlines import of_piece
from .source import Source
from .viewpoints import shares_by_sight

PATCH_DISTANCE = 0.05  # of half the window; a smaller detour only keeps off a border
STRAY_HAIR = 1.5  # pixels that strands reach past the hair in a parsing
UNSEEN = 0.6  # the chance of being visible, below which cloth is not read along its flow
LEAST_UNSEEN = 0.06  # square torsos; the networks paint less than this well enough


class Trace(NamedTuple):
    source: Source
    share: np.ndarray  # [height, width]: how much of each pixel it gives
    motion: np.ndarray  # [(x, y, visible), height, width]: where each pixel of the layout is read in one source
    patched: np.ndarray  # [height, width]: true where that is a stand-in for a spot that the source hides
    cutouts: Cutouts | None


def _landing_on(labels: np.ndarray, motion: np.ndarray) -> np.ndarray:
    return cv2.remap(labels, as_points(motion, labels.shape[::-1]) - 0.5, None, cv2.INTER_NEAREST)


def traced(source: Source, moved: Moved, layout: np.ndarray, redrawn: np.ndarray, shares: np.ndarray) -> Trace:
    """`shares` says how much of each part `source` gives."""
    aimed = moved.for_layout(layout)
    motion, strands = aimed.copy(), grown(source.parsing == Part.HAIR, STRAY_HAIR)
    for part in np.flatnonzero(shares[1:]) + 1:
        wanted, offered = redrawn & (layout == part), source.parsing == part
        if part == Part.UPPER and wanted.any():
            mirror(motion, wanted, offered & ~strands, strands | (source.parsing == Part.ARMS), source.zones)
        if part in MENDABLE:
            mend(motion, wanted, offered & ~strands)
        elif moved.layout is source.parsing:  # a face has no spare pixels, but its rim can be cleaned
            mend(motion, wanted & offered, offered)
    patched = np.abs(motion - aimed).max(0) > PATCH_DISTANCE
    if moved.cutouts is not None:
        patched |= moved.cutouts.patched
    if source.patch:
        patched |= _landing_on(source.patch.hidden.view(np.uint8), motion) > 0
    if source.guessed is not None:
        patched |= _landing_on(source.guessed.view(np.uint8), motion) > 0
    if source.is_other_side:
        motion[2, is_any(layout, GARMENTS)] = 1  # real cloth from the wrong side looks better than a painted guess
        patched[:] = True
    return Trace(source, shares[layout], motion, patched, moved.cutouts)


def with_spares(own: Trace, spares: list[Trace], layout: np.ndarray) -> list[Trace]:
    """The wearer's share of each pixel goes to the photo that shows it best."""

    def sight(trace: Trace) -> np.ndarray:
        on_part = _landing_on(trace.source.parsing, trace.motion) == layout
        return trace.motion[2] * (on_part & ~trace.patched)

    traces = [own, *spares]
    shares = shares_by_sight([sight(trace) for trace in traces])
    return [trace._replace(share=share * own.share) for trace, share in zip(traces, shares, strict=True)]


def with_stand_in(trace: Trace, layout: np.ndarray, rig: Rig) -> list[Trace]:
    """`trace`, and plain cloth at its true scale for the clothes that turn into view, which its flow would smear."""
    unseen = is_any(layout, GARMENTS) & (trace.motion[2] < UNSEEN) & (trace.share > 0)
    if trace.cutouts is None or unseen.sum() < LEAST_UNSEEN * rig.torso**2:
        return [trace]
    pieces = cut(layout, rig, trace.source.figure.lacks)
    motion = as_motion(of_piece(trace.cutouts.points, pieces), trace.source.window.size)
    moved = Moved(layout, layout, np.broadcast_to(motion, (NUM_PARTS, *motion.shape)))
    clothes = np.isin(range(NUM_PARTS), GARMENTS).astype(np.float32)
    stand_in = traced(trace.source.other_side, moved, layout, grown(unseen, 6), clothes)
    share = (2 * softened(unseen, 1.5)).clip(0, 1) * stand_in.share * trace.share
    return [trace._replace(share=trace.share - share), stand_in._replace(share=share, patched=share > 0)]
