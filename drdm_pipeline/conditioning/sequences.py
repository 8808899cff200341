"""Pose sequences: key poses to frames, and a steady window on each."""

from collections.abc import Sequence
from functools import reduce
from os import PathLike

import numpy as np

from ..errors import InputError
from ..formats.files import suffix_of
from ..formats.frames import MAX_FRAMES
from ..formats.poses import POSE_SUFFIXES, load_poses
from ..people.framing import Box, Size, body_box
from ..people.pose import Pose
from .reader import PoseInput, Reader, usable

FRAMES_BETWEEN = 16  # from the person's own pose to a single other one
STILL_ROOM = 1.4  # the window follows the person only if they range over more than this times their size


def key_poses(poses: PoseInput | Sequence[PoseInput], reader: Reader, person: int) -> list[Pose]:
    """Every pose given, with all frames of each pose file."""
    found: list[Pose] = []
    for source in poses if isinstance(poses, list | tuple) else [poses]:
        if isinstance(source, str | PathLike) and suffix_of(source) in POSE_SUFFIXES:
            found += [usable(pose, str(source)) for pose in load_poses(source, person=person)]
        else:
            found.append(reader.pose(source, person=person))  # type: ignore[arg-type]
    if not found:
        raise InputError("a sequence needs at least one pose")
    return found


def frames_through(keys: Sequence[Pose], count: int) -> list[Pose]:
    """`count` poses, evenly spaced from the first key to the last."""
    if not (isinstance(count, int) and 2 <= count <= MAX_FRAMES):
        raise InputError(f"a sequence has from 2 to {MAX_FRAMES:,} frames, not {count}")
    times = np.linspace(0, len(keys) - 1, count)
    starts = np.minimum(times.astype(int), len(keys) - 2)
    return [keys[start].towards(keys[start + 1], time - start) for time, start in zip(times, starts, strict=True)]


def steady_rooms(poses: Sequence[Pose], size: Size) -> list[Box]:
    """A box on each pose, all of one size and if possible in one place."""
    boxes = [body_box(pose).clipped(size) for pose in poses]
    width, height = max(box.width for box in boxes), max(box.height for box in boxes)
    everywhere = reduce(Box.union, boxes)
    if everywhere.width <= STILL_ROOM * max(width, height / 2) and everywhere.height <= STILL_ROOM * height:
        return [everywhere] * len(boxes)  # a window that moves makes outlines shimmer
    lefts = [min(max((box.left + box.right - width) / 2, 0), size[0] - width) for box in boxes]
    tops = [max(box.bottom - height, 0) for box in boxes]
    return [Box(left, top, left + width, top + height) for left, top in zip(lefts, tops, strict=True)]
