"""Users' inputs to people and poses. One reader serves one call, and looks at each input only once."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import InputError, NoPersonError
from ..formats.label_sets import LABEL_SETS
from ..formats.labels import read_parsing
from ..formats.photos import ImageInput, name_of, read_photo
from ..formats.poses import read_pose_or_photo
from ..people.anatomy import torso_length
from ..people.framing import Size
from ..people.named_poses import POSE_NAMES
from ..people.parts import GARMENTS, Part
from ..people.person import Person
from ..people.pose import Pose
from .annotation import Annotate, Sighting, at_full_size, sight, turn_needed
from .donors import Swatch
from .products import material_of, on_mannequin, product_mask

PersonInput = ImageInput | Person
PoseInput = ImageInput | Person | Pose
Detector = Callable[[Image.Image], Pose]

ASPECT_TOLERANCE = 0.02
TURNS = {1: "a quarter turn anticlockwise", 2: "half a turn", 3: "a quarter turn clockwise"}


def identity(source: object) -> Hashable:
    """Equal for the same path or the very same object."""
    return fspath(source) if isinstance(source, str | PathLike) else id(source)


def usable(pose: Pose, name: str) -> Pose:
    if torso_length(pose) <= 0:
        raise NoPersonError(f"{name}: too few joints to make a pose")
    return pose


class Reader:
    def __init__(self, annotate: Annotate, size: Size, threshold: float | None, detector: Detector | None) -> None:
        self._annotate, self._size, self._threshold, self._detector = annotate, size, threshold, detector
        self._looks: dict[Hashable, tuple[Image.Image, Sighting]] = {}
        self._people: dict[Hashable, Person] = {}

    def _look(self, source: ImageInput, name: str, photo: Image.Image | None = None) -> tuple[Image.Image, Sighting]:
        if identity(source) not in self._looks:
            photo = photo or read_photo(source, name=name)
            self._looks[identity(source)] = photo, sight(photo, self._annotate, self._size)
        return self._looks[identity(source)]

    def _is_person(self, sighting: Sighting) -> bool:
        return self._threshold is None or sighting.evidence >= self._threshold

    def _pose_in(self, photo: Image.Image, sighting: Sighting, name: str) -> Pose:
        # It may be a sideways file or someone who lies down, so only the user can say whether to turn it.
        is_checked = self._threshold is not None and not self._detector
        if is_checked and (turns := turn_needed(photo, sighting, self._annotate, self._size)):
            raise NoPersonError(f"{name}: the person is not upright: turn the picture {TURNS[turns]}")
        if not self._is_person(sighting):
            raise NoPersonError(f"{name}: found nobody in this picture")
        if self._detector:
            return usable(self._detector(photo), name)
        return sighting.window.unview(sighting.pose, photo.size)

    def person(self, source: PersonInput, role: str = "the photo") -> Person:
        if isinstance(source, Person):
            return source
        if identity(source) not in self._people:
            name = name_of(source, role)
            photo, sighting = self._look(source, name)
            pose = self._pose_in(photo, sighting, name)
            parsing = at_full_size(sighting.parsing, sighting.window, photo)
            bags = at_full_size(sighting.bags.view(np.uint8), sighting.window, photo) if sighting.bags.any() else None
            self._people[identity(source)] = Person(photo, parsing, pose, name, bags)
        return self._people[identity(source)]

    def pose(self, source: PoseInput, *, person: int = 0, frame: int | str = 0) -> Pose:
        if isinstance(source, Person):
            return usable(replace(source.pose, canvas=source.image.size), source.name)
        if isinstance(source, Pose):
            return usable(source, "the pose")
        if isinstance(source, str) and not Path(source).suffix and not Path(source).is_file():
            if source not in POSE_NAMES:
                raise InputError(f"{source}: no such file, nor one of the named poses ({', '.join(POSE_NAMES)})")
            return Pose.named(source)
        name = name_of(source, "the pose picture")
        found = None if identity(source) in self._looks else read_pose_or_photo(source, person=person, frame=frame)
        if isinstance(found, Pose):
            return usable(found, name)
        if person or frame:
            raise InputError(f"{name}: a photo gives its largest person; only pose files have others to choose from")
        return usable(self._pose_in(*self._look(source, name, found), name), name)

    def scenery(self, source: PersonInput) -> tuple[Image.Image, Person | None]:
        """A picture to stand in front of, and whoever is already in it."""
        if isinstance(source, Person):
            return source.image, source
        photo, sighting = self._look(source, name_of(source, "the background"))
        try:
            return photo, self.person(source) if self._is_person(sighting) else None
        except NoPersonError:  # whoever lies in it is part of the scene
            return photo, None

    def donor(self, source: PersonInput, part: Part) -> Person | Swatch:
        """A person; a product on a mannequin; or, for a product that is not a top or bottom, its material."""
        if isinstance(source, Person):
            return source
        name = name_of(source, f"the donor of {part.name.lower()}")
        photo, sighting = self._look(source, name)
        mask = product_mask(photo, sighting) if self._threshold is not None else None
        if mask is None or part not in (*GARMENTS, Part.SHOES):
            return self.person(source, name)
        if part in GARMENTS:
            return on_mannequin(photo, sighting, mask, part, name)
        return Swatch(material_of(photo, sighting, mask), scale=0.25)


def with_own_parsing(person: Person, path: str | PathLike[str], labels: str | None) -> Person:
    """`person` with the label map in a file, which may be a resized copy of the photo's."""
    if labels is None:
        raise InputError(f"{fspath(path)}: name its label set, which the file does not tell: {', '.join(LABEL_SETS)}")
    parsing = read_parsing(path, labels, pose=person.pose)
    (height, width), size = parsing.shape, person.image.size
    if abs(width * size[1] / (height * size[0]) - 1) > ASPECT_TOLERANCE:
        raise InputError(f"{fspath(path)}: {width}x{height} is not the shape of {person.name}, {size[0]}x{size[1]}")
    if not parsing.any():
        raise NoPersonError(f"{fspath(path)}: labels everything as background")
    parsing = np.asarray(Image.fromarray(parsing).resize(size, Image.Resampling.NEAREST))
    return replace(person, parsing=parsing, bags=None)
