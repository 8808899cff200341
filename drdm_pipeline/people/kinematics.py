"""Poses as trees of limbs that turn. Keypoints are [18, (x, y, confidence)]."""

import numpy as np

from .joints import HEAD, HIPS, LIMBS, SHOULDERS, Joint

_OTHER_SIDE = {"RIGHT": "LEFT", "LEFT": "RIGHT"}
MIRRORED = [
    Joint[f"{_OTHER_SIDE[side]}_{rest}"] if rest else joint
    for joint in Joint
    for side, _, rest in [joint.name.partition("_")]
]
# These swap sides, or change length, when a body turns round: that is no rotation within the picture.
_SLIDING = (*SHOULDERS, *HIPS, *HEAD)


def _limbs(keypoints: np.ndarray) -> np.ndarray:
    """Each limb as a complex number, from parent to child."""
    points = keypoints[:, 0] + 1j * keypoints[:, 1]
    return np.array([points[child] - points[parent] for parent, child in LIMBS])


def _limbs_seen(keypoints: np.ndarray) -> np.ndarray:
    return (keypoints[np.array(LIMBS), 2] > 0).all(1)


def _assembled(keypoints: np.ndarray, limbs: np.ndarray, replace: np.ndarray) -> np.ndarray:
    """`keypoints` with the limbs marked in `replace` changed; what hangs from them moves along."""
    result = keypoints.astype(np.float64)
    for (parent, child), limb in zip(LIMBS, np.where(replace, limbs, _limbs(keypoints)), strict=True):
        result[child, :2] = result[parent, :2] + (limb.real, limb.imag)
    return result


def between(start: np.ndarray, end: np.ndarray, progress: float) -> np.ndarray:
    """Arms and legs swing round their joints rather than cutting across, so they keep their length."""
    nearer = start if progress < 0.5 else end
    shared = (start[:, 2] > 0) & (end[:, 2] > 0)
    straight = start + progress * (end - start)
    # A joint that only one pose has shows for that pose's half, and travels with the rest.
    drift = (straight - nearer)[shared].mean(0) * (1, 1, 0) if shared.any() else 0
    straight = np.where(shared[:, None], straight, nearer + drift)

    first, last = _limbs(start), _limbs(end)
    # Forearms and shins turn relative to the limb above, so that a joint never folds through itself.
    angles = np.angle(first / 1j), np.angle(last / 1j)  # 0 hangs down, so an arm rises on its own side
    turn = np.angle(np.exp(1j * (angles[1] - angles[0])))
    limb_ending_at = {child: index for index, (_, child) in enumerate(LIMBS)}
    usable = _limbs_seen(start) & _limbs_seen(end)
    for index, (parent, _) in enumerate(LIMBS):
        if parent not in (Joint.NECK, *_SLIDING) and usable[above := limb_ending_at[parent]]:
            bend = [np.angle(np.exp(1j * (angle[index] - angle[above]))) for angle in angles]
            turn[index] = turn[above] + bend[1] - bend[0]
    lengths = np.abs(first) + progress * (np.abs(last) - np.abs(first))
    swings = usable & np.array([child not in _SLIDING for _, child in LIMBS])
    return _assembled(straight, lengths * 1j * np.exp(1j * (angles[0] + progress * turn)), swings)


def with_proportions(keypoints: np.ndarray, model: np.ndarray) -> np.ndarray:
    """Keep each limb's direction and the body's size, but take the limbs' relative lengths from `model`."""
    limbs, wanted = _limbs(keypoints), np.abs(_limbs(model))
    # A limb that points at the camera looks short, so the longer of the two sides stands for both.
    twin = [LIMBS.index((MIRRORED[parent], MIRRORED[child])) for parent, child in LIMBS]
    have, wanted = np.abs(limbs) * _limbs_seen(keypoints), wanted * _limbs_seen(model)
    have, wanted = np.maximum(have, have[twin]), np.maximum(wanted, wanted[twin])
    usable = _limbs_seen(keypoints) & (have > 0) & (wanted > 0) & np.array([child not in HEAD for _, child in LIMBS])
    if not usable.any():
        return keypoints
    stretch = wanted / np.maximum(have, 1e-6) * have[usable].sum() / wanted[usable].sum()
    return _assembled(keypoints, limbs * stretch, usable)
