"""Answering the page: a request in, and either a reply or an error in plain words out."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import Field, ValidationError

from ..errors import InputError
from .actions import ACTIONS, Reply
from .engine import Engine
from .recipe import SLOT_LABELS, Message, Recipe
from .sitting import Sitting, SlotError
from .snippets import ModelOptions, command_line, python_lines
from .uploads import UploadGoneError, Uploads


class Request(Message):
    action: str
    recipe: Recipe
    arguments: dict[str, Any] = Field(default_factory=dict)


def _in_page_words(message: str) -> str:
    """The pipeline says "upper" and "lower" where the page says "top" and "bottom"."""
    labels = {str(slot): label for slot, label in SLOT_LABELS.items()}
    return re.sub(r"(shows no |counts as )(\w+)", lambda match: match[1] + labels.get(match[2], match[2]), message)


@dataclass(frozen=True)
class Desk:
    engine: Engine
    uploads: Uploads
    loaded: ModelOptions

    def answer(self, visitor: str, message: Any) -> Reply:
        try:
            return self._reply(visitor, Request.model_validate(message))
        except ValidationError as error:
            first = error.errors()[0]
            return {"error": f"{'.'.join(map(str, first['loc'])) or 'request'}: {first['msg'].lower()}"}
        except InputError as error:
            return {
                "error": _in_page_words(self.uploads.without_paths(str(error))),
                "slot": error.slot if isinstance(error, SlotError) else None,
                "upload_gone": isinstance(error, UploadGoneError),
            }

    def _reply(self, visitor: str, request: Request) -> Reply:
        if request.action not in ACTIONS:
            raise InputError(f"unknown action {request.action!r}: reload the page")
        recipe = request.recipe
        reply = ACTIONS[request.action](Sitting(self.engine, self.uploads, visitor, recipe), **request.arguments)
        if request.action == "picture":
            reply |= {"python": python_lines(recipe, self.loaded), "command": command_line(recipe, self.loaded)}
        return reply
