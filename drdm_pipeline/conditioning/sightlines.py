"""What a photo can tell about one piece of a puppet in its new place. Maps are [height, width]."""

from typing import NamedTuple

import cv2
import numpy as np

from ..people.masks import bridged, distance_to, grown, hull, is_any, joined_to, opened
from ..people.parts import Part
from ..people.puppet import Flow
from ..people.resampling import read_at, whole
from ..people.rig import ARMS, CHAINS, LEGS, Piece, Rig
from ..people.zones import SEAT
from .cutting import NOBODY, OUTSIDE, Figure

SLIP = 1.5  # pixels by which two pieces may slide apart and still hide each other
SLIVER = 1.5  # pixels, as a radius
SAME_STAGE = 0.75  # of `Flow.stage`; farther apart, a limb has landed on another stretch of itself
UPPER_BONE, LOWER_BONE, END = range(3)
# In torsos, against the trunk: a limb that moves less than the first is copied however it was cut out, and a sleeve,
# whose edge against the trunk is only a guess, is copied up to the second.
STEADY, SLEEVE_TRAVEL = 0.1, 0.2
SLACK, LEAST_AGREEMENT = 0.045, 0.88  # with the aligner's outline of a limb: torsos, and a share of its area
MOST_CONTACT = 0.12  # of a foot, that may lie against the other
WHOLE_HAND = 0.022  # square torsos; a smaller hand is partly in a pocket
SCRAP_REACH, SCRAP_RADIUS = 0.35, 0.08  # torsos
SLEEVE_REMAINS = 0.15  # torsos round an arm that has gone


class Sight(NamedTuple):
    parts: np.ndarray  # the photo's parsing along the piece's flow
    shown: np.ndarray  # the photo shows the piece there
    empty: np.ndarray  # it shows the backdrop
    hidden: np.ndarray  # something that has since moved away was there
    likely: np.ndarray  # of what was hidden, where the piece may well go on
    unknown: np.ndarray  # the flow does not hold, or leaves the photo
    stretch: np.ndarray  # of a limb: `UPPER_BONE`, `LOWER_BONE` or `END`


def of_piece(points: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """From [pieces, height, width], the one that `pieces` names at each pixel; any one for `NOBODY`."""
    return np.take_along_axis(points, np.minimum(pieces, NOBODY - 1)[None], 0)[0]


def _read(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Beyond the window a map goes on as at its edge."""
    return read_at(values, whole(values.shape[::-1]), points, cv2.INTER_NEAREST)


def _badly_cut(sight: Sight, piece: Piece, travel: np.ndarray, claimed: np.ndarray, torso: float) -> np.ndarray:
    """The stretches of a limb that have moved too far for how well the photo sets them apart."""
    near_claim, near_shown = (distance_to(mask) <= SLACK * torso for mask in (claimed, sight.shown))
    bad = []
    for stretch in (UPPER_BONE, LOWER_BONE, END):
        within = (sight.stretch == stretch) & ~sight.unknown
        shown, wanted = sight.shown & within, claimed & within
        moved, parts = travel[shown | wanted].max(initial=0), sight.parts[shown]
        if piece in ARMS and stretch == END:
            sound = (parts == Part.ARMS).sum() > max(WHOLE_HAND * torso**2, 0.6 * len(parts))
        elif stretch == END:
            sound = (shown & grown(sight.hidden, SLIP)).sum() < MOST_CONTACT * len(parts)
        else:
            agreed = near_shown[wanted].sum() / max(wanted.sum(), 1)
            if piece in ARMS:  # a leg may well be wider than the aligner's, in loose trousers or beside a bag
                agreed = min(agreed, near_claim[shown].sum() / max(len(parts), 1))
            in_sleeve = (parts == Part.UPPER).sum() > 0.3 * len(parts)
            sound = agreed > LEAST_AGREEMENT and not (in_sleeve and moved > SLEEVE_TRAVEL)
        bad.append(moved > STEADY and not sound)
    return np.array(bad)[sight.stretch]


def _scraps(owners: np.ndarray, slip: np.ndarray, old_torso: float, target: Rig) -> np.ndarray:
    """Cuffs, bangles and sleeve ends that the cut gave to the body, and that stick out of it once the arm has gone."""
    gone = is_any(owners, ARMS) & (slip > SLEEVE_TRAVEL * old_torso)
    if not gone.any():
        return gone
    body = is_any(owners, (*LEGS, Piece.TRUNK, Piece.HEAD))
    centre = target.zones.core | target.zones.legs(0.12)
    solid = opened(body, SCRAP_RADIUS * target.torso) | centre | target.zones.yoke
    return body & ~joined_to(body & solid, centre) & grown(gone, SCRAP_REACH * target.torso)


def look_up(figure: Figure, piece: Piece, flow: Flow, points: np.ndarray, claims: np.ndarray, target: Rig) -> Sight:
    """`points` holds every piece's flow, and `claims` is the aligner's layout, cut into pieces."""
    owners, beyond = _read(figure.owners, flow.points), whole(figure.rig.zones.size).box.excludes(flow.points)
    unknown = ~flow.trusted | (owners == OUTSIDE) | (beyond & (owners != NOBODY))
    shown, stretch = owners == piece, (flow.stage - 0.5).clip(0, END).astype(np.uint8)
    if piece in CHAINS:
        unknown |= shown & (np.abs(_read(figure.stages[piece], flow.points) - flow.stage) > SAME_STAGE)
    slip = np.abs(of_piece(points, owners) - flow.points)
    hidden = (owners < NOBODY) & (slip > SLIP)
    sight = Sight(
        _read(figure.parsing, flow.points), shown & ~unknown, owners == NOBODY, hidden, hidden, unknown, stretch
    )
    if piece in CHAINS:
        travel = np.abs(flow.points - points[Piece.TRUNK]) / figure.rig.torso
        unknown |= _badly_cut(sight, piece, travel, claims == piece, target.torso)
    elif piece == Piece.TRUNK:
        left_by_arm = is_any(owners, ARMS) & (slip > STEADY * figure.rig.torso)
        unknown |= grown(left_by_arm & (sight.parts == Part.UPPER), SLEEVE_REMAINS * target.torso) & (claims == NOBODY)
    if piece in (*LEGS, Piece.TRUNK):
        shown = shown & ~_scraps(owners, slip, figure.rig.torso, target)
    # A sliver along a cut is a slip of the parsing: it belongs to what has moved away.
    slivers = shown & grown(hidden, SLIVER + 1) & bridged(~shown, SLIVER) & (stretch != END)
    with_slivers = shown & ~unknown
    shown, hidden = with_slivers & ~slivers, (hidden | slivers) & ~unknown
    likely = hidden
    if piece in (*LEGS, Piece.TRUNK):  # a bare arm mostly hangs beside the body, whose edge is then already in view
        likely = hidden & ((sight.parts != Part.ARMS) | hull(shown if piece == Piece.TRUNK else with_slivers))
    if piece == Piece.TRUNK:  # legs come out from under a hem, so they hide none of it
        likely &= ~(is_any(sight.parts, (Part.LEGS, Part.SHOES)) & (target.zones.depth > SEAT))
    return Sight(sight.parts, shown, sight.empty, hidden, likely, unknown, stretch)
