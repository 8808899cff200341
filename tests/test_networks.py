import math

import pytest
import torch
import torch.nn.functional as F

from drdm_pipeline import BSDB, DRDMPipeline, InputError, Part, Pose
from drdm_pipeline.conditioning.views import View
from drdm_pipeline.conditioning.warp import Motion, warp_parts
from drdm_pipeline.models.bones import BONES, bone_flows
from drdm_pipeline.models.cpu_kernels import OneDNNProducts
from drdm_pipeline.models.grids import cell_centres, identity_flow, part_masks
from drdm_pipeline.models.int8 import int8_linears
from drdm_pipeline.presets import PRESETS
from drdm_pipeline.rendering import PeopleRenderer

HEIGHT, WIDTH = 256, 176
HALF = torch.tensor([WIDTH / 2, HEIGHT / 2])
STANDING = torch.tensor(Pose.named("relaxed").keypoints)[None] / torch.tensor([3, 3, 1])


def moved_by(matrix, shift):
    return torch.cat([(STANDING[..., :2] - HALF) @ matrix.T + HALF + shift, STANDING[..., 2:]], -1)


@pytest.mark.parametrize(("degrees", "zoom"), [(0, 1), (0, 1.3), (20, 0.8)])
def test_bone_flows_undo_a_known_motion(degrees, zoom):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix, shift = zoom * torch.tensor([[cos, -sin], [sin, cos]]), torch.tensor([9.0, -5.0])
    flows, usable = bone_flows(STANDING, moved_by(matrix, shift), HEIGHT, WIDTH)
    expected = (cell_centres(HEIGHT, WIDTH, 4, "cpu") - HALF - shift) @ matrix.inverse().T / HALF
    turning = [index for index, (origin, tip) in enumerate(BONES) if origin != tip or degrees == 0]
    assert usable.all()
    assert (flows[0, turning] - expected.permute(2, 0, 1).clamp(-2, 2)).abs().max() < 0.005


def test_a_bone_with_a_missing_joint_is_not_usable():
    target = STANDING.clone()
    target[0, 4] = 0
    usable = bone_flows(STANDING, target, HEIGHT, WIDTH)[1][0]
    assert [bone for bone, ok in zip(BONES, usable, strict=True) if not ok] == [(3, 4), (4, 4)]


def test_the_bundled_aligner_finds_the_true_flow(bundled):
    pairs = PeopleRenderer().pairs(4, seed=11)
    with torch.no_grad():
        alignment = bundled.bsdb.align(part_masks(pairs.parsing[:, 0]), pairs.keypoints[:, 0], pairs.keypoints[:, 1])
    truth, visible = pairs.flow[:, 1].float(), pairs.visible[:, 1]
    errors = [
        ((flow - truth) * HALF[:, None, None]).norm(dim=1)[visible].median()
        for flow in (alignment.follow(pairs.parsing[:, 1])[0], identity_flow(HEIGHT, WIDTH, "cpu"))
    ]
    assert errors[0] < 4 < errors[1] / 2


def test_the_warp_moves_a_part_and_fills_what_misses_it():
    parsing = torch.zeros(1, 32, 32, dtype=torch.long)
    parsing[:, 8:24, 4:12] = Part.UPPER
    image = torch.rand(1, 3, 32, 32)
    target = parsing.roll(16, 2)
    target[:, 24:26, 20:28] = Part.UPPER  # longer than the source's
    flow = identity_flow(32, 32, "cpu")[None] - torch.tensor([1.0, 0])[:, None, None]
    warp = warp_parts(
        View(image, part_masks(parsing), None), Motion(flow, torch.ones(1, 1, 32, 32)), part_masks(target)
    )
    torch.testing.assert_close(warp[:, :3, 8:24, 20:28], image[:, :, 8:24, 4:12])
    assert warp[:, 3, 8:24, 20:28].all() and not warp[:, 3, 24:26, 20:28].any()
    assert (warp[:, :3, 24:26, 20:28] - 0.5).abs().max() < 0.15


