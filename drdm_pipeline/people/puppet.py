"""Where each piece of a body in one pose came from in another.

Points are complex numbers, x + iy in pixels, and lengths are in torsos. Maps are [height, width].
"""

from typing import NamedTuple

import numpy as np

from .anatomy import HAND, facing, from_behind, head_turn, size_ratio
from .joints import HEAD
from .masks import ramp
from .rig import ARMS, BENDS, LEGS, Frame, Piece, Rig, dot, unit

PELVIS, SMALL_SWING = 0.3, (0.2, 0.5)  # down the thigh; and radians
SHARPEST_BEND = 0.9  # radians; past this a flat joint folds over itself
MOST_FORESHORTENING = 1.5
MOST_STRETCH = 2.0  # away from a joint, the blend of two bones sweeps across the whole photo
# The ratio of the trunk's new width to its old. A front bears squeezing better than a profile does stretching.
BODY_TURNS, DEPTH = (0.53, 1.75), 0.3  # and its width in profile
SKIRT_BEND = (0.9, 1.7)  # depths
SURE_GUESS = 0.15  # radians within which a joint that was only guessed may be followed
# In units of `head_turn`. A real face that looks a little aside is better than one bent to look the right way.
MOST_HEAD_TURN, MIRROR_GAIN = 1.15, 0.7
FACING_US = 0.4  # between the shoulders; such a body shows some of its face, wherever the nose was found
MOST_HEAD_TILT = 0.35  # radians
NECK_BEND, SHOULDER_BEND = (0.24, 0.5), (0.2, 0.45)  # below the head's centre, and beside it


class Flow(NamedTuple):
    points: np.ndarray  # where each pixel of the target lies in the source, if it belongs to this piece
    trusted: np.ndarray  # false where the piece turns too far out of the picture's plane to be copied
    stage: np.ndarray  # how many of its joints lie above each pixel


def _angle(first: complex, second: complex) -> float:
    return float(np.angle(unit(first) / unit(second)))


