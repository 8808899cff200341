"""A person dressed as asked: whose each part is. Nothing here depends on the target pose."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..formats.photos import ImageInput
from ..people.anatomy import facing, torso_length
from ..people.framing import Box, Size, Window, body_box
from ..people.masks import grown, is_any, spread
from ..people.parts import NUM_PARTS, SKIN, Part
from ..people.person import Person
from ..people.pose import Pose
from ..people.resampling import reproject_labels, whole
from ..people.rig import OTHER, Piece, Rig
from ..people.zones import SEAT, WAIST, BodyZones
from .armless import Patch, covered_by, patch_over
from .backs import without_markings
from .cover import closed
from .cutting import Figure
from .donors import Blend, Colour, Donor, Swatch
from .dyeing import dyed
from .layout import HAS_A_CUT
from .measuring import CLEARER, Measure, measured_pair
from .products import Mannequin
from .skin import skin_colour
from .tips import OwnTip, whole_tip
from .views import View, parsing_in, person_box, view_of

FindDonor = Callable[[ImageInput | Person, Part], Person | Swatch]

MOST_OVERHANG = 0.7  # torsos
PROFILE = 0.15  # torsos between the shoulders, below which neither front nor back is in view
LEAST_AREA = 0.012  # square torsos; less of a part is a slip of the parsing


@dataclass(eq=False)
class Source:
    """Someone that parts are taken from, framed for the networks."""

    person: Person
    window: Window
    device: torch.device
    is_dyed_copy: bool = False  # of the wearer, so it moves as they do
    is_other_side: bool = False  # a guess at what the photo does not show
    photo_box: Box | None = None  # in the window, if `person` is a copy that reaches past the photo
    view: View = field(init=False)
    parsing: np.ndarray = field(init=False)  # in the window, like `zones`
    zones: BodyZones = field(init=False)
    patch: Patch | None = field(init=False, default=None)  # over the photo, if `parsing` lacks an arm that it has
    _measures: dict[Piece, Measure] = field(init=False, default_factory=dict)
    _armless: dict[tuple[Piece, ...], "Source"] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.view = view_of(self.person, self.window, self.device)
        self.parsing = parsing_in(self.person, self.window)
        self.zones = BodyZones(self.window.view(self.person.pose), self.window.size)

    @classmethod
    def framing(cls, person: Person, size: Size, device: torch.device) -> "Source":
        return cls(person, Window.around(person_box(person), person.image.size, size), device)

    @cached_property
    def figure(self) -> Figure:
        rig = Rig(self.zones, self.photo_box or whole(self.person.image.size).seen_from(self.window).box)
        return Figure(self.parsing, rig, is_other_side=self.is_other_side)

    def measure(self, piece: Piece) -> Measure:
        if piece not in self._measures:
            self._measures |= measured_pair(self.person, self.window, self.figure, (piece, OTHER[piece]))
        return self._measures[piece]

    def clearer(self, piece: Piece) -> Measure:
        """That limb, or the other if the photo shows it much better."""
        own, other = self.measure(piece), self.measure(OTHER[piece])
        return other if other.clarity > own.clarity + CLEARER else own

    def whole_tip(self, piece: Piece) -> OwnTip | None:
        return whole_tip(self.figure, {each: self.measure(each) for each in (piece, OTHER[piece])})

    @cached_property
    def pixels(self) -> np.ndarray:
        """The `view`, in levels."""
        return (self.view.image[0].permute(1, 2, 0).cpu().numpy() + 1) * 127.5

    @cached_property
    def skin_colours(self) -> dict[Part, np.ndarray]:
        return {part: skin_colour(self.pixels, self.parsing, part, self.zones.torso) for part in (Part.ARMS, Part.LEGS)}

    def without(self, arms: tuple[Piece, ...]) -> "Source":
        """With a guess at what these `arms` hide. The networks' `view` still has them."""
        if arms not in self._armless:
            hidden = covered_by({piece: self.measure(piece) for piece in arms}, self.figure)
            armless = self._armless[arms] = copy(self)
            if hidden.any():
                armless.patch = patch_over(hidden, self.parsing, self.zones)
                armless.parsing = armless.patch.parsing
            armless.figure = Figure(armless.parsing, self.figure.rig, is_other_side=self.is_other_side, lacks=arms)
        return self._armless[arms]

    def faces_away_from(self, pose: Pose) -> bool:
        """Whether `pose` shows the side of the body that this photo does not."""
        own, wanted = facing(self.person.pose), facing(pose)
        return own * wanted < 0 and min(abs(own), abs(wanted)) > PROFILE

    @cached_property
    def other_side(self) -> "Source":
        if self.is_dyed_copy or self.is_other_side:
            return self
        plain = without_markings(self.person, self.window, self.zones)
        return Source(*plain, self.device, is_other_side=True, photo_box=self.figure.rig.picture)

    def room_for(self, pose: Pose, box: Box) -> Box:
        """`box`, round a body in `pose`, with room for this person's hat, skirt or bag."""
        if not self.parsing.any():
            return box
        own, outline = body_box(self.zones.pose), Box.of_mask(self.parsing > 0)
        overhang = np.subtract(outline, own) * (-1, -1, 1, 1) / self.zones.torso
        left, top, right, bottom = (overhang.clip(0, MOST_OVERHANG) * torso_length(pose)).tolist()
        return Box(box.left - max(left, right), box.top - top, box.right + max(left, right), box.bottom + bottom)

    def area(self, part: Part, below: float = -np.inf) -> float:
        """How much of `part` shows below a depth, in square torsos."""
        return float(((self.parsing == part) & (self.zones.depth > below)).sum()) / self.zones.torso**2

    def shows(self, part: Part) -> bool:
        return self.area(part) >= LEAST_AREA

    @property
    def wears_dress(self) -> bool:
        """Whether the upper garment is also what covers the hips."""
        seat = self.parsing[self.zones.legs(0.12) & (self.zones.depth > SEAT - 0.1) & (self.zones.depth < SEAT + 0.2)]
        covers_seat = (seat == Part.UPPER).sum() > (seat == Part.LOWER).sum()
        return bool(covers_seat) and self.area(Part.LOWER) < 0.5 * self.area(Part.UPPER, below=WAIST)

    def _relabelled(self, old: Iterable[Part], new: np.ndarray) -> "Source":
        """The same person, with their `old` parts taking the labels in `new`, a map of the window, where it has any."""
        new = reproject_labels(new.astype(np.uint8), self.window, whole(self.person.image.size))
        parsing = np.where((new > 0) & is_any(self.person.parsing, old), new, self.person.parsing)
        return Source(replace(self.person, parsing=parsing), self.window, self.device)

    def with_skirt_apart(self) -> "Source":
        """With their dress counted as a top and a skirt."""
        not_sleeve = ~self.zones.arms(0.1) | self.zones.legs(0.2)
        return self._relabelled([Part.UPPER], Part.LOWER * ((self.zones.depth > WAIST) & not_sleeve))

    def with_trunk_as_cloth(self) -> "Source":
        """With any skin on their trunk counted as clothing, which a wrong parsing may well have made it from."""
        covered = closed(self.parsing, self.parsing != Part.BACKGROUND, self.zones)
        changed = covered != self.parsing
        return self._relabelled(SKIN, spread(covered, changed) * grown(changed, 1)) if changed.any() else self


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
            choices.setdefault(part, []).append((framed[found] if isinstance(found, Person) else found, weight))

    def cutter(part: Part) -> Source | None:
        heaviest = max(choices.get(part, [(None, 0.0)]), key=lambda pair: pair[1])[0]
        return heaviest if isinstance(heaviest, Source) and heaviest is not as_given and part in HAS_A_CUT else None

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
