"""The batches that one process trains on: real pairs, rendered ones or a mixture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import torch
from torch.utils.data import DataLoader, Dataset

from ...people.framing import Size
from ..seeds import seed_of
from .batch import Batch
from .photographed import PhotographedPairs
from .rendered import RenderedBatches


@dataclass(frozen=True)
class Stream(Dataset):
    """Batch `index` depends on these fields alone, so a run can start anywhere."""

    size: Size
    batch_size: int
    seed: int
    photos: PhotographedPairs | None = None
    real_fraction: float = 0.0
    rank: int = 0
    processes: int = 1
    variety: float = 0.0

    def __getitem__(self, index: int) -> list[Batch]:
        """The real pairs of a batch. Processes take turns along one sequence, so an epoch gives each pair to one."""
        first, last = (math.floor(edge * self.batch_size * self.real_fraction) for edge in (index, index + 1))
        if self.photos is None or first == last:
            return []
        return [Batch.joined([self.photos[turn * self.processes + self.rank] for turn in range(first, last)])]

    def batches(self, start: int, device: torch.device, workers: int = 0) -> Iterator[Batch]:
        """Endless. `workers` processes read photos ahead; people are rendered on `device`."""
        seed = seed_of(self.seed, "rendered", self.rank)
        rendered = RenderedBatches(self.size, device, self.batch_size, seed, self.variety)
        loader = DataLoader(self, None, sampler=count(start), num_workers=workers, pin_memory=device.type == "cuda")
        for index, real in enumerate(loader, start):
            parts = [part.to(device) for part in real]
            if missing := self.batch_size - sum(len(part.image) for part in parts):
                parts.append(rendered.draw(index, missing))
            yield Batch.joined(parts)
