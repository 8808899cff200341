"""The UNet is run on a part of the window, which must not show in the result."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from drdm_pipeline.models.denoiser import Features
from drdm_pipeline.people.framing import Box
from drdm_pipeline.regions import confined

HEIGHT, WIDTH = 64, 48


def brightening(noisy, timestep, features):
    """Reads every level, so that it fails if they are not cut alike."""
    levels = sum(torch.nn.functional.interpolate(level, noisy.shape[2:]) for level in features.pose)
    return noisy + levels + features.layout[:, :1] + (features.exact + features.parts[0])[:, None, None, None]


corners = st.tuples(st.integers(0, WIDTH - 9), st.integers(0, HEIGHT - 9))


@given(corners, corners)
def test_each_picture_of_each_branch_is_drawn_in_its_own_region_and_is_the_warp_elsewhere(first, second):
    torch.manual_seed(0)
    regions = [Box(left, top, left + 9, top + 9) for left, top in (first, second)]
    noisy, warp, layout = (torch.rand(4, channels, HEIGHT, WIDTH) for channels in (3, 5, 8))
    pose = [torch.rand(4, 1, HEIGHT // stride, WIDTH // stride) for stride in (4, 8, 16)]
    inputs = noisy, torch.tensor(0), Features(pose, [torch.rand(4)], warp, layout, torch.rand(4))
    result, whole = confined(brightening, regions)(*inputs), brightening(*inputs)
    drawn = torch.isclose(result, whole).all(1)
    for row, (left, top, right, bottom) in enumerate(regions * 2):
        assert drawn[row, top:bottom, left:right].all() and drawn[row].sum() <= 32 * 32
    assert torch.equal(result.movedim(1, 3)[~drawn], warp[:, :3].movedim(1, 3)[~drawn])


def test_a_new_pose_runs_the_unet_on_part_of_the_window_and_looks_the_same(bundled, draw, me, monkeypatch):
    widths = []
    with bundled.unet.register_forward_pre_hook(lambda _, inputs: widths.append(inputs[0].shape[3])):
        image = draw(me, "relaxed")
        monkeypatch.setattr("drdm_pipeline.regions.CONTEXT", 999)
        whole = draw(me, "relaxed")
    assert widths[0] < 0.7 * widths[1] and np.abs(np.asarray(image, int) - whole).mean() < 0.05
