"""Anything that `datasets.load_dataset` opens: a Hub dataset, or a folder with a `metadata.jsonl`."""

from functools import partial
from pathlib import Path

import datasets

from ...errors import InputError
from .listing import TEST, TRAIN, Listing, Pair, Photo

UNPAIRED_COLUMN = "image"


def _fetch(table: datasets.Dataset, row: int, column: str) -> Path | bytes:
    cell = table[row][column]
    if cell is None:
        raise InputError("the cell is empty")
    return cell["bytes"] or Path(cell["path"])


def _picture_columns(name: str, table: datasets.Dataset, wanted: tuple[str, str]) -> tuple[str, str]:
    pictures = [column for column, kind in table.features.items() if isinstance(kind, datasets.Image)]
    if set(wanted) <= set(pictures):
        return wanted
    if pictures == [UNPAIRED_COLUMN]:
        return UNPAIRED_COLUMN, UNPAIRED_COLUMN
    raise InputError(
        f"{name}: expected the picture columns {wanted[0]} and {wanted[1]}, or {UNPAIRED_COLUMN} alone, "
        f"but it has {', '.join(pictures) or 'none'}"
    )


def list_dataset(name: str, config: str | None = None, columns: tuple[str, str] = ("source", "target")) -> Listing:
    """Its `train` split is trained on and any other held out. With only one split, outfits are held out from it."""
    try:
        splits = datasets.load_dataset(name, config)
    except Exception as error:  # The Hub, the file system and each builder have exception types of their own.
        raise InputError(f"{name}: cannot load this dataset: {' '.join(str(error).split())}") from error
    if len(splits) > 1 and TRAIN not in splits:
        raise InputError(f"{name}: none of its splits ({', '.join(splits)}) is called {TRAIN}")
    listing = Listing("photos") if Path(name).exists() else Listing("hub", name)
    for split, table in splits.items():
        source, target = _picture_columns(name, table, columns)
        role = None if len(splits) == 1 else TRAIN if split == TRAIN else TEST
        for column in {source, target}:
            files = table.select_columns(column).cast_column(column, datasets.Image(decode=False))
            for row in range(len(table)):
                listing.photos[f"{split}[{row}].{column}"] = Photo(partial(_fetch, files, row, column))
        listing.pairs += [
            Pair(f"{split}[{row}].{source}", f"{split}[{row}].{target}", role) for row in range(len(table))
        ]
    return listing.checked(name)
