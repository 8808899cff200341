"""The geometry that carries a photo's own pixels into a new pose."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drdm_pipeline import Joint, Part, Pose
from drdm_pipeline.conditioning.crowd import largest_person
from drdm_pipeline.conditioning.cutting import NOBODY, Figure, cut
from drdm_pipeline.conditioning.loose_ends import with_loose_ends
from drdm_pipeline.conditioning.motion import Moved
from drdm_pipeline.conditioning.puppetry import with_puppet
from drdm_pipeline.conditioning.viewpoints import nearest_view, shares_by_sight
from drdm_pipeline.people.anatomy import facing, size_ratio
from drdm_pipeline.people.build import with_breadth
from drdm_pipeline.people.framing import Box, fit_pose
from drdm_pipeline.people.joints import ARM_CHAINS, HEAD, LEG_CHAINS, LIMB_BONES
from drdm_pipeline.people.named_poses import POSE_NAMES
from drdm_pipeline.people.placing import placed
from drdm_pipeline.people.puppet import Puppet
from drdm_pipeline.people.rig import CHAINS, LEGS, Piece, Rig
from drdm_pipeline.people.zones import BodyZones

SIZE = (176, 256)
poses = st.sampled_from(POSE_NAMES).map(lambda name: fit_pose(Pose.named(name), SIZE))
STANDING = fit_pose(Pose.named("standing"), SIZE)


def rig(pose):
    return Rig(BodyZones(pose, SIZE), Box(0, 0, *SIZE))


def turned(pose):
    return Pose(pose.keypoints * (-1, 1, 1) + (SIZE[0], 0, 0), SIZE)


def broadened(pose, factor):
    return Pose(pose.keypoints * (factor, 1, 1), SIZE)


@given(poses, st.floats(0.5, 1.5), st.floats(-30, 30))
def test_a_pose_that_is_only_moved_and_scaled_moves_every_piece_alike(pose, zoom, shift):
    target = rig(pose.placed(zoom, (shift, -shift), SIZE))
    for flow in Puppet(rig(pose), target).flows():
        assert flow.trusted.all()
        assert np.abs(flow.points - (target.pixels - shift * (1 - 1j)) / zoom).max() < 0.05


@given(poses)
def test_turning_round_mirrors_the_body_but_does_not_copy_the_face(pose):
    *body, head = Puppet(rig(pose), target := rig(turned(pose))).flows()
    assert not head.trusted.any()
    for flow in body:
        assert np.abs(flow.points - (SIZE[0] - target.pixels.conj())).max() < 0.05


@given(poses, poses)
def test_wrists_and_ankles_are_read_from_wrists_and_ankles(source, target):
    flows = Puppet(rig(source), rig(target)).flows()
    for piece, (_, _, end) in CHAINS.items():
        column, row = target.points[end].astype(int)
        assert abs(flows[piece].points[row, column] - complex(*source.points[end])) < 2


@given(st.lists(st.tuples(st.integers(-50, 300), st.integers(-50, 300), st.booleans()), min_size=18, max_size=18))
def test_any_heap_of_joints_gives_finite_flows(keypoints):
    heap = Pose(np.array(keypoints), SIZE)
    for source, target in ((heap, STANDING), (STANDING, heap)):
        assert all(np.isfinite(flow.points).all() for flow in Puppet(rig(source), rig(target)).flows())
        assert np.isfinite(with_breadth(source, target).keypoints).all()


def test_a_forearm_that_points_at_the_camera_is_left_to_the_aligner():
    elbow, wrist = STANDING.points[[Joint.LEFT_ELBOW, Joint.LEFT_WRIST]]
    arm = Puppet(rig(STANDING.with_joint("left_wrist", elbow + 0.3 * (wrist - elbow))), rig(STANDING)).flows()
    column, row = ((elbow + wrist) / 2).astype(int)
    assert not arm[Piece.LEFT_ARM].trusted[row, column] and arm[Piece.TRUNK].trusted.all()


def test_a_sleeve_goes_with_its_arm_and_a_trouser_leg_with_its_leg():
    zones = BodyZones(pose := fit_pose(Pose.named("arms-open"), SIZE), SIZE)
    parsing = np.uint8(Part.LOWER) * zones.legs(0.1)
    parsing[zones.arms(0.08) | (zones.trunk & (zones.depth < 1))] = Part.UPPER
    owners = cut(parsing, rig(pose))
    assert np.array_equal(owners == NOBODY, parsing == Part.BACKGROUND)
    for piece, (_, middle, _) in CHAINS.items():
        assert owners[tuple(pose.points[middle, ::-1].astype(int))] == piece
    assert (owners[zones.core & (parsing == Part.UPPER)] == Piece.TRUNK).all()


@given(poses, st.floats(0.3, 3))
def test_size_is_measured_past_one_foreshortened_limb(pose, zoom):
    other = pose.with_joint("left_wrist", pose.points[Joint.LEFT_ELBOW] + 1).placed(zoom, (0, 0), None)
    assert size_ratio(other, pose) == pytest.approx(zoom, rel=0.01)


@given(poses)
def test_someone_elses_pose_takes_the_persons_breadth_and_their_own_stays(pose):
    assert np.array_equal(with_breadth(pose, broadened(pose, 1.03)).keypoints, pose.keypoints)
    assert np.array_equal(with_breadth(profile := broadened(pose, 0.3), pose).keypoints, profile.keypoints)
    fitted = with_breadth(pose, model := broadened(STANDING, 0.8))
    assert facing(model) <= facing(fitted) < facing(model) * 1.12 < facing(pose)
    arms = np.array([bone for bone in LIMB_BONES if bone[1] in np.ravel(ARM_CHAINS)]).T
    assert np.allclose(np.subtract(*fitted.points[arms]), np.subtract(*pose.points[arms]), atol=1e-3)


def test_a_named_pose_is_taken_where_the_person_stands_and_any_other_keeps_its_framing():
    own, waving = STANDING.placed(1, (700, 200), (1000, 500)), Pose.named("waving").mirrored()
    (in_place,), (framed,) = placed([waving], own), placed([Pose(waving.keypoints, waving.canvas)], own)
    assert np.allclose(in_place.points[Joint.NECK], own.points[Joint.NECK], atol=1)
    assert framed.points[Joint.NECK, 0] == pytest.approx(500)


def test_the_view_that_faces_the_same_way_and_shows_the_legs_is_nearest():
    cropped = Pose(STANDING.keypoints * (STANDING.points[:, 1:] < 150))
    assert nearest_view([STANDING, turned(STANDING)], turned(STANDING)) == 1
    assert nearest_view([STANDING, turned(STANDING), STANDING], STANDING) == 0
    assert nearest_view([cropped, STANDING], STANDING) == 1


def test_another_view_gets_only_what_it_shows_clearly_better():
    nearest = np.ones((40, 60))
    nearest[:, 30:] = 0
    shares = shares_by_sight([nearest, np.ones((40, 60))])
    assert np.allclose(shares.sum(0), 1) and shares[0, :, :20].min() > 0.99 and shares[1, :, 42:].min() > 0.99


def test_ears_and_a_bare_shoulder_are_not_more_people():
    parsing = np.zeros((120, 80), np.uint8)
    parsing[40:, 10:70], parsing[5:60, 30:50] = Part.UPPER, Part.HAIR
    parsing[20:27, 27:30] = parsing[20:27, 50:53] = Part.FACE
    pixels = np.zeros((120, 80, 3), np.uint8)
    assert np.array_equal(largest_person(pixels, parsing), parsing > 0)
    parsing[40:58, 50:68] = parsing[40:58, 12:30] = Part.FACE
    assert np.array_equal(largest_person(pixels, parsing), parsing > 0)


def test_hair_goes_on_over_a_top_as_far_as_its_colour():
    zones = BodyZones(STANDING, SIZE)
    (x, y), parsing = zones.neck.astype(int), np.uint8(Part.UPPER) * (zones.trunk | zones.yoke)
    pixels = np.full((256, 176, 3), (40, 90, 200), np.uint8)
    pixels[y - 25 : y + 15, x - 14 : x - 6] = 110, 70, 30
    parsing[y - 25 : y + 3, x - 14 : x - 6] = Part.HAIR
    hair = with_loose_ends(pixels, parsing, zones) == Part.HAIR
    assert hair[y + 3 : y + 13, x - 12 : x - 8].all() and not hair[pixels[..., 2] == 200].any()


@given(poses, st.floats(-8, 8), st.floats(-4, 4))
def test_a_collar_stays_on_the_neck_when_the_head_moves(pose, right, down):
    keypoints = pose.keypoints.copy()
    keypoints[list(HEAD), :2] += right, down
    flows = Puppet(source := rig(pose), target := rig(Pose(keypoints, SIZE))).flows()
    collar = target.zones.neckline & (target.zones.depth > -0.3)
    assert np.abs(flows[Piece.TRUNK].points - flows[Piece.HEAD].points)[collar].max() < 0.01
    belly = (target.zones.depth > 0.3) & target.zones.core
    assert np.abs(flows[Piece.TRUNK].points - source.pixels)[belly].max() < 0.05


@given(st.floats(0.4, 1))
def test_a_body_that_turns_part_way_keeps_its_own_trunk_and_face(breadth):
    keypoints = broadened(STANDING, breadth).keypoints.copy()
    keypoints[Joint.NOSE, 0] += 3
    for source, target in ((STANDING, Pose(keypoints, SIZE)), (Pose(keypoints, SIZE), STANDING)):
        flows = Puppet(rig(source), rig(target)).flows()
        assert flows[Piece.HEAD].trusted.all() and flows[Piece.TRUNK].trusted.all()
    assert not Puppet(rig(broadened(STANDING, 0.1)), rig(STANDING)).flows()[Piece.TRUNK].trusted.any()


def test_a_skirt_ends_at_its_own_hem_whatever_the_aligner_draws():
    def in_skirt(zones, hem):
        parsing = np.uint8(Part.LEGS) * zones.legs(0.09)
        parsing[(np.abs(zones.across) < 0.4) & (zones.depth > 0) & (zones.depth < hem)] = Part.LOWER
        return np.where((parsing > 0) & (zones.depth < 0.9), np.uint8(Part.UPPER), parsing)

    source, target = rig(STANDING), rig(fit_pose(Pose.named("hands-on-hips"), SIZE))
    in_trousers = np.where(in_skirt(target.zones, 1.3) == Part.LEGS, np.uint8(Part.LOWER), in_skirt(target.zones, 1.3))
    figure = Figure(in_skirt(source.zones, 1.7), source)
    layout = with_puppet(in_trousers, Moved.in_place(in_trousers).motion, figure, target).layout
    cloth, depth = layout == Part.LOWER, target.zones.depth
    assert not cloth[depth > 1.78].any() and cloth[target.zones.legs(0.08) & (depth > 1) & (depth < 1.6)].all()


@given(st.floats(-0.1, 0.1), st.floats(-0.1, 0.1), st.booleans())
def test_hips_stay_in_one_piece_when_the_thighs_swing_little(right, left, is_half_length):
    keypoints, torso = STANDING.keypoints.copy(), rig(STANDING).torso
    for (_, knee, ankle), swing in zip(LEG_CHAINS, (right, left), strict=True):
        keypoints[[knee, ankle], 0] += swing * torso
    seen = 1 - is_half_length * (STANDING.points[:, 1:] > STANDING.points[Joint.LEFT_HIP, 1] + 0.5 * torso)
    source, target = (rig(Pose(each * seen, SIZE)) for each in (STANDING.keypoints, keypoints))
    flows = Puppet(source, target).flows()
    hips = target.zones.trunk & (target.zones.depth > 0.9) & (target.zones.depth < 1.2)
    assert all(np.abs(flows[leg].points - flows[Piece.TRUNK].points)[hips].max() < 0.01 for leg in LEGS)
