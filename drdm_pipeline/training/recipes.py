"""How each preset is trained. Every field that has a flag of the same name can be changed there."""

from dataclasses import dataclass, replace

LR_SCHEDULERS = ("constant", "constant_with_warmup", "trapezoid")
DECAY_SHARE = 0.6  # of the run after its warm-up
FINAL_RATE = 1 / 30  # of the peak
CPU_BATCH_SIZE = 4
SHARPNESS_WEIGHT = 2.0
PERSONAL_BATCH_SIZE, PERSONAL_LEARNING_RATE, PERSONAL_RENDERED_FRACTION = 2, 1e-3, 0.25


@dataclass(frozen=True)
class Recipe:
    optimizer: str
    learning_rate: float
    train_batch_size: int  # on each device
    max_train_steps: int | None  # None where only `--max_minutes` ends the run
    lr_scheduler: str = "trapezoid"
    lr_warmup_steps: int = 100
    max_grad_norm: float = 2.0  # 0 for no clipping
    use_ema: bool = True
    ema_decay: float = 0.995
    dropout: float = 0.1  # of the photo with its parsing and, independently, of the pose
    augment: bool = True
    true_layout: bool = False  # show the UNet the target's own parsing, in place of the aligner's guess
    variety: float = 0.8  # the share of rendered people who may get extras
    sharpness_weight: float = 0.0  # only for a UNet that predicts the clean image

    def rate(self, step: int, time_spent: float = 0.0) -> float:
        """The learning rate of the step after `step`. The share of the time spent counts only with no step limit."""
        if self.lr_scheduler != "constant" and step < self.lr_warmup_steps:
            return self.learning_rate * (step + 1) / self.lr_warmup_steps
        if self.lr_scheduler != "trapezoid":
            return self.learning_rate
        done = time_spent
        if self.max_train_steps is not None:
            done = (step - self.lr_warmup_steps) / (self.max_train_steps - self.lr_warmup_steps)
        return self.learning_rate * min(1.0, FINAL_RATE + max(0.0, 1 - done) / DECAY_SHARE)


_SMALL = Recipe(
    "muon", learning_rate=2e-3, train_batch_size=64, max_train_steps=20_000, sharpness_weight=SHARPNESS_WEIGHT
)
RECIPES = {
    "small": _SMALL,
    "tiny": replace(_SMALL, train_batch_size=CPU_BATCH_SIZE, max_train_steps=200, lr_warmup_steps=10),
    "paper": Recipe(
        "adam",
        learning_rate=2e-5,
        train_batch_size=7,
        max_train_steps=500_000,  # our choice; the rest is as published
        lr_scheduler="constant",
        lr_warmup_steps=0,
        max_grad_norm=0.0,
        use_ema=False,
        ema_decay=0.9999,
        augment=False,
    ),
}


def recipe_for(preset: str, *, lora: bool = False, on_cpu: bool = False) -> Recipe:
    recipe = RECIPES[preset]
    if lora:
        recipe = replace(
            recipe, optimizer="adam", learning_rate=1e-3, train_batch_size=4, max_train_steps=1000, lr_warmup_steps=10
        )
        return replace(recipe, use_ema=False, sharpness_weight=0.0)
    # The recipe's own batch would not fit in most computers' memory.
    return replace(recipe, train_batch_size=CPU_BATCH_SIZE) if on_cpu and preset == "small" else recipe


@dataclass(frozen=True)
class PersonalRecipe:
    """The options of `drdm personalize`."""

    steps: int = 150
    rank: int = 8
    seed: int = 0
    unpaired: bool = False

    def own_arguments(self) -> list[str]:
        return [f"--steps={self.steps}", f"--rank={self.rank}", f"--seed={self.seed}", *["--unpaired"] * self.unpaired]

    def training_arguments(self) -> list[str]:
        """In the words of `train_drdm.py`. No logs are kept, since their sheets would show the photos."""
        length = [f"--max_train_steps={self.steps}", f"--checkpointing_steps={self.steps}"]
        pace = [f"--train_batch_size={PERSONAL_BATCH_SIZE}", f"--learning_rate={PERSONAL_LEARNING_RATE}"]
        # Where the frozen aligner errs, the loss would teach the LoRA to fade the person into the backdrop.
        lessons = ["--true_layout", f"--sharpness_weight={SHARPNESS_WEIGHT}"]
        # So that it does not forget how to copy prints, if the photos have none.
        lessons += [f"--rendered_fraction={PERSONAL_RENDERED_FRACTION}"]
        quiet = ["--validation_steps=0", "--report_to=none"]
        return [f"--lora_rank={self.rank}", f"--seed={self.seed}", *length, *pace, *lessons, *quiet]
