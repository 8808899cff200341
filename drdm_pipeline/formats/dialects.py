"""The dialects of pose JSON, told apart by their keys."""

import reprlib
from collections import defaultdict
from typing import Any

import numpy as np

from ..errors import InputError, NoPersonError
from ..people.joints import NUM_JOINTS
from ..people.pose import Pose
from .frames import Frame, check_frame_count
from .joint_orders import ORDER_OF_COUNT, as_openpose

Canvas = tuple[int, int] | None

BODY_KEYS = ("pose_keypoints_2d", "pose_keypoints")
HAND_AND_FACE_KEYS = ("left_hand", "right_hand", "face", "hand_left_keypoints_2d", "hand_right_keypoints_2d")
# AlphaPose places every joint, even those out of the picture, and gives its guesses low scores.
MIN_DETECTION_SCORE = 0.2
# Fractions of the canvas can lie outside 0..1, but no body in pixels is this small.
MAX_FRACTION = 3
MAX_COORDINATE = 1_000_000
# Our own files carry this, so that they are read back with no guessing. Other programs ignore it.
IN_PIXELS = {"units": "pixels"}


def parse_frames(document: Any) -> list[Frame]:
    """The frames of decoded JSON in any dialect. People with no body joints are left out."""
    if _is_canvas(document):
        return [_canvas_frame(document)]
    if _has(document, "annotations"):
        return _coco_frames(document)
    if _has(document, *HAND_AND_FACE_KEYS) and not any(map(_is_canvas, document.values())):
        raise NoPersonError("it holds only hands or a face, and no body joints")
    if isinstance(document, dict) and any(map(_is_canvas, document.values())):
        named = {name: canvas for name, canvas in document.items() if _is_canvas(canvas)}
        check_frame_count(len(named))
        return [_canvas_frame(canvas, name) for name, canvas in named.items()]
    if isinstance(document, list) and all(map(_is_canvas, document)):
        check_frame_count(len(document))
        return [_canvas_frame(canvas) for canvas in document]
    if isinstance(document, list):
        if _has(document[0], "keypoints"):
            return _detection_frames(_objects(document, "the list"))
        if _has(document[0], "joints"):
            return _mpii_frames(_objects(document, "the list"))
        if _has(document[0], "bbox", "box"):
            raise NoPersonError("it holds only boxes, and no body joints")
    raise InputError("not a known kind of pose JSON (OpenPose, ControlNet, pose editors, COCO, AlphaPose or MPII)")


def openpose_document(pose: Pose) -> dict[str, Any]:
    """ControlNet's dialect, in pixels."""
    size = {} if pose.canvas is None else {"canvas_width": int(pose.canvas[0]), "canvas_height": int(pose.canvas[1])}
    # Going through text gives the shortest decimal that reads back as the same float32.
    numbers = [float(str(number)) for number in pose.keypoints.flat]
    return {**size, **IN_PIXELS, "people": [{"pose_keypoints_2d": numbers}]}


def _is_canvas(value: Any) -> bool:
    is_detection = _has(value, "image_id")
    return _has(value, "people", *BODY_KEYS) or (_has(value, "keypoints") and not is_detection)


def _canvas_frame(entry: dict[str, Any], name: str | None = None) -> Frame:
    """OpenPose, ControlNet and the editors, old and new."""
    if _has(entry, "people", *BODY_KEYS):
        people = _objects(entry.get("people", [entry]), "people")
        bodies = [_joints(next((person[key] for key in BODY_KEYS if key in person), None)) for person in people]
    else:
        bodies = _editor_bodies(entry["keypoints"])
    canvas = _canvas(entry)
    bodies = [as_openpose(body) for body in bodies if len(body)]
    if not IN_PIXELS.items() <= entry.items():
        bodies = _in_pixels(bodies, canvas)
    return Frame(_poses(bodies, canvas), name)


def _editor_bodies(keypoints: Any) -> list[np.ndarray]:
    """Older editors nest their people, or run them together in one list."""
    if isinstance(keypoints, list) and any(_is_list_of_points(person) for person in keypoints):
        return [_joints(person) for person in keypoints]
    joints = _joints(keypoints)
    if len(joints) in ORDER_OF_COUNT or len(joints) % NUM_JOINTS:
        return [joints]
    return list(joints.reshape(-1, NUM_JOINTS, 3))


def _in_pixels(bodies: list[np.ndarray], canvas: Canvas) -> list[np.ndarray]:
    """Nothing in a file says whether it holds pixels or fractions of the canvas, except the size of the numbers."""
    reach = max((np.abs(body[:, :2]).max() for body in bodies), default=0)
    if not 0 < reach <= MAX_FRACTION:
        return bodies
    if canvas is None:
        raise InputError("its joints are fractions of a canvas of unknown shape: add canvas_width and canvas_height")
    return [body * (*canvas, 1) for body in bodies]