@pytest.mark.parametrize("part", Part)
def test_changing_one_part_changes_only_its_features(bundled, part):
    torch.manual_seed(0)
    masks = part_masks(torch.arange(8).repeat_interleave(8)[None, :, None].expand(1, 64, 48))
    image = torch.rand(1, 3, 64, 48)
    changed = torch.where(masks[:, part, None] > 0, -image, image)
    with torch.no_grad():
        before, after = (bundled.bsdb(View(each, masks, None).cutouts()) for each in (image, changed))
    for old, new in zip(before, after, strict=True):
        assert (old != new).flatten(2).any(2)[0].tolist() == [other == part for other in Part]


@pytest.mark.parametrize(
    "config", [PRESETS["tiny"].bsdb, {"group_widths": (32, 16, 16, 16), "group_multipliers": (1, 1, 2)}]
)
def test_a_blend_moves_one_parts_features_between_two_people(config):
    bsdb, (first, second) = BSDB(**config), torch.rand(2, 1, 8, 4, 32, 32)
    mix = 0.25 * (torch.arange(8) == Part.UPPER)
    swapped = torch.where(mix[:, None, None, None] > 0, second, first)
    for blended, start, end in zip(bsdb(first, second, mix), bsdb(first), bsdb(swapped), strict=True):
        assert not torch.allclose(start, end, atol=1e-3)
        torch.testing.assert_close(blended, 0.75 * start + 0.25 * end, atol=1e-4, rtol=0)


def test_the_paper_preset_is_the_published_one():
    preset = PRESETS["paper"]
    with torch.device("meta"):
        networks = BSDB(**preset.bsdb), preset.pose_encoder_class(), preset.unet_class()
    assert sum(network.num_parameters() for network in networks) == pytest.approx(142e6, rel=0.01)
    assert not hasattr(networks[0], "aligner")
    assert preset.scheduler["prediction_type"] == "epsilon"


def test_a_shrunken_paper_pipeline_draws_and_reloads(me, friend, tmp_path):
    pipe = DRDMPipeline.from_preset(
        "paper",
        bsdb={"group_widths": (16, 16, 16, 16), "group_multipliers": (1, 1, 2, 2)},
        unet={"sample_size": (32, 32), "width": 32, "multipliers": (1, 1, 2, 2), "token_widths": (64, 128, 128)},
    )
    batches = []
    pipe.unet.register_forward_pre_hook(lambda _, inputs: batches.append(len(inputs[0])))
    pipe.save_pretrained(tmp_path)
    pictures = [
        each(me, friend, {"upper": friend}, generator=torch.manual_seed(0)).images[0]
        for each in (pipe, DRDMPipeline.from_pretrained(tmp_path))
    ]
    assert batches == [3] * 10
    assert pictures[0].size == me.image.size
    assert pictures[0].tobytes() == pictures[1].tobytes() != me.image.tobytes()
    with pytest.raises(InputError, match="needs a model with the part aligner"):
        pipe(me, guidance_scale={"upper": 2})


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_the_faster_products_give_the_same_numbers():
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(2, 70, 32), torch.randn(32, 48).T, torch.randn(48)
    query, key, value = (torch.randn(2, count, 3, 16).transpose(1, 2) for count in (70, 90, 90))

    def products():
        attend = F.scaled_dot_product_attention
        masked = attend(query, key, value, is_causal=True)
        return F.linear(rows, weight, bias), attend(query, key, value), attend(query, key, value, scale=0.5), masked

    with OneDNNProducts():
        fast = products()
    torch.testing.assert_close(fast, products(), atol=1e-4, rtol=0)


def test_int8_layers_are_close_and_follow_their_weights():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(64, 32), torch.randn(2, 50, 64)
    with torch.no_grad():
        for inputs in (rows, rows.abs() + 1, -rows.abs(), torch.zeros_like(rows)):
            layer.weight.neg_()
            with int8_linears(rows.device):
                quantised = layer(inputs)
            torch.testing.assert_close(quantised, layer(inputs), atol=0.06, rtol=0)


def test_the_int8_backbone_finds_the_same_person(bundled, me, examples):
    exact = DRDMPipeline(**bundled.components)
    exact.int8_backbone = False
    person = exact.annotate(examples / "me.jpg")
    assert (person.parsing != me.parsing)[me.parsing > 0].mean() < 0.01
    assert abs(person.pose.points - me.pose.points).mean() < 0.005 * me.image.height
