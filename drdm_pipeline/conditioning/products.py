"""Product shots: a garment laid flat or hung on a plain backdrop, turned into a donor by putting a mannequin in it."""

import cv2
import numpy as np
from PIL import Image

from ..people import anatomy
from ..people.framing import Box, Window, body_box
from ..people.joints import ARM_CHAINS, HEAD, LEG_CHAINS, NUM_JOINTS, Joint
from ..people.masks import distance_to, is_any, largest_piece, shrunk
from ..people.parts import SKIN, Part
from ..people.person import Person
from ..people.pose import Pose
from ..people.resampling import crop, reproject
from ..people.zones import HIP_LINE, WAIST, BodyZones
from .annotation import Sighting

BACKDROP_TOLERANCE = 14  # levels of 255
PLAIN_BORDER = 0.9  # the share of the picture's border that must be backdrop
MOST_HAIR, MOST_SKIN = 0.005, 0.15  # shares of the object; more, and somebody is wearing it
LEAST_CLOTH = 0.7  # the share of the object that the annotator must take for clothing
DRESS_ASPECT = 2.3  # length over width at the waist
TOP_LENGTH, DRESS_WAIST, TROUSER_WAIST = 1.2, 0.6, 0.66  # in torsos
MANNEQUIN_PIXELS = 1024  # the longer side of the picture with the mannequin in it


class Mannequin(Person):
    """Stands in for the wearer of a product. Only that one part is in the picture."""


def product_mask(photo: Image.Image, sighting: Sighting) -> np.ndarray | None:
    """The garment, in the sighting's window, or None if this is not a product shot."""
    thumbnail = np.asarray(photo.resize((64, 64), Image.Resampling.NEAREST))
    border = np.concatenate([thumbnail[0], thumbnail[-1], thumbnail[:, 0], thumbnail[:, -1]])
    backdrop = np.median(border, axis=0)
    if (np.abs(border - backdrop).max(1) <= BACKDROP_TOLERANCE).mean() < PLAIN_BORDER:
        return None
    pixels = crop(photo, sighting.window, flat_border=True)
    # White cloth on white shows only in the parsing.
    clothing = is_any(sighting.parsing, (Part.UPPER, Part.LOWER, Part.SHOES))
    mask = largest_piece(clothing | (np.abs(pixels - backdrop).max(2) > BACKDROP_TOLERANCE))
    hair, skin = (is_any(sighting.parsing, parts).sum() for parts in ((Part.HAIR,), SKIN))
    has_face = sighting.pose.seen[list(HEAD)].sum() >= 3  # an empty collar is often labelled as a neck
    worn = has_face or hair > MOST_HAIR * mask.sum() or skin > MOST_SKIN * mask.sum()
    return None if worn or mask.sum() < 0.02 * mask.size or clothing[mask].mean() < LEAST_CLOTH else mask


def _width_through(mask: np.ndarray, x: float, y: float) -> int:
    """The length of the run of cloth through one pixel."""
    gaps = np.flatnonzero(~np.pad(mask[int(y)], 1)) - 1
    return int(gaps[gaps >= int(x)].min() - gaps[gaps <= int(x)].max())


def _limb(points: np.ndarray, chain: tuple[Joint, ...], cloth: np.ndarray, lengths: tuple[float, float]) -> None:
    """Lay a limb, from its root, through the middle of the far end of `cloth`; or straight down if there is none."""
    offsets = np.argwhere(cloth)[:, ::-1] - points[chain[0]]
    heading = anatomy.DOWN
    if len(offsets) > 0.05 * lengths[0] ** 2:
        reach = np.linalg.norm(offsets, axis=1)
        heading = anatomy.direction(offsets[reach > 0.6 * reach.max()].mean(0))
    points[list(chain[1:])] = points[chain[0]] + np.cumsum(lengths)[:, None] * heading


