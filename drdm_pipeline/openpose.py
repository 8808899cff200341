"""controlnet-aux's OpenPose as an optional keypoint detector. Its code and weights are for non-commercial use only."""

import warnings
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps

from .errors import InputError
from .people.anatomy import torso_length
from .people.joints import NUM_JOINTS
from .people.pose import Pose

REPO, WEIGHTS = "lllyasviel/Annotators", "body_pose_model.pth"
DETECTION_SIZE = (768, 768)


class OpenPose:
    """Set as a pipeline's `pose_detector`, it finds keypoints in the annotator's place."""

    def __init__(self, detector: Any) -> None:
        self._detector = detector

    @classmethod
    def from_pretrained(cls, source: str | PathLike[str] = REPO) -> Self:
        """`source` is a Hub id or a folder that has `body_pose_model.pth`."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about detectors that are not used here
                from controlnet_aux.open_pose import OpenposeDetector
                from controlnet_aux.open_pose.body import Body
        except ImportError as error:
            raise InputError('OpenPose needs the "openpose" extra: pip install ".[openpose]"') from error
        weights = Path(source, WEIGHTS) if Path(source).is_dir() else hf_hub_download(fspath(source), WEIGHTS)
        # Body reads them with torch.load's default, which is weights_only=True in every torch that DRDM accepts.
        return cls(OpenposeDetector(Body(weights)))

    def __call__(self, photo: Image.Image) -> Pose:
        """The largest person's pose; one with no joints if there is nobody."""
        poses = [Pose(np.zeros((NUM_JOINTS, 3)), photo.size)]
        for found in self._detector.detect_poses(np.asarray(ImageOps.contain(photo, DETECTION_SIZE))):
            joints = [(joint.x, joint.y, 1) if joint else (0, 0, 0) for joint in found.body.keypoints]
            poses.append(Pose(np.array(joints) * (*photo.size, 1), photo.size))
        return max(poses, key=torso_length)
