"""What one photo shows of a person's limbs. Each is measured when it is first asked for."""

import numpy as np

from ..people.framing import Window
from ..people.person import Person
from ..people.rig import OTHER, Piece
from .armless import covered_by
from .cutting import Figure
from .measuring import CLEARER, Measure, measured_pair
from .tips import OwnTip, whole_tip

MORE_OF_IT = 1.35  # the ratio of areas at which one foot must be partly behind the other


class OwnLimbs:
    """`figure` is `person` in `window`."""

    def __init__(self, person: Person, window: Window, figure: Figure) -> None:
        self._person, self._window, self._figure = person, window, figure
        self._measures: dict[Piece, Measure] = {}
        self._tips: dict[Piece, OwnTip | None] = {}

    def __getitem__(self, piece: Piece) -> Measure:
        if piece not in self._measures:
            self._measures |= measured_pair(self._person, self._window, self._figure, sorted((piece, OTHER[piece])))
        return self._measures[piece]

    def clearer(self, piece: Piece) -> Measure:
        """That limb, or the other if the photo shows it much better."""
        own, other = self[piece], self[OTHER[piece]]
        return other if other.clarity > own.clarity + CLEARER else own

    def tip(self, piece: Piece) -> OwnTip | None:
        """That limb's hand or foot, or the other's if the photo shows more of it; None if neither is whole."""
        if piece not in self._tips:
            self._tips |= {each: whole_tip(self._figure, self[each], each) for each in (piece, OTHER[piece])}
        own, other = self._tips[piece], self._tips[OTHER[piece]]
        return other if not own or (other and other.area > MORE_OF_IT * own.area) else own

    def covered_by(self, arms: tuple[Piece, ...]) -> np.ndarray:
        return covered_by({arm: self[arm] for arm in arms}, self._figure)
