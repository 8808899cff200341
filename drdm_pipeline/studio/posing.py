"""Putting a ready-made pose where the person already stands."""

import numpy as np

from ..people.anatomy import completed, torso_length
from ..people.framing import Box, body_box, within
from ..people.joints import LEG_CHAINS, Joint
from ..people.person import Person
from ..people.pose import Pose

ANKLES = [ankle for _, _, ankle in LEG_CHAINS]
SHRINKING = np.linspace(1, 0.6, 21)  # tried in turn, until raised or spread arms fit
OVERHANG = 0.1  # torsos by which a body's box, which is generous, may leave the picture


def in_place_of(pose: Pose, person: Person) -> Pose:
    """`pose` at the person's size and place, so that a half-length photo stays half-length."""
    own, size = completed(person.pose), person.image.size
    width, height = size
    stands = bool(person.pose.seen[ANKLES].any())
    full_scale = torso_length(own) / torso_length(pose)
    neck_x, neck_y = own.points[Joint.NECK]
    # What stays put as the pose shrinks: the floor, or the picture's lower edge where that cuts the body.
    if stands:
        level, level_in_pose = person.pose.points[ANKLES, 1].max(), pose.points[ANKLES, 1].max()
    else:
        level, level_in_pose = height, pose.points[Joint.NECK, 1] + (height - neck_y) / full_scale
    for scale in full_scale * SHRINKING:
        placed = pose.placed(scale, (neck_x - scale * pose.points[Joint.NECK, 0], level - scale * level_in_pose), size)
        room = body_box(placed).grown(-OVERHANG * torso_length(placed))
        if room.top >= 0 and room.width <= width:
            break
    placed = placed.placed(1, (max(0, -room.left) - max(0, room.right - width), 0), size)
    return Pose(placed.keypoints * within(placed, Box(0, 0, *size))[:, None], size)
