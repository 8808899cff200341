"""From one call's arguments to shots in scenes. What several pictures share is worked out once."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import torch
from PIL import Image

from .compositing.backdrop import Backdrop
from .compositing.scene import Scene
from .conditioning.carrying import Bag, without_bags
from .conditioning.donors import Blend, Colour, Donor, Swatch
from .conditioning.outfit import Outfit, dress
from .conditioning.reader import PersonInput, Reader, identity
from .conditioning.room import with_room_for
from .conditioning.shot import Shot, set_up
from .conditioning.source import Source
from .conditioning.viewpoints import MOST_VIEWS, nearest_view
from .conditioning.views import image_tensor, parsing_in
from .errors import InputError
from .formats.photos import check_size, read_photo
from .models.bsdb import BSDB
from .people.build import with_breadth
from .people.framing import Box, Size, Window, body_box, window_covering, window_fitting
from .people.parts import Part
from .people.person import Person
from .people.pose import Pose
from .people.resampling import crop

Parts = Mapping[str, Donor]
BACKDROPS = ("photo", "white", "transparent")


def batched(image: Any, pose: Any, parts: Any) -> list[tuple[Any, Any, Parts]]:
    """One (image, pose, parts) a picture. A list, or a stack of pictures, is a batch; anything else serves all."""

    def listed(value: Any) -> list[Any]:
        return list(value) if isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 4 else [value]

    def side_by_side(columns: Mapping[str, list[Any]]) -> list[tuple[Any, ...]]:
        lengths = {len(column) for column in columns.values()}
        if 0 in lengths or len(lengths - {1}) > 1:
            counts = ", ".join(f"{len(column)} for {name}" for name, column in columns.items())
            raise InputError(f"lists must be equally long and not empty, but got {counts}")
        count = max(lengths, default=1)
        return [tuple(column[row % len(column)] for column in columns.values()) for row in range(count)]

    wardrobes = []
    for wardrobe in listed(parts):
        if not isinstance(wardrobe or {}, Mapping):
            raise InputError('parts must map part names to donors, as in {"upper": "friend.jpg"}')
        columns = {name: listed(donor) for name, donor in (wardrobe or {}).items()}
        wardrobes += [dict(zip(columns, row, strict=True)) for row in side_by_side(columns)]
    return side_by_side({"image": listed(image), "pose": listed(pose), "parts": wardrobes})


def _reframed(image: Image.Image, person: Person | None, window: Window) -> Backdrop:
    if person and person.bags is not None:  # they are painted out along with their owner
        person = replace(person, parsing=person.parsing | person.bags, bags=None)
    if window.size == image.size and window.scale == 1:
        return Backdrop(image, person)
    framed = Image.fromarray(crop(image, window, flat_border=True))
    return Backdrop(framed, person and Person(framed, parsing_in(person, window), window.view(person.pose)))


@dataclass(eq=False)
class Subject:
    """A dressed person in a scene, ready for any pose."""

    outfits: list[Outfit]  # one for each photo of them; the first is the scene's
    scene: Scene
    bsdb: BSDB
    retouch: bool
    _turned: dict[Hashable, Outfit] = field(default_factory=dict)

    @property
    def own_pose(self) -> Pose:
        """In the result's pixels."""
        return self.scene.frame.view(self.outfits[0].sources[0].person.pose)

    def _outfit_for(self, pose: Pose) -> Outfit:
        nearest = self.outfits[nearest_view([outfit.sources[0].person.pose for outfit in self.outfits], pose)]
        away = tuple(source.faces_away_from(pose) for source in nearest.sources)
        if (nearest, away) not in self._turned:
            self._turned[nearest, away] = nearest.turned(away)
        return self._turned[nearest, away]

    def shot(self, pose: Pose | None, room: Box | None = None) -> Shot:
        """`pose` is in the result's pixels, and `room` is the part of the result to draw: by default, its body's."""
        outfit, size = self._outfit_for(pose or self.own_pose), self.scene.frame.size
        wearer = outfit.sources[0]
        if pose is None:
            window, extent = wearer.window.seen_from(self.scene.frame), None
        else:
            pose = with_breadth(pose, wearer.person.pose)
            body = body_box(pose)
            donors = {part: outfit.sources[donor] for part, donor in outfit.cuts.items()}
            needed = with_room_for(donors, pose, wearer.room_for(pose, room or body))
            window = Window.around(needed, size, wearer.window.size)
            extent = body.union(room or body)
        backdrop = image_tensor(self.scene.backdrop.through(window), wearer.device)
        shot = set_up(
            outfit,
            window,
            pose or self.own_pose,
            size,
            backdrop,
            self.bsdb,
            keeps_pose=pose is None,
            retouch=self.retouch,
        )
        return shot._replace(room=extent)


