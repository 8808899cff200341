"""Holding out whole outfits, so that no photo is both trained and tested on."""

from collections.abc import Collection, Iterable

from ..seeds import seed_of
from .listing import Pair


def outfits_of(pairs: Iterable[Pair]) -> dict[str, str]:
    """Photos that pairs link, however indirectly, show one outfit. Each photo maps to the least name in its outfit."""
    parent: dict[str, str] = {}

    def root(photo: str) -> str:
        while parent.setdefault(photo, photo) != photo:
            parent[photo] = parent[parent[photo]]
            photo = parent[photo]
        return photo

    for source, target, _ in pairs:
        first, second = sorted((root(source), root(target)))
        parent[second] = first
    return {photo: root(photo) for photo in parent}


def held_out(outfits: Collection[str], fraction: float) -> set[str]:
    """That share of `outfits`, but never all of them. The choice depends on nothing but their names."""
    count = min(round(fraction * len(outfits)), len(outfits) - 1)
    return set(sorted(outfits, key=seed_of)[:count])
