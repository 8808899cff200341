"""Lifting the arms that move, or that get another sleeve. Layouts are [height, width] of `Part` values."""

from collections.abc import Sequence

import numpy as np

from ..people.anatomy import facing, from_behind
from ..people.joints import SHOULDERS
from ..people.limbs import Limb, at_stations
from ..people.masks import grown, is_any
from ..people.parts import Part
from ..people.puppet import Puppet
from ..people.resampling import seen_along
from ..people.rig import ARMS, CHAINS, Piece, Rig, unit
from ..people.zones import SIDE_ON
from .armless import patch_over
from .cropping import past_edge
from .cutting import cut
from .lifting import TUCKED_IN, LiftedLimb, moved_limb
from .measuring import WRIST
from .outfit import Outfit
from .profiles import in_place, meeting, profile_of
from .source import Source

# In torsos: an arm that moves less against the trunk stays in the puppet; and a shoulder turns below its keypoint.
STILL, PIVOT = 0.06, 0.08
SHOULDER_RADIUS, SLACK = 0.16, 0.02
LEAST_CLARITY = 0.45  # of an arm that is dressed where it is
IN_THE_AIR = 0.5  # torsos from the middle of a hand to the head and the chest
LEAST_HAND = 0.005  # square torsos
# These are `along`.
SOFT_JOIN, CRISP_JOIN, DELTOID = (0.0, 0.3), (-0.1, 0.0), (0.25, 0.45)
OVER_CHEST = np.array([[0.5, 0.7]])
UNDER_STRAP = (-0.05, 0.15)
SHOULDER_TOP, ARMHOLE, UPPER_ARM = -0.22, 0.5, 0.9
NEW_ARMHOLE = (-0.14, -0.09, -0.05, 0.0, 0.1), (0.6, 0.42, 0.2, 0.1, 0.07)  # `across`, and how far along it lies there
OWN_ARMHOLE = (-0.13, 0.0), (ARMHOLE, 0.2)  # likewise; cut straight across, it would notch an arm that leans in
TUCKING = 4.0  # for each torso `across`: from behind, an arm slips out of sight round the body at the elbow


def _changes_sleeve(outfit: Outfit, arm: Piece) -> bool:
    """Whether either top has one, on an arm that the photo shows clearly."""
    own, new = outfit.sources[0].limbs[arm], outfit.giver_of(Part.UPPER).limbs.clearer(arm)
    return own.clarity > LEAST_CLARITY and (own.has_sleeve or new.has_sleeve)


def _carried_on(wearer: Source, puppet: Puppet, rig: Rig) -> set[Piece]:
    """The arms that the photo cuts off above the wrist, if the pose shows more of the body than it does."""
    cut_off = {arm for arm in ARMS if not wearer.zones.pose.seen[CHAINS[arm][-1]]}
    if not (cut_off and wearer.figure.is_half_length):
        return set()
    in_view = rig.zones.core & (rig.pixels.imag < rig.picture.bottom - STILL * rig.torso)
    return cut_off if past_edge(puppet.trunk_and_skirt().points[in_view], wearer.figure).any() else set()


def arms_to_lift(outfit: Outfit, rig: Rig, *, keeps_pose: bool) -> tuple[Piece, ...]:
    wearer, pose = outfit.sources[0], rig.zones.pose
    # Side on, an arm that a pose lacks is behind the body. Otherwise it is only a missed joint, which can be guessed.
    may_guess = not keeps_pose and (abs(facing(pose)) > SIDE_ON or not pose.seen[list(SHOULDERS)].any())
    shown = [arm for arm in ARMS if may_guess or not any(rig.is_guess(arm))]
    if Part.UPPER in outfit.cuts:
        return tuple(arm for arm in shown if not keeps_pose or _changes_sleeve(outfit, arm))
    if keeps_pose:
        return ()
    puppet, goes_behind = Puppet(wearer.figure.rig, rig), {rig.far_arm} - {wearer.figure.rig.far_arm}
    unseen = _carried_on(wearer, puppet, rig)
    return tuple(arm for arm in shown if arm in goes_behind | unseen or puppet.travel(arm) > STILL)


def without_arms(layout: np.ndarray, rig: Rig, arms: Sequence[Piece]) -> np.ndarray:
    """The aligner's `layout`, which always has them, with the body or the backdrop in their place."""
    claims, drawn = cut(layout, rig), np.zeros(layout.shape, bool)
    for arm in arms:
        along, _ = Limb.of(rig, arm).locate(rig.pixels)
        drawn |= (claims == arm) & ((along > SOFT_JOIN[1]) | rig.zones.hands)
    return patch_over(grown(drawn, 1), layout, rig.zones).parsing


