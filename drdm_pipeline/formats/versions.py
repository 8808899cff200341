"""The format version that stored things carry."""

from ..errors import InputError


def check_version(version: object, newest: int, kind: str) -> None:
    """Refuse a `kind` of thing, such as "checkpoint", that has no version or that a later release wrote."""
    if not isinstance(version, int):
        raise InputError(f"not a DRDM {kind}: it has no format version")
    if version > newest:
        raise InputError(f"this {kind} was saved in format {version}, but this DRDM reads up to {newest}: upgrade DRDM")
