"""Making clean renders more like real photos and their imperfect annotations. `dice` are `for_images()`."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.grids import identity_flow, resample
from ..people.joints import HEAD, HIPS, LEG_CHAINS, NUM_JOINTS
from ..rendering.dice import Dice
from .jpeg import compressed

EXPOSURE_SIGMA, TINT_SIGMA, GAMMA_SIGMA, SATURATION_SIGMA = 0.04, 0.015, 0.15, 0.15

JOINT_SIGMA = 0.01  # of the picture's height, at most
JOINT_LOSS = 0.015
# Detectors place the face well and the hips badly.
_UNSURENESS = {**dict.fromkeys(HEAD, 0.3), **dict.fromkeys(HIPS, 2.0), **{knee: 1.5 for _, knee, _ in LEG_CHAINS}}
JOINT_UNSURENESS = [_UNSURENESS.get(joint, 1.0) for joint in range(NUM_JOINTS)]  # type: ignore[call-overload]

BORDER_CELLS, BORDER_SHIFT = (24, 16), 0.012
PATCH_CELLS, PATCH_SHIFT, PATCH_RARITY = (8, 6), 0.07, 1.1

DISTANT_CHANCE, DISTANT_ZOOM, CLOSE_ZOOM, STRETCH_SIGMA = 0.3, (1.0, 2.3), (0.85, 1.1), 0.05
LEAST_SHIFT, SHIFT_PER_ZOOM = 0.075, 0.8
COLOURED_BORDER_CHANCE = 0.4
BLUR_RANGE = (-0.6, 0.9)  # below zero it sharpens
CAMERA_BLUR_CHANCE, DEFOCUS_SIGMA, SHAKE_SIGMA, BLUR_RADIUS = 0.25, (0.4, 1.1), (0.0, 1.2), 4  # pixels
JPEG_CHANCE, JPEG_COARSENESS = 0.3, (0.15, 1.5)
GRAIN_SIGMA, BLOTCH_SIGMA, BLOTCH_CELLS = 0.03, 0.08, (20, 14)


def unit_range(pixels: Tensor) -> Tensor:
    """uint8 to -1..1."""
    return pixels / 127.5 - 1


def gaussian(dice: Dice, like: Tensor) -> Tensor:
    return torch.randn(like.shape, generator=dice.generator, device=dice.device)


def recoloured(pairs: Tensor, dice: Dice) -> Tensor:
    """uint8 [batch, views, 3, height, width] to -1..1, the views of a pair changed alike."""
    gain = 1 + dice.normal(EXPOSURE_SIGMA) + dice.normal(TINT_SIGMA, 3)
    gamma, greyness = dice.normal(GAMMA_SIGMA).exp(), dice.normal(SATURATION_SIGMA)
    colour = (pairs / 255) ** gamma[:, None] * gain[:, None]
    return torch.lerp(colour, colour.mean(2, keepdim=True), greyness[:, None]).clamp(0, 1) * 2 - 1


def jittered(keypoints: Tensor, height: int, dice: Dice) -> Tensor:
    """[batch, 18, (x, y, seen)], with joints a little off and a few lost."""
    points, seen = keypoints.split([2, 1], -1)
    sigma = dice.uniform(0, JOINT_SIGMA * height) * dice.constant(JOINT_UNSURENESS)
    kept = dice.uniform(channels=NUM_JOINTS) > JOINT_LOSS
    return torch.cat([points + gaussian(dice, points) * sigma[..., 0], seen * kept[..., 0]], -1)


def sloppy(parsing: Tensor, dice: Dice) -> Tensor:
    """[batch, height, width], with borders shifted and a few patches mislabelled."""
    height, width = shape = parsing.shape[1], parsing.shape[2]
    patches = dice.noise(PATCH_CELLS, shape, 2) * (dice.noise(PATCH_CELLS, shape) > PATCH_RARITY)
    shift = (BORDER_SHIFT * dice.noise(BORDER_CELLS, shape, 2) + PATCH_SHIFT * patches) * dice.uniform()
    grid = (identity_flow(height, width, parsing.device) + shift).permute(0, 2, 3, 1)
    return F.grid_sample(parsing[:, None].float(), grid, "nearest", "border", align_corners=False)[:, 0].byte()


def reframed(image: Tensor, parsing: Tensor, keypoints: Tensor, dice: Dice) -> tuple[Tensor, Tensor, Tensor]:
    """One view from nearer or farther, off centre. `image` is [batch, 3, height, width] in -1..1."""
    height, width = image.shape[2:]
    zoom = dice.either(DISTANT_CHANCE, dice.uniform(*DISTANT_ZOOM), dice.uniform(*CLOSE_ZOOM))
    zoom = zoom * dice.normal(STRETCH_SIGMA, 2).exp()
    shift = dice.uniform(-1, 1, 2) * (LEAST_SHIFT + SHIFT_PER_ZOOM * (zoom - 1).relu())
    flow = identity_flow(height, width, image.device) * zoom + shift
    border = dice.either(COLOURED_BORDER_CHANCE, dice.uniform(-1, 1, 3), image[:, :, :1, :1])

    half_size = keypoints.new_tensor([width / 2, height / 2])
    points = (keypoints[..., :2] / half_size - 1 - shift.flatten(1)[:, None]) / zoom.flatten(1)[:, None]
    seen = keypoints[..., 2:] * (points.abs() < 1).all(-1, keepdim=True)
    return (
        resample(image - border, flow) + border,
        resample(parsing[:, None], flow, "nearest")[:, 0].byte(),
        torch.cat([(points + 1) * half_size, seen], -1),
    )


def camera_blurred(image: Tensor, dice: Dice) -> Tensor:
    """[batch, 3, height, width], out of focus and shaken: a Gaussian that is longer one way. Nothing moves."""
    offsets = torch.arange(-BLUR_RADIUS, BLUR_RADIUS + 1, device=image.device)
    x, y, angle, defocus = offsets, offsets[:, None], dice.uniform(0, math.pi), dice.uniform(*DEFOCUS_SIGMA)
    along = (x * angle.cos() + y * angle.sin()) / (defocus + dice.uniform(*SHAKE_SIGMA))
    across = (y * angle.cos() - x * angle.sin()) / defocus
    kernels = (-(along**2 + across**2) / 2).exp()
    kernels = (kernels / kernels.sum((2, 3), keepdim=True)).repeat_interleave(3, 0)
    planes = F.pad(image, (BLUR_RADIUS,) * 4, mode="replicate").flatten(0, 1)
    return F.conv2d(planes, kernels, groups=len(kernels)).view_as(image)


def degraded(image: Tensor, dice: Dice) -> Tensor:
    """[batch, 3, height, width], blurred or sharpened, with grain and blotches, and for some saved as a JPEG."""
    image = dice.either(CAMERA_BLUR_CHANCE, camera_blurred(image, dice), image)
    image = torch.lerp(image, F.avg_pool2d(image, 3, 1, 1), dice.uniform(*BLUR_RANGE))
    blotches = dice.noise(BLOTCH_CELLS, (image.shape[2], image.shape[3]))
    image = image + (GRAIN_SIGMA * gaussian(dice, image) + BLOTCH_SIGMA * blotches) * dice.uniform() ** 2
    return dice.either(JPEG_CHANCE, compressed(image, dice.uniform(*JPEG_COARSENESS)), image)
