"""Variants of one preset, trained alike on rendered people."""

import math
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from tqdm.auto import tqdm

from ...errors import InputError
from ...pipeline import DRDMPipeline
from ...rendering.dice import Dice
from ...training.checkpoints import drafting
from ...training.data.batch import Batch
from ...training.data.stream import Stream
from ...training.denoising import Denoising, Example
from ...training.learner import Learner
from ...training.options import parse_options
from ...training.seeds import seed_of
from ...training.starting import check_networks_fit, resolved_recipe, starting_pipeline

# The paper's model has no aligner, whose warp would also carry appearance past the encoders under test.
VARIANTS = {
    "part_encoders": ("--no_aligner",),
    "shared_encoder": ("--no_aligner", "--shared_encoder"),
    "no_self_attention": ("--no_aligner", "--no_self_attention"),
    "no_parsing": ("--no_aligner", "--no_parsing"),
    "with_aligner": ("--config=bsdb.use_aligner=true",),
}
BASELINE = "part_encoders"


@dataclass(frozen=True)
class Budget:
    """What every variant gets."""

    preset: str
    steps: int
    batch_size: int
    seeds: int
    learning_rate: float | None = None
    config: Sequence[str] = ()  # as in `train_drdm.py --config`
    one_step: bool = False

    def arguments(self, variant: str, seed: int) -> list[str]:
        """In the words of `train_drdm.py`."""
        sizes = [f"--preset={self.preset}", f"--max_train_steps={self.steps}", f"--train_batch_size={self.batch_size}"]
        rate = [f"--learning_rate={self.learning_rate}"] if self.learning_rate else []
        return [*sizes, *rate, *(f"--config={each}" for each in self.config), *VARIANTS[variant], f"--seed={seed}"]

    def folder_name(self, variant: str, seed: int) -> str:
        return f"{variant}-seed{seed}-{seed_of(*self.arguments(variant, seed), self.one_step):014x}"


class OneStepDenoising(Denoising):
    """Always from pure noise. At lower noise the target shows through, and a short run hardly learns to condition."""

    def example(self, batch: Batch, dice: Dice) -> Example:
        example = super().example(batch, dice)
        return example._replace(timesteps=torch.full_like(example.timesteps, len(self.signal) - 1))


class Trainee:
    def __init__(self, options: Namespace, one_step: bool, accelerator: Accelerator) -> None:
        self.pipe = starting_pipeline(options).to(accelerator.device)
        self.recipe = resolved_recipe(options, self.pipe, on_cpu=accelerator.device.type == "cpu")
        if one_step:
            if self.pipe.scheduler.config.prediction_type != "sample":
                raise InputError("--one-step needs a preset that predicts the clean image, such as small or tiny")
            self.pipe.register_to_config(default_steps=1)
        objective = (OneStepDenoising if one_step else Denoising)(self.pipe, self.recipe, with_photos=False)
        check_networks_fit(objective, accelerator.device)
        self.learner = Learner(objective, self.recipe, accelerator)


def train_missing(variants: Sequence[str], seed: int, budget: Budget, models: Path, accelerator: Accelerator) -> None:
    """Train those that `models` lacks, side by side: each gets the same people and noise, rendered only once."""
    trainees = {
        variant: Trainee(parse_options(budget.arguments(variant, seed)), budget.one_step, accelerator)
        for variant in variants
        if not (models / budget.folder_name(variant, seed)).exists()
    }
    if not trainees:
        return
    size = next(iter(trainees.values())).pipe.window_size
    batches = Stream(size, budget.batch_size, seed).batches(0, accelerator.device)
    with drafting(models, "the trained models") as draft:
        for step, batch in zip(tqdm(range(budget.steps), f"training seed {seed}", disable=None), batches, strict=False):
            for variant, trainee in trainees.items():
                example = trainee.learner.example(batch, seed_of(seed, "step", step))
                if not all(map(math.isfinite, trainee.learner.step([example], 1, trainee.recipe.rate(step)).values())):
                    raise InputError(f"{variant}: the loss is not finite at step {step}: try a lower --learning-rate")
        for variant, trainee in trainees.items():
            trainee.learner.adopt_average()
            trainee.pipe.save_pretrained(draft / variant)
            (draft / variant).rename(models / budget.folder_name(variant, seed))
    accelerator.free_memory()


def load_variant(variant: str, seed: int, budget: Budget, models: Path) -> DRDMPipeline:
    return DRDMPipeline.from_pretrained(models / budget.folder_name(variant, seed))
