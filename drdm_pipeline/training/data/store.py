"""A prepared dataset on disk: annotated photos under keys, and tables of pairs of keys."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import datasets
from datasets.exceptions import DatasetGenerationError

from ...errors import InputError
from ...formats.files import writing
from ...formats.labels import parsing_picture, read_parsing
from ...formats.photos import read_photo, write_picture
from ...people.person import Person
from ...people.pose import Pose
from ..manifests import read_manifest, write_manifest
from .listing import Origin

FORMAT_VERSION = 1
MANIFEST = "drdm_dataset.json"
COLUMNS = ("source", "target", "outfit")
KEY_LENGTH = 24
KEY = re.compile(rf"[0-9a-f]{{{KEY_LENGTH}}}")


@dataclass(frozen=True)
class Manifest:
    origin: Origin
    hub_id: str | None = None
    pairs: dict[str, int] | None = None  # by split; None until every photo is annotated


@dataclass(frozen=True)
class Store:
    folder: Path

    def exists(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    def manifest(self) -> Manifest:
        return read_manifest(self.folder / MANIFEST, Manifest, FORMAT_VERSION, "prepared dataset")

    def write_manifest(self, manifest: Manifest) -> None:
        write_manifest(self.folder / MANIFEST, manifest, FORMAT_VERSION)

    def files(self, key: str) -> tuple[Path, Path, Path]:
        """The photo, its parsing and its pose."""
        stem = self.folder / "photos" / key[:2] / key
        return stem.with_suffix(".jpg"), stem.with_suffix(".png"), stem.with_suffix(".json")

    def has(self, key: str) -> bool:
        return all(path.is_file() for path in self.files(key))

    def write_person(self, key: str, person: Person) -> None:
        photo, parsing, pose = self.files(key)
        write_picture(person.image, photo, generated=False)
        with writing(parsing) as draft:
            parsing_picture(person.parsing).save(draft)
        person.pose.save(pose)

    def person(self, key: str) -> Person:
        photo, parsing, pose = self.files(key)
        return Person(read_photo(photo), read_parsing(parsing, "drdm"), Pose.load(pose), str(photo))

    def write_pairs(self, split: str, rows: Iterable[tuple[str, str, str]]) -> None:
        with writing(self._table(split)) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)

    def pairs(self, split: str) -> datasets.Dataset | None:
        """A split's table, mapped from disk, once every file that it names is found. None if it has no pairs."""
        counts, path = self.manifest().pairs, self._table(split)
        if counts is None:
            raise InputError(f"{self.folder}: not fully prepared: run the same `drdm prepare` again to finish it")
        if not counts.get(split):
            return None
        features = datasets.Features({column: datasets.Value("string") for column in COLUMNS})
        try:
            table = datasets.Dataset.from_json(str(path), features=features)
        except (OSError, DatasetGenerationError) as error:
            raise InputError(f"{path}: missing or damaged: run `drdm prepare` again") from error
        for number, row in enumerate(table, 1):
            for key in (row["source"], row["target"]):
                if not KEY.fullmatch(key or ""):
                    raise InputError(f"{path}, row {number}: {key!r} is not a photo's key")
                if missing := [file for file in self.files(key) if not file.is_file()]:
                    raise InputError(f"{path}, row {number}: no such file: {missing[0]}: run `drdm prepare` again")
        return table

    def _table(self, split: str) -> Path:
        return self.folder / f"{split}.jsonl"
