import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from drdm_pipeline import InputError, Joint, NoPersonError, Pose
from drdm_pipeline.formats.dialects import parse_frames
from drdm_pipeline.formats.frames import MAX_FRAMES
from drdm_pipeline.formats.poses import MAX_POSE_BYTES, load_pose, load_poses, read_pose_or_photo

# Our joint at each place of another skeleton; -1 is a joint that we do not have.
OPENPOSE = list(range(18))
BODY_25 = [*range(8), -1, *range(8, 18), *[-1] * 6]
COCO = [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10]
HALPE = COCO + [-1] * 9
MPII = [10, 9, 8, 11, 12, 13, -1, 1, -1, -1, 4, 3, 2, 5, 6, 7]
SIZE = {"canvas_width": 400, "canvas_height": 600}
OLD_SIZE = {"width": 400, "height": 600}
LOST = Joint.LEFT_WRIST
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def flat(pose, order=OPENPOSE, missing=(0, 0, 0), scale=(1, 1, 1)):
    rows = [missing if j == LOST else (7, 7, 1) if j < 0 else (pose.keypoints[j] * scale).tolist() for j in order]
    return [number for row in rows for number in row]


def pairs(pose, order=OPENPOSE, missing=(-1, -1)):
    return [missing if j == LOST else (7, 7) if j < 0 else pose.points[j].tolist() for j in order]


def canvas(*bodies, key="pose_keypoints_2d"):
    return {"people": [{key: body, "face_keypoints_2d": None} for body in bodies]}


def coco(*bodies):
    annotations = [{"image_id": 5, "keypoints": body} for body in bodies]
    return {"images": [{"id": 4, "width": 9, "height": 9}, {"id": 5, **OLD_SIZE}], "annotations": annotations}


WITH_CANVAS = {
    "controlnet": lambda p: SIZE | canvas(flat(p)),
    "fractions": lambda p: SIZE | canvas(flat(p, scale=(1 / 400, 1 / 600, 1))),
    "coco order": lambda p: SIZE | canvas(flat(p, COCO)),
    "null joints": lambda p: SIZE | canvas(flat(p, missing=(None,) * 3)),
    "comfyui": lambda p: [SIZE | canvas(flat(p))],
    "collection": lambda p: {"face": SIZE | canvas(flat(p))},
    "pairs": lambda p: OLD_SIZE | {"keypoints": pairs(p)},
    "null pairs": lambda p: OLD_SIZE | {"keypoints": pairs(p, missing=None)},
    "nested pairs": lambda p: OLD_SIZE | {"keypoints": [pairs(p)]},
    "tri3d": lambda p: OLD_SIZE | {"keypoints": pairs(p, OPENPOSE + [-1] * 112)},
    "coco": lambda p: coco([0] * 51, flat(p, COCO, scale=(1, 1, 2))),
}
WITHOUT_CANVAS = {
    "body 25": lambda p: canvas(flat(p, BODY_25)),
    "openpose 1.0": lambda p: canvas(flat(p), key="pose_keypoints"),
    "alphapose": lambda p: [{"image_id": "0.jpg", "keypoints": flat(p, COCO, (9, 9, 0.04))}],
    "halpe": lambda p: [{"image_id": "0.jpg", "keypoints": flat(p, HALPE, (9, 9, 0.04))}],
    "mpii": lambda p: [{"image": "a", "joints": pairs(p, MPII, (9, 9)), "joints_vis": [1] * 15 + [0]}],
}


