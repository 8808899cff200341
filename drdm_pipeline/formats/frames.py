"""What any pose file comes down to, frames of people, and how one pose is chosen from them."""

import logging
import unicodedata
from dataclasses import dataclass
from numbers import Integral

from ..errors import InputError, NoPersonError
from ..people.pose import Pose

MAX_FRAMES = 10_000
NAMES_IN_MESSAGE = 8

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frame:
    """The people on one canvas: a video frame, an annotated photo or a named pose of a collection."""

    people: list[Pose]
    name: str | None = None


def check_frame_count(count: int) -> None:
    if count > MAX_FRAMES:
        raise InputError(f"{count:,} frames are over the limit of {MAX_FRAMES:,}")


def choose_pose(frames: list[Frame], person: int, frame: int | str) -> Pose:
    _check_anybody(frames)
    index = _frame_named(frames, frame) if isinstance(frame, str) else frame
    _check_index("frame", index, len(frames))
    people = frames[index].people
    if not people:
        occupied = next(number for number, other in enumerate(frames) if other.people)
        raise NoPersonError(f"nobody is in frame {index}; the first frame with a body is {occupied}")
    _check_index("person", person, len(people))
    return people[person]


def follow_person(frames: list[Frame], person: int, name: str) -> list[Pose]:
    """One pose a frame. Detectors drop people now and then; holding the last pose keeps the sequence's timing."""
    _check_anybody(frames)
    _check_index("person", person, max(len(frame.people) for frame in frames))
    found = [frame.people[person] if person < len(frame.people) else None for frame in frames]
    if absences := found.count(None):
        logger.warning("%s: person %d is not in %d of %d frames; holding the pose", name, person, absences, len(found))
    held = next(filter(None, found))
    return [held := pose or held for pose in found]


def _check_anybody(frames: list[Frame]) -> None:
    if not any(frame.people for frame in frames):
        raise NoPersonError("nobody is in it: it holds no body joints")


def _check_index(kind: str, index: object, count: int) -> None:
    if not isinstance(index, Integral) or not 0 <= int(index) < count:
        choices = f"the only one is {kind} 0" if count == 1 else f"choose from 0 to {count - 1}"
        raise InputError(f"there is no {kind} {index!r}: {choices}")


def _frame_named(frames: list[Frame], wanted: str) -> int:
    """Digits that are no frame's name count as an index, so that a command line can pass either as text."""
    names = [frame.name and unicodedata.normalize("NFC", frame.name) for frame in frames]
    wanted = unicodedata.normalize("NFC", wanted)
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal():
        return int(wanted)
    named = [repr(name) for name in names if name]
    listed = ", ".join(named[:NAMES_IN_MESSAGE]) + (", ..." if len(named) > NAMES_IN_MESSAGE else "")
    raise InputError(f"no frame is named {wanted!r}: " + (f"choose from {listed}" if named else "choose by number"))