class Stage:
    """Makes the subjects of one call. `size` is the networks'; `width` and `height` are the result's, if given."""

    def __init__(
        self,
        reader: Reader,
        bsdb: BSDB,
        size: Size,
        device: torch.device,
        *,
        width: int | None,
        height: int | None,
        backdrop: str,
        retouch: bool,
    ) -> None:
        if backdrop not in BACKDROPS:
            raise InputError(f"unknown backdrop {backdrop!r}: choose from {', '.join(BACKDROPS)}")
        if backdrop != "photo" and not bsdb.config.use_aligner:
            raise InputError("a model without the part aligner draws its own backdrop")
        if not all(side is None or (isinstance(side, Integral) and side > 0) for side in (width, height)):
            raise InputError(f"width and height must be positive whole numbers, not {width} and {height}")
        self.reader, self._bsdb, self._size, self.device = reader, bsdb, size, device
        self._width, self._height, self._backdrop, self._retouch = width, height, backdrop, retouch
        self._subjects: dict[Hashable, Subject] = {}
        self._bagless: dict[Person, tuple[Person, list[Bag]]] = {}

    def subject(self, image: PersonInput, parts: Parts, views: Sequence[PersonInput], *, keeps_pose: bool) -> Subject:
        if not isinstance(views, list | tuple) or len(views) > MOST_VIEWS:
            raise InputError(f"views must be a list of at most {MOST_VIEWS} photos")
        donors = {Part.named(name): donor for name, donor in parts.items()}
        key = identity(image), keeps_pose, *((part, identity(donor)) for part, donor in donors.items())
        if key not in self._subjects:
            person = self.reader.person(image)
            others = [self.reader.person(view, f"view {number}") for number, view in enumerate(views, 1)]
            self._subjects[key] = self._staged(person, [] if keeps_pose else others, donors, keeps_pose)
        return self._subjects[key]

    def _result_size(self, photo: Size) -> Size:
        width = self._width or (round(photo[0] * self._height / photo[1]) if self._height else photo[0])
        size = int(max(width, 1)), int(self._height or max(round(photo[1] * width / photo[0]), 1))
        check_size(size)
        return size

    def _staged(self, person: Person, others: list[Person], donors: dict[Part, Donor], keeps_pose: bool) -> Subject:
        size, canvas = self._result_size(person.image.size), Box(0, 0, *person.image.size)
        scenery = donors.pop(Part.BACKGROUND, None)
        if scenery is not None and self._backdrop != "photo":
            raise InputError(f"asked for both a {self._backdrop} backdrop and a donor's background")
        sources = [Source.framing(self._unburdened(each)[0], self._size, self.device) for each in (person, *others)]
        outfits = [dress(source, donors, self._donor) for source in sources]
        for outfit in outfits:
            outfit.spares = [other.sources[0] for other in outfits if other is not outfit]
        # At another aspect, a person who stays must stay whole; for one who is redrawn the scene fills the frame.
        frame, origin = window_fitting(canvas, size), None
        if scenery is not None or self._backdrop != "photo":
            backdrop = self._new_backdrop(scenery, size)
            photo = _reframed(person.image, None, frame).image if keeps_pose else None
        else:
            on_photo = frame if keeps_pose else window_covering(canvas, size)
            backdrop, origin = _reframed(person.image, person, on_photo), (outfits[0].sources[0].person, on_photo)
            photo = backdrop.image if keeps_pose else None
        scene = Scene(backdrop, frame, photo, self._backdrop == "transparent", origin, self._unburdened(person)[1])
        return Subject(outfits, scene, self._bsdb, self._retouch)

    def _unburdened(self, person: Person) -> tuple[Person, list[Bag]]:
        """Without an aligner, the networks draw all that the photo shows."""
        if person not in self._bagless:
            self._bagless[person] = without_bags(person) if self._bsdb.config.use_aligner else (person, [])
        return self._bagless[person]

    def _donor(self, image: PersonInput, part: Part) -> Person | Swatch:
        donor = self.reader.donor(image, part)
        return self._unburdened(donor)[0] if isinstance(donor, Person) else donor

    def _new_backdrop(self, donor: Donor | None, size: Size) -> Backdrop:
        if isinstance(donor, Blend):
            first, second = (self._new_backdrop(each, size).picture for each in (donor.first, donor.second))
            return Backdrop(Image.blend(first, second, donor.weight))
        if donor is None or isinstance(donor, Colour):
            return Backdrop(Image.new("RGB", size, donor.rgb if donor else "white"))
        image, person = (read_photo(donor.image), None) if isinstance(donor, Swatch) else self.reader.scenery(donor)
        return _reframed(image, person, window_covering(Box(0, 0, *image.size), size))
