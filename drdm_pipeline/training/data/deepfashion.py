"""DeepFashion in-shop, as PATN and CFLD or as NTED and PIDM lay it out, with its own splits and keypoints."""

import json
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from ...errors import InputError, NoPersonError
from ...formats.deepfashion import CROPPED_CANVAS, SIDE_PADDING
from ...people.joints import NUM_JOINTS
from ...people.pose import Pose
from .listing import SPLITS, Listing, Pair, named_rows, table_rows

PATN_MISSING = -1


def without_padding(photo: Image.Image) -> Image.Image:
    """The square originals are padded at the sides; high-resolution and cropped photos are not."""
    if photo.width != photo.height:
        return photo
    padding = round(SIDE_PADDING * photo.height / CROPPED_CANVAS[1])
    return photo.crop((padding, 0, photo.width - padding, photo.height))


def pose_on(photo: Image.Image, pose: Pose) -> Pose:
    """A pose on the cropped canvas, in the pixels of a photo without padding."""
    return Pose(pose.keypoints * (*np.divide(photo.size, CROPPED_CANVAS), 1), photo.size)


def patn_tables(root: Path, kind: str = "pairs") -> dict[str, Path]:
    """By split. Both spellings are in use."""
    paths = ((split, root / f"{word}-resize-{kind}-{split}.csv") for split in SPLITS for word in ("fasion", "fashion"))
    return {split: path for split, path in paths if path.is_file()}


def patn_pose(rows: str, columns: str) -> Pose:
    """From two bracketed lists of 18 numbers."""
    try:
        points = np.array([json.loads(columns), json.loads(rows)], dtype=np.float32).T
        return Pose(np.column_stack([points, (points != PATN_MISSING).all(1)]), CROPPED_CANVAS)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"expected two lists of {NUM_JOINTS} numbers") from error


def _patn_poses(table: Path, problems: list[str]) -> dict[str, Pose]:
    poses = {}
    for place, (name, rows, columns) in named_rows(table, ("name", "keypoints_y", "keypoints_x"), problems, ":"):
        try:
            poses[name] = patn_pose(rows, columns)
        except InputError as error:
            problems.append(f"{place}: {error}")
    return poses


def list_patn(root: Path) -> Listing:
    listing = Listing("deepfashion")
    for split, table in patn_tables(root).items():
        folder = f"{split}_highres" if (root / f"{split}_highres").is_dir() else split
        annotations = patn_tables(root, "annotation").get(split)
        poses = _patn_poses(annotations, listing.problems) if annotations else {}
        for place, names in named_rows(table, ("from", "to"), listing.problems):
            for name in names:
                if annotations and name not in poses:
                    listing.problems.append(f"{place}: {annotations.name} has no keypoints for {name}")
                listing.add_file(f"{folder}/{name}", root / folder / name, place, poses.get(name))
            listing.pairs.append(Pair(f"{folder}/{names[0]}", f"{folder}/{names[1]}", split))
    return listing


def nted_tables(root: Path) -> dict[str, Path]:
    return {split: path for split in SPLITS if (path := root / f"{split}_pairs.txt").is_file()}


def _add_nted_photo(listing: Listing, root: Path, name: str, place: str) -> None:
    inner = PurePosixPath(name.removeprefix("img/"))
    stem = inner.parent / inner.stem
    # The lists say .jpg, but the research code first converts the photos to PNG.
    copies = [root / f"img/{stem}.png", root / name, root / "img_highres" / inner]
    pose = None
    if (root / "pose").is_dir():
        try:
            pose = Pose.load(root / f"pose/{stem}.txt")
        except InputError as error:
            # A file whose joints are all missing is a photo to skip, which the check of every pose does later.
            if not isinstance(error, NoPersonError):
                listing.problems.append(f"{place}: {error}")
            pose = Pose(np.zeros((NUM_JOINTS, 3)), CROPPED_CANVAS)
    listing.add_file(name, next((copy for copy in copies if copy.is_file()), root / name), place, pose)


def list_nted(root: Path) -> Listing:
    listing = Listing("deepfashion")
    for split, table in nted_tables(root).items():
        for place, cells in table_rows(table):
            target, *sources = filter(None, cells)
            if not sources:
                listing.problems.append(f"{place}: expected a target and then at least one source")
            for name in (target, *sources):
                if name not in listing.photos:
                    _add_nted_photo(listing, root, name, place)
            listing.pairs += [Pair(source, target, split) for source in sources]
    return listing
