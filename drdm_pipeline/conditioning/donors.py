"""What a part can be taken from, besides a photo of a person or a product."""

from dataclasses import dataclass

from PIL import ImageColor

from ..errors import InputError
from ..formats.photos import ImageInput
from ..people.person import Person


@dataclass(frozen=True)
class Colour:
    """A plain colour for a part, which keeps its cut: a CSS colour such as "navy" or "#1a2b3c", or RGB in 0..255."""

    value: str | tuple[int, int, int]

    def __post_init__(self) -> None:
        if len(self.rgb) != 3 or not all(0 <= channel <= 255 for channel in self.rgb):
            raise InputError(f"{self.value!r} is not a colour: give red, green and blue from 0 to 255")

    @property
    def rgb(self) -> tuple[int, ...]:
        try:
            return ImageColor.getrgb(self.value)[:3] if isinstance(self.value, str) else tuple(self.value)
        except ValueError:
            raise InputError(f"{self.value!r} is not a colour: give a name such as navy, or #1a2b3c") from None


@dataclass(frozen=True, eq=False)
class Swatch:
    """A picture of fabric for a part, which keeps its cut. One repeat is `scale` times the torso's length wide."""

    image: ImageInput
    scale: float = 0.5

    def __post_init__(self) -> None:
        if not 0.01 <= self.scale <= 10:
            raise InputError(f"a swatch's scale must be from 0.01 to 10, not {self.scale}")


@dataclass(frozen=True, eq=False)
class Blend:
    """A part between two donors: `weight` 0 is all `first`, 1 all `second`. The heavier one gives the cut."""

    first: "ImageInput | Person | Colour | Swatch"
    second: "ImageInput | Person | Colour | Swatch"
    weight: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.weight <= 1:
            raise InputError(f"a blend's weight must be from 0 to 1, not {self.weight}")
        if isinstance(self.first, Blend) or isinstance(self.second, Blend):
            raise InputError("a blend is between two donors, not other blends")


Donor = ImageInput | Person | Colour | Swatch | Blend
