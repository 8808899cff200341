"""Choosing the limbs that cannot be copied as they are, and that are painted as layers of their own instead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..people.anatomy import from_behind
from ..people.limbs import Limb, Tip
from ..people.masks import grown, opened, specks
from ..people.parts import Part
from ..people.rig import ARMS, LEGS, Piece, Puppet, Rig, unit
from .armless import patch_over
from .cutting import Figure, cut
from .measuring import Hem, Measure, measured_in_layout
from .outfit import Outfit, Source

STILL = 0.06  # torsos against the trunk; an arm that moves less stays part of the puppet
PIVOT = 0.08  # torsos below its keypoint, at which a shoulder turns
LEAST_CLARITY = 0.45  # of an arm that is dressed where it is
# These are `along`.
SHOULDER_FADE, ARMHOLE, UPPER_ARM, PAST_ELBOW, WRIST = (0.0, 0.3), 0.5, 0.9, 1.15, 1.8
NEW_ARMHOLE = (
    (-0.14, -0.09, -0.05, 0.0, 0.1),
    (0.6, 0.42, 0.2, 0.1, 0.07),
)  # `across`, and how far `along` it lies there
THIGH_TOP, CROTCH, LEG_FADE, UNDER_SKIRT = 0.4, 0.55, 0.2, 0.15
TUCKED_IN = 0.08  # how far skin that stays goes on under a new hem
SEAMS = (1.8, 1.35, 0.9, CROTCH)  # at which a copied leg may end
MOST_GUESSED = 0.2  # of a stretch of leg that still counts as copied
SCRAP, LEAST_HAND = 0.05, 0.005  # square torsos
SPUR = 0.06  # torsos, as a radius


class LiftedLimb(NamedTuple):
    """In a shot's window."""

    piece: Piece
    limb: Limb
    tip: Tip | None  # unless the photo's stays in place
    cloth: Part  # that covers it
    hem: Hem
    fade: tuple[float, float]  # `along`, over which it takes over from the body that it joins
    in_front: np.ndarray  # a mask of the body that hides it
    laid_out: Measure | None = None  # the leg in the layout, whose edges it meets
    in_place: Measure | None = None  # the photo's own limb, if the pose is kept


def arms_to_lift(outfit: Outfit, rig: Rig, *, keeps_pose: bool) -> tuple[Piece, ...]:
    """Of those that the pose shows: the ones that move, or that get another sleeve."""
    wearer, shown = outfit.sources[0], [arm for arm in ARMS if not any(rig.is_guess(arm))]
    if keeps_pose:
        return tuple(arm for arm in shown if Part.UPPER in outfit.cuts and wearer.measure(arm).clarity > LEAST_CLARITY)
    puppet = Puppet(wearer.figure.rig, rig)
    return tuple(arm for arm in shown if Part.UPPER in outfit.cuts or puppet.travel(arm) > STILL)


def without_arms(layout: np.ndarray, rig: Rig, arms: Sequence[Piece]) -> np.ndarray:
    """The aligner's `layout`, which has them."""
    claims = cut(layout, rig)
    drawn = [(claims == arm) & (Limb.of(rig, arm).locate(rig.pixels)[0] > SHOULDER_FADE[1]) for arm in arms]
    return patch_over(grown(np.any(drawn, 0), 1), layout, rig.zones).parsing


def _limb(puppet: Puppet, rig: Rig, piece: Piece) -> Limb:
    root, middle, end, _ = puppet.joints(piece)
    return Limb(root, middle, end, Limb.of(rig, piece).outward * puppet.torso / rig.torso)


def lifted_arm(layout: np.ndarray, outfit: Outfit, rig: Rig, piece: Piece, *, keeps_pose: bool) -> LiftedLimb:
    """`layout` lacks that arm, or at least its sleeve."""
    wearer, sleeve = outfit.sources[0], outfit.giver_of(Part.UPPER).clearer(piece)
    puppet = Puppet(wearer.figure.rig, rig)
    limb = _limb(puppet, rig, piece)
    pivot = limb.root + PIVOT * limb.torso * unit(puppet.carried(piece)[1] - limb.root)
    limb = limb._replace(root=pivot - PIVOT * limb.torso * unit(limb.middle - pivot))
    (along, across), fade = limb.locate(rig.pixels), SHOULDER_FADE
    in_front = (layout == Part.HAIR) & (along < UPPER_ARM)
    if not sleeve.has_sleeve and Part.UPPER in outfit.cuts:  # fitting the top to this body left its armhole ragged
        in_front |= (along < np.interp(across, *NEW_ARMHOLE)) | (rig.zones.chest & (along < ARMHOLE))
        fade = (-0.1, 0.0)
    elif not sleeve.has_sleeve:
        in_front |= (layout == Part.UPPER) & (along < ARMHOLE)
    if from_behind(rig.zones.pose):  # elbows bend forwards
        in_front |= (along > PAST_ELBOW) & (layout != Part.ARMS)
    in_place = wearer.measure(piece) if keeps_pose else None
    if in_place:
        in_front |= (layout == Part.ARMS) & (wearer.figure.owners != piece)
    hand = (layout == Part.ARMS) & (wearer.figure.owners == piece) & (along > WRIST)
    tip = None if in_place and (in_place.bare.any() or hand.sum() > LEAST_HAND * rig.torso**2) else limb.tip()
    return LiftedLimb(piece, limb, tip, Part.UPPER, sleeve.hem, fade, in_front, in_place=in_place)


