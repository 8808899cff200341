"""The benchmark's inputs: rendered people, so that it needs no files."""

from pathlib import Path
from typing import NamedTuple

from PIL import Image

from ...rendering import PeopleRenderer

RENDERED_SIZE, SEED = (352, 512), 10


class Photos(NamedTuple):
    me: Path
    dancer: Path
    friend: Path


def write_photos(folder: Path, megapixels: list[int]) -> dict[int, Photos]:
    """Three JPEGs at each size: a person, the same person in another pose, and a donor."""
    rendered = PeopleRenderer(size=RENDERED_SIZE).pairs(2, SEED).image.flatten(0, 1).permute(0, 2, 3, 1).numpy()
    sets = {}
    for size in megapixels:
        scale = (size * 1e6 / (RENDERED_SIZE[0] * RENDERED_SIZE[1])) ** 0.5
        width, height = (round(side * scale) for side in RENDERED_SIZE)
        sets[size] = Photos(*(folder / str(size) / f"{name}.jpg" for name in Photos._fields))
        sets[size].me.parent.mkdir()
        for pixels, path in zip(rendered, sets[size], strict=False):
            Image.fromarray(pixels).resize((width, height)).save(path, quality=90)
    return sets
