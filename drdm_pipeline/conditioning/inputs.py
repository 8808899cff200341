"""The networks' inputs. Training and the pipeline both build them with `condition` and encode them with `encode`."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..models.denoiser import WARP_CHANNELS, Features
from ..models.grids import part_masks
from ..people.parts import NUM_PARTS
from .views import View
from .warp import Motion, warp_parts


class Conditioning(NamedTuple):
    """What the networks are told about the target. The last three are as in `Features`."""

    keypoints: Tensor  # [batch, 18, (x, y, seen)]
    warp: Tensor
    layout: Tensor
    exact: Tensor

    def dropped(self, keep_pose: Tensor, keep_warp: Tensor) -> "Conditioning":
        """Blank the pose, or all that the aligner gave, in the samples where these [batch] flags are 0."""
        keep_maps = keep_warp[:, None, None, None]
        return Conditioning(
            self.keypoints * keep_pose[:, None, None],
            self.warp * keep_maps,
            self.layout * keep_maps,
            self.exact * keep_warp,
        )


def condition(
    views: Sequence[View],
    keypoints: Tensor,
    motions: Sequence[Motion] = (),
    layout: Tensor | None = None,
    *,
    shares: Tensor | None = None,
    backdrop: Tensor | None = None,
) -> Conditioning:
    """Condition on `views` of one or more people, to be drawn at `keypoints`.

    Args:
        motions: one a view, and `layout`, the target's part probabilities; without an aligner there are neither.
        shares: [views, height, width], how much of each pixel each view gives. By default there is one view.
        backdrop: [batch, 3, height, width] with nobody in it. By default, the view's own as far as it shows.
    """
    batch, _, height, width = views[0].image.shape
    warp = keypoints.new_zeros(batch, WARP_CHANNELS, height, width)
    if layout is None:
        return Conditioning(keypoints, warp, warp.new_zeros(batch, NUM_PARTS, height, width), warp.new_zeros(batch))

    wanted = part_masks(layout.max(1).indices)  # several times quicker than argmax
    for index, (view, motion) in enumerate(zip(views, motions, strict=True)):
        share = 1.0 if shares is None else shares[index]
        warp = warp + share * warp_parts(view, motion, wanted)
    if backdrop is not None:
        warp = torch.lerp(warp, torch.cat([backdrop, torch.ones_like(warp[:, 3:])], 1), wanted[:, :1])
    return Conditioning(keypoints, warp, layout, warp.new_ones(batch))


def encode(conditioning: Conditioning, parts: list[Tensor], pose_encoder: nn.Module) -> Features:
    """Join the BSDB's `parts` to the encoded pose: everything that the UNet needs at every step."""
    keypoints, warp, layout, exact = conditioning
    return Features(pose_encoder(keypoints, *warp.shape[2:]), parts, warp, layout, exact)
