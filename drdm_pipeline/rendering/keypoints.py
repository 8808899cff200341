"""The OpenPose-18 keypoints of a posed figure, placed and dropped as a detector would."""

import torch
from torch import Tensor

from ..people.joints import ARM_CHAINS, HEAD_FEATURES, LEG_CHAINS, Joint
from .body import BodyMesh
from .camera import Camera
from .rotations import unit
from .skeleton import LEFT, RIGHT, Bone
from .skinning import PosedFigure

# OpenPose marks shoulders above the rig's pivot, and wrists a little toward the hand.
SHOULDER_LIFT = 0.36
WRIST_OVERSHOOT = 0.09


def find_keypoints(posed: PosedFigure, camera: Camera, mesh: BodyMesh) -> Tensor:
    """[count, 18, (x, y, seen)] in pixels. Unseen means outside the picture, or on the far side of the head."""
    pixels = camera.project(_joint_positions(posed, mesh))[..., :2]
    seen = ((pixels > 0) & (pixels < pixels.new_tensor(camera.size))).all(-1)
    toward_camera = posed.rotations[:, Bone.HEAD, 2]  # in the head's own frame
    for joint, (direction, least_cosine) in HEAD_FEATURES.items():
        seen[:, joint] &= toward_camera @ unit(pixels.new_tensor(direction)) > least_cosine
    return torch.cat([pixels, seen[..., None]], -1)


def _joint_positions(posed: PosedFigure, mesh: BodyMesh) -> Tensor:
    """[count, 18, 3] in the world's frame."""
    joints: dict[Joint, Tensor] = {}
    chest_up = posed.rotations[:, Bone.CHEST, :, 1]
    for side, (shoulder, elbow, wrist), leg in zip((RIGHT, LEFT), ARM_CHAINS, LEG_CHAINS, strict=True):
        joints[shoulder] = posed.pivots[:, side.upper_arm] + SHOULDER_LIFT * chest_up
        joints[elbow] = posed.pivots[:, side.forearm]
        joints[wrist] = torch.lerp(joints[elbow], posed.pivots[:, side.hand], 1 + WRIST_OVERSHOOT)
        joints |= {joint: posed.pivots[:, bone] for joint, bone in zip(leg, side.leg, strict=True)}
    joints[Joint.NECK] = (joints[Joint.RIGHT_SHOULDER] + joints[Joint.LEFT_SHOULDER]) / 2
    joints[Joint.RIGHT_EYE], joints[Joint.LEFT_EYE] = posed.eyes.unbind(1)
    nose_and_ears = posed.vertices[:, mesh.nose_and_ears]
    joints[Joint.NOSE], joints[Joint.RIGHT_EAR], joints[Joint.LEFT_EAR] = nose_and_ears.unbind(1)
    return torch.stack([joints[joint] for joint in Joint], 1)
