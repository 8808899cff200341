"""Fitting someone else's pose to a person's own breadth."""

import numpy as np

from .anatomy import facing, size_ratio, torso_length
from .joints import ARM_CHAINS, LEG_CHAINS
from .pose import Pose

# Log ratios of two shoulder widths. Less than the first is one person measured twice; from the second to the third
# it is more and more a turn of the body, which is part of the pose.
SAME_BUILD, LARGEST_BUILD, TURNED = 0.08, 0.3, 0.5
LEG_FOLLOWING = (1.0, 0.5, 0.0)  # the feet stay where they stand


def with_breadth(pose: Pose, model: Pose) -> Pose:
    """`pose` with its shoulders and hips as far apart as `model`'s, and the limbs moved along with them."""
    if facing(pose) * facing(model) <= 0 or not torso_length(pose):
        return pose
    ratio = np.log(facing(model) * torso_length(model) / (facing(pose) * torso_length(pose) * size_ratio(model, pose)))
    change = np.sign(ratio) * np.interp(
        abs(ratio), (SAME_BUILD, LARGEST_BUILD, TURNED), (0, LARGEST_BUILD - SAME_BUILD, 0)
    )
    keypoints = pose.keypoints.copy()
    for (right, left), following in ((ARM_CHAINS, (1.0, 1.0, 1.0)), (LEG_CHAINS, LEG_FOLLOWING)):
        if pose.seen[right[0]] and pose.seen[left[0]]:
            shift = np.outer(following, pose.points[left[0]] - pose.points[right[0]]) * np.expm1(change) / 2
            keypoints[list(left), :2] += shift
            keypoints[list(right), :2] -= shift
    return Pose(keypoints, pose.canvas)