def _coco_frames(document: dict[str, Any]) -> list[Frame]:
    annotations = _objects(document["annotations"], "annotations")
    if annotations and not any("keypoints" in annotation for annotation in annotations):
        raise NoPersonError("it holds only boxes or outlines, and no body joints")
    images = {str(image.get("id")): image for image in _objects(document.get("images"), "images")}
    frames = []
    for image_id, entries in _grouped(annotations, "image_id").items():
        image = images.get(image_id, {})
        bodies = [_joints(entry.get("keypoints")) for entry in entries]
        for body in bodies:
            # The third number is not a score: 1 (hidden) and 2 (visible) are both labelled positions.
            body[:, 2] = body[:, 2].clip(max=1)
        people = _poses([as_openpose(body) for body in bodies if len(body)], _canvas(image))
        frames.append(Frame(people, str(image.get("file_name", image_id))))
    return frames


def _detection_frames(detections: list[dict[str, Any]]) -> list[Frame]:
    """AlphaPose, and other results in COCO's style."""
    frames = []
    for image_id, entries in _grouped(detections, "image_id").items():
        bodies = [_joints(entry.get("keypoints")) for entry in entries]
        bodies = [as_openpose(body * (body[:, 2:] >= MIN_DETECTION_SCORE)) for body in bodies if len(body)]
        frames.append(Frame(_poses(bodies, None), image_id))
    return frames


def _mpii_frames(annotations: list[dict[str, Any]]) -> list[Frame]:
    frames = []
    for image, entries in _grouped(annotations, "image").items():
        bodies = []
        for entry in entries:
            body = _joints(entry.get("joints"))
            visible = _numbers(entry.get("joints_vis", [1] * len(body))).reshape(-1, 1) > 0
            if len(visible) != len(body):
                raise InputError(f"joints_vis has {len(visible)} values for {len(body)} joints")
            bodies.append(as_openpose(body * visible))
        frames.append(Frame(_poses(bodies, None), image))
    return frames


def _joints(values: Any) -> np.ndarray:
    """[joints, (x, y, confidence)] from flat triples or a list of points, with every kind of missing joint zeroed."""
    if _is_list_of_points(values):
        joints = np.array([_point(point) for point in values])
    else:
        flat = _numbers([] if values is None else values)
        if np.isnan(flat).all():
            return np.zeros((0, 3))
        if flat.size % 3:
            raise InputError(f"a body has {flat.size} numbers, which is not x, y and confidence for each joint")
        joints = flat.reshape(-1, 3)
    joints[np.isnan(joints).any(axis=1) | (joints[:, 2] <= 0)] = 0
    if np.abs(joints).max() > MAX_COORDINATE:
        raise InputError(f"a joint holds {np.abs(joints).max():g}, over the limit of {MAX_COORDINATE:,}")
    return joints


def _point(values: Any) -> np.ndarray:
    point = _numbers([] if values is None else values)
    if point.shape == (3,):
        return point
    if point.shape not in ((0,), (2,)):
        raise InputError(f"a joint must be [x, y] or [x, y, confidence], not {reprlib.repr(values)}")
    is_missing = point.tolist() in ([], [-1, -1], [0, 0])
    return np.zeros(3) if is_missing else np.append(point, 1)


def _canvas(entry: dict[str, Any]) -> Canvas:
    sides = [entry.get(f"canvas_{side}", entry.get(side)) for side in ("width", "height")]
    if sides == [None, None]:
        return None
    size = _numbers(sides)
    if size.shape != (2,) or not ((size >= 1) & (size <= MAX_COORDINATE)).all():
        raise InputError(f"the canvas's width and height must be from 1 to {MAX_COORDINATE:,}: {reprlib.repr(sides)}")
    return round(size[0]), round(size[1])


def _poses(bodies: list[np.ndarray], canvas: Canvas) -> list[Pose]:
    return [Pose(body, canvas) for body in bodies if body[:, 2].any()]


def _grouped(entries: list[dict[str, Any]], key: str) -> dict[str, list[dict[str, Any]]]:
    """One-person entries by picture, in the order in which the file first mentions each."""
    groups = defaultdict(list)
    for entry in entries:
        groups[str(entry.get(key))].append(entry)
    check_frame_count(len(groups))
    return groups


def _numbers(values: Any) -> np.ndarray:
    """Nulls become NaN."""
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"expected numbers, not {reprlib.repr(values)}") from error


def _objects(values: Any, what: str) -> list[dict[str, Any]]:
    if values is not None and not (isinstance(values, list) and all(isinstance(value, dict) for value in values)):
        raise InputError(f"{what} must be a list of objects, not {reprlib.repr(values)}")
    return values or []


def _is_list_of_points(values: Any) -> bool:
    return isinstance(values, list) and any(isinstance(value, list) for value in values)


def _has(value: Any, *keys: str) -> bool:
    """Whether `value` is an object with any of these keys."""
    return isinstance(value, dict) and any(key in value for key in keys)