def with_bare_arms(layout: np.ndarray, outfit: Outfit, arms: tuple[Piece, ...]) -> np.ndarray:
    """`layout`, of a person who stays as they are, with what their new sleeves leave bare of these `arms`."""
    wearer = outfit.sources[0]
    for arm in arms:
        along, _ = wearer.measure(arm).limb.locate(wearer.figure.rig.pixels)
        lifted = (wearer.figure.owners == arm) & (wearer.without(arms).parsing != Part.ARMS)
        bare = (wearer.parsing == Part.ARMS) & (along > min(outfit.giver_of(Part.UPPER).clearer(arm).hem) - TUCKED_IN)
        layout = np.where(lifted & bare, wearer.parsing, layout)
    return layout


def _seam(along: np.ndarray, leg: np.ndarray, copied: np.ndarray) -> float | None:
    """How far down a `leg` is copied; None if all of it is."""
    seam = None
    for start, end in zip(SEAMS, (np.inf, *SEAMS), strict=False):
        stretch = leg & (along >= start) & (along < end)
        if (stretch & ~copied).sum() > MOST_GUESSED * stretch.sum():
            seam = start
    return seam


def _hem(laid_out: Measure, source: Source, piece: Piece, *, in_trousers: bool) -> Hem:
    """That of the trousers in `source`. Under a skirt a leg is covered too, in case it swings out."""
    inner, outer = source.clearer(piece).hem
    if not in_trousers and source.shows(Part.LEGS):
        inner = outer = min(laid_out.hem) - UNDER_SKIRT
    return max(inner, THIGH_TOP), max(outer, THIGH_TOP)


def without_drawn_legs(
    layout: np.ndarray, copied: np.ndarray, outfit: Outfit, rig: Rig, *, keeps_pose: bool
) -> tuple[np.ndarray, list[LiftedLimb]]:
    """`layout` with each leg cut off where it is no longer `copied`; and those legs, the farther first."""
    wearer, figure = outfit.sources[0], Figure(layout, rig, lacks=ARMS)
    puppet, legs, (gone, bare) = Puppet(wearer.figure.rig, rig), [], np.zeros((2, *layout.shape), bool)
    for piece in sorted(LEGS, key=lambda leg: rig.limb(leg)[2].imag):
        limb, own = _limb(puppet, rig, piece), (figure.owners == piece) & ~(keeps_pose & (layout == Part.SHOES))
        along, _ = limb.locate(rig.pixels)
        seam = _seam(along, own, copied)
        if seam is None or any(rig.is_guess(piece)):
            continue
        in_trousers = bool((layout[own] == Part.LOWER).any())
        laid_out, (_, _, ankle, toes) = measured_in_layout(figure, piece), rig.limb(piece)
        cloth = Part.LOWER if in_trousers or laid_out.clothed.any() or Part.LOWER in outfit.cuts else Part.UPPER
        hem = _hem(laid_out, outfit.giver_of(cloth), piece, in_trousers=in_trousers)
        gone |= own & ((along > seam) | (seam == CROTCH) & (layout == Part.LEGS))
        rest = (layout != Part.BACKGROUND) & ~gone
        gone |= own & (along > seam - LEG_FADE) & ~opened(rest, SPUR * rig.torso)
        bare |= own & (along > min(hem) - TUCKED_IN) & (wearer.parsing == Part.LEGS) & keeps_pose
        legs.append(
            LiftedLimb(
                piece,
                limb,
                None if keeps_pose else limb.tip(toes - ankle),
                cloth,
                hem,
                fade=(seam - LEG_FADE, seam - LEG_FADE / 5),
                in_front=~grown(own, 1) | ((layout != Part.BACKGROUND) & ~own),
                laid_out=laid_out,
                in_place=wearer.measure(piece) if keeps_pose else None,
            )
        )
    if not legs:
        return layout, legs
    if keeps_pose:
        return np.where(gone, wearer.parsing * (bare | (wearer.parsing == Part.SHOES)), layout), legs
    gone |= specks((layout != Part.BACKGROUND) & ~gone, SCRAP * rig.torso**2) & grown(gone, 2)
    return layout * ~gone, legs
