"""The body-part subspace decoupling block: the part encoders and, optionally, the part aligner."""

from collections.abc import Sequence

import torch
from diffusers import ConfigMixin, ModelMixin
from diffusers.configuration_utils import register_to_config
from diffusers.utils.accelerate_utils import apply_forward_hook
from torch import Tensor

from .aligner import Alignment, PartAligner
from .paper_encoders import GroupEncoders
from .part_encoders import CropEncoders


class BSDB(ModelMixin, ConfigMixin):
    """Encodes each part of a person on its own.

    Args:
        token_width, crop_size: of the eight encoders on part crops.
        group_widths, group_multipliers, group_blocks: with `group_widths`, the paper's four encoders are used instead.
        use_aligner, aligner_widths, aligner_depth: the part aligner.
        shared_encoder: ablation; all parts go through the same weights.
        use_parsing: ablation when false; every encoder sees the whole photo.
        self_attention: ablation when false.
    """

    @register_to_config
    def __init__(
        self,
        token_width: int = 128,
        crop_size: int = 64,
        group_widths: Sequence[int] | None = None,
        group_multipliers: Sequence[int] = (1, 1, 2, 2, 4, 4),
        group_blocks: int = 2,
        use_aligner: bool = True,
        aligner_widths: Sequence[int] = (96, 128, 192),
        aligner_depth: int = 3,
        shared_encoder: bool = False,
        use_parsing: bool = True,
        self_attention: bool = True,
    ) -> None:
        super().__init__()
        switches = {"shared": shared_encoder, "self_attention": self_attention}
        self.part_encoders = (
            GroupEncoders(group_widths, group_multipliers, group_blocks, **switches)
            if group_widths
            else CropEncoders(token_width, crop_size, **switches)
        )
        if use_aligner:
            self.aligner = PartAligner(aligner_widths, aligner_depth)

    def forward(self, cutouts: Tensor, others: Tensor | None = None, mix: Tensor | None = None) -> list[Tensor]:
        """Each part's masked pixels and mask, [batch, parts, 4, height, width], to its features at several scales.

        With `others`, each part's features move towards theirs by `mix`, [parts].
        """
        if others is not None and mix is not None:
            pairs = [scale.chunk(2) for scale in self.forward(torch.cat([cutouts, others]))]
            return [self.part_encoders.blend(first, second, mix.to(first)) for first, second in pairs]
        if not self.config.use_parsing:
            whole = cutouts.sum(1, keepdim=True)
            cutouts = (whole / whole[:, :, -1:].clamp_min(1)).expand_as(cutouts)
        return self.part_encoders(cutouts)

    @apply_forward_hook
    def align(self, masks: Tensor, source_keypoints: Tensor, target_keypoints: Tensor) -> Alignment:
        return self.aligner(masks, source_keypoints, target_keypoints)
