from dataclasses import replace

import pytest
import torch
from accelerate import Accelerator
from torch import nn

from drdm_pipeline import DRDMPipeline
from drdm_pipeline.conditioning.views import View
from drdm_pipeline.models.aligner import MOVING_PARTS, Alignment
from drdm_pipeline.models.grids import PATCH, identity_flow, part_masks
from drdm_pipeline.rendering import PeopleRenderer
from drdm_pipeline.rendering.dice import Dice
from drdm_pipeline.training.alignment import Truth, alignment_losses
from drdm_pipeline.training.annotating import Annotating
from drdm_pipeline.training.augment import reframed, unit_range
from drdm_pipeline.training.data.batch import Batch
from drdm_pipeline.training.data.rendered import as_batch
from drdm_pipeline.training.denoising import Denoising
from drdm_pipeline.training.learner import Learner
from drdm_pipeline.training.muon import Muon
from drdm_pipeline.training.recipes import RECIPES

CPU = torch.device("cpu")
SHRUNKEN_PAPER = {
    "bsdb": {"group_widths": (16, 16, 16, 16), "group_multipliers": (1, 1, 1), "group_blocks": 1},
    "unet": {
        "sample_size": (16, 16),
        "width": 32,
        "multipliers": (1, 1, 1),
        "blocks_per_level": 1,
        "token_widths": (64, 64, 64),
    },
}


def fitted(objective, recipe, batch, steps):
    """The losses before and after training on one batch, on the same unseen noise."""
    learner = Learner(objective, recipe, Accelerator(cpu=True))

    @torch.no_grad()
    def measure():
        losses = objective(learner.example(Batch.joined([batch] * 8), seed=10**6))
        return {name: float(loss) for name, loss in losses.items()}

    before = measure()
    for step in range(steps):
        learner.step([learner.example(batch, step)], 1, recipe.rate(step))
    return before, measure()


def few_pairs(size):
    return as_batch(PeopleRenderer(size=size).pairs(3, seed=1))


def preset(name, **overrides):
    torch.manual_seed(0)
    return DRDMPipeline.from_preset(name, **overrides)


def test_tiny_overfits_a_few_pairs():
    recipe = replace(RECIPES["tiny"], learning_rate=1e-2, max_train_steps=80, augment=False)
    objective = Denoising(preset("tiny"), recipe, with_photos=False)
    batch = few_pairs(objective.size)
    before, after = fitted(objective, recipe, batch, 80)
    assert all(after[name] < 0.5 * before[name] for name in ("layout", "flow", "denoising"))
    with torch.no_grad():
        source, *_, drawn, target = objective.sheet(batch, torch.manual_seed(0))
    assert (drawn - target).abs().mean() < 0.5 * (source - target).abs().mean()


def test_a_shrunken_paper_overfits_a_few_pairs():
    recipe = replace(RECIPES["paper"], learning_rate=2e-3)
    objective = Denoising(preset("paper", **SHRUNKEN_PAPER), recipe, with_photos=False)
    batch = few_pairs(objective.size)
    before, after = fitted(objective, recipe, batch, 120)
    with torch.no_grad():
        _, drawn, target = objective.sheet(batch, torch.manual_seed(0))
    assert drawn.shape == target.shape
    assert drawn.isfinite().all()
    assert before == {"denoising": pytest.approx((2 / torch.pi) ** 0.5, rel=0.05)}  # the mean size of unit noise
    assert after["denoising"] < 0.3 * before["denoising"]


def test_the_annotator_learns():
    objective = Annotating(preset("tiny"))
    before, after = fitted(objective, replace(RECIPES["tiny"], learning_rate=1e-2), few_pairs(objective.size), 40)
    assert after["parsing"] < 0.5 * before["parsing"]
    assert after["joints"] < before["joints"]


