"""What the page can ask for. Each action takes the visitor's sitting and returns what goes back to the browser."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PIL import Image
from pydantic import ConfigDict, validate_call

from ..conditioning.donors import Colour, Swatch
from ..errors import InputError
from ..formats.animations import save_animation
from ..formats.labels import parsing_picture
from ..formats.photos import read_photo, write_picture
from ..formats.previews import cut_out, shrunk_picture, tint
from ..people.framing import fit_pose
from ..people.parts import Part
from ..people.placing import in_place_of
from ..people.pose import Pose
from .data_urls import download, picture_url
from .recipe import MAX_SEED, SLOT_LABELS, Choice, Joints, SlotName, Upload
from .sitting import Sitting
from .snippets import PARSING_FILE, PICTURE_FILE, POSE_FILE

PREVIEW_SIDE = 512
THUMBNAIL_SIDE = 160
VARIATIONS = 4
ANIMATION_SIDE, ANIMATION_FRAMES, ANIMATION_FPS = 640, 12, 12

Reply = dict[str, Any]
ACTIONS: dict[str, Callable[..., Reply]] = {}


def action(function: Callable[..., Reply]) -> Callable[..., Reply]:
    """Offer `function` to the page, with its arguments checked against their annotations."""
    ACTIONS[function.__name__] = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    return function


def _joints(pose: Pose) -> Reply:
    return {"keypoints": pose.keypoints.tolist(), "canvas": pose.canvas}


def _in_photo_pixels(pose: Pose, sitting: Sitting) -> Pose:
    """A pose on the screen-sized person, scaled to the photo as it was uploaded."""
    return pose.placed(sitting.photo_size[1] / sitting.annotated.image.height, (0, 0), sitting.photo_size)


def _own_pose(sitting: Sitting) -> Pose:
    return _in_photo_pixels(sitting.annotated.pose, sitting)


def _target_pose(sitting: Sitting) -> Pose:
    return sitting.recipe.pose.pose if sitting.recipe.pose else _own_pose(sitting)


@action
def open_photo(sitting: Sitting, earlier_pose: Joints | None = None) -> Reply:
    """`earlier_pose` was set on the photo before, and comes back fitted to this one."""
    return {
        **show_parts(sitting),
        "picture": picture_url(sitting.annotated.image),
        "pose": _joints(_own_pose(sitting)),
        "earlier_pose": earlier_pose and _joints(fit_pose(earlier_pose.pose, sitting.photo_size)),
    }


@action
def show_parts(sitting: Sitting) -> Reply:
    """The tinted parts, and what the person wears in each slot."""
    person = sitting.person
    shown = {slot: Part.named(slot) for slot in SLOT_LABELS if (person.parsing == Part.named(slot)).any()}
    pieces = {slot: picture_url(cut_out(person, part, THUMBNAIL_SIDE)) for slot, part in shown.items()}
    return {"tint": picture_url(tint(person.parsing)), "pieces": pieces}


@action
def preset_pose(sitting: Sitting, name: str) -> Reply:
    own = replace(sitting.annotated.pose, canvas=sitting.annotated.image.size)
    return _joints(_in_photo_pixels(in_place_of([Pose.named(name)], own)[0], sitting))


@action
def read_pose(sitting: Sitting, file: Upload) -> Reply:
    return _joints(fit_pose(sitting.engine.run("read_pose", sitting.uploads.path_of(file)), sitting.photo_size))


@action
def mirror_pose(sitting: Sitting) -> Reply:
    return _joints(_target_pose(sitting).mirrored())


@action
def try_on(sitting: Sitting, slot: SlotName, choice: Choice) -> Reply:
    """The piece that this choice puts on the person."""
    sitting.try_on(slot, choice)
    material = sitting.material(slot, choice)
    if isinstance(material, Colour):
        piece = Image.new("RGB", (THUMBNAIL_SIDE, THUMBNAIL_SIDE), material.rgb)
    elif isinstance(material, Swatch):
        piece = shrunk_picture(read_photo(material.image), THUMBNAIL_SIDE)
    else:
        piece = cut_out(material, Part.named(slot), THUMBNAIL_SIDE)
    return {"piece": picture_url(piece)}


@action
def preview(sitting: Sitting) -> Reply:
    return {"picture": picture_url(sitting.draw(PREVIEW_SIDE, num_inference_steps=1))}


@action
def picture(sitting: Sitting) -> Reply:
    return {"picture": picture_url(sitting.draw())}


@action
def variations(sitting: Sitting) -> Reply:
    seeds = [(sitting.recipe.seed + step) % (MAX_SEED + 1) for step in range(1, VARIATIONS + 1)]
    return {"variations": [{"seed": n, "picture": picture_url(sitting.draw(PREVIEW_SIDE, seed=n))} for n in seeds]}


@action
def animation(sitting: Sitting, start: Joints | None = None) -> Reply:
    """From `start`, or the person's own pose, to the recipe's, and back."""
    if start == sitting.recipe.pose:
        raise InputError("the start and the end are the same pose: drag a dot or pick another pose first")
    poses = [start.pose if start else _own_pose(sitting), _target_pose(sitting)]
    options = sitting.options(ANIMATION_SIDE, frames=ANIMATION_FRAMES)
    frames = sitting.engine.run("animate", sitting.person, poses, sitting.parts, **options)
    return download("drdm.gif", lambda path: save_animation(frames + frames[::-1], path, fps=ANIMATION_FPS))


@action
def download_picture(sitting: Sitting) -> Reply:
    return download(PICTURE_FILE, lambda path: write_picture(sitting.at_full_size().draw(), path))


@action
def download_pose(sitting: Sitting) -> Reply:
    return download(POSE_FILE, _target_pose(sitting).save)


@action
def download_skeleton(sitting: Sitting) -> Reply:
    skeleton = _target_pose(sitting).draw(sitting.annotated.image.size)
    return download("skeleton.png", lambda path: write_picture(skeleton, path, generated=False))


@action
def download_parts(sitting: Sitting) -> Reply:
    parsing = parsing_picture(sitting.at_full_size().person.parsing)
    return download(PARSING_FILE, lambda path: write_picture(parsing, path, generated=False))
