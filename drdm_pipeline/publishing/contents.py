"""What each kind of repo holds. Nothing is copied wholesale: a training folder also has checkpoints and photos."""

import shutil
from importlib.metadata import version
from pathlib import Path

from diffusers.loaders.lora_base import LORA_WEIGHT_NAME_SAFE
from huggingface_hub import ModelCard

from ..compositing.tips import TIPS_FILE
from ..conditioning.heads import HEADS_FILE
from ..conditioning.skin import LIMBS_FILE
from ..errors import InputError
from ..formats.files import blaming
from ..lora import read_lora
from ..pipeline import DRDMPipeline
from ..studio.server import EXAMPLE_FILES, KEEP_SECONDS
from ..training.card import CARD_NAME
from .cards import card_for, lora_card
from .checkout import PACKAGE, checkout_file, filled

SPACE_MODEL = "model"
CODE_SUFFIXES = (".py", ".js", ".css", ".html")
CODE_PICTURES = (TIPS_FILE.name, HEADS_FILE.name, LIMBS_FILE.name)  # by name, so that no stray photo is sent


def _copy(file: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, destination)


def _write_pipeline(source: Path | None, folder: Path, card: ModelCard) -> None:
    """Loading it and saving it again proves that it works, and takes only what belongs to it."""
    if source and not (source / DRDMPipeline.config_name).is_file():
        raise InputError(f"{source}: not a folder with a {DRDMPipeline.config_name}")
    DRDMPipeline.from_pretrained(source).save_pretrained(folder)
    card.save(folder / CARD_NAME)
    if source and (source / LORA_WEIGHT_NAME_SAFE).is_file():  # a training run's card promises it
        _copy(source / LORA_WEIGHT_NAME_SAFE, folder / LORA_WEIGHT_NAME_SAFE)


def gather_pipeline(source: Path | None, folder: Path, repo_id: str) -> None:
    _write_pipeline(source, folder, card_for(source, repo_id, loaded_as=repo_id))


def gather_lora(source: Path | None, folder: Path, repo_id: str) -> None:
    if source is None:
        raise InputError("name the LoRA to publish: its folder or its .safetensors file")
    weights = source / LORA_WEIGHT_NAME_SAFE if source.is_dir() else source
    with blaming(weights):
        read_lora(weights)
    _copy(weights, folder / LORA_WEIGHT_NAME_SAFE)
    # Only a folder brings its card: a README that lies beside a lone file may be about anything.
    lora_card(source if source.is_dir() else folder, repo_id).save(folder / CARD_NAME)


def gather_space(source: Path | None, folder: Path, repo_id: str) -> None:
    """The Space has its own copy of the code and the weights, so it starts without a token or a download."""
    card = card_for(source, repo_id, loaded_as=SPACE_MODEL)
    values = {
        "repo_id": repo_id,
        "gradio_version": version("gradio"),
        "license": "apache-2.0" if card.data.get("license") == "apache-2.0" else "other",
        "keep_minutes": KEEP_SECONDS // 60,
        "shown_model": SPACE_MODEL if source else "",
    }
    for name in (CARD_NAME, "app.py"):
        (folder / name).write_text(filled(f"space/{name}", **values), encoding="utf-8")
    requirements = checkout_file("requirements.txt").read_text(encoding="utf-8").splitlines()
    listed = [line for line in requirements if not line.startswith("#")]
    (folder / "requirements.txt").write_text("\n".join([*listed, "spaces"]) + "\n", encoding="utf-8")
    for name in ("LICENSE", "NOTICE", *(f"examples/{example}" for example in EXAMPLE_FILES)):
        _copy(checkout_file(name), folder / name)
    for file in PACKAGE.rglob("*"):
        if file.suffix in CODE_SUFFIXES or file.name in CODE_PICTURES:
            _copy(file, folder / file.relative_to(PACKAGE.parent))
    _write_pipeline(source, folder / SPACE_MODEL, card)


GATHER = {"pipeline": gather_pipeline, "lora": gather_lora, "space": gather_space}
