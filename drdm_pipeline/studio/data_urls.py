"""Results travel inside the reply, so they are never kept on the server, nor given an address there."""

from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from mimetypes import guess_type
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

# Chosen for speed: these are only looked at, and downloads are written afresh.
SCREEN_OPTIONS = {"jpeg": {"quality": 92, "subsampling": "4:4:4"}, "png": {"compress_level": 1}}


def _data_url(content: bytes, media_type: str | None) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def picture_url(picture: Image.Image) -> str:
    kind = "jpeg" if picture.mode == "RGB" else "png"
    content = BytesIO()
    picture.save(content, kind, **SCREEN_OPTIONS[kind])  # type: ignore[arg-type]
    return _data_url(content.getvalue(), f"image/{kind}")


def file_url(path: Path) -> str:
    return _data_url(path.read_bytes(), guess_type(path)[0])


def download(name: str, write: Callable[[Path], None]) -> dict[str, str]:
    """The file that `write` makes, for the browser to save as `name`."""
    with TemporaryDirectory() as folder:
        write(Path(folder, name))
        return {"name": name, "url": file_url(Path(folder, name))}