def in_new_sleeves(layout: np.ndarray, outfit: Outfit, rig: Rig, arm: Piece, *, keeps_pose: bool) -> np.ndarray:
    """`layout`, which lacks that `arm`, with cloth where a donor's sleeve joins it; and with what stays of the arm."""
    wearer, sleeve = outfit.sources[0], outfit.giver_of(Part.UPPER).limbs.clearer(arm)
    along, across = Limb.of(rig, arm).locate(rig.pixels)
    if sleeve.has_sleeve:
        shoulder = (along > SHOULDER_TOP) & (along < ARMHOLE) & (np.abs(across) < SHOULDER_RADIUS)
        shoulder &= ~(rig.zones.hands | rig.zones.head | rig.zones.throat)
        layout = np.where(shoulder & is_any(layout, (Part.ARMS, Part.FACE)), np.uint8(Part.UPPER), layout)
    if not keeps_pose:
        return layout
    bare = (wearer.parsing == Part.ARMS) & (wearer.figure.owners == arm) & (along > min(sleeve.hem) - TUCKED_IN)
    # The parsing calls a midriff `ARMS` too, and now and then a belt.
    inner, outer = (at_stations(edge, along) for edge in wearer.limbs[arm].edges.T)
    bare &= ~rig.zones.trunk | rig.zones.hands | ((across > inner - SLACK) & (across < outer + SLACK))
    return np.where(bare & ((along > ARMHOLE) | (layout != Part.UPPER)), wearer.parsing, layout)


def _reaches_across(arm: Limb, rig: Rig) -> bool:
    """Whether an upper arm lies over the chest, and so in front of its own armhole."""
    return bool(facing(rig.zones.pose) > SIDE_ON and seen_along(arm.place(OVER_CHEST, 0), rig.zones.core).all())


def _is_held_up(arm: Limb, rig: Rig) -> bool:
    hand = arm.tip()
    gaps = np.abs(np.subtract((rig.head, rig.neck + rig.spine / 3), hand.middle))
    return bool(hand.is_raised and gaps.min() > IN_THE_AIR * rig.torso)


def lifted_arm(
    layout: np.ndarray, outfit: Outfit, rig: Rig, arm: Piece, *, keeps_pose: bool, is_draped: bool
) -> LiftedLimb:
    """`layout` lacks that `arm`, or at least its sleeve."""
    wearer, puppet = outfit.sources[0], Puppet(outfit.sources[0].figure.rig, rig)
    limb = moved_limb(puppet, rig, arm)
    pivot = limb.root + PIVOT * limb.torso * unit(puppet.carried(arm)[1] - limb.root)
    limb = limb._replace(root=pivot - PIVOT * limb.torso * unit(limb.middle - pivot))
    bare, sleeve = (outfit.giver_of(part).limbs.clearer(arm) for part in (Part.ARMS, Part.UPPER))
    profile = profile_of(arm, bare, sleeve, sleeve.hem)
    profile = profile._replace(
        skin=profile.skin if sleeve.has_sleeve else meeting(profile.skin, bare, DELTOID, outer_only=True),
        cloth=meeting(profile.cloth, sleeve, DELTOID, outer_only=True),
    )

    (along, across), fade = limb.locate(rig.pixels), SOFT_JOIN
    in_front = (layout == Part.HAIR) & (along < UPPER_ARM)
    armhole = ARMHOLE if is_draped and not sleeve.has_sleeve else None
    if _reaches_across(limb, rig):
        armhole = None
    elif armhole:
        fade = UNDER_STRAP
    elif not sleeve.has_sleeve and (Part.UPPER in outfit.cuts or wearer.is_other_side):  # its armhole is ragged then
        in_front |= (along < np.interp(across, *NEW_ARMHOLE)) | (rig.zones.chest & (along < ARMHOLE))
        fade = CRISP_JOIN
    elif not sleeve.has_sleeve and rig.far_arm is None:
        in_front |= (layout == Part.UPPER) & (along < np.interp(across, *OWN_ARMHOLE))
    if rig.far_arm == arm and not keeps_pose:
        in_front |= layout != Part.BACKGROUND
    elif from_behind(rig.zones.pose) and rig.far_arm is None:
        in_front |= (along > 1 + TUCKING * across) & (layout != Part.ARMS)
    if not keeps_pose:
        return LiftedLimb(arm, limb, profile, Part.UPPER, limb.tip(), fade, in_front, armhole, _is_held_up(limb, rig))

    own, skin, mine = wearer.limbs[arm], layout == Part.ARMS, wearer.figure.owners == arm
    # A bare forearm may go on into a pocket, but a new cuff would end in nothing.
    shows_hand = (skin & mine & (along > max(WRIST, *sleeve.hem))).sum() > LEAST_HAND * rig.torso**2
    tip = None if shows_hand or (own.bare.any() and max(sleeve.hem) < WRIST) else limb.tip()
    return LiftedLimb(
        arm,
        limb,
        in_place(profile, own),
        Part.UPPER,
        tip,
        fade,
        in_front | (skin & ~mine & (along > UPPER_ARM)),
        armhole,
    )
