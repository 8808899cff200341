"""`drdm animate`: the person moving through poses."""

import argparse
from pathlib import Path

from .common import (
    add_model_arguments,
    add_parsing_arguments,
    annotate_photo,
    load_pipeline,
    protect_inputs,
    require_files,
)
from .editing import add_editing_arguments, call_options, other_photos, seeded

HELP = "move the person in a photo through a sequence of poses"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", metavar="PHOTO")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a .gif, an .mp4, or a new folder of PNGs")
    parser.add_argument(
        "--pose",
        action="append",
        required=True,
        help="a file of frames, or a key pose; can repeat. A single pose is reached from the person's own",
    )
    parser.add_argument("--frames", type=int, help="how many to spread over the poses (default: 16, or a file's own)")
    parser.add_argument("--fps", type=float, default=12.0, help="frames a second (default: 12)")
    parser.add_argument("--person", type=int, default=0, help="whom to follow in a pose file, from 0")
    add_parsing_arguments(parser)
    add_editing_arguments(parser)
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..formats.animations import check_animation, save_animation

    inputs = [args.photo, args.parsing, *other_photos(args), *(pose for pose in args.pose if Path(pose).suffix)]
    require_files(inputs)
    check_animation(args.output, args.fps, transparent=args.backdrop == "transparent")
    protect_inputs([args.output], inputs)
    pipe = load_pipeline(args)
    frames = pipe.animate(
        annotate_photo(pipe, args.photo, args),
        args.pose,
        frames=args.frames,
        person=args.person,
        generator=seeded(args),
        **call_options(args, pipe),
    )
    save_animation(frames, args.output, fps=args.fps)
    return 0
