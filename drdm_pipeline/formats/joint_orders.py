"""Other skeletons' joint orders as OpenPose-18."""

import numpy as np

from ..errors import InputError
from ..people.joints import NUM_JOINTS, SHOULDERS, Joint


def _order(names: str) -> tuple[Joint | None, ...]:
    """Our joint at each place in a file; None where we have no such joint."""
    return tuple(Joint.__members__.get(name.upper()) for name in names.split())


OPENPOSE_18 = tuple(Joint)
BODY_25 = (*OPENPOSE_18[: Joint.RIGHT_HIP], None, *OPENPOSE_18[Joint.RIGHT_HIP :])
COCO_17 = _order(
    "nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow "
    "left_wrist right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle"
)
HALPE_26 = (*COCO_17, None, Joint.NECK)
MPII_16 = _order(
    "right_ankle right_knee right_hip left_hip left_knee left_ankle pelvis neck upper_neck head_top "
    "right_wrist right_elbow right_shoulder left_shoulder left_elbow left_wrist"
)

# Whole-body layouts put feet, face and hands after the body: TRI3D (130), COCO-WholeBody (133) and Halpe (136).
ORDER_OF_COUNT = {
    16: MPII_16,
    17: COCO_17,
    18: OPENPOSE_18,
    25: BODY_25,
    26: HALPE_26,
    130: OPENPOSE_18,
    133: COCO_17,
    136: HALPE_26,
}


def as_openpose(joints: np.ndarray) -> np.ndarray:
    """[18, (x, y, confidence)] from [joints, 3] in the order that their number implies."""
    order = ORDER_OF_COUNT.get(len(joints))
    if order is None:
        known = ", ".join(map(str, ORDER_OF_COUNT))
        raise InputError(f"a body has {len(joints)} joints, but the known skeletons have {known}")
    keypoints = np.zeros((NUM_JOINTS, 3))
    for joint, row in zip(order, joints, strict=False):
        if joint is not None:
            keypoints[joint] = row
    shoulders = keypoints[list(SHOULDERS)]
    confidence = shoulders[:, 2].min()
    # OpenPose's neck is the midpoint of the shoulders. Other skeletons have none, or put it higher.
    if order not in (OPENPOSE_18, BODY_25) and confidence > 0:
        keypoints[Joint.NECK] = (*shoulders[:, :2].mean(axis=0), confidence)
    return keypoints
