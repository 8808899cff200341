import pytest
import torch
import torch.nn.functional as F

from drdm_pipeline.models.grids import part_masks
from drdm_pipeline.people.parts import Part
from drdm_pipeline.training.alignment import Truth
from drdm_pipeline.training.sharpness import sharpness_loss

SIDE = 32
STRIPES = (torch.arange(SIDE) // 2 % 2 - 0.5).expand(1, 3, SIDE, SIDE)
EVERYWHERE = torch.ones(1, 1, SIDE, SIDE)


def loss(prediction, target=STRIPES, part=Part.UPPER, knowable=EVERYWHERE):
    parsing = torch.full((1, SIDE, SIDE), part, dtype=torch.uint8)
    return float(sharpness_loss(prediction, Truth(target, parsing, part_masks(parsing), None, None, None), knowable))


def test_a_sharp_print_out_of_place_beats_a_blur_although_its_squared_error_is_larger():
    shifted, blurred = STRIPES.roll(1, 3), torch.zeros_like(STRIPES)
    assert F.mse_loss(shifted, STRIPES) > F.mse_loss(blurred, STRIPES)
    assert loss(STRIPES) == 0 < loss(shifted) < loss(blurred)


def test_noise_does_not_pass_for_a_print():
    noise = 0.5 * torch.randn(STRIPES.shape, generator=torch.Generator().manual_seed(0))
    assert loss(noise) > loss(STRIPES.roll(1, 3))


def test_faces_and_prints_count_most_and_what_cannot_be_known_not_at_all():
    blurred = torch.zeros_like(STRIPES)
    by_part = {part: loss(blurred, part=part) for part in Part}
    assert [by_part[Part.FACE], by_part[Part.UPPER]] == pytest.approx([3 * by_part[Part.ARMS]] * 2, rel=0.02)
    assert loss(STRIPES, target=blurred) < 0.5 * by_part[Part.UPPER]  # plain cloth is no print
    assert by_part[Part.BACKGROUND] == loss(blurred, knowable=0 * EVERYWHERE) == 0
