"""Where in the result a pose goes."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from .anatomy import completed, size_ratio, torso_length
from .framing import FLESH, Box, body_box, canvas_box, fit_pose, within
from .joints import ARM_CHAINS, LEG_CHAINS, Joint
from .pose import Pose

ANKLES = [ankle for _, _, ankle in LEG_CHAINS]
SHRINKING = np.linspace(1, 0.3, 36)  # tried in turn, until raised or spread arms fit
SMALLEST, PORTRAIT = 0.61, 0.3  # where that stops; unless the torso is still this share of the picture's width
PLAIN_STANCE, LEVEL_FEET = (0.15, 0.7), 0.1  # torsos between the ankles, across and up
HANGING = 0.9  # torsos from the shoulder down to the wrist
OVERHANG = 0.02  # torsos by which a body's box, which is generous, may leave the picture


def _raised_joints(pose: Pose) -> list[Joint]:
    """Those of the arms that do not just hang."""
    heights, drop = pose.points[:, 1], HANGING * torso_length(pose)
    return [joint for arm in ARM_CHAINS if heights[arm[2]] - heights[arm[0]] < drop for joint in arm]


def _foot_of_gesture(pose: Pose) -> float:
    """How far down a picture must reach to show what the arms do: a close portrait would cut off their elbows."""
    return pose.points[_raised_joints(pose), 1].max(initial=-np.inf) + FLESH * torso_length(pose)


def in_place_of(poses: Sequence[Pose], own: Pose) -> list[Pose]:
    """Full-length `poses` at one size, in the place of `own` on its canvas. A half-length photo stays half-length."""
    assert own.canvas is not None
    width, height = size = own.canvas
    neck_x, neck_y = completed(own).points[Joint.NECK]
    lowest_gesture = max(map(_foot_of_gesture, poses))

    def put(pose: Pose, shrinking: float) -> Pose:
        full_scale = size_ratio(own, pose)
        # What stays put as the pose shrinks: the floor, or the picture's lower edge where that cuts the body.
        if own.seen[ANKLES].any():
            level, level_in_pose = own.points[ANKLES, 1].max(), pose.points[ANKLES, 1].max()
        else:
            level, level_in_pose = height, pose.points[Joint.NECK, 1] + (height - neck_y) / full_scale
            level_in_pose = max(level_in_pose, lowest_gesture)
        scale = full_scale * shrinking
        return pose.placed(scale, (neck_x - scale * pose.points[Joint.NECK, 0], level - scale * level_in_pose), size)

    for shrinking in SHRINKING:
        standing = [put(pose, shrinking) for pose in poses]
        room = reduce(Box.union, map(body_box, standing)).grown(-OVERHANG * torso_length(standing[0]))
        is_small = shrinking < SMALLEST and torso_length(standing[0]) < PORTRAIT * width
        if is_small or (room.top >= 0 and room.width <= width):
            break
    standing = [pose.placed(1, (max(0, -room.left) - max(0, room.right - width), 0), size) for pose in standing]
    return [Pose(pose.keypoints * within(pose, Box(0, 0, *size))[:, None], size) for pose in standing]


def _is_gesture(pose: Pose) -> bool:
    """Whether the arms do something, and the legs only stand."""
    across, up = np.subtract(*pose.points[ANKLES[::-1]]) / torso_length(pose)
    stands = PLAIN_STANCE[0] < across < PLAIN_STANCE[1] and abs(up) < LEVEL_FEET
    return bool(stands and _raised_joints(pose))


def _fits_in_place(pose: Pose, own: Pose) -> bool:
    is_whole = pose.is_ready_made and pose.seen[[Joint.NECK, *ANKLES]].all()
    return bool(is_whole and (own.seen[ANKLES].any() or _is_gesture(pose)))


def placed(poses: Sequence[Pose], own: Pose) -> list[Pose]:
    """`poses` in a result where the person now has the pose `own`, whose canvas is that result.

    Each keeps its framing, except that the person takes a ready-made pose where they stand, if the photo shows
    their feet or the pose is a gesture, which needs no legs to be invented.
    """
    assert own.canvas is not None
    if all(_fits_in_place(pose, own) for pose in poses):
        return in_place_of(poses, own)
    # Poses without a canvas share one, or the person would jump about.
    loose = [pose for pose in poses if pose.canvas is None]
    shared = canvas_box(*loose) if loose else None
    return [fit_pose(pose, own.canvas, None if pose.canvas else shared) for pose in poses]
