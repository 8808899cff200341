"""What a call returns, in the forms that diffusers users ask for."""

from dataclasses import dataclass

import numpy as np
import torch
from diffusers.utils import BaseOutput
from PIL import Image
from torch import Tensor

OUTPUT_TYPES = ("pil", "np", "pt", "latent")
Pictures = list[Image.Image] | np.ndarray | Tensor


@dataclass
class DRDMPipelineOutput(BaseOutput):
    """`invented`, if asked for, has a mask for each image: white where its pixels were copied from no photo."""

    images: Pictures
    invented: Pictures | None = None


def as_output_type(images: list[Image.Image], output_type: str) -> Pictures:
    """ "np" is [batch, height, width, channels] and "pt" [batch, channels, height, width], both float32 in 0..1."""
    if output_type == "pil":
        return images
    stacked = np.stack([np.atleast_3d(np.asarray(image)) for image in images]).astype(np.float32) / 255
    return stacked if output_type == "np" else torch.from_numpy(stacked).permute(0, 3, 1, 2)


def as_pixels(drawn: Tensor) -> np.ndarray:
    """[batch, 3, height, width] in -1..1 to uint8 [batch, height, width, 3]."""
    return ((drawn + 1) * 127.5).round().clamp(0, 255).byte().permute(0, 2, 3, 1).contiguous().cpu().numpy()
