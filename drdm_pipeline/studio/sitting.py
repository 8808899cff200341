"""One visitor's recipe, turned into the pipeline's arguments."""

from functools import cached_property
from typing import Any

from PIL import Image

from ..conditioning.donors import Blend, Colour, Swatch
from ..errors import InputError, NoPersonError
from ..formats.photos import read_photo
from ..formats.previews import brushed, shrunk_person, shrunk_picture, size_within
from ..people.person import Person
from .engine import Engine
from .recipe import Choice, ColourChoice, FileChoice, Recipe, SlotName
from .uploads import UploadGoneError, Uploads

SCREEN_SIDE = 1280  # photos are worked on at this size at most, and only downloads at their own
TRIAL_SIDE = 64

Material = Person | Colour | Swatch


class SlotError(InputError):
    """A wardrobe slot's choice cannot be used."""

    def __init__(self, slot: SlotName, cause: InputError) -> None:
        super().__init__(str(cause))
        self.slot = slot


class Sitting:
    def __init__(
        self, engine: Engine, uploads: Uploads, visitor: str, recipe: Recipe, *, full_size: bool = False
    ) -> None:
        self.engine, self.uploads, self.visitor = engine, uploads, visitor
        self.recipe, self.full_size = recipe, full_size

    def at_full_size(self) -> "Sitting":
        """The same, read afresh from the uploads: full-size photos are too large to remember."""
        return Sitting(self.engine, self.uploads, self.visitor, self.recipe, full_size=True)

    @cached_property
    def _photo(self) -> tuple[Person, tuple[int, int]]:
        path = self.uploads.path_of(self.recipe.photo)

        def annotate() -> tuple[Person, tuple[int, int]]:
            person = self.engine.run("annotate", path)
            return (person if self.full_size else shrunk_person(person, SCREEN_SIDE)), person.image.size

        return annotate() if self.full_size else self.uploads.remembered(self.visitor, path, annotate)

    @property
    def annotated(self) -> Person:
        """As the annotator sees the photo, before any brush strokes."""
        return self._photo[0]

    @property
    def photo_size(self) -> tuple[int, int]:
        """Of the photo as it was uploaded. Poses in the browser are in these pixels."""
        return self._photo[1]

    @cached_property
    def person(self) -> Person:
        person = brushed(self.annotated, (stroke.stroke for stroke in self.recipe.strokes))
        if self.recipe.strokes and not person.parsing.any():
            raise NoPersonError("the brush has rubbed out the whole person: undo a stroke")
        return person

    def material(self, slot: SlotName, choice: Choice) -> Material:
        if isinstance(choice, ColourChoice):
            return Colour(choice.colour)
        if self.full_size:
            return self._read(slot, choice)
        key = self.uploads.path_of(choice.file), choice.kind, slot
        return self.uploads.remembered(self.visitor, key, lambda: _for_screen(self._read(slot, choice)))

    def _read(self, slot: SlotName, choice: FileChoice) -> Person | Swatch:
        path = self.uploads.path_of(choice.file)
        return self.engine.run("read_donor", path, slot) if choice.kind == "part" else Swatch(read_photo(path))

    def _donor(self, slot: SlotName, choice: Choice) -> Material | Blend:
        material = self.material(slot, choice)
        return Blend(self.annotated, material, choice.amount) if choice.amount < 1 else material

    @property
    def parts(self) -> dict[str, Material | Blend]:
        return {slot: self._donor(slot, choice) for slot, choice in self.recipe.worn.items()}

    def options(self, longest_side: int | None = None, **changes: Any) -> dict[str, Any]:
        options = {**self.recipe.settings, "seed": self.recipe.seed, **changes}
        if longest_side:
            options["width"], options["height"] = size_within(self.person.image.size, longest_side)
        return options

    def draw(self, longest_side: int | None = None, **changes: Any) -> Image.Image:
        person, pose = self.person, self.recipe.pose.pose if self.recipe.pose else None
        try:
            return self.engine.draw(person, pose, self.parts, **self.options(longest_side, **changes))
        except InputError:
            # The error belongs beside the slot that caused it, if one did.
            for slot, choice in self.recipe.worn.items():
                self.try_on(slot, choice)
            raise

    def try_on(self, slot: SlotName, choice: Choice) -> None:
        """Only the pipeline knows whether a donor will do, so have it draw a tiny picture."""
        person, options = self.person, self.options(TRIAL_SIDE, num_inference_steps=1)
        try:
            self.engine.draw(person, None, {slot: self._donor(slot, choice)}, **options)
        except UploadGoneError:
            raise
        except InputError as error:
            raise SlotError(slot, error) from error


def _for_screen(material: Person | Swatch) -> Person | Swatch:
    if isinstance(material, Person):
        return shrunk_person(material, SCREEN_SIDE)
    return Swatch(shrunk_picture(read_photo(material.image), SCREEN_SIDE), material.scale)
