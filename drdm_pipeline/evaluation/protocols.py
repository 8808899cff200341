"""How pictures are resized and filtered before they are compared. Scores compare only within one protocol."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError
from ..people.framing import Size


@dataclass(frozen=True)
class Protocol:
    """`fit` crops to the middle and filters with Lanczos; `cubic` stretches with OpenCV, which does not antialias."""

    resize: Literal["fit", "cubic"]
    size: Size
    ssim_sigma: float
    ssim_range: Literal["255", "prediction"]  # the latter is the prediction's brightest value less its darkest

    @property
    def name(self) -> str:
        return f"{self.resize}-{self.size[0]}x{self.size[1]}"

    def framed(self, image: Image.Image) -> Image.Image:
        if self.resize == "fit":
            return ImageOps.fit(image, self.size, Image.Resampling.LANCZOS)
        return Image.fromarray(cv2.resize(np.asarray(image), self.size, interpolation=cv2.INTER_CUBIC))


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        *(Protocol("fit", size, 1.5, "255") for size in ((176, 256), (352, 512))),
        *(Protocol("cubic", size, 1.2, "prediction") for size in ((176, 256), (256, 256), (352, 512))),
    )
}
DEFAULT_PROTOCOL = "fit-176x256"


def protocol_named(name: str | None) -> Protocol:
    if name is not None and name not in PROTOCOLS:
        raise InputError(f"unknown protocol {name!r}: choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name or DEFAULT_PROTOCOL]
