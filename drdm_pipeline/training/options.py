"""The command line of `train_drdm.py`. Nothing here imports torch, so help and mistakes show at once."""

import argparse
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .recipes import LR_SCHEDULERS, RECIPES

BUNDLED_NAME = "bundled"
ABLATIONS = {
    "shared_encoder": ("shared_encoder", True, "one encoder for all parts"),
    "no_parsing": ("use_parsing", False, "every encoder sees the whole photo"),
    "no_self_attention": ("self_attention", False, "no self-attention in the part encoders"),
    "no_aligner": ("use_aligner", False, "no part aligner, so no warp or layout"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}\n")


def number(kind: type, wanted: str, allowed: Callable[[Any], bool]) -> Callable[[str], Any]:
    """An argparse type for finite numbers that are `allowed`."""

    def parse(text: str) -> Any:
        try:
            value = kind(text)
            if math.isfinite(value) and allowed(value):
                return value
        except (ValueError, OverflowError):
            pass
        raise argparse.ArgumentTypeError(f"expected {wanted}, not {text!r}")

    return parse


COUNT = number(int, "a whole number above 0", lambda value: value > 0)
COUNT_OR_ZERO = number(int, "a whole number, 0 or more", lambda value: value >= 0)
POSITIVE = number(float, "a number above 0", lambda value: value > 0)
NOT_NEGATIVE = number(float, "a number, 0 or more", lambda value: value >= 0)
FRACTION = number(float, "a number from 0 to 1", lambda value: 0 <= value <= 1)


def config_setting(text: str) -> tuple[str, str, Any]:
    """`unet.widths=[32,32,32]` to its component, key and value."""
    try:
        name, value = text.split("=", 1)
        component, key = name.split(".")
        return component, key, json.loads(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected COMPONENT.KEY=JSON, as in unet.width=64, not {text!r}") from None


def _add_model(add: Callable[..., Any]) -> None:
    add("--preset", choices=RECIPES, help="the networks and their recipe (default: small, or the pretrained model's)")
    add("--pretrained_model_name_or_path", metavar="MODEL", help=f"start from a folder, a Hub id or {BUNDLED_NAME!r}")
    add("--component", choices=("denoiser", "annotator"), default="denoiser", help="what to train (default: denoiser)")
    add("--lora_rank", type=COUNT, help="train only a LoRA of this rank; for small, on the bundled weights by default")
    add("--lora_alpha", type=POSITIVE, help="default: the rank")
    for flag, (_, _, meaning) in ABLATIONS.items():
        add(f"--{flag}", action="store_true", help=f"ablation: {meaning}")
    add("--config", type=config_setting, action="append", metavar="COMPONENT.KEY=JSON", help="change a preset's config")


def _add_data(add: Callable[..., Any]) -> None:
    add("--train_data_dir", type=Path, metavar="PHOTOS", help="photos, a pairs.csv, DeepFashion or a prepared dataset")
    add("--dataset_name", metavar="DATASET", help="a dataset on the Hub")
    add("--dataset_config_name", metavar="CONFIG", help="which of its configurations")
    add("--source_column", default="source", metavar="COLUMN", help="default: source")
    add("--target_column", default="target", metavar="COLUMN", help="default: target")
    add("--unpaired", action="store_true", help="take each photo in PHOTOS alone, whatever folder it is in")
    add("--rendered_fraction", type=FRACTION, default=0.0, help="share of rendered people mixed in with real photos")
    add("--variety", type=FRACTION, help="share of rendered people with hats, coats, sport and so on (default: 0.8)")
    add("--dataloader_num_workers", type=COUNT_OR_ZERO, default=0, help="processes that read photos ahead")


def _add_recipe(add: Callable[..., Any]) -> None:
    add("--train_batch_size", type=COUNT, help="on each device")
    add("--gradient_accumulation_steps", type=COUNT, default=1, help="batches to a step")
    add("--max_train_steps", type=COUNT, help="stop at this step")
    add("--max_minutes", type=POSITIVE, help="stop after this long; alone, it also paces the learning rate")
    add("--learning_rate", type=POSITIVE)
    add("--lr_scheduler", choices=LR_SCHEDULERS)
    add("--lr_warmup_steps", type=COUNT_OR_ZERO)
    add("--max_grad_norm", type=NOT_NEGATIVE, help="0 for no clipping")
    add("--sharpness_weight", type=NOT_NEGATIVE, help="of the perceptual loss, which paper cannot use; 0 for none")
    add("--true_layout", action="store_true", default=None, help="show the UNet the target's parsing, not a guess")
    add("--use_ema", action=argparse.BooleanOptionalAction, help="validate and export averaged weights")
    add("--gradient_checkpointing", action="store_true", help="recompute the UNet's blocks to save memory")
    add("--mixed_precision", choices=("no", "fp16", "bf16"), help="default: accelerate's setting")
    add("--seed", type=int, default=0)


def _add_output(add: Callable[..., Any]) -> None:
    add("--output_dir", type=Path, default=Path("drdm-model"), metavar="DIR", help="default: drdm-model")
    add("--checkpointing_steps", type=COUNT, default=500, help="default: 500, and at the end")
    add("--checkpoints_total_limit", type=COUNT, help="default: keep all")
    add("--resume_from_checkpoint", metavar="CHECKPOINT", help="a checkpoint's folder, or 'latest'")
    add("--validation_steps", type=COUNT_OR_ZERO, default=500, help="default: 500, and at the end; 0 for never")
    add("--logging_steps", type=COUNT, default=10, help="default: 10")
    add("--report_to", choices=("tensorboard", "wandb", "none"), default="tensorboard", help="wandb gets no pictures")
    add("--push_to_hub", action="store_true", help="upload the pipeline and its card, and nothing else")
    add("--hub_model_id", metavar="REPO", help="default: the name of DIR")
    add("--hub_public", action="store_true", help="allow a public repo")
    add("--dry_run", action="store_true", help="check the options and the data, print the settings, write nothing")


def build_parser() -> Parser:
    parser = Parser(prog="train_drdm.py", description="Train DRDM. With no data given, people are rendered as it runs.")
    for title, add_options in (
        ("model", _add_model),
        ("data", _add_data),
        ("recipe (defaults come from the preset; --dry_run shows them)", _add_recipe),
        ("output", _add_output),
    ):
        add_options(parser.add_argument_group(title).add_argument)
    return parser


def config_overrides(options: argparse.Namespace) -> dict[str, dict[str, Any]]:
    """`--config` and the ablations, as keywords of `from_preset`."""
    ablations = [("bsdb", key, value) for flag, (key, value, _) in ABLATIONS.items() if getattr(options, flag)]
    overrides: dict[str, dict[str, Any]] = {}
    for component, key, value in (*(options.config or ()), *ablations):
        overrides.setdefault(component, {})[key] = value
    return overrides


def parse_options(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = build_parser()
    options = parser.parse_args(arguments)
    has_photos = options.train_data_dir or options.dataset_name
    conflicts = {
        "give --train_data_dir or --dataset_name, not both": options.train_data_dir and options.dataset_name,
        "--rendered_fraction needs real photos to mix with": 0 < options.rendered_fraction < 1 and not has_photos,
        "--rendered_fraction 1 would use none of the photos": options.rendered_fraction == 1 and has_photos,
        "--unpaired needs --train_data_dir": options.unpaired and not options.train_data_dir,
        "--lora_alpha needs --lora_rank": options.lora_alpha and not options.lora_rank,
        "a LoRA adapts the denoiser, not the annotator": options.lora_rank and options.component == "annotator",
    }
    for message, found in conflicts.items():
        if found:
            parser.error(message)
    return options
