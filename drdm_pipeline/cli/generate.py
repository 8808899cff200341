"""`drdm generate`: one picture, or one for every photo in every pose."""

import argparse
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .common import (
    add_model_arguments,
    add_parsing_arguments,
    annotate_photo,
    load_pipeline,
    protect_inputs,
    report,
    require_files,
)
from .editing import add_editing_arguments, call_options, other_photos, seeded

if TYPE_CHECKING:
    from ..people.person import Person
    from ..people.pose import Pose
    from ..pipeline import DRDMPipeline

HELP = "put the person in a photo in a new pose, or give them other parts"
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".gif"}


def frame(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", metavar="PHOTO", help="photos, or folders of them")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a picture; for several, a folder")
    parser.add_argument("--invented", action="store_true", help="also write NAME_invented.png, white where not copied")
    add_parsing_arguments(parser)
    pose = parser.add_argument_group("pose")
    pose.add_argument(
        "--pose",
        action="append",
        default=[],
        help="a photo, skeleton picture or pose file, a folder of them, or a name such as walking; can repeat",
    )
    pose.add_argument("--person", type=int, default=0, help="which person of a pose file, from 0")
    pose.add_argument("--frame", type=frame, default=0, help="which frame of a pose file, from 0, or its name")
    pose.add_argument("--mirror", action="store_true", help="swap the pose's left and right")
    pose.add_argument("--keep-build", action="store_true", help="also give the pose the person's own limb lengths")
    add_editing_arguments(parser)
    add_model_arguments(parser)


def _expanded(sources: Sequence[str], suffixes: Collection[str]) -> list[str]:
    """`sources` with each folder replaced by its files of these kinds."""
    found = []
    for source in sources:
        if not Path(source).is_dir():
            found.append(source)
            continue
        files = [file for file in sorted(Path(source).iterdir()) if file.suffix.lower() in suffixes]
        files = [file for file in files if not file.name.startswith(".")]
        if not files:
            raise InputError(f"{source}: this folder holds no pictures")
        found += map(str, files)
    return list(dict.fromkeys(found))


def _labels(sources: Sequence[str]) -> dict[str, str]:
    """A name for each source that no other has, even where letter case is ignored."""
    counts = Counter(Path(source).stem.casefold() for source in sources)
    return {
        source: Path(source).stem + (f"~{number}" if counts[Path(source).stem.casefold()] > 1 else "")
        for number, source in enumerate(sources, 1)
    }


def _in_folder(folder: Path, photos: Sequence[str], poses: Sequence[str]) -> dict[tuple[str, str | None], Path]:
    from ..formats.photos import SAVE_OPTIONS

    if folder.suffix.lower() in SAVE_OPTIONS and not folder.is_dir():
        raise InputError(f"{folder}: there are several pictures to write, so give a folder")
    endings: dict[str | None, str] = {pose: f"__{label}" for pose, label in _labels(poses).items()} or {None: ""}
    return {
        (photo, pose): folder / f"{label}{ending}.png"
        for photo, label in _labels(photos).items()
        for pose, ending in endings.items()
    }


def _mask_path(output: Path) -> Path:
    return output.with_name(f"{output.stem}_invented.png")


def _draw(
    pipe: "DRDMPipeline", person: "Person", pose: "Pose | None", output: Path, args: argparse.Namespace, **options: Any
) -> None:
    from ..formats.photos import write_picture

    if pose and args.keep_build:
        pose = pose.with_proportions(person.pose)
    result = pipe(person, pose, generator=seeded(args), return_invented=args.invented, **options)
    write_picture(result.images[0], output)
    if args.invented:
        write_picture(result.invented[0], _mask_path(output), generated=False)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from ..formats.photos import check_picture_path
    from ..formats.poses import POSE_SUFFIXES

    photos = _expanded(args.photos, PHOTO_SUFFIXES)
    pose_sources = _expanded(args.pose, {*PHOTO_SUFFIXES, *POSE_SUFFIXES})
    several = len(photos) > 1 or len(pose_sources) > 1 or (photos, pose_sources) != (args.photos, args.pose)
    if (args.parsing or args.view) and len(photos) > 1:
        raise InputError(f"{'--parsing' if args.parsing else '--view'} belongs to one photo, but there are several")
    if several:
        outputs = _in_folder(args.output, photos, pose_sources)
    else:
        outputs = {(photos[0], pose_sources[0] if pose_sources else None): args.output}
        require_files([*photos, *(pose for pose in pose_sources if Path(pose).suffix)])
        if args.backdrop == "transparent" and args.output.suffix.lower() in (".jpg", ".jpeg"):
            raise InputError(f"{args.output}: JPEG has no transparency: use .png or .webp")
    require_files([*other_photos(args), args.parsing])
    check_picture_path(next(iter(outputs.values())))
    written = [*outputs.values(), *(map(_mask_path, outputs.values()) if args.invented else ())]
    protect_inputs(written, [*photos, *pose_sources, *other_photos(args), args.parsing])

    pipe = load_pipeline(args)
    if several:
        pipe.set_progress_bar_config(disable=True)
    options = call_options(args, pipe)
    failures: list[InputError] = []

    def note(error: InputError) -> None:
        """One bad file must not stop the rest, and one cause is told once."""
        if str(error) not in map(str, failures):
            with tqdm.external_write_mode():
                report(error)
        failures.append(error)

    poses: dict[str | None, Pose | None] = {} if pose_sources else {None: None}
    for source in pose_sources:
        try:
            pose = pipe.read_pose(source, person=args.person, frame=args.frame)
            poses[source] = pose.mirrored() if args.mirror else pose
        except InputError as error:
            note(error)

    with tqdm(total=len(photos) * len(poses), unit="picture", disable=not (several and poses)) as progress:
        for photo in photos if poses else ():
            try:
                person = annotate_photo(pipe, photo, args)
            except InputError as error:
                note(error)
                progress.update(len(poses))
                continue
            for key, target in poses.items():
                try:
                    _draw(pipe, person, target, outputs[photo, key], args, **options)
                except InputError as error:
                    note(error)
                progress.update()
    return 1 if failures else 0
