"""HTML pages that hold their own pictures and ask for nothing else."""

from base64 import b64encode
from io import BytesIO
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image


def _png_url(picture: Image.Image) -> str:
    content = BytesIO()
    picture.save(content, "png")
    return f"data:image/png;base64,{b64encode(content.getvalue()).decode()}"


_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters["url"] = _png_url


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode(errors="backslashreplace")
