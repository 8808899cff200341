"""Arms and legs as layers of their own: their geometry, and what the bundled weights make of them."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import Blend, Colour, DRDMPipeline, Joint, Part, Person, Pose
from drdm_pipeline.compositing.layers import Painted
from drdm_pipeline.compositing.shoulders import join_shoulder
from drdm_pipeline.conditioning.armless import patch_over
from drdm_pipeline.conditioning.cutting import Figure
from drdm_pipeline.conditioning.own_limbs import OwnLimbs
from drdm_pipeline.conditioning.profiles import profile_of
from drdm_pipeline.conditioning.source import Source
from drdm_pipeline.people.framing import Box, fit_pose
from drdm_pipeline.people.joints import ARM_CHAINS
from drdm_pipeline.people.limbs import STATIONS, Limb, between
from drdm_pipeline.people.masks import grown, is_any, shrunk
from drdm_pipeline.people.parts import PART_COLOURS, SKIN
from drdm_pipeline.people.resampling import whole
from drdm_pipeline.people.rig import ARMS, CHAINS, LEGS, Piece, Rig
from drdm_pipeline.people.zones import BodyZones

SIZE = (264, 384)
SLEEVE, TRUNK, TAN = (255, 0, 255), (0, 200, 0), (200, 140, 100)
angles = st.floats(-np.pi, np.pi)


def near_colour(image, colour, tolerance=70):
    return np.abs(np.asarray(image, float)[..., :3] - colour).max(2) < tolerance


def painted(person, mask, colour):
    return replace(person, image=Image.fromarray(np.where(mask[..., None], np.uint8(colour), person.image)))


def zones_of(pose):
    return BodyZones(pose, tuple(map(int, pose.canvas)))


def with_arm_at(person, elbow, wrist):
    """The left arm's joints, in torsos from its shoulder."""
    shoulder, torso = person.pose.points[Joint.LEFT_SHOULDER], zones_of(person.pose).torso
    pose = person.pose.with_joint("left_elbow", shoulder + torso * np.array(elbow))
    return pose.with_joint("left_wrist", shoulder + torso * np.array(wrist))


def with_arm_out(person):
    """The left arm level at the shoulder, and then upright."""
    return with_arm_at(person, (0.55, 0), (0.6, -0.47))


def in_flat_colours(parsing, zones, bottom=SIZE[1]):
    """The figure and limbs of a photo that ends at `bottom`."""
    person = Person(Image.fromarray(np.array(PART_COLOURS, np.uint8)[parsing]), parsing, zones.pose)
    figure = Figure(parsing, Rig(zones, Box(0, 0, SIZE[0], bottom)))
    return figure, OwnLimbs(person, whole(SIZE), figure)


def doll(pose, radius=0.07, sleeve=1.0):
    """Someone in flat colours, whose sleeves cover that share of the upper arm."""
    zones = BodyZones(pose, SIZE)
    parsing = np.uint8(Part.LOWER) * zones.legs(0.14)
    parsing[zones.arms(radius)] = Part.ARMS
    sleeves = [
        [zones.points[top], zones.points[top] * (1 - sleeve) + zones.points[elbow] * sleeve]
        for top, elbow, _ in ARM_CHAINS
    ]
    parsing[zones.strokes(radius + 0.02, *sleeves) | zones.chest | zones.core] = Part.UPPER
    return in_flat_colours(parsing, zones)


@given(angles, st.floats(-2.2, 2.2), st.sampled_from([-1, 1]), st.floats(-0.2, 2.2), st.floats(-0.1, 0.1))
def test_a_place_on_a_limb_is_found_again(heading, bend, side, along, across):
    assume(abs(along - 1) > 0.5)
    middle = 55 * np.exp(1j * heading)
    limb = Limb(0j, middle, middle + 50 * np.exp(1j * (heading + bend)), side * 100j)
    assert np.allclose(np.ravel(limb.locate(limb.place(np.array([along]), across))), (along, across), atol=0.01)