def test_without_true_flow_the_losses_still_find_it(people):
    """The target is the source moved sideways, and the flow is free to be any shift."""
    image, parsing = unit_range(people.image[:, 0]), people.parsing[:, 0]
    (height, width), pixels = parsing.shape[1:], 6
    source, moved = View(image, part_masks(parsing), people.keypoints[:, 0]), parsing.roll(pixels, 2)
    nothing = torch.zeros(len(image), 1, 1, 1)
    unknown = nothing.expand(-1, 2, height, width)
    truth = Truth(image.roll(pixels, 3), moved, part_masks(moved), unknown, unknown[:, :1], nothing)
    still = torch.cat([identity_flow(height // PATCH, width // PATCH, CPU), torch.ones(1, 64, 44)])

    def losses(shift):
        motion = still + torch.tensor([2 * shift / width, 0, 0])[:, None, None]
        alignment = Alignment(truth.masks, motion.expand(len(image), MOVING_PARTS, -1, -1, -1))
        return alignment_losses(alignment, source, truth, with_photos=True)

    by_shift = {shift: losses(shift) for shift in (-12, -9, -6, -3, 0)}
    for name in ("photometric", "landing"):
        assert min(by_shift, key=lambda shift: by_shift[shift][name]) == -pixels
    assert by_shift[0]["flow"] == by_shift[0]["visibility"] == 0


def test_real_pairs_train_the_aligners_motion(tiny):
    objective = Denoising(tiny, RECIPES["tiny"], with_photos=True)
    batch = few_pairs(objective.size)._replace(has_flow=torch.zeros(3, dtype=torch.bool))
    objective(objective.example(batch, Dice.seeded(3, 0)))["photometric"].backward()
    assert tiny.bsdb.aligner.motion.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("true_layout", [False, True])
def test_the_unet_is_shown_the_true_layout_only_on_request(tiny, true_layout):
    objective = Denoising(tiny, replace(RECIPES["tiny"], true_layout=true_layout, dropout=0), with_photos=False)
    batch, shown = few_pairs(objective.size), []
    tiny.unet.register_forward_pre_hook(lambda _, inputs: shown.append(inputs[2].layout.argmax(1)))
    objective(objective.example(batch, Dice.seeded(3, 0)))
    assert ((shown[0] == batch.parsing[:, 1]).float().mean() > 0.9) == true_layout


def test_photo_and_pose_are_dropped_a_tenth_of_the_time_and_independently(annotator):
    objective = Denoising(annotator, RECIPES["paper"], with_photos=False)
    example = objective.example(Batch.joined([few_pairs((16, 16))] * 1000), Dice.seeded(3000, 0))
    no_source, no_pose = 1 - example.keep_source, 1 - example.keep_pose
    assert [float(no_source.mean()), float(no_pose.mean())] == pytest.approx([0.1, 0.1], abs=0.02)
    assert float((no_source * no_pose).mean()) == pytest.approx(0.01, abs=0.006)
    assert not (example.keep_warp * (no_source + no_pose)).any()


def test_reframing_moves_picture_and_joints_alike():
    image = torch.zeros(16, 3, 64, 48)
    image[:, :, 28:36, 16:24] = 1
    joints = torch.tensor([20.0, 32.0, 1.0]).expand(16, 18, 3)
    _, parsing, moved = reframed(image, image[:, 0].byte(), joints, Dice.seeded(16, 0).for_images())
    for labels, joint in zip(parsing, moved[:, 0], strict=True):
        torch.testing.assert_close(labels.nonzero().float().mean(0).flip(0) + 0.5, joint[:2], atol=1, rtol=0)


def test_muon_matches_torchs_on_each_group_of_a_convolution():
    torch.manual_seed(0)
    layer = nn.Conv2d(16, 64, 3, groups=2)
    start = layer.weight.detach().clone().view(2, 32, -1)
    groups = [nn.Parameter(matrix.clone()) for matrix in start]
    ours = Muon(layer, lr=0.01)
    theirs = torch.optim.Muon(groups, lr=0.01, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        gradients = torch.randn_like(start)
        layer.weight.grad = gradients.clone().view_as(layer.weight)
        groups[0].grad, groups[1].grad = gradients
        ours.step()
        theirs.step()
    change, expected = layer.weight.view_as(start) - start, torch.stack(groups) - start
    assert (change - expected).norm() < 0.03 * expected.norm()  # bfloat16 rounds coarsely


def test_the_learning_rate_rises_holds_and_falls():
    recipe = replace(RECIPES["small"], learning_rate=1.0, max_train_steps=1100)
    assert [recipe.rate(step) for step in (0, 49, 100, 500)] == [0.01, 0.5, 1, 1]
    assert 0 < recipe.rate(1099) < 0.04 < recipe.rate(800) < 0.6
    assert recipe.rate(800, time_spent=0.99) == recipe.rate(800)
    assert replace(recipe, max_train_steps=None).rate(200, time_spent=0.7) == pytest.approx(recipe.rate(800))
