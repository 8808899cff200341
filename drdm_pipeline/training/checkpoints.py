"""Checkpoints: `checkpoint-N` folders that appear whole or not at all, and hold nothing pickled."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ..errors import InputError
from ..formats.files import blaming
from .learner import EMA, OPTIMIZER, WEIGHTS, Tensors
from .manifests import read_manifest, write_manifest

FORMAT_VERSION = 1
MANIFEST = "checkpoint.json"
NAME = re.compile(r"checkpoint-(\d+)")
DRAFT = ".partial"
LATEST = "latest"


@dataclass
class Progress:
    """How far a run has come, over all its launches."""

    step: int = 0
    seconds: float = 0.0
    samples: int = 0
    data: list[dict[str, Any]] = field(default_factory=list)  # every `DataSource` that it has seen
    networks: dict[str, Any] = field(default_factory=dict)  # settings that a resume must share
    recipe: dict[str, Any] = field(default_factory=dict)  # settings that it may change


def checkpoints_in(folder: Path) -> list[Path]:
    """Oldest first."""
    steps = {path: int(name[1]) for path in folder.glob("checkpoint-*") if (name := NAME.fullmatch(path.name))}
    return sorted((path for path in steps if (path / MANIFEST).is_file()), key=steps.__getitem__)


def checkpoint_to_resume(wanted: str | None, output_dir: Path) -> Path | None:
    """Also refuses a run that would mix its checkpoints with another's, and so prune or shadow them."""
    own = checkpoints_in(output_dir)
    if wanted == LATEST:
        return own[-1] if own else None
    if wanted and not Path(wanted).exists() and not (output_dir / wanted).exists():
        raise InputError(f"{wanted}: no such checkpoint")
    path = None if not wanted else Path(wanted) if Path(wanted).exists() else output_dir / wanted
    if own and (path is None or not path.samefile(own[-1])):
        raise InputError(
            f"{output_dir} already holds {own[-1].name}: continue it with --resume_from_checkpoint {LATEST}, "
            "or choose another --output_dir"
        )
    return path


@contextmanager
def drafting(folder: Path, name: str) -> Iterator[Path]:
    """An empty hidden folder in `folder`, gone after the block. Failures are reported as those of writing `name`."""
    draft = folder / DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # what a killed run left
    try:
        with blaming(f"cannot write {folder / name}"):
            draft.mkdir(parents=True)
            try:
                yield draft
            except SafetensorError as error:
                raise InputError(str(error)) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def save_checkpoint(output_dir: Path, progress: Progress, state: dict[str, Tensors]) -> None:
    name = f"checkpoint-{progress.step}"
    with drafting(output_dir, name) as draft:
        if not all(weight.isfinite().all() for weight in state[WEIGHTS].values()):
            raise InputError("the weights are no longer finite: resume with a lower --learning_rate")
        for part, tensors in state.items():
            save_file({key: value.contiguous() for key, value in tensors.items()}, draft / f"{part}.safetensors")
        write_manifest(draft / MANIFEST, progress, FORMAT_VERSION)
        for path in draft.iterdir():  # on the disk before it has its name, in case the power fails
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        draft.rename(output_dir / name)


def read_progress(checkpoint: Path) -> Progress:
    return read_manifest(checkpoint / MANIFEST, Progress, FORMAT_VERSION, "checkpoint")


def read_state(checkpoint: Path) -> dict[str, Tensors]:
    state = {}
    for part in (WEIGHTS, OPTIMIZER, EMA):
        path = checkpoint / f"{part}.safetensors"
        if part != EMA or path.exists():
            try:
                state[part] = load_file(path)
            except (SafetensorError, OSError) as error:
                raise InputError(f"{path.name} is missing or damaged") from error
    return state


def prune(output_dir: Path, limit: int | None) -> None:
    for checkpoint in checkpoints_in(output_dir)[:-limit] if limit else ():
        with drafting(output_dir, checkpoint.name) as doomed:  # so that no half-deleted one keeps its name
            checkpoint.rename(doomed / checkpoint.name)
