"""Small pictures that show what the model sees, and brush strokes that correct it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..people.framing import Box, Size
from ..people.parts import NUM_PARTS, Part
from ..people.person import Person
from .labels import parsing_picture

TINT_OPACITY = 105  # of 255


class Stroke(NamedTuple):
    """`points` are fractions of the picture's width and height, and `width` of its height, so it fits any size."""

    part: Part
    width: float
    points: Sequence[tuple[float, float]]


def size_within(size: Size, longest_side: int) -> Size:
    """`size`, scaled down if it is larger than `longest_side`."""
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrunk_picture(picture: Image.Image, longest_side: int) -> Image.Image:
    return picture.resize(size_within(picture.size, longest_side), Image.Resampling.LANCZOS, reducing_gap=2)


def shrunk_person(person: Person, longest_side: int) -> Person:
    """The same person in a smaller photo; `person` itself if it is small enough."""
    if max(person.image.size) <= longest_side:
        return person
    image = shrunk_picture(person.image, longest_side)

    def resized(labels: np.ndarray) -> np.ndarray:
        return np.asarray(Image.fromarray(labels).resize(image.size, Image.Resampling.NEAREST))

    pose = person.pose.placed(image.height / person.image.height, (0, 0), image.size)
    bags = None if person.bags is None else resized(person.bags)
    return replace(person, image=image, parsing=resized(person.parsing), pose=pose, bags=bags)


def tint(parsing: np.ndarray) -> Image.Image:
    """A see-through layer, in each part's colour, to lay over the photo."""
    layer = parsing_picture(parsing)
    layer.info["transparency"] = bytes([0] + [TINT_OPACITY] * (NUM_PARTS - 1))
    return layer


def cut_out(person: Person, part: Part, longest_side: int) -> Image.Image:
    """One part alone, cropped, on transparency. The person must show some of it."""
    mask = person.parsing == part
    picture = person.image.convert("RGBA")
    picture.putalpha(Image.fromarray(mask))
    return shrunk_picture(picture.crop(Box.of_mask(mask)), longest_side)


def brushed(person: Person, strokes: Iterable[Stroke]) -> Person:
    """`person` with the strokes painted onto the parsing, in order."""
    parsing = person.parsing.copy()
    for part, width, points in strokes:
        # The last point is repeated so that a single tap leaves a dot.
        line = (np.array([*points, points[-1]]) * person.image.size).round().astype(np.int32)
        cv2.polylines(parsing, [line], False, int(part), max(1, round(width * person.image.height)))
    bags = None if person.bags is None else person.bags & (parsing == person.parsing)
    return replace(person, parsing=parsing, bags=bags)
