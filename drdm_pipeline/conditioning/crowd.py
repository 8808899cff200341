"""Picking the largest person out of a parsing that may show several."""

import cv2
import numpy as np

from ..people.masks import grown, is_any, pieces, spread
from ..people.parts import Part

NECK_MARGIN = 4.0  # a neck this many logits below the best is not another person's
NECK_SPACING = 0.12  # of the height of the silhouette; two necks are at least this far apart sideways
GAP = 0.04  # of the silhouette's height; a shoe or hand may be cut off from the body by this much


def _necks(neck_logits: np.ndarray, parsing: np.ndarray, body: np.ndarray) -> list[tuple[int, int]]:
    """The (x, y) of each neck in one silhouette, best first. A neck has a head just above it."""
    height = int(body.any(1).sum())
    heads = is_any(parsing, (Part.HAIR, Part.FACE)) & body
    scores = np.where(body & grown(heads, 0.08 * height), neck_logits, -np.inf)
    least, necks = scores.max() - NECK_MARGIN, []
    while np.isfinite(least) and scores.max() > least:
        y, x = divmod(int(scores.argmax()), scores.shape[1])
        necks.append((x, y))
        reach = max(1, round(NECK_SPACING * height))
        scores[:, max(0, x - reach) : x + reach + 1] = -np.inf
    return necks


def _largest_share(pixels: np.ndarray, body: np.ndarray, necks: list[tuple[int, int]]) -> np.ndarray:
    """Divide a silhouette of people who touch along the picture's edges, starting from each one's spine."""
    markers = np.zeros(body.shape, np.int32)
    for number, (x, _) in enumerate(necks, 1):
        half_width = min(abs(x - other) for other, _ in necks if other != x) // 4
        markers[:, max(0, x - half_width) : x + half_width + 1] = number
    markers *= body
    # A flat backdrop would let one person's flood run round the other; a rough one is flooded last.
    rough = (np.indices(body.shape).sum(0) % 2 * 255).astype(np.uint8)[..., None]
    owners = cv2.watershed(np.where(body[..., None], pixels, rough), markers)
    owners = spread(owners, owners > 0) * body
    return owners == np.bincount(owners[body]).argmax()


def largest_person(pixels: np.ndarray, parsing: np.ndarray, neck_logits: np.ndarray) -> np.ndarray:
    """A mask of one person. `pixels` is uint8 [height, width, 3]; the maps are [height, width]."""
    numbers, areas = pieces(parsing != Part.BACKGROUND)
    if not areas.any():
        return np.zeros(parsing.shape, bool)
    # A sign or a car can be taken for clothes, so a silhouette with a head counts for more.
    head_areas = np.bincount(numbers[is_any(parsing, (Part.HAIR, Part.FACE))], minlength=len(areas))
    main = int((areas * np.where(head_areas > 0.02 * areas, 4, 1)).argmax())
    body = numbers == main
    necks = _necks(neck_logits, parsing, body)
    if len(necks) > 1:
        return _largest_share(pixels, body, necks)

    belongs = np.zeros(len(areas), bool)
    belongs[numbers[grown(body, GAP * body.any(1).sum())]] = True
    has_own_head_and_body = (head_areas > 0.02 * areas) & (head_areas < 0.6 * areas) & (areas > 0.05 * areas[main])
    belongs &= ~has_own_head_and_body & (areas > 0)
    return body | belongs[numbers]
