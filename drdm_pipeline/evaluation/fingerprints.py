"""Digests of all that a result depends on, so that a stored one is reused only where it would come out the same."""

import hashlib
import json
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import torch
from torch import nn

from ..formats.files import blaming, readable_file

LIBRARIES = ("diffusers", "numpy", "pillow", "scikit-image", "torch", "torch-fidelity", "torchmetrics", "transformers")


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with blaming(path), readable_file(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def weights_digest(*networks: nn.Module) -> str:
    """Covers their precision, their kind of device and any LoRA's strength too."""
    running = hashlib.sha256()
    for network in networks:
        for name, tensor in network.state_dict().items():
            running.update(f"{name} {tensor.dtype} {tensor.device.type}".encode())
            running.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
        running.update(repr([getattr(layer, "scaling", None) for layer in network.modules()]).encode())
    return running.hexdigest()[:32]


def library_versions() -> dict[str, str]:
    """Of those that are installed."""
    return {name: found.version for name in LIBRARIES for found in distributions(name=name)}


@cache
def software_digest() -> str:
    """Of the source itself, since researchers change it without changing its version."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest(library_versions(), hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest())
