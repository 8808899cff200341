"""Fit the annotator's one layer that finds bags, on rendered people, and save the annotator with it."""

import argparse
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import trange

from drdm_pipeline import Annotator, DRDMPipeline
from drdm_pipeline.models.annotator import TOKEN_STRIDE
from drdm_pipeline.models.grids import PATCH
from drdm_pipeline.models.int8 import int8_linears
from drdm_pipeline.rendering import PeopleRenderer
from drdm_pipeline.rendering.dice import Dice
from drdm_pipeline.training.augment import degraded, recoloured, reframed, unit_range

PEOPLE_AT_ONCE = 16
BAG = 255  # as a label beside the parts'
SMALLEST_BAG = 150  # pixels
BAGLESS_KEPT, PRINTED_SHARE = 0.15, 0.4
BODY_KEPT, BACKDROP_KEPT = 0.35, 0.1  # of the tokens that are not near a bag
STEPS, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 3000, 384, 3e-3, 0.5
FEATURE_NOISE = 1.5  # so that it leans on no one channel
BAG_WEIGHT = 3.0


def printed(image: Tensor, bags: Tensor, fabrics: Tensor, dice: Dice) -> Tensor:
    """Rendered bags are mostly plain, so some are covered with a fabric."""
    height, width = image.shape[2:]
    chosen = unit_range(fabrics[torch.randint(len(fabrics), (len(image),))])
    tiled = chosen.repeat(1, 1, height // chosen.shape[2] + 1, width // chosen.shape[3] + 1)[..., :height, :width]
    return torch.where(bags[:, None] & dice.chance(PRINTED_SHARE), tiled, image)


@torch.no_grad()
def examples(pipe: DRDMPipeline, renderer: PeopleRenderer, seed: int) -> tuple[Tensor, Tensor]:
    """Tokens [count, channels], and the share of each one's four quarters that a bag covers, [count, 4]."""
    pairs, dice = renderer.pairs(PEOPLE_AT_ONCE, seed), Dice.seeded(PEOPLE_AT_ONCE, seed, "cpu").for_images()
    image = printed(recoloured(pairs.image[:, :1], dice)[:, 0], pairs.bags[:, 0], renderer.photos, dice)
    labels = pairs.parsing[:, 0].masked_fill(pairs.bags[:, 0], BAG)
    image, labels, _ = reframed(image, labels, pairs.keypoints[:, 0], dice)
    worthwhile = ((labels == BAG).sum((1, 2)) > SMALLEST_BAG) | (torch.rand(len(image)) < BAGLESS_KEPT)
    worthwhile[0] = True
    image, labels = degraded(image, dice)[worthwhile], labels[worthwhile, None]
    with int8_linears(image.device):
        features = torch.cat([pipe.annotator.backbone_features(pipe.image_encoder, each[None]) for each in image])

    bags = (labels == BAG).float()
    near_bag = F.max_pool2d(F.max_pool2d(bags, TOKEN_STRIDE), 5, 1, 2) > 0
    chance = torch.where(F.max_pool2d(labels.float(), TOKEN_STRIDE) > 0, BODY_KEPT, BACKDROP_KEPT)
    kept = (near_bag | (torch.rand_like(chance) < chance))[:, 0]
    return features.movedim(1, -1)[kept].half(), F.pixel_unshuffle(F.avg_pool2d(bags, PATCH), 2).movedim(1, -1)[kept]


def fitted(tokens: Tensor, shares: Tensor) -> torch.nn.Linear:
    layer = torch.nn.Linear(tokens.shape[1], shares.shape[1])
    optimizer = torch.optim.AdamW(layer.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for _ in range(STEPS):
        chosen = torch.randint(len(tokens), (BATCH_SIZE,))
        logits = layer(tokens[chosen] + FEATURE_NOISE * torch.randn(BATCH_SIZE, tokens.shape[1]))
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(logits, shares[chosen], pos_weight=torch.tensor(BAG_WEIGHT)).backward()
        optimizer.step()
        schedule.step()
    return layer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output_dir", type=Path, required=True, help="for the annotator alone")
    parser.add_argument("--model", help="a saved pipeline or Hub id (default: the bundled one)")
    parser.add_argument("--people", type=int, default=2000, help="how many to render")
    args = parser.parse_args()
    torch.manual_seed(0)
    pipe, renderer = DRDMPipeline.from_pretrained(args.model), PeopleRenderer(variety=1.0)
    batches = [examples(pipe, renderer, seed) for seed in trange(max(1, args.people // PEOPLE_AT_ONCE))]
    layer = fitted(*map(torch.cat, zip(*batches, strict=True)))

    annotator = Annotator.from_config(pipe.annotator.config, finds_bags=True)
    found = {"bags.weight": layer.weight[..., None, None], "bags.bias": layer.bias}
    annotator.load_state_dict(pipe.annotator.state_dict() | found)
    annotator.half().save_pretrained(args.output_dir)


if __name__ == "__main__":
    main()
