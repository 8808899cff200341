"""Putting new parts on a person who stays in place, so that the rest of the photo keeps its own pixels."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..conditioning.shot import Plan, Shot
from ..conditioning.views import parsing_in
from ..people.framing import Window
from ..people.masks import grown, is_any, softened
from ..people.parts import Part
from ..people.resampling import crop, reproject_labels
from .close_ups import CloseUps
from .layers import Painted, mixed, outline
from .retouches import add_retouches

BARE_LIMBS = (Part.ARMS, Part.LEGS)


class Edit(NamedTuple):
    """Maps are [height, width], in a canvas."""

    figure: Painted  # it holds good where it is `redrawn`
    redrawn: np.ndarray
    body: np.ndarray  # the opacity of all the person, new and old


def _edges(
    shot: Shot, plan: Plan, canvas: Window, parsing: np.ndarray, body: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The opacity of the edit and of the body, true to the photo's own parsing.

    All of an old part goes, and a part that is kept is touched only where a new one covers it.
    """
    changed = shot.outfit.changed_parts
    old, kept = is_any(parsing, changed), ~is_any(parsing, (Part.BACKGROUND, *changed))
    if (guessed := shot.outfit.sources[0].guessed) is not None:  # the photo has hair there
        old |= reproject_labels(guessed, shot.window, canvas)
        kept &= ~old
    if plan.retouching:  # skin that a lifted limb covers must not show beside it
        before = plan.retouching.outfit.sources[0].parsing
        covered = grown(is_any(before, BARE_LIMBS) & (plan.layout != before), 1) & (plan.layout != before)
        old |= is_any(parsing, BARE_LIMBS) & reproject_labels(covered, shot.window, canvas)
        kept &= ~old
    new = outline(is_any(plan.layout, changed), shot.window, canvas)
    elsewhere = outline(plan.redrawn, shot.window, canvas) * (1 - softened(kept, 0.6))
    redrawn = np.maximum(np.maximum(new, elsewhere), (1.7 * softened(old, 1.0)).clip(0, 1))
    own_body = (2 * softened(parsing != Part.BACKGROUND, 1.0) - 0.9).clip(0, 1)
    return redrawn, own_body + (body - own_body) * redrawn


def edited(figure: Painted, photo: Image.Image, shot: Shot, plan: Plan, close_ups: CloseUps, canvas: Window) -> Edit:
    """`figure` is in `canvas`, a window on `photo`."""
    wearer = shot.outfit.sources[0]
    parsing = parsing_in(wearer.person, canvas.seen_from(shot.window).seen_through(wearer.window))
    redrawn, body = _edges(shot, plan, canvas, parsing, figure.body)
    if not plan.retouching:
        return Edit(figure, redrawn, body)
    # Limbs lie over what stays of the photo too.
    pixels = mixed(crop(photo, canvas), figure.pixels, np.maximum(redrawn, body == 0))
    whole = Painted(pixels.copy(), body.copy(), 1 + (figure.copied - 1) * redrawn)
    add_retouches(whole, plan.retouching, plan.layout, close_ups, shot.window, canvas, parsing)
    recoloured = cv2.cvtColor(cv2.compare(pixels, whole.pixels, cv2.CMP_NE), cv2.COLOR_RGB2GRAY) > 0
    touched = (recoloured & (body > 0)) | (whole.body != body)
    figure = whole._replace(body=np.where(touched, whole.body, figure.body))
    return Edit(figure, np.maximum(redrawn, touched), whole.body)
