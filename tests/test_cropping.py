"""Photos that cut the person off, and poses that lack joints."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import Joint, Part, Person, Pose
from drdm_pipeline.compositing.floor import floor_under
from drdm_pipeline.compositing.folds import as_weave, under_light
from drdm_pipeline.conditioning.colours import DENIM
from drdm_pipeline.conditioning.cropping import below_hem, folded, outside_photo
from drdm_pipeline.conditioning.cutting import Figure
from drdm_pipeline.conditioning.loose_ends import with_loose_ends
from drdm_pipeline.people.anatomy import UPPER_ARM, head_centre, torso_length, with_likely_elbows
from drdm_pipeline.people.framing import Box, fit_pose, within
from drdm_pipeline.people.joints import HEAD, SHOULDERS
from drdm_pipeline.people.masks import grown, shrunk
from drdm_pipeline.people.placing import placed
from drdm_pipeline.people.rig import Rig
from drdm_pipeline.people.zones import HIP_LINE, SEAT, BodyZones

SIZE = (176, 256)
STANDING = fit_pose(Pose.named("standing"), SIZE)


def zones_of(person):
    return BodyZones(person.pose, person.image.size)


def row_at(zones, depth):
    return round(zones.neck[1] + depth * zones.torso)


def seen_in(pose, box):
    pose = Pose(pose.keypoints * within(pose, box)[:, None])
    return pose.placed(1, (-box.left, -box.top), (int(box.width), int(box.height)))


def cropped(person, **edges):
    box = Box(0, 0, *person.image.size)._replace(**edges)
    parsing = person.parsing[box.top : box.bottom, box.left : box.right]
    return Person(person.image.crop(box), parsing, seen_in(person.pose, box))


def down_to(person, depth):
    return cropped(person, bottom=row_at(zones_of(person), depth))


def in_scene(person):
    scene = np.random.default_rng(0).integers(0, 256, (*person.parsing.shape, 3), np.uint8) * np.uint8([0, 1, 0])
    return replace(person, image=Image.fromarray(np.where(person.parsing[..., None] > 0, person.image, scene)))


def changes(image, person):
    return np.abs(np.asarray(image, int) - np.asarray(person.image)).max(2) > 12


@given(st.floats(60, 256), st.floats(0.1, 1))
def test_a_folded_flow_stays_in_the_photo_and_leaves_what_it_shows(edge, pace):
    rig = Rig(BodyZones(STANDING, SIZE), Box(0, 0, SIZE[0], edge))
    figure, points = Figure(np.zeros(SIZE[::-1], np.uint8), rig), rig.pixels + 40j
    found, shown = folded(points, figure, pace), points.imag < edge - 2
    assert not outside_photo(found, figure).any() and outside_photo(points, figure).any()
    assert np.allclose(found[shown], points[shown], atol=1e-3) and np.array_equal(found.real, points.real)


@given(st.floats(0.2, 2.2))
def test_a_hem_lies_past_the_photos_edge_and_never_above_the_hips(edge):
    zones = BodyZones(STANDING, SIZE)
    ended = below_hem(zones.depth > edge, zones) & (np.abs(zones.across) < 0.1)
    assert 0 < zones.depth[ended].min() + 0.01 - max(edge, HIP_LINE) < 0.13


def test_a_half_length_photos_thighs_go_on_to_the_lower_edge(bundled, friend):
    half = down_to(friend, 1.45)
    pose = half.pose.placed(1, (0, -40), half.image.size)
    result = bundled(half, pose, backdrop="transparent", return_invented=True)
    image, thighs = np.asarray(result.images[0], int), shrunk(half.parsing == Part.LOWER, 6)[-1]
    assert (image[-36:, thighs, 3] == 255).all() and np.median(np.asarray(result.invented[0])[-30:, thighs]) > 200
    assert np.abs(image[-36:, thighs, :3] - np.asarray(half.image)[-8, thighs]).mean() < 6


def test_a_portrait_gets_a_hem_and_trousers_in_a_full_length_pose(bundled, friend):
    (width, height), zones = friend.image.size, zones_of(friend)
    options = {"backdrop": "transparent", "width": width, "height": height, "return_invented": True}
    result = bundled(down_to(friend, 0.55), friend.pose, **options)
    image, invented = np.asarray(result.images[0], int), np.asarray(result.invented[0])
    belly = zones.core & (zones.depth > 0.65) & (zones.depth < 0.9)
    legs = zones.legs(0.04) & (zones.depth > 1.1) & (zones.depth < 2.2)
    top = np.median(np.asarray(friend.image)[friend.parsing == Part.UPPER], 0)
    assert np.abs(np.median(image[belly][:, :3], 0) - top).max() < 25
    assert np.percentile(np.abs(image[legs][:, :3] - DENIM).max(1), 90) < 25
    assert (image[belly | legs][:, 3] == 255).all() and np.median(invented[belly | legs]) > 200


@pytest.mark.parametrize("narrow", [False, True])
def test_a_top_that_the_donors_photo_cuts_off_ends_at_the_hips(draw, friend, dancer, narrow):
    donor, zones = down_to(friend, 0.5), zones_of(dancer)
    if narrow:
        left, right = friend.pose.points[list(SHOULDERS), 0].astype(int).tolist()
        donor = cropped(donor, left=left - 4, right=right + 4)
    changed = changes(draw(dancer, parts={"upper": donor}), dancer)
    assert changed[zones.core & (zones.depth > 0.6) & (zones.depth < 0.9)].mean() > 0.8
    assert not changed[(zones.depth > SEAT + 0.1) & ~zones.arms(0.3)].any()
    assert not changed[~grown(dancer.parsing > 0, 0.4 * zones.torso)].any()


@pytest.mark.parametrize("above_eyes", [0.05, 0.22])
def test_hair_that_the_donors_photo_cuts_off_ends_at_the_crown(draw, me, friend, above_eyes):
    donor = cropped(me, top=round(head_centre(me.pose)[1] - above_eyes * zones_of(me).torso))
    pose = friend.pose.placed(0.6, (100, 280), friend.image.size)
    body = np.asarray(draw(friend, pose, {"hair": donor}, backdrop="transparent"))[..., 3] > 0
    assert 0.15 < (head_centre(pose)[1] - body.any(1).argmax()) / torso_length(pose) < 0.45


def test_a_scene_without_a_floor_gets_one_only_where_feet_stand(bundled, friend):
    half = in_scene(down_to(friend, 1.2))
    standing, waving = (bundled(half, name, return_invented=True) for name in ("standing", "waving"))
    corner = np.s_[-20:, :20]
    assert np.asarray(standing.images[0])[corner][..., 0].min() > 50 < np.asarray(standing.invented[0])[corner].min()
    assert np.array_equal(np.asarray(waving.images[0])[corner], np.asarray(half.image)[corner])
    whole = in_scene(friend)
    assert np.array_equal(np.asarray(bundled(whole, "standing").images[0])[corner], np.asarray(whole.image)[corner])


def test_a_plain_backdrop_needs_no_floor():
    assert floor_under(Box(50, 10, 120, 250), Image.new("RGB", SIZE, "white")) is None


@pytest.mark.parametrize("name", ["waving", "cheering", "hands-on-hips", "arms-crossed", "arms-open"])
def test_a_portrait_is_framed_wide_enough_to_show_a_gesture(name):
    zones = BodyZones(STANDING, SIZE)
    portrait = seen_in(STANDING, Box(58, row_at(zones, -0.8), 118, row_at(zones, 0.2)))
    pose = placed([Pose.named(name)], portrait)[0]
    assert pose.seen[[Joint.NOSE, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST]].all() and not pose.seen[Joint.RIGHT_ANKLE]


@given(st.floats(0.3, 0.42), st.floats(-0.4, 0.4))
def test_an_elbow_at_the_edge_of_a_portrait_goes_on_past_it(shown, swing):
    portrait = seen_in(STANDING, Box(0, 0, SIZE[0], row_at(BodyZones(STANDING, SIZE), 0.3)))
    shoulder, heading = portrait.points[Joint.LEFT_SHOULDER], np.array([np.sin(swing), np.cos(swing)])
    torso = torso_length(portrait)
    found = with_likely_elbows(portrait.with_joint("left_elbow", tuple(shoulder + heading * shown * torso)))
    assert np.allclose(found.points[Joint.LEFT_ELBOW], shoulder + heading * UPPER_ARM * torso, atol=0.01)


def test_an_elbow_on_the_head_of_a_portrait_is_dropped_and_other_poses_stay():
    portrait = seen_in(STANDING, Box(0, 0, SIZE[0], row_at(BodyZones(STANDING, SIZE), 0.3)))
    wrong = portrait.with_joint("left_elbow", tuple(portrait.points[Joint.LEFT_EAR]))
    assert np.array_equal(with_likely_elbows(wrong).seen, portrait.seen)
    whole = STANDING.with_joint("left_wrist", None)
    assert np.array_equal(with_likely_elbows(whole).keypoints, whole.keypoints)


def test_the_head_tells_the_size_of_a_portrait_with_narrow_shoulders():
    keypoints = STANDING.keypoints * np.isin(range(len(Joint)), (*HEAD, Joint.NECK, *SHOULDERS))[:, None]
    neck = keypoints[Joint.NECK].copy()
    keypoints[list(SHOULDERS)] += 0.25 * (neck - keypoints[list(SHOULDERS)])
    keypoints[Joint.NECK] += 0.25 * (keypoints[Joint.NOSE] - neck)
    assert 0.85 < torso_length(Pose(keypoints)) / torso_length(STANDING) < 1


def test_scraps_of_cloth_on_the_head_are_hair(friend):
    parsing, hair = friend.parsing.copy(), friend.parsing == Part.HAIR
    scrap = hair & (np.arange(len(hair))[:, None] < hair.any(1).argmax() + 8)
    parsing[scrap] = Part.UPPER
    found = with_loose_ends(np.asarray(friend.image), parsing, zones_of(friend))
    assert (found[scrap] == Part.HAIR).all() and (found[friend.parsing == Part.UPPER] == Part.UPPER).mean() > 0.97


@pytest.mark.parametrize("missing", [["left_wrist"], ["left_elbow"], ["left_elbow", "left_wrist"]])
def test_an_arm_that_a_pose_lacks_is_whole(draw, friend, missing):
    pose = fit_pose(Pose.named("arms-open"), friend.image.size).placed(0.8, (50, 100), friend.image.size)
    for joint in missing:
        pose = pose.with_joint(joint, None)
    body = np.asarray(draw(friend, pose, backdrop="transparent"))[..., 3] > 127
    zones = BodyZones(pose, friend.image.size)
    arm = zones.strokes(0.015, list(zones.points[[Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST]]))
    assert body[arm].mean() > 0.99


def test_a_pose_without_a_face_keeps_the_photos(draw, friend):
    keypoints = friend.pose.keypoints * ~np.isin(range(len(Joint)), HEAD)[:, None]
    face = np.asarray(draw(friend, Pose(keypoints, friend.image.size)), int)[shrunk(friend.parsing == Part.FACE, 8)]
    assert np.abs(np.median(face, 0) - np.median(np.asarray(friend.image)[friend.parsing == Part.FACE], 0)).max() < 20


def test_a_waistband_gives_its_colour_to_the_trousers_below_it(draw, friend):
    zones, lower = zones_of(friend), friend.parsing == Part.LOWER
    green = replace(friend, image=Image.fromarray(np.where(lower[..., None], np.uint8([40, 160, 40]), friend.image)))
    half = down_to(green, zones.top_of(lower) + 0.1)
    image = np.asarray(draw(half, friend.pose, width=friend.image.width, height=friend.image.height), int)
    assert np.percentile(np.abs(image[zones.legs(0.04) & shrunk(lower, 8)] - (40, 160, 40)).max(1), 90) < 30


def test_a_pocket_is_no_part_of_the_weave():
    weave = np.where(np.arange(60)[None, :, None] % 2, 10, -10) * np.ones((60, 1, 3), np.float32)
    with_pocket = weave.copy()
    with_pocket[:10, :10] = 90
    assert np.array_equal(as_weave(weave, 0.3), weave) and as_weave(with_pocket, 0.3).max() == 10


@given(st.tuples(*[st.integers(0, 200)] * 3))
def test_folds_show_on_any_cloth_and_even_light_changes_none(colour):
    cloth = np.full((1, 2, 3), colour, np.float32)
    even, lit = under_light(cloth, np.array([[1, 1.2]], np.float32))[0].astype(int)
    assert np.abs(even - colour).max() <= 1 and 7 < (lit - even).max() < 30
