"""The training loop, for any objective."""

import math
import time
from argparse import Namespace
from dataclasses import dataclass

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from tqdm.auto import tqdm

from ..errors import InputError
from .checkpoints import Progress, prune, save_checkpoint
from .data.stream import Stream
from .learner import Learner
from .recipes import Recipe
from .reporting import Reporter
from .seeds import seed_of

MOST_BAD_STEPS = 20  # in a row; fp16 needs up to 16 to find its loss scale


@dataclass
class Loop:
    options: Namespace
    recipe: Recipe
    accelerator: Accelerator
    learner: Learner
    stream: Stream
    progress: Progress
    reporter: Reporter | None  # in the main process, which alone writes

    def run(self) -> None:
        """Train until the steps or the minutes run out, and leave a checkpoint there."""
        options, progress, accumulated = self.options, self.progress, self.options.gradient_accumulation_steps
        first_step, earlier_seconds, started = progress.step, progress.seconds, time.monotonic()
        batches = self.stream.batches(first_step * accumulated, self.accelerator.device, options.dataloader_num_workers)
        hidden = self.reporter is None
        bad_steps, last_saved = 0, first_step
        with tqdm(desc="training", total=self.recipe.max_train_steps, initial=first_step, disable=hidden) as bar:
            while not self._finished(earlier_seconds):
                rate = self.recipe.rate(progress.step, self._time_spent(earlier_seconds))
                seeds = [seed_of(options.seed, "step", self.stream.rank, progress.step, n) for n in range(accumulated)]
                examples = (self.learner.example(next(batches), seed) for seed in seeds)
                measured = self.learner.step(examples, accumulated, rate)
                good = all(map(math.isfinite, measured.values()))
                # Only a good step shows that the checkpoint before it can replace older ones.
                if good and last_saved > first_step and progress.step == last_saved:
                    self._prune()
                progress.step += 1
                progress.samples += accumulated * self.stream.batch_size * self.stream.processes
                progress.seconds = earlier_seconds + self._agreed(time.monotonic() - started)

                bad_steps = 0 if good else bad_steps + 1
                # One bad batch at the very end should not cost the run its result.
                if bad_steps >= MOST_BAD_STEPS or (bad_steps > 1 and self._finished(earlier_seconds)):
                    raise InputError(
                        f"the loss or its gradient has not been finite since step {progress.step - bad_steps + 1}; "
                        "the checkpoints are kept: try a lower --learning_rate, or bf16 in place of fp16"
                    )
                self._show(bar, measured, rate, good)
                last = self._finished(earlier_seconds)
                if last or (good and progress.step % options.checkpointing_steps == 0):
                    self._save()
                    last_saved = progress.step
                if (
                    self.reporter
                    and options.validation_steps
                    and (last or progress.step % options.validation_steps == 0)
                ):
                    self.reporter.validate(self.learner, progress.step)
        if not bad_steps:
            self._prune()

    def _time_spent(self, earlier_seconds: float) -> float:
        """The share of `--max_minutes` used: by the whole run or, where steps set its length, by this launch."""
        if not self.options.max_minutes:
            return 0.0
        seconds = self.progress.seconds - (earlier_seconds if self.recipe.max_train_steps else 0)
        return seconds / (60 * self.options.max_minutes)

    def _finished(self, earlier_seconds: float) -> bool:
        return self.progress.step >= (self.recipe.max_train_steps or math.inf) or self._time_spent(earlier_seconds) >= 1

    def _agreed(self, seconds: float) -> float:
        """The main process's clock, so that all take the same learning rate and stop together."""
        if not self.options.max_minutes:
            return seconds
        return float(broadcast(torch.tensor(seconds, device=self.accelerator.device)))

    def _show(self, bar: tqdm, measured: dict[str, float], rate: float, good: bool) -> None:
        if not self.reporter:
            return
        step = self.progress.step
        loss = sum(value for name, value in measured.items() if name != "gradient_norm")
        bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
        bar.update()
        if not good:
            bar.write(f"step {step} was skipped: its loss or gradient is not finite")
        elif step == 1 or step % self.options.logging_steps == 0:
            self.reporter.log("train", {"loss": loss, "learning_rate": rate, **measured}, step)

    def _save(self) -> None:
        if self.reporter:
            save_checkpoint(self.options.output_dir, self.progress, self.learner.state())

    def _prune(self) -> None:
        if self.reporter:
            prune(self.options.output_dir, self.options.checkpoints_total_limit)
