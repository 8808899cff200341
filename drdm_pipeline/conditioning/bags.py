"""Cutting out the bags that a person carries, from the annotator's rough map of them. Lengths are in torsos."""

import cv2
import numpy as np

from ..people.framing import Box
from ..people.joints import LEG_CHAINS
from ..people.masks import bridged, grown, is_any, largest_piece, pieces, shrunk, softened
from ..people.parts import Part
from ..people.pose import Pose
from ..people.resampling import whole
from ..people.zones import BodyZones

# Logits. A bag has a spot that is sure; between the last two, the photo's colours decide.
SURE, LIKELY, POSSIBLE = 2.1, 0.1, -1.4
LEAST_AREA, MOST_AREA = 0.04, 1.2
REACH = 0.3  # from the body; a bag may hang on thin handles
IN_REACH, ON_CHEST = 0.3, 0.6  # of a bag's area
SURROUNDINGS = 0.3
ITERATIONS, COLOUR_MODEL = 2, 65  # of GrabCut; and the numbers that it keeps for each side


def _cut_out(
    pixels: np.ndarray, logits: np.ndarray, rough: np.ndarray, not_bag: np.ndarray, torso: float
) -> np.ndarray:
    _, near = whole(rough.shape[::-1]).section(Box.of_mask(rough).grown(SURROUNDINGS * torso))
    possible = grown(rough, 0.12 * torso) & (logits > POSSIBLE) & ~not_bag
    sure = shrunk(rough, 0.05 * torso) & (logits > SURE)
    marks = np.select([~possible, sure, rough], [cv2.GC_BGD, cv2.GC_FGD, cv2.GC_PR_FGD], cv2.GC_PR_BGD).astype(np.uint8)
    bag = np.zeros_like(rough)
    if possible[near].all() or not (rough & possible).any():
        return bag
    cv2.setRNGSeed(0)  # its colour models start at random
    marks, models = marks[near].copy(), np.zeros((2, 1, COLOUR_MODEL))
    cv2.grabCut(pixels[near].copy(), marks, (0, 0, 0, 0), models[0], models[1], ITERATIONS, cv2.GC_INIT_WITH_MASK)
    bag[near] = is_any(marks, (cv2.GC_FGD, cv2.GC_PR_FGD))
    return bridged(largest_piece(softened(bag, 0.7) > 0.5), 0.05 * torso) & ~not_bag


def find_bags(pixels: np.ndarray, logits: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """A mask of the bags. All three maps are [height, width]."""
    bags = np.zeros(parsing.shape, bool)
    if logits.max() < SURE:
        return bags
    numbers, areas = pieces(logits > LIKELY)
    near_body = grown(parsing != Part.BACKGROUND, REACH * zones.torso)
    not_bag = is_any(parsing, (Part.HAIR, Part.FACE)) | ((parsing == Part.ARMS) & zones.arms(0.1))
    for number in np.flatnonzero(areas > LEAST_AREA * zones.torso**2):
        rough = numbers == number
        may_be_print = zones.chest[rough].mean() > ON_CHEST
        if logits[rough].max() > SURE and near_body[rough].mean() > IN_REACH and not may_be_print:
            bag = _cut_out(pixels, logits, rough, not_bag, zones.torso)
            bags |= bag & (LEAST_AREA < bag.sum() / zones.torso**2 < MOST_AREA)
    return bags


def with_knees_clear_of(bags: np.ndarray, pose: Pose) -> Pose:
    """A bag draws the knee behind it towards itself, so such a leg is taken to be straight."""
    keypoints, near = pose.keypoints.copy(), grown(bags, 2)
    for hip, knee, ankle in LEG_CHAINS:
        column, row = pose.points[knee].clip(0, np.array(bags.shape[::-1]) - 1).astype(int)
        if near[row, column] and pose.seen[[hip, knee, ankle]].all():
            keypoints[knee, :2] = pose.points[[hip, ankle]].mean(0)
    return Pose(keypoints, pose.canvas)
