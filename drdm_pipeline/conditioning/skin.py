"""Ready-made bare limbs, for skin that no photo shows. The networks draw it flat, and as thick as the clothes were."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..people.limbs import STATIONS
from ..people.rig import LEGS, Piece

# A left arm and leg from the front, side by side, as brightness and opacity. Rows run over the `STATIONS`.
LIMBS_FILE = Path(__file__).with_name("limbs.png")
SHAPE, HALF_WIDTH = (366, 192), 0.25  # pixels; and torsos `across`
COLUMNS = 64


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
