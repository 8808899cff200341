"""A run's result: the pipeline and its card, in the output folder and on the Hub."""

from pathlib import Path

from ..errors import InputError
from ..hub_repos import commit
from ..pipeline import DRDMPipeline
from .card import CARD_NAME, CardFacts, write_model_card
from .checkpoints import checkpoints_in, drafting


def check_output_dir(folder: Path) -> None:
    """Only an earlier launch of this run may be overwritten, and that left a checkpoint."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, not a folder")
    for name in (DRDMPipeline.config_name, CARD_NAME):
        if (folder / name).exists() and not checkpoints_in(folder):
            raise InputError(f"{folder / name} would be overwritten: choose another --output_dir")


def export(pipe: DRDMPipeline, folder: Path, facts: CardFacts) -> list[Path]:
    """Write the pipeline, with any LoRA both fused in and beside it. Returns the files, relative to `folder`."""
    with drafting(folder, pipe.config_name) as draft:
        if facts.has_lora:
            pipe.save_lora_weights(draft)
            pipe.fuse_lora()
            pipe.unload_lora_weights()
        pipe.save_pretrained(draft)
        write_model_card(draft, facts)
        files = [path.relative_to(draft) for path in sorted(draft.rglob("*")) if path.is_file()]
        for file in sorted(files, key=lambda file: file.name == pipe.config_name):  # it is a pipeline once that is in
            (folder / file).parent.mkdir(exist_ok=True)
            (draft / file).replace(folder / file)
    return files


def push(repo_id: str, folder: Path, files: list[Path]) -> None:
    """Upload `files` and no others: the folder also holds checkpoints, logs and photos."""
    failure = f"the model is in {folder}, but pushing it to {repo_id} failed"
    commit(repo_id, {file.as_posix(): folder / file for file in files}, "Add a trained DRDM pipeline", failure=failure)
