"""The shadow under the feet."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import Pose
from drdm_pipeline.compositing.ground import ground_shadow
from drdm_pipeline.people.framing import fit_pose
from drdm_pipeline.people.joints import LEG_CHAINS, Joint
from drdm_pipeline.people.masks import grown
from drdm_pipeline.people.resampling import whole
from drdm_pipeline.people.zones import BodyZones

SIZE = (264, 384)
STANDING = fit_pose(Pose.named("hands-on-hips"), SIZE).placed(0.8, (26, 0), SIZE)


def paving(size):
    return Image.fromarray(np.random.default_rng(0).integers(190, 210, (*size[::-1], 3), np.uint8))


def darkness(pose, backdrop):
    body = BodyZones(pose, SIZE).legs(0.1).astype(np.float32)
    shadow = ground_shadow(body, whole(SIZE), pose, backdrop)
    return np.asarray(shadow.mask(SIZE)) / 255 if shadow else np.zeros(SIZE[::-1])


def under(zones, ankle):
    return zones.strokes(0.02, [zones.points[ankle] + (0, 0.12 * zones.torso)] * 2)


@given(st.floats(0.5, 1.1), st.floats(-40, 40))
def test_it_lies_under_each_sole_and_nowhere_else(zoom, shift):
    pose = STANDING.placed(zoom, (shift + SIZE[0] * (1 - zoom) / 2, 0), SIZE)
    zones, shade = BodyZones(pose, SIZE), darkness(pose, paving(SIZE))
    soles = [under(zones, ankle) for *_, ankle in LEG_CHAINS]
    assert all(shade[sole].mean() > 0.15 for sole in soles)
    assert shade[~grown(np.any(soles, 0), 0.75 * zones.torso)].max() < 0.01


def test_a_raised_foot_casts_none():
    lift = (0, 0.7 * BodyZones(STANDING, SIZE).torso)
    pose = STANDING
    for joint in (Joint.LEFT_KNEE, Joint.LEFT_ANKLE):
        pose = pose.with_joint(joint, tuple(pose.points[joint] - lift))
    zones, shade = BodyZones(pose, SIZE), darkness(pose, paving(SIZE))
    assert shade[under(zones, Joint.LEFT_ANKLE)].max() < 0.02 < 0.15 < shade[under(zones, Joint.RIGHT_ANKLE)].mean()


def test_a_flat_backdrop_or_feet_out_of_view_get_none():
    assert not darkness(STANDING, Image.new("RGB", SIZE, "white")).any()
    assert not darkness(STANDING.placed(1, (0, 150), SIZE), paving(SIZE)).any()


@pytest.mark.parametrize("backdrop", ["paving", "white"])
def test_a_person_who_is_moved_stands_on_the_new_ground(bundled, friend, backdrop):
    floor, pose = paving(friend.image.size), friend.pose.placed(0.8, (50, 40), friend.image.size)
    scene = {"parts": {"background": floor}} if backdrop == "paving" else {"backdrop": "white"}
    result = bundled(friend, pose, return_invented=True, **scene)
    body = np.asarray(bundled(friend, pose, backdrop="transparent").images[0])[..., 3] > 0
    sole = np.flatnonzero(body.any(1))[-1]
    below = np.s_[sole + 2 : sole + 5, body[sole - 3]]
    brightness, invented = (np.asarray(each[0])[below].mean() for each in (result.images, result.invented))
    assert (brightness < 170 and invented > 20) if backdrop == "paving" else (brightness == 255 and invented == 0)
