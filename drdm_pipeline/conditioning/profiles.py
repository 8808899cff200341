"""The outline of a lifted limb, from the photos of its skin and its cloth.

Edges are [stations, (inner, outer)], `across`, and widths are in torsos.
"""

from typing import NamedTuple

import numpy as np

from ..people.limbs import STATIONS, between, carried_on, evened
from ..people.masks import ramp
from ..people.rig import ARMS, Piece
from .measuring import EASE, ROOT, SHORTEST_SLEEVE, WRIST, Hem, Measure
from .skin import stock_limb

WIDEST, CLEARANCE = 0.28, 0.008  # from the bones; and between skin and cloth
GIRTHS, (SLIM, STOUT) = (0.85, 1.6), (0.75, 1.25)  # against the ready-made limb: as measured, and as guessed
LONG_STRETCH = 12  # stations of skin from which the rest of a limb's girth is guessed
FILLING = 0.8  # the share of its cloth's width that a limb takes up
MOST_FLARE, MOST_SHIFT = 1.15, 0.06  # of a sleeve; and of an edge, to meet the body
TROUSERS = (1.0, 2.0), (0.25, 0.16)  # `along`, and the width there of a pair that no photo shows
# These are `along`.
FOREARM, UNSEEN, EASING = 1.1, 0.3, 0.6
SKIN_END, OVERLAP = 2.16, 0.26  # inside the hand or foot; and past an old hem, where the photo's own skin goes on


class Profile(NamedTuple):
    skin: np.ndarray
    cloth: np.ndarray
    hem: Hem
    end: float = SKIN_END

    @property
    def has_cloth(self) -> bool:
        return sum(self.hem) / 2 > SHORTEST_SLEEVE

    @property
    def half_width(self) -> float:
        return float(np.abs([self.skin, self.cloth]).max())


def _around(cloth: np.ndarray, skin: np.ndarray, gap: float) -> np.ndarray:
    return np.stack([np.minimum(cloth[:, 0], skin[:, 0] - gap), np.maximum(cloth[:, 1], skin[:, 1] + gap)], 1)


def _skin_edges(piece: Piece, measure: Measure) -> np.ndarray:
    """Those of the ready-made limb, made as thick as this one."""
    stock = stock_limb(piece).edges
    ratios = measure.widths / np.diff(stock)[:, 0]
    known = measure.bare & measure.apart & between(0.45, 1.95)
    girth = carried_on(ratios, known, 1.0).clip(*GIRTHS)
    if piece not in ARMS:  # two legs that overlap pass for one
        girth = girth.clip(None, STOUT)
    if known.sum() > LONG_STRETCH:
        elsewhere = girth.clip(None, STOUT)
    else:  # a boot or a bangle says little about the rest of the limb
        in_cloth = ratios[measure.clothed & measure.apart & between(0.45, 1.3)]
        room = np.median(in_cloth) if len(in_cloth) else 1.0
        elsewhere = np.clip(min(max(FILLING * room, 1.0), room), SLIM, STOUT)
    girth = evened(np.where(known, girth, elsewhere), 3)
    return evened((stock - stock.mean(1, keepdims=True) / 2) * girth[:, None], 1)


def _cloth_edges(piece: Piece, measure: Measure, skin: np.ndarray) -> np.ndarray:
    """The cloth's own, centred on the bones."""
    hem, is_sleeve = sum(measure.hem) / 2, piece in ARMS
    known = measure.clothed & between(min(ROOT, hem - 0.15), hem - 0.04)
    if is_sleeve:  # a forearm on the body, or in a pocket, looks wider than it is
        known &= measure.apart | (STATIONS < FOREARM)
    widths, last = carried_on(measure.widths, known, 0), STATIONS[known].max(initial=0)
    if last < hem - UNSEEN:  # what the photo does not show tapers
        loose = np.maximum(np.diff(skin)[:, 0] + EASE, 0 if is_sleeve else np.interp(STATIONS, *TROUSERS))
        widths = widths + (evened(loose, 4) - widths) * ramp(STATIONS, (last, last + EASING))
    if is_sleeve:
        widths = np.minimum(widths, MOST_FLARE * np.minimum.accumulate(np.where(STATIONS > 0.5, widths, np.inf)))
    centres = carried_on(measure.edges.mean(1), known, 0)
    return evened((centres - evened(centres, 4))[:, None] + widths[:, None] * (-0.5, 0.5), 1.5)


def profile_of(piece: Piece, bare: Measure, clothed: Measure, hem: Hem) -> Profile:
    skin = _skin_edges(piece, bare)
    return Profile(skin, _around(_cloth_edges(piece, clothed, skin), skin, CLEARANCE).clip(-WIDEST, WIDEST), hem)


def meeting(edges: np.ndarray, other: Measure, span: tuple[float, float], *, outer_only: bool = False) -> np.ndarray:
    """`edges`, moved to meet the `other`'s over a `span` along the limb, and easing back below it."""
    rows = between(*span) & (other.clothed | other.bare)
    if not rows.any():
        return edges
    shift = (other.edges - edges)[rows].mean(0).clip(-MOST_SHIFT, MOST_SHIFT)
    shift = (shift[1] if outer_only else shift) * ramp(STATIONS, (span[1] + EASING, span[1]))[:, None]
    return evened(edges + shift, 1).clip(-WIDEST, WIDEST)


def from_within(edges: np.ndarray, hips: Measure, seam: float) -> np.ndarray:
    """A trouser leg's `edges`, kept inside the `hips` that it fades into above a `seam`."""
    excess = (edges[:, 1] - hips.edges[:, 1]).clip(0, None) * ramp(STATIONS, (seam + EASING / 2, seam - EASING / 2))
    return edges - evened(excess, 1.5)[:, None] * np.array([0, 1], np.float32)


def in_place(profile: Profile, own: Measure) -> Profile:
    """`profile`, moved to meet and to cover what the photo shows bare of its `own` limb."""
    profile = profile._replace(end=min(max(own.hem) + OVERLAP, SKIN_END))
    known = own.clear_of_hem.bare & own.apart & between(ROOT, SKIN_END)
    if not known.any():
        return profile
    first = STATIONS[known][0]
    shift = np.stack([carried_on(each, known, 0) for each in (own.edges - profile.skin).T], 1)
    # Only the inner edge is narrowed by the hem's slant; a painted arm that fell short of the outer would leave a step.
    up_to_hem = known | own.bare & own.apart & between(ROOT, WRIST)
    shift[:, 1] = np.maximum(shift[:, 1], carried_on(own.edges[:, 1] - profile.skin[:, 1], up_to_hem, 0))
    shift = evened(shift * ramp(STATIONS, (first - EASING, first))[:, None], 1.5)
    skin, cloth = profile.skin + shift, profile.cloth + shift.mean(1, keepdims=True)
    return profile._replace(skin=skin, cloth=_around(cloth, skin, 2 * CLEARANCE))
