"""Ready-made bare limbs, for skin that no photo shows. The networks draw it flat, and as thick as the clothes were."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..people.limbs import STATIONS, between, carried_on, evened
from ..people.masks import is_any, ramp, shrunk
from ..people.parts import SKIN, Part
from ..people.rig import LEGS, Piece

# A left arm and leg from the front, side by side, as brightness and opacity. Rows run over the `STATIONS`.
LIMBS_FILE = Path(__file__).with_name("limbs.png")
SHAPE, HALF_WIDTH = (366, 192), 0.25  # pixels; and torsos `across`
COLUMNS = 64
GIRTHS = (0.85, 1.6)  # of a person's limb, against the ready-made one
STOUT, LONG_STRETCH = 1.25, 12  # the most that is guessed; and the stations from which it is
FILLING = 0.8  # the share of a sleeve's or trouser leg's width that a limb takes up
LIT_SKIN = 60  # the percentile of skin that ready-made parts take their colour from
LEAST_SKIN = 0.08  # square torsos


class StockLimb(NamedTuple):
    edges: np.ndarray  # [stations, (inner, outer)], `across`
    light: np.ndarray  # [rows, columns] from edge to edge; 1 is the skin's own


@cache
def stock_limb(piece: Piece) -> StockLimb:
    with Image.open(LIMBS_FILE) as sheet:
        brightness, opacity = cv2.split(np.hsplit(np.asarray(sheet) / np.float32(255), 2)[piece in LEGS])
    widths = opacity.sum(1)
    edges = (opacity @ (np.arange(SHAPE[1]) + 0.5) / widths)[:, None] + widths[:, None] * (-0.5, 0.5)
    columns = np.linspace(edges[:, 0] + 0.5, edges[:, 1] - 1.5, COLUMNS, axis=1, dtype=np.float32)
    rows = np.broadcast_to(np.arange(SHAPE[0], dtype=np.float32)[:, None], columns.shape)
    across = cv2.resize((2 * edges / SHAPE[1] - 1) * HALF_WIDTH, (2, len(STATIONS)), interpolation=cv2.INTER_AREA)
    return StockLimb(across.astype(np.float32), 2 * cv2.remap(brightness, columns, rows, cv2.INTER_LINEAR))


def stock_light(piece: Piece, shares: np.ndarray, along: np.ndarray) -> np.ndarray:
    """At `shares` of the way from the limb's inner edge to its outer."""
    light = stock_limb(piece).light
    rows = np.broadcast_to(ramp(along, (STATIONS[0], STATIONS[-1])) * (len(light) - 1), shares.shape)
    return cv2.remap(light, shares * (COLUMNS - 1), rows.astype(np.float32), cv2.INTER_LINEAR)


def skin_edges(piece: Piece, widths: np.ndarray, bare: np.ndarray, clothed: np.ndarray) -> np.ndarray:
    """Those of the ready-made limb, made as thick as one with these `widths` is at its `bare` stations."""
    stock = stock_limb(piece).edges
    in_cloth = (widths / np.diff(stock)[:, 0])[clothed & between(0.45, 1.3)]
    guess = np.clip(FILLING * np.median(in_cloth), 1.0, STOUT) if len(in_cloth) else 1.0
    known = bare & between(0.45, 1.95)
    girth = carried_on(widths / np.diff(stock)[:, 0], known, 1.0).clip(*GIRTHS)
    # A boot or a bangle says little about the rest of the limb.
    girth = np.where(known, girth, girth.clip(None, STOUT) if known.sum() > LONG_STRETCH else guess)
    return evened((stock - stock.mean(1, keepdims=True) / 2) * evened(girth, 3)[:, None], 1)


def skin_colour(pixels: np.ndarray, parsing: np.ndarray, part: Part, torso: float) -> np.ndarray:
    """In levels: that of `part` or, if little of it shows, of all the skin."""
    skin = shrunk(parsing == part, 1)
    if skin.sum() < LEAST_SKIN * torso**2:
        skin = shrunk(is_any(parsing, SKIN), 1)
    return np.percentile(pixels[skin], LIT_SKIN, axis=0) if skin.any() else np.full(3, 128.0)
