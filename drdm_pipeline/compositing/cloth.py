"""The last guard on cover: the UNet may paint skin where the layout has cloth, and must not."""

import numpy as np

from ..conditioning.shot import Shot
from ..conditioning.views import as_levels
from ..conditioning.warp import part_colours
from ..people.masks import is_any, softened
from ..people.parts import GARMENTS, Part
from .layers import mixed

DRIFT_LIMITS = (0.12, 0.3)  # how far a pixel has gone from the cloth's colour towards the skin's
LEAST_CONTRAST = 30.0  # levels; between colours closer than this, drift cannot be told from shading


def with_cloth_kept(drawn: np.ndarray, shot: Shot, layout: np.ndarray) -> np.ndarray:
    """`drawn`, uint8 [height, width, 3], with the warp's cloth wherever a garment has drifted towards skin."""
    warp = as_levels(shot.conditioning.warp)
    skin = (part_colours(shot.outfit.sources[0].view)[0, Part.ARMS].cpu().numpy() + 1) * 127.5
    towards_skin = skin - warp
    drift = ((drawn - warp) * towards_skin).sum(2) / np.maximum((towards_skin**2).sum(2), LEAST_CONTRAST**2)
    garments = is_any(layout, GARMENTS)
    bared = np.interp(drift, DRIFT_LIMITS, (0, 1)) * garments
    opacity = np.maximum(bared, (2 * softened(bared, 1.5)).clip(0, 1) * garments).astype(np.float32)
    return mixed(drawn, warp.round().clip(0, 255).astype(np.uint8), opacity)
