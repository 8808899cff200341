"""The annotator: parsing and keypoints in one pass, from a small head on a frozen DINOv2."""

import math
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
import torch.nn.functional as F
from diffusers import ConfigMixin, ModelMixin
from diffusers.configuration_utils import register_to_config
from torch import Tensor, nn

from ..people.joints import NUM_JOINTS
from ..people.parts import NUM_PARTS
from .blocks import NORM_GROUPS, Attention, Residual, channels_last, conv
from .grids import PATCH, cell_centres

TOKEN_STRIDE = 2 * PATCH  # photo pixels to one backbone token
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PEAK_RADIUS = 12.0  # pixels round a heatmap's peak that vote on the joint's position
SEEN_THRESHOLD = -1.5
EVIDENT_JOINTS = 4


class AnnotatorOutput(NamedTuple):
    parsing: Tensor  # logits [batch, parts, height, width]
    heatmaps: Tensor  # logits [batch, 18, height / 4, width / 4]
    presence: Tensor  # logits [batch, 18, height / 8, width / 8]; pooled, they say whether a joint is in the picture
    bags: Tensor  # logits [batch, 1, height / 4, width / 4]

    def seen_logits(self) -> Tensor:
        """[batch, 18]"""
        return self.presence.flatten(2).logsumexp(2)

    def evidence(self) -> Tensor:
        """[batch]: how sure it is of a person. A few joints will do, since the body may be cropped."""
        return self.seen_logits().topk(EVIDENT_JOINTS).values.mean(1)

    def restricted_to(self, masks: Tensor) -> "AnnotatorOutput":
        """Look for joints only in `masks`, [batch, height, width]."""
        heatmaps, presence = (
            logits.masked_fill(F.adaptive_max_pool2d(masks[:, None].float(), logits.shape[2:]) == 0, -1e4)
            for logits in (self.heatmaps, self.presence)
        )
        return self._replace(heatmaps=heatmaps, presence=presence)

    def keypoints(self) -> Tensor:
        """[batch, 18, (x, y, seen)]: each heatmap's mean near its peak."""
        rows, columns = self.heatmaps.shape[2:]
        cells = cell_centres(rows * PATCH, columns * PATCH, PATCH, self.heatmaps.device).flatten(0, 1)
        heat = self.heatmaps.flatten(2)
        near_peak = (cells - cells[heat.argmax(2)][:, :, None]).norm(dim=-1) < PEAK_RADIUS
        points = heat.masked_fill(~near_peak, -math.inf).softmax(2) @ cells
        return torch.cat([points, (self.seen_logits() > SEEN_THRESHOLD).float()[..., None]], -1)


class TokenChoice(NamedTuple):
    """The backbone's tokens that are worth computing, numbered in reading order."""

    computed: Tensor  # [count]
    stand_ins: Tensor  # [tokens]: for each, the place in `computed` of the one whose features it takes


def _computing_only(tokens: Tensor, image_encoder: nn.Module) -> AbstractContextManager[object]:
    """Drops all other tokens once they know their positions, so the layers never see them."""
    kept, caller = F.pad(tokens + 1, (1, 0)), threading.get_ident()  # the class token comes first

    def drop(_: nn.Module, __: object, embedded: Tensor) -> Tensor:
        return embedded[:, kept.to(embedded.device)] if threading.get_ident() == caller else embedded

    return image_encoder.get_submodule("embeddings").register_forward_hook(drop)


class BagFinder(nn.Module):
    """One layer on the backbone's features: more would learn what only rendered bags look like.

    It is fitted apart from the rest of the annotator, so its weights are buffers, which training leaves alone.
    """

    weight: Tensor
    bias: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(4, width, 1, 1))
        self.register_buffer("bias", torch.zeros(4))

    def forward(self, features: Tensor) -> Tensor:
        return F.pixel_shuffle(F.conv2d(features, self.weight, self.bias), 2)


class Annotator(ModelMixin, ConfigMixin):
    """Reads `backbone_layers` of `backbone`, on pictures of about `sample_size` with sides that are multiples of 8."""

    @register_to_config
    def __init__(
        self,
        sample_size: Sequence[int] = (256, 176),
        backbone: str | None = "facebook/dinov2-small",
        backbone_width: int = 384,
        backbone_layers: Sequence[int] = (3, 7, 10, 12),
        coarse_width: int = 192,
        fine_width: int = 64,
        colour_width: int = 32,
        presence_offset: float = 6.0,  # about the log of the number of tokens, so that a fresh head is undecided
        person_threshold: float | None = 5.0,  # of `AnnotatorOutput.evidence`; None takes every picture for a person
        finds_bags: bool = False,
    ) -> None:
        super().__init__()
        width = fine_width + colour_width
        self.reduce = conv(len(backbone_layers) * backbone_width, coarse_width, 1)
        self.coarse = nn.Sequential(
            *(layer for _ in range(2) for layer in (Residual(coarse_width, coarse_width), Attention(coarse_width)))
        )
        self.up = conv(coarse_width, 4 * fine_width, 1)
        self.colour = conv(3 * PATCH**2, colour_width, 1)
        self.fine = nn.Sequential(
            Residual(width, width), Residual(width, width), nn.GroupNorm(NORM_GROUPS, width), nn.SiLU()
        )
        self.parsing = conv(width, NUM_PARTS * PATCH**2)
        self.heatmaps = conv(width, NUM_JOINTS)
        self.presence = conv(coarse_width, NUM_JOINTS, 1)
        self.bags = BagFinder(len(backbone_layers) * backbone_width) if finds_bags else None

    def backbone_features(self, image_encoder: nn.Module, image: Tensor, choice: TokenChoice | None = None) -> Tensor:
        """[batch, 3, height, width] to [batch, layers * backbone_width, height / 8, width / 8]."""
        rows, columns = (side // TOKEN_STRIDE for side in image.shape[2:])
        patch: int = image_encoder.config.patch_size  # type: ignore[union-attr, assignment]
        mean, std = (image.new_tensor(values)[:, None, None] for values in (IMAGENET_MEAN, IMAGENET_STD))
        pixels = F.interpolate((image / 2 + 0.5 - mean) / std, (rows * patch, columns * patch), mode="bilinear")
        with _computing_only(choice.computed, image_encoder) if choice else nullcontext():
            states = image_encoder(pixel_values=pixels, output_hidden_states=True).hidden_states
        layers = [states[layer][:, 1:].float() for layer in self.config.backbone_layers]  # without the class token
        tokens = torch.cat([F.layer_norm(layer, layer.shape[-1:]) for layer in layers], -1)
        if choice:
            tokens = tokens.index_select(1, choice.stand_ins.to(tokens.device))
        return tokens.mT.unflatten(2, (rows, columns))

    def forward(self, features: Tensor, image: Tensor) -> AnnotatorOutput:
        features = channels_last(features.to(self.dtype))
        coarse = self.coarse(self.reduce(features))
        colour = self.colour(F.pixel_unshuffle(image.to(self.dtype), PATCH))
        fine = self.fine(torch.cat([F.pixel_shuffle(self.up(coarse), 2), colour], 1))
        return AnnotatorOutput(
            F.pixel_shuffle(self.parsing(fine), PATCH).float(),
            self.heatmaps(fine).float(),
            self.presence(coarse).float() - self.config.presence_offset,
            (self.bags(features) if self.bags else torch.full_like(fine[:, :1], -1e4)).float(),
        )
