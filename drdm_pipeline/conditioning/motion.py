"""A source's parts in the target's pose, as arrays."""

from typing import NamedTuple

import cv2
import numpy as np

from ..people.framing import Size
from ..people.masks import pixel_centres, shrunk, spread
from ..people.parts import NUM_PARTS, Part

MENDABLE = (Part.UPPER, Part.LOWER, Part.LEGS, Part.ARMS)  # one spot of these looks much like its neighbours
BORDER = 1.5  # pixels inside a part that may still be tinged by what is next to it


class Cutouts(NamedTuple):
    """What a puppet gives. Maps are [height, width] in the target's window."""

    pieces: np.ndarray  # the `Piece` that is copied at each pixel, or `NOBODY`
    points: np.ndarray  # [pieces, height, width], complex: where each piece lies in the source's window
    patched: np.ndarray  # true where a piece was hidden, and is filled from beside


class Moved(NamedTuple):
    layout: np.ndarray  # [height, width] of `Part` values
    redrawn: np.ndarray  # the aligner's own, whose smooth outlines suit a garment that is fitted to another body
    motion: np.ndarray  # [parts, (x, y, visible), height, width]: where to read each part; the source spans -1..1
    cutouts: Cutouts | None = None

    @classmethod
    def in_place(cls, parsing: np.ndarray) -> "Moved":
        x, y = (2 * pixel_centres(parsing.shape) / np.array(parsing.shape[::-1], np.float32) - 1).transpose(2, 0, 1)
        return cls(parsing, parsing, np.broadcast_to(np.stack([x, y, np.ones_like(x)]), (NUM_PARTS, 3, *parsing.shape)))

    def for_layout(self, layout: np.ndarray) -> np.ndarray:
        """[(x, y, visible), height, width] of the part that `layout` has at each pixel."""
        return np.take_along_axis(self.motion, layout[None, None], 0)[0]


def as_motion(points: np.ndarray, size: Size) -> np.ndarray:
    """Complex `points` in a window of `size` to [(x, y, visible), height, width], all visible."""
    return np.stack([2 * points.real / size[0] - 1, 2 * points.imag / size[1] - 1, np.ones_like(points.real)])


def mend(motion: np.ndarray, wanted: np.ndarray, source: np.ndarray) -> None:
    """Change `motion` so that the `wanted` pixels that miss the mask `source` are reflected back into it.

    Cloth that a hand or hair hid is then patched with the cloth beside it, and never shows what hid it.
    """
    inside = shrunk(source, BORDER)
    if not (wanted.any() and inside.any()):
        return
    size = np.array(source.shape[::-1], np.float32)
    landing = (motion[:2, wanted].T + 1) * size / 2
    columns, rows = landing.clip(0, size - 1).astype(np.intp).T
    centres = pixel_centres(source.shape)
    way_in = cv2.GaussianBlur(spread(centres, inside) - centres, (0, 0), 1.0)[rows, columns]
    reflected = landing + 2 * (way_in + landing.clip(0, size) - landing)
    columns, rows = reflected.clip(0, size - 1).astype(np.intp).T
    motion[:2, wanted] = (2 * np.where(source[rows, columns, None], reflected, landing) / size - 1).T
