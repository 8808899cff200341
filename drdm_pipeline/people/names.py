"""Looking up parts and joints by the names that users type."""

from enum import Enum
from typing import TypeVar

from ..errors import InputError

Member = TypeVar("Member", bound=Enum)


def member_named(kind: type[Member], name: str | Member) -> Member:
    if isinstance(name, kind):
        return name
    if str(name).upper() not in kind.__members__:
        raise InputError(f"unknown {kind.__name__.lower()} {name!r}: choose from {', '.join(kind.__members__).lower()}")
    return kind[str(name).upper()]
