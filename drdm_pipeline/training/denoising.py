"""Training the BSDB, the pose encoder and the UNet together."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from diffusers import DDPMScheduler
from torch import Tensor

from ..conditioning.inputs import Conditioning, condition, encode
from ..conditioning.views import View
from ..conditioning.warp import Motion
from ..errors import InputError
from ..guidance import guided
from ..models.aligner import Alignment
from ..models.grids import part_masks
from ..people.parts import Part
from ..pipeline import DRDMPipeline
from ..rendering.dice import Dice
from ..sampling import denoising_step, set_steps, starting_noise
from .alignment import FACE_EMPHASIS, Truth, alignment_losses
from .augment import gaussian, jittered, recoloured, sloppy, unit_range
from .data.batch import Batch
from .objective import Losses, Objective, painted
from .recipes import Recipe
from .sharpness import sharpness_loss

WARP_DROPOUT = 0.07  # so that the UNet also learns to draw from the part encoders alone
EXACT_CHANCE = 0.65

# For a UNet that predicts the clean image:
LOG_NOISE_MEAN, LOG_NOISE_SIGMA = 0.5, 1.4  # of the ratio of noise to signal
PURE_NOISE_CHANCE = 0.08  # sampling starts there, and a log-normal would hardly visit it
BACKDROP_SHARE = 0.4  # of the body's weight in the loss
LEAST_NOISE_VARIANCE = 0.03
CLEAN_IMAGE_WEIGHT = 3.0


class Example(NamedTuple):
    source: View
    keypoints: Tensor  # the target's
    truth: Truth
    noise: Tensor
    timesteps: Tensor
    # Flags, each [batch]:
    keep_source: Tensor
    keep_pose: Tensor
    keep_warp: Tensor
    exact: Tensor


class Denoising(Objective):
    """The scheduler's `prediction_type` chooses the loss: the paper's on the noise, or ours on the clean image."""

    def __init__(self, pipe: DRDMPipeline, recipe: Recipe, *, with_photos: bool) -> None:
        super().__init__()
        self.bsdb, self.pose_encoder, self.unet = pipe.bsdb, pipe.pose_encoder, pipe.unet
        self.size = pipe.window_size
        self._pipe, self._recipe, self._with_photos = pipe, recipe, with_photos
        self._trains_aligner = any(weight.requires_grad for weight in pipe.bsdb.parameters())
        prediction = pipe.scheduler.config.prediction_type
        if prediction not in ("sample", "epsilon"):
            raise InputError(f"can train a model that predicts 'sample' or 'epsilon', not {prediction!r}")
        self._predicts_image = prediction == "sample"
        if recipe.sharpness_weight and not self._predicts_image:
            raise InputError("this model predicts the noise, not the clean image: it needs --sharpness_weight 0")
        self.signal: Tensor  # the clean image's share of the variance, by timestep
        self.register_buffer("signal", DDPMScheduler.from_config(pipe.scheduler.config).alphas_cumprod, False)

    def example(self, batch: Batch, dice: Dice) -> Example:
        image, source_parsing = unit_range(batch.image), batch.parsing[:, 0]
        keypoints = list(batch.keypoints.unbind(1))
        if self._recipe.augment:
            image = recoloured(batch.image, dice.for_images())
            source_parsing = sloppy(source_parsing, dice.for_images())
            keypoints = [jittered(pose, self.size[1], dice.for_images()) for pose in keypoints]
        parsing = batch.parsing[:, 1]
        has_flow, visible = batch.has_flow[:, None, None, None].float(), batch.visible[:, None].float()
        keep_source, keep_pose, keep_warp, exact = (
            dice.chance(chance)[:, 0].float()
            for chance in (1 - self._recipe.dropout, 1 - self._recipe.dropout, 1 - WARP_DROPOUT, EXACT_CHANCE)
        )
        return Example(
            source=View(image[:, 0], part_masks(source_parsing), keypoints[0]),
            keypoints=keypoints[1],
            truth=Truth(image[:, 1], parsing, part_masks(parsing), batch.flow.float(), visible, has_flow),
            noise=gaussian(dice, image[:, 1]),
            timesteps=self._timesteps(dice),
            keep_source=keep_source,
            keep_pose=keep_pose,
            keep_warp=keep_source * keep_pose * keep_warp,
            # A real pair is shown just as the pipeline will show it: the aligner's own flow, flagged as exact.
            exact=torch.where(batch.has_flow, exact, 1.0),
        )

    def forward(self, example: Example) -> Losses:
        source, truth = example.source, example.truth
        alignment, losses = self._align(source, example.keypoints), {}
        if alignment is not None and self._trains_aligner:
            losses = alignment_losses(alignment, source, truth, with_photos=self._with_photos)
        conditioning = self._condition(source, example.keypoints, alignment, example)
        conditioning = conditioning._replace(exact=conditioning.exact * example.exact)

        keep = example.keep_source[:, None, None, None]
        parts = self.bsdb(source._replace(masks=source.masks * keep).cutouts())
        features = encode(conditioning.dropped(example.keep_pose, example.keep_warp), parts, self.pose_encoder)
        signal = self.signal[example.timesteps, None, None, None]
        noisy = signal.sqrt() * truth.image + (1 - signal).sqrt() * example.noise
        prediction = self.unet(noisy, example.timesteps, features)
        if not self._predicts_image:
            return losses | {"denoising": F.l1_loss(prediction, example.noise)}

        weights = BACKDROP_SHARE + (1 - BACKDROP_SHARE) * truth.body + FACE_EMPHASIS * truth.face
        error = (prediction - truth.image).square() * weights / (1 - signal).clamp_min(LEAST_NOISE_VARIANCE)
        # The root keeps the few unconditional samples, whose error is far larger, from dominating.
        losses["denoising"] = CLEAN_IMAGE_WEIGHT * (error.mean((1, 2, 3)) + 1e-4).sqrt().mean()
        if self._recipe.sharpness_weight:
            warped = truth.visible * truth.has_flow * example.keep_warp[:, None, None, None]
            knowable = torch.maximum(warped, signal)  # from the source, or through the noise
            losses["sharpness"] = self._recipe.sharpness_weight * sharpness_loss(prediction, truth, knowable)
        return losses

    def sheet(self, batch: Batch, generator: torch.Generator) -> list[Tensor]:
        """The source, the aligner's layout and warp if there is one, the networks' picture, and the target."""
        image, keypoints, defaults = unit_range(batch.image), batch.keypoints[:, 1], self._pipe.config
        source = View(image[:, 0], part_masks(batch.parsing[:, 0]), batch.keypoints[:, 0])
        alignment = self._align(source, keypoints)
        conditioning = self._condition(source, keypoints, alignment)
        cutouts = source.cutouts()
        predict = guided(
            self.unet,
            self.pose_encoder,
            conditioning,
            self.bsdb(cutouts),
            lambda: self.bsdb(torch.zeros_like(cutouts[:1])),
            pose_scale=defaults.default_pose_guidance_scale,
            source_scale=defaults.default_guidance_scale,
        )
        scheduler = self._pipe.scheduler
        set_steps(scheduler, defaults.default_steps, image.device)
        drawn = starting_noise(source.image.shape, generator, None, image.device) * scheduler.init_noise_sigma
        for timestep in scheduler.timesteps:
            drawn = denoising_step(scheduler, predict, drawn, timestep, generator)
        aligned = [] if alignment is None else [painted(conditioning.layout.argmax(1)), conditioning.warp[:, :3]]
        return [source.image, *aligned, drawn, image[:, 1]]

    def _timesteps(self, dice: Dice) -> Tensor:
        if not self._predicts_image:
            return dice.index(len(self.signal))
        ratio = dice.either(PURE_NOISE_CHANCE, torch.inf, (LOG_NOISE_MEAN + dice.normal(LOG_NOISE_SIGMA)).exp())
        ratios = ((1 - self.signal) / self.signal).sqrt()
        return torch.searchsorted(ratios, ratio[:, 0]).clamp_max(len(ratios) - 1)

    def _align(self, source: View, keypoints: Tensor) -> Alignment | None:
        return self.bsdb.align(source.masks, source.keypoints, keypoints) if self.bsdb.config.use_aligner else None

    @torch.no_grad()
    def _condition(
        self, source: View, keypoints: Tensor, alignment: Alignment | None, teacher: Example | None = None
    ) -> Conditioning:
        if alignment is None:
            return condition([source], keypoints)
        layout, shares = alignment.layout_logits.argmax(1), alignment.layout_logits.softmax(1)
        if teacher is not None and self._recipe.true_layout:  # with borders as soft as the aligner's
            layout = teacher.truth.parsing.long()
            shares = F.avg_pool2d(teacher.truth.masks, 3, 1, 1, count_include_pad=False)
        flow, visibility = alignment.follow(layout)
        if teacher is not None:
            # Exact samples get the true flow on clothes, hair and face, so that the UNet learns to copy the warp.
            agreed = (layout == teacher.truth.parsing) & (layout != Part.ARMS) & (layout != Part.LEGS)
            taught = agreed[:, None] * teacher.exact[:, None, None, None] * teacher.truth.has_flow
            flow = torch.lerp(flow, teacher.truth.flow, taught)
        return condition([source], keypoints, [Motion(flow, visibility.sigmoid())], shares)
