"""Moving the head and hands in one piece when they turn little, so that they stay that person's."""

import cmath

import cv2
import numpy as np

from ..people.anatomy import centre_of, from_behind, head_centre
from ..people.joints import ARM_CHAINS, HEAD, Joint
from ..people.masks import grown, largest_piece, pixel_centres, specks, spread
from ..people.parts import Part
from ..people.pose import Pose
from ..people.zones import BodyZones
from .layout import without
from .motion import Moved

EYES = (Joint.RIGHT_EYE, Joint.LEFT_EYE)
EARS = (Joint.RIGHT_EAR, Joint.LEFT_EAR)
# In units of `_turn`. A real face that looks a little aside is better than one bent to look the right way.
MOST_TURN, MIRROR_GAIN = 1.15, 0.7
MOST_TILT = 0.35  # radians; past this, hair that hangs would swing out
HAND_ROOM = 0.2  # torsos
WHOLE_HAND, PINHOLE = 0.028, 0.02  # square torsos; a smaller hand is partly in a pocket


def _turn(pose: Pose) -> float | None:
    """Which way a face points: 0 ahead, about -1 or 1 in profile, None from behind."""
    ears = centre_of(pose, EARS)
    if not pose.seen[Joint.NOSE] or ears is None:
        return 0.0 if pose.seen[list(EYES)].all() else None
    span = np.ptp(pose.points[[joint for joint in HEAD if pose.seen[joint]], 0])
    return float((pose.points[Joint.NOSE, 0] - ears[0]) / max(span, 1))


def _tilt(zones: BodyZones) -> float:
    across, up = head_centre(zones.pose) - zones.neck
    return float(np.arctan2(across, -up))


def _similarity(
    angle: float, zoom: float, target_point: np.ndarray, source_point: np.ndarray, side: int = 1
) -> np.ndarray:
    """[2, 3], from target pixels to source pixels. A `side` of -1 mirrors."""
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * (side * zoom, zoom)
    return np.column_stack([linear, source_point - linear @ target_point])


def _head(source: BodyZones, target: BodyZones) -> np.ndarray | None:
    """The head's motion, or None if it turns too far to be copied."""
    if not (source.pose.seen[list(HEAD)].any() and target.pose.seen[list(HEAD)].any()):
        return None
    before, after = _turn(source.pose), _turn(target.pose)
    turn, mirrored_turn = (abs(side * (before or 0) - (after or 0)) for side in (1, -1))
    side = -1 if turn - mirrored_turn > MIRROR_GAIN else 1
    if (before is None) != (after is None) or (turn if side > 0 else mirrored_turn) > MOST_TURN:
        return None
    angle = np.clip(_tilt(source) - side * _tilt(target), -MOST_TILT, MOST_TILT)
    return _similarity(angle, source.torso / target.torso, head_centre(target.pose), head_centre(source.pose), side)


def _hand(source: BodyZones, target: BodyZones, elbow: Joint, wrist: Joint) -> np.ndarray:
    before, after = (complex(*(zones.points[wrist] - zones.points[elbow])) for zones in (source, target))
    angle = cmath.phase(before) - cmath.phase(after)
    return _similarity(angle, source.torso / target.torso, target.points[wrist], source.points[wrist])


def _carried(values: np.ndarray, motion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A map moved to the target, and the flow that does so, [(x, y), height, width] in -1..1."""
    size = np.array(values.shape[::-1], np.float32)
    points = cv2.transform(pixel_centres(values.shape), motion)
    return cv2.remap(values, points - 0.5, None, cv2.INTER_NEAREST), (2 * points / size - 1).transpose(2, 0, 1)


def with_rigid_pieces(moved: Moved, parsing: np.ndarray, source: BodyZones, target: BodyZones) -> Moved:
    """The aligner's result, with the head and hands of the source's `parsing` carried over whole where they can be."""
    if from_behind(source.pose) != from_behind(target.pose):
        return moved
    layout, motion = moved.layout, moved.motion.copy()
    head = _head(source, target)
    if head is not None:
        carried, flow = _carried(parsing, head)
        above_collar = target.depth < 0
        # Bare shoulders count as face too, but they move with the body.
        on_head = above_collar & grown(target.head | target.throat, 0.05 * target.torso)
        new = (carried == Part.HAIR) | ((carried == Part.FACE) & (on_head | (layout == Part.FACE)))
        new &= ~((layout == Part.ARMS) & target.hands)
        old = (layout == Part.HAIR) | ((layout == Part.FACE) & above_collar)
        layout = np.where(new, carried, without(layout, old, target))
        motion[[Part.HAIR, Part.FACE], :2], motion[[Part.HAIR, Part.FACE], 2] = flow, 1

    for _, elbow, wrist in ARM_CHAINS:
        hand = largest_piece((parsing == Part.ARMS) & source.hand(elbow, wrist, HAND_ROOM))
        if not (source.pose.seen & target.pose.seen)[[elbow, wrist]].all() or hand.sum() < WHOLE_HAND * source.torso**2:
            continue
        carried, flow = _carried(parsing * grown(hand, 0.04 * source.torso), _hand(source, target, elbow, wrist))
        new, room = carried == Part.ARMS, target.hand(elbow, wrist, HAND_ROOM)
        layout = np.where(new, Part.ARMS, without(layout, (layout == Part.ARMS) & room & ~new, target))
        room = grown(new, 2)
        motion[Part.ARMS, :2, room], motion[Part.ARMS, 2, room] = flow[:, room].T, 1
    pinholes = specks(layout == Part.BACKGROUND, PINHOLE * target.torso**2) & (moved.layout != Part.BACKGROUND)
    return Moved(spread(layout, ~pinholes).astype(np.uint8), motion)
