"""Annotating listed photos once, into a prepared dataset."""

import csv
import hashlib
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

from PIL import Image
from tqdm.auto import tqdm

from ...conditioning.reader import usable
from ...conditioning.views import parsing_in, person_box
from ...errors import InputError
from ...formats.files import blaming, name_of, readable_file, writing
from ...formats.photos import READABLE_FORMATS, read_photo
from ...people.framing import Window, body_box
from ...people.person import Person
from ...people.resampling import crop
from ...pipeline import DRDMPipeline
from ..manifests import fingerprint
from .deepfashion import pose_on, without_padding
from .listing import SPLITS, TEST, TRAIN, Listing, Pair, Photo
from .splits import held_out, outfits_of
from .store import KEY_LENGTH, Manifest, Store

RESOLUTION = 512
TEST_FRACTION = 0.1
SKIPPED_FILE = "skipped.csv"
SKIPS_SHOWN = 20
SURROUNDINGS = 0.25  # of the person's size, kept on each side so that a window of any shape finds its backdrop


class NothingLeftError(InputError):
    """Every pair lost a photo. `skipped` maps their names to the reasons."""

    def __init__(self, folder: Path, skipped: dict[str, str]) -> None:
        super().__init__(f"no pair is left to train on: {folder / SKIPPED_FILE} says why each photo was skipped")
        self.skipped = skipped


@dataclass(frozen=True)
class Report:
    folder: Path
    annotated: int
    reused: int
    pairs: dict[str, int]
    skipped: dict[str, str]
    keys: dict[str, str]  # of the stored photos, by name

    def __str__(self) -> str:
        lines = [f"skipped {name}: {reason}" for name, reason in list(self.skipped.items())[:SKIPS_SHOWN]]
        listed = f" (listed in {self.folder / SKIPPED_FILE})" if self.skipped else ""
        lines.append(
            f"{self.folder}: {self.pairs[TRAIN]} training and {self.pairs[TEST]} test pairs; photos: "
            f"{self.annotated} annotated, {self.reused} already done, {len(self.skipped)} skipped{listed}"
        )
        return "\n".join(lines)


def _key(content: Path | bytes, photo: Photo, settings: bytes) -> str:
    """Stands for all that an annotation depends on, so a changed photo is done again and a copy is not."""
    if isinstance(content, Path):
        with blaming(content):
            content = readable_file(content).read_bytes()
    pose = photo.pose.keypoints.tobytes() if photo.pose else b""
    return hashlib.sha256(settings + pose + content).hexdigest()[:KEY_LENGTH]


def _decoded(content: Path | bytes) -> Image.Image:
    if isinstance(content, Path):
        return read_photo(content)
    try:
        return read_photo(Image.open(BytesIO(content), formats=READABLE_FORMATS))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError("not a picture, or a damaged one") from error


def _trimmed(person: Person, resolution: int) -> Person:
    """The person and their surroundings, shrunk if they are more than `resolution` pixels tall or wide."""
    size = person.image.size
    box = person_box(person).union(body_box(person.pose).clipped(size))
    extent = max(box.width, box.height)
    kept = Window.over(box.grown(SURROUNDINGS * extent).clipped(size), size[0] * size[1])
    window = kept.refined(min(1, resolution / extent))
    return Person(Image.fromarray(crop(person.image, window)), parsing_in(person, window), window.view(person.pose))


def _annotated(pipe: DRDMPipeline, content: Path | bytes, photo: Photo, listing: Listing) -> Person:
    image = _decoded(content)
    person = pipe.annotate(without_padding(image) if listing.origin == "deepfashion" else image)
    if photo.pose:
        person = replace(person, pose=pose_on(person.image, photo.pose))
    usable(person.pose, person.name)
    return person


def _open_store(folder: Path, listing: Listing) -> Store:
    store = Store(folder)
    if store.exists():
        store.manifest()  # a later release's dataset is left alone
    elif folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder}: already exists and is not a prepared dataset: choose a new or empty folder")
    else:
        store.write_manifest(Manifest(listing.origin, listing.hub_id))
    return store


def _write_tables(store: Store, pairs: list[Pair], test_fraction: float, skipped: dict[str, str]) -> dict[str, int]:
    """`pairs` hold keys. Those with a skipped photo are left out, but still tell which photos share an outfit."""
    outfits = outfits_of(pairs)
    kept = [pair for pair in dict.fromkeys(pairs) if store.has(pair.source) and store.has(pair.target)]
    test_outfits = held_out({outfits[pair.source] for pair in kept}, test_fraction)
    rows: dict[str, list[tuple[str, str, str]]] = {split: [] for split in SPLITS}
    for source, target, split in kept:
        outfit = outfits[source]
        rows[split or (TEST if outfit in test_outfits else TRAIN)].append((source, target, outfit))
    if not kept:
        raise NothingLeftError(store.folder, skipped)
    for split in SPLITS:
        store.write_pairs(split, rows[split])
    return {split: len(rows[split]) for split in SPLITS}


def prepare(
    listing: Listing,
    folder: Path,
    pipe: DRDMPipeline,
    *,
    test_fraction: float = TEST_FRACTION,
    resolution: int = RESOLUTION,
) -> Report:
    """Annotate the photos that `folder` does not hold yet, then write its tables. It is safe to stop and run again."""
    store = _open_store(folder, listing)
    weights = fingerprint(dict(pipe.annotator.named_parameters()))
    settings = f"{weights} {type(pipe.pose_detector).__name__} {resolution}".encode()
    keys: dict[str, str] = {}
    skipped, annotated = dict(listing.skipped), set()
    for name, photo in tqdm(listing.photos.items(), "annotating", unit="photo", disable=None):
        content = None
        try:
            content = photo.fetch()
            keys[name] = _key(content, photo, settings)
            if store.has(keys[name]):
                continue
            person = _trimmed(_annotated(pipe, content, photo, listing), resolution)
        except InputError as error:
            skipped[name] = str(error).removeprefix(f"{name_of(content, '')}: ").removeprefix("the photo: ")
            continue
        store.write_person(keys[name], person)  # outside the `try`: a full disk is no fault of the photo's
        annotated.add(keys[name])

    with (
        writing(folder / SKIPPED_FILE) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows([("photo", "reason"), *skipped.items()])
    pairs = [Pair(keys[a], keys[b], split) for a, b, split in listing.pairs if a in keys and b in keys]
    counts = _write_tables(store, pairs, test_fraction, skipped)
    store.write_manifest(Manifest(listing.origin, listing.hub_id, counts))
    stored = {name: key for name, key in keys.items() if name not in skipped}
    return Report(folder, len(annotated), len(set(stored.values()) - annotated), counts, skipped, stored)
