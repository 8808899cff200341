"""Arrays and tensors as pictures."""

from typing import Any

import numpy as np
from PIL import Image

from ..errors import InputError

CHANNEL_COUNTS = (1, 3, 4)
# Bicubic resizing rings past 0 and 1. Values further out mean another convention, such as -1..1 or 0..255.
FLOAT_OVERSHOOT = 0.25


def is_array(source: object) -> bool:
    """Whether this is a NumPy array or a torch tensor, told without importing torch."""
    return isinstance(source, np.ndarray) or (hasattr(source, "detach") and hasattr(source, "shape"))


def picture_size(shape: tuple[int, ...]) -> tuple[int, int]:
    """The (width, height) of the picture in an array of this shape."""
    # A broadcast view has the shape and no memory, so limits apply before a tensor leaves its device.
    height, width, _ = _channels_last(np.broadcast_to(0, shape)).shape
    return width, height


def picture_from_array(source: Any) -> Image.Image:
    """A grey, RGB or RGBA image from [height, width], [height, width, channels] or [channels, height, width]."""
    pixels = eight_bit(_channels_last(source if isinstance(source, np.ndarray) else _from_tensor(source)))
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def eight_bit(pixels: np.ndarray) -> np.ndarray:
    """uint8 from uint8, uint16, wider integers in 0..255, or floats in 0..1."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2:
        return (pixels >> 8).astype(np.uint8)
    if pixels.dtype.kind not in "iuf":
        raise InputError(f"pixels must be uint8 in 0..255 or floats in 0..1, not {pixels.dtype}")
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise InputError("some pixels are NaN or infinite")
    if pixels.dtype.kind != "f":
        if low < 0 or high > 255:
            raise InputError(f"whole-number pixels must lie in 0..255, but these span {low:g}..{high:g}")
        return pixels.astype(np.uint8)
    if low < -FLOAT_OVERSHOOT or high > 1 + FLOAT_OVERSHOOT:
        raise InputError(f"float pixels must lie in 0..1, but these span {low:g}..{high:g}")
    levels = np.multiply(pixels, 255, dtype=np.float32)
    return levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8)


def _from_tensor(tensor: Any) -> np.ndarray:
    tensor = tensor.detach().cpu()
    # NumPy has no bfloat16.
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy()


def _channels_last(array: np.ndarray) -> np.ndarray:
    shape = array.shape
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim == 3 and array.size:
        if array.shape[2] in CHANNEL_COUNTS:
            return array
        if array.shape[0] in CHANNEL_COUNTS:
            return array.transpose(1, 2, 0)
    raise InputError(f"an array of shape {shape} is not one picture with 1, 3 or 4 channels, first or last")
