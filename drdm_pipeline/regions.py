"""Running the UNet only where its picture can show. A standing body takes about a third of the window's width."""

import math
from collections.abc import Sequence

from torch import Tensor

from .conditioning.shot import Shot
from .guidance import Denoise
from .models.denoiser import Features
from .people.framing import Box
from .people.parts import Part

CONTEXT = 8  # pixels round what is drawn


def region_of(shot: Shot) -> Box:
    """In the shot's window. Without retouching it is all of that, since the networks' own picture is then the point."""
    plan, size = shot.plan, shot.window.size
    if plan and plan.retouching and (shown := plan.redrawn & (plan.layout != Part.BACKGROUND)).any():
        return Box.of_mask(shown).grown(CONTEXT).clipped(size)
    return Box(0, 0, *size)


def _cut(maps: Tensor, rows: slice, region: Box, features: Features) -> Tensor:
    """A view of one picture's `maps`, at any level, on the whole cells of the lowest level that `region` touches."""
    lowest = features.pose[-1].shape[2]
    stride, step = features.warp.shape[2] // lowest, maps.shape[2] // lowest
    left, top = (math.floor(edge / stride) * step for edge in region[:2])
    right, bottom = (math.ceil(edge / stride) * step for edge in region[2:])
    return maps[rows, :, top:bottom, left:right]


def confined(unet: Denoise, regions: Sequence[Box]) -> Denoise:
    """A `unet` that predicts the clean image, run on one region of each picture. The rest is the warp as it is."""

    def denoise(noisy: Tensor, timestep: Tensor, features: Features) -> Tensor:
        clean = features.warp[:, :3].clone()
        for picture, region in enumerate(regions):
            rows = slice(picture, None, len(regions))  # guidance repeats the batch
            maps = clean, noisy, features.warp, features.layout, *features.pose
            result, start, warp, layout, *pose = (_cut(each, rows, region, features) for each in maps)
            parts = [scale[rows] for scale in features.parts]
            result.copy_(unet(start, timestep, Features(pose, parts, warp, layout, features.exact[rows])))
        return clean

    return denoise
