"""The versioned JSON file that heads a checkpoint or a prepared dataset."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

from safetensors.torch import save
from torch import Tensor

from ..errors import InputError
from ..formats.files import blaming, readable_file, writing
from ..formats.versions import check_version

Record = TypeVar("Record")


def fingerprint(weights: Mapping[str, Tensor]) -> str:
    """Short, and equal only for equal weights."""
    return hashlib.sha256(save({name: weight.contiguous() for name, weight in weights.items()})).hexdigest()[:12]


def write_manifest(path: Path, record: Any, version: int) -> None:
    """`record` is a dataclass."""
    with writing(path) as draft:
        draft.write_text(json.dumps({"format_version": version, **asdict(record)}, indent=2) + "\n", encoding="utf-8")


def read_manifest(path: Path, record_class: type[Record], newest: int, kind: str) -> Record:
    """Unknown keys are ignored, so that a field with a default can be added without a new version."""
    with blaming(path):
        try:
            stored = dict(json.loads(readable_file(path).read_bytes()))
            check_version(stored.get("format_version"), newest, kind)
            known = {field.name for field in fields(record_class)}  # type: ignore[arg-type]
            return record_class(**{name: value for name, value in stored.items() if name in known})
        except InputError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(f"this {kind}'s description is damaged") from error
