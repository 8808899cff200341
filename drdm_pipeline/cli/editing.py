"""The options that `generate` and `animate` share, and the pipeline arguments that they stand for."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError
from ..people.parts import PART_NAMES, Part

if TYPE_CHECKING:
    import torch

    from ..pipeline import DRDMPipeline


class Choice(NamedTuple):
    kind: str  # the option that gave it: part, colour or swatch
    part: Part
    value: str


def _assignment(text: str) -> tuple[Part, str]:
    name, _, value = text.partition("=")
    if not value:
        raise argparse.ArgumentTypeError(f"expected PART=VALUE, such as upper=friend.jpg, not {text!r}")
    try:
        return Part.named(name), value
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _choice(kind: str) -> Callable[[str], Choice]:
    return lambda text: Choice(kind, *_assignment(text))


def part_number(text: str) -> tuple[Part, float]:
    part, value = _assignment(text)
    return part, float(value)


def guidance(text: str) -> tuple[Part | None, float]:
    return part_number(text) if "=" in text else (None, float(text))


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**63:
        raise ValueError(text)
    return int(text)


def add_editing_arguments(parser: argparse.ArgumentParser) -> None:
    wardrobe = parser.add_argument_group("wardrobe", f"PART is one of {', '.join(PART_NAMES)}. Options can repeat.")
    for kind, spellings, metavar, meaning in (
        ("part", ["--part"], "PART=PHOTO", "take a part from a person or a product shot"),
        ("colour", ["--colour", "--color"], "PART=COLOUR", "give a part a plain colour, such as navy or #1a2b3c"),
        ("swatch", ["--swatch"], "PART=PICTURE", "give a part a fabric"),
    ):
        wardrobe.add_argument(
            *spellings, dest="choices", action="append", default=[], type=_choice(kind), metavar=metavar, help=meaning
        )
    wardrobe.add_argument(
        "--blend",
        action="append",
        default=[],
        type=part_number,
        metavar="PART=WEIGHT",
        help="for a part given twice: 0 is all the first, 1 all the second (default: 0.5)",
    )
    parser.add_argument(
        "--view",
        action="append",
        default=[],
        metavar="PHOTO",
        help="another photo of the same person and outfit, such as one from behind; can repeat",
    )
    picture = parser.add_argument_group("picture")
    picture.add_argument("--backdrop", choices=("photo", "white", "transparent"), default="photo")
    picture.add_argument("--width", type=int, help="default: the photo's")
    picture.add_argument("--height", type=int, help="default: the photo's")
    picture.add_argument("--seed", type=seed, default=0, help="default: 0")
    picture.add_argument("--steps", type=int, help="denoising steps (default: the model's)")
    picture.add_argument(
        "--guidance",
        action="append",
        default=[],
        type=guidance,
        metavar="[PART=]SCALE",
        help="amplify the appearance, of everything or of one part",
    )
    picture.add_argument("--pose-guidance", type=float, metavar="SCALE", help="amplify the pose")


def other_photos(args: argparse.Namespace) -> list[str]:
    return [*args.view, *(choice.value for choice in args.choices if choice.kind != "colour")]


def _parts(args: argparse.Namespace, pipe: "DRDMPipeline") -> dict[str, Any]:
    from ..conditioning.donors import Blend, Colour, Swatch
    from ..formats.photos import read_photo

    def donor(choice: Choice) -> Any:
        if choice.kind == "part":
            return choice.value if choice.part == Part.BACKGROUND else pipe.read_donor(choice.value, choice.part.name)
        return Colour(choice.value) if choice.kind == "colour" else Swatch(read_photo(choice.value))

    weights, parts = dict(args.blend), {}
    for part in Part:
        name, choices = part.name.lower(), [choice for choice in args.choices if choice.part == part]
        if len(choices) > 2 or (part in weights and len(choices) != 2):
            raise InputError(f"a blend takes two donors, but {name} has {len(choices)}")
        if len(choices) == 2:
            parts[name] = Blend(donor(choices[0]), donor(choices[1]), weights.get(part, 0.5))
        elif choices:
            parts[name] = donor(choices[0])
    return parts


def call_options(args: argparse.Namespace, pipe: "DRDMPipeline") -> dict[str, Any]:
    """Keyword arguments for the pipeline, with the donors read once for any number of pictures."""
    scales = dict(args.guidance)
    overall = scales.pop(None, pipe.config.default_guidance_scale)
    return {
        "parts": _parts(args, pipe),
        "views": [pipe.annotate(view) for view in args.view],
        "backdrop": args.backdrop,
        "width": args.width,
        "height": args.height,
        "num_inference_steps": args.steps,
        "guidance_scale": {part.name: scales.get(part, overall) for part in Part} if scales else overall,
        "pose_guidance_scale": args.pose_guidance,
    }


def seeded(args: argparse.Namespace) -> "torch.Generator":
    import torch

    return torch.Generator().manual_seed(args.seed)