@given(angles, st.floats(-1.6, 1.6))
def test_a_bent_limb_has_no_tear_outside_its_joint(heading, bend):
    limb = Limb(0j, 55 * np.exp(1j * heading), 55 * np.exp(1j * heading) + 50 * np.exp(1j * (heading + bend)), 100j)
    outside = -0.08 if bend > 0 else 0.08
    along, across = limb.locate(limb.place(np.linspace(0, 2, 200), outside))
    assert np.abs(np.diff(along)).max() < 0.03 and np.allclose(across, outside, atol=0.025)


@given(angles, st.booleans())
def test_a_tip_is_found_again(heading, is_left):
    tip, local = Limb(0j, 5j, 5j + np.exp(1j * heading), 80j if is_left else -80j).tip(), np.array([0.7 + 0.2j])
    assert np.allclose(tip.local(tip.place(local)), local, atol=1e-4)


@given(st.sampled_from(["arms-open", "cheering", "hands-on-hips"]), st.floats(0.05, 0.1), st.floats(0.4, 0.9))
def test_an_arms_width_and_the_end_of_its_sleeve_are_measured(name, radius, sleeve):
    _, limbs = doll(fit_pose(Pose.named(name), SIZE), radius, sleeve)
    for arm in ARMS:
        assert np.median(limbs[arm].widths[between(1.3, 1.7)]) == pytest.approx(2 * radius, abs=0.035)
        assert np.mean(limbs[arm].hem) == pytest.approx(sleeve + (radius + 0.01) / 0.55, abs=0.15)
        profile = profile_of(arm, limbs[arm], limbs[arm], limbs[arm].hem)
        assert (np.diff(profile.skin) > 0).all() and (np.abs(profile.cloth) > np.abs(profile.skin)).all()


@given(st.sampled_from(["standing", "arms-crossed", "hands-on-hips", "waving"]))
def test_the_body_behind_the_arms_is_whole_and_clothed(name):
    figure, limbs = doll(fit_pose(Pose.named(name), SIZE))
    zones = figure.rig.zones
    patch = patch_over(limbs.covered_by(ARMS), figure.parsing, zones)
    assert is_any(patch.parsing[zones.core], (Part.UPPER, Part.LOWER)).all()
    assert not (patch.parsing == Part.ARMS).any() and np.array_equal(
        patch.parsing[~patch.changed], figure.parsing[~patch.changed]
    )


@given(st.lists(st.tuples(st.integers(-50, 400), st.integers(-50, 400), st.booleans()), min_size=18, max_size=18))
def test_any_heap_of_joints_gives_finite_limbs(keypoints):
    figure, limbs = doll(Pose(np.array(keypoints), SIZE))
    for piece in CHAINS:
        profile = profile_of(piece, limbs[piece], limbs.clearer(piece), limbs[piece].hem)
        assert np.isfinite([profile.skin, profile.cloth]).all() and len(profile.skin) == len(STATIONS)
        assert limbs.tip(piece) is None or np.isfinite(limbs.tip(piece).tip.reach)
    assert np.isfinite(patch_over(limbs.covered_by(ARMS), figure.parsing, figure.rig.zones).detours).all()


@pytest.fixture
def two_tone(friend):
    """In a top with long sleeves of another colour than its trunk."""
    zones = zones_of(friend.pose)
    arms = is_any(friend.parsing, (Part.ARMS, Part.UPPER)) & zones.arms(0.14) & ~zones.hands & (zones.depth < 1.1)
    sleeves = arms & ((friend.parsing == Part.ARMS) | ~grown(zones.chest, 0.02 * zones.torso) & (zones.depth < 0.4))
    person = painted(painted(friend, friend.parsing == Part.UPPER, TRUNK), sleeves, SLEEVE)
    return replace(person, parsing=np.where(sleeves, Part.UPPER, friend.parsing))


