"""Carrying a half-length photo's thighs on down, for a half-length pose that shows a little more of them."""

import numpy as np

from ..people.masks import is_any, to_and_fro
from ..people.parts import GARMENTS, Part
from ..people.puppet import Flow
from ..people.rig import Piece, Rig
from .cutting import Figure

EDGE_ROWS = 1.5  # pixels that the photo's edge may tinge
BAND = 0.06  # torsos that are repeated; more would make the outline wave
MOST_CHANGE = 0.15  # the share of the band's columns whose part may change, or a hem would be repeated


def _is_even(figure: Figure, top: float, bottom: float) -> bool:
    first, last = (figure.parsing[max(int(row), 0)] for row in (top, bottom))
    on_legs = is_any(first, (*GARMENTS, Part.LEGS))
    return top > figure.rig.hips.imag and (first != last)[on_legs].sum() < MOST_CHANGE * on_legs.sum()


def with_thighs_carried_on(flows: list[Flow], figure: Figure, target: Rig) -> tuple[list[Flow], np.ndarray]:
    """The pieces' `flows`, with the body's going to and fro over the photo's last rows; and a mask of where they do."""
    edge, band = min(figure.rig.picture.bottom, len(figure.parsing)), BAND * figure.rig.torso
    last_row, past_edge = edge - EDGE_ROWS, flows[Piece.TRUNK].points.imag > edge
    is_half_length = not (figure.rig.zones.shows_knees or target.zones.shows_knees)
    if not (is_half_length and past_edge.any() and _is_even(figure, last_row - band, last_row)):
        return flows, np.zeros_like(past_edge)

    def folded(flow: Flow) -> Flow:
        past = (flow.points.imag - last_row).clip(0)
        return flow._replace(points=(flow.points - 1j * (past + to_and_fro(past, band))).astype(np.complex64))

    return [folded(flow) if piece <= Piece.TRUNK else flow for piece, flow in enumerate(flows)], past_edge
