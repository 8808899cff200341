"""OpenPose skeleton pictures, as ControlNet takes them."""

import math

import cv2
import numpy as np
from PIL import Image

from ..people.joints import LIMBS, NUM_JOINTS
from ..people.pose import Pose
from .ink import LIMB_BRIGHTNESS, Ink, find_ink
from .photos import check_size
from .tracing import Figure, trace_people

# Joint i and limb i both take colour i.
COLOURS = (
    (255, 0, 0), (255, 85, 0), (255, 170, 0), (255, 255, 0), (170, 255, 0), (85, 255, 0),
    (0, 255, 0), (0, 255, 85), (0, 255, 170), (0, 255, 255), (0, 170, 255), (0, 85, 255),
    (0, 0, 255), (85, 0, 255), (170, 0, 255), (255, 0, 255), (255, 0, 170), (255, 0, 85),
)  # fmt: skip
STROKE_RADIUS = 4
# For a pose that has no canvas.
DEFAULT_SIZE = (512, 512)
MARGIN = 0.1


def draw_skeleton(pose: Pose, size: tuple[int, int] | None = None) -> Image.Image:
    """The pose as controlnet-aux draws it, on its own canvas or fitted, centred and unstretched, into `size`."""
    width, height = size = size or pose.canvas or DEFAULT_SIZE
    check_size(size)
    points = _fitted_points(pose, size)
    pixels = np.zeros((height, width, 3), np.uint8)
    # Rounding towards zero throughout is what makes the pixels the same as ControlNet's.
    for (parent, child), colour in zip(LIMBS, COLOURS, strict=False):
        if pose.seen[parent] and pose.seen[child]:
            x, y = (points[parent] + points[child]) / 2
            dx, dy = points[parent] - points[child]
            axes = (int(math.hypot(dx, dy) / 2), STROKE_RADIUS)
            outline = cv2.ellipse2Poly((int(x), int(y)), axes, int(math.degrees(math.atan2(dy, dx))), 0, 360, 1)
            cv2.fillConvexPoly(pixels, np.asarray(outline), [int(level * LIMB_BRIGHTNESS) for level in colour])
    for joint in np.flatnonzero(pose.seen):
        x, y = points[joint]
        cv2.circle(pixels, (int(x), int(y)), STROKE_RADIUS, COLOURS[joint], cv2.FILLED)
    return Image.fromarray(pixels)


def read_skeletons(picture: Image.Image) -> list[Pose]:
    """The people drawn in a picture, from left to right; none if it is not a skeleton picture."""
    ink = find_ink(picture)
    if ink is None:
        return []
    poses = [_pose(figure, ink, picture.size) for figure in trace_people(ink)]
    return sorted((pose for pose in poses if pose.seen.any()), key=lambda pose: pose.points[pose.seen, 0].mean())


def _pose(figure: Figure, ink: Ink, canvas: tuple[int, int]) -> Pose:
    keypoints = np.zeros((NUM_JOINTS, 3))
    for joint, (*point, dot_strength) in figure.joints.items():
        position = ink.in_picture(np.array(point))
        # A limb that runs off the picture ends at the edge, but its joint lies somewhere beyond.
        is_cut_off = not dot_strength and min(*position, *(canvas - position)) < ink.radius / ink.scale.min()
        if not is_cut_off:
            keypoints[joint] = (*position, 1)
    return Pose(keypoints, canvas)


def _fitted_points(pose: Pose, size: tuple[int, int]) -> np.ndarray:
    """[18, (x, y)] in a picture of `size`. Without a canvas, the joints' own extent is fitted."""
    points = pose.points.astype(np.float64)
    if pose.canvas is not None:
        extent = np.array(pose.canvas, dtype=np.float64)
        centre = extent / 2
    elif pose.seen.any():
        low, high = points[pose.seen].min(axis=0), points[pose.seen].max(axis=0)
        extent, centre = np.maximum(high - low, 1) * (1 + 2 * MARGIN), (low + high) / 2
    else:
        return points
    scale = (size / extent).min()
    return points * scale + (np.array(size) / 2 - centre * scale)