def _wearer(mask: np.ndarray, part: Part) -> Pose:
    """The pose of someone who would fill this top, dress, skirt or pair of trousers."""
    box = Box.of_mask(mask)
    middle, columns = float(np.nonzero(mask)[1].mean()), np.arange(mask.shape[1])
    if part == Part.UPPER:
        heights = box.top + box.height * np.linspace(0.3, 0.9, 7)
        width = max(min(filter(None, (_width_through(mask, middle, y) for y in heights)), default=box.width), 1)
        torso = width / DRESS_WAIST if box.height > DRESS_ASPECT * width else box.height / TOP_LENGTH
        neck = box.top + 0.12 * torso
    else:
        width = int(mask[int(box.top + 0.05 * box.height)].sum())
        torso = max(width, box.width / 3) / TROUSER_WAIST
        neck = box.top - WAIST * torso
    points = np.zeros((NUM_JOINTS, 2))
    points[Joint.NECK] = middle, neck
    points[Joint.NOSE] = middle, neck - 0.35 * torso
    for side, arm, leg, eye, ear in zip(
        (-1, 1),
        ARM_CHAINS,
        LEG_CHAINS,
        (Joint.RIGHT_EYE, Joint.LEFT_EYE),
        (Joint.RIGHT_EAR, Joint.LEFT_EAR),
        strict=True,
    ):
        outward = side * (columns - middle)
        shoulder = anatomy.SHOULDER_WIDTH * torso / 2
        points[arm[0]] = middle + side * (max(shoulder, 0.42 * width) if part == Part.UPPER else shoulder), neck
        points[leg[0]] = middle + side * anatomy.HIP_WIDTH * torso / 2, neck + torso
        points[eye] = middle + side * 0.06 * torso, neck - 0.42 * torso
        points[ear] = middle + side * 0.15 * torso, neck - 0.39 * torso
        sleeve = mask & (outward > 0.58 * width) & (part == Part.UPPER)
        sleeve[round(neck + (0.6 if box.height > DRESS_ASPECT * width else 2) * torso) :] = False  # a skirt's flare
        _limb(points, arm, sleeve, (anatomy.UPPER_ARM * torso, anatomy.FOREARM * torso))
        trouser_leg = mask & (outward > 0) & (part == Part.LOWER)
        _limb(points, leg, trouser_leg, (anatomy.THIGH * torso, anatomy.SHIN * torso))
    return Pose(np.column_stack([points, np.ones(NUM_JOINTS)]))


def _mannequin(zones: BodyZones) -> np.ndarray:
    """The parsing of a plainly dressed body, which tells the aligner what the garment leaves uncovered."""
    parsing = np.zeros(zones.size[::-1], np.uint8)
    parsing[zones.legs(0.14)] = Part.LEGS
    parsing[zones.arms(0.08)] = Part.ARMS
    parsing[zones.throat | shrunk(zones.head, 0.05 * zones.torso)] = Part.FACE
    parsing[zones.trunk & (zones.depth > HIP_LINE)] = Part.LOWER
    return parsing


def on_mannequin(photo: Image.Image, sighting: Sighting, mask: np.ndarray, part: Part, name: str) -> Person:
    """A donor who wears the garment in `mask` as `part`, an upper or a lower."""
    pose = sighting.window.unview(_wearer(mask, part), photo.size)
    room = body_box(pose).union(sighting.window.to_picture(Box.of_mask(mask)))
    scale = max(room.width, room.height) / MANNEQUIN_PIXELS
    window = Window(room.left, room.top, scale, (round(room.width / scale), round(room.height / scale)))
    zones = BodyZones(window.view(pose), window.size)
    parsing = _mannequin(zones)
    if part == Part.LOWER:
        parsing[(parsing == Part.LOWER) | (zones.trunk & (zones.depth <= HIP_LINE))] = Part.UPPER
    cloth = reproject(shrunk(mask, 1).astype(np.uint8) * 255, sighting.window, window, extend=False)
    parsing[cv2.blur(cloth, (3, 3)) > 127] = part
    return Mannequin(Image.fromarray(crop(photo, window, flat_border=True)), parsing, zones.pose, name)


def material_of(photo: Image.Image, sighting: Sighting, mask: np.ndarray) -> np.ndarray:
    """The largest square of the product that shows no backdrop."""
    depth = distance_to(~mask)
    y, x = divmod(int(depth.argmax()), mask.shape[1])
    square = sighting.window.to_picture(Box(x, y, x + 1, y + 1).grown(0.65 * float(depth.max()) - 0.5))
    return crop(photo, Window.over(square, MANNEQUIN_PIXELS**2))
