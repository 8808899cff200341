"""Lifting the legs that the networks would have to draw. Maps are [height, width], and layouts hold `Part` values."""

import numpy as np

from ..people.limbs import Limb
from ..people.masks import grown, opened, shrunk, specks
from ..people.parts import Part
from ..people.puppet import Puppet
from ..people.resampling import whole
from ..people.rig import ARMS, LEGS, Piece, Rig
from .cutting import Figure
from .lifting import TUCKED_IN, LiftedLimb, moved_limb
from .measuring import Measure, measured_in_layout
from .outfit import Outfit
from .profiles import SKIN_END, Profile, from_within, in_place, meeting, profile_of

# These are `along`.
HIP, THIGH_TOP, CROTCH, ANKLE = 0.3, 0.4, 0.55, 2.0
SEAMS = (1.8, 1.35, 0.9, CROTCH)  # at which a copied leg may end
FADE, UNDER_SKIRT = (0.2, 0.04), 0.15  # above a seam, and above a skirt's hem
MOST_GUESSED = 0.2  # the share of a stretch of leg that may be drawn, for it still to count as copied
WIDE_SWING = 0.6  # radians from the spine; the aligner's thigh is then no guide
SPUR, HIP_FLESH, MOST_HIP_SHIFT = 0.06, 0.1, 0.25  # torsos
SCRAP, SHOES_IN_VIEW = 0.05, 0.05  # square torsos


def _seam(along: np.ndarray, leg: np.ndarray, copied: np.ndarray) -> float | None:
    """How far down a `leg` is copied; None if all of it is."""
    seam = None
    for start, end in zip(SEAMS, (np.inf, *SEAMS), strict=False):
        stretch = leg & (along >= start) & (along < end)
        if (stretch & ~copied).sum() > MOST_GUESSED * stretch.sum():
            seam = start
    return seam


def _dressed(outfit: Outfit, leg: Piece, laid_out: Measure, *, in_trousers: bool) -> tuple[Part, Profile]:
    """What covers a leg, and its outline. It is covered under a skirt too, in case it swings out."""
    has_lower = outfit.is_in_trousers or outfit.giver_of(Part.LOWER).shows(Part.LOWER)  # and not just a speck
    is_lower = has_lower and (in_trousers or laid_out.clothed.any() or Part.LOWER in outfit.cuts)
    cloth = Part.LOWER if is_lower else Part.UPPER
    source = outfit.giver_of(cloth)
    inner, outer = source.limbs.clearer(leg).hem
    if not in_trousers and source.shows(Part.LEGS):
        inner = outer = min(laid_out.hem) - UNDER_SKIRT
    hem = max(inner, THIGH_TOP), max(outer, THIGH_TOP)
    return cloth, profile_of(leg, outfit.giver_of(Part.LEGS).limbs.clearer(leg), source.limbs.clearer(leg), hem)


def _rooted_in(body: np.ndarray, leg: Limb) -> Limb:
    """A hip near the edge of a photo is often found too far out, and its leg would hang beside the `body`."""
    inside = whole(body.shape[::-1]).centres[shrunk(body, HIP_FLESH * leg.torso)]
    distances = np.abs(inside - leg.root)
    if not 1 < distances.min(initial=np.inf) < MOST_HIP_SHIFT * leg.torso:
        return leg
    return leg._replace(root=complex(inside[distances.argmin()]))


def _lifted(
    figure: Figure, copied: np.ndarray, outfit: Outfit, leg: Piece, *, keeps_pose: bool, is_shod: bool
) -> tuple[LiftedLimb, np.ndarray] | None:
    """That `leg` of a layout, and the layout without it; or None if it can stay."""
    layout, rig, wearer = figure.parsing, figure.rig, outfit.sources[0]
    limb = _rooted_in(layout != Part.BACKGROUND, moved_limb(Puppet(wearer.figure.rig, rig), rig, leg))
    own, (along, _) = (figure.owners == leg) & ~(keeps_pose & (layout == Part.SHOES)), limb.locate(rig.pixels)
    if is_shod:
        own &= (along < ANKLE) & (layout != Part.SHOES)
    seam = _seam(along, own, copied)
    if seam is None or any(rig.is_guess(leg)):
        return None
    laid_out = measured_in_layout(figure, leg)
    cloth, profile = _dressed(outfit, leg, laid_out, in_trousers=bool((layout[own] == Part.LOWER).any()))
    if seam == CROTCH and abs(np.angle(limb.bones[0] / rig.spine)) > WIDE_SWING:
        seam = HIP
    fade = seam - FADE[0], seam - FADE[1]
    if seam > HIP:
        skin = meeting(profile.skin, laid_out, fade) if min(profile.hem) < fade[1] else profile.skin
        cloth_edges = from_within(meeting(profile.cloth, laid_out, fade), laid_out, fade[1])
        profile = profile._replace(skin=skin, cloth=cloth_edges)

    gone = own & ((along > seam) | (seam <= CROTCH) & (layout == Part.LEGS))
    gone |= own & (along > fade[0]) & ~opened((layout != Part.BACKGROUND) & ~gone, SPUR * rig.torso)
    _, _, ankle, toes = rig.limb(leg)
    in_front = ~grown(own, 1) | ((layout != Part.BACKGROUND) & ~own)
    lifted = LiftedLimb(leg, limb, profile, cloth, None if is_shod else limb.tip(toes - ankle), fade, in_front)
    if not keeps_pose:
        return lifted, layout * ~gone
    stays = (wearer.parsing == Part.LEGS) & (along > min(profile.hem) - TUCKED_IN)
    stays |= (wearer.parsing == Part.SHOES) & (not is_shod)
    shows_shoes = wearer.area(Part.SHOES) > SHOES_IN_VIEW or Part.SHOES in outfit.cuts
    profile = in_place(profile, wearer.limbs[leg])
    lifted = lifted._replace(
        profile=profile._replace(end=SKIN_END) if is_shod else profile, tip=None if shows_shoes else lifted.tip
    )
    return lifted, np.where(gone, wearer.parsing * stays, layout)


def without_drawn_legs(
    layout: np.ndarray, copied: np.ndarray, outfit: Outfit, rig: Rig, *, keeps_pose: bool, is_shod: bool
) -> tuple[np.ndarray, list[LiftedLimb]]:
    """`layout` with each leg cut off where it is no longer `copied`; and those legs, the farther first.

    They have no feet if the person `is_shod` by overlays.
    """
    figure, result, legs = Figure(layout, rig, lacks=ARMS, in_trousers=outfit.is_in_trousers), layout, []
    for leg in sorted(LEGS, key=lambda each: rig.limb(each)[2].imag):
        if found := _lifted(figure, copied, outfit, leg, keeps_pose=keeps_pose, is_shod=is_shod):
            legs.append(found[0])
            result = np.where(found[1] != layout, found[1], result)
    if legs and not keeps_pose:
        result = result * ~(specks(result != Part.BACKGROUND, SCRAP * rig.torso**2) & grown(result != layout, 2))
    return result, legs
