"""Measuring a body from whichever joints are seen. Lengths are in torsos: neck to hips is 1."""

import math

import numpy as np

from .joints import ARM_CHAINS, HEAD, HIPS, LEG_CHAINS, SHOULDERS, Joint
from .pose import Pose

# A typical adult's bones.
UPPER_ARM, FOREARM, THIGH, SHIN = 0.55, 0.47, 0.80, 0.78
SHOULDER_WIDTH, HIP_WIDTH, NECK_TO_HEAD, HEAD_WIDTH = 0.66, 0.40, 0.38, 0.30
HAND = 0.33

_RULERS = {
    **{(Joint.NECK, hip): 1.02 for hip in HIPS},
    **{(shoulder, elbow): UPPER_ARM for shoulder, elbow, _ in ARM_CHAINS},
    **{(elbow, wrist): FOREARM for _, elbow, wrist in ARM_CHAINS},
    **{(hip, knee): THIGH for hip, knee, _ in LEG_CHAINS},
    **{(knee, ankle): SHIN for _, knee, ankle in LEG_CHAINS},
    SHOULDERS: SHOULDER_WIDTH,
    (Joint.NECK, Joint.NOSE): NECK_TO_HEAD,
}
_HEAD_RULERS = {
    (Joint.RIGHT_EAR, Joint.LEFT_EAR): HEAD_WIDTH,
    (Joint.RIGHT_EYE, Joint.LEFT_EYE): 0.12,
    (Joint.NOSE, Joint.RIGHT_EAR): 0.22,
    (Joint.NOSE, Joint.LEFT_EAR): 0.22,
}
FEWEST_RULERS = 4
STUMP, WHOLE_ARM = 0.25, 0.46  # from a shoulder to an elbow at the edge of a portrait
STRETCHED_LEG, KNEE_SHARES = 1.25, (0.41, 0.62)  # from hip to ankle; and how far along that its knee can then lie
DOWN = np.array([0.0, 1.0], np.float32)


def centre_of(pose: Pose, joints: tuple[Joint, ...]) -> np.ndarray | None:
    """The mean of those `joints` that are seen, or None."""
    seen = [joint for joint in joints if pose.seen[joint]]
    return pose.points[seen].mean(0) if seen else None


def direction(vector: np.ndarray) -> np.ndarray:
    """`vector` at unit length, or straight down if it has none."""
    length = np.linalg.norm(vector)
    return vector / length if length > 1e-6 else DOWN


def from_behind(pose: Pose) -> bool:
    right, left = SHOULDERS
    return bool(pose.seen[right] and pose.seen[left] and pose.points[right, 0] > pose.points[left, 0])


def torso_length(pose: Pose) -> float:
    """The body's scale in pixels; 0 if too few joints are seen to tell."""
    points, seen = pose.points.tolist(), pose.seen.tolist()  # it is asked for often, and NumPy is slow on so little
    estimates: list[float] = []
    for rulers in (_RULERS, _HEAD_RULERS):  # a portrait's shoulders and neck alone would make it too small
        if len(estimates) < FEWEST_RULERS:
            estimates += [
                math.dist(points[start], points[end]) / length
                for (start, end), length in rulers.items()
                if seen[start] and seen[end]
            ]
    if estimates:  # the 70th percentile, since foreshortening only ever makes a bone look shorter
        return float(np.interp(0.7 * (len(estimates) - 1), range(len(estimates)), sorted(estimates)))
    return float(np.ptp(pose.points[pose.seen], axis=0).max()) if pose.seen.any() else 0.0


def with_likely_elbows(pose: Pose) -> Pose:
    """Where a portrait cuts off an upper arm, the annotator puts its elbow at the edge, or on the head.

    If enough of the arm shows to tell its direction, the elbow goes on out of the picture; otherwise it is dropped.
    """
    doubtful = [arm[:2] for arm in ARM_CHAINS if pose.seen[list(arm)].tolist() == [True, True, False]]
    if pose.seen[list(HIPS)].any() or not doubtful:
        return pose
    keypoints = pose.keypoints.copy()
    keypoints[[elbow for _, elbow in doubtful]] = 0
    torso = torso_length(Pose(keypoints))
    for shoulder, elbow in doubtful:
        bone = pose.points[elbow] - pose.points[shoulder]
        if np.linalg.norm(bone) > WHOLE_ARM * torso:
            keypoints[elbow] = pose.keypoints[elbow]
        elif bone[1] > STUMP * torso:
            keypoints[elbow] = *pose.points[shoulder] + direction(bone) * UPPER_ARM * torso, 1
    return Pose(keypoints, pose.canvas)


