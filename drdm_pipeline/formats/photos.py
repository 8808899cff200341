"""Photos in, as phones and editors save them, and pictures out."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, UnidentifiedImageError

from ..errors import InputError
from .arrays import is_array, picture_from_array, picture_size
from .colour import to_srgb
from .files import FilePath, blaming, readable_file, suffix_of, writing
from .files import name_of as name_of
from .provenance import mark_generated as mark_generated
from .provenance import without_metadata

register_heif_opener()


class TensorLike(Protocol):
    def detach(self) -> Any: ...


ImageInput: TypeAlias = FilePath | Image.Image | np.ndarray | TensorLike

MAX_MEGAPIXELS = 100
# Named one by one because some of Pillow's other readers, such as EPS, run outside programs.
READABLE_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "JPEG2000", "PPM")
TURN_FOR_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"}
_TIFF = {"format": "TIFF", "compression": "tiff_adobe_deflate"}
# Every one of these can hold the mark of a generated picture, which rules out BMP and GIF.
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG"},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "quality": 95},
    ".avif": {"format": "AVIF", "quality": 90},
    ".tif": _TIFF,
    ".tiff": _TIFF,
}
MAX_SIDE_OF_FORMAT = {"JPEG": 65_500, "WEBP": 16_383, "AVIF": 32_768}


def read_photo(source: ImageInput, *, name: str = "the photo") -> Image.Image:
    """An upright, opaque sRGB image. Errors call a `source` that is not a file `name`.

    A PIL image that needs no change shares its pixels with the result, so copy the result before drawing on it.
    """
    with blaming(name_of(source, name)):
        return as_photo(decode_picture(source))


def as_photo(picture: Image.Image) -> Image.Image:
    """What `decode_picture` gave, in sRGB. With no metadata left, reading it again changes nothing."""
    return without_metadata(to_srgb(picture))


def decode_picture(source: ImageInput) -> Image.Image:
    """The upright picture in its own mode, with its palette, transparency and profile."""
    if isinstance(source, str | PathLike):
        with readable_file(source).open("rb") as file, _decoding():
            return _upright(Image.open(file, formats=READABLE_FORMATS))
    if isinstance(source, Image.Image):
        with _decoding():
            return _upright(source)
    if is_array(source):
        check_size(picture_size(tuple(np.shape(source))))  # type: ignore[arg-type]
        return picture_from_array(source)
    raise InputError(f"expected a path, a PIL image, an array or a tensor, not {type(source).__name__}")


def check_size(size: tuple[int, int]) -> None:
    width, height = size
    if min(size) < 1:
        raise InputError(f"a picture of {width}x{height} has no pixels")
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise InputError(f"{width}x{height} is over the limit of {MAX_MEGAPIXELS} megapixels")


def check_picture_path(path: FilePath) -> None:
    """Refuse a path that `write_picture` could not write, before any work goes into the picture."""
    with blaming(f"cannot write {fspath(path)}"):
        if Path(path).is_dir():
            raise InputError("it is a folder")
        if suffix_of(path) not in SAVE_OPTIONS:
            raise InputError(f"a picture's name must end in one of {', '.join(SAVE_OPTIONS)}")
        folder = next(parent for parent in Path(path).absolute().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")


def write_picture(image: Image.Image, path: FilePath, *, generated: bool = True) -> None:
    """Save atomically, in the format that the suffix names, with no metadata but the mark of a `generated` picture."""
    check_picture_path(path)
    options = SAVE_OPTIONS[suffix_of(path)]
    with writing(path) as draft:
        max_side = MAX_SIDE_OF_FORMAT.get(options["format"])
        if max_side and max(image.size) > max_side:
            raise InputError(f"{options['format']} holds at most {max_side:,} pixels a side: use .png")
        if options["format"] == "JPEG" and image.mode != "L":
            image = to_srgb(image)
        (mark_generated(image) if generated else without_metadata(image)).save(draft, **options)


def _upright(image: Image.Image) -> Image.Image:
    check_size(image.size)
    # The TIFF reader turns the picture as it loads and then drops the tag, so load before looking.
    image.load()
    try:
        turn = TURN_FOR_ORIENTATION.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, struct.error):
        # Damaged EXIF leaves the pixels whole, and viewers show them as stored.
        return image
    return image if turn is None else image.transpose(turn)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # Pillow warns from 89 megapixels, which is within our limit.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            yield
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"the picture is over the limit of {MAX_MEGAPIXELS} megapixels") from error
    except UnidentifiedImageError as error:
        raise InputError(f"not a picture, or a damaged one (formats read: {', '.join(READABLE_FORMATS)})") from error
    except Exception as error:  # Each decoder has exception types of its own.
        raise InputError(f"the picture is damaged or cut short ({' '.join(str(error).split())})") from error
