"""Telling which layout a user's photos are in, and the two plain ones: `pairs.csv` and folders."""

import os
import re
from collections import defaultdict
from itertools import permutations
from pathlib import Path

from PIL import Image

from ...errors import InputError
from ...formats.files import suffix_of
from ...formats.photos import READABLE_FORMATS
from .deepfashion import list_nted, list_patn, nted_tables, patn_tables
from .hub import list_dataset
from .listing import Listing, Pair, named_rows

PAIRS_FILE = "pairs.csv"
MOST_PHOTOS_OF_OUTFIT = 50
# One such folder holds a garment in several colours, each with its own number.
DEEPFASHION_OUTFIT = re.compile(r"(?:^|.*/)id_\d{8}/\d\d(?=_)")


def list_photos(path: Path, *, unpaired: bool = False, ignore: Path | None = None) -> Listing:
    """The photos in a folder or a CSV file. `unpaired` takes each photo alone; the folder `ignore` is left out."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file():
        listing = list_pairs_file(path)
    elif unpaired:
        listing = _list_folders(path, unpaired, ignore)
    elif (path / PAIRS_FILE).is_file():
        listing = list_pairs_file(path / PAIRS_FILE)
    elif patn_tables(path):
        listing = list_patn(path)
    elif nted_tables(path):
        listing = list_nted(path)
    elif any((folder / "metadata.jsonl").is_file() for folder in (path, path / "train")):
        listing = list_dataset(str(path))
    else:
        listing = _list_folders(path, unpaired, ignore)
    return listing.checked(path)


def list_pairs_file(path: Path) -> Listing:
    listing = Listing("photos")
    for place, cells in named_rows(path, ("source", "target"), listing.problems):
        source, target = (cell.replace("\\", "/") for cell in cells)
        for name in (source, target):
            listing.add_file(name, path.parent / name, place)
        listing.pairs.append(Pair(source, target))
    return listing


def _visible_files(root: Path, ignore: Path | None) -> list[str]:
    """Paths under `root`, relative to it. Linked folders are followed, each once."""
    names, seen = [], {ignore.resolve()} if ignore else set()
    for folder, subfolders, files in os.walk(root, followlinks=True):
        if Path(folder).resolve() in seen:
            subfolders.clear()
            continue
        seen.add(Path(folder).resolve())
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        names += [Path(folder, name).relative_to(root).as_posix() for name in files if not name.startswith(".")]
    return sorted(names)


def _list_folders(root: Path, unpaired: bool, ignore: Path | None) -> Listing:
    """Each subfolder is an outfit, paired every way round. Photos in `root` itself are unpaired."""
    suffixes = {suffix for suffix, kind in Image.registered_extensions().items() if kind in READABLE_FORMATS}
    listing, outfits = Listing("photos"), defaultdict(list)
    for name in _visible_files(root, ignore):
        if suffix_of(name) not in suffixes:
            listing.skipped[name] = "not a kind of picture that can be read"
            continue
        listing.add_file(name, root / name, str(root))
        outfit = name.rpartition("/")[0]
        if numbered := DEEPFASHION_OUTFIT.match(name):
            listing.origin, outfit = "deepfashion", numbered[0]
        outfits[name if unpaired or not outfit else outfit].append(name)
    for outfit, names in outfits.items():
        if len(names) > MOST_PHOTOS_OF_OUTFIT:
            listing.problems.append(
                f"{root / outfit}: {len(names)} photos are too many for one outfit: give each outfit a folder, "
                f"list pairs in {PAIRS_FILE}, or pass --unpaired"
            )
        else:
            listing.pairs += [Pair(*pair) for pair in permutations(names, 2)] or [Pair(names[0], names[0])]
    return listing
