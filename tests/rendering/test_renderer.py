from dataclasses import fields

import pytest
import torch
import torch.nn.functional as F

from drdm_pipeline.errors import InputError
from drdm_pipeline.people.joints import Joint
from drdm_pipeline.people.parts import Part
from drdm_pipeline.rendering import PeopleRenderer, RenderedPairs
from drdm_pipeline.rendering.extras import Extras

COUNT, WIDTH, HEIGHT = 24, 88, 128
VARIETY = 0.8


@pytest.fixture(scope="module")
def renderer():
    return PeopleRenderer(size=(WIDTH, HEIGHT), variety=VARIETY)


@pytest.fixture(scope="module")
def pairs(renderer):
    return renderer.pairs(COUNT, seed=0)


def identical(first, second):
    return all(torch.equal(getattr(first, field.name), getattr(second, field.name)) for field in fields(RenderedPairs))


def from_other_view(values, flow):
    """`values` [count, 2, channels, height, width], fetched from the other view along the flow."""
    grid = flow.flatten(0, 1).permute(0, 2, 3, 1).float()
    fetched = F.grid_sample(values.flip(1).flatten(0, 1).float(), grid, mode="nearest", align_corners=False)
    return fetched.view(values.shape)


def parts_under(pairs, joint):
    keypoints = pairs.keypoints[:, :, joint]
    person, view = keypoints[..., 2].nonzero().unbind(1)
    x, y, _ = keypoints[person, view].long().unbind(1)
    return pairs.parsing[person, view, y, x]


def test_shapes_and_types(pairs):
    assert {name: (tensor.shape, tensor.dtype) for name, tensor in vars(pairs).items()} == {
        "image": ((COUNT, 2, 3, HEIGHT, WIDTH), torch.uint8),
        "parsing": ((COUNT, 2, HEIGHT, WIDTH), torch.uint8),
        "keypoints": ((COUNT, 2, 18, 3), torch.float32),
        "flow": ((COUNT, 2, 2, HEIGHT, WIDTH), torch.float16),
        "visible": ((COUNT, 2, HEIGHT, WIDTH), torch.bool),
        "bags": ((COUNT, 2, HEIGHT, WIDTH), torch.bool),
    }
    assert pairs.parsing.unique().tolist() == list(Part)


def test_the_seed_alone_decides_the_pixels(renderer):
    first = renderer.pairs(2, seed=1)
    assert not torch.equal(first.image, renderer.pairs(2, seed=2).image)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(99)
        assert identical(first, renderer.pairs(2, seed=1))


def test_extras_leave_the_other_people_as_they_were():
    plain, mixed = (PeopleRenderer(size=(48, 64), variety=variety).pairs(8, seed=0) for variety in (0, 0.5))
    unchanged = (plain.image == mixed.image).flatten(1).all(1)
    assert torch.equal(unchanged, ~Extras.for_share(0.5, 8, seed=0).varied[:, 0])
    assert 0 < unchanged.sum() < 8


def test_the_global_generator_is_untouched(renderer):
    before = torch.get_rng_state()
    renderer.pairs(1, seed=1)
    assert torch.equal(before, torch.get_rng_state())


def test_mixed_precision_changes_nothing(renderer):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        under_autocast = renderer.pairs(1, seed=1)
    assert identical(under_autocast, renderer.pairs(1, seed=1))


def test_every_tensor_is_made_on_the_renderers_device(renderer):
    # A tensor made without naming its device lands on "meta" here, as it would land on the CPU beside a GPU.
    with torch.device("meta"):
        elsewhere = PeopleRenderer("cpu", (WIDTH, HEIGHT), VARIETY).pairs(1, seed=1)
    assert identical(elsewhere, renderer.pairs(1, seed=1))


