"""Errors on rendered people, where it is known exactly what the source hides and where limbs end."""

from collections.abc import Iterator

import torch
from torch import Tensor

from ...people.framing import Size
from ...people.joints import ARM_CHAINS, LEG_CHAINS
from ...people.parts import NUM_PARTS, Part
from ...rendering import PeopleRenderer
from ...rendering.dice import Dice
from ...training.augment import PATCH_CELLS, unit_range
from ...training.data.batch import Batch
from ...training.data.rendered import as_batch
from ...training.seeds import seed_of

PEOPLE_AT_ONCE = 16
LIMB_END_REACH = 0.6  # of the forearm or shin, from the wrist or ankle
PATCH_RARITY = 0.4  # over a quarter of the body is mislabelled


def held_out_people(count: int, size: Size, device: torch.device) -> Iterator[Batch]:
    """No training run draws these seeds."""
    renderer = PeopleRenderer(device, size)
    for first in range(0, count, PEOPLE_AT_ONCE):
        yield as_batch(renderer.pairs(min(PEOPLE_AT_ONCE, count - first), seed_of("held out", first)))


def with_corrupted_parsing(batch: Batch, seed: int) -> Batch:
    """Patches of the source's body go to random parts. Training's own sloppiness is too mild to move a score."""
    source, target = batch.parsing.unbind(1)
    dice, shape = Dice.seeded(len(source), seed, source.device), (source.shape[1], source.shape[2])
    patches = (dice.noise(PATCH_CELLS, shape)[:, 0] > PATCH_RARITY) & (source != Part.BACKGROUND)
    wrong = dice.noise(PATCH_CELLS, shape, NUM_PARTS).argmax(1).to(source.dtype)
    return batch._replace(parsing=torch.stack([torch.where(patches, wrong, source), target], 1))


def with_other_sources(batch: Batch) -> Batch:
    """Each pose with the next person's photo: a model that does no worse on these ignores its encoders."""
    image, parsing, keypoints = (torch.stack([both[:, 0].roll(1, 0), both[:, 1]], 1) for both in batch[:3])
    return batch._replace(image=image, parsing=parsing, keypoints=keypoints)


def _limb_ends(parsing: Tensor, keypoints: Tensor) -> Tensor:
    rows, columns = (torch.arange(length, device=parsing.device) + 0.5 for length in parsing.shape[1:])
    ends = torch.zeros_like(parsing, dtype=torch.bool)
    for chains, parts in ((ARM_CHAINS, [Part.ARMS]), (LEG_CHAINS, [Part.LEGS, Part.SHOES])):
        for _, middle, end in chains:
            x, y, seen = keypoints[:, end, :, None, None].unbind(1)
            reach = LIMB_END_REACH * (keypoints[:, end, :2] - keypoints[:, middle, :2]).norm(dim=1)[:, None, None]
            near = (torch.hypot(columns - x, rows[:, None] - y) <= reach) & (seen > 0)
            ends |= near & torch.isin(parsing, parsing.new_tensor(parts))
    return ends


def regions(batch: Batch) -> dict[str, Tensor]:
    """Masks of the target, each [batch, height, width]."""
    parsing = batch.parsing[:, 1]
    person = parsing != Part.BACKGROUND
    return {
        "person": person,
        "occluded": person & ~batch.visible,
        "limb_ends": _limb_ends(parsing, batch.keypoints[:, 1]),
    }


def region_errors(drawn: Tensor, batch: Batch) -> dict[str, Tensor]:
    """Mean absolute errors in levels of 255, [batch], of `drawn` in -1..1; NaN where a target lacks the region."""
    error = 127.5 * (drawn.clamp(-1, 1) - unit_range(batch.image[:, 1])).abs().mean(1)
    return {name: (error * mask).sum((1, 2)) / mask.sum((1, 2)) for name, mask in regions(batch).items()}
