"""The weights being trained, with their optimiser and their average."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

import torch
from accelerate import Accelerator
from diffusers.training_utils import EMAModel
from torch import Tensor

from ..errors import InputError
from ..rendering.dice import Dice
from .data.batch import Batch
from .muon import Muon
from .objective import Objective
from .recipes import Recipe

Tensors = dict[str, Tensor]
WEIGHTS, OPTIMIZER, EMA = "weights", "optimizer", "ema"


class Learner:
    def __init__(self, objective: Objective, recipe: Recipe, accelerator: Accelerator) -> None:
        self.objective, self._recipe, self._accelerator = objective.to(accelerator.device).train(), recipe, accelerator
        self.weights = {name: weight for name, weight in objective.named_parameters() if weight.requires_grad}
        optimizer = (
            Muon(objective, recipe.learning_rate)
            if recipe.optimizer == "muon"
            else torch.optim.Adam(self.weights.values(), recipe.learning_rate, fused=True)
        )
        self._model, self._optimizer = accelerator.prepare(objective, optimizer)
        self._ema = None
        if recipe.use_ema:  # a plain mean of all steps so far, until that is slower than the decay
            self._ema = EMAModel(self.weights.values(), recipe.ema_decay, use_ema_warmup=True, power=1, foreach=True)

    def example(self, batch: Batch, seed: int) -> object:
        with torch.no_grad(), self._accelerator.autocast():
            return self.objective.example(batch, Dice.seeded(len(batch.image), seed, batch.image.device))

    def step(self, examples: Iterable[object], count: int, rate: float) -> dict[str, float]:
        """Learn from `count` examples at once, and return their losses over all processes.

        If a loss or a gradient is not finite, in any process, no weight changes in any.
        """
        accelerator, totals = self._accelerator, []
        for number, example in enumerate(examples, 1):
            with accelerator.no_sync(self._model) if number < count else nullcontext():
                losses = self._model(example)
                shares = torch.stack(list(losses.values())) / count
                accelerator.backward(shares.sum())
            totals.append(shares.detach())
        means = accelerator.reduce(torch.stack(totals).sum(0), "mean")
        norm = accelerator.clip_grad_norm_(self.weights.values(), self._recipe.max_grad_norm or torch.inf)
        if (norm + means.sum()).isfinite():
            for group in self._optimizer.param_groups:
                group["lr"] = rate
            self._optimizer.step()
            if self._ema:
                self._ema.step(self.weights.values())
        elif accelerator.scaler:
            accelerator.scaler.update()  # lowers fp16's loss scale
        self._optimizer.zero_grad()
        return dict(zip(losses, means.tolist(), strict=True)) | {"gradient_norm": float(norm)}

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Use the averaged weights, if there are any, for a while."""
        if self._ema:
            self._ema.store(self.weights.values())
        self.adopt_average()
        try:
            yield
        finally:
            if self._ema:
                self._ema.restore(self.weights.values())

    def adopt_average(self) -> None:
        if self._ema:
            self._ema.copy_to(self.weights.values())

    def state(self) -> dict[str, Tensors]:
        """All that a resume needs, by the weights' names, so that it does not depend on their order."""
        moments = {
            f"{name}/{key}": value
            for name, weight in self.weights.items()
            for key, value in self._optimizer.state.get(weight, {}).items()
        }
        if scaler := self._accelerator.scaler:
            moments["loss_scale"] = torch.tensor(scaler.get_scale())
        state: dict[str, Tensors] = {WEIGHTS: dict(self.weights), OPTIMIZER: moments}
        if self._ema:
            averages = dict(zip(self.weights, self._ema.shadow_params, strict=True))
            state[EMA] = averages | {"steps": torch.tensor(self._ema.optimization_step)}
        return state

    @torch.no_grad()
    def load_state(self, state: dict[str, Tensors]) -> None:
        shapes, stored = (
            {(name, weight.shape) for name, weight in each.items()} for each in (self.weights, state[WEIGHTS])
        )
        if shapes != stored:
            raise InputError(f"it is of other networks: {min(shapes ^ stored)[0]} does not fit")
        for name, weight in self.weights.items():
            weight.copy_(state[WEIGHTS][name])
        for label, value in state[OPTIMIZER].items():
            name, _, key = label.rpartition("/")
            if name:
                # Fused Adam reads a moment in its weight's memory layout, which files do not keep.
                weight = self.weights[name]
                like = weight if value.shape == weight.shape else value
                self._optimizer.state[weight][key] = torch.empty_like(like, device=weight.device).copy_(value)
        if (scaler := self._accelerator.scaler) and "loss_scale" in state[OPTIMIZER]:
            scaler.load_state_dict(scaler.state_dict() | {"scale": float(state[OPTIMIZER]["loss_scale"])})
        if self._ema:
            averages = state.get(EMA, state[WEIGHTS])
            for name, average in zip(self.weights, self._ema.shadow_params, strict=True):
                average.copy_(averages[name])
            self._ema.optimization_step = int(averages.get("steps", 0))
