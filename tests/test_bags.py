"""Bags are found, kept out of swaps, and carried along."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from drdm_pipeline import Colour, InputError, Joint, NoPersonError, Part
from drdm_pipeline.formats.previews import shrunk_person
from drdm_pipeline.people.masks import shrunk
from drdm_pipeline.people.zones import BodyZones
from drdm_pipeline.rendering import PeopleRenderer

LEATHER = (255, 0, 255)


def leather_in(image):
    return np.abs(np.asarray(image, float)[..., :3] - LEATHER).max(2) < 70


def centre_of(mask):
    return np.argwhere(mask).mean(0)[::-1]


def with_bag(person, centre):
    """As the annotator gives it: the parsing takes the bag for trousers."""
    bag = BodyZones(person.pose, person.image.size).strokes(0.2, [centre, centre])
    image = Image.fromarray(np.where(bag[..., None], np.uint8(LEATHER), person.image))
    return replace(person, image=image, parsing=np.where(bag, Part.LOWER, person.parsing), bags=bag)


@pytest.fixture
def shopper(friend):
    return with_bag(friend, friend.pose.points[Joint.LEFT_WRIST] + (0, 115))


def arm_out(pose):
    shoulder = pose.points[Joint.LEFT_SHOULDER]
    return pose.with_joint("left_elbow", np.add(shoulder, (50, 80))).with_joint(
        "left_wrist", np.add(shoulder, (120, 120))
    )


def test_a_bag_goes_with_the_hand_that_holds_it(draw, shopper):
    pose = arm_out(shopper.pose)
    bag = leather_in(draw(shopper, pose))
    assert 0.8 < bag.sum() / shopper.bags.sum() < 1.25 and not bag[shopper.bags].any()
    across, down = centre_of(bag) - pose.points[Joint.LEFT_WRIST]
    assert abs(across) < 50 and 60 < down < 140


def test_a_raised_bag_does_not_cover_the_face(draw, shopper):
    nose, shoulder = shopper.pose.points[[Joint.NOSE, Joint.LEFT_SHOULDER]]
    pose = shopper.pose.with_joint("left_elbow", np.add(shoulder, (30, -80)))
    bag = leather_in(draw(shopper, pose.with_joint("left_wrist", np.add(nose, (25, -100)))))
    assert bag.sum() > 500 and not bag[shrunk(shopper.parsing == Part.FACE, 6)].any()


def test_a_bag_that_no_hand_holds_stays_on_the_hip(draw, friend):
    person = with_bag(friend, BodyZones(friend.pose, friend.image.size).hips - (0, 10))
    bag = leather_in(draw(person, arm_out(person.pose)))
    assert np.linalg.norm(centre_of(bag) - centre_of(person.bags)) < 6


@pytest.mark.parametrize("backdrop", ["photo", "transparent"])
def test_a_swap_neither_changes_a_bag_nor_brings_one(draw, shopper, me, backdrop):
    dyed, inside = (
        np.asarray(draw(shopper, None, {"lower": Colour("green")}, backdrop=backdrop)),
        shrunk(shopper.bags, 4),
    )
    assert (dyed[inside] == (*LEATHER, 255)[: dyed.shape[2]]).all()
    assert not leather_in(draw(me, None, {"lower": shopper}, backdrop=backdrop)).any()


def test_a_bag_is_scaled_with_its_photo_and_must_fit_it(draw, shopper):
    assert np.array_equal(draw(shopper), shopper.image)
    small = shrunk_person(shopper, 384)
    assert leather_in(small.image)[small.bags].mean() > 0.9
    assert (
        np.linalg.norm(2 * centre_of(leather_in(draw(shopper, shopper.pose, height=384))) - centre_of(shopper.bags)) < 4
    )
    with pytest.raises(InputError, match="mask of bags"):
        replace(small, bags=shopper.bags)


def test_the_annotator_finds_rendered_bags(bundled, me, friend, dancer):
    assert me.bags is friend.bags is dancer.bags is None
    pairs = PeopleRenderer(variety=1.0).pairs(24, seed=10_001)
    largest = pairs.bags[:, 0].sum((1, 2)).argsort(descending=True)[:4]
    overlaps = []
    for pixels, truth in zip(pairs.image[largest, 0], pairs.bags[largest, 0].numpy(), strict=True):
        try:
            found = bundled.annotate(Image.fromarray(pixels.permute(1, 2, 0).numpy())).bags
        except NoPersonError:
            found = None
        overlaps.append(0 if found is None else (found & truth).sum() / (found | truth).sum())
    assert np.median(overlaps) > 0.6
