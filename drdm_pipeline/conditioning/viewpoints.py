"""Several photos of one outfit: which one suits a pose, and which one shows each spot."""

from collections.abc import Sequence

import numpy as np

from ..people.anatomy import SHOULDER_WIDTH, facing, head_turn
from ..people.joints import LIMB_BONES
from ..people.masks import softened
from ..people.pose import Pose

MOST_VIEWS = 8
HEAD_WEIGHT, MISSING_JOINT = 0.3, 0.15  # against 2 for facing the other way
FIRST_PHOTO_BONUS = 0.15
CLEARER = 0.3  # how much better another photo must show a spot, so that a picture is not a patchwork
PATCH_SIZE = 2.0  # pixels, as a sigma
LIMB_JOINTS = sorted({joint for bone in LIMB_BONES for joint in bone})


def nearest_view(views: Sequence[Pose], pose: Pose) -> int:
    """The index of the view that is turned most like `pose`, and shows its limbs."""

    def distance(view: Pose) -> float:
        body = np.ptp(np.clip([facing(view), facing(pose)], -SHOULDER_WIDTH, SHOULDER_WIDTH)) / SHOULDER_WIDTH
        head = abs((head_turn(view) or 0) - (head_turn(pose) or 0))
        return float(body + HEAD_WEIGHT * head + MISSING_JOINT * (pose.seen & ~view.seen)[LIMB_JOINTS].sum())

    return int(np.argmin([distance(view) - FIRST_PHOTO_BONUS * (not index) for index, view in enumerate(views)]))


def shares_by_sight(sights: Sequence[np.ndarray]) -> np.ndarray:
    """From how well each view shows each pixel, the nearest view first, to its share: [views, height, width]."""
    scores = np.stack([softened(sight, PATCH_SIZE) for sight in sights])
    scores[0] += CLEARER
    best = scores.argmax(0)
    return np.stack([softened(best == index, PATCH_SIZE) for index in range(len(sights))])
