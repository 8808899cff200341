"""Telling which of one person's photos show the same outfit. In doubt they do not: a false pair teaches recolouring."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from skimage.color import rgb2lab

from ...people.joints import ARM_CHAINS, LEG_CHAINS, Joint
from ...people.parts import GARMENTS, Part
from ...people.person import Person
from .listing import Pair

SMALLEST_GARMENT = 0.05  # of the person's area; less is a glimpse, or a slip of the parsing
QUANTILES = np.linspace(0.15, 0.85, 8)  # of each Lab channel, so that a print counts and a stray edge does not
LIGHTNESS_WEIGHT = 0.6  # light varies between photos more than hue does
MOST_COLOUR_GAP = 5.0
MOST_BARENESS_GAP = 0.2
LIMB_SAMPLES = 12  # along each bone


def _colours(person: Person, part: Part) -> np.ndarray | None:
    """[quantiles, (L, a, b)], or None if the photo hardly shows that part."""
    mask = person.parsing == part
    if mask.sum() <= SMALLEST_GARMENT * np.count_nonzero(person.parsing):
        return None
    return np.quantile(rgb2lab(np.asarray(person.image)[mask]), QUANTILES, axis=0) * (LIGHTNESS_WEIGHT, 1, 1)


def _bareness(person: Person, chains: tuple[tuple[Joint, Joint, Joint], ...], skin: Part) -> float | None:
    """The share of the barer limb that is skin, or None if neither is whole in the photo. The other may be hidden."""
    shares = []
    for chain in (list(chain) for chain in chains if person.pose.seen[list(chain)].all()):
        joints = person.pose.points[chain]
        points = np.linspace(joints[:-1], joints[1:], LIMB_SAMPLES).reshape(-1, 2)
        x, y = points.clip(0, np.subtract(person.image.size, 1)).astype(int).T
        shares.append(float(np.mean(person.parsing[y, x] == skin)))
    return max(shares, default=None)


@dataclass(frozen=True)
class Look:
    """What stays the same as a person turns: each garment's colours, and how long the sleeves and legs are."""

    colours: tuple[np.ndarray | None, ...]  # in the order of `GARMENTS`
    bareness: tuple[float | None, ...]

    @classmethod
    def of(cls, person: Person) -> "Look":
        bareness = _bareness(person, ARM_CHAINS, Part.ARMS), _bareness(person, LEG_CHAINS, Part.LEGS)
        return cls(tuple(_colours(person, part) for part in GARMENTS), bareness)

    def matches(self, other: "Look") -> bool:
        """Only what both photos show is compared, and that must include the top."""
        colour_gaps = [
            np.linalg.norm(mine - theirs, axis=1).mean()
            for mine, theirs in zip(self.colours, other.colours, strict=True)
            if mine is not None and theirs is not None
        ]
        same_cut = all(
            mine is None or theirs is None or abs(mine - theirs) < MOST_BARENESS_GAP
            for mine, theirs in zip(self.bareness, other.bareness, strict=True)
        )
        tops_show = all(look.colours[GARMENTS.index(Part.UPPER)] is not None for look in (self, other))
        return tops_show and same_cut and max(colour_gaps) < MOST_COLOUR_GAP


def pairs_by_outfit(looks: Mapping[str, Look]) -> list[Pair]:
    """Photos that match, both ways round. One that matches none is its own target."""
    pairs = [Pair(first, second) for first, second in permutations(looks, 2) if looks[first].matches(looks[second])]
    paired = {pair.source for pair in pairs}
    return pairs + [Pair(name, name) for name in looks if name not in paired]
