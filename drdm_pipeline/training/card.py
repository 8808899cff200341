"""The model card. It names no path, file or machine of the user's."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from huggingface_hub import ModelCard, ModelCardData

from ..formats.files import writing

TEMPLATE = Path(__file__).with_name("card_template.md")
CARD_NAME = "README.md"
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class DataSource:
    """Something that weights learned from. `model` is a trained pipeline other than the bundled one."""

    kind: Literal["rendered", "bundled", "photos", "deepfashion", "hub", "model"]
    hub_id: str | None = None
    pairs: int | None = None


@dataclass(frozen=True)
class CardFacts:
    name: str
    trained: str  # what, in a few words
    data: Sequence[DataSource]
    command: Sequence[str]  # its words, with placeholders for paths
    hardware: str
    seconds: float
    steps: int
    samples: int
    repo_id: str | None = None
    has_lora: bool = False
    lora_only: bool = False  # no pipeline lies beside it


def as_text(text: str) -> str:
    """One line that Markdown shows as it is: no link, picture, heading or HTML."""
    return re.sub(r"[^\w ,()-]|_", lambda found: f"&#{ord(found[0])};", " ".join(text.split()))


def _duration(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} seconds"


def model_card(facts: CardFacts) -> ModelCard:
    def hub_ids(kind: str) -> list[str] | None:
        named = (source.hub_id or "" for source in facts.data if source.kind == kind)
        return sorted(set(filter(HUB_ID.fullmatch, named))) or None

    kinds = {source.kind for source in facts.data}
    is_free = kinds <= {"rendered", "bundled"}
    metadata = ModelCardData(
        license="apache-2.0" if is_free else "other",
        library_name="diffusers",
        pipeline_tag="image-to-image",
        tags=["drdm", "pose-transfer", *(["lora"] if facts.has_lora else [])],
        datasets=hub_ids("hub"),
        base_model=hub_ids("model"),
    )
    return ModelCard.from_template(
        metadata,
        template_str=TEMPLATE.read_text(encoding="utf-8"),
        facts=facts,
        text=as_text,
        kinds=kinds,
        is_free=is_free,
        model=facts.repo_id if HUB_ID.fullmatch(facts.repo_id or "") else "MODEL",
        command=" ".join(shlex.join(facts.command).split()),  # one line cannot leave its indented block
        duration=_duration(facts.seconds),
    )


def write_model_card(folder: Path, facts: CardFacts) -> None:
    with writing(folder / CARD_NAME) as draft:
        model_card(facts).save(draft)