def test_a_sleeve_goes_with_its_arm_and_leaves_nothing_on_the_trunk(bundled, two_tone):
    pose = with_arm_out(two_tone)
    result, zones = bundled(two_tone, pose, return_invented=True), zones_of(pose)
    image, (shoulder, elbow, wrist) = result.images[0], pose.points[list(CHAINS[Piece.LEFT_ARM])]
    arm = zones.strokes(0.03, [(shoulder + 2 * elbow) / 3, elbow, (elbow + wrist) / 2])
    assert near_colour(image, SLEEVE)[arm].mean() > 0.98 and np.asarray(result.invented[0])[arm].mean() < 40
    flank = (zones.depth > 0.45) & (np.arange(image.width) > zones.neck[0])
    assert not near_colour(image, SLEEVE, 110)[flank].any()


def test_a_back_takes_the_trunks_cloth_and_not_the_sleeves(draw, two_tone):
    keypoints = two_tone.pose.keypoints * (-1, 1, 1) + (two_tone.image.width, 0, 0)
    behind = Pose(keypoints, two_tone.image.size)
    zones = zones_of(behind)
    assert near_colour(draw(two_tone, behind), TRUNK)[zones.core & (np.abs(zones.depth - 0.5) < 0.2)].mean() > 0.95


@pytest.mark.parametrize("way", [1, -1])
def test_side_on_the_far_arm_is_behind_the_body(draw, two_tone, way):
    pose, torso = two_tone.pose, zones_of(two_tone.pose).torso
    neck = pose.points[Joint.NECK]
    pose = Pose(pose.keypoints * (0.2, 1, 1) + (0.8 * neck[0], 0, 0), pose.canvas)
    pose = pose.with_joint("nose", pose.points[Joint.NOSE] + (0.15 * way * torso, 0))
    near, far = ARM_CHAINS[::way]
    for (_, elbow, wrist), swing in ((near, -way), (far, 0)):
        pose = pose.with_joint(elbow, neck + np.array([0.45 * swing, 0.45]) * torso)
        pose = pose.with_joint(wrist, neck + np.array([0.8 * swing, 0.9]) * torso)
    image, zones = draw(two_tone, pose), zones_of(pose)
    assert near_colour(image, TRUNK)[zones.strokes(0.03, list(pose.points[list(far[1:])])) & (zones.depth < 0.7)].all()
    assert near_colour(image, SLEEVE)[zones.strokes(0.03, [pose.points[near[1]]] * 2)].all()


def test_a_blend_of_two_tops_reaches_the_sleeves(draw, two_tone):
    pose = with_arm_out(two_tone)
    image = draw(two_tone, pose, {"upper": Blend(two_tone, Colour((255, 255, 0)), 0.5)})
    x, y = ((pose.points[Joint.LEFT_ELBOW] + pose.points[Joint.LEFT_WRIST]) / 2).astype(int)
    assert np.allclose(image.getpixel((x, y)), (255, 128, 128), atol=35)


def test_a_vest_leaves_no_dark_band_where_the_own_arm_goes_on(draw, me):
    wearer, zones = painted(me, is_any(me.parsing, SKIN), TAN), zones_of(me.pose)
    sleeves = (me.parsing == Part.UPPER) & zones.arms() & (np.abs(zones.across) > 0.27)
    vest = replace(me, parsing=np.where(sleeves, np.uint8(Part.ARMS), me.parsing))
    image = np.asarray(draw(wearer, None, {"upper": vest}), int)
    below_sleeve = shrunk(me.parsing == Part.ARMS, 0.04 * zones.torso) & (zones.depth > 0.33) & ~zones.hands
    assert np.percentile(image[below_sleeve, 0], 3) > TAN[0] - 10


