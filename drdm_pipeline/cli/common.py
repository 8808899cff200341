"""What the subcommands share: the model's options, error lines, and the guard on inputs."""

import argparse
import gc
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    from ..people.person import Person
    from ..pipeline import DRDMPipeline


def report(error: Exception) -> None:
    print("drdm:", " ".join(str(error).split()), file=sys.stderr)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="DIR_OR_ID", help="a saved pipeline or Hub id (default: the bundled one)")
    group.add_argument("--lora", metavar="DIR_OR_ID", help="a LoRA to apply to it")
    group.add_argument("--device", help="such as cpu, cuda or mps (default: cuda if there is one, else cpu)")
    group.add_argument("--dtype", choices=("float32", "bfloat16", "float16"), default="float32")
    group.add_argument(
        "--detector",
        choices=("annotator", "openpose"),
        default="annotator",
        help="what finds keypoints in photos; openpose is an optional extra, for non-commercial use only",
    )


def load_pipeline(args: argparse.Namespace) -> "DRDMPipeline":
    # These imports make millions of lasting objects, which the collector would scan again and again.
    gc.disable()
    try:
        return _load_pipeline(args)
    finally:
        gc.freeze()
        gc.enable()


def _load_pipeline(args: argparse.Namespace) -> "DRDMPipeline":
    import diffusers.utils.logging
    import torch
    import transformers.utils.logging

    from ..openpose import OpenPose
    from ..pipeline import DRDMPipeline

    diffusers.utils.logging.disable_progress_bar()
    transformers.utils.logging.disable_progress_bar()
    device = args.device or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"cannot use the device {device!r}: {str(error).splitlines()[0]}") from error
    pipe = DRDMPipeline.from_pretrained(args.model, dtype=getattr(torch, args.dtype)).to(device)
    if args.lora:
        pipe.load_lora_weights(args.lora)
    if args.detector == "openpose":
        pipe.pose_detector = OpenPose.from_pretrained()
    pipe.set_progress_bar_config(disable=None, leave=False)  # None: only on a terminal
    return pipe


def add_parsing_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--parsing", metavar="FILE", help="your own label map for the photo")
    parser.add_argument(
        "--labels", metavar="SET", help="its label set: atr, lip, cihp, adgan, deepfashion-multimodal or drdm"
    )


def annotate_photo(pipe: "DRDMPipeline", photo: str | Path, args: argparse.Namespace) -> "Person":
    return pipe.annotate(photo, parsing=args.parsing, labels=args.labels)


def require_files(paths: Iterable[str | Path | None]) -> None:
    """Report a mistyped name before the seconds that loading the model takes."""
    for path in filter(None, paths):
        if not Path(path).exists():
            raise InputError(f"{path}: no such file")


def protect_inputs(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse to write over an input, under whatever name or link it is reached."""

    def file_id(path: str | Path) -> tuple[int, int]:
        status = Path(path).stat()
        return status.st_dev, status.st_ino

    taken = {file_id(path) for path in inputs if path and Path(path).exists()}
    for output in outputs:
        # Resolved first, since writing makes the missing folders in a path such as new/../me.jpg.
        if output.resolve().exists() and file_id(output.resolve()) in taken:
            raise InputError(f"{output}: is an input, and will not be overwritten")
