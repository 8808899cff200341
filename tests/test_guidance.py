import pytest
import torch

from drdm_pipeline.conditioning.inputs import Conditioning, encode
from drdm_pipeline.guidance import branches, guided, scale_by_part
from drdm_pipeline.models.grids import part_masks
from drdm_pipeline.people.parts import Part

SIZE = (64, 48)


@pytest.fixture
def case(tiny):
    """Two samples' inputs, and their three predictions, each from a pass of its own."""
    keypoints = torch.cat([torch.rand(2, 18, 2) * 48, torch.ones(2, 18, 1)], -1)
    given = Conditioning(keypoints, torch.rand(2, 5, *SIZE), part_masks(torch.randint(8, (2, *SIZE))), torch.ones(2))
    cutouts, noisy, timestep = torch.rand(2, 8, 4, *SIZE), torch.randn(2, 3, *SIZE), torch.tensor(500)
    nothing = Conditioning(*(torch.zeros_like(value) for value in given))

    def alone(conditioning, cutouts):
        return tiny.unet(noisy, timestep, encode(conditioning, tiny.bsdb(cutouts), tiny.pose_encoder))

    def guide(pose_scale, source_scale):
        predict = guided(
            tiny.unet,
            tiny.pose_encoder,
            given,
            tiny.bsdb(cutouts),
            lambda: tiny.bsdb(cutouts[:1] * 0),
            pose_scale=pose_scale,
            source_scale=source_scale,
        )
        return predict(noisy, timestep)

    posed = nothing._replace(keypoints=keypoints)
    return guide, given, alone(nothing, cutouts * 0), alone(posed, cutouts * 0), alone(given, cutouts)


@pytest.mark.parametrize(("pose_scale", "source_scale"), [(2.5, 3), (1, 1), (1, 2), (2, 2), (0, 0), (1, 0)])
def test_guidance_follows_its_formula(case, pose_scale, source_scale):
    guide, _, unconditional, posed, full = case
    assert min((posed - unconditional).abs().max(), (full - posed).abs().max()) > 1e-3
    expected = unconditional + pose_scale * (posed - unconditional) + source_scale * (full - posed)
    torch.testing.assert_close(guide(pose_scale, source_scale), expected, atol=2e-5, rtol=0)


def test_guidance_by_part_amplifies_only_that_part(case):
    guide, given, _, posed, full = case
    upper = given.layout[:, Part.UPPER, None] > 0
    expected = torch.where(upper, posed + 3 * (full - posed), full)
    torch.testing.assert_close(guide(1, scale_by_part({"upper": 3}, 1, given.layout)), expected, atol=2e-5, rtol=0)


@pytest.mark.parametrize(("pose_scale", "source_scale", "count"), [(1, 1, 1), (1, 3, 2), (2, 2, 2), (2.5, 3, 3)])
def test_branches_are_one_batch_without_those_of_weight_zero(tiny, case, pose_scale, source_scale, count):
    batches = []
    tiny.unet.register_forward_pre_hook(lambda _, inputs: batches.append(len(inputs[0])))
    case[0](pose_scale, source_scale)
    assert batches == [2 * count]
    assert sum(branch.weight for branch in branches(pose_scale=pose_scale, source_scale=source_scale)) == 1
