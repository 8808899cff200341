"""The source checkout, which holds what a wheel does not: the templates in hub/, the examples and the licence."""

from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from ..errors import InputError

PACKAGE = Path(__file__).parents[1]


def checkout_file(name: str) -> Path:
    for root in (PACKAGE.parent, Path.cwd()):
        if (root / "hub" / "model_card.md").is_file():
            return root / name
    raise InputError(f"this needs {name} from DRDM's source, which an installed copy lacks: run it in a checkout")


def template(name: str) -> str:
    return checkout_file(f"hub/{name}").read_text(encoding="utf-8")


def filled(name: str, /, **values: Any) -> str:
    return Template(template(name), undefined=StrictUndefined, keep_trailing_newline=True).render(values)
