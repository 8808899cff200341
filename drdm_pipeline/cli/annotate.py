"""`drdm annotate`: what the model sees in a photo."""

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

HELP = "write a photo's coloured parsing, skeleton and pose JSON"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", metavar="PHOTO", type=Path)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="gets NAME_parsing.png, NAME_skeleton.png and NAME_pose.json",
    )
    add_parsing_arguments(parser)
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..formats.labels import parsing_picture
    from ..formats.photos import check_picture_path, write_picture

    endings = ("parsing.png", "skeleton.png", "pose.json")
    parsing, skeleton, pose = (args.output / f"{args.photo.stem}_{ending}" for ending in endings)
    require_files([args.photo, args.parsing])
    check_picture_path(parsing)
    protect_inputs([parsing, skeleton, pose], [args.photo, args.parsing])
    person = annotate_photo(load_pipeline(args), args.photo, args)
    write_picture(parsing_picture(person.parsing), parsing, generated=False)
    write_picture(person.pose.draw(), skeleton, generated=False)
    person.pose.save(pose)
    return 0
