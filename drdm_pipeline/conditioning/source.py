"""Someone that parts are taken from, and all that is worked out from their photo alone."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch

from ..people.anatomy import facing, torso_length
from ..people.framing import Box, Size, Window, body_box
from ..people.joints import LEG_CHAINS
from ..people.masks import grown, is_any, spread
from ..people.parts import SKIN, Part
from ..people.person import Person
from ..people.pose import Pose
from ..people.resampling import reproject_labels, seen_along, whole
from ..people.rig import ARMS, Piece, Rig
from ..people.zones import SEAT, WAIST, BodyZones
from .armless import Patch, patch_over
from .backs import without_markings
from .colours import usual_colour
from .cover import closed
from .cutting import Figure
from .own_limbs import OwnLimbs
from .uncovering import with_hair_off_top
from .views import View, as_levels, parsing_in, person_box, view_of

MOST_OVERHANG = 0.7  # torsos
PROFILE = 0.15  # torsos between the shoulders, below which neither front nor back is in view
LEAST_AREA = 0.012  # square torsos; less of a part is a slip of the parsing
LEG_RADIUS, FOOT_RADIUS = 0.1, 0.3  # torsos
TROUSER_ENDS = 0.025  # square torsos


@dataclass(eq=False)
class Source:
    """Someone that parts are taken from, framed for the networks."""

    person: Person
    window: Window
    device: torch.device
    is_dyed_copy: bool = False  # of the wearer, so it moves as they do
    is_other_side: bool = False  # a guess at what the photo does not show
    photo_box: Box | None = None  # in the window, if `person` is a copy that reaches past the photo
    guessed: np.ndarray | None = None  # a mask in the window, if `person` is a copy that was painted on there
    view: View = field(init=False)
    parsing: np.ndarray = field(init=False)  # in the window, like `zones`
    zones: BodyZones = field(init=False)
    patch: Patch | None = field(init=False, default=None)  # over the photo, if `parsing` lacks an arm that it has
    _colours: dict[Part, np.ndarray] = field(init=False, default_factory=dict)
    _armless: dict[tuple[Piece, ...], "Source"] = field(init=False, default_factory=dict)
    _with_arms: "Source | None" = field(init=False, default=None)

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

    @cached_property
    def limbs(self) -> OwnLimbs:
        return OwnLimbs(self.person, self.window, self.figure)

    def colour_of(self, part: Part) -> np.ndarray:
        """In levels."""
        if part not in self._colours:
            self._colours[part] = usual_colour(as_levels(self.view.image), self.parsing, part, self.zones.torso)
        return self._colours[part]

    def without(self, arms: tuple[Piece, ...]) -> "Source":
        """With a guess at what these `arms` hide. Its `limbs` and the networks' `view` still have them."""
        if self._with_arms:
            return self._with_arms.without(arms)
        if arms not in self._armless:
            hidden = self.limbs.covered_by(arms)
            armless = self._armless[arms] = copy(self)
            armless._with_arms = self
            if hidden.any():
                armless.patch = patch_over(hidden, self.parsing, self.zones)
                armless.parsing = armless.patch.parsing
            armless.figure = Figure(armless.parsing, self.figure.rig, is_other_side=self.is_other_side, lacks=arms)
        return self._armless[arms]

    @cached_property
    def with_hair_off_top(self) -> "Source":
        """With a guess at the cloth that their hair lies on."""
        found = with_hair_off_top(self.person, self.window, self.parsing, self.zones)
        return Source(found[0], self.window, self.device, guessed=found[1]) if found else self

    def is_made_up_at(self, points: np.ndarray) -> np.ndarray:
        """Which complex `points` of the window hold a stand-in for what the photo hides."""
        made_up = np.zeros(self.parsing.shape, bool)
        for mask in (self.guessed, self.patch and self.patch.hidden):
            if mask is not None:
                made_up |= mask
        return seen_along(points, made_up)

    def faces_away_from(self, pose: Pose) -> bool:
        """Whether `pose` shows the side of the body that this photo does not."""
        own, wanted = facing(self.person.pose), facing(pose)
        return own * wanted < 0 and min(abs(own), abs(wanted)) > PROFILE

    @cached_property
    def other_side(self) -> "Source":
        if self.is_dyed_copy or self.is_other_side:
            return self
        plain = without_markings(self.person, self.window, self.limbs.covered_by(ARMS), self.zones)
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
        found = self.parsing == part
        if part == Part.LOWER:  # a bag beside a dress can be taken for it, and would leave its new wearer's legs bare
            found &= self.zones.core | self.zones.legs(LEG_RADIUS)
        return bool(found.sum() >= LEAST_AREA * self.zones.torso**2)

    @property
    def wears_dress(self) -> bool:
        """Whether the upper garment is also what covers the hips."""
        seat = self.parsing[self.zones.legs(0.12) & (self.zones.depth > SEAT - 0.1) & (self.zones.depth < SEAT + 0.2)]
        covers_seat = (seat == Part.UPPER).sum() > (seat == Part.LOWER).sum()
        legs = self.parsing[self.zones.legs(LEG_RADIUS) & (self.zones.depth > SEAT + 0.2)]
        if (legs == Part.LOWER).sum() > TROUSER_ENDS * self.zones.torso**2 + 3 * (legs == Part.LEGS).sum():
            return False  # it is a long coat
        return bool(covers_seat) and self.area(Part.LOWER) < 0.5 * self.area(Part.UPPER, below=WAIST)

    def _relabelled(self, old: Iterable[Part], new: np.ndarray) -> "Source":
        """The same person, with their `old` parts taking the labels in `new`, a map of the window, where it has any."""
        new = reproject_labels(new.astype(np.uint8), self.window, whole(self.person.image.size))
        parsing = np.where((new > 0) & is_any(self.person.parsing, old), new, self.person.parsing)
        return Source(replace(self.person, parsing=parsing), self.window, self.device, guessed=self.guessed)

    def with_skirt_apart(self) -> "Source":
        """With their dress counted as a top and a skirt."""
        not_sleeve = ~self.zones.arms(0.1) | self.zones.legs(0.2)
        return self._relabelled([Part.UPPER], Part.LOWER * ((self.zones.depth > WAIST) & not_sleeve))

    def with_tights_as_legs(self) -> "Source":
        """The parsing takes dark tights for boots up to the hem, and trousers would go under those."""
        shoes, zones = self.parsing == Part.SHOES, self.zones
        knees, ankles = (zones.points[[chain[joint] for chain in LEG_CHAINS]] for joint in (1, 2))
        at_knees = shoes[zones.strokes(LEG_RADIUS, *([knee, knee] for knee in knees))]
        if at_knees.sum() <= len(at_knees) / 3:
            return self
        insteps = np.add(ankles, (0, FOOT_RADIUS * zones.torso / 2))
        feet = zones.strokes(FOOT_RADIUS, *([instep, instep] for instep in insteps))
        return self._relabelled([Part.SHOES], Part.LEGS * (~feet & (self.figure.rig.pixels.imag < ankles[:, 1].max())))

    def with_eyes_as_face(self) -> "Source":
        """The parsing takes sunglasses, and eyes in the shade of a fringe, for hair."""
        eyes = self.zones.eyes
        return self._relabelled([Part.HAIR], Part.FACE * eyes) if (self.parsing[eyes] == Part.HAIR).any() else self

    def with_trunk_as_cloth(self) -> "Source":
        """With any skin on their trunk counted as clothing, which a wrong parsing may well have made it from."""
        covered = closed(self.parsing, self.parsing != Part.BACKGROUND, self.zones)
        changed = covered != self.parsing
        return self._relabelled(SKIN, spread(covered, changed) * grown(changed, 1)) if changed.any() else self
