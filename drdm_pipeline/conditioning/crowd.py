"""Picking the largest person out of a parsing that may show several."""

import cv2
import numpy as np

from ..people.masks import grown, is_any, joined_to, largest_piece, pieces, spread
from ..people.parts import Part
from ..people.zones import BodyZones

SMALLEST_FACE = 0.15  # of the largest face's area; a smaller patch of skin is not another person
FACE_SPACING = 1.0  # face widths; two people's faces are at least this far apart sideways
CROWNED = 0.35  # the least share of a face's width that has hair above it
TALLEST_HAIR = 1.8  # face widths
GAP = 0.04  # of the silhouette's height; a shoe or hand may be cut off from the body by this much
LEG_REACH = 0.25  # torsos from the bones


def _is_face(skin: np.ndarray, hair: np.ndarray) -> bool:
    """A face lies under hair and, for its size, near the top of that hair; an ear or a bare shoulder does not."""
    columns = np.flatnonzero(skin.any(0))
    crowned = grown(hair, 1)[np.maximum(skin.argmax(0)[columns] - 2, 0), columns].mean()
    own_hair = joined_to(hair, grown(skin, 1.5))
    drop = skin.any(1).argmax() - own_hair.any(1).argmax()
    return bool(crowned > CROWNED and drop < TALLEST_HAIR * np.sqrt(skin.sum()))


def _face_columns(parsing: np.ndarray, body: np.ndarray) -> list[int]:
    """The x of each face in one silhouette."""
    numbers, areas = pieces(body & (parsing == Part.FACE))
    spacing, columns = FACE_SPACING * np.sqrt(areas.max()), list[int]()
    for number in np.argsort(-areas):
        if areas[number] <= SMALLEST_FACE * areas.max():
            break
        x = round(np.nonzero(numbers == number)[1].mean())
        if all(abs(x - other) > spacing for other in columns) and _is_face(numbers == number, parsing == Part.HAIR):
            columns.append(x)
    return columns


def _largest_share(pixels: np.ndarray, body: np.ndarray, columns: list[int]) -> np.ndarray:
    """Divide a silhouette of people who touch along the picture's edges, starting from each one's spine."""
    markers = np.zeros(body.shape, np.int32)
    for number, x in enumerate(columns, 1):
        half_width = min(abs(x - other) for other in columns if other != x) // 4
        markers[:, max(0, x - half_width) : x + half_width + 1] = number
    markers *= body
    # A flat backdrop would let one person's flood run round the other; a rough one is flooded last.
    rough = (np.indices(body.shape).sum(0) % 2 * 255).astype(np.uint8)[..., None]
    owners = cv2.watershed(np.where(body[..., None], pixels, rough), markers)
    owners = spread(owners, owners > 0) * body
    return owners == np.bincount(owners[body]).argmax()


def largest_person(pixels: np.ndarray, parsing: np.ndarray) -> np.ndarray:
    """A mask of one person. `pixels` is uint8 [height, width, 3]; `parsing` is [height, width]."""
    numbers, areas = pieces(parsing != Part.BACKGROUND)
    if not areas.any():
        return np.zeros(parsing.shape, bool)
    # A sign or a car can be taken for clothes, so a silhouette with a head counts for more.
    head_areas = np.bincount(numbers[is_any(parsing, (Part.HAIR, Part.FACE))], minlength=len(areas))
    main = int((areas * np.where(head_areas > 0.02 * areas, 4, 1)).argmax())
    body = numbers == main
    columns = _face_columns(parsing, body)
    if len(columns) > 1:
        return _largest_share(pixels, body, columns)

    belongs = np.zeros(len(areas), bool)
    belongs[numbers[grown(body, GAP * body.any(1).sum())]] = True
    has_own_head_and_body = (head_areas > 0.02 * areas) & (head_areas < 0.6 * areas) & (areas > 0.05 * areas[main])
    belongs &= ~has_own_head_and_body & (areas > 0)
    return body | belongs[numbers]


def without_scraps(parsing: np.ndarray, bags: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`parsing` without the loose pieces that lie on no limb or bag: bits of a passer-by, a car or a sign."""
    body = parsing != Part.BACKGROUND
    seeds = largest_piece(body) | bags | zones.head | zones.trunk | zones.arms() | zones.legs(LEG_REACH)
    return parsing * joined_to(body, seeds)
