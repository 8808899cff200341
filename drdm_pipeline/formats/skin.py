"""Splitting a label set's one "skin" into face, arms and legs."""

from itertools import pairwise

import cv2
import numpy as np

from ..people.joints import ARM_CHAINS, HEAD, HIPS, LEG_CHAINS, Joint
from ..people.parts import Part
from ..people.pose import Pose
from .segments import distances_to_segment

# Without a pose, skin that touches the face is the neck and chest for this many face heights below the chin.
CHEST_IN_FACE_HEIGHTS = 0.75
# A hand has no joint, and reaches this share of a forearm past the wrist.
HAND_IN_FOREARMS = 0.5


def split_skin(parsing: np.ndarray, skin: np.ndarray, pose: Pose | None) -> np.ndarray:
    """The part of each pixel that `skin` ([height, width] of bool) selects, in the order of `parsing[skin]`."""
    guess = _by_neighbours(parsing, skin)
    bones = [] if pose is None else _bones(pose, parsing.shape)
    # With only a head, or no arm, the nearest bone says nothing about most of the skin.
    if not any(part == Part.ARMS for part, _, _ in bones):
        return guess
    pixels = np.argwhere(skin)[:, ::-1].astype(np.float32)
    nearest, parts = np.full(len(pixels), np.inf), guess.copy()
    for part, start, stop in bones:
        distances = distances_to_segment(pixels, start, stop)
        parts[distances < nearest] = part
        nearest = np.minimum(nearest, distances)
    if not any(part == Part.LEGS for part, _, _ in bones):
        # Knees are often below the picture while thighs are in it.
        parts[guess == Part.LEGS] = Part.LEGS
    return parts


def _bones(pose: Pose, shape: tuple[int, ...]) -> list[tuple[Part, np.ndarray, np.ndarray]]:
    """The pose's bones in the map's pixels, each with the part that skin around it belongs to."""
    points = pose.points * (1 if pose.canvas is None else np.divide(shape[::-1], pose.canvas))
    chains = {
        Part.FACE: [(Joint.NECK, joint) for joint in (Joint.NECK, *HEAD)],
        Part.ARMS: ARM_CHAINS,
        Part.LEGS: LEG_CHAINS,
    }
    bones = [
        (part, points[start], points[stop])
        for part, part_chains in chains.items()
        for chain in part_chains
        for start, stop in pairwise(chain)
        if pose.seen[start] and pose.seen[stop]
    ]
    for _, elbow, wrist in ARM_CHAINS:
        if pose.seen[elbow] and pose.seen[wrist]:
            bones.append((Part.ARMS, points[wrist], points[wrist] + HAND_IN_FOREARMS * (points[wrist] - points[elbow])))
    if pose.seen[[Joint.NECK, *HIPS]].all():
        bones.append((Part.FACE, points[Joint.NECK], points[list(HIPS)].mean(axis=0)))
    return bones


def _by_neighbours(parsing: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """For an upright person: skin under the face is the neck, skin that starts below the hips is a leg."""
    count, patches, stats, _ = cv2.connectedComponentsWithStats(skin.astype(np.uint8))
    part_of_patch = np.full(count, Part.ARMS, dtype=np.uint8)
    clothed_rows = np.flatnonzero(np.isin(parsing, (Part.UPPER, Part.LOWER)).any(axis=1))
    lower_rows = np.flatnonzero((parsing == Part.LOWER).any(axis=1))
    if len(clothed_rows):
        hip_row = lower_rows[0] if len(lower_rows) else clothed_rows.mean()
        top = stats[:, cv2.CC_STAT_TOP]
        # A hand below a long sleeve also starts at the hips, but ends above the hem.
        passes_hem = top + stats[:, cv2.CC_STAT_HEIGHT] > clothed_rows[-1]
        part_of_patch[(top > hip_row) & passes_hem] = Part.LEGS
    part_of_patch[_touching(patches, parsing == Part.SHOES)] = Part.LEGS
    parts = part_of_patch[patches[skin]]

    face = parsing == Part.FACE
    _, face_top, _, face_height = cv2.boundingRect(face.astype(np.uint8))
    beside_face = np.isin(patches[skin], _touching(patches, face))
    parts[beside_face & (np.nonzero(skin)[0] < face_top + face_height * (1 + CHEST_IN_FACE_HEIGHTS))] = Part.FACE
    return parts


def _touching(patches: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.unique(patches[cv2.dilate(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0])