def test_an_arm_that_a_swap_bares_is_round_and_of_the_wearers_skin(draw, two_tone, me):
    wearer = painted(two_tone, is_any(two_tone.parsing, SKIN), TAN)
    image, zones = draw(wearer, None, {"upper": me}), zones_of(wearer.pose)
    elbow, wrist = wearer.pose.points[[Joint.LEFT_ELBOW, Joint.LEFT_WRIST]]
    forearm = zones.strokes(0.03, [elbow, (elbow + wrist) / 2])
    assert not near_colour(image, SLEEVE).any() and near_colour(image, TAN, 45)[forearm].mean() > 0.9
    skin = shrunk(near_colour(image, TAN, 60), 2) & grown(forearm, 0.05 * zones.torso)
    assert np.asarray(image.convert("L"))[skin].std() > 5
    hand = shrunk(wearer.parsing == Part.ARMS, 3) & zones.hands & (zones.depth > 1.31)
    assert hand.any() and np.array_equal(np.asarray(image)[hand], np.asarray(wearer.image)[hand])


def test_a_sleeve_covers_the_arm_that_it_is_put_on(draw, me, two_tone):
    wearer = painted(me, me.parsing == Part.ARMS, (0, 255, 255))
    zones, image = zones_of(me.pose), draw(wearer, None, {"upper": two_tone})
    assert not near_colour(image, (0, 255, 255))[zones.depth < 0.8].any()


def test_the_hand_that_shows_stands_in_for_the_one_that_does_not(draw, friend):
    zones = zones_of(friend.pose)
    left = grown(zones.hand(Joint.LEFT_ELBOW, Joint.LEFT_WRIST), 8) & (friend.parsing == Part.ARMS)
    right = zones.hand(Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST) & (friend.parsing == Part.ARMS)
    person = replace(painted(friend, right, SLEEVE), parsing=np.where(left, Part.BACKGROUND, friend.parsing))
    pose = with_arm_at(friend, (0.3, 0.45), (0.65, 0.75))
    moved = zones_of(pose).hand(Joint.LEFT_ELBOW, Joint.LEFT_WRIST)
    assert near_colour(draw(person, pose), SLEEVE)[moved].sum() > 0.5 * right.sum()


def test_a_hand_that_hung_opens_when_it_is_held_up_and_matches_its_wrist(draw, friend):
    hands = zones_of(friend.pose).hands
    person = painted(
        painted(friend, is_any(friend.parsing, SKIN), TRUNK), hands & (friend.parsing == Part.ARMS), SLEEVE
    )
    pose = with_arm_out(friend)
    image, raised = draw(person, pose), zones_of(pose).hand(Joint.LEFT_ELBOW, Joint.LEFT_WRIST, 0.1)
    assert near_colour(image, TRUNK)[raised].mean() > 0.3 and not near_colour(image, SLEEVE)[raised].any()


def test_a_hand_that_the_photo_cuts_off_is_not_copied(friend):
    zones = zones_of(friend.pose)
    fingertips = int(Box.of_mask(zones.hands & (friend.parsing == Part.ARMS)).bottom)
    tips = []
    for bottom in (fingertips + 20, fingertips - 12):
        person = Person(friend.image.crop((0, 0, friend.image.width, bottom)), friend.parsing[:bottom], friend.pose)
        tips.append(Source.framing(person, (176, 256), torch.device("cpu")).limbs.tip(Piece.LEFT_ARM))
    assert tips[0] and not tips[1]


def test_a_folded_arm_keeps_its_forearm_whole_and_draws_no_line(draw, friend):
    person = painted(friend, grown(friend.parsing == Part.ARMS, 2), SLEEVE)
    pose = with_arm_at(friend, (0.1, 0.55), (0.06, 0.1))
    zones, skin = zones_of(pose), near_colour(draw(person, pose), SLEEVE)
    assert skin[zones.strokes(0.035, list(pose.points[[Joint.LEFT_ELBOW, Joint.LEFT_WRIST]]))].mean() > 0.98
    assert not skin[~grown(zones.arms() | zones.hands, 0.05 * zones.torso)].any()


def test_a_bare_arm_that_reaches_across_is_in_front_of_a_vest(draw, me):
    zones = zones_of(me.pose)
    arms = (me.parsing == Part.ARMS) | (me.parsing == Part.UPPER) & zones.arms() & (np.abs(zones.across) > 0.27)
    person = replace(painted(me, arms, SLEEVE), parsing=np.where(arms, np.uint8(Part.ARMS), me.parsing))
    pose = with_arm_at(me, (-0.35, 0.4), (-0.75, 0.6))
    shoulder, elbow = pose.points[[Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW]]
    upper_arm = zones_of(pose).strokes(0.02, [0.6 * shoulder + 0.4 * elbow, elbow])
    assert near_colour(draw(person, pose), SLEEVE, 100)[upper_arm].mean() > 0.95


