"""The card that goes with published weights: their own if they have one, and otherwise an honest new one."""

from pathlib import Path

from huggingface_hub import ModelCard, ModelCardData
from yaml import YAMLError

from ..errors import InputError
from ..training.card import CARD_NAME, as_text
from .checkout import filled, template

LORA_NOTE = """
> This repo holds only a LoRA. Load it onto the pipeline that it was trained from:
> `pipe.load_lora_weights("{repo_id}")`.

"""


def card_for(folder: Path | None, repo_id: str, *, loaded_as: str, is_lora: bool = False) -> ModelCard:
    """For the weights in `folder`; None is the bundled ones, the only ones whose data and scores we know."""
    if folder and (folder / CARD_NAME).is_file():
        try:
            return ModelCard((folder / CARD_NAME).read_text(encoding="utf-8"))
        except (ValueError, YAMLError) as error:
            raise InputError(f"{folder / CARD_NAME}: not a readable model card ({error})") from error
    metadata = ModelCardData(
        license="other" if folder else "apache-2.0",
        library_name="diffusers",
        pipeline_tag="image-to-image",
        tags=["drdm", "pose-transfer", *(["lora"] if is_lora else [])],
    )
    text = filled(
        "model_card.md",
        card_data=metadata.to_yaml(),
        name=as_text(repo_id.rpartition("/")[2]),
        loaded_as=loaded_as,
        is_lora=is_lora,
        is_bundled=folder is None,
        bundled_scores=template("bundled_scores.md").strip(),
    )
    return ModelCard(text)


def lora_card(folder: Path, repo_id: str) -> ModelCard:
    """A training run's card describes its whole pipeline, so this one opens by saying what the repo holds."""
    card = card_for(folder, repo_id, loaded_as=repo_id, is_lora=True)
    card.text = LORA_NOTE.format(repo_id=repo_id) + card.text.lstrip()
    return card
