"""What stands in for the things that briefly trained networks cannot draw: hands, a face, and strands of hair."""

from typing import NamedTuple

import numpy as np

from ..people.rig import Rig
from .hands import StockHand, with_stock_hands
from .heads import StockHead, with_stock_head
from .motion import Cutouts


class Retouching(NamedTuple):
    hands: list[StockHand]  # they are not in the layout
    head: StockHead | None
    torso: float  # its length, in the window's pixels


def retouched(
    layout: np.ndarray, cutouts: Cutouts | None, rig: Rig, *, turns_round: bool
) -> tuple[np.ndarray, Retouching]:
    """The `layout` of a new pose with room for the ready-made parts, and where they go."""
    layout, hands = with_stock_hands(layout, cutouts, rig)
    layout, head = with_stock_head(layout, rig.zones) if turns_round else (layout, None)
    return layout, Retouching(hands, head, rig.torso)
