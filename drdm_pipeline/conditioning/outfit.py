"""A person dressed as asked: whose each part is. Nothing here depends on the target pose."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..formats.photos import ImageInput
from ..people.parts import NUM_PARTS, SKIN, Part
from ..people.person import Person
from ..people.rig import Piece
from .donors import Blend, Colour, Donor, Swatch
from .dresses import is_skirt
from .dyeing import dyed
from .layout import HAS_A_CUT
from .products import Mannequin
from .room import framed_for
from .source import Source

FindDonor = Callable[[ImageInput | Person, Part], Person | Swatch]


@dataclass(eq=False)
class Outfit:
    """`sources[0]` is the wearer."""

    sources: list[Source]
    shares: np.ndarray  # [sources, parts]; each part's add up to 1
    cuts: dict[Part, int]  # the parts that take a donor's outline, and that donor, in the order they are put on
    spares: list[Source] = field(default_factory=list)  # other photos of the wearer, for what this one hides
    _features: list[Tensor] = field(default_factory=list, init=False)

    def turned(self, away: Sequence[bool]) -> "Outfit":
        """With the other side of each source that faces `away`, if it gives the top."""
        sides = zip(self.sources, away, self.shares[:, Part.UPPER], strict=True)
        return replace(self, sources=[each.other_side if turns and share else each for each, turns, share in sides])

    def without(self, arms: tuple[Piece, ...]) -> "Outfit":
        sources, spares = ([source.without(arms) for source in group] for group in (self.sources, self.spares))
        return replace(self, sources=sources, spares=spares)

    @property
    def changed_parts(self) -> list[Part]:
        return [part for part in Part if self.shares[0, part] < 1]

    @property
    def has_new_trousers(self) -> bool:
        """Or shorts, as opposed to a skirt."""
        giver = self.giver_of(Part.LOWER)
        return Part.LOWER in self.cuts and not is_skirt(giver.parsing, giver.zones)

    @property
    def is_in_trousers(self) -> bool:
        """Whether that is known, whatever the outline that a pose gives them. Legs that no photo shows are."""
        return self.has_new_trousers or self.giver_of(Part.LOWER).figure.is_half_length

    def giver_of(self, part: Part) -> Source:
        """Of a blend, the one that gives most."""
        return self.sources[self.shares[:, part].argmax()]

    def encoded(self, bsdb: nn.Module) -> list[Tensor]:
        self._features = self._features or self._encode(bsdb)
        return self._features

    def _encode(self, bsdb: nn.Module) -> list[Tensor]:
        """The BSDB's features, each part's from its own source, or between two sources' in a blend."""
        cutouts = torch.cat([source.view.cutouts() for source in self.sources])
        parts, ranked = np.arange(NUM_PARTS), np.argsort(-self.shares, axis=0)
        main_share = self.shares[ranked[0], parts]
        if (main_share == 1).all():
            return bsdb(cutouts[ranked[0], parts][None])
        other = np.where(main_share < 1, ranked[1], ranked[0])
        mix = cutouts.new_tensor(1 - main_share)
        return bsdb(cutouts[ranked[0], parts][None], cutouts[other, parts][None], mix)


def _weighted(donor: Donor) -> list[tuple[ImageInput | Person | Colour | Swatch, float]]:
    if not isinstance(donor, Blend):
        return [(donor, 1.0)]
    return [pair for pair in ((donor.first, 1 - donor.weight), (donor.second, donor.weight)) if pair[1] > 0]


def _require(source: Source, part: Part) -> None:
    if not source.shows(part):
        hint = " (a dress counts as upper)" if part == Part.LOWER and source.wears_dress else ""
        raise InputError(f"{source.person.name}: shows no {part.name.lower()}{hint}")


def dress(wearer: Source, parts: Mapping[Part, Donor], find_donor: FindDonor) -> Outfit:
    """Resolve the donors of `parts`, which do not include the background."""
    as_given = wearer
    framed = {wearer.person: wearer}
    choices: dict[Part, list[tuple[Source | Colour | Swatch, float]]] = {}
    for part, donor in parts.items():
        for choice, weight in _weighted(donor):
            found = choice if isinstance(choice, Colour | Swatch) else find_donor(choice, part)
            if isinstance(found, Person):
                if found not in framed:
                    framed[found] = Source.framing(found, wearer.window.size, wearer.device)
                _require(framed[found], part)
            option = framed[found] if isinstance(found, Person) else found
            if part == Part.UPPER and isinstance(option, Source) and option is not wearer:
                option = option.with_hair_off_top
            choices.setdefault(part, []).append((option, weight))

    def cutter(part: Part) -> Source | None:
        heaviest = max(choices.get(part, [(None, 0.0)]), key=lambda pair: pair[1])[0]
        return heaviest if isinstance(heaviest, Source) and heaviest is not as_given and part in HAS_A_CUT else None

    wearer = framed_for({part: source for part in choices if (source := cutter(part))}, wearer)
    if cutter(Part.HAIR):
        wearer = wearer.with_eyes_as_face().with_hair_off_top
    if cutter(Part.LOWER) and Part.SHOES not in choices:
        wearer = wearer.with_tights_as_legs()
    if choices.keys() & SKIN:
        wearer = wearer.with_trunk_as_cloth()
    # A top that replaces a dress would leave the hips bare: the donor's lower comes along, or the skirt stays.
    top = cutter(Part.UPPER)
    needs_lower = wearer.wears_dress and top is not None and not top.wears_dress
    if needs_lower or (wearer.wears_dress and Part.LOWER in choices):
        wearer = wearer.with_skirt_apart()
    if needs_lower and top is not None and top.shows(Part.LOWER) and not isinstance(top.person, Mannequin):
        choices.setdefault(Part.LOWER, [(top, 1.0)])

    sources, shares = [wearer], [np.ones(NUM_PARTS, np.float32)]
    for part, options in choices.items():
        shares[0][part] = 0
        for option, weight in options:
            if option is as_given:
                option = wearer
            elif not isinstance(option, Source):
                _require(wearer, part)
                option = Source(*dyed(wearer.person, wearer.window, part, option), wearer.device, is_dyed_copy=True)
            if option not in sources:
                sources.append(option)
                shares.append(np.zeros(NUM_PARTS, np.float32))
            shares[sources.index(option)][part] += weight
    inner_first = (Part.LOWER, Part.SHOES, Part.UPPER, Part.HAIR)
    cuts = {part: sources.index(source) for part in inner_first if (source := cutter(part))}
    return Outfit(sources, np.stack(shares), cuts)
