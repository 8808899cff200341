"""Moving the head in one piece when it turns little, so that the face stays that person's."""

import numpy as np
import torch

from ..models.grids import identity_flow
from ..people.anatomy import centre_of, head_centre
from ..people.joints import HEAD, SHOULDERS, Joint
from ..people.masks import is_any, spread
from ..people.parts import Part
from ..people.pose import Pose
from ..people.zones import BodyZones

EYES = (Joint.RIGHT_EYE, Joint.LEFT_EYE)
EARS = (Joint.RIGHT_EAR, Joint.LEFT_EAR)
MOST_TURN = 1.3  # in units of `_turn`
MOST_TILT = 0.35  # radians; past this, hair that hangs would swing out


def _turn(pose: Pose) -> float | None:
    """Which way a face points: 0 ahead, about -1 or 1 in profile, None from behind."""
    ears = centre_of(pose, EARS)
    if not pose.seen[Joint.NOSE] or ears is None:
        return 0.0 if pose.seen[list(EYES)].all() else None
    span = np.ptp(pose.points[[joint for joint in HEAD if pose.seen[joint]], 0])
    return float((pose.points[Joint.NOSE, 0] - ears[0]) / max(span, 1))


def _from_behind(pose: Pose) -> bool:
    right, left = SHOULDERS
    return bool(pose.seen[right] and pose.seen[left] and pose.points[right, 0] > pose.points[left, 0])


def _tilt(zones: BodyZones) -> float:
    across, up = head_centre(zones.pose) - zones.neck
    return float(np.arctan2(across, -up))


def head_motion(source: BodyZones, target: BodyZones) -> np.ndarray | None:
    """A [2, 3] similarity from target pixels to source pixels, or None if the head turns too far to be copied."""
    if not (source.pose.seen[list(HEAD)].any() and target.pose.seen[list(HEAD)].any()):
        return None
    before, after = _turn(source.pose), _turn(target.pose)
    if _from_behind(source.pose) != _from_behind(target.pose) or (before is None) != (after is None):
        return None
    if before is not None and after is not None and abs(before - after) > MOST_TURN:
        return None
    angle = np.clip(_tilt(source) - _tilt(target), -MOST_TILT, MOST_TILT)
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * source.torso / target.torso
    return np.column_stack([linear, head_centre(source.pose) - linear @ head_centre(target.pose)])


def head_flow(motion: np.ndarray, size: tuple[int, int], device: torch.device) -> torch.Tensor:
    """That motion as a flow, [1, (x, y), height, width]."""
    half = torch.tensor(size, device=device)[:, None, None] / 2
    matrix = torch.tensor(motion, dtype=torch.float32, device=device)
    pixels = torch.einsum("ij,jhw->ihw", matrix[:, :2], (identity_flow(*size[::-1], device) + 1) * half)
    return ((pixels + matrix[:, 2, None, None]) / half - 1)[None]


def with_head(layout: np.ndarray, moved: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`layout` with the hair and face of `moved`, the source's parsing carried along by the head's motion."""
    above_collar = zones.depth < 0
    old = (layout == Part.HAIR) | ((layout == Part.FACE) & above_collar)
    on_body = (zones.trunk | zones.arms(0.1) | zones.throat) & (zones.depth > -0.08)
    beneath = spread(layout, ~old & (layout != Part.BACKGROUND)) * on_body
    new = is_any(moved, (Part.HAIR, Part.FACE)) & ~((layout == Part.ARMS) & zones.hands)
    new &= (moved == Part.HAIR) | above_collar | (layout == Part.FACE)
    return np.where(new, moved, np.where(old, beneath, layout)).astype(np.uint8)
