"""Pose files and skeleton pictures in, OpenPose JSON out."""

import json
from os import PathLike, fspath
from typing import Any

from PIL import Image

from ..errors import InputError
from ..people.pose import Pose
from .deepfashion import pose_from_heatmaps, pose_from_nted
from .dialects import openpose_document, parse_frames
from .files import MEGABYTE, FilePath, blaming, name_of, read_array, readable_file, suffix_of, writing
from .frames import Frame, choose_pose, follow_person
from .photos import ImageInput, as_photo, decode_picture
from .skeletons import read_skeletons

MAX_POSE_BYTES = 64 * MEGABYTE
POSE_SUFFIXES = (".json", ".txt", ".npy")


def load_pose(path: FilePath, *, person: int = 0, frame: int | str = 0) -> Pose:
    """One person from a pose file or a skeleton picture. `frame` is an index, or a pose's or picture's name."""
    with blaming(path):
        return choose_pose(_read_frames(path), person, frame)


def load_poses(path: FilePath, *, person: int = 0) -> list[Pose]:
    """One person in every frame. A frame that lacks the person repeats the last pose, with a logged warning."""
    with blaming(path):
        return follow_person(_read_frames(path), person, fspath(path))


def read_pose_or_photo(source: ImageInput, *, person: int = 0, frame: int | str = 0) -> Pose | Image.Image:
    """The pose in a pose file or a skeleton picture; any other picture as `read_photo` gives it."""
    if isinstance(source, str | PathLike) and suffix_of(source) in POSE_SUFFIXES:
        return load_pose(source, person=person, frame=frame)
    with blaming(name_of(source, "the pose")):
        picture = decode_picture(source)
        people = read_skeletons(picture)
        return choose_pose([Frame(people)], person, frame) if people else as_photo(picture)


def save_pose(pose: Pose, path: FilePath) -> None:
    """Write OpenPose JSON as ControlNet and its editors read it."""
    if suffix_of(path) != ".json":
        raise InputError(f"cannot write {fspath(path)}: a pose's name must end in .json")
    with writing(path) as draft:
        draft.write_text(json.dumps(openpose_document(pose)) + "\n", encoding="utf-8")


def _read_frames(path: FilePath) -> list[Frame]:
    match suffix_of(path):
        case ".json":
            return parse_frames(_read_json(path))
        case ".txt":
            people = [pose_from_nted(readable_file(path, MAX_POSE_BYTES).read_bytes())]
        case ".npy":
            people = [pose_from_heatmaps(read_array(path))]
        case _:
            people = read_skeletons(decode_picture(path))
            if not people:
                raise InputError("no OpenPose skeleton is drawn in this picture; to take a photo's pose, annotate it")
    return [Frame([pose for pose in people if pose.seen.any()])]


def _read_json(path: FilePath) -> Any:
    content = readable_file(path, MAX_POSE_BYTES).read_bytes()
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error})") from error
