"""The Python and the command that make the same picture as a recipe."""

import shlex
from dataclasses import dataclass

from .recipe import Choice, ColourChoice, Recipe, Upload

POSE_FILE, PARSING_FILE, PICTURE_FILE = "pose.json", "parts.png", "drdm.png"
FLAG_OF_SETTING = {
    "num_inference_steps": "--steps",
    "guidance_scale": "--guidance",
    "pose_guidance_scale": "--pose-guidance",
}


@dataclass(frozen=True)
class ModelOptions:
    """How the studio's pipeline was loaded, under the command line's names; None is the default."""

    model: str | None = None
    lora: str | None = None
    dtype: str | None = None
    detector: str | None = None


def _file(upload: Upload) -> str:
    return f"./{upload.name}" if upload.name.startswith("-") else upload.name


def _output(recipe: Recipe) -> str:
    """A downloaded picture may well come back as an input, which must not be written over."""
    donors = [choice.file for choice in recipe.worn.values() if not isinstance(choice, ColourChoice)]
    name = PICTURE_FILE
    while name in {upload.name for upload in (recipe.photo, *donors)}:
        name = f"new-{name}"
    return name


def command_line(recipe: Recipe, loaded: ModelOptions) -> str:
    photo = _file(recipe.photo)
    words = ["drdm", "generate", photo]
    if recipe.strokes:
        words += ["--parsing", PARSING_FILE, "--labels", "drdm"]
    if recipe.pose:
        words += ["--pose", POSE_FILE]
    for slot, choice in recipe.worn.items():
        donor = [f"--{choice.kind}", f"{slot}={choice.colour if choice.kind == 'colour' else _file(choice.file)}"]
        blended = ["--part", f"{slot}={photo}", *donor, "--blend", f"{slot}={choice.amount}"]
        words += blended if choice.amount < 1 else donor
    options = {FLAG_OF_SETTING[name]: value for name, value in recipe.settings.items()} | {"--seed": recipe.seed}
    for flag, value in (options | {f"--{name}": value for name, value in vars(loaded).items() if value}).items():
        words += [flag, str(value)]
    return shlex.join([*words, "-o", _output(recipe)])


def _donor_code(choice: Choice, photo: str, imports: set[str]) -> str:
    if isinstance(choice, ColourChoice):
        imports.add("Colour")
        code = f"Colour({choice.colour!r})"
    elif choice.kind == "swatch":
        imports.add("Swatch")
        code = f"Swatch({choice.file.name!r})"
    else:
        code = repr(choice.file.name)
    if choice.amount < 1:
        imports.add("Blend")
        code = f"Blend({photo!r}, {code}, {choice.amount})"
    return code


def python_lines(recipe: Recipe, loaded: ModelOptions) -> str:
    photo, imports = recipe.photo.name, {"DRDMPipeline"}
    loading = ([repr(loaded.model)] if loaded.model else []) + ([f"dtype=torch.{loaded.dtype}"] if loaded.dtype else [])
    setup = [f"pipe = DRDMPipeline.from_pretrained({', '.join(loading)})"]
    if loaded.lora:
        setup.append(f"pipe.load_lora_weights({loaded.lora!r})")
    if loaded.detector:
        imports.add("OpenPose")
        setup.append("pipe.pose_detector = OpenPose.from_pretrained()")

    arguments = [
        f"pipe.annotate({photo!r}, parsing={PARSING_FILE!r}, labels='drdm')" if recipe.strokes else repr(photo)
    ]
    if recipe.pose:
        arguments.append(f"pose={POSE_FILE!r}")
    if donors := [f"{slot!r}: {_donor_code(choice, photo, imports)}" for slot, choice in recipe.worn.items()]:
        arguments.append(f"parts={{{', '.join(donors)}}}")
    arguments += [f"{name}={value}" for name, value in recipe.settings.items()]
    arguments.append(f"generator=torch.Generator().manual_seed({recipe.seed})")
    header = ["import torch", f"from drdm_pipeline import {', '.join(sorted(imports))}", ""]
    call = ["pipe(", *(f"    {argument}," for argument in arguments), f").images[0].save({_output(recipe)!r})"]
    return "\n".join([*header, *setup, *call])
