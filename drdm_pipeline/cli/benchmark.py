"""`drdm benchmark`: how fast this machine runs DRDM."""

import argparse
import json
from pathlib import Path

from ..errors import InputError
from .common import add_model_arguments, load_pipeline

HELP = "time each interface, and the paper's configuration, on this machine"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser.add_argument("--megapixels", type=int, nargs="+", default=[1, 12], help="photo sizes (default: 1 12)")
    parser.add_argument("--rounds", type=int, default=9, help="warm calls to take the median of (default: 9)")
    parser.add_argument("--skip", nargs="+", default=[], choices=("command", "page", "paper"))
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..formats.files import writing
    from ..formats.photos import MAX_MEGAPIXELS

    if args.rounds < 1 or not all(0 < size < MAX_MEGAPIXELS for size in args.megapixels):
        raise InputError(f"--rounds must be positive, and --megapixels from 1 to {MAX_MEGAPIXELS - 1}")
    pipe = load_pipeline(args)
    pipe.set_progress_bar_config(disable=True)

    from ..evaluation.benchmark.run import benchmark

    chosen = {name: vars(args)[name] for name in ("model", "lora", "device", "dtype", "detector")}
    options = [f"--{name}={value}" for name, value in chosen.items() if value]
    report = benchmark(pipe, options, megapixels=sorted(set(args.megapixels)), rounds=args.rounds, skip=args.skip)
    if args.json:
        with writing(args.json) as draft:
            draft.write_text(json.dumps(report, indent=2) + "\n")
    return 0