def _mixed(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return first + (second - first) * weight


def largest_step(points: np.ndarray) -> np.ndarray:
    """How far a flow moves in the source from each pixel to the next, across or down."""
    return np.maximum(*(np.abs(slope) for slope in np.gradient(points)))


def _is_foreshortened(before: complex, after: complex, zoom: float) -> bool:
    return not 1 / MOST_FORESHORTENING < (abs(before) + 1) / (zoom * abs(after) + 1) < MOST_FORESHORTENING


class Puppet:
    """The flows that take the `source` pose to the `target`."""

    def __init__(self, source: Rig, target: Rig) -> None:
        self._source, self._target, self._zoom = source, target, size_ratio(source.zones.pose, target.zones.pose)
        # From the other side, a body has the same outline, mirrored.
        self.side = 1 if from_behind(source.zones.pose) == from_behind(target.zones.pose) else -1
        self._torsos = source.torso, source.torso / self._zoom
        widths = [rig.shoulders.real / torso + DEPTH for rig, torso in zip((source, target), self._torsos, strict=True)]
        turns = not BODY_TURNS[0] < widths[1] / widths[0] < BODY_TURNS[1]
        self._keeps_trunk = not (turns or _is_foreshortened(source.spine, target.spine, self._zoom))
        self._old_trunk, self._new_trunk = source.trunk(self._torsos[0], self.side), target.trunk(self._torsos[1], 1)
        if turns:  # it is not copied then, but its cloth still fills in at its true scale
            self._old_trunk = Frame.of_bone(source.neck, source.spine, self.side * self._zoom)
            self._new_trunk = Frame.of_bone(target.neck, target.spine, 1)
        self._trunk = self._new_trunk.onto(self._old_trunk, target.pixels)

    def flows(self) -> list[Flow]:
        """One a `Piece`."""
        head, is_joined = self._head()
        # A collar or scarf goes with the neck in it, or a gap would open under the chin.
        trunk = self._with_skirt(head.points if is_joined else self._trunk)
        legs, arms = ([self._limb(piece, trunk.points) for piece in pair] for pair in (LEGS, ARMS))
        return [*legs, trunk, *arms, head]

    def _whole(self, points: np.ndarray, trusted: bool) -> Flow:
        return Flow(points, np.full(points.shape, trusted), np.zeros(points.shape, np.float32))

    def trunk_and_skirt(self) -> Flow:
        """Whatever the head does."""
        return self._with_skirt(self._trunk)

    def _with_skirt(self, trunk: np.ndarray) -> Flow:
        before, after = self._source.skirt(self._torsos[0], self.side), self._target.skirt(self._torsos[1], 1)
        depth = self._target.zones.depth
        points = _mixed(trunk, after.onto(before, self._target.pixels), ramp(depth, SKIRT_BEND))
        flow = self._whole(points, self._keeps_trunk)
        if _is_foreshortened(before.along, after.along, self._zoom):
            flow.trusted[depth > SKIRT_BEND[0]] = False
        return flow

    @property
    def torso(self) -> float:
        """The source's, at the target's scale."""
        return self._torsos[1]

    def carried(self, piece: Piece) -> np.ndarray:
        """Where a limb's joints would be if it moved with the trunk."""
        return self._old_trunk.onto(self._new_trunk, np.array(self._source.limb(piece)))

    def joints(self, piece: Piece) -> list[complex]:
        """The target's, as `Rig.limb` gives them, with the source's shoulder or hip and its size of hand or foot."""
        root, middle, end, tip = self._target.limb(piece)
        if self._keeps_trunk:  # so that the limb stays joined to it
            root = complex(self.carried(piece)[0])
        return [root, middle, end, end + unit(tip - end) * HAND * self.torso]

    def travel(self, piece: Piece) -> float:
        """How far a limb's middle or end moves against the trunk."""
        return float(np.abs(self.carried(piece) - self.joints(piece))[1:3].max()) / self.torso

    def _below_pelvis(self, joints: list[complex], swing: float) -> np.ndarray:
        """0 where a thigh goes with the trunk, and 1 where it has its own way.

        One that swings little leaves the trunk below the crotch, so that no hem or fly is torn.
        """
        target = self._target
        if not (self._source.zones.shows_knees or target.zones.shows_knees):
            return np.zeros(target.pixels.shape, np.float32)
        along = dot(target.pixels - np.complex64(joints[0]), unit(joints[1] - joints[0]) / target.torso)
        return ramp(along - float(np.interp(swing, SMALL_SWING, (PELVIS, 0))), BENDS[0])

    def _limb(self, piece: Piece, trunk: np.ndarray) -> Flow:
        source, target = self._source, self._target
        before, after = source.limb(piece), self.joints(piece)
        bones = [(before[i + 1] - before[i], after[i + 1] - after[i]) for i in range(3)]
        upper, lower, end = (
            Frame.of_bone(after[i], new, 1).onto(Frame.of_bone(before[i], old, self.side * self._zoom), target.pixels)
            for i, (old, new) in enumerate(bones)
        )
        turns = [
            _angle(old, 1j) - self.side * _angle(new, 1j) for old, new in ((source.spine, target.spine), *bones[:2])
        ]
        swings = [abs(float(np.angle(np.exp(1j * (turns[i + 1] - turns[i]))))) for i in range(2)]
        bends = target.bends(after)
        root = self._below_pelvis(after, swings[0]) if piece in LEGS else bends[0]
        points = _mixed(_mixed(trunk, upper, root), _mixed(lower, end, bends[2]), bends[1])

        guesses = np.logical_or(source.is_guess(piece), target.is_guess(piece)) | (
            False,
            piece in LEGS and source.shins_cross,
        )
        found = [not guesses[i] or sum(swings[: i + 1]) < SURE_GUESS for i in range(2)]
        flat = [found[i] and not _is_foreshortened(*bones[i], self._zoom) for i in range(2)]
        stage = bends[0] + bends[1] + bends[2]
        # Half a stage apart: on the trunk, round the root, the upper bone, the middle joint, the lower bone, the end.
        by_stage = [
            self._keeps_trunk and flat[0] and swings[0] < SHARPEST_BEND,
            self._keeps_trunk and flat[0],
            self._keeps_trunk and all(flat) and swings[1] < 2 * SHARPEST_BEND,
            self._keeps_trunk and flat[1],
            found[1],
        ]
        trusted = np.array(by_stage)[np.digitize(stage, (0.7, 1.1, 1.9, 2.5))]
        stretch = largest_step(points) / self._zoom
        return Flow(points, trusted & (stretch < MOST_STRETCH), stage)

    def _head(self) -> tuple[Flow, bool]:
        """And whether it bends into the trunk at the neck."""
        source, target = self._source, self._target
        before, after = (head_turn(rig.zones.pose) for rig in (source, target))
        turn, mirrored_turn = (abs(side * (before or 0) - (after or 0)) for side in (1, -1))
        side = -1 if turn - mirrored_turn > MIRROR_GAIN else 1
        shown = [rig.zones.pose.seen[list(HEAD)].any() for rig in (source, target)]
        trusted = shown[0] == shown[1] and (before is None) == (after is None) and self.side > 0
        trusted = trusted and (turn if side > 0 else mirrored_turn) <= MOST_HEAD_TURN
        facings = [facing(rig.zones.pose) for rig in (source, target)]
        shows_face = [
            each > FACING_US or (each > 0 and way is not None)
            for each, way in zip(facings, (before, after), strict=True)
        ]
        trusted = trusted or (shown[0] and all(shows_face))

        old, new = source.head - source.neck, target.head - target.neck
        tilt = np.clip(_angle(old, -1j) - side * _angle(new, -1j), -MOST_HEAD_TILT, MOST_HEAD_TILT)
        down = complex(np.exp(1j * tilt)) * 1j * self._zoom
        centre = target.neck + unit(new) * min(abs(old) / self._zoom, abs(new))  # the neck is never stretched
        points = Frame(centre, 1j, 1).onto(Frame(source.head, down, -1j * side * down), target.pixels)
        if side > 0:  # hair that hangs stays on the shoulders
            offsets = (target.pixels - np.complex64(centre)) / np.complex64(unit(target.spine) * target.torso)
            shoulders = ramp(np.abs(offsets.imag), SHOULDER_BEND) * ramp(offsets.real, (0, NECK_BEND[0]))
            points = _mixed(self._trunk, points, (1 - ramp(offsets.real, NECK_BEND)) * (1 - shoulders))
        return self._whole(points, bool(trusted)), bool(trusted) and side > 0
