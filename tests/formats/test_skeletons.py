from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from drdm_pipeline import InputError, Joint, Pose
from drdm_pipeline.formats.poses import load_pose, read_pose_or_photo
from drdm_pipeline.formats.skeletons import COLOURS, draw_skeleton, read_skeletons
from drdm_pipeline.people.joints import HEAD, LIMBS


def assert_reads_as(picture, pose, pixels=3):
    (found,) = read_skeletons(picture)
    assert found.canvas == picture.size
    assert found.seen.tolist() == pose.seen.tolist()
    np.testing.assert_allclose(found.points * pose.canvas[0] / picture.width, pose.points, atol=pixels)


def without(pose, joints):
    keypoints = pose.keypoints.copy()
    keypoints[list(joints)] = 0
    return Pose(keypoints, pose.canvas)


def as_jpeg(picture):
    file = BytesIO()
    picture.save(file, "JPEG", quality=70)
    return Image.open(file)


def on_nothing(picture):
    pixels = np.asarray(picture)
    return Image.fromarray(np.dstack([pixels, pixels.any(axis=2).astype(np.uint8) * 255]))


def with_hands_and_face(pose):
    picture = draw_skeleton(pose)
    draw = ImageDraw.Draw(picture)
    for elbow, wrist in (pose.points[[3, 4]], pose.points[[6, 7]]):
        forward = np.arctan2(*(wrist - elbow)[::-1])
        for finger in range(5):
            angle = forward + (finger - 2) * 0.35
            knuckles = [tuple(wrist + 13 * n * np.array([np.cos(angle), np.sin(angle)])) for n in range(5)]
            for n in range(4):
                draw.line(knuckles[n : n + 2], f"hsv({18 * (4 * finger + n)},100%,100%)", 2)
            for knuckle in knuckles:
                draw.circle(knuckle, 4, (0, 0, 255))
    for angle in np.linspace(0, np.pi, 17):
        draw.circle(tuple(pose.points[0] + 30 * np.array([np.cos(angle), np.sin(angle)])), 3, "white")
    return picture


def test_drawing_has_controlnets_colours_and_sizes(waving):
    picture = draw_skeleton(waving)
    assert picture.size == (400, 600)
    assert [picture.getpixel((x, 70)) for x in (200, 204, 240)] == [(255, 0, 0), (255, 0, 0), (0, 0, 0)]
    assert picture.getpixel((174, 131)) == (153, 0, 0)
    assert np.asarray(picture)[120:145, 174].any(axis=1).sum() in (9, 10)


def test_drawing_fits_the_canvas_unstretched(waving):
    assert draw_skeleton(waving, (600, 300)).getpixel((300, 35)) == COLOURS[Joint.NOSE]
    (found,) = read_skeletons(draw_skeleton(waving.placed(9, (-5000, 0), None)))
    assert found.seen.all()


@pytest.mark.parametrize(
    "change",
    [
        as_jpeg,
        on_nothing,
        lambda picture: picture.quantize(),
        lambda picture: picture.resize((160, 240), Image.Resampling.LANCZOS),
        lambda picture: picture.resize((1600, 2400), Image.Resampling.BICUBIC),
        lambda picture: Image.fromarray(np.asarray(picture)[..., ::-1]),
    ],
    ids=["jpeg", "transparent", "palette", "small", "large", "red and blue swapped"],
)
def test_changed_pictures(waving, change):
    assert_reads_as(change(draw_skeleton(waving)), waving)


def test_long_thin_limbs(waving):
    assert_reads_as(draw_skeleton(waving, (2000, 3000)), waving, pixels=1)


@pytest.mark.parametrize("opacity", [153, 180, 255])
def test_limbs_painted_over_the_dots(waving, opacity):
    picture = Image.new("RGB", waving.canvas)
    draw = ImageDraw.Draw(picture, "RGBA")
    for point, colour in zip(waving.points.tolist(), COLOURS, strict=True):
        draw.circle(point, 5, colour)
    for limb, colour in zip(LIMBS, COLOURS, strict=False):
        draw.line(waving.points[list(limb)].flatten().tolist(), (*colour, opacity), 6)
    assert_reads_as(picture, waving, pixels=8)


@pytest.mark.parametrize("missing", [[], [9, 10, 12, 13]], ids=["whole", "no knees"])
def test_hands_and_faces_are_not_joints(waving, missing):
    pose = without(waving, missing)
    assert_reads_as(with_hands_and_face(pose), pose)
    assert_reads_as(as_jpeg(with_hands_and_face(pose)), pose, pixels=6)


def test_a_head_alone(waving):
    head = without(waving, set(Joint) - set(HEAD))
    assert_reads_as(draw_skeleton(head), head)


def test_joints_beyond_the_edge_are_missing(waving):
    cropped = Pose(waving.keypoints, (400, 460))
    assert_reads_as(draw_skeleton(cropped), without(cropped, [10, 13]))


def test_people_count_from_the_left(tmp_path, waving):
    people = [waving.placed(0.8, (0, 40), (640, 600)), waving.placed(1, (190, 0), (640, 600))]
    Image.fromarray(np.maximum(*(np.asarray(draw_skeleton(pose)) for pose in people))).save(tmp_path / "two.png")
    for index, pose in enumerate(people):
        np.testing.assert_allclose(load_pose(tmp_path / "two.png", person=index).keypoints, pose.keypoints, atol=2)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.integers(0, 2**32), st.sets(st.sampled_from(Joint), max_size=4), st.floats(0.8, 1.5))
def test_drawing_round_trips(waving, seed, missing, scale):
    keypoints = waving.keypoints.copy()
    keypoints[1:14, :2] += np.random.default_rng(seed).uniform(-15, 15, (13, 2))
    pose = without(Pose(keypoints).placed(scale, (0, 0), (600, 900)), missing)
    assert_reads_as(draw_skeleton(pose), pose, pixels=2)


def test_content_decides_between_skeleton_and_photo(tmp_path, waving):
    draw_skeleton(waving).save(tmp_path / "photo.jpg")
    for source in (tmp_path / "photo.jpg", draw_skeleton(waving), np.asarray(draw_skeleton(waving)) / 255):
        assert isinstance(read_pose_or_photo(source), Pose)

    dressed_on_black = Image.new("RGB", (200, 300))
    draw = ImageDraw.Draw(dressed_on_black)
    draw.circle((100, 40), 20, (255, 170, 0))
    draw.rectangle((65, 60, 135, 160), (255, 0, 0))
    draw.line((80, 280, 90, 160, 110, 160, 120, 280), (0, 0, 153), 18)
    dark = Image.fromarray(np.random.default_rng(0).integers(0, 45, (90, 60, 3), np.uint8))
    speck = Image.new("RGB", (9, 9))
    speck.putpixel((4, 4), (255, 0, 0))
    for photo in (dressed_on_black, dark, speck, Image.new("RGB", (1, 1))):
        photo.save(tmp_path / "skeleton.png")
        assert read_pose_or_photo(tmp_path / "skeleton.png").tobytes() == photo.tobytes()
        with pytest.raises(InputError, match=r"skeleton\.png: no OpenPose skeleton"):
            load_pose(tmp_path / "skeleton.png")
