"""Finding the person in a photo of any shape: a glance at the whole, then closer looks until they fill the view."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
import torch
from PIL import Image

from ..models.annotator import TOKEN_STRIDE, AnnotatorOutput, TokenChoice
from ..people.anatomy import with_likely_elbows, with_likely_knees
from ..people.borders import snapped
from ..people.framing import Box, Size, Window, window_fitting
from ..people.masks import grown, pieces
from ..people.pose import Pose
from ..people.resampling import crop, reproject_labels, whole
from ..people.zones import BodyZones
from .bags import find_bags, with_knees_clear_of
from .crowd import largest_person, without_scraps
from .dresses import with_whole_garments
from .focus import Focus
from .loose_ends import with_loose_ends

# Of uint8 [height, width, 3], as a batch of one on the CPU.
Annotate = Callable[[np.ndarray, TokenChoice | None], AnnotatorOutput]

GLANCE = 0.45  # of a look's width and height
SURE_AT_A_GLANCE = 9.0  # of the annotator's evidence; someone who is small in the photo gives less
SURELY_UPRIGHT, CLEAR_LEAD = 10.0, 4.0  # likewise: after a full look; and of a turned photo over the photo
BYSTANDER = 0.3  # of the largest silhouette's area; a glance can tell that a smaller one is not the subject
MOST_LOOKS = 3
CLOSE_ENOUGH = 1.3  # look again only if that would enlarge the person by more than this
WIDEST_OVERVIEW = 6.0  # aspect ratio
LEEWAY = 0.04  # of the person's height, in case a distant look missed a hand or foot
JOINT_REACH = 4  # pixels outside the silhouette where a joint may still lie
SMOOTH_PARSING_PIXELS = 1_000_000


class Sighting(NamedTuple):
    """One look at a photo. Its maps and `pose` are in the window's pixels and show only the largest person."""

    window: Window
    parsing: np.ndarray
    pose: Pose
    evidence: float
    bags: np.ndarray
    focus: Focus


def _overview(photo: Size, size: Size, zoom: float = 1.0) -> Window:
    """A window on the whole photo with about as many pixels as `size`, times `zoom` each way."""
    aspect = min(max(photo[0] / photo[1], 1 / WIDEST_OVERVIEW), WIDEST_OVERVIEW)
    side = zoom * math.sqrt(size[0] * size[1]) / TOKEN_STRIDE
    columns, rows = (max(1, round(side * aspect**power)) * TOKEN_STRIDE for power in (0.5, -0.5))
    window = window_fitting(Box(0, 0, *photo), (columns, rows))
    # Spare room goes above, since bodies are usually cut off below.
    return Window(window.left, 2 * window.top, window.scale, window.size)


def _look(photo: Image.Image, window: Window, annotate: Annotate, focus: Focus | None) -> Sighting:
    pixels = crop(photo, window, flat_border=True)
    output = annotate(pixels, focus and focus.tokens_in(window))
    parsing = output.parsing[0].numpy().argmax(0).astype(np.uint8)
    body = largest_person(pixels, parsing)
    if focus and focus.is_overrun_by(body, window):  # a glance can miss a pale forearm
        return _look(photo, window, annotate, None)
    output = output.restricted_to(torch.from_numpy(grown(body, JOINT_REACH))[None])
    pose = with_likely_knees(with_likely_elbows(Pose(output.keypoints()[0].numpy())))
    zones = BodyZones(pose, window.size)
    parsing = with_loose_ends(pixels, parsing * body, zones)
    bags = find_bags(pixels, cv2.resize(output.bags[0, 0].numpy(), window.size), parsing, zones)
    parsing, pose = without_scraps(parsing, bags, zones), with_knees_clear_of(bags, pose)
    parsing = np.where(bags, parsing, with_whole_garments(pixels, parsing * ~bags, BodyZones(pose, window.size)))
    return Sighting(window, parsing, pose, float(output.evidence()), bags, Focus.of(output, window))


def _window_on(mask: np.ndarray, window: Window, photo: Size, size: Size) -> Window:
    box = window.to_picture(Box.of_mask(mask))
    return Window.around(box.grown(LEEWAY * box.height), photo, size)


def _closer_window(sighting: Sighting, photo: Size, size: Size) -> Window | None:
    """Where to look next, or None if this look framed the person well."""
    if not sighting.parsing.any():
        return None
    window, body = sighting.window, sighting.parsing > 0
    closer = _window_on(body, window, photo, size)
    surroundings = window.to_picture(Box.of_mask(body)).grown(window.scale).clipped(photo)
    cut_off = not window.box.holds(surroundings.grown(-window.scale / 2))
    return closer if cut_off or window.scale > CLOSE_ENOUGH * closer.scale else None


def _first_look(photo: Image.Image, annotate: Annotate, size: Size) -> Sighting:
    """At the people that a glance finds or, if it is unsure, at all of the photo."""
    overview, rough = _overview(photo.size, size), _overview(photo.size, size, GLANCE)
    glance = annotate(crop(photo, rough, flat_border=True), None)
    focus = Focus.of(glance, rough)
    if glance.evidence() < SURE_AT_A_GLANCE or not focus.mask.any():
        return _look(photo, overview, annotate, None)
    numbers, areas = pieces(focus.mask)
    closer = _window_on((areas > BYSTANDER * areas.max())[numbers], rough, photo.size, size)
    return _look(photo, min(overview, closer, key=lambda window: window.scale), annotate, focus)


def sight(photo: Image.Image, annotate: Annotate, size: Size) -> Sighting:
    """The best look at whatever is most like a person. `size` is the annotator's own."""
    sighting = _first_look(photo, annotate, size)
    for _ in range(MOST_LOOKS - 1):
        window = _closer_window(sighting, photo.size, size)
        if window is None:
            break
        sighting = _look(photo, window, annotate, sighting.focus if sighting.evidence >= SURE_AT_A_GLANCE else None)
    return sighting


def turn_needed(photo: Image.Image, sighting: Sighting, annotate: Annotate, size: Size) -> int:
    """The quarter turns anticlockwise that would set upright a person who is on their side or head; otherwise 0."""
    if sighting.evidence >= SURELY_UPRIGHT:
        return 0
    pixels = crop(photo, _overview(photo.size, size, GLANCE), flat_border=True)
    evidence = [float(annotate(np.rot90(pixels, turns).copy(), None).evidence()) for turns in range(4)]
    return int(np.argmax(evidence)) if max(evidence) >= max(SURE_AT_A_GLANCE, evidence[0] + CLEAR_LEAD) else 0


def at_full_size(labels: np.ndarray, window: Window, photo: Image.Image) -> np.ndarray:
    """A label map in `window`, laid over the whole photo."""
    if not labels.any():
        return np.zeros(photo.size[::-1], np.uint8)
    near, cells = window.section(Box.of_mask(labels > 0).grown(3))
    canvas = Window.over(near.box.clipped(photo.size), SMOOTH_PARSING_PIXELS)
    return reproject_labels(snapped(labels[cells], near, crop(photo, canvas), canvas), canvas, whole(photo.size))
