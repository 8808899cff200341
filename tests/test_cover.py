"""No donor, however torn or skimpy their clothes, bares a torso or hips that the wearer covers."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from drdm_pipeline import Part, Pose
from drdm_pipeline.conditioning.cover import closed, covered_after_moving
from drdm_pipeline.conditioning.layout import HAS_A_CUT, with_part
from drdm_pipeline.people.framing import fit_pose
from drdm_pipeline.people.zones import BodyZones

SIZE = (176, 256)
# Poses in which no arm lies in front of the body.
zones_in = st.sampled_from(["standing", "arms-open", "cheering", "waving"]).map(
    lambda name: BodyZones(fit_pose(Pose.named(name), SIZE), SIZE)
)


def dressed(zones):
    layout = np.zeros(SIZE[::-1], np.uint8)
    layout[zones.arms(0.08)] = Part.ARMS
    layout[zones.legs(0.15)] = Part.LOWER
    layout[zones.core | zones.yoke] = Part.UPPER
    layout[zones.throat & (zones.depth < 0) | zones.head] = Part.FACE
    return layout


def private(zones):
    """From the chest to the tops of the thighs."""
    return (zones.core | zones.legs(0.07)) & (zones.depth > 0.2) & (zones.depth < 1.25)


def is_clothed(layout, region):
    return np.isin(layout[region], (Part.UPPER, Part.LOWER, Part.HAIR)).all()


@given(zones_in, st.sampled_from(HAS_A_CUT), st.integers(0, 2**32 - 1), st.sampled_from([4, 8, 16]))
def test_no_donor_layout_bares_the_body(zones, part, seed, patch):
    patches = np.random.default_rng(seed).integers(0, 8, (256 // patch, 176 // patch), np.uint8)
    donor = patches.repeat(patch, 0).repeat(patch, 1)
    assert is_clothed(with_part(dressed(zones), donor, part, zones), private(zones))


@given(zones_in, st.sampled_from([Part.FACE, Part.ARMS, Part.LEGS, Part.BACKGROUND]))
def test_a_crop_top_is_closed_on_someone_who_is_covered(zones, gap):
    wearer = dressed(zones)
    donor = np.where((wearer == Part.UPPER) & (zones.depth > 0.4), gap, wearer).astype(np.uint8)
    assert is_clothed(with_part(wearer, donor, Part.UPPER, zones), private(zones))


@given(zones_in, zones_in)
def test_a_new_pose_bares_only_what_the_photo_does(before, after):
    def with_midriff(zones):
        return np.where(zones.core & (zones.depth > 0.6) & (zones.depth < 0.8), Part.ARMS, dressed(zones))

    torn = with_midriff(after).astype(np.uint8)
    assert is_clothed(closed(torn, covered_after_moving(dressed(before), before, after), after), private(after))
    kept = closed(torn, covered_after_moving(with_midriff(before), before, after), after)
    assert (kept[after.core & (after.depth > 0.62) & (after.depth < 0.78)] == Part.ARMS).all()
