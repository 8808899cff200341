"""Pairs of real photos from a prepared dataset, framed as the pipeline frames them."""

import random

import datasets
import torch
from torch import Tensor

from ...conditioning.views import person_box, view_of
from ...models.grids import cell_centres
from ...people.framing import Size, Window, body_box
from ..seeds import seed_of, shuffled
from .batch import Batch
from .store import Store

CPU = torch.device("cpu")
# An unpaired photo's source is the photo through a moved window.
ZOOM_RANGE = (0.8, 1.25)
MOST_SHIFT = 0.08  # of the window's size


def _moved(window: Window, seed: int) -> Window:
    chance = random.Random(seed)
    zoom = chance.uniform(*ZOOM_RANGE)
    left, top = (
        origin + side * window.scale * ((1 - zoom) / 2 + chance.uniform(-MOST_SHIFT, MOST_SHIFT))
        for origin, side in zip((window.left, window.top), window.size, strict=True)
    )
    return Window(left, top, window.scale * zoom, window.size)


def _flow_between(source: Window, target: Window) -> Tensor:
    """[1, (x, y), height, width], for two windows on one photo."""
    relative, (width, height) = target.seen_from(source), source.size
    pixels = cell_centres(height, width, 1, CPU) * relative.scale + torch.tensor([relative.left, relative.top])
    return (2 * pixels / torch.tensor(source.size) - 1).permute(2, 0, 1)[None]


class PhotographedPairs:
    """An endless sequence: every pair once an epoch, in an order that `seed` and the epoch decide."""

    def __init__(self, store: Store, table: datasets.Dataset, size: Size, seed: int) -> None:
        self._store, self._table, self._size, self._seed = store, table, size, seed

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, position: int) -> Batch:
        """A batch of one, on the CPU."""
        epoch, index = divmod(position, len(self))
        row = self._table[shuffled(index, len(self), seed_of(self._seed, "epoch", epoch))]
        unpaired = row["source"] == row["target"]
        source = self._store.person(row["source"])
        target = source if unpaired else self._store.person(row["target"])

        # The pipeline knows the source's outline, but only the target's pose.
        source_window = Window.around(person_box(source), source.image.size, self._size)
        target_window = Window.around(body_box(target.pose), target.image.size, self._size)
        if unpaired:
            source_window = _moved(source_window, seed_of(self._seed, "window", position))
        views = view_of(source, source_window, CPU), view_of(target, target_window, CPU)
        image, masks, keypoints = (torch.stack(both, 1) for both in zip(*views, strict=True))
        flow = _flow_between(source_window, target_window)
        return Batch(
            image=((image + 1) * 127.5).round().byte(),
            parsing=masks.max(2).indices.byte(),
            keypoints=keypoints,
            flow=flow.clamp(-2, 2).half(),
            visible=(flow.abs() < 1).all(1),
            has_flow=torch.tensor([unpaired]),
        )
