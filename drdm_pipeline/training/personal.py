"""Fitting a LoRA to one person: an ordinary run in a temporary folder, of which only the adapter is kept."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from diffusers.loaders.lora_base import LORA_WEIGHT_NAME_SAFE

from ..errors import InputError
from .card import CARD_NAME, write_model_card
from .data.layouts import list_photos
from .data.listing import TEST, TRAIN, Listing, Pair
from .data.outfits import Look, pairs_by_outfit
from .data.prepare import NothingLeftError, prepare
from .data.store import Store
from .describing import public_name
from .options import BUNDLED_NAME, parse_options
from .recipes import PersonalRecipe
from .run import fit, hide_library_progress
from .starting import trained_pipeline


def check_lora_dir(folder: Path) -> None:
    """Not even another LoRA is replaced: it may be of someone else."""
    for name in (LORA_WEIGHT_NAME_SAFE, CARD_NAME):
        if os.path.lexists(folder / name):
            raise InputError(f"{folder / name} would be overwritten: choose another folder")
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest}: is not a folder that can be written to")


def _listing(paths: Sequence[Path]) -> Listing:
    """Every photo in `paths`, which are files or folders, as its own target."""
    listing = Listing("photos")
    for path in paths:
        files = [path / name for name in list_photos(path, unpaired=True).photos] if path.is_dir() else [path]
        for file in files:
            listing.add_file(str(file), file, "PHOTOS")
    listing.pairs = [Pair(name, name) for name in listing.photos]
    return listing.checked("PHOTOS")


def _annotate(listing: Listing, store: Store, model: str) -> dict[str, str]:
    """Returns each usable photo's key in `store`, by its path."""
    try:
        report = prepare(listing, store.folder, trained_pipeline(model), test_fraction=0)
    except NothingLeftError as error:  # its own message names a file that is about to be deleted
        name, reason = next(iter(error.skipped.items()))
        raise InputError(f"no photo can be used; {name}: {reason}") from error
    for name, reason in report.skipped.items():
        print(f"skipped {name}: {reason}")
    return report.keys


def _pair_outfits(store: Store, keys: dict[str, str]) -> None:
    """Replace the table of lone photos with one of pairs. Folders keep apart outfits that look alike."""
    folders: dict[Path, dict[str, Look]] = defaultdict(dict)
    for name, key in keys.items():
        folders[Path(name).absolute().parent][key] = Look.of(store.person(key))
    pairs = [pair for looks in folders.values() for pair in pairs_by_outfit(looks)]
    store.write_pairs(TRAIN, [(source, target, "") for source, target, _ in pairs])
    store.write_manifest(replace(store.manifest(), pairs={TRAIN: len(pairs), TEST: 0}))
    alone = sum(source == target for source, target, _ in pairs)
    print(f"photos: {sum(map(len, folders.values())) - alone} paired with another of the same outfit, {alone} alone")


def personalize(paths: Sequence[Path], folder: Path, recipe: PersonalRecipe, model: str | None = None) -> None:
    """Write a LoRA of the person in `paths`, and its card, to `folder`. It adapts `model`, or the bundled weights."""
    check_lora_dir(folder)
    listing = _listing(paths)
    hide_library_progress()
    with TemporaryDirectory(prefix="drdm-") as scratch:
        store = Store(Path(scratch, "photos"))
        keys = _annotate(listing, store, model or BUNDLED_NAME)
        if not recipe.unpaired:
            _pair_outfits(store, keys)
        places = [f"--train_data_dir={store.folder}", f"--output_dir={Path(scratch, 'run')}"]
        base = f"--pretrained_model_name_or_path={model or BUNDLED_NAME}"
        trained = fit(parse_options([*recipe.training_arguments(), *places, base]))
    if trained:
        check_lora_dir(folder)  # minutes have passed
        named_model = ["--model", public_name(model) or "MODEL"] if model else []
        command = ["drdm", "personalize", "PHOTOS", "-o", "LORA_DIR", *recipe.own_arguments(), *named_model]
        trained.pipe.save_lora_weights(folder)
        write_model_card(folder, replace(trained.facts, name="A personal LoRA", command=command, lora_only=True))
