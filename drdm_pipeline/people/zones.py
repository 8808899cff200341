"""Regions of a body in a given pose, as masks. Lengths are in torsos."""

from functools import cached_property

import cv2
import numpy as np

from .anatomy import HAND, completed, direction, facing, head_centre, torso_length
from .framing import Size
from .joints import ARM_CHAINS, HIPS, LEG_CHAINS, SHOULDERS, Joint
from .pose import Pose

# Depths along the spine, from the neck down.
COLLAR, WAIST, HIP_LINE, SEAT = 0.1, 0.8, 1.0, 1.32

ARM_RADIUS, HAND_RADIUS, THIGH_RADIUS, TRUNK_RADIUS = 0.13, 0.16, 0.24, 0.32
SIDE_ON = 0.3  # between the shoulders
NECKLINE_RADIUS = 0.16


class BodyZones:
    """`pose` is in the pixels of a picture of `size`; its missing joints are guessed."""

    def __init__(self, pose: Pose, size: Size) -> None:
        self.pose, self.size = pose, size
        self.torso = max(torso_length(pose), 1.0)
        self.completed = completed(pose)
        self.points = self.completed.points
        self.neck, self.hips = self.points[Joint.NECK], self.points[list(HIPS)].mean(0)

    @property
    def shows_knees(self) -> bool:
        """Either of them."""
        return any(self.pose.seen[knee] for _, knee, _ in LEG_CHAINS)

    def strokes(self, radius: float, *lines: list[np.ndarray], filled: bool = False) -> np.ndarray:
        """Everything within `radius` of the lines through these points."""
        mask = np.zeros(self.size[::-1], np.uint8)
        far = 8 * max(self.size)  # keeps a wild keypoint within what OpenCV can draw
        polygons = [np.clip(line, -far, far).round().astype(np.int32) for line in lines]
        if polygons:
            cv2.polylines(mask, polygons, filled, 1, min(max(1, round(2 * radius * self.torso)), far))
        if filled:
            cv2.fillPoly(mask, polygons, 1)
        return mask > 0

    def _beyond(self, start: Joint, end: Joint, length: float) -> np.ndarray:
        return self.points[end] + direction(self.points[end] - self.points[start]) * length * self.torso

    def _trunk_corners(self, inset: float) -> np.ndarray:
        corners = self.points[[*SHOULDERS, *HIPS[::-1]]]
        return corners + inset * (corners.mean(0) - corners)

    @cached_property
    def depth(self) -> np.ndarray:
        """How far down the spine each pixel lies: 0 at the neck, 1 at the hips."""
        spine = self.hips - self.neck
        run, rise = direction(spine) / max(float(np.linalg.norm(spine)), self.torso / 2)
        columns, rows = (np.arange(count, dtype=np.float32) + 0.5 for count in self.size)
        return (columns - self.neck[0]) * run + (rows[:, None] - self.neck[1]) * rise

    def top_of(self, mask: np.ndarray) -> float:
        """The depth at which `mask`, which is not empty, begins: the median over its columns."""
        return np.median(np.where(mask, self.depth, np.inf).min(0)[mask.any(0)])

    @cached_property
    def across(self) -> np.ndarray:
        """How far to the picture's right of the spine each pixel lies, if that is upright."""
        run, rise = direction(self.hips - self.neck) / self.torso
        columns, rows = (np.arange(count, dtype=np.float32) + 0.5 for count in self.size)
        return (columns - self.neck[0]) * rise - (rows[:, None] - self.neck[1]) * run

    @cached_property
    def core(self) -> np.ndarray:
        """Inside the trunk of even the slimmest body."""
        inset = self._trunk_corners(inset=0.2)
        return self.strokes(0.02, list(inset), filled=True) | self.strokes(0.12, [inset[:2].mean(0), self.hips])

    @cached_property
    def trunk(self) -> np.ndarray:
        """Chest, belly, back and hips, drawn generously: from the shoulders to the tops of the thighs, but the neck."""
        chest = self.strokes(0.14, list(self._trunk_corners(inset=0)), filled=True)
        waist = self.strokes(TRUNK_RADIUS, [self.neck, self.hips])
        thighs = [[self.points[hip], self._beyond(knee, hip, -0.08)] for hip, knee, _ in LEG_CHAINS]
        body = (chest | waist | self.strokes(THIGH_RADIUS, *thighs)) & (self.depth > COLLAR)
        scoop = self.neck + direction(self.hips - self.neck) * (COLLAR - NECKLINE_RADIUS) * self.torso
        neckline = self.strokes(NECKLINE_RADIUS, [scoop, head_centre(self.pose)])
        return body | (self._straps & ~neckline & ~self.head)

    @cached_property
    def chest(self) -> np.ndarray:
        """Between the shoulders and hips, where no upper arm lies in front."""
        return self.strokes(0, list(self._trunk_corners(inset=0.06)), filled=True)

    @cached_property
    def yoke(self) -> np.ndarray:
        """The slopes from the neck to the shoulders, and the chest between them."""
        nape = self.neck - direction(self.hips - self.neck) * 0.13 * self.torso
        right, left = self.points[list(SHOULDERS)]
        return self.strokes(0.04, [right, nape, left, self.hips], filled=True)

    @cached_property
    def shoulders(self) -> np.ndarray:
        """The yoke with the flesh and cloth that are usual on it."""
        nape = self.neck - direction(self.hips - self.neck) * 0.08 * self.torso
        right, left = self.points[list(SHOULDERS)]
        return self.strokes(0.08, [right, nape, left, self.hips], filled=True)

    @cached_property
    def neckline(self) -> np.ndarray:
        """The neck, down to where a round collar lies."""
        return self.strokes(0.135, [self.neck + 0.3 * (head_centre(self.pose) - self.neck), head_centre(self.pose)])

    @cached_property
    def _straps(self) -> np.ndarray:
        """Over the shoulders, well inside the arms: where even a vest has cloth."""
        up = -direction(self.hips - self.neck) * self.torso
        right, left = self._trunk_corners(inset=0.2)[:2]
        return self.strokes(0, [right + 0.3 * up, left + 0.3 * up, left - 0.2 * up, right - 0.2 * up], filled=True)

    @cached_property
    def flesh(self) -> np.ndarray:
        """What is surely body, from the chin to the hips."""
        return self.core | self.yoke | self.throat | self.arms(0.08)

    def hand(self, elbow: Joint, wrist: Joint, radius: float = HAND_RADIUS) -> np.ndarray:
        return self.strokes(radius, [self._beyond(elbow, wrist, radius), self._beyond(elbow, wrist, HAND)])

    @cached_property
    def hands(self) -> np.ndarray:
        return np.logical_or(*(self.hand(elbow, wrist) for _, elbow, wrist in ARM_CHAINS))

    def forearms(self, radius: float) -> np.ndarray:
        return self.strokes(radius, *(list(self.points[[elbow, wrist]]) for _, elbow, wrist in ARM_CHAINS))

    @cached_property
    def arms_in_front(self) -> np.ndarray:
        """Where an arm can show. Forearms and hands may cross the chest; an upper arm does only in profile."""
        if self.pose.seen[list(SHOULDERS)].all() and abs(facing(self.pose)) < SIDE_ON:
            return self.arms(0.11) | self.hands
        return self.forearms(0.11) | self.hands | (self.arms() & ~self.chest & ~self._straps)

    def arms(self, radius: float = ARM_RADIUS) -> np.ndarray:
        """From shoulders to fingertips."""
        chains = [[*self.points[list(chain)], self._beyond(*chain[1:], HAND - radius)] for chain in ARM_CHAINS]
        return self.strokes(radius, *chains)

    def legs(self, radius: float) -> np.ndarray:
        return self.strokes(radius, *(list(self.points[list(chain)]) for chain in LEG_CHAINS))

    @cached_property
    def throat(self) -> np.ndarray:
        return self.strokes(0.1, [self.neck, head_centre(self.pose)])

    @cached_property
    def eyes(self) -> np.ndarray:
        """Those that are seen, and what lies between them."""
        seen = [self.points[eye] for eye in (Joint.RIGHT_EYE, Joint.LEFT_EYE) if self.pose.seen[eye]]
        return self.strokes(0.04, *([[seen[0], seen[-1]]] if seen else []))

    @cached_property
    def head(self) -> np.ndarray:
        """The skull and jaw, without the neck."""
        centre = head_centre(self.pose)
        return self.strokes(0.22, [centre, centre])