@pytest.mark.parametrize("dialect", WITH_CANVAS | WITHOUT_CANVAS)
def test_dialects(json_file, waving, dialect):
    pose = Pose.load(json_file((WITH_CANVAS | WITHOUT_CANVAS)[dialect](waving)))
    expected = waving.keypoints.copy()
    expected[[LOST, 0, 14, 15, 16, 17] if dialect == "mpii" else LOST] = 0
    np.testing.assert_allclose(pose.keypoints, expected, atol=1e-3)
    assert pose.canvas == ((400, 600) if dialect in WITH_CANVAS else None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings(tmp_path, waving, encoding):
    (tmp_path / "a.json").write_text(json.dumps(canvas(flat(waving))), encoding=encoding)
    assert read_pose_or_photo(tmp_path / "a.json").seen.sum() == 17


def test_choosing_a_person(json_file, waving):
    other = waving.placed(1, (50, 0), None)
    for document in (
        canvas(flat(waving), None, flat(other)),
        {"keypoints": pairs(waving) + pairs(other)},
        {"keypoints": [pairs(waving), pairs(other)]},
        coco(flat(waving, COCO), flat(other, COCO)),
    ):
        path = json_file(document)
        assert [load_pose(path, person=person).points[0, 0] for person in (0, 1)] == [200, 250]
        for person in (2, -1):
            with pytest.raises(InputError, match=f"no person {person}: choose from 0 to 1"):
                load_pose(path, person=person)


def test_choosing_a_frame(json_file, waving):
    path = json_file({"歩く": canvas(flat(waving)), "café": canvas(flat(waving.placed(1, (50, 0), None)))})
    assert [load_pose(path, frame=frame).points[0, 0] for frame in ("歩く", "cafe\u0301", 1, "1")] == [
        200,
        250,
        250,
        250,
    ]
    with pytest.raises(InputError, match="choose from '歩く', 'café'"):
        load_pose(path, frame="run")
    with pytest.raises(InputError, match="no frame 2"):
        load_pose(path, frame=2)


def test_detections_are_grouped_by_frame(json_file, waving):
    moved = [flat(waving.placed(1, (shift, 0), None), COCO) for shift in range(4)]
    path = json_file([{"image_id": f"{9 + n // 2}.jpg", "keypoints": body} for n, body in enumerate(moved)])
    assert [pose.points[0, 0] for pose in load_poses(path, person=1)] == [201, 203]


def test_a_sequence_holds_the_pose_through_gaps(json_file, waving, caplog):
    path = json_file([canvas(), canvas(flat(waving)), canvas(), canvas(flat(waving.placed(1, (50, 0), None)))])
    assert [pose.points[0, 0] for pose in load_poses(path)] == [200, 200, 200, 250]
    assert "2 of 4 frames" in caplog.text
    with pytest.raises(NoPersonError, match="first frame with a body is 1"):
        load_pose(path)


@pytest.mark.parametrize(
    ("document", "error", "cause"),
    [
        (canvas(), NoPersonError, "nobody"),
        (canvas([0] * 54), NoPersonError, "nobody"),
        ([], NoPersonError, "nobody"),
        ({"left_hand": [[1, 2, 1]]}, NoPersonError, "only hands"),
        ([{"image_id": 1, "bbox": [1, 2, 3, 4]}], NoPersonError, "only boxes"),
        ({"name": "package"}, InputError, "not a known kind"),
        (canvas([9] * 60), InputError, "20 joints"),
        (canvas([9] * 53), InputError, "53 numbers"),
        (canvas(["left"] * 54), InputError, "expected numbers"),
        (canvas([1e300] * 54), InputError, "over the limit"),
        (canvas([0.5] * 54), InputError, "add canvas_width"),
        (canvas([9] * 54) | {"canvas_width": 5}, InputError, "width and height"),
        ([canvas()] * (MAX_FRAMES + 1), InputError, "limit of 10,000"),
    ],
)
def test_unusable_json(json_file, document, error, cause):
    with pytest.raises(error, match=f"my pose.JSON: .*{cause}"):
        load_pose(json_file(document))


def test_broken_and_oversized_files(tmp_path):
    path = tmp_path / "a.json"
    for content in (b'{"people": [', b"\x89PNG", b"[" * 100_000):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not valid JSON"):
            load_pose(path)
    with path.open("wb") as file:
        file.truncate(MAX_POSE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MB"):
        load_pose(path)


KEYS = [
    "people",
    "pose_keypoints_2d",
    "keypoints",
    "annotations",
    "images",
    "image_id",
    "joints",
    "joints_vis",
    "width",
    "height",
    "units",
]
DOCUMENTS = st.recursive(
    st.none() | st.floats() | st.integers() | st.just("x") | st.sampled_from([[9] * 54, [[9, 9]] * 16]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=8,
)


@settings(seeded, max_examples=300)
@given(DOCUMENTS)
def test_any_json_is_read_or_refused(document):
    with suppress(InputError):
        parse_frames(document)


@seeded
@given(
    points=arrays(np.float32, (18, 2), elements=st.floats(-1e4, 1e4, width=32) | st.floats(0, 1, width=32)),
    confidence=arrays(np.float32, 18, elements=st.floats(0, 1, width=32)).filter(np.any),
    size=st.none() | st.tuples(st.integers(1, 9000), st.integers(1, 9000)),
)
def test_saving_round_trips_exactly(tmp_path_factory, points, confidence, size):
    pose, path = Pose(np.column_stack([points, confidence]), size), tmp_path_factory.getbasetemp() / "saved.json"
    pose.save(path)
    np.testing.assert_array_equal(Pose.load(path).keypoints, pose.keypoints)
    assert Pose.load(path).canvas == size


def test_a_pose_is_only_saved_as_json(tmp_path, waving):
    with pytest.raises(InputError, match=r"must end in \.json"):
        waving.save(tmp_path / "pose.png")


def test_nted_text_is_moved_into_the_cropped_frame(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"-1 -1\r\n" + b"1.0e+02 50\r\n" * 17 + b"\r\n")
    pose = load_pose(tmp_path / "a.txt")
    assert (pose.canvas, pose.keypoints[:2].tolist()) == ((176, 256), [[0, 0, 0], [60, 50, 1]])
    for text in ("1 2\n" * 17, "1 2\n3\n", "notes", " "):
        (tmp_path / "a.txt").write_text(text)
        with pytest.raises(InputError, match="18 rows"):
            load_pose(tmp_path / "a.txt")


def test_heatmaps(tmp_path):
    heatmaps = np.zeros((32, 22, 18), np.float32)
    heatmaps[20, 5, Joint.NECK] = 1
    np.save(tmp_path / "a.npy", heatmaps)
    pose = load_pose(tmp_path / "a.npy")
    assert (pose.canvas, pose.keypoints[pose.seen].tolist()) == ((22, 32), [[5, 20, 1]])
    for array, cause in ((heatmaps * 0, "nobody"), (heatmaps - 9, "logits"), (heatmaps[0], "heatmaps of")):
        np.save(tmp_path / "a.npy", array)
        with pytest.raises(InputError, match=cause):
            load_pose(tmp_path / "a.npy")
