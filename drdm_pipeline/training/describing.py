"""A run's facts for its model card, without anything that is private."""

import json
from argparse import Namespace
from pathlib import Path

import torch
from accelerate import Accelerator

from .card import CardFacts, DataSource
from .checkpoints import Progress
from .options import BUNDLED_NAME, build_parser

UNTOLD = ("resume_from_checkpoint", "push_to_hub", "hub_model_id", "hub_public", "output_dir")


def public_name(model_or_dataset: str) -> str | None:
    """A Hub id, but not a folder."""
    return None if Path(model_or_dataset).exists() else model_or_dataset


def base_source(base: str) -> DataSource:
    return DataSource("bundled") if base == BUNDLED_NAME else DataSource("model", public_name(base))


def shareable_command(options: Namespace) -> list[str]:
    """The options that differ from their defaults. Free text is replaced by its placeholder, unless it is a Hub id."""
    words = ["accelerate", "launch", "train_drdm.py", "--output_dir", "DIR"]
    for action in build_parser()._actions:
        flag, value = action.option_strings[0], getattr(options, action.dest, action.default)
        if value == action.default or action.dest in UNTOLD:
            continue
        if isinstance(value, bool):
            words.append(action.option_strings[0 if value else -1])
        elif action.dest == "config":
            for component, key, setting in value:
                words += [flag, f"{component}.{key}={json.dumps(setting, separators=(',', ':'))}"]
        elif action.dest in ("dataset_name", "pretrained_model_name_or_path"):
            words += [flag, public_name(value) or str(action.metavar)]
        else:
            words += [flag, str(action.metavar or value)]
    return words


def card_facts(options: Namespace, progress: Progress, accelerator: Accelerator, repo_id: str | None) -> CardFacts:
    device = accelerator.device
    kind = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    trained = f"a LoRA of rank {options.lora_rank}" if options.lora_rank else f"the {options.component}"
    return CardFacts(
        name=repo_id.rpartition("/")[2] if repo_id else "DRDM",
        trained=trained,
        data=[DataSource(**source) for source in progress.data],
        command=shareable_command(options),
        hardware=f"{accelerator.num_processes} x {kind}",
        seconds=progress.seconds,
        steps=progress.step,
        samples=progress.samples,
        repo_id=repo_id,
        has_lora=bool(options.lora_rank),
    )