@given(st.floats(0.3, 0.5))
def test_a_slit_does_not_run_up_to_the_shoulder(swing):
    window, root = whole((200, 200)), 100 + 50j
    arm = Limb(root, root + 55j * np.exp(-1j * swing), root + 100j * np.exp(-1j * swing), -100j)
    along, across = arm.locate(window.centres)
    body = (window.centres.real < 94) & (window.centres.imag > 42) | (np.abs(across) < 0.07) & (along > -0.1)
    figure = Painted(np.full((200, 200, 3), 200, np.uint8) * body[..., None], np.float32(body), np.float32(body))
    join_shoulder(figure, arm, np.zeros(body.shape, np.uint8), window, window)
    assert not body[61, 94:100].all() and (figure.body[61, 94:100] > 0.9).all()
    assert (figure.pixels[61, 94:100] > 140).all() and np.array_equal(figure.body[95:], body[95:])


def test_a_half_length_photo_gets_two_legs_in_its_own_trousers_and_shoes(bundled, draw, friend):
    trousers = painted(friend, grown(friend.parsing == Part.LOWER, 1), SLEEVE)
    half = bundled.annotate(trousers.image.crop((0, 0, 528, 470)))
    pose = fit_pose(Pose.named("hands-on-hips"), friend.image.size)
    image, zones = draw(half, Pose(pose.keypoints, pose.canvas), width=528, height=768), zones_of(pose)
    for knee, ankle in ((Joint.LEFT_KNEE, Joint.LEFT_ANKLE), (Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE)):
        knee, ankle = pose.points[knee], pose.points[ankle]
        assert near_colour(image, SLEEVE)[zones.strokes(0.04, [knee, (knee + 3 * ankle) / 4])].mean() > 0.95
        shoe = zones.strokes(0.03, [np.add(ankle, (0, 0.14 * zones.torso))] * 2)
        assert np.asarray(image.convert("L"))[shoe].mean() < 90


@pytest.mark.parametrize("bare_from", [-1, 0], ids=["both", "one"])
def test_a_sliver_of_thigh_at_the_photos_edge_tells_shorts_from_trousers(bare_from):
    zones = BodyZones(fit_pose(Pose.named("standing"), SIZE), SIZE)
    bottom = round(zones.hips[1] + 0.5 * zones.torso)
    parsing = np.uint8(Part.LOWER) * zones.legs(0.1)
    parsing[bottom:] = Part.BACKGROUND
    sliver = slice(round(bottom - 0.08 * zones.torso), bottom)
    parsing[sliver][((parsing > 0) & (zones.across > bare_from))[sliver]] = Part.LEGS
    _, limbs = in_flat_colours(parsing, zones, bottom)
    assert all(0.4 < max(limbs[leg].hem) < 0.7 for leg in LEGS)


def test_a_belt_that_is_taken_for_skin_goes_with_the_old_top(draw, friend, me):
    zones = zones_of(friend.pose)
    belt = zones.chest & (np.abs(zones.depth - 0.6) < 0.05)
    wearer = replace(painted(friend, belt, SLEEVE), parsing=np.where(belt, Part.ARMS, friend.parsing))
    assert not near_colour(draw(wearer, None, {"upper": me}), SLEEVE)[zones.core].any()


def test_the_networks_own_picture_has_all_its_limbs(bundled, me):
    unretouched = DRDMPipeline(**bundled.components, default_steps=bundled.config.default_steps)
    first, second = (
        pipe(me, "cheering", generator=torch.Generator().manual_seed(0), output_type="latent").images
        for pipe in (bundled, unretouched)
    )
    assert torch.equal(first, second)