def with_likely_knees(pose: Pose) -> Pose:
    """Under a long skirt or coat, the annotator puts a knee on a hand, a pocket or the hem.

    A leg that is near its full length has little room to bend, so such a knee goes half way down it.
    """
    keypoints, torso = pose.keypoints.copy(), torso_length(pose)
    for leg in (list(chain) for chain in LEG_CHAINS if pose.seen[list(chain)].all()):
        hip, knee, ankle = pose.points[leg]
        length = np.linalg.norm(ankle - hip)
        if length > STRETCHED_LEG * torso:
            share = (knee - hip) @ (ankle - hip) / length**2
            keypoints[leg[1], :2] = knee if KNEE_SHARES[0] < share < KNEE_SHARES[1] else (hip + ankle) / 2
    return Pose(keypoints, pose.canvas)


def size_ratio(first: Pose, second: Pose) -> float:
    """How much larger the first body is, by the bones that both show, so that their builds need not be typical."""
    bones = [bone for bone in _RULERS if bone != SHOULDERS and (first.seen & second.seen)[list(bone)].all()]
    lengths = np.array(
        [[np.linalg.norm(np.subtract(*pose.points[list(bone)])) for pose in (first, second)] for bone in bones]
    )
    if len(bones) < FEWEST_RULERS:
        return max(torso_length(first), 1.0) / max(torso_length(second), 1.0)
    # Bones that point at the camera in one pose give ratios far from the rest.
    ratios = (lengths[:, 0] + 1e-3) / (lengths[:, 1] + 1e-3)
    typical = np.abs(np.log(ratios / np.median(ratios))).argsort()[: (2 * len(bones) + 2) // 3]
    return float((lengths[typical, 0].sum() + 1e-3) / (lengths[typical, 1].sum() + 1e-3))


def facing(pose: Pose) -> float:
    """The shoulders' width in torsos: negative from behind, and 0 in profile or if they are not seen."""
    if not pose.seen[list(SHOULDERS)].all():
        return 0.0
    width = float(np.linalg.norm(np.subtract(*pose.points[list(SHOULDERS)]))) / max(torso_length(pose), 1e-6)
    return -width if from_behind(pose) else width


def completed(pose: Pose) -> Pose:
    """`pose` with a guess for each missing joint of the trunk and limbs: upright, with limbs going straight on."""
    torso = torso_length(pose)
    points, seen = pose.points.copy(), pose.seen.copy()

    def guess(joint: Joint, point: np.ndarray) -> None:
        if not seen[joint]:
            points[joint], seen[joint] = point, True

    head, shoulders, hips = (centre_of(pose, joints) for joints in (HEAD, SHOULDERS, HIPS))
    if shoulders is not None:
        guess(Joint.NECK, shoulders)
    elif head is not None:
        guess(Joint.NECK, head + DOWN * NECK_TO_HEAD * torso)
    elif hips is not None:
        guess(Joint.NECK, hips - DOWN * torso)
    elif pose.seen.any():
        guess(Joint.NECK, pose.points[pose.seen].mean(0) - DOWN * torso)

    neck = points[Joint.NECK]
    for side, arm, leg in zip((-1, 1), ARM_CHAINS, LEG_CHAINS, strict=True):
        outward = np.array([-side if from_behind(pose) else side, 0]) * torso / 2
        guess(arm[0], neck + outward * SHOULDER_WIDTH)
        guess(leg[0], neck + DOWN * torso + outward * HIP_WIDTH)
        for (root, middle, end), (first, second) in ((arm, (UPPER_ARM, FOREARM)), (leg, (THIGH, SHIN))):
            guess(middle, (points[root] + points[end]) / 2 if seen[end] else points[root] + DOWN * first * torso)
            guess(end, points[middle] + direction(points[middle] - points[root]) * second * torso)
    return Pose(np.column_stack([points, np.where(pose.seen, pose.keypoints[:, 2], seen)]), pose.canvas)


def head_centre(pose: Pose) -> np.ndarray:
    """Between the ears, at eye level; above the neck if no part of the head is seen."""
    seen = [joint for joint in HEAD if pose.seen[joint]]
    if not seen:
        return completed(pose).points[Joint.NECK] - DOWN * NECK_TO_HEAD * torso_length(pose)
    return (pose.points[seen].min(0) + pose.points[seen].max(0)) / 2


def head_turn(pose: Pose) -> float | None:
    """Which way a face points: 0 ahead, about -1 or 1 in profile, None from behind."""
    ears = centre_of(pose, (Joint.RIGHT_EAR, Joint.LEFT_EAR))
    if not pose.seen[Joint.NOSE] or ears is None:
        return 0.0 if pose.seen[[Joint.RIGHT_EYE, Joint.LEFT_EYE]].all() else None
    span = np.ptp(pose.points[[joint for joint in HEAD if pose.seen[joint]], 0])
    return float((pose.points[Joint.NOSE, 0] - ears[0]) / max(span, 1))
