"""A source's parts in the target's pose, as arrays."""

from typing import NamedTuple

import cv2
import numpy as np

from ..people.anatomy import direction
from ..people.framing import Size
from ..people.masks import pieces, pixel_centres, shrunk, spread
from ..people.parts import NUM_PARTS, Part
from ..people.zones import BodyZones

MENDABLE = (Part.UPPER, Part.LOWER, Part.LEGS, Part.ARMS)  # one spot of these looks much like its neighbours
LARGE_PATCH, MOSTLY = 0.025, 0.7  # square torsos; and a share of the patch
BORDER = 1.5  # pixels inside a part that may still be tinged by what is next to it


class Cutouts(NamedTuple):
    """What a puppet gives. Maps are [height, width] in the target's window."""

    pieces: np.ndarray  # the `Piece` that is copied at each pixel, or `NOBODY`
    points: np.ndarray  # [pieces, height, width], complex: where each piece lies in the source's window
    patched: np.ndarray  # true where a piece was hidden, and is filled from beside
    crowded: np.ndarray  # true beside a piece where the photo has another that has since moved away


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


def as_points(motion: np.ndarray, size: Size) -> np.ndarray:
    """[(x, y, ...), *shape] to [*shape, (x, y)], in the pixels of a window of `size`."""
    return (np.moveaxis(motion[:2], 0, -1) + 1) * np.array(size, np.float32) / 2


def _in_pixels(motion: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the `wanted` pixels land, [count, (x, y)], and the source's size."""
    size = wanted.shape[::-1]
    return as_points(motion[:2, wanted], size), np.array(size, np.float32)


def _at(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    columns, rows = points.clip(0, np.array(values.shape[1::-1]) - 1).astype(np.intp).T
    return values[rows, columns]


def mirror(motion: np.ndarray, wanted: np.ndarray, source: np.ndarray, cover: np.ndarray, zones: BodyZones) -> None:
    """Change `motion` so that large patches of `wanted` that land on `cover` are read on the body's other side.

    That is done only where the other side is in the mask `source`.
    """
    landing, size = _in_pixels(motion, wanted)
    spine, offsets = direction(zones.hips - zones.neck), landing - zones.neck
    opposite = zones.neck + 2 * (offsets @ spine)[:, None] * spine - offsets
    hidden = np.zeros_like(wanted)
    hidden[wanted] = _at(cover, landing)
    numbers, areas = pieces(hidden)
    patches = numbers[wanted]
    found = np.bincount(patches, _at(source, opposite), len(areas))
    chosen = ((areas > LARGE_PATCH * zones.torso**2) & (found > MOSTLY * areas))[patches]
    motion[:2, wanted] = (2 * np.where(chosen[:, None], opposite, landing) / size - 1).T


def mend(motion: np.ndarray, wanted: np.ndarray, source: np.ndarray) -> None:
    """Change `motion` so that the `wanted` pixels that miss the mask `source` are reflected back into it.

    Cloth that a hand or hair hid is then patched with the cloth beside it, and never shows what hid it.
    """
    inside = shrunk(source, BORDER)
    if not (wanted.any() and inside.any()):
        return
    (landing, size), centres = _in_pixels(motion, wanted), pixel_centres(source.shape)
    way_in = _at(cv2.GaussianBlur(spread(centres, inside) - centres, (0, 0), 1.0), landing)
    reflected = landing + 2 * (way_in + landing.clip(0, size) - landing)
    motion[:2, wanted] = (2 * np.where(_at(source, reflected)[:, None], reflected, landing) / size - 1).T
