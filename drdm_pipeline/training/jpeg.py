"""JPEG's losses in batched torch: halved colour resolution, and rounded 8x8 cosine coefficients."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

BLOCK = 8
TO_YCBCR = ((0.299, 0.587, 0.114), (-0.1687, -0.3313, 0.5), (0.5, -0.4187, -0.0813))
# A ramp in place of the standard's tables, in levels of 255 at quality 50.
FINEST_STEP, STEP_PER_FREQUENCY, COARSEST_STEP = 12.0, 8.0, 100.0


def _rounded(planes: Tensor, coarseness: Tensor) -> Tensor:
    """`planes` are [batch, channels, height, width], in whole blocks."""
    index = torch.arange(BLOCK, device=planes.device)
    cosines = F.normalize((index[:, None] * (index + 0.5) * math.pi / BLOCK).cos(), dim=1)
    steps = (FINEST_STEP + STEP_PER_FREQUENCY * (index[:, None] + index)).clamp(max=COARSEST_STEP) / 127.5
    steps = steps * coarseness[..., None, None]
    blocks = planes.unfold(2, BLOCK, BLOCK).unfold(3, BLOCK, BLOCK)
    coefficients = (cosines @ blocks @ cosines.T / steps).round() * steps
    return (cosines.T @ coefficients @ cosines).transpose(3, 4).reshape(planes.shape)


def compressed(image: Tensor, coarseness: Tensor) -> Tensor:
    """[batch, 3, height, width] in -1..1. `coarseness`, [batch, 1, 1, 1], is 1 at about quality 50 and 0.2 at 90."""
    height, width = image.shape[2:]
    with torch.autocast(image.device.type, enabled=False):
        padded = F.pad(image.float(), (0, -width % (2 * BLOCK), 0, -height % (2 * BLOCK)), mode="replicate")
        to_ycbcr = padded.new_tensor(TO_YCBCR)
        luma, chroma = torch.einsum("yc,bchw->byhw", to_ycbcr, padded).split([1, 2], 1)
        chroma = F.interpolate(_rounded(F.avg_pool2d(chroma, 2), coarseness), scale_factor=2.0, mode="bilinear")
        planes = torch.cat([_rounded(luma, coarseness), chroma], 1)
        return torch.einsum("cy,byhw->bchw", to_ycbcr.inverse(), planes)[..., :height, :width].clamp(-1, 1)
