"""A folder of a model's pictures, one a pair, named after the pair's photos."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..training.data.listing import Pair
from .pairs import PairSet

DEFAULT_NAMES = "{source}_2_{target}"
RESEARCH_SUFFIX = "_vis"
UNFLATTENED = re.compile(r"img/(.+)/id_(\d{8})/(\d+)_(.+)")


def _photo_name(listed: str, is_deepfashion: bool) -> str:
    """With no suffix or slashes. DeepFashion's are flattened as PATN does, whichever layout lists them."""
    path = PurePosixPath(listed)
    stem = str(path.parent / path.stem)
    if not is_deepfashion:
        return stem.replace("/", "_").lstrip("._")
    if found := UNFLATTENED.fullmatch(stem):
        category, number, colour, view = found.groups()
        return f"fashion{category.replace('/', '')}id{number}{colour}_{view.replace('_', '')}"
    return path.stem if path.stem.startswith("fashion") else stem.replace("/", "_")


def output_names(pair_set: PairSet, pattern: str = DEFAULT_NAMES) -> dict[Pair, str]:
    """Each pair's file name, without a suffix."""
    names: dict[Pair, str] = {}
    owners: dict[str, Pair] = {}
    for index, pair in enumerate(pair_set.pairs):
        source, target = (_photo_name(name, pair_set.photos.is_deepfashion) for name in (pair.source, pair.target))
        try:
            name = names.setdefault(pair, pattern.format(source=source, target=target, index=index))
        except (LookupError, ValueError, AttributeError, TypeError):
            raise InputError(f"the names {pattern!r} may hold only {{source}}, {{target}} and {{index}}") from None
        if "/" in name:
            raise InputError(f"the names {pattern!r} must not hold a folder")
        if (owner := owners.setdefault(name, pair)) != pair:
            raise InputError(
                f"{name} would name both {owner.source} to {owner.target} and {pair.source} to {pair.target}"
            )
    return names


class OutputFolder:
    def __init__(self, folder: str | Path, pair_set: PairSet, pattern: str = DEFAULT_NAMES) -> None:
        self.folder, self._names = Path(folder), output_names(pair_set, pattern)
        if not self.folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        self._files: dict[str, list[Path]] = defaultdict(list)
        for file in sorted(self.folder.iterdir()):
            for stem in {file.stem, file.stem.removesuffix(RESEARCH_SUFFIX)}:
                self._files[stem].append(file)
        if not self.files():
            raise InputError(f"{folder}: has no picture named like {self._names[pair_set.pairs[0]]}.png: see --names")

    def files(self) -> list[Path]:
        return [file for name in self._names.values() for file in self._files[name]]

    def path(self, pair: Pair) -> Path:
        name = self._names[pair]
        if len(files := self._files[name]) != 1:
            raise InputError(f"{self.folder}: has {len(files) or 'no'} pictures named {name}")
        return files[0]
