"""Stepping with any stock diffusers scheduler."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from diffusers.utils.torch_utils import randn_tensor
from torch import Tensor

from .errors import InputError

Generators = torch.Generator | list[torch.Generator] | None


def starting_noise(
    shape: tuple[int, ...], generator: Generators, latents: Tensor | None, device: torch.device
) -> Tensor:
    """Unit noise in float32, whatever the networks' precision, so that a seed means the same in all."""
    if isinstance(generator, list) and len(generator) != shape[0]:
        raise InputError(f"got {len(generator)} generators for {shape[0]} pictures")
    if latents is None:
        return randn_tensor(shape, generator, device, torch.float32)
    if tuple(latents.shape) != shape:
        raise InputError(f"latents must have the shape {shape}, not {tuple(latents.shape)}")
    return latents.to(device, torch.float32)


def set_steps(scheduler: Any, steps: int, device: torch.device) -> None:
    limit = scheduler.config.num_train_timesteps
    if not (isinstance(steps, int) and 1 <= steps <= limit):
        raise InputError(f"the number of steps must be a whole number from 1 to {limit}, not {steps}")
    scheduler.set_timesteps(steps, device=device)
    # With trailing spacing, rounding gives some counts an extra step at time -1.
    if scheduler.timesteps.min() < 0:
        raise InputError(f"{type(scheduler).__name__} cannot make {steps} steps: use one more or one fewer")


def denoising_step(
    scheduler: Any, predict: Callable[[Tensor, Tensor], Tensor], noisy: Tensor, timestep: Tensor, generator: Generators
) -> Tensor:
    prediction = predict(scheduler.scale_model_input(noisy, timestep), timestep)
    if scheduler.config.prediction_type == "sample":
        prediction = prediction.clamp(-1, 1)
    options = {"generator": generator} if "generator" in inspect.signature(scheduler.step).parameters else {}
    return scheduler.step(prediction, timestep, noisy, **options, return_dict=False)[0]
