"""Painting ready-made hands in the person's own skin colour."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..conditioning.hands import JOINT, StockHand
from ..people.framing import Box, Window
from ..people.masks import ramp, shrunk, softened
from ..people.parts import Part
from ..people.resampling import reproject_labels, whole
from .layers import LIT_SKIN, Painted, outline

# A hanging and a raised left hand, side by side, as brightness and opacity. Sizes are in its pixels.
HANDS_FILE = Path(__file__).with_name("hands.png")
SHAPE, WRIST, LENGTH = (192, 144), (72, 40), 140
SHADE_POWERS = np.array([0.75, 1.0, 1.1], np.float32)  # skin reddens in shadow
FADE = (-0.15, JOINT / 2)  # hand lengths from the wrist
SHADOW, SHADOW_BLUR = 0.35, 0.06
LEAST_SKIN = 0.25  # square hand lengths of forearm from which to take the colour


@cache
def _pictures() -> list[np.ndarray]:
    with Image.open(HANDS_FILE) as sheet:
        return np.hsplit(np.asarray(sheet) / np.float32(255), 2)


def hand_box(hand: StockHand) -> Box:
    centre = hand.wrist + hand.reach / 2
    return Box(centre.real, centre.imag, centre.real, centre.imag).grown(0.85 * abs(hand.reach))


def _skin_colour(pixels: np.ndarray, hand: StockHand, layout: np.ndarray, window: Window, canvas: Window) -> np.ndarray:
    """That of the forearm or, if it is covered, of the face."""
    arms = layout == Part.ARMS
    forearm = shrunk(arms, 1) & (np.abs(hand.local(whole(window.size).centres)) < 1.2)
    choices = (forearm, shrunk(layout == Part.FACE, 1), arms)
    skin = next((each for each in choices if each.sum() > LEAST_SKIN * abs(hand.reach) ** 2), arms)
    samples = pixels[reproject_labels(skin, window, canvas)]
    return np.percentile(samples, LIT_SKIN, axis=0).astype(np.float32) if len(samples) else np.full(3, 128, np.float32)


def add_hand(figure: Painted, hand: StockHand, layout: np.ndarray, window: Window, canvas: Window) -> None:
    """Paint on `figure`, which is in `canvas`."""
    area, region = canvas.section(window.seen_from(canvas).to_picture(hand_box(hand)))
    if 0 in area.size:
        return
    place = area.seen_from(window)
    local = hand.local(place.centres)
    length = abs(hand.reach) / place.scale
    picture = softened(_pictures()[hand.is_raised], max(0.5 * LENGTH / length, 0.5))
    brightness, alpha = cv2.split(
        cv2.remap(picture, WRIST[0] - LENGTH * local.imag, WRIST[1] + LENGTH * local.real, cv2.INTER_LINEAR)
    )
    cuff = outline(layout == Part.UPPER, window, area) * (1 - ramp(local.real, (0, JOINT)))
    alpha = alpha * ramp(local.real, FADE) * (1 - cuff)
    colour = _skin_colour(figure.pixels, hand, layout, window, canvas) * (2 * brightness[..., None]) ** SHADE_POWERS
    shadow = SHADOW * softened(alpha, SHADOW_BLUR * length) * ramp(local.real, (JOINT, 3 * JOINT))
    figure.pixels[region] = figure.pixels[region] * (1 - shadow[..., None])
    figure.lay_over(region, colour, alpha)