@pytest.mark.parametrize("size", [(48, 64), (256, 256), (101, 147)])
def test_a_seed_shows_the_same_person_at_any_size(renderer, size):
    def centred(keypoints, width, height):
        return (keypoints[..., :2] - torch.tensor([width, height]) / 2) / height

    def top_colour(rendered):
        return rendered.image.movedim(2, -1)[rendered.parsing == Part.UPPER].float().mean(0)

    usual, resized = renderer.pairs(1, seed=3), PeopleRenderer(size=size, variety=VARIETY).pairs(1, seed=3)
    assert resized.image.shape[-2:] == size[::-1]
    torch.testing.assert_close(centred(resized.keypoints, *size), centred(usual.keypoints, WIDTH, HEIGHT))
    torch.testing.assert_close(top_colour(resized), top_colour(usual), atol=12, rtol=0)


def test_flow_carries_parts_onto_the_same_parts(pairs):
    same = from_other_view(pairs.parsing[:, :, None], pairs.flow)[:, :, 0] == pairs.parsing
    assert same[pairs.visible].float().mean() > 0.95
    for part in set(Part) - {Part.BACKGROUND}:
        assert same[pairs.visible & (pairs.parsing == part)].float().mean() > 0.85, part.name


def test_flow_carries_colours(pairs):
    carried = (from_other_view(pairs.image, pairs.flow) - pairs.image).abs().mean(2)
    unmoved = (pairs.image.flip(1).float() - pairs.image).abs().mean(2)
    assert carried[pairs.visible].mean() < 0.4 * unmoved[pairs.visible].mean()


def test_flow_there_and_back_returns_only_where_visible(pairs):
    returned = (from_other_view(pairs.flow, pairs.flow).movedim(2, -1) + 1) * torch.tensor([WIDTH, HEIGHT]) / 2
    centres = torch.stack(torch.meshgrid(torch.arange(WIDTH), torch.arange(HEIGHT), indexing="xy"), -1) + 0.5
    error = returned - centres
    home = error.norm(dim=-1) < 2
    on_person = pairs.parsing != Part.BACKGROUND
    assert not pairs.visible[~on_person].any()
    assert home[pairs.visible].float().mean() > 0.85
    assert home[on_person & ~pairs.visible].float().mean() < 0.15
    assert error[pairs.visible & home].mean(0).abs().max() < 0.1  # no half-pixel bias


@pytest.mark.parametrize(
    ("joints", "parts"),
    [
        ((Joint.NOSE, Joint.LEFT_EYE, Joint.RIGHT_EYE), (Part.FACE, Part.HAIR)),
        ((Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW), (Part.ARMS, Part.UPPER)),
        ((Joint.LEFT_WRIST, Joint.RIGHT_WRIST), (Part.ARMS, Part.UPPER)),
        ((Joint.LEFT_HIP, Joint.RIGHT_HIP), (Part.LOWER, Part.UPPER)),
        ((Joint.LEFT_KNEE, Joint.RIGHT_KNEE), (Part.LEGS, Part.LOWER)),
        ((Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE), (Part.LEGS, Part.SHOES, Part.LOWER)),
    ],
)
def test_keypoints_lie_on_their_parts(pairs, joints, parts):
    found = torch.cat([parts_under(pairs, joint) for joint in joints])
    assert torch.isin(found, torch.tensor(parts)).float().mean() > 0.8  # a limb is sometimes behind another
    assert found.mode().values.item() in parts
    assert (found == parts[0]).float().mean() > 0.2


def test_left_is_on_the_pictures_right_when_both_eyes_show(pairs):
    facing = pairs.keypoints[pairs.keypoints[:, :, [Joint.LEFT_EYE, Joint.RIGHT_EYE], 2].bool().all(-1)]
    for left in (joint for joint in Joint if joint.name.startswith("LEFT")):
        right = Joint[left.name.replace("LEFT", "RIGHT")]
        assert (facing[:, left, 0] > facing[:, right, 0]).float().mean() > 0.7, left.name


def test_impossible_requests_are_refused(renderer):
    with pytest.raises(InputError, match="at least 1"):
        renderer.pairs(0, seed=0)
    with pytest.raises(InputError, match="0x256"):
        PeopleRenderer(size=(0, 256))
    with pytest.raises(InputError, match="from 0 to 1"):
        PeopleRenderer(variety=2)
