"""Any of Pillow's modes and colour profiles to opaque 8-bit sRGB."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from .arrays import eight_bit

DEEP_GREY_MODES = ("I", "I;16", "I;16B", "I;16L", "I;16N", "F")
GREY_MODES = ("1", "L", "LA")
STRAIGHT_ALPHA_MODE_OF = {"La": "LA", "RGBa": "RGBA"}
# The descriptions of the sRGB profiles that cameras, editors and Pillow embed. Converting from them changes nothing.
SRGB_DESCRIPTIONS = ("sRGB", "sRGB IEC61966-2.1", "sRGB built-in", "GIMP built-in sRGB")


def to_srgb(image: Image.Image, backdrop: str = "white") -> Image.Image:
    """An RGB image with any transparency laid over `backdrop`; `image` itself if it is one already."""
    profile = image.info.get("icc_profile")
    if image.mode in DEEP_GREY_MODES:
        image = _eight_bit_grey(image)
    if image.mode in STRAIGHT_ALPHA_MODE_OF:
        image = image.convert(STRAIGHT_ALPHA_MODE_OF[image.mode])
    alpha = None
    if image.has_transparency_data:
        image = _in_mode(image, "LA" if image.mode in GREY_MODES else "RGBA")
        alpha = image.getchannel("A")
    if profile:
        image = _from_profile(image, profile)
    if alpha is None:
        return _in_mode(image, "RGB")
    flattened = Image.new("RGB", image.size, backdrop)
    flattened.paste(image, mask=alpha)
    return flattened


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    # Pillow's `convert` copies even when there is nothing to convert.
    return image if image.mode == mode else image.convert(mode)


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit photo white."""
    levels = np.asarray(image)
    # Mode I holds 16-bit files and widened 8-bit images alike, and mode F both 0..1 and 0..255.
    if image.mode == "I" and levels.max() > 255:
        levels = levels.clip(0, 65535).astype(np.uint16)
    elif image.mode == "F" and levels.max() > 2:
        levels = levels / 255
    grey = Image.fromarray(eight_bit(levels))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return grey


def _from_profile(image: Image.Image, embedded: bytes) -> Image.Image:
    """Like browsers, ignore a profile that is damaged or meant for another kind of pixels."""
    try:
        profile = ImageCms.ImageCmsProfile(BytesIO(embedded))
        if ImageCms.getProfileDescription(profile).strip() in SRGB_DESCRIPTIONS:
            return image
        mode = "L" if image.mode in GREY_MODES else "CMYK" if image.mode == "CMYK" else "RGB"
        transform = ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return image
    return transform.apply(_in_mode(image, mode))
