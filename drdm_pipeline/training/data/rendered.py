"""Batches of rendered people."""

import torch

from ...people.framing import Size
from ...rendering import PeopleRenderer, RenderedPairs
from ..seeds import seed_of
from .batch import Batch

# Rendering every sample afresh would slow training, so a pair is used four times on average, either way round.
BATCHES_PER_BLOCK = 8
PAIRS_PER_SAMPLE = 2  # a block holds this many batches' worth of pairs
BLOCKS_KEPT = 16


def as_batch(pairs: RenderedPairs, chosen: slice = slice(None), *, swapped: bool = False) -> Batch:
    image, parsing, keypoints = (
        both[chosen].flip(1) if swapped else both[chosen] for both in (pairs.image, pairs.parsing, pairs.keypoints)
    )
    flow, visible = (both[chosen, 0 if swapped else 1] for both in (pairs.flow, pairs.visible))
    return Batch(image, parsing, keypoints, flow, visible, visible.new_ones(len(image)))


class RenderedBatches:
    """Batch `index` is drawn from the last few blocks of pairs, each a function of `seed` and its own number."""

    def __init__(self, size: Size, device: torch.device, batch_size: int, seed: int, variety: float = 0.0) -> None:
        self._renderer = PeopleRenderer(device, size, variety)
        self._block_size, self._seed = PAIRS_PER_SAMPLE * batch_size, seed
        self._blocks: dict[int, RenderedPairs] = {}

    def draw(self, index: int, count: int) -> Batch:
        """`count` is at most the batch size."""
        newest = index // BATCHES_PER_BLOCK
        live = range(max(0, newest - BLOCKS_KEPT + 1), newest + 1)
        self._blocks = {number: block for number, block in self._blocks.items() if number in live}
        generator = torch.Generator().manual_seed(seed_of(self._seed, "choice", index))
        choices = torch.randperm(len(live) * self._block_size, generator=generator)[:count].tolist()
        swaps = torch.randint(2, (count,), generator=generator).bool().tolist()
        samples = []
        for choice, swapped in zip(choices, swaps, strict=True):
            age, row = divmod(choice, self._block_size)
            samples.append(as_batch(self._block(live[age]), slice(row, row + 1), swapped=swapped))
        return Batch.joined(samples)

    def _block(self, number: int) -> RenderedPairs:
        if number not in self._blocks:
            self._blocks[number] = self._renderer.pairs(self._block_size, seed_of(self._seed, "block", number))
        return self._blocks[number]
