import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import InputError, Joint, Person, Pose
from drdm_pipeline.people.anatomy import completed, torso_length
from drdm_pipeline.people.framing import Box, Window, body_box, fit_pose
from drdm_pipeline.people.joints import LIMB_BONES
from drdm_pipeline.people.masks import spread
from drdm_pipeline.people.named_poses import POSE_NAMES
from drdm_pipeline.people.resampling import crop, reproject, reproject_labels, whole

sizes = st.tuples(st.integers(16, 3000), st.integers(16, 3000))
named = st.sampled_from(POSE_NAMES).map(Pose.named)
fractions = st.floats(0, 1)


def lengths(pose):
    return np.array([np.linalg.norm(pose.points[start] - pose.points[end]) for start, end in LIMB_BONES])


def hiding(pose, joints):
    for joint in joints:
        pose = pose.with_joint(Joint(joint), None)
    return pose


@given(sizes, st.lists(fractions, min_size=4, max_size=4))
def test_a_window_holds_its_box_and_never_hangs_below_the_picture(picture, edges):
    (left, right), (top, bottom) = (sorted(np.array(edges[axis::2]) * picture[axis]) for axis in (0, 1))
    box = Box(left, top, right, bottom)
    seen = Window.around(box, picture, (176, 256)).box
    assert seen.union(box) == pytest.approx(seen, abs=1e-6)
    assert seen.bottom <= picture[1] + 1e-6


@given(named, sizes)
def test_a_fitted_pose_is_centred_and_unstretched(pose, size):
    fitted, scale = fit_pose(pose, size), min(np.divide(size, pose.canvas))
    expected = (pose.points - np.divide(pose.canvas, 2)) * scale + np.divide(size, 2)
    np.testing.assert_allclose(fitted.points, expected, atol=0.01)
    assert fitted.canvas == size


@given(named, sizes, st.floats(0.05, 20), st.floats(-5000, 5000))
def test_a_pose_without_a_canvas_is_framed_whole(pose, size, zoom, shift):
    box = body_box(fit_pose(pose.placed(zoom, (shift, -shift), None), size))
    assert box.clipped(size) == box
    assert max(box.width / size[0], box.height / size[1]) > 0.7


def test_legs_that_a_canvas_cut_off_go_on_only_where_there_is_room():
    standing = Pose.named("standing")
    half = Pose(hiding(standing, (9, 10, 12, 13)).keypoints, (528, 450))
    assert not fit_pose(half, (264, 225)).seen[[9, 10, 12, 13]].any()
    assert fit_pose(half, (528, 1200)).seen.all()


@given(named, st.sets(st.sampled_from(Joint), max_size=16))
def test_completing_keeps_what_is_seen_and_guesses_the_rest(pose, hidden):
    partial = hiding(pose, hidden)
    whole_body = completed(partial)
    assert whole_body.seen[1:14].all()
    assert np.array_equal(whole_body.keypoints[partial.seen], partial.keypoints[partial.seen])
    assert torso_length(partial) > 0


@given(st.floats(-30, 60), st.floats(-30, 60), st.floats(0.5, 3))
def test_photos_maps_and_poses_agree_on_where_a_window_is(left, top, scale):
    pixels = np.zeros((200, 240, 3), np.uint8)
    pixels[74:86, 84:96] = 255
    window = Window(left, top, scale, (280, 260))
    pose = Pose(np.tile([90, 80, 1], (18, 1)))
    spot = window.view(pose)
    np.testing.assert_allclose(window.unview(spot, (240, 200)).points, pose.points, atol=1e-3)
    mask, picture = pixels[..., 0].copy(), whole((240, 200))
    for seen, tolerance in (
        (crop(Image.fromarray(pixels), window)[..., 0], 0.15),
        (reproject(mask, picture, window), 0.51),
        (reproject_labels(mask, picture, window), 0.51),
    ):
        centre = (np.indices(seen.shape)[::-1] * seen).sum((1, 2)) / seen.sum() + 0.5
        np.testing.assert_allclose(centre, spot.points[0], atol=tolerance)


@given(st.integers(0, 2**32 - 1))
def test_spreading_takes_the_nearest_known_value(seed):
    known = np.random.default_rng(seed).random((20, 30)) < 0.05
    known[0, 0] = True
    places = np.indices(known.shape).transpose(1, 2, 0)
    taken = np.linalg.norm(spread(places, known) - places, axis=2)
    nearest = np.linalg.norm(places[:, :, None] - places[known], axis=3).min(2)
    assert (taken <= 1.05 * nearest).all()


@given(named, named, fractions)
def test_limbs_keep_their_length_between_poses(start, end, progress):
    expected = (1 - progress) * lengths(start) + progress * lengths(end)
    np.testing.assert_allclose(lengths(start.towards(end, progress)), expected, atol=0.01)
    np.testing.assert_allclose(start.towards(end, 0).keypoints, start.keypoints, atol=0.01)
    np.testing.assert_allclose(start.towards(end, 1).keypoints, end.keypoints, atol=0.01)


def test_an_arm_rises_on_its_own_side():
    halfway = Pose.named("standing").towards(Pose.named("cheering"), 0.5)
    assert halfway.points[Joint.LEFT_WRIST, 0] > halfway.points[Joint.LEFT_SHOULDER, 0] + 150


@given(named, st.booleans())
def test_mirroring_swaps_sides_and_undoes_itself(pose, has_canvas):
    pose = Pose(pose.with_joint("left_ear", None).keypoints, pose.canvas if has_canvas else None)
    mirrored = pose.mirrored()
    assert mirrored.points[Joint.LEFT_WRIST, 1] == pose.points[Joint.RIGHT_WRIST, 1]
    assert mirrored.seen[Joint.LEFT_EAR] and not mirrored.seen[Joint.RIGHT_EAR]
    assert mirrored.points[Joint.LEFT_SHOULDER, 0] > mirrored.points[Joint.RIGHT_SHOULDER, 0]
    np.testing.assert_allclose(mirrored.mirrored().keypoints, pose.keypoints, atol=0.01)


def test_a_pose_takes_a_persons_proportions_and_keeps_its_directions():
    long_legged = Pose.named("standing").keypoints.copy()
    long_legged[[10, 13], 1] += 80
    pose = Pose.named("waving")
    fitted = pose.with_proportions(Pose(long_legged).placed(0.3, (0, 0), None))
    ratios = lengths(fitted) / lengths(Pose(long_legged))
    np.testing.assert_allclose(ratios, ratios[0], rtol=0.01)
    forearms = [each.points[4] - each.points[3] for each in (pose, fitted)]
    np.testing.assert_allclose(*(arm / np.linalg.norm(arm) for arm in forearms), atol=1e-3)


def test_the_named_poses_differ_and_fit_their_canvas():
    poses = [Pose.named(name) for name in POSE_NAMES]
    assert len({pose.keypoints.tobytes() for pose in poses}) == 12
    assert all(body_box(pose).clipped(pose.canvas) == body_box(pose) for pose in poses)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Pose(np.zeros((17, 3))),
        lambda: Pose(np.full((18, 3), np.inf)),
        lambda: Pose.named("standing").with_joint("tail", (0, 0)),
        lambda: Person(Image.new("RGB", (4, 6)), np.zeros((4, 6), int), Pose.named("standing")),
        lambda: Person(Image.new("RGB", (4, 6)), np.full((6, 4), 8), Pose.named("standing")),
    ],
)
def test_malformed_poses_and_people_are_refused(make):
    with pytest.raises(InputError):
        make()
