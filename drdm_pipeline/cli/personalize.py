"""`drdm personalize`: fit a LoRA to one person."""

import argparse
from dataclasses import fields
from pathlib import Path

from ..training.options import COUNT
from ..training.recipes import PersonalRecipe
from .common import require_files
from .editing import seed

HELP = "fit a LoRA to one person from a few of their photos, in minutes on a CPU"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, PersonalRecipe()
    add("photos", nargs="+", type=Path, metavar="PHOTOS", help="photos of one person, or folders of them")
    add("-o", "--output", type=Path, required=True, metavar="LORA_DIR", help="the folder for the LoRA and its card")
    add("--steps", type=COUNT, default=usual.steps, help="default: %(default)s")
    add("--rank", type=COUNT, default=usual.rank, help="of the LoRA (default: %(default)s)")
    add("--seed", type=seed, default=usual.seed, help="default: %(default)s")
    add("--unpaired", action="store_true", help="take each photo alone, as when different outfits look alike")
    add("--model", metavar="DIR_OR_ID", help="the saved pipeline or Hub id to adapt (default: the bundled one)")


def run(args: argparse.Namespace) -> int:
    require_files(args.photos)

    from ..training.personal import personalize

    recipe = PersonalRecipe(**{field.name: getattr(args, field.name) for field in fields(PersonalRecipe)})
    personalize(args.photos, args.output, recipe, args.model)
    print(f"wrote {args.output}: use it with `drdm generate --lora`")
    return 0
