from io import BytesIO

import numpy as np
import pytest
import torch
from PIL import Image

from drdm_pipeline.rendering.dice import Dice
from drdm_pipeline.training.augment import camera_blurred, unit_range
from drdm_pipeline.training.jpeg import compressed


@pytest.mark.parametrize(("coarseness", "quality"), [(0.2, 90), (1.0, 50)])
def test_compression_loses_about_what_a_real_jpeg_does(portrait, coarseness, quality):
    photo, file = portrait(0, 0).crop((0, 0, 171, 250)), BytesIO()
    photo.save(file, "JPEG", quality=quality)
    clean, real = (unit_range(torch.tensor(np.array(each))).permute(2, 0, 1) for each in (photo, Image.open(file)))
    ours = compressed(clean[None], torch.full((1, 1, 1, 1), coarseness))[0]
    assert float((ours - clean).std()) == pytest.approx(float((real - clean).std()), rel=0.25)


def test_camera_blur_spreads_a_dot_without_moving_or_dimming_it():
    dot = torch.zeros(8, 3, 15, 15)
    dot[..., 7, 7] = 1
    blurred = camera_blurred(dot, Dice.seeded(8, 0).for_images())
    assert blurred.max() < 0.9
    torch.testing.assert_close(blurred, blurred.flip(2, 3))
    torch.testing.assert_close(blurred.sum((2, 3)), torch.ones(8, 3))
